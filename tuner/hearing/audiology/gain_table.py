"""The one table of insertion gain that is played, plotted, reported and exported."""

from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, Field, FiniteFloat

from tuner.arrays import Floats

FREQUENCIES_HZ = (250, 500, 1000, 1500, 2000, 3000, 4000, 6000, 8000)
INPUT_LEVELS_DB_SPL = (50, 65, 80)
"""The broadband levels of speech that the rows are for. Any one band of that speech is softer."""

MEDIUM_DB_SPL = INPUT_LEVELS_DB_SPL[1]
KNEE_DB_SPL = 40
"""The compression knee, which is the input level below which the gain stays constant."""

_LEAST_SHARE_HEARD = 0.25

_Row = Annotated[
    tuple[FiniteFloat, ...], Field(min_length=len(FREQUENCIES_HZ), max_length=len(FREQUENCIES_HZ))
]


def row_weights(input_db_spl: Floats | float) -> Floats:
    """Return how much each row of the table counts at these input levels, shaped (..., rows).

    The weights sum to 1. Gain is interpolated linearly in level between the rows. It is
    extrapolated above the loudest row, and below the softest row as far as the knee.
    """
    soft, medium, loud = INPUT_LEVELS_DB_SPL
    softer = np.maximum(medium - np.maximum(input_db_spl, KNEE_DB_SPL), 0) / (medium - soft)
    louder = np.maximum(input_db_spl - medium, 0) / (loud - medium)
    return np.stack([softer, 1 - softer - louder, louder], axis=-1)


def rows_heard(input_db_spl: ArrayLike) -> NDArray[np.bool_]:
    """Say which rows give a fair share of the gain, at one input level or at any of several."""
    weights = row_weights(np.atleast_1d(input_db_spl))
    return np.asarray(weights.max(axis=0) >= _LEAST_SHARE_HEARD)


def compression_db(ratio: float) -> Floats:
    """Return what compression around the medium level adds to each row, shaped (rows, 1)."""
    return np.asarray((MEDIUM_DB_SPL - np.array(INPUT_LEVELS_DB_SPL)[:, None]) * (1 - 1 / ratio))


class GainTable(BaseModel, frozen=True):
    """One ear's insertion gain: a row for each input level, a column for each frequency."""

    gain_db: tuple[_Row, _Row, _Row]

    @classmethod
    def of(cls, gain_db: Floats) -> Self:
        """Make a table from an array (levels, frequencies), rounded to 0.01 dB."""
        return cls(gain_db=(np.round(gain_db, 2) + 0.0).tolist())

    @property
    def array(self) -> Floats:
        return np.array(self.gain_db)

    def at(self, input_db_spl: float) -> Floats:
        """Return the gain at each frequency for speech at this input level."""
        return np.asarray(row_weights(input_db_spl) @ self.array)
