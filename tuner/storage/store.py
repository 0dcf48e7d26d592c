"""The store keeps the patients, and each session's append-only list of events."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from threading import Event, Lock
from typing import Self

from pydantic import TypeAdapter

from tuner.errors import DiskError, InputError, StoreError, TunerError
from tuner.hearing.audiology.audiogram import Audiogram
from tuner.session import events as ev
from tuner.session.consistency import joins_population
from tuner.session.state import Session
from tuner.storage import (
    audiograms,
    backups,
    carrying,
    fittings,
    follow_ups,
    library,
    own_files,
    passphrases,
    populations,
    sounds,
    strict,
    summaries,
    tombstones,
)
from tuner.storage.binding import sqlite3
from tuner.storage.connection import header
from tuner.storage.database import Database
from tuner.storage.follow_ups import FollowedVisit, FollowUp
from tuner.storage.patient import (
    POPULATION_ONLY,
    Hearing,
    Patient,
    ScreenNeeds,
    checked_code,
    folded,
)

FILE_NAME = own_files.STORE
BINDING_EVENTS = (ev.Played, ev.TooLoud)
"""These say what the patient's ears have had, which is so even if the disk refuses to note it."""
_CODES = TypeAdapter(list[str])
_GONE = "has been deleted from the records, so nothing was saved: go back to Patients"


@dataclass(frozen=True)
class StoredSession:
    """This is a session with its id in the store, and the code of its patient."""

    id: str
    patient: str
    session: Session

    @property
    def visit(self) -> str:
        """Give the id of the first session of its visit."""
        place = self.session.setup.visit
        return (place and place.first_session) or self.id


@dataclass(frozen=True)
class Listed:
    """This names a patient in a list, which is enough to delete one whose record cannot be read."""

    id: int
    code: str


