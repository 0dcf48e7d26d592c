"""The step to version 3 of the store, whose events hold what the rules of their day implied.

Until then a session named one of two sets of rules, and its reports worked from that set. Its fits
were worked out anew each time, and a patient had present gains in place of a list of fittings.
Patients also gain pseudonyms, and the store a memory of deletions and withdrawals of consent. A
consent was only to joining the clinic's population, and stays so.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from tuner.devices.device import Device
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.fit import Fit
from tuner.storage import audiograms, tombstones
from tuner.storage.binding import sqlite3
from tuner.storage.patient import POPULATION_ONLY

Json = dict[str, Any]

_DAMAGE = (ValueError, LookupError, TypeError, AttributeError)
_TYPED = "The patient’s present gains"
_FITTINGS = (
    "CREATE TABLE fittings (id INTEGER PRIMARY KEY, "
    "patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE, body TEXT NOT NULL)",
    "CREATE INDEX fittings_by_patient ON fittings (patient)",
)
_HISTORY = (
    "CREATE TABLE audiograms (patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE, "
    "day TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (patient, day))",
    "CREATE TABLE follow_ups (id INTEGER PRIMARY KEY, "
    "visit TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE, body TEXT NOT NULL)",
    "CREATE INDEX follow_ups_by_visit ON follow_ups (visit)",
)
_NEW_PSEUDONYM = "UPDATE patients SET pseudonym = 'S-' || lower(hex(randomblob(6)))"
_SCREENS = (
    "ALTER TABLE patients ADD screen TEXT NOT NULL DEFAULT '{}'",
    "UPDATE patients SET screen = ifnull(hearing -> 'screen', '{}'), "
    "hearing = json_remove(hearing, '$.screen') WHERE json_valid(hearing)",
)
_IDENTITIES = (
    "ALTER TABLE patients ADD pseudonym TEXT",
    "ALTER TABLE patients ADD fingerprint TEXT",
    _NEW_PSEUDONYM,
    "CREATE TRIGGER pseudonyms AFTER INSERT ON patients WHEN new.pseudonym IS NULL "
    f"BEGIN {_NEW_PSEUDONYM} WHERE id = new.id; END",
    "CREATE TABLE deletions (mark TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE withdrawals (mark TEXT PRIMARY KEY, at TEXT NOT NULL) WITHOUT ROWID",
)


class _Produced(NamedTuple):
    """A session produced this fitting, in a visit that began from this fit."""

    fitting: Json
    worn: Json
    began_at: str


class _OldRules(NamedTuple):
    teaching: tuple[str, ...]
    """The model learned from the trials with these roles."""
    check_in_words: str
    decides: Callable[[int, int, int], bool]
    """This says whether these wins, losses and ties ended the blind check."""


_OLD_RULES = {
    1: _OldRules(
        ("learning",), "7 of 8", lambda wins, losses, ties: wins >= 7 or losses + ties >= 2
    ),
    2: _OldRules(
        ("learning", "attention"),
        "5 to 0, or 8 to 1",
        lambda wins, losses, ties: wins >= (8 if losses else 5) or losses >= 2 or ties >= 6,
    ),
}


def upgrade(sql: sqlite3.Connection) -> None:
    for statement in (*_FITTINGS, *_HISTORY, *_SCREENS, *_IDENTITIES):
        sql.execute(statement)
    _identify_patients(sql)
    sql.execute("UPDATE patients SET consented = consented || ?", [POPULATION_ONLY])
    for patient, hearing in sql.execute("SELECT id, hearing FROM patients").fetchall():
        sessions = sql.execute(
            "SELECT id, visit, simulated FROM sessions WHERE patient = ? ORDER BY rowid", [patient]
        ).fetchall()
        produced: list[_Produced] = []
        # What is damaged stays as it is. It is reported when it is opened, and can be deleted.
        for session, visit, _ in sessions:
            with suppress(*_DAMAGE):
                produced += _produced(_upgraded_session(sql, session), session, visit)
        with suppress(*_DAMAGE):
            simulated = bool(sessions) and all(each for _, _, each in sessions)
            _upgrade_patient(sql, patient, json.loads(hearing) | {"simulated": simulated}, produced)
        _date_audiograms(sql, patient, hearing)


def _date_audiograms(sql: sqlite3.Connection, patient: int, hearing: str) -> None:
    """Date each audiogram by the first visit that used it, and one that none has used by today."""
    rows = sql.execute(
        "SELECT started, body FROM sessions JOIN events ON session = id AND number = 1 "
        "WHERE patient = ? AND place = 0 ORDER BY sessions.rowid",
        [patient],
    )
    for started, body in rows.fetchall():
        with suppress(*_DAMAGE):
            used = Audiogram.model_validate(json.loads(body)["setup"]["compared"]["audiogram"])
            audiograms.note(sql, patient, used, datetime.fromisoformat(started).date())
    with suppress(*_DAMAGE):
        audiograms.note(sql, patient, Audiogram.model_validate(json.loads(hearing)["audiogram"]))


def _identify_patients(sql: sqlite3.Connection) -> None:
    """Let a patient be found in a copy of the store that is upgraded apart from this one.

    Their sessions do that, if the copy has any. Otherwise their fingerprint does, which is too
    short to be worked back to the code and the thresholds that it is made from.
    """
    rows = sql.execute("SELECT id, folded, hearing, consented FROM patients").fetchall()
    for patient, code, hearing, consented in rows:
        with suppress(*_DAMAGE):
            if points := sorted(
                (each["ear"], each["frequency_hz"], float(each["level_db_hl"]))
                for each in json.loads(hearing)["audiogram"]["thresholds"]
            ):
                digest = hashlib.sha256(json.dumps([code, points]).encode()).hexdigest()
                sql.execute(
                    "UPDATE patients SET fingerprint = ? WHERE id = ?",
                    (f"{patient}:{digest[:6]}", patient),
                )
        if not consented:
            tombstones.note_withdrawal(sql, patient)


def _upgraded_session(sql: sqlite3.Connection, session: str) -> list[Json]:
    rows = sql.execute(
        "SELECT number, body FROM events WHERE session = ? ORDER BY number", [session]
    ).fetchall()
    events = [json.loads(body) for _, body in rows]
    _drop_earlier_answers(events[0]["setup"])
    _spell_out_rules(events)
    _spell_out_plays(events)
    _spell_out_fits(events)
    sql.executemany(
        "UPDATE events SET body = ? WHERE session = ? AND number = ?",
        [
            (json.dumps(event, ensure_ascii=False, separators=(",", ":")), session, number)
            for (number, body), event in zip(rows, events, strict=True)
            if event != json.loads(body)
        ],
    )
    return events


def _drop_earlier_answers(setup: Json) -> None:
    """Drop the copies of other sessions' answers. Each of those sessions keeps its own."""
    setup.pop("earlier", None)
    if visit := setup.get("visit"):
        visit.pop("returning", None)
        visit.pop("earlier_goals", None)


