"""What each ear hears: an aid's gain, the unprocessed sound, or nothing."""

import math
from collections.abc import Mapping
from enum import StrEnum
from typing import Self

from pydantic import BaseModel, Field

from tuner.arrays import Floats
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.coupling import Coupling
from tuner.hearing.audiology.features import Features
from tuner.hearing.audiology.gain_table import GainTable
from tuner.hearing.audiology.prescriptions import Prescription

PRESENT_GAINS = "The patient’s present gains"
_DEAF_PTA_DB_HL = 90


class EarMode(StrEnum):
    """Whether an ear hears the sound through the aid, hears it unchanged, or hears nothing."""

    AIDED = "aided"
    UNPROCESSED = "unprocessed"
    SILENT = "silent"


def default_mode(audiogram: Audiogram, ear: Ear) -> EarMode:
    """Return the mode that an ear has until the audiologist chooses one.

    An ear is aided, unless it is untested or so deaf that a rule's gain would be dangerous.
    """
    responds = any(not point.no_response for point in audiogram.curve(ear))
    if responds and audiogram.pta_db_hl(ear) < _DEAF_PTA_DB_HL:
        return EarMode.AIDED
    return EarMode.SILENT


def gain_source(
    ear: Ear, prescription: Prescription, present_gains: Mapping[Ear, GainTable]
) -> str:
    """Return the words that tell the audiologist where this ear's starting gain comes from."""
    return PRESENT_GAINS if ear in present_gains else prescription.label


class Fit(BaseModel, frozen=True):
    """How the sound is processed for each ear. Only the aided ears have a gain table."""

    source: str
    """Where the gain comes from, in words for the audiologist."""
    modes: dict[Ear, EarMode]
    tables: dict[Ear, GainTable]
    couplings: dict[Ear, Coupling] = {}
    """An aided ear's gain stays within what its coupling can deliver. Without one it is free."""
    features: Features = Field(default=Features(), exclude_if=lambda each: each == Features())

    @classmethod
    def prescribed(
        cls,
        audiogram: Audiogram,
        prescription: Prescription,
        chosen_modes: Mapping[Ear, EarMode] | None = None,
        present_gains: Mapping[Ear, GainTable] | None = None,
        couplings: Mapping[Ear, Coupling | None] | None = None,
    ) -> Self:
        """Make a fit that gives each aided ear its present gains, or else the prescription."""
        present = present_gains or {}
        modes = {ear: default_mode(audiogram, ear) for ear in Ear} | dict(chosen_modes or {})
        aided = [ear for ear in Ear if modes[ear] is EarMode.AIDED]
        tables = {ear: present.get(ear) or prescription.table(audiogram, ear) for ear in aided}
        sources = {ear: gain_source(ear, prescription, present) for ear in aided}
        if len(set(sources.values())) > 1:
            source = "; ".join(f"{text} ({ear} ear)" for ear, text in sources.items())
        else:
            source = next(iter(sources.values()), prescription.label)
        coupled = {ear: each for ear, each in (couplings or {}).items() if each and ear in aided}
        return cls(source=source, modes=modes, tables=tables, couplings=coupled).changed({})

    def unaided(self) -> "Fit":
        """Return a fit in which the same ears listen, but with no gain."""
        modes = self.modes | dict.fromkeys(self.tables, EarMode.UNPROCESSED)
        return Fit(source="No gain", modes=modes, tables={})

    def of_ear(self, ear: Ear) -> "Fit":
        """Return this ear's part of the fit, with the other ear silent."""
        if ear not in self.tables:
            raise InputError(f"The {ear} ear is not aided, so there is nothing to tune in it")
        return self.model_copy(
            update={
                "modes": dict.fromkeys(Ear, EarMode.SILENT) | {ear: EarMode.AIDED},
                "tables": {ear: self.tables[ear]},
                "couplings": {e: each for e, each in self.couplings.items() if e is ear},
            }
        )

    def without_gain(self) -> "Fit":
        """Return a fit in which the same ears are aided, with 0 dB to which a change may add."""
        tables = {ear: GainTable.of(0 * table.array) for ear, table in self.tables.items()}
        return Fit(source="The processor’s own gain", modes=self.modes, tables=tables)

    @property
    def listening(self) -> list[Ear]:
        """The ears that are not silent."""
        return [ear for ear in Ear if self.modes[ear] is not EarMode.SILENT]

    def apart_db(self, other: "Fit") -> float:
        """Give the largest difference in any gain, or infinity if more than gain differs."""
        if self.tables.keys() != other.tables.keys() or self.features != other.features:
            return math.inf
        apart_db = (abs(t.array - other.tables[ear].array).max() for ear, t in self.tables.items())
        return float(max(apart_db, default=0))

    def lets_in(self, ear: Ear) -> Coupling | None:
        """Give the coupling that sound passes. A closed dome takes only an open one's place."""
        coupling = self.couplings.get(ear)
        is_closed = coupling is Coupling.OPEN and self.features.dome == "closed"
        return Coupling.DOME if is_closed else coupling

    def delivered_db(self, ear: Ear, change_db: Floats | float) -> Floats:
        """Give an aided ear's gain after each change, held within its coupling's range."""
        gain_db = self.tables[ear].array + change_db
        return self.couplings[ear].delivered_db(gain_db) if ear in self.couplings else gain_db

    def changed(self, changes_db: Mapping[Ear, Floats]) -> Self:
        """Return a copy with each aided ear's change, as far as its coupling can deliver it."""
        tables = {
            ear: GainTable.of(self.delivered_db(ear, changes_db.get(ear, 0))) for ear in self.tables
        }
        return self.model_copy(update={"tables": tables})
