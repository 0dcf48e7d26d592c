"""How noisy one patient's answers are, learned as the evidence for each of a few noise levels.

People do not judge two bad sounds as surely as two good ones, and their ideal wavers from pair to
pair. Both shrink a pair's gap, by a factor that depends on where the pair lies. Some also tire,
and some say "much" of any two sounds that are far apart, whichever they prefer.

A gap is divided by a·√((1 + k·r)² + 2.15·w²·‖d‖²). Here a is the dullness, w the wavering, k the
loss, r the nearer option's distance from the ideal, and d the difference between the options'
slopes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tuner.arrays import Floats, Integers
from tuner.devices.device import Device
from tuner.devices.space import Space
from tuner.inference.likelihoods import log_softmax
from tuner.inference.mixture import Mixture
from tuner.inference.trials import Trials
from tuner.learning.answers import AnsweredPair, Strength
from tuner.learning.model import Model, tells_strength
from tuner.learning.population.prior_listeners import JND_FACTOR, UTILITY_PER_JND

_LEVELS = np.array(
    [
        # share, dullness, wavering in JNDs, loss of certainty for each JND from the ideal, tiring
        [0.30, 0.75, 0.0, 0.0, 0],
        [0.20, 1.0, 0.1, 0.05, 0],
        [0.30, 1.0, 0.45, 0.3, 0],
        [0.10, 2.0, 0.3, 0.15, 0],
        [0.10, 1.0, 0.2, 0.1, 1 / 20],
    ]
)
_WAVERING_VARIANCE = UTILITY_PER_JND**2 / (np.pi**2 / 3)
"""An ideal that wavers by one JND adds this much variance, in units of the logistic noise's."""
_ROUGH_SCALE = 0.8
_ROUGH_DRAWS = 16
_ROUGH_TOLERANCE, _TOLERANCE = 0.2, 0.07
_NEGLIGIBLE_SHARE = 0.01
_HABIT_ODDS = 0.25
"""These are the odds, before any answer, that a listener's strength says nothing of preference."""
_MUCH_BEYOND_JND = np.geomspace(1, 8, 13)
_MUCH_RATES = np.array([0.03, 0.2, 0.5, 0.8, 0.97])


class Believed(NamedTuple):
    """These are one listener's answers, with their strength only if that can be believed."""

    trials: Trials
    graded: bool
    rough: Mixture
    """This is a quick posterior over the weights."""

    @classmethod
    def of(cls, model: Model, device: Device, answers: Sequence[AnsweredPair]) -> Self:
        """Weigh strength that follows preference against strength that is a habit."""
        readings = []
        for graded in {False, tells_strength(answers)}:
            trials = model.trials(answers, graded)
            evenly = _scaled(trials, np.full(len(trials), _ROUGH_SCALE))
            rough, evidence, _ = model.posterior(evenly, _ROUGH_TOLERANCE)
            if not graded:
                apart_jnd = device.distance_jnd(*model.population.pairs(answers).swapaxes(0, 1))
                evidence += np.log(_HABIT_ODDS) + _log_chance_by_habit(apart_jnd, answers)
            readings.append((float(evidence), cls(trials, graded, rough)))
        return max(readings, key=lambda each: each[0])[1]


@dataclass(frozen=True, eq=False)
class NoisyPosterior:
    """This is a posterior over the weights under each noise level, with the levels' shares."""

    space: Space
    ideals: Floats
    """These rough draws of the ideal, (draws, controls), say where each pair lies."""
    shares: Floats
    weights: Mixture
    """Its leading axis is the noise level."""
    graded: bool
    """This says whether the strength of the listener's answers is believed."""
    outcomes: Integers
    answer_scales: Floats
    """These two hold each answer as it is taken, and the factor by which noise shrank its gap."""

    @classmethod
    def of(
        cls,
        space: Space,
        model: Model,
        answers: Sequence[AnsweredPair],
        rng: np.random.Generator,
    ) -> Self:
        """A rough fit finds the ideal, and a second fit uses each level's scales around it."""
        pairs = model.population.pairs(answers)
        trials, graded, rough = Believed.of(model, space.device, answers)
        ideals = space.heard(space.best_landmarks(rough.draw(_ROUGH_DRAWS, rng)))
        scales = _gap_scales(space, ideals, pairs, np.arange(len(pairs)))
        likely = np.flatnonzero(rough.shares > _NEGLIGIBLE_SHARE)
        prior = model.population.prior.select_types(likely)
        weights, log_evidence, _ = model.posterior(_scaled(trials, scales), _TOLERANCE, prior)
        shares = np.exp(log_softmax(np.log(_LEVELS[:, 0]) + log_evidence))
        return cls(space, ideals, shares, weights, graded, trials.outcomes, shares @ scales)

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
        return _gap_scales(self.space, self.ideals, self.space.heard(pairs), len(self.outcomes))


def _log_chance_by_habit(apart_jnd: Floats, answers: Sequence[AnsweredPair]) -> float:
    """Say how likely the strengths are if they follow how far apart the sounds are, or nothing."""
    said = np.array([each.answer.strength for each in answers])
    beyond = 0.03 + 0.94 / (1 + (_MUCH_BEYOND_JND[:, None] / np.maximum(apart_jnd, 0.1)) ** 6)
    much = np.vstack([beyond, np.tile(_MUCH_RATES[:, None], len(answers))])
    logs = np.log(much) @ (said == Strength.STRONG) + np.log1p(-much) @ (said == Strength.SLIGHT)
    return float(np.logaddexp.reduce(logs) - np.log(len(logs)))


def _gap_scales(space: Space, ideals: Floats, pairs: Floats, answered: Integers | int) -> Floats:
    to_jnd = (space.device.jnds_per_unit / JND_FACTOR).astype(np.float32)
    options, centres = (
        np.moveaxis(x.astype(np.float32) @ to_jnd.T, -1, 0) for x in (pairs, ideals)
    )
    # These are (percepts, pairs, ideals): where each option lies, as heard from each ideal.
    first, second = (options[:, :, side, None] - centres[:, None] for side in range(2))
    squares = [(each**2).sum(axis=0) for each in (first, second)]
    slopes = first / np.sqrt(1 + squares[0]) - second / np.sqrt(1 + squares[1])
    nearer_jnd, apart = np.sqrt(np.minimum(*squares)), (slopes**2).sum(axis=0)
    _, dullness, wavering, loss, tiring = _LEVELS.T[..., None, None].astype(np.float32)
    dullness = dullness + tiring * np.reshape(answered, (-1, 1)).astype(np.float32)
    variances = (1 + loss * nearer_jnd) ** 2 + _WAVERING_VARIANCE * wavering**2 * apart
    return np.asarray((1 / (dullness * np.sqrt(variances))).mean(axis=-1))


def _scaled(trials: Trials, scales: Floats) -> Trials:
    differences = trials.options[:, 0] * scales[..., None]
    return Trials.of_pairs(differences, np.broadcast_to(trials.outcomes, scales.shape))