def _spell_out_rules(events: list[Json]) -> None:
    rules = _OLD_RULES[events[0].pop("rules", 1)]
    for event in events:
        if event["event"] == "presented":
            event["trial"].pop("repeats", None)  # A repeat holds the same options, swapped.
            event["trial"]["teaches"] = event["trial"]["role"] in rules.teaching
        elif event["event"] == "finished":
            result = event["result"]
            score = [result["check"][count] for count in ("wins", "losses", "ties")]
            result["check_rule"] = rules.check_in_words
            result["check_cut_short"] = any(score) and not rules.decides(*score)


def _spell_out_plays(events: list[Json]) -> None:
    """Version 1 measured each play as its whole option, and timed answers by the wall clock."""
    heard_at: dict[int, datetime] = {}
    for event in events:
        at = datetime.fromisoformat(event["at"])
        if event["event"] == "presented":
            heard_at = {}
        elif event["event"] == "level-set" and event.get("model_version") is None:
            event["model_version"] = events[0]["model_version"]
        elif event["event"] == "answered" and event.get("response_s") is None:
            event["response_s"] = max((at - max(heard_at.values(), default=at)).total_seconds(), 0)
        elif event["event"] == "played":
            if whole := event["whole"]:
                heard_at.setdefault(event["option"], at)
            event["stretch"] = event.get("stretch") or {
                "from_s": 0,
                "heard_s": event["seconds"] * whole,
                "to_end": whole,
                "option_db_spl": {e: r["loudest_db_spl"] for e, r in event["readings"].items()},
            }


