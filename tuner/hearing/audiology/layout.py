"""A fitting program has gain handles at its own frequencies and input levels, with its own step."""

import tomllib
from functools import cache
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, model_validator

from tuner.arrays import Floats
from tuner.bundled import resource
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, row_weights
from tuner.hearing.levels import on_log_frequency

STEPS_DB = (0.5, 1, 1.5, 2, 3)
LONGEST_NAME = 40
_MOST_BANDS, _BAND_RANGE_HZ = 24, (100, 12000)
_LEVEL_RANGE_DB_SPL, _LEAST_APART_DB = (40, 95), 10


def _rise_within(values: tuple[int, ...], ends: tuple[int, int], least_apart: int) -> bool:
    rises = all(above - below >= least_apart for below, above in pairwise(values))
    return rises and ends[0] <= values[0] and values[-1] <= ends[1]


class Layout(BaseModel, frozen=True):
    """Changes at the handles are arrays shaped (..., input levels, bands).

    The aid is taken to join its handles by straight lines, in level and in log frequency. Past the
    outer bands the change stays the same, and past the outer levels it keeps its slope.
    """

    format: Literal[1] = 1
    name: str
    frequencies_hz: tuple[int, ...]
    levels_db_spl: tuple[int, ...] = INPUT_LEVELS_DB_SPL
    """A single level stands for a handle that moves every level alike."""
    step_db: float = 1

    @model_validator(mode="after")
    def _checked(self) -> Self:
        bands, levels = self.frequencies_hz, self.levels_db_spl
        if not (0 < len(self.name.strip()) <= LONGEST_NAME and self.name.isprintable()):
            raise ValueError(f"Give the fitting program a name of 1 to {LONGEST_NAME} characters")
        if not (2 <= len(bands) <= _MOST_BANDS and _rise_within(bands, _BAND_RANGE_HZ, 1)):
            raise ValueError(
                f"Give 2 to {_MOST_BANDS} band frequencies in rising order, "
                "from {} to {} Hz".format(*_BAND_RANGE_HZ)
            )
        if not (
            1 <= len(levels) <= len(INPUT_LEVELS_DB_SPL)
            and _rise_within(levels, _LEVEL_RANGE_DB_SPL, _LEAST_APART_DB)
        ):
            raise ValueError(
                f"Give 1 to 3 input levels in rising order, at least {_LEAST_APART_DB} dB apart, "
                "from {} to {} dB SPL".format(*_LEVEL_RANGE_DB_SPL)
            )
        if self.step_db not in STEPS_DB:
            raise ValueError(f"The step is one of {', '.join(map(str, STEPS_DB))} dB")
        return self

    @property
    def span_db_spl(self) -> tuple[int, int]:
        """Give the softest and the loudest input level that the handles stand for."""
        levels = self.levels_db_spl if self.levels_db_spl[1:] else INPUT_LEVELS_DB_SPL
        return levels[0], levels[-1]

    def spread_db(
        self,
        handles_db: Floats,
        levels_db_spl: ArrayLike = INPUT_LEVELS_DB_SPL,
        frequencies_hz: ArrayLike = FREQUENCIES_HZ,
    ) -> Floats:
        """Give what the handles change at these points, which by default are a gain table's."""
        by_band = band_weights(frequencies_hz, self.frequencies_hz)
        return np.asarray(self._level_weights(levels_db_spl) @ handles_db @ by_band.T)

    def least_squares_db(self, change_db: Floats) -> Floats:
        """Give the handles that come nearest to a gain table's change, before any rounding."""
        levels = np.union1d(np.arange(50, 81, 5), self.levels_db_spl)
        frequencies_hz = np.union1d(FINE_HZ, self.frequencies_hz)
        by_level = np.linalg.pinv(self._level_weights(levels))
        by_band = np.linalg.pinv(band_weights(frequencies_hz, self.frequencies_hz))
        return np.asarray(by_level @ table_at(change_db, levels, frequencies_hz) @ by_band.T)

    def _level_weights(self, levels_db_spl: ArrayLike) -> Floats:
        known, wanted = np.array(self.levels_db_spl), np.asarray(levels_db_spl)
        if len(known) == 1:
            return np.ones((len(wanted), 1))
        below = np.clip(np.searchsorted(known, wanted) - 1, 0, len(known) - 2)
        share = ((wanted - known[below]) / np.diff(known)[below])[:, None]
        units = np.eye(len(known))
        return np.asarray((1 - share) * units[below] + share * units[below + 1])


TABLE_LAYOUT = Layout(name="Tuner’s own", frequencies_hz=FREQUENCIES_HZ)
FINE_HZ = np.union1d(250 * 2 ** (np.arange(31) / 6), FREQUENCIES_HZ)
"""Sixth octaves over the gain table's range show what happens between its frequencies."""


def band_weights(wanted_hz: ArrayLike, known_hz: ArrayLike) -> Floats:
    """Give how much each known frequency counts at each wanted one, shaped (wanted, known)."""
    units = np.eye(np.size(known_hz))
    return np.stack([on_log_frequency(wanted_hz, known_hz, unit) for unit in units], axis=-1)


def table_at(gain_db: Floats, levels_db_spl: ArrayLike, frequencies_hz: ArrayLike) -> Floats:
    """Read a gain table at other input levels and frequencies."""
    by_level = row_weights(np.asarray(levels_db_spl, dtype=float))
    return np.asarray(by_level @ gain_db @ band_weights(frequencies_hz, FREQUENCIES_HZ).T)


@cache
def bundled_layouts() -> dict[str, Layout]:
    listed = tomllib.loads(resource("layouts.toml").read_text("utf-8"))
    return {name: Layout(name=name, **each) for name, each in listed.items()}
