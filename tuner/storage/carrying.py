"""A restore carries over whatever protects a patient from the records that it replaces."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from tuner.errors import StoreError
from tuner.hearing.audiology.audiogram import Audiogram, Measure, Threshold
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.audiology.speech_map import estimated_discomfort_db_hl
from tuner.session import events as ev
from tuner.session.limits.binding import DOSE_PERIOD, Binding, Dose
from tuner.session.state import Session
from tuner.storage import audiograms, fittings, library, populations, sounds, strict, tombstones
from tuner.storage.binding import sqlite3
from tuner.storage.connection import vacuum
from tuner.storage.faults import explained
from tuner.storage.patient import LONGEST_CODE, Hearing, folded
from tuner.validation import revised

_MOST_NAMED = 5
_LEAST_DOSE = 1e-9
"""A smaller difference is the rounding of two sums."""
_MAY_BIND = (
    "SELECT 1 FROM events WHERE session = ? AND CASE WHEN json_valid(body) THEN "
    "body ->> 'event' = 'too-loud' OR julianday(body ->> 'at') > julianday(?) ELSE 1 END LIMIT 1"
)
_LAST_EVENT = "SELECT number, body FROM events WHERE session = ? ORDER BY number DESC LIMIT 1"


class Fact(StrEnum):
    PRESS = "“Too loud”"
    DISCOMFORT = "lower discomfort levels"
    INTOLERANCE = "finding sounds too loud"
    SILENT_EAR = "a silent ear"
    DOSE = "this week’s dose"
    WITHDRAWAL = "withdrawn consent"


@dataclass
class Carried:
    facts: dict[Fact, list[str]] = field(default_factory=lambda: defaultdict(list))
    """These are the codes of the patients for whom each fact was carried over."""
    deleted: int = 0
    """This many of the backup's patients had been deleted since, and stay so."""
    removed_sounds: int = 0
    """This many of its patients' own sounds had been removed since, and stay so."""
    added: list[str] = field(default_factory=list)
    """These patients are not in the backup, and were kept for their presses of "Too loud"."""
    damaged: bool = False
    """This says that some of the replaced records could not be read."""
    unreadable: bool = False
    """This says that none could."""

    def __str__(self) -> str:
        """Say what the user must know, which may be nothing."""
        said = []
        if facts := [f"{f} ({_named(self.facts[f])})" for f in Fact if self.facts.get(f)]:
            said.append(f"Carried over from the replaced records: {'; '.join(facts)}.")
        if self.added:
            said.append(f"Not in the backup, but kept without their visits: {_named(self.added)}.")
        if self.deleted:
            said.append(f"Patients who stay deleted: {self.deleted}.")
        if self.removed_sounds:
            said.append(f"Voices and places that stay removed: {self.removed_sounds}.")
        if self.damaged:
            said.append(
                f"{'None' if self.unreadable else 'Not all'} of the replaced records could be "
                "read. Check for any “Too loud”, discomfort level, withdrawn consent or deletion "
                "since the backup."
            )
        return "\n\n".join(said)


@dataclass(frozen=True)
class _Person:
    row: dict[str, Any]
    sessions: list[str]
    marks: set[str]