class Store:
    def __init__(self, folder: Path | None = None, passphrase: str | None = None) -> None:
        """The passphrase, or else the environment's, opens a locked store and locks a new one."""
        self.folder = own_files.data_folder(folder)
        self._database = Database(
            self.folder / FILE_NAME, passphrase or passphrases.from_environment()
        )
        self.library_store = library.LibraryStore(self._database)
        self.patient_sounds = sounds.PatientSounds(self._database)
        self.populations = populations.Populations(self._database)
        self._unsaved: list[StoredSession] = []
        """Each of these ends with an event that binds, and that the disk has refused so far."""
        self._saving = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(StoreError):
            self.save_unsaved()
        self._database.close()

    @property
    def passphrase(self) -> str | None:
        return self._database.passphrase

    def change_passphrase(self, new: str | None, stop: Event | None = None) -> None:
        """Lock the store with a new passphrase, or unlock it. Its kept copies are removed."""
        database = self._database
        with database.released():
            before = header(database.path)
            try:
                passphrases.change(database.path, database.passphrase, new or None, stop)
            finally:
                # The disk may fail after the new file has taken the store's place.
                if header(database.path) != before:
                    database.passphrase = new or None

    def add_patient(self, code: str, hearing: Hearing | None = None) -> Patient:
        code, hearing = checked_code(code), hearing or Hearing()
        with self._database.transaction() as sql:
            added = sql.execute(
                "INSERT OR IGNORE INTO patients (code, folded, hearing) VALUES (?, ?, ?)",
                (code, folded(code), hearing.model_dump_json()),
            )
            if not (added.rowcount and added.lastrowid):
                raise InputError(
                    f"There is already a patient {code}: open them, or use another code"
                )
            fittings.add(sql, added.lastrowid, hearing.fittings)
            audiograms.note(sql, added.lastrowid, hearing.audiogram)
        return Patient(added.lastrowid, code, hearing)

    def save_patient(self, patient: Patient, said: tuple[str, FollowUp] | None = None) -> None:
        """Store the patient, in one transaction with what was said of the visit with this id."""
        with self._database.transaction() as sql:
            _require(sql, patient)
            sql.execute(
                "UPDATE patients SET hearing = ?, screen = ? WHERE id = ?",
                (patient.hearing.model_dump_json(), patient.screen.model_dump_json(), patient.id),
            )
            fittings.add(sql, patient.id, patient.hearing.fittings)
            audiograms.note(sql, patient.id, patient.hearing.audiogram)
            if said:
                follow_ups.add(sql, *said)

    def audiograms(self, patient: Patient) -> dict[date, Audiogram]:
        with self._database.transaction() as sql:
            return audiograms.read(sql, patient.id)

    def set_consent(self, patient: Patient, consents: bool) -> Patient:
        with self._database.transaction() as sql:
            _require(sql, patient)
            when = datetime.now(UTC).isoformat() if consents else None
            sql.execute("UPDATE patients SET consented = ? WHERE id = ?", (when, patient.id))
            if not consents:
                tombstones.note_withdrawal(sql, patient.id)
                populations.forget_member(sql, patient.id)
        return replace(patient, consents=consents, population_only=False)

    def rename_patient(self, patient: Patient, code: str) -> Patient:
        code = checked_code(code)
        with self._database.transaction() as sql:
            _require(sql, patient)
            renamed = sql.execute(
                "UPDATE OR IGNORE patients SET code = ?, folded = ? WHERE id = ?",
                (code, folded(code), patient.id),
            )
            if not renamed.rowcount:
                raise InputError(f"There is already a patient {code}: use another code")
        return replace(patient, code=code)

    def delete_patient(self, patient: Patient | Listed, stop: Event | None = None) -> None:
        """Erase the patient and their sessions from the data folder."""
        with self._erasing(patient.code, stop) as sql:
            carrying.erase(sql, patient.id)

    def remove_sound(self, patient_id: int, name: str, stop: Event | None = None) -> None:
        """Erase one of a patient's own sounds from the data folder, even if a session used it."""
        with self._erasing(name, stop) as sql:
            sounds.erase(sql, patient_id, name)

    @contextmanager
    def _erasing(self, name: str, stop: Event | None) -> Iterator[sqlite3.Connection]:
        """Leave no trace of the rows that the block deletes, by writing the store anew.

        The copies that upgrades and restores kept go too, since a damaged one cannot be edited.
        """
        with self._database.transaction() as sql:
            yield sql
            own_files.remove_kept_copies(self.folder)
        try:
            self._database.scrub(stop)
            backups.remove_drafts(self.folder)
        except TunerError as error:
            raise StoreError(
                f"{name} is deleted, but traces may stay on the disk until the next "
                f"deletion. {error}"
            ) from error

    def patient(self, code: str) -> Patient | None:
        with self._database.transaction() as sql:
            row = sql.execute("SELECT * FROM patients WHERE folded = ?", (folded(code),)).fetchone()
            if row is None:
                return None
            hearing = strict.read_model(Hearing, row["hearing"]).model_copy(
                update={"fittings": fittings.read(sql, row["id"])}
            )
            screen = strict.read_model(ScreenNeeds, row["screen"])
            population_only = POPULATION_ONLY in str(row["consented"])
            consents = bool(row["consented"]) and not population_only
            return Patient(row["id"], row["code"], hearing, consents, screen, population_only)

    def listed(self, code: str) -> Listed | None:
        with self._database.transaction() as sql:
            row = sql.execute("SELECT id FROM patients WHERE folded = ?", (folded(code),))
            return next((Listed(patient_id, code) for (patient_id,) in row), None)

    def patient_of(self, session_id: str) -> Patient:
        """Give the session's patient as they are stored now, whatever their code has become."""
        with self._database.transaction() as sql:
            row = sql.execute(
                "SELECT code FROM patients JOIN sessions ON patients.id = patient "
                "WHERE sessions.id = ?",
                (session_id,),
            ).fetchone()
            if patient := row and self.patient(row["code"]):
                return patient
        raise StoreError(f"This session {_GONE}")

    def event_counts(self, patient: Patient) -> dict[str, int]:
        """Give the number of events in each of the patient's sessions, keyed by session id."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT id, (SELECT max(number) FROM events WHERE session = id) FROM sessions "
                "WHERE patient = ?",
                (patient.id,),
            )
            return dict(rows.fetchall())

    def codes(self, containing: str = "") -> list[str]:
        """List the codes with this text in any letter case: an exact match, then newest first."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT code FROM patients WHERE instr(folded, :text) "
                "ORDER BY folded = :text DESC, id DESC",
                {"text": folded(containing)},
            )
            return _CODES.validate_python([code for (code,) in rows])

    def start(
        self,
        patient: Patient,
        started: ev.Started,
        population: populations.FittedPopulation | None = None,
    ) -> StoredSession:
        """Store a new session, whose population and clips are then kept from deletion."""
        stored = StoredSession(secrets.token_hex(5), patient.code, Session.replay([started]))
        setup = started.setup
        begins_visit = not (setup.to_check or (setup.visit and setup.visit.first_session))
        if begins_visit and not setup.simulated:  # A simulated listener wears what is on record.
            self.require_worn_known(patient)
        with self._database.transaction() as sql:
            _require(sql, patient)
            if population:
                populations.put_population(sql, population)
            sql.execute(
                "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, '', 0, NULL, ?, ?, ?, ?, 0)",
                (
                    stored.id,
                    patient.id,
                    started.at.isoformat(),
                    setup.material.label,
                    setup.simulated,
                    population and population.digest,
                    stored.visit,
                    setup.visit.place if setup.visit else 0,
                    setup.title,
                ),
            )
            later = (goal.material.clips for goal in stored.session.goals_left)
            library.hold_clips(sql, stored.id, setup.clips.union(*later))
            _write_last_event(sql, stored)
        return stored

    def append(self, stored: StoredSession, event: ev.Event) -> StoredSession:
        """Give the record with one more event, which is on the disk when this returns.

        A binding event that the disk refuses stays in ``record``, and is written before any other.
        """
        longer = StoredSession(stored.id, stored.patient, stored.session.after(event))
        try:
            self.save_unsaved()
            with self._database.transaction() as sql:
                _write_last_event(sql, longer)
        except DiskError:
            if isinstance(event, BINDING_EVENTS):
                self._unsaved.append(longer)
            raise
        return longer

    def save_unsaved(self) -> None:
        """Write the events that the disk refused, or raise ``DiskError`` if it still does."""
        with self._saving:
            while self._unsaved:
                try:
                    with self._database.transaction() as sql:
                        _write_last_event(sql, self._unsaved[0])
                except DiskError:
                    raise
                except StoreError:
                    pass  # The session has since been deleted, or continued by another Tuner.
                del self._unsaved[0]

    def stored_session(self, session_id: str) -> StoredSession:
        if unsaved := [each for each in self._unsaved if each.id == session_id]:
            return unsaved[-1]
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT code, body FROM events JOIN sessions ON sessions.id = session "
                "JOIN patients ON patients.id = patient WHERE session = ? ORDER BY number",
                (session_id,),
            ).fetchall()
            if not rows:
                raise InputError(
                    f"There is no session {session_id!r} in {self.folder}: "
                    "`tuner sessions` lists them"
                )
            session = Session.replay(strict.read(ev.EVENT, row["body"]) for row in rows)
        return StoredSession(session_id, rows[0]["code"], session)

    def visit(self, session_id: str) -> list[StoredSession]:
        """Give every session of the visit that this one belongs to, in their order."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT id FROM sessions WHERE visit = (SELECT visit FROM sessions WHERE id = ?) "
                "ORDER BY place",
                (session_id,),
            )
            ids = [each for (each,) in rows]
        return [self.stored_session(each) for each in ids or [session_id]]

    def followed(self, session_id: str) -> FollowedVisit:
        """Give this session's visit, with what became of its changes."""
        visit = self.visit(session_id)
        with self._database.transaction() as sql:
            said = follow_ups.latest(sql, visit[0].id)
        worn = self.patient_of(session_id).hearing.fittings
        return FollowedVisit({each.id: each.session for each in visit}, worn, said)

    def require_worn_known(self, patient: Patient) -> None:
        """Raise ``InputError`` until the audiologist has said what became of the last change."""
        listed = reversed(summaries.by_visit(self.summaries(patient)))
        visits = (self.followed(each.sessions[0].session) for each in listed if each.finished)
        last = next((each for each in visits if each.changes), None)
        if (self.patient(patient.code) or patient).hearing.in_doubt or (
            last and not last.programmed
        ):
            raise InputError(
                "Tuner does not know which fit this patient wears: answer on the Summary first"
            )

    def summaries(self, patient: Patient | None = None) -> list[summaries.SessionSummary]:
        """List one patient's sessions or everyone's, the oldest first."""
        with self._database.transaction() as sql:
            return summaries.read(sql, patient)

    def back_up(
        self, target: Path, stop: Event | None = None, passphrase: str | None = None
    ) -> None:
        """Write a backup that is locked with this passphrase, or else as the store is."""
        backups.back_up(
            self._database.path,
            target,
            stop,
            store_passphrase=self.passphrase,
            backup_passphrase=passphrase or self.passphrase,
        )

    def restore(
        self, backup: Path, stop: Event | None = None, passphrase: str | None = None
    ) -> backups.Restored:
        """Restore a backup, with whatever protects a patient in the records that it replaces.

        A locked backup is opened with this passphrase, or else the store's. Any patients and
        records that were read before this call are no longer valid.
        """
        self.save_unsaved()
        with self._database.released():
            return backups.restore(
                self._database.path,
                backup,
                stop,
                store_passphrase=self.passphrase,
                backup_passphrase=passphrase or self.passphrase,
            )


