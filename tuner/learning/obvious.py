"""This module finds obvious pairs, whose answer is plain to anyone who is listening."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats, Integers
from tuner.blas import one_blas_thread
from tuner.devices.options import Pair
from tuner.devices.recording_set import option_of
from tuner.devices.space import Space
from tuner.hearing.audiology.audiogram import Ear
from tuner.learning.likelihood import win_chances

_OBVIOUS_JND = 2
_CHOICES = 12
_ALIKE_DB = 1
"""A recording that is louder by no more than this is not heard as the louder."""


class ObviousPairs(Protocol):
    def pair(self, certainty: float, rng: np.random.Generator) -> Pair | None:
        """Find a pair whose first option is this likely to be chosen, and is not the softer."""


@dataclass(frozen=True, eq=False)
class AmongSettings:
    space: Space
    loudest_db_spl: Callable[[Floats], dict[Ear, Floats]]
    audible: Callable[[Floats], NDArray[np.bool_]]
    start: Floats
    best: Floats
    weights: Floats
    """These are draws (draws, features) from the learner's posterior."""

    @one_blas_thread()
    def pair(self, certainty: float, rng: np.random.Generator) -> Pair | None:
        space, best, others = self.space, self.best, self.space.landmarks.astype(float)
        levels = self.loudest_db_spl(np.vstack([best, others])).values()
        others = others[
            np.all([level[1:] <= level[0] for level in levels], axis=0)
            & self.audible(others)
            & (space.distance_jnd(others, best) >= _OBVIOUS_JND)
        ]
        features = space.features(np.vstack([best, others]))
        chances = win_chances((features[0] - features[1:]) @ self.weights.T)
        surest = np.argsort(chances)[-_CHOICES:]
        worse = others[surest[chances[surest] >= certainty]]
        setting = space.device.setting
        return (setting(best), setting(rng.choice(worse))) if len(worse) else None


@dataclass(frozen=True, eq=False)
class AmongRecordings:
    playable: Integers
    loudest_db_spl: Floats
    """This is (ears, candidates)."""
    best: int
    utilities: Floats
    """These are draws (draws, candidates) from the learner's posterior."""

    def pair(self, certainty: float, rng: np.random.Generator) -> Pair | None:
        best, levels = self.best, self.loudest_db_spl
        others = self.playable[self.playable != best]
        others = others[(levels[:, others] <= levels[:, [best]] + _ALIKE_DB).all(axis=0)]
        chances = win_chances((self.utilities[:, [best]] - self.utilities[:, others]).T)
        worse = others[chances >= certainty]
        return (option_of(best), option_of(rng.choice(worse))) if len(worse) else None
