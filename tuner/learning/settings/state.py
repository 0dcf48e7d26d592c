"""This module turns a patient's answers into an estimate of the best setting, and a next pair."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.blas import one_blas_thread
from tuner.devices.device import Setting
from tuner.devices.options import Pair
from tuner.devices.space import ListedSpace, Space
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limits
from tuner.inference.criteria import CriterionInputs
from tuner.inference.criteria.best_setting import best_setting
from tuner.learning.answers import AnsweredPair
from tuner.learning.estimate import CREDIBILITY, Estimate, Favourites, Interval
from tuner.learning.model import Model
from tuner.learning.obvious import AmongSettings
from tuner.learning.settings.candidates import listed_pairs, pairs_anywhere
from tuner.learning.settings.noise import NoisyPosterior
from tuner.learning.settings.relevance import Relevance
from tuner.learning.strategy import Strategy

_DRAWS = 768
_SPARE_PAIRS = 5
_TAIL = (1 - CREDIBILITY) / 2
# Each use of chance has a generator of its own, so that none depends on what ran before.
_FOR_COMMITTEE, _FOR_DRAWS, _FOR_PAIR, _FOR_ESTIMATE, _FOR_SPARES = range(5)


@dataclass(frozen=True)
class Acoustics:
    """These functions say what vectors (n, controls) would sound like to this patient."""

    loudest_db_spl: Callable[[Floats], dict[Ear, Floats]] = lambda vectors: {}
    audible: Callable[[Floats], NDArray[np.bool_]] = lambda vectors: np.ones(len(vectors), bool)
    crest_db: float = 0
    """This is how far the starting fit's highest sample lies above its loudest 125 ms."""
    heard: Callable[[Floats], Floats] = lambda vectors: vectors
    with_volume: Callable[[Floats], Floats] = lambda vectors: vectors
    """This fills in the volume, where that is matched to the start's and not searched."""
    ruled_out: Callable[[Floats], NDArray[np.bool_]] = lambda vectors: np.zeros(len(vectors), bool)
    costly: frozenset[str] = frozenset()
    """These choices have drawbacks that no pair reveals, so only clear answers move them."""
    offers: Callable[[Pair, int, Limits], bool] = lambda pair, excerpt, limits: True
    """This judges a pair by its rendered sound, where that cannot be forecast."""


