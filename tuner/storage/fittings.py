"""A patient's fittings say what their aids have been set to. A row is never changed or removed."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum

from pydantic import AwareDatetime, BaseModel, Field

from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.features import Features
from tuner.hearing.audiology.gain_table import GainTable
from tuner.storage import strict
from tuner.storage.binding import sqlite3


class Origin(StrEnum):
    PRESCRIPTION = "prescription"
    """These ears follow the prescription again. The gains are what it gave on that day.

    A programme follows the everyday fit again.
    """
    MEASURED = "measured"
    """The gains were typed, pasted or read from a file."""
    FEATURES = "features"
    """The audiologist said which features are in use. The gains stay as they were."""
    SESSION = "session"
    OVERRIDE = "override"
    WITHDRAWAL = "withdrawal"
    """The earlier fittings of this visit, or with these sessions' overrides, no longer stand."""


class Fitting(BaseModel, frozen=True):
    at: AwareDatetime = Field(default_factory=lambda: datetime.now().astimezone())
    origin: Origin
    gains: dict[Ear, GainTable] = {}
    """This is the insertion gain. An ear that is not listed stays as it was."""
    advised: dict[Ear, GainTable] = Field(default={}, exclude_if=lambda each: not each)
    """These gains were recommended, if the aid's fitting program could only come near them."""
    features: Features = Field(default=Features(), exclude_if=lambda each: each == Features())
    """A measurement of gain says nothing about these, and leaves them as they were."""
    medium_only: tuple[Ear, ...] = ()
    """These ears' gains were given for 65 dB speech alone, and fill all three rows."""
    programme: str | None = None
    """This names the goal that the programme is for. ``None`` is the everyday programme."""
    made_for: str | None = Field(default=None, exclude_if=lambda each: each is None)
    """An earlier release, which kept one fit, took this programme's result for the everyday fit."""
    visit: str | None = None
    """This is the id of the first session of the visit that recommended it."""
    overrides: tuple[str, ...] = ()
    """These are the ids of the sessions whose overrides it holds, or withdraws."""

    @property
    def is_from_tuner(self) -> bool:
        return self.origin in (Origin.SESSION, Origin.OVERRIDE)

    @property
    def as_advised(self) -> dict[Ear, GainTable]:
        return self.gains | self.advised

    def withdraws(self, earlier: "Fitting") -> bool:
        same_visit = self.visit is not None and self.visit == earlier.visit
        return same_visit or bool({*earlier.overrides} & {*self.overrides})


def standing(fittings: Iterable[Fitting]) -> list[Fitting]:
    """Give the fittings that have not been withdrawn, the oldest first."""
    kept: list[Fitting] = []
    for each in fittings:
        if each.origin is Origin.WITHDRAWAL:
            kept = [earlier for earlier in kept if not each.withdraws(earlier)]
        else:
            kept.append(each)
    return kept


def of_programme(fittings: Iterable[Fitting], programme: str | None) -> list[Fitting]:
    """Give a programme's own standing fittings."""
    return [each for each in standing(fittings) if each.programme == programme]


def latest(fittings: Iterable[Fitting], programme: str | None = None) -> dict[Ear, Fitting]:
    """Give each ear's latest fitting for a programme, unless it has since been given up."""
    by_ear = {ear: each for each in of_programme(fittings, programme) for ear in each.gains}
    return {ear: each for ear, each in by_ear.items() if each.origin is not Origin.PRESCRIPTION}


def latest_features(fittings: Iterable[Fitting], programme: str | None = None) -> Features:
    said = [
        e.features for e in of_programme(fittings, programme) if e.origin is not Origin.MEASURED
    ]
    return said[-1] if said else Features()


def has_closed_dome(fittings: Iterable[Fitting]) -> bool:
    """A dome serves every programme, and stays closed until the audiologist says otherwise."""
    said = [
        each.features.dome
        for each in standing(fittings)
        if each.features.dome == "closed" or (each.origin is Origin.FEATURES and not each.programme)
    ]
    return said[-1:] == ["closed"]


def read(sql: sqlite3.Connection, patient_id: int) -> tuple[Fitting, ...]:
    rows = sql.execute("SELECT body FROM fittings WHERE patient = ? ORDER BY id", (patient_id,))
    return tuple(strict.read_model(Fitting, body) for (body,) in rows)


def add(sql: sqlite3.Connection, patient_id: int, fittings: Sequence[Fitting]) -> None:
    """Append those that are new. A copy of a patient that is out of date therefore undoes none."""
    known = read(sql, patient_id)
    sql.executemany(
        "INSERT INTO fittings (patient, body) VALUES (?, ?)",
        [(patient_id, each.model_dump_json()) for each in fittings if each not in known],
    )


def withdraw(sql: sqlite3.Connection, session_id: str) -> None:
    """Withdraw any fitting that holds this session's override."""
    (patient_id,) = sql.execute(
        "SELECT patient FROM sessions WHERE id = ?", (session_id,)
    ).fetchone()
    if any(session_id in each.overrides for each in standing(read(sql, patient_id))):
        add(sql, patient_id, [Fitting(origin=Origin.WITHDRAWAL, overrides=(session_id,))])
