"""This module estimates, by simulation, how many pairs a population saves a new patient.

A real session cannot be run again from another prior, because its pairs would differ. So a patient
gets a stand-in, who sits one session from the population and one from the starter.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from tuner.arrays import Floats
from tuner.devices.options import Option
from tuner.inference.likelihoods import Outcome
from tuner.learning.answers import Answer, AnsweredPair
from tuner.learning.model import Model
from tuner.learning.population.prior import Population
from tuner.learning.population.trends import Person
from tuner.learning.search import SearchState

FOLDS = 5
MOST_STAND_INS = 20
_PREFERRED = {Outcome.FIRST: 0, Outcome.SECOND: 1, Outcome.TIE: None}

StateAfter = Callable[[Sequence[AnsweredPair]], SearchState]


class Rehearsal(NamedTuple):
    """This is how one stand-in's two sessions went."""

    population_pairs: int
    starter_pairs: int
    lead: float
    """This is the stand-in's utility for the population's result, less that for the starter's."""


class Mean(NamedTuple):
    value: float
    standard_error: float

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values))))

    @property
    def clear_sign(self) -> int:
        """Give 1 or −1 if the mean is over two standard errors from zero, and otherwise 0."""
        return int(np.sign(self.value)) * (abs(self.value) > 2 * self.standard_error)


@dataclass(frozen=True)
class Savings:
    """These are means over the stand-ins."""

    stand_ins: int
    population_pairs: float
    starter_pairs: float
    pairs_saved: Mean
    lead: Mean

    @classmethod
    def of(cls, rehearsals: Sequence[Rehearsal]) -> Self:
        population, starter, leads = np.array(rehearsals, dtype=float).T
        means = float(population.mean()), float(starter.mean())
        return cls(len(rehearsals), *means, Mean.of(starter - population), Mean.of(leads))


def rehearsals(
    pool: Callable[[Sequence[Person]], Population],
    model: Model,
    people: Sequence[Person],
    search: Callable[[Model, int], StateAfter],
    most_pairs: int,
) -> Iterator[Rehearsal]:
    """Yield the sessions of the first people's stand-ins, each from a population fitted to others.

    A stand-in has the mean weights that the person's own answers give under the starter, so it owes
    nothing to the population on trial. ``search`` takes a model and a seed.
    """
    base = model.population
    broad = replace(base, prior=base.broad, members=base.members[:0], people=0, learned_types=0)
    starter = replace(model, population=broad)
    folds = np.arange(len(people)) % FOLDS
    for fold in range(FOLDS):
        pooled = pool(list(compress(people, folds != fold)))
        for seed in range(fold, min(len(people), MOST_STAND_INS), FOLDS):
            answers, traits = people[seed]
            learned = replace(model, population=pooled.given(traits))
            weights = starter.posterior(starter.trials(answers)).weights.mean
            stand_in = _StandIn(starter, weights, seed)
            (pairs, utility), (starter_pairs, starter_utility) = (
                stand_in.sit(search(each, seed), most_pairs) for each in (learned, starter)
            )
            yield Rehearsal(pairs, starter_pairs, utility - starter_utility)


@dataclass(frozen=True, eq=False)
class _StandIn:
    model: Model
    """The weights refer to this model's features."""
    weights: Floats
    seed: int

    def sit(self, state_after: StateAfter, most_pairs: int) -> tuple[int, float]:
        """Answer until the search stops, and give the number of pairs and the result's utility."""
        rng = np.random.default_rng([self.seed, 1])
        answers: list[AnsweredPair] = []
        state = state_after(answers)
        while not state.settled and state.pair and len(answers) < most_pairs:
            options = tuple(state.pair[place] for place in rng.permutation(2))
            answers.append(AnsweredPair(options, self._answer(options, rng)))
            state = state_after(answers)
        features = self.model.population.unordered_features(self._vectors([state.estimate.setting]))
        return len(answers), float(features[0] @ self.weights)

    def _answer(self, options: Sequence[Option], rng: np.random.Generator) -> Answer:
        gap = self.model.population.differences(self._vectors(options)[None]) @ self.weights
        chances = np.concatenate(
            [self.model.likelihood.likelihood(gap, each) for each in _PREFERRED]
        )
        place = rng.choice(len(chances), p=chances / chances.sum())
        return Answer(preferred=list(_PREFERRED.values())[place])

    def _vectors(self, options: Sequence[Option]) -> Floats:
        return np.array([self.model.population.subject.vector(each) for each in options])
