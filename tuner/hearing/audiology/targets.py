"""The targets of a rule that Tuner cannot compute, as the audiologist typed or imported them."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel, FiniteFloat

from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.present_gains import Cell

TargetRule = Literal["NAL-NL2", "DSL", "other"]


class Targets(BaseModel, frozen=True):
    rule: TargetRule = "other"
    gain_db: dict[Ear, dict[int, dict[int, FiniteFloat]]]
    """This is insertion gain by ear, input level and rising frequency, only where it was given."""

    @classmethod
    def of(cls, gains_db: Mapping[Cell, float], rule: TargetRule = "other") -> Self:
        nested: dict[Ear, dict[int, dict[int, float]]] = {}
        for (ear, level, frequency_hz), gain_db in sorted(gains_db.items()):
            nested.setdefault(ear, {}).setdefault(level, {})[frequency_hz] = gain_db
        return cls(rule=rule, gain_db=nested)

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
