"""The targets of a rule that Tuner cannot compute, as the audiologist typed or imported them."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel, FiniteFloat

from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.present_gains import Cell
from tuner.validation import revised

TargetRule = Literal["NAL-NL2", "DSL", "other"]


class Targets(BaseModel, frozen=True):
    rule: TargetRule = "other"
    gain_db: dict[Ear, dict[int, dict[int, FiniteFloat]]]
    """This is insertion gain by ear, input level and rising frequency, only where it was given."""
    thresholds_db_hl: dict[Ear, dict[int, FiniteFloat]] = {}
    """These are each ear's air thresholds, by frequency, when the targets were given."""

    @classmethod
    def of(cls, gains_db: Mapping[Cell, float], rule: TargetRule = "other") -> Self:
        nested: dict[Ear, dict[int, dict[int, float]]] = {}
        for (ear, level, frequency_hz), gain_db in sorted(gains_db.items()):
            nested.setdefault(ear, {}).setdefault(level, {})[frequency_hz] = gain_db
        return cls(rule=rule, gain_db=nested)

    def given_for(self, audiogram: Audiogram) -> Self:
        thresholds = {ear: _thresholds_db_hl(audiogram, ear) for ear in self.gain_db}
        return revised(self, thresholds_db_hl=thresholds)

    def holding_for(self, audiogram: Audiogram) -> Self | None:
        """A rule's targets follow from the thresholds, so leave out an ear whose have changed."""
        then = self.thresholds_db_hl
        outdated = [ear for ear in then if then[ear] != _thresholds_db_hl(audiogram, ear)]
        holding = {ear: rows for ear, rows in self.gain_db.items() if ear not in outdated}
        return revised(self, gain_db=holding) if holding else None

    @property
    def by_cell(self) -> dict[Cell, float]:
        return {
            Cell(ear, level, frequency_hz): gain_db
            for ear, rows in self.gain_db.items()
            for level, row in rows.items()
            for frequency_hz, gain_db in row.items()
        }

    @property
    def label(self) -> str:
        return "Target" if self.rule == "other" else f"{self.rule} target"


def _thresholds_db_hl(audiogram: Audiogram, ear: Ear) -> dict[int, float]:
    return {each.frequency_hz: each.assumed_db_hl for each in audiogram.curve(ear)}
