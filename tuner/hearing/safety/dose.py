"""Noise dose, as a share of a week's allowance: 80 dBA for 40 hours, with equal energy."""

from functools import lru_cache

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.levels import RATE_HZ, a_weighting, power

_WEEK_DBA, _WEEK_S = 80, 40 * 3600


def dose(pressure: Floats) -> float:
    """Return the share of a week's allowance that one ear receives from this sound pressure."""
    from scipy.fft import rfft  # It is twice as quick as NumPy's, but slow to import.

    size = 1 << len(pressure).bit_length()
    spectrum = rfft(pressure.astype(np.float32), size)
    energy = 2 * np.sum(np.square(np.abs(spectrum), dtype=float) * _of_bins(size)) / size
    return float(energy / RATE_HZ / (power(_WEEK_DBA) * _WEEK_S))


@lru_cache(maxsize=2)
def _of_bins(size: int) -> Floats:
    return a_weighting(np.fft.rfftfreq(size, 1 / RATE_HZ))
