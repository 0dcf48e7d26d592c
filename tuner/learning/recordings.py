"""This module searches a recording set for the candidate that a listener prefers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from tuner.arrays import Floats, Integers
from tuner.blas import one_blas_thread
from tuner.devices.options import Option, Pair
from tuner.devices.recording_set import index_of, option_of
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import ROUNDING_DB, Limits
from tuner.inference.criteria import Criterion, CriterionInputs
from tuner.learning.answers import AnsweredPair
from tuner.learning.estimate import Estimate, Favourites
from tuner.learning.model import Model, tells_strength
from tuner.learning.obvious import AmongRecordings

_DRAWS = 2000


@dataclass(frozen=True)
class RecordingsSearch:
    """This is the ``Search`` among the candidates of a recording set."""

    model: Model
    criterion: Criterion
    seed: int
    present: int
    loudest_db_spl: dict[Ear, Floats]
    """This holds each candidate's highest level over all excerpts, in each ear that gets sound."""
    differ: Callable[[Pair, int], bool] = lambda pair, excerpt: True
    """This says whether two candidates sound different on an excerpt."""

    @one_blas_thread()
    def after(self, answers: Sequence[AnsweredPair], limits: Limits) -> "_RecordingsState":
        excess_db = self._excess_db(limits)
        # If even the softest is too loud, it alone remains, and the session ends on it.
        playable = np.flatnonzero(excess_db <= max(excess_db.min(), 0))
        indices = np.arange(len(excess_db), dtype=float)[:, None]
        population = self.model.population.among(indices)
        model = replace(self.model, population=population)
        features, rng = population.unordered_features(indices), np.random.default_rng(self.seed)
        weights = model.posterior(model.trials(answers, tells_strength(answers))).weights
        members, draws = population.committee(rng), weights.draw(_DRAWS, rng)
        winners = np.eye(len(features))[_favourites(draws, features, playable)]
        inputs = CriterionInputs(
            model.likelihood, population.prior, weights, members, draws, winners, shortlist=1
        )
        return _RecordingsState(self, inputs, features, playable, tuple(answers))

    def allows(self, option: Option, limits: Limits) -> bool:
        return bool(self._excess_db(limits)[index_of(option)] <= 0)

    def offers(self, pair: Pair, excerpt: int, limits: Limits) -> bool:
        return self.differ(pair, excerpt)

    def _excess_db(self, limits: Limits) -> Floats:
        by_ear = [db - limits[ear].loudest_db_spl for ear, db in self.loudest_db_spl.items()]
        return np.asarray(np.max(by_ear, axis=0) - ROUNDING_DB)


@dataclass(frozen=True)
class _RecordingsState:
    search: RecordingsSearch
    inputs: CriterionInputs
    features: Floats
    playable: Integers
    answers: Sequence[AnsweredPair]

    @cached_property
    def estimate(self) -> Estimate:
        chances = self.inputs.optima.mean(axis=0)
        return Estimate(setting=option_of(int(chances.argmax())), chances=chances.tolist())

    @cached_property
    def favourites(self) -> Favourites:
        return Favourites(np.empty((0, 1)), len(self.search.model.population.members))

    @property
    def start(self) -> Option:
        """Give the present recording or, if it is too loud, the playable one nearest in level."""
        present, levels = self.search.present, self._levels_db_spl.max(axis=0)
        nearest = self.playable[np.abs(levels[self.playable] - levels[present]).argmin()]
        return option_of(present if present in self.playable else int(nearest))

    @cached_property
    @one_blas_thread()
    def pair(self) -> Pair | None:
        pairs = np.array(list(combinations(self.playable, 2)))
        if not len(pairs):
            return None
        rng = np.random.default_rng([self.search.seed, len(self.answers), 2])
        pairs = rng.permutation(pairs)
        inputs = self.inputs.among(self.features[self.playable])
        chosen = pairs[self.search.criterion(self.features[pairs], inputs, rng).argmax()]
        first, second = chosen[np.argsort(-self.features[chosen] @ self.inputs.posterior.mean)]
        return option_of(first), option_of(second)

    def spare_pairs(self) -> Iterator[Pair]:
        liked = self.playable[
            np.argsort(-self.features[self.playable] @ self.inputs.posterior.mean)
        ]
        return ((option_of(liked[0]), option_of(other)) for other in liked[1:])

    def spare_estimates(self) -> Iterator[Estimate]:
        return iter(())

    @property
    def distinct(self) -> bool:
        return self.estimate.setting != self.start

    @property
    def bounded(self) -> bool:
        return len(self.playable) < len(self.features)

    @property
    def settled(self) -> bool:
        rule, utilities = self.search.model.stopping, self.inputs.draws @ self.features.T
        chosen = utilities[:, index_of(self.estimate.setting)]
        regret = (utilities[:, self.playable].max(axis=1) - chosen).mean()
        heard = any(self.estimate.setting in each.options for each in self.answers)
        return (
            heard and len(self.answers) >= rule.fewest_answers and bool(regret <= rule.most_regret)
        )

    @cached_property
    def obvious(self) -> AmongRecordings:
        best = index_of(self.estimate.setting)
        return AmongRecordings(
            self.playable, self._levels_db_spl, best, self.inputs.draws @ self.features.T
        )

    @property
    def _levels_db_spl(self) -> Floats:
        return np.array(list(self.search.loudest_db_spl.values()))


def _favourites(weights: Floats, features: Floats, playable: Integers) -> Integers:
    return np.asarray(playable[(weights @ features[playable].T).argmax(axis=1)])