class SettingsState:
    """This is the ``SearchState`` of a search among the settings of a device."""

    def __init__(
        self,
        space: Space,
        model: Model,
        strategy: Strategy,
        acoustics: Acoustics,
        seed: int,
        answers: Sequence[AnsweredPair],
    ) -> None:
        self._space, self._device, self._model = space, space.device, model
        self._strategy, self._acoustics = strategy, acoustics
        self._seed, self._answers, self._answered = seed, list(answers), len(answers)
        # The random numbers are the same after every answer, so only the answers move the estimate.
        rng = self._rng(_FOR_DRAWS)
        self._posterior = NoisyPosterior.of(space, model, answers, rng)
        draws, self._noise_levels = self._posterior.draw(_DRAWS, rng)
        self._cloud = space.best(draws, rng)
        self._centre = space.central(self._cloud, draws.mean(axis=0))
        members = model.population.committee(self._rng(_FOR_COMMITTEE))
        optima = space.heard(self._cloud) / self._device.ideal_sds
        self._inputs = CriterionInputs(
            model.likelihood,
            model.population.prior,
            self._posterior.overall,
            members,
            draws,
            optima,
            strategy.shortlist,
            graded=self._posterior.graded,
        )

    @cached_property
    def estimate(self) -> Estimate:
        return self._estimate_at(self._result)

    def spare_estimates(self) -> Iterator[Estimate]:
        nearer = self._device.snapped(self._result * np.array([[0.75], [0.5], [0.25]]))
        apart = self._space.distance_jnd(nearer, self._device.vector(self.start)) > 1
        return map(self._estimate_at, nearer[apart & self._space.allows(nearer)])

    def _estimate_at(self, result: Floats) -> Estimate:
        device, cloud = self._device, self.favourites.cloud
        vector = self._acoustics.with_volume(result)
        # A control that may well do nothing is as good at its start as anywhere.
        held = [vector, vector * ~self._relevance.may_be_idle]
        ends = np.vstack([device.snapped(np.quantile(cloud, [_TAIL, 1 - _TAIL], axis=0)), *held])
        low, high = ends.min(axis=0), ends.max(axis=0)
        matters = self._relevance.matters(result) & bool(self._answered)
        setting, lows, highs = map(device.named, (vector, low, high))
        interval: dict[str, Interval] = {}
        leads = {}
        for each in device.controls:
            if each.choices:
                own = cloud[:, device.axes_of(each.name)]
                shares = {c: (own == each.coordinates(c)).all(axis=1).mean() for c in each.choices}
                likely = (
                    c for c, share in shares.items() if share > _TAIL or c == setting[each.name]
                )
                interval[each.name] = tuple(likely)
                leads[each.name] = round(float(max(shares.values())), 3)
            else:
                interval[each.name] = float(lows[each.name]), float(highs[each.name])
        return Estimate(
            setting=setting,
            interval=interval,
            leads=leads,
            matters={name: bool(matters[device.axes_of(name)].any()) for name in device.names},
            # A move of a quarter of its interval is in the right direction four times in five.
            supported=bool((matters & (4 * np.abs(vector) > high - low)).any()),
        )

    @cached_property
    @one_blas_thread()
    def _relevance(self) -> Relevance:
        return Relevance.of(self._space, self._model, self._answers, self._posterior, self._cloud)

    @cached_property
    @one_blas_thread()
    def _result(self) -> Floats:
        result = self._relevance.plainest(self._centre.astype(float))
        for name in self._acoustics.costly:
            own = self._device.axes_of(name)
            kept = np.mean(~self.favourites.cloud[:, own].any(axis=1))
            if kept > _TAIL and self._space.allows(unmoved := result * ~own):
                result = unmoved
        return result

    @property
    def next_options(self) -> tuple[Setting, Setting]:
        """This is the next pair in random order. It raises ``InputError`` if there is none."""
        first, second = self._next[0]
        return self._device.named(first), self._device.named(second)

    @property
    def worth(self) -> float:
        """This is the fall in the variance of the best setting that the next answer should bring.

        It is summed over the controls, each in units of its ``ideal_sd``.
        """
        return self._next[1] if self.pair else 0

    @cached_property
    @one_blas_thread()
    def _next(self) -> tuple[Floats, float]:
        strategy, rng = self._strategy, self._rng(_FOR_PAIR, self._answered)
        if isinstance(self._space, ListedSpace):
            pairs = listed_pairs(self._space, self._model.population.pairs(self._answers), rng)
        else:
            pairs = strategy.candidates(self._space, self._cloud, self._centre, rng)
        features = self._space.features(pairs)
        scales = self._posterior.gap_scales(pairs).T[:, self._noise_levels]
        inputs = replace(self._inputs, gap_scales=scales)
        if isinstance(self._space, ListedSpace):
            inputs = inputs.among(self._space.features(self._space.landmarks))
        chosen = strategy.criterion(features, inputs, rng).argmax()
        inputs = replace(self._inputs, gap_scales=scales[[chosen]])
        return rng.permutation(pairs[chosen]), best_setting(features[[chosen]], inputs, rng).item()

    @cached_property
    def pair(self) -> Pair | None:
        try:
            first, second = self.next_options
        except InputError:
            return None
        return self._better_first(first, second)

    def spare_pairs(self) -> Iterator[Pair]:
        rng = self._rng(_FOR_SPARES, self._answered)
        for propose in (self._strategy.candidates, pairs_anywhere):
            for pair in propose(self._space, self._cloud, self._centre, rng)[:_SPARE_PAIRS]:
                yield self._better_first(*map(self._device.named, pair))

    def _better_first(self, first: Setting, second: Setting) -> Pair:
        gaps = self._gaps(self._device.vector(first), self._device.vector(second)[None])
        return (first, second) if gaps.mean() >= 0 else (second, first)

    @cached_property
    def favourites(self) -> Favourites:
        mean, rule = self._cloud.mean(axis=0), self._model.intervals
        misfit = self._rng(_FOR_ESTIMATE).standard_normal(self._cloud.shape) * self._device.jnds
        moved = mean + rule.spread * (self._cloud - mean) + rule.misfit_jnd * misfit
        moved = self._device.snapped(moved)
        cloud = np.where(self._space.allows(moved)[:, None], moved, self._cloud)
        return Favourites(self._acoustics.with_volume(cloud), len(self._model.population.members))

    @cached_property
    def start(self) -> Setting:
        """Give the start, lowered if the limit requires it, by volume alone where possible."""
        device, space = self._device, self._space
        shares = np.linspace(0, 1, 101)[:, None]
        turned_down = device.snapped(shares * device.minimum * device.sets_volume)
        nearest = space.landmarks[device.distance_jnd(space.landmarks, 0).argsort()[:1]]
        choices = np.concatenate([turned_down, nearest])
        return device.named(self._acoustics.with_volume(choices[space.allows(choices)][0]))

    @property
    def distinct(self) -> bool:
        return bool(self._space.distance_jnd(self._result, self._device.vector(self.start)) > 1)

    @property
    def bounded(self) -> bool:
        half_jnds = np.diag(self._device.jnds) / 2
        around = self._centre + np.concatenate([half_jnds, -half_jnds])
        return not self._space.allows(self._device.snapped(around)).all()

    @property
    def settled(self) -> bool:
        rule = self._model.stopping
        return self._answered >= rule.fewest_answers and self.worth < rule.least_worth

    @cached_property
    def obvious(self) -> AmongSettings:
        return AmongSettings(
            self._space,
            self._acoustics.loudest_db_spl,
            self._acoustics.audible,
            self._device.vector(self.start),
            self._centre,
            self._inputs.draws,
        )

    @one_blas_thread()
    def _gaps(self, vector: Floats, others: Floats) -> Floats:
        """Give the vector's utility less each other's, under each posterior draw."""
        features = self._space.features(np.vstack([vector, others]))
        return np.asarray((features[0] - features[1:]) @ self._inputs.draws.T)

    def _rng(self, purpose: int, answered: int = 0) -> np.random.Generator:
        seeds = np.random.SeedSequence(self._seed, spawn_key=(purpose, answered))
        return np.random.default_rng(seeds)
