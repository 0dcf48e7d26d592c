"""Learns a prior from many people's choices, by expectation maximisation (EM).

The method is that of Birlutiu & Heskes, section 2.2, extended to a mixture of listener types.

The E step approximates person i's posterior under type k by N(mᵢₖ, Vᵢₖ), with evidence Zᵢₖ. They
are of that type with probability rᵢₖ ∝ πₖZᵢₖ. The M step is the hyperprior's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from tuner.arrays import Floats, Integers
from tuner.inference.hierarchy.acceleration import Round, Run, converge
from tuner.inference.hierarchy.hyperpriors import Hyperprior
from tuner.inference.hierarchy.listener_types import MOST_TYPES, choose_types, initial_types
from tuner.inference.mixture import Mixture
from tuner.inference.trials import Approximation, Trials

_BATCH_VALUES = 200_000
"""People are fitted in batches that stay in the processor's cache."""
_FOLDS = 3
_FEWEST_PER_TYPE = 5
_ROUNDS_BEFORE_SPLIT = 6


class ChoiceFit(NamedTuple):
    """A prior, and the posteriors of some people under it."""

    prior: Mixture
    posteriors: Mixture
    """These hold each person's posterior under that prior: (people, types, ...)."""
    log_evidence: Floats
    """This is the log probability of each person's answers under that prior: (people)."""


class EStep:
    """Finds these people's posteriors under one prior after another.

    Each call goes on from where the last one ended, which saves most of its work.
    """

    def __init__(self, people: Sequence[Trials], approximation: Approximation) -> None:
        self._approximation = approximation
        self._batches, self._places = _in_batches(people)
        self._warm_starts: Sequence[Floats | None] = [None] * len(self._batches)

    def __call__(self, prior: Mixture) -> ChoiceFit:
        found = [
            self._approximation(prior, batch, start)
            for batch, start in zip(self._batches, self._warm_starts, strict=True)
        ]
        self._warm_starts = [start for _, _, start in found]
        parts = [(w.shares, w.means, w.covariances, evidence) for w, evidence, _ in found]
        *weights, evidence = (np.concatenate(p)[self._places] for p in zip(*parts, strict=True))
        return ChoiceFit(prior, Mixture(*weights), evidence)


@dataclass(frozen=True)
class ChoiceEM:
    """Fits a mixture prior by EM, with ``approximation`` as the E step."""

    hyperprior: Hyperprior
    approximation: Approximation
    seed: int = 0
    tolerance: float = 1e-4
    """EM stops when it moves the objective by less than this for each answer."""

    def fit(self, people: Sequence[Trials], types: int | None) -> Run[ChoiceFit]:
        """Estimates the prior that makes these people's answers likeliest.

        If ``types`` is ``None``, the number of types is chosen by cross-validation.
        """
        types = types or self.choose_types(people)
        prior, hyperprior = self.hyperprior.start, self.hyperprior
        if types > 1:
            pooled = self.refine(people, prior, _ROUNDS_BEFORE_SPLIT)
            hyperprior, rng = hyperprior.for_types(pooled.prior), np.random.default_rng(self.seed)
            prior = initial_types(pooled.posteriors, types, hyperprior, rng)
        e_step = EStep(people, self.approximation)

        def em(parameters: Floats) -> Round[ChoiceFit]:
            fit = e_step(Mixture.of_parameters(parameters, len(prior.mean)))
            objective = fit.log_evidence.sum() + hyperprior.log_penalty(fit.prior)
            return Round(fit, objective, hyperprior.maximise(fit.posteriors, fit.prior).parameters)

        return converge(em, prior.parameters, self.tolerance * sum(map(len, people)))

    def refine(self, people: Sequence[Trials], prior: Mixture, rounds: int) -> ChoiceFit:
        """Improves a prior by this many rounds of plain EM."""
        e_step = EStep(people, self.approximation)
        fit = e_step(prior)
        for _ in range(rounds):
            fit = e_step(self.hyperprior.maximise(fit.posteriors, fit.prior))
        return fit

    def choose_types(self, people: Sequence[Trials]) -> int:
        """Returns the number of types that best predicts the answers of held-out people."""
        folds = np.random.default_rng(self.seed).permutation(len(people)) % _FOLDS
        roughly = replace(self, tolerance=max(self.tolerance, ChoiceEM.tolerance))

        def held_out(types: int) -> Floats:
            scores = np.empty(len(people))
            for fold in range(_FOLDS):
                kept, held = (list(compress(people, at)) for at in (folds != fold, folds == fold))
                prior = roughly.fit(kept, types).fit.prior
                scores[folds == fold] = EStep(held, self.approximation)(prior).log_evidence
            return scores

        return choose_types(held_out, min(MOST_TYPES, len(people) // _FEWEST_PER_TYPE))


def _in_batches(people: Sequence[Trials]) -> tuple[list[Trials], Integers]:
    """Stacks the people in batches, and returns those with each person's place among them.

    People with similar numbers of trials share a batch, so that little of it is padding.
    """
    order = np.argsort([-person.options.size for person in people], kind="stable")
    places, batches = np.argsort(order), []
    while len(order):
        size = max(_BATCH_VALUES // max(people[order[0]].options.size, _BATCH_VALUES // 128), 1)
        batches.append(Trials.stacked([people[index] for index in order[:size]]))
        order = order[size:]
    return batches, places