class _Records:
    """This reads as much of a store as its damage allows."""

    def __init__(self, sql: sqlite3.Connection) -> None:
        self.sql, self.faults = sql, 0
        sessions = defaultdict(list)
        for row in self.rows("SELECT id, patient FROM sessions"):
            sessions[row["patient"]].append(row["id"])
        self.people = []
        for row in self.rows("SELECT * FROM patients"):
            own = sessions[row["id"]]
            marks = tombstones.marks([row.get("pseudonym"), row.get("fingerprint"), *own])
            self.people.append(_Person(row, own, marks))
        self.deletions = {row["mark"] for row in self.rows("SELECT mark FROM deletions")}
        faults = self.faults
        self.withdrawals = {
            row["mark"]: row["at"] for row in self.rows("SELECT * FROM withdrawals")
        }
        if self.faults > faults:
            # Anyone who does not consent may have withdrawn at any time.
            unwilling = (each.marks for each in self.people if not each.row["consented"])
            self.withdrawals |= dict.fromkeys(
                set().union(*unwilling), datetime.now(UTC).isoformat()
            )

    @contextmanager
    def past_damage(self) -> Iterator[None]:
        try:
            with explained(Path()):
                yield
        except (StoreError, StopIteration):  # The second is a press whose sound has been lost.
            self.faults += 1

    def rows(self, query: str, *arguments: object) -> list[dict[str, Any]]:
        """Give the rows that come before any damage."""
        rows = []
        with self.past_damage():
            cursor = self.sql.execute(query, arguments)
            names = [name for name, *_ in cursor.description]
            for row in cursor:
                rows.append(dict(zip(names, row, strict=True)))
        return rows

    def hearing(self, person: _Person) -> Hearing | None:
        with self.past_damage():
            return strict.read_model(Hearing, person.row["hearing"])
        return None

    def binding(self, hearing: Hearing, sessions: Iterable[str]) -> tuple[Binding, set[datetime]]:
        """Give what binds the patient now, and the time of every press, even one taken back."""
        binding = hearing.carried.now({}, hearing.cleared_presses)
        pressed = {each.at for each in hearing.carried.presses}
        pressed |= {each.at for each in hearing.carried.uncalibrated_presses}
        for session_id in sessions:
            with self.past_damage():
                if session := self._session(session_id):
                    pressed |= {each.at for each in session.logged(ev.TooLoud)}
                    binding = binding.now({session_id: session}, hearing.cleared_presses)
        return binding, pressed

    def may_bind(self, session_id: str, dosed_since: datetime | None = None) -> bool:
        """Say whether a session has a press, an event that is broken, or any after this time."""
        faults, since = self.faults, dosed_since and dosed_since.isoformat()
        return bool(self.rows(_MAY_BIND, session_id, since)) or self.faults > faults

    def has_same(self, session_id: str, other: "_Records") -> bool:
        """Events are only appended, and each has its time, so the last one stands for them all."""
        last = self.rows(_LAST_EVENT, session_id)
        return bool(last) and last == other.rows(_LAST_EVENT, session_id)

    def _session(self, session_id: str) -> Session | None:
        """Replay a session that may bind, without any event that is broken or cannot follow."""
        if not self.may_bind(session_id, datetime.now(UTC) - DOSE_PERIOD):
            return None
        session = None
        for row in self.rows(
            "SELECT body FROM events WHERE session = ? ORDER BY number", session_id
        ):
            with self.past_damage():
                event = strict.read(ev.EVENT, row["body"])
                session = session.after(event) if session else Session.replay([event])
        return session


def carry(old: sqlite3.Connection | None, new: sqlite3.Connection, *, is_older: bool) -> Carried:
    """Write the protective facts of the replaced store, which is only read, into the restored one.

    Nothing is carried that would allow more. ``old`` is ``None`` if it is too damaged to open.
    ``is_older`` says that the backup is an earlier release's, whose patients had no pseudonyms.
    """
    if old is None:
        return Carried(damaged=True, unreadable=True)
    new.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
    replaced, restored, carried = _Records(old), _Records(new), Carried()
    with new:
        new.executemany("INSERT OR IGNORE INTO deletions VALUES (?)", zip(replaced.deletions))
        new.executemany(
            "INSERT INTO withdrawals VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET at = max(at, excluded.at)",
            replaced.withdrawals.items(),
        )
        deleted = {each.row["id"] for each in restored.people if each.marks & replaced.deletions}
        if is_older:
            deleted |= _in_emptied_rows(replaced, restored.people, deleted)
        for patient_id in deleted:
            erase(new, patient_id)
        carried.deleted = len(deleted)
        staying = [each for each in restored.people if each.row["id"] not in deleted]
        carried.removed_sounds = sounds.forget_removed(new, replaced.deletions)
        same = _matched(replaced.people, staying)
        for person in staying:
            _carry_consent(replaced, same.get(person.row["id"]), new, person, carried)
            if later := same.get(person.row["id"]):
                _carry_limits(replaced, later, restored, person, carried)
        found = {each.row["id"] for each in same.values()}
        for later in replaced.people:
            if later.row["id"] not in found and not later.marks & restored.deletions:
                _keep_if_pressed(replaced, later, new, carried)
    if carried.deleted or carried.removed_sounds:
        vacuum(new)
    carried.damaged = replaced.faults > 0
    carried.unreadable = carried.damaged and not (replaced.people or replaced.deletions)
    return carried


