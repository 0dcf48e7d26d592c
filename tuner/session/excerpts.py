"""This module decides which excerpt of the sound each trial plays."""

from fractions import Fraction

import numpy as np

SAMPLE = 0
"""This excerpt serves previews and finding the level. Trials use it only if excerpts are scarce."""
_FEWEST_TO_SPARE_IT = 6
_SHARE_HELD_BACK = Fraction(5, 12)
MOST_HELD_BACK = 10


def _held_back(count: int) -> int:
    """Give the number of excerpts, taken from the end, that stay unheard until the blind check."""
    return min(MOST_HELD_BACK, int(count * _SHARE_HELD_BACK))


def for_trial(index: int, count: int, seed: int) -> int:
    """Give a trial's excerpt. One shuffled order repeats, so none is heard twice running."""
    usable = np.arange(SAMPLE + (count >= _FEWEST_TO_SPARE_IT), count - _held_back(count))
    return int(np.random.default_rng(seed).permutation(usable)[index % len(usable)])


def for_check(index: int, count: int) -> int:
    return count - 1 - index % (_held_back(count) or count)
