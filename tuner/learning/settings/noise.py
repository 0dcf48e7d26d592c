"""How noisy one patient's answers are, learned as the evidence for each of a few noise levels.

People do not judge two bad sounds as surely as two good ones, and their ideal wavers from pair to
pair. Both shrink a pair's gap, by a factor that depends on where the pair lies.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tuner.arrays import Floats, Integers
from tuner.devices.space import Space
from tuner.inference.likelihoods import log_softmax
from tuner.inference.mixture import Mixture
from tuner.inference.trials import Trials
from tuner.learning.answers import AnsweredPair
from tuner.learning.model import Model
from tuner.learning.population.prior_listeners import JND_FACTOR, UTILITY_PER_JND

_LEVELS = np.array(
    [
        # share, dullness, wavering in JNDs, loss of certainty for each JND from the ideal
        [0.40, 1.0, 0.0, 0.0],
        [0.30, 1.0, 0.35, 0.15],
        [0.20, 1.0, 0.55, 0.4],
        [0.10, 2.0, 0.3, 0.15],
    ]
)
_WAVERING_VARIANCE = UTILITY_PER_JND**2 / (np.pi**2 / 3)
"""An ideal that wavers by one JND adds this much variance, in units of the logistic noise's."""
_ROUGH_SCALE = 0.8
_ROUGH_DRAWS = 16
_ROUGH_TOLERANCE, _TOLERANCE = 0.2, 0.07
_NEGLIGIBLE_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class NoisyPosterior:
    """This is a posterior over the weights under each noise level, with the levels' shares."""

    space: Space
    ideals: Floats
    """These rough draws of the ideal, (draws, controls), say where each pair lies."""
    shares: Floats
    weights: Mixture
    """Its leading axis is the noise level."""

    @classmethod
    def of(
        cls,
        space: Space,
        model: Model,
        answers: Sequence[AnsweredPair],
        rng: np.random.Generator,
    ) -> Self:
        """A rough fit finds the ideal, and a second fit uses each level's scales around it."""
        prior, trials = model.population.prior, model.trials(answers)
        evenly = _scaled(trials, np.full(len(trials), _ROUGH_SCALE))
        rough = model.posterior(evenly, _ROUGH_TOLERANCE).weights
        ideals = space.heard(space.best_landmarks(rough.draw(_ROUGH_DRAWS, rng)))
        pairs = [[space.device.vector(option) for option in each.options] for each in answers]
        scales = _gap_scales(space, ideals, np.reshape(pairs, (-1, 2, ideals.shape[1])))
        likely = prior.select_types(np.flatnonzero(rough.shares > _NEGLIGIBLE_SHARE))
        weights, log_evidence, _ = model.posterior(_scaled(trials, scales), _TOLERANCE, likely)
        shares = np.exp(log_softmax(np.log(_LEVELS[:, 0]) + log_evidence))
        return cls(space, ideals, shares, weights)

    @property
    def overall(self) -> Mixture:
        """This is the posterior over the weights, whatever the noise."""
        return Mixture.joined([(share, self.weights[i]) for i, share in enumerate(self.shares)])

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
        """Draw weights (count, features), each with the index of its noise level."""
        draws, components = self.overall.draw_with_types(count, rng)
        return draws, components // self.weights.shares.shape[1]

    def gap_scales(self, pairs: Floats) -> Floats:
        """Give the factor (levels, n) by which noise shrinks the gaps of pairs (n, 2, controls)."""
        return _gap_scales(self.space, self.ideals, self.space.heard(pairs))


def _gap_scales(space: Space, ideals: Floats, pairs: Floats) -> Floats:
    to_jnd = (space.device.jnds_per_unit / JND_FACTOR).astype(np.float32)
    options, centres = (
        np.moveaxis(x.astype(np.float32) @ to_jnd.T, -1, 0) for x in (pairs, ideals)
    )
    # These are (percepts, pairs, ideals): where each option lies, as heard from each ideal.
    first, second = (options[:, :, side, None] - centres[:, None] for side in range(2))
    squares = [(each**2).sum(axis=0) for each in (first, second)]
    slopes = first / np.sqrt(1 + squares[0]) - second / np.sqrt(1 + squares[1])
    nearer_jnd, apart = np.sqrt(np.minimum(*squares)), (slopes**2).sum(axis=0)
    _, dullness, wavering, loss = _LEVELS.T[..., None, None].astype(np.float32)
    variances = (1 + loss * nearer_jnd) ** 2 + _WAVERING_VARIANCE * wavering**2 * apart
    return np.asarray((1 / (dullness * np.sqrt(variances))).mean(axis=-1))


def _scaled(trials: Trials, scales: Floats) -> Trials:
    differences = trials.options[:, 0] * scales[..., None]
    return Trials.of_pairs(differences, np.broadcast_to(trials.outcomes, scales.shape))
