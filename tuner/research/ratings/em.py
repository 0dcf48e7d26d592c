"""Learns a mixture prior from many people's ratings, by expectation maximisation (EM).

This is hierarchical Bayes for multi-task learning (Murphy, "Machine Learning: A Probabilistic
Perspective", section 9.5.1), with a mixture in place of the single Gaussian.

Ratings and features are standardised here, and the last weight is the person's offset.

With the expected squared error Eᵢ of nᵢ ratings, and the prior Gamma(a, b) taken over ln λᵢ, a
person's noise precision peaks at λᵢ = (a + nᵢ/2) / (b + Eᵢ/2). Every update is a maximisation, so
the penalised log evidence never falls.
"""

from functools import cached_property

import numpy as np

from tuner.arrays import Floats
from tuner.inference.hierarchy.acceleration import Round, converge
from tuner.inference.hierarchy.hyperpriors import WeakHyperprior
from tuner.inference.hierarchy.listener_types import MOST_TYPES, choose_types, initial_types
from tuner.inference.hierarchy.standard_errors import Uncertainty, uncertainty
from tuner.inference.mixture import Mixture
from tuner.research.approximation.variational import Gamma
from tuner.research.ratings.regression import (
    RatingFit,
    SufficientStatistics,
    regress,
    regress_variationally,
)

_NOISE_PRIOR_STRENGTH = 4.0
"""The prior on a person's noise counts for as much as this many ratings."""
_FIRST_VARIANCE = 0.25
_LEAST_VARIANCE = 1e-6
_FIRST_ROUNDS = 20
_TOLERANCE = 1e-4
_FOLDS = 3
_FEWEST_PER_TYPE = 4


class RatingEM:
    """Fits one set of people with any number of types. The fits share their first rounds."""

    def __init__(self, stats: SufficientStatistics, seed: int) -> None:
        self._stats, self._seed = stats, seed
        features = stats.xy.shape[1] - 1
        # Together the features might explain all of the ratings' variance, and so might the offset.
        mean_sds = np.append(np.ones(features) / np.sqrt(max(features, 1)), 1)
        self._hyperprior = WeakHyperprior.of(mean_sds, features)

    def separate(self) -> RatingFit:
        """Fits each person alone, under a prior on the weights that ignores the others."""
        return regress_variationally(self._stats, self._hyperprior.start, self._start[1])

    def fit(self, types: int | None) -> RatingFit:
        """Estimates the prior that makes these people's ratings likeliest.

        If ``types`` is ``None``, the number of types is chosen by cross-validation.
        """
        types, pooled = types or self._choose_types(), self._pooled
        if types == 1:
            return pooled
        hyperprior = self._hyperprior.for_types(pooled.prior)
        guess = initial_types(pooled.weights, types, hyperprior, np.random.default_rng(self._seed))
        return self._improve(guess, hyperprior, pooled.precisions)

    def uncertainty(self, fit: RatingFit) -> Uncertainty:
        """Says how well the mean weights of a fit to these people are known."""
        return uncertainty(
            lambda prior: regress(self._stats, prior, fit.precisions).weights,
            fit.prior,
            self._hyperprior.mean_sds,
        )

    @cached_property
    def _start(self) -> tuple[Mixture, Gamma]:
        """A rough prior fitted with one noise level for everyone, and a Gamma centred on that."""
        prior, variance = self._hyperprior.start, _FIRST_VARIANCE
        for _ in range(_FIRST_ROUNDS):
            found = regress(self._stats, prior, np.full_like(self._stats.yy, 1 / variance))
            prior = self._hyperprior.maximise(found.weights, prior)
            variance = max(found.squared_errors.sum() / self._stats.counts.sum(), _LEAST_VARIANCE)
        return prior, Gamma(_NOISE_PRIOR_STRENGTH / 2, _NOISE_PRIOR_STRENGTH * variance / 2)

    @cached_property
    def _pooled(self) -> RatingFit:
        prior, noise = self._start
        return self._improve(prior, self._hyperprior, np.full_like(self._stats.yy, noise.mean))

    def _improve(self, start: Mixture, hyperprior: WeakHyperprior, precisions: Floats) -> RatingFit:
        """Runs EM on the prior and on each person's noise."""
        stats, noise, people = self._stats, self._start[1], len(precisions)

        def em(parameters: Floats) -> Round[RatingFit]:
            precisions = np.exp(parameters[:people])
            prior = Mixture.of_parameters(parameters[people:], len(start.mean))
            found = regress(stats, prior, precisions)
            each = found.log_evidence + noise.shape * np.log(precisions) - noise.rate * precisions
            improved = (
                np.log(noise.updated(stats.counts, found.squared_errors).mean),
                hyperprior.maximise(found.weights, prior).parameters,
            )
            return Round(
                RatingFit(prior, noise, found.weights, precisions, found.log_evidence),
                each.sum() + hyperprior.log_penalty(prior),
                np.concatenate(improved),
            )

        parameters = np.concatenate([np.log(precisions), start.parameters])
        run = converge(em, parameters, _TOLERANCE * stats.counts.sum())
        return run.fit._replace(objectives=run.objectives, converged=run.converged)

    def _choose_types(self) -> int:
        people = len(self._stats.counts)
        order = np.random.default_rng(self._seed).permutation(people)
        folds = [
            (RatingEM(self._stats[np.setdiff1d(order, held)], self._seed), self._stats[held])
            for held in np.array_split(order, _FOLDS)
        ]

        def held_out(types: int) -> Floats:
            fits = ((kept.fit(types), held) for kept, held in folds)
            return np.concatenate(
                [
                    regress_variationally(held, fit.prior, fit.noise).log_evidence
                    for fit, held in fits
                ]
            )

        return choose_types(held_out, min(MOST_TYPES, people // _FEWEST_PER_TYPE))