def erase(sql: sqlite3.Connection, patient_id: int) -> None:
    """Delete a patient's rows, and leave the marks that keep a restore from bringing them back."""
    tombstones.note_deletion(sql, patient_id)
    populations.forget_member(sql, patient_id)
    sql.execute("DELETE FROM patients WHERE id = ?", (patient_id,))
    sounds.forget(sql, patient_id)
    library.drop_unused_clips(sql)


def _in_emptied_rows(replaced: _Records, restored: list[_Person], deleted: set[int]) -> set[int]:
    """Find the patients of an earlier release's backup who were deleted, but left no mark of them.

    A store gives out ids in order and never twice, so one that it gave and no longer has is a
    deleted patient's. Up to the last patient with a session in both stores, the backup's ids mean
    the same people. Past that, a restore may have let the store give an id again. There only a
    patient with no session is judged by it, as the marks find any other whom this release deleted.
    """
    given = replaced.rows("SELECT seq FROM sqlite_sequence WHERE name = 'patients'")
    same = _matched(replaced.people, restored)
    is_related = deleted or any(each.row["id"] == row for row, each in same.items())
    if replaced.faults or not (given and is_related):
        return set()
    owners = {session: each.row["id"] for each in replaced.people for session in each.sessions}
    shared = max((owners.get(session, 0) for p in restored for session in p.sessions), default=0)
    present = same.keys() | {each.row["id"] for each in replaced.people}
    return {
        each.row["id"]
        for each in restored
        if each.row["id"] not in present
        and each.row["id"] <= (shared if each.sessions else given[0]["seq"])
    }


def _matched(replaced: list[_Person], restored: list[_Person]) -> dict[int, _Person]:
    """Find each restored patient, by id, among the replaced. A code alone may be someone else's.

    The same code in the same row is enough where the two stores have another patient in common.
    """
    by_mark = {mark: each for each in replaced for mark in each.marks}
    same = {p.row["id"]: by_mark[mark] for p in restored for mark in p.marks if mark in by_mark}
    found = {each.row["id"] for each in same.values()}
    by_row = {(p.row["id"], p.row["folded"]): p for p in replaced if p.row["id"] not in found}
    for person in restored if same else ():
        if later := by_row.get((person.row["id"], person.row["folded"])):
            same.setdefault(person.row["id"], later)
    return same


def _carry_consent(
    replaced: _Records,
    later: _Person | None,
    new: sqlite3.Connection,
    person: _Person,
    carried: Carried,
) -> None:
    """Withdraw a consent that was withdrawn since it was given, and has not been given again."""
    row, marks = person.row, person.marks | (later.marks if later else set())
    if later and (pseudonym := later.row.get("pseudonym")):
        new.execute("UPDATE patients SET pseudonym = ? WHERE id = ?", (pseudonym, row["id"]))
    withdrawn = max(replaced.withdrawals.get(mark, "") for mark in marks)
    if (
        row["consented"]
        and row["consented"] <= withdrawn
        and not (later and later.row["consented"])
    ):
        new.execute("UPDATE patients SET consented = NULL WHERE id = ?", (row["id"],))
        populations.forget_member(new, row["id"])
        carried.facts[Fact.WITHDRAWAL].append(row["code"])


def _carry_limits(
    replaced: _Records, later: _Person, restored: _Records, person: _Person, carried: Carried
) -> None:
    hearing, theirs = restored.hearing(person), replaced.hearing(later) or Hearing()
    if hearing is None:
        replaced.faults += 1  # No session can start from this record, but the user is told.
        return
    # A session that both stores have whole leaves the same behind in each.
    same = {each for each in later.sessions if replaced.has_same(each, restored)}
    missing, _ = replaced.binding(theirs, (s for s in later.sessions if s not in same))
    if missing != Binding():
        known = restored.binding(hearing, (s for s in person.sessions if s not in same))
        missing = _beyond(missing, *known)
    audiogram = hearing.audiogram
    for point in theirs.audiogram.discomfort:
        if point.level_db_hl < _discomfort_db_hl(hearing.audiogram, point):
            audiogram = audiogram.including(point, Measure.DISCOMFORT)
    silent = {
        ear: mode
        for ear, mode in theirs.chosen_modes.items()
        if mode is EarMode.SILENT and hearing.chosen_modes.get(ear) is not mode
    }
    facts = {
        Fact.PRESS: missing.presses or missing.uncalibrated_presses,
        Fact.DISCOMFORT: audiogram != hearing.audiogram,
        Fact.INTOLERANCE: theirs.intolerant and not hearing.intolerant,
        Fact.SILENT_EAR: silent,
        Fact.DOSE: missing.doses,
    }
    if not any(facts.values()):
        return
    hearing = revised(
        hearing,
        audiogram=audiogram,
        intolerant=hearing.intolerant or theirs.intolerant,
        chosen_modes=hearing.chosen_modes | silent,
        carried={name: (*own, *getattr(missing, name)) for name, own in hearing.carried},
    )
    restored.sql.execute(
        "UPDATE patients SET hearing = ? WHERE id = ?",
        (hearing.model_dump_json(), person.row["id"]),
    )
    if facts[Fact.DISCOMFORT]:
        with restored.past_damage():
            audiograms.note(restored.sql, person.row["id"], audiogram)
    for fact in filter(facts.get, facts):
        carried.facts[fact].append(person.row["code"])


