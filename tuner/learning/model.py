"""A model is all that a search assumes about a listener, as one value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tuner.arrays import Integers
from tuner.inference.likelihoods import Outcome, PairModel
from tuner.inference.mixture import Mixture
from tuner.inference.posteriors.approximations import PairwiseEP
from tuner.inference.trials import Posterior, Trials
from tuner.learning.answers import AnsweredPair, Strength
from tuner.learning.population.prior import Population

USUAL_LIKELIHOOD = PairModel(lapse_rate=0.04, tie_threshold=0.4)
_SIDES = {
    None: (Outcome.FIRST, Outcome.SECOND),
    Strength.SLIGHT: (Outcome.FIRST_SLIGHTLY, Outcome.SECOND_SLIGHTLY),
    Strength.STRONG: (Outcome.FIRST_STRONGLY, Outcome.SECOND_STRONGLY),
}


@dataclass(frozen=True)
class StoppingRule:
    fewest_answers: int = 4
    """However sure a population is, no search settles on fewer answers than this."""
    least_worth: float = 0.022
    """Among settings, an answer must be worth this. It takes about 0.04 dB off the usual error."""
    most_regret: float = 0.4
    """Among recordings, the best may be expected to beat the result by this much utility."""


@dataclass(frozen=True)
class IntervalRule:
    """The posterior is too wide while its prior rules it, and too narrow once many answers do."""

    spread: float = 0.85
    """An interval takes this share of the posterior's spread."""
    misfit_jnd: float = 0.22
    """It then adds this much, for the ways in which no listener is quite like the model."""


@dataclass(frozen=True, eq=False)
class Model:
    population: Population
    """This holds the basis of the listener's utility, and the prior over its weights."""
    likelihood: PairModel = USUAL_LIKELIHOOD
    stopping: StoppingRule = StoppingRule()
    intervals: IntervalRule = IntervalRule()

    @property
    def approximation(self) -> PairwiseEP:
        return PairwiseEP(self.likelihood)

    def trials(self, answers: Sequence[AnsweredPair], graded: bool = False) -> Trials:
        """Turn one person's answers into arrays. Unless ``graded``, their strength is left out."""
        differences = self.population.differences(self.population.pairs(answers))
        return Trials.of_pairs(differences, outcomes(answers, graded)[:, 0])

    def posterior(
        self, trials: Trials, tolerance: float = 0.02, prior: Mixture | None = None
    ) -> Posterior:
        approximation = replace(self.approximation, tolerance=tolerance)
        return approximation(prior or self.population.prior, trials, None)


def tells_strength(answers: Sequence[AnsweredPair]) -> bool:
    """Strength can count once a person has used both words. Until then it may be a habit."""
    return {each.answer.strength for each in answers} >= set(Strength)


def outcomes(answers: Sequence[AnsweredPair], graded: bool) -> Integers:
    """Code each answer, and then the same answer for the other side, as (answers, 2)."""
    coded = np.full((len(answers), 2), Outcome.TIE)
    for row, (_, answer) in zip(coded, answers, strict=True):
        if (side := answer.preferred) is not None:
            sides = _SIDES[answer.strength if graded else None]
            row[:] = sides[side], sides[1 - side]
    return coded