def _require(sql: sqlite3.Connection, patient: Patient) -> None:
    if not sql.execute("SELECT 1 FROM patients WHERE id = ?", (patient.id,)).fetchone():
        raise StoreError(f"This patient {_GONE}")


def _write_last_event(sql: sqlite3.Connection, stored: StoredSession) -> None:
    """Write the newest event. Its number is its key, so two writers cannot both add the next."""
    session = stored.session
    if not sql.execute("SELECT 1 FROM sessions WHERE id = ?", (stored.id,)).fetchone():
        raise StoreError(f"This session {_GONE}")
    sql.execute(
        "INSERT INTO events VALUES (?, ?, ?)",
        (stored.id, len(session.events), session.events[-1].model_dump_json()),
    )
    verdict = session.result and session.result.verdict
    sql.execute(
        "UPDATE sessions SET state = ?, answers = ?, verdict = ?, goals_left = ? WHERE id = ?",
        (session.state, len(session.learned), verdict, len(session.goals_left), stored.id),
    )
    if isinstance(session.events[-1], ev.Adjusted) and not session.override:
        fittings.withdraw(sql, stored.id)
    if isinstance(session.events[-1], ev.Finished | ev.Abandoned):
        sql.execute("UPDATE sessions SET population = NULL WHERE id = ?", (stored.id,))
        if joins_population(session):
            populations.note_training_session(sql, stored.id, session)