def _beyond(later: Binding, known: Binding, pressed: set[datetime]) -> Binding:
    """Give what the restored records lack, in a form that needs no session.

    A press is named anew, since a session that goes on from the backup uses its numbers again.
    """
    more = {ear: max(share - known.dose[ear], 0) for ear, share in later.dose.items()}
    doses = []
    if max(more.values()) > _LEAST_DOSE:
        doses.append(Dose(at=max(each.at for each in later.doses), shares=more))
    return Binding(
        presses=[
            revised(each, name=each.at.isoformat(), session=None)
            for each in later.presses
            if each.at not in pressed
        ],
        uncalibrated_presses=[p for p in later.uncalibrated_presses if p.at not in pressed],
        doses=doses,
    )


def _discomfort_db_hl(audiogram: Audiogram, where: Threshold) -> float:
    """Give the level that was measured at this ear and frequency, or else its estimate."""
    ear, hz = where.ear, where.frequency_hz
    if measured := audiogram.at(ear, hz, Measure.DISCOMFORT):
        return measured.level_db_hl
    loss_db_hl = audiogram.levels_db_hl(ear, [hz]) if audiogram.curve(ear) else np.zeros(1)
    return float(estimated_discomfort_db_hl(loss_db_hl)[0])


def _keep_if_pressed(
    replaced: _Records, later: _Person, new: sqlite3.Connection, carried: Carried
) -> None:
    """Keep a patient whom the backup lacks if "Too loud" binds them, as they may well return."""
    row, hearing = later.row, replaced.hearing(later) or Hearing()
    if hearing.carried == Binding() and not any(map(replaced.may_bind, later.sessions)):
        return
    binding = _beyond(replaced.binding(hearing, later.sessions)[0], Binding(), set())
    if not (binding.presses or binding.uncalibrated_presses):
        return
    code = _free_code(new, row["code"])
    hearing = revised(hearing, carried=binding, cleared_presses=())
    (patient_id,) = new.execute(
        "INSERT INTO patients (code, folded, hearing, pseudonym, fingerprint, screen) "
        "VALUES (?, ?, ?, ?, ?, iif(json_valid(?6), ?6, '{}')) RETURNING id",
        (
            code,
            folded(code),
            hearing.model_dump_json(),
            *map(row.get, ("pseudonym", "fingerprint", "screen")),
        ),
    ).fetchone()
    worn: tuple[fittings.Fitting, ...] = ()
    with replaced.past_damage():
        worn = fittings.read(replaced.sql, row["id"])
    fittings.add(new, patient_id, worn)
    with replaced.past_damage():
        for day, audiogram in audiograms.read(replaced.sql, row["id"]).items():
            audiograms.note(new, patient_id, audiogram, day)
    carried.facts[Fact.PRESS].append(code)
    carried.added.append(code)


def _free_code(sql: sqlite3.Connection, wanted: str) -> str:
    """Number a code that one of the backup's patients has."""
    endings = (f" ({number})" * (number > 1) for number in count(1))
    codes = (wanted[: LONGEST_CODE - len(ending)] + ending for ending in endings)
    taken = "SELECT 1 FROM patients WHERE folded = ?"
    return next(code for code in codes if not sql.execute(taken, [folded(code)]).fetchone())


def _named(codes: list[str]) -> str:
    others = len(codes) - _MOST_NAMED
    return ", ".join(codes[:_MOST_NAMED]) + f" and {others} more" * (others > 0)
