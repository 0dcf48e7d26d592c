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
    chance_of_best: float = 0.9
    """Among recordings, one must be this likely to be the best."""


@dataclass(frozen=True, eq=False)
class Model:
    population: Population
    """This holds the basis of the listener's utility, and the prior over its weights."""
    likelihood: PairModel = USUAL_LIKELIHOOD
    stopping: StoppingRule = StoppingRule()

    @property
    def approximation(self) -> PairwiseEP:
        return PairwiseEP(self.likelihood)

    def trials(self, answers: Sequence[AnsweredPair]) -> Trials:
        """Turn one person's answers into arrays of the population's features."""
        names = self.population.controls
        values = [option[name] for each in answers for option in each.options for name in names]
        vectors = np.array(values, dtype=float).reshape(len(answers), 2, len(names))
        return Trials.of_pairs(self.population.differences(vectors), outcomes(answers)[:, 0])

    def posterior(
        self, trials: Trials, tolerance: float = 0.02, prior: Mixture | None = None
    ) -> Posterior:
        approximation = replace(self.approximation, tolerance=tolerance)
        return approximation(prior or self.population.prior, trials, None)


def tells_strength(answers: Sequence[AnsweredPair]) -> bool:
    """Strength counts once a person has used both words. Until then it may be a mere habit."""
    return {each.answer.strength for each in answers} >= set(Strength)


def outcomes(answers: Sequence[AnsweredPair]) -> Integers:
    """Code each answer, and then the same answer for the other side, as (answers, 2)."""
    graded, coded = tells_strength(answers), np.full((len(answers), 2), Outcome.TIE)
    for row, (_, answer) in zip(coded, answers, strict=True):
        if (side := answer.preferred) is not None:
            sides = _SIDES[answer.strength if graded else None]
            row[:] = sides[side], sides[1 - side]
    return coded