def _spell_out_fits(events: list[Json]) -> None:
    """Store each fit as its release reported it, which left out a volume not heard at its level."""
    compared, headroom = events[0]["setup"]["compared"], events[0]["conditions"]["headroom"]
    start = Fit.model_validate(compared["start"])
    device = Device.model_validate(compared["device"]) if compared["kind"] == "aid" else None

    def fit(option: Json, by_ear: Json | None = None) -> Json:
        settings = {ear: (by_ear or {}).get(ear, option) for ear in Ear}
        return (device.applied(start, settings) if device else start).model_dump(mode="json")

    for event in events:
        if event["event"] == "offered":
            event["fits"] = [fit(**variant) for variant in event["variants"]]
        elif event["event"] == "adjusted":
            event.pop("over_limit", None)
            event["fit"] = event["option"] and fit(event["option"], event.get("by_ear"))
        elif outcome := event.get("finding") or event.get("result"):
            setting = outcome["estimate"]["setting"]
            outcome |= {"fit": fit(setting), "edges": []}
            real_level = headroom["calibration"] and not headroom.get("lowered_db")
            if device and "result" in event and not real_level:
                volumes = {each.name: 0 for each in device.controls if each.sets_volume}
                if any(setting[name] for name in volumes):
                    outcome |= {"fit": fit(setting | volumes), "heard_as": outcome["fit"]}


def _produced(events: list[Json], session: str, visit: str) -> Iterator[_Produced]:
    setup = events[0]["setup"]
    worn = setup["compared"].get("before_visit") or setup["compared"]["start"]
    goal = (setup.get("visit") or {}).get("goal", {})
    programme = goal["name"] if goal.get("kind") == "programme" else None
    for event in events:
        result = event.get("result", {})
        if fit := result.get("fit") if result.get("verdict") == "confirmed" else event.get("fit"):
            origin = (
                {"origin": "session"} if result else {"origin": "override", "overrides": [session]}
            )
            fitting = {"at": event["at"], "gains": fit["tables"], "visit": visit, **origin}
            yield _Produced(fitting | {"made_for": programme}, worn, events[0]["at"])


def _first_use_of_gains(sql: sqlite3.Connection, patient: int) -> str | None:
    """Gains had no date. Today's would say that they were measured after every visit's change."""
    rows = sql.execute(
        "SELECT started FROM sessions JOIN events ON session = id AND number = 1 "
        "WHERE patient = ? AND CASE WHEN json_valid(body) THEN "
        "instr(body ->> '$.setup.compared.start.source', ?) END ORDER BY sessions.rowid LIMIT 1",
        (patient, _TYPED),
    )
    return next((started for (started,) in rows.fetchall()), None)


def _upgrade_patient(
    sql: sqlite3.Connection, patient: int, hearing: Json, produced: list[_Produced]
) -> None:
    """Trace the present gains back through the sessions that produced them, to find a reference."""
    gains, medium_only = hearing.pop("present_gains", {}), hearing.pop("medium_only", [])
    fittings: list[Json] = []
    at = _first_use_of_gains(sql, patient) or datetime.now().astimezone().isoformat()
    for fitting, worn, began_at in reversed(produced):
        own = {
            ear: t
            for ear, t in gains.items()
            if fitting["gains"].get(ear) == t != worn["tables"][ear]
        }
        if own:
            fittings.insert(0, fitting | {"gains": own})
            source = worn["source"]
            typed = [e for e in own if source == _TYPED or f"{_TYPED} ({e} ear)" in source]
            gains = {e: t for e, t in gains.items() if e not in own}
            gains |= {ear: worn["tables"][ear] for ear in typed}
            at = began_at
    if gains:
        flat = [
            e for e in medium_only if e in gains and len({*map(tuple, gains[e]["gain_db"])}) == 1
        ]
        fittings.insert(0, {"at": at, "origin": "measured", "gains": gains, "medium_only": flat})
    sql.execute("UPDATE patients SET hearing = ? WHERE id = ?", (json.dumps(hearing), patient))
    sql.executemany(
        "INSERT INTO fittings (patient, body) VALUES (?, ?)",
        [(patient, json.dumps(each)) for each in fittings],
    )
