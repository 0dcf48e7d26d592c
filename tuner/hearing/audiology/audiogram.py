"""The audiogram: each ear's air and bone conduction thresholds, and its discomfort levels."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from tuner.arrays import Floats
from tuner.errors import InputError
from tuner.hearing.audiology.transducers import Transducer
from tuner.hearing.levels import on_log_frequency

AUDIOMETRIC_HZ = (125, 250, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000)
LOWEST_HZ, HIGHEST_HZ = 100, 20_000
LOWEST_DB_HL, HIGHEST_DB_HL = -20, 130
NO_RESPONSE_DB_HL = 120
"""The level that is assumed to have been tried when a no-response point gives no level."""
NO_RESPONSE_MARGIN_DB = 5
"""How much worse than the level tried a no-response point is taken to be: one audiometer step."""


class Ear(StrEnum):
    """An ear. The right comes first, as in audiology; ``CHANNELS`` gives the order in audio."""

    RIGHT = "right"
    LEFT = "left"


CHANNELS = (Ear.LEFT, Ear.RIGHT)


class Measure(StrEnum):
    """What a curve shows. Each value is the name of its field in ``Audiogram``."""

    AIR = "thresholds"
    BONE = "bone"
    DISCOMFORT = "discomfort"

    @property
    def label(self) -> str:
        return (
            "Discomfort levels" if self is Measure.DISCOMFORT else f"{self.name.title()} thresholds"
        )


class Threshold(BaseModel, frozen=True):
    """One point of an audiogram. With ``no_response``, the level is the highest one tried."""

    ear: Ear
    frequency_hz: int
    level_db_hl: float
    no_response: bool = False
    masked: bool = False

    @classmethod
    def checked(
        cls,
        ear: Ear,
        frequency_hz: int,
        level_db_hl: float,
        no_response: bool = False,
        masked: bool = False,
    ) -> Self:
        """Make a point from user input, and refuse one that no audiometer could have measured."""
        if not LOWEST_HZ <= frequency_hz <= HIGHEST_HZ:
            raise InputError(
                f"{frequency_hz} Hz is not an audiometric frequency: "
                f"give one from {LOWEST_HZ} to {HIGHEST_HZ} Hz"
            )
        if not LOWEST_DB_HL <= level_db_hl <= HIGHEST_DB_HL:
            raise InputError(
                f"{level_db_hl:g} dB HL ({ear} ear, {frequency_hz} Hz) is impossible: "
                f"give a level from {LOWEST_DB_HL} to {HIGHEST_DB_HL} dB HL, or NR for no response"
            )
        return cls(
            ear=ear,
            frequency_hz=frequency_hz,
            level_db_hl=level_db_hl,
            no_response=no_response,
            masked=masked,
        )

    @property
    def assumed_db_hl(self) -> float:
        """The level that calculations use, which is one step worse if there was no response."""
        return self.level_db_hl + NO_RESPONSE_MARGIN_DB * self.no_response


class Audiogram(BaseModel, frozen=True):
    """Both ears' thresholds. A frequency that was not tested has no point."""

    thresholds: tuple[Threshold, ...] = ()
    """The air conduction thresholds."""
    bone: tuple[Threshold, ...] = ()
    discomfort: tuple[Threshold, ...] = ()
    """The discomfort levels. With ``no_response``, the level tried was still not uncomfortable."""
    transducer: Transducer = Transducer.HDA_200
    """The audiometer's earphone decides how hearing levels convert to dB SPL."""

    @classmethod
    def of(cls, points: Iterable[tuple[Measure, Threshold]]) -> Self:
        fields: dict[str, list[Threshold]] = {measure: [] for measure in Measure}
        for measure, point in points:
            fields[measure].append(point)
        return cls.model_validate(fields)

    def points(self, measure: Measure) -> tuple[Threshold, ...]:
        points: tuple[Threshold, ...] = getattr(self, measure)
        return points

    def curve(self, ear: Ear, measure: Measure = Measure.AIR) -> list[Threshold]:
        """Return one ear's points, from low frequencies to high."""
        points = (point for point in self.points(measure) if point.ear is ear)
        return sorted(points, key=lambda point: point.frequency_hz)

    def at(self, ear: Ear, frequency_hz: int, measure: Measure = Measure.AIR) -> Threshold | None:
        """Return the point at this ear and frequency, or ``None`` if it was not tested."""
        return next((p for p in self.curve(ear, measure) if p.frequency_hz == frequency_hz), None)

    def without(self, ear: Ear, frequency_hz: int, measure: Measure = Measure.AIR) -> Self:
        """Return a copy that has no point at this ear and frequency."""
        removed = self.at(ear, frequency_hz, measure)
        kept = tuple(point for point in self.points(measure) if point is not removed)
        return self.model_copy(update={measure.value: kept})

    def including(self, point: Threshold, measure: Measure = Measure.AIR) -> Self:
        """Return a copy with this point in place of any other at its ear and frequency."""
        others = self.without(point.ear, point.frequency_hz, measure).points(measure)
        return self.model_copy(update={measure.value: (*others, point)})

    def levels_db_hl(self, ear: Ear, frequencies_hz: ArrayLike) -> Floats:
        """Return air thresholds, interpolated in log frequency and held flat past the ends."""
        curve = self.curve(ear)
        if not curve:
            raise InputError(f"The {ear} ear has no thresholds: enter them, or make it silent")
        return on_log_frequency(
            frequencies_hz, [p.frequency_hz for p in curve], [p.assumed_db_hl for p in curve]
        )

    def pta_db_hl(self, ear: Ear) -> float:
        """Return the pure-tone average over 500, 1000 and 2000 Hz."""
        return float(np.mean(self.levels_db_hl(ear, (500, 1000, 2000))))

    def assumptions(self) -> list[str]:
        """Describe what a prescription assumes wherever the audiogram gives no threshold."""
        notes, filled = [], {}
        for ear in filter(self.curve, Ear):
            curve = self.curve(ear)
            side = f"{ear.title()} ear"
            if unheard := [point for point in curve if point.no_response]:
                assumed = (f"{p.frequency_hz} Hz taken as {p.assumed_db_hl:g}" for p in unheard)
                notes.append(
                    f"{side}, no response: {', '.join(assumed)} dB HL. "
                    "A prescription gives less gain there."
                )
            if how := _filled([point.frequency_hz for point in curve]):
                filled[side] = how
        if len(filled) == len(Ear) and len(alike := set(filled.values())) == 1:
            filled = {"Both ears": alike.pop()}
        return notes + [f"{side}: {how}." for side, how in filled.items()]


def _filled(tested_hz: list[int]) -> str:
    """Say how the frequencies that were not tested are filled in. If none is, say nothing."""
    lowest, highest = tested_hz[0], tested_hz[-1]
    ends = [f"below {lowest} Hz"] * (lowest > 250) + [f"above {highest} Hz"] * (highest < 6000)
    gaps = [
        str(hz) for hz in (500, 1000, 2000, 4000) if lowest < hz < highest and hz not in tested_hz
    ]
    flat, between = f"taken as flat {' and '.join(ends)}", f"interpolated at {', '.join(gaps)} Hz"
    return ", and ".join([flat] * bool(ends) + [between] * bool(gaps))
