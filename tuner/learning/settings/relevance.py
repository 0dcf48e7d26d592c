"""This module says which controls the answers show to be worth moving from the start."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.devices.space import Space
from tuner.inference.trials import Trials
from tuner.learning.answers import AnsweredPair
from tuner.learning.model import Model
from tuner.learning.settings.noise import NoisyPosterior

_IDLE_ODDS_EACH = 0.075
"""Before any answer, the odds that a control does nothing are this much for each other control."""
_SUSPECT_EVIDENCE = 1.2
_LEAST_SUPPORT = 0.38
_TOLERANCE = 0.3


@dataclass(frozen=True, eq=False)
class Relevance:
    space: Space
    idleness: Floats
    """This says how many times likelier the answers are if each control does nothing."""
    sds: Floats
    """These are the standard deviations of the best setting."""

    @classmethod
    def of(
        cls,
        space: Space,
        model: Model,
        answers: Sequence[AnsweredPair],
        noise: NoisyPosterior,
        cloud: Floats,
    ) -> Self:
        """Weigh the answers as they are against the same answers with each control unmoved."""
        population, count = model.population, space.device.size
        kept = np.vstack([np.ones(count), 1 - np.eye(count)])
        pairs = population.pairs(answers)
        differences = np.array([population.differences(pairs * each) for each in kept])
        outcomes = np.tile(noise.outcomes, (len(kept), 1))
        trials = Trials.of_pairs(differences * noise.answer_scales[:, None], outcomes)
        evidence = model.posterior(trials, _TOLERANCE)[1]
        return cls(space, np.exp(np.minimum(evidence[1:] - evidence[0], 50)), cloud.std(axis=0))

    @property
    def may_be_idle(self) -> NDArray[np.bool_]:
        return self.idleness >= _SUSPECT_EVIDENCE

    def matters(self, vector: Floats) -> NDArray[np.bool_]:
        return self._support(vector) > _LEAST_SUPPORT

    def plainest(self, vector: Floats) -> Floats:
        """Put back at its start each control that does not matter, as far as the limit allows."""
        for control in np.argsort(self._support(vector)):
            undone = np.where(np.arange(len(vector)) == control, 0.0, vector)
            if not self.matters(vector)[control] and self.space.allows(undone):
                vector = undone
        return vector

    def _support(self, vector: Floats) -> Floats:
        """Give each move in standard deviations, discounted by the chance that it does nothing."""
        active = 1 / (1 + _IDLE_ODDS_EACH * (len(vector) - 1) * self.idleness)
        return np.asarray(active**2 * np.abs(vector) / np.maximum(self.sds, 1e-12))
