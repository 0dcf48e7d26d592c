"""Each person's linear regression under a mixture prior, with their noise known or learned.

With ratings y of items X and noise precision λ, the posterior under type k is exact:

    Vₖ = (Σₖ⁻¹ + λXᵀX)⁻¹,  mₖ = μₖ + λVₖXᵀ(y − Xμₖ),  Zₖ = N(y | Xμₖ, XΣₖXᵀ + I/λ)

If λ is learned, q(type, w) is that posterior at λ = E λ, and q(λ) = Gamma(a + n/2, b + E/2), where
E is the expected squared error. The lower bound on the log evidence is then

    ln Σₖ πₖZₖ + ½n·(E ln λ − ln E λ) − KL(q(λ) ‖ Gamma(a, b)).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import logsumexp

from tuner.arrays import Floats, Integers, times
from tuner.inference.mixture import Mixture
from tuner.research.approximation.variational import Gamma

_MOST_ROUNDS = 500
_TOLERANCE = 1e-7


class Regression(NamedTuple):
    """The result of regression when the precision of each person's noise is known."""

    weights: Mixture
    """These hold each person's posterior: (people, types, ...)."""
    log_evidence: Floats
    squared_errors: Floats
    """This is each person's sum of squared errors, as expected under the posterior: (people)."""


class RatingFit(NamedTuple):
    """A population's priors, and the weights and noise precision of each person under them."""

    prior: Mixture
    noise: Gamma
    """This is the prior on the precision of a person's noise."""
    weights: Mixture
    """These hold each person's posterior: (people, types, ...)."""
    precisions: Floats
    log_evidence: Floats
    """This is each person's log evidence, or its lower bound in a variational fit: (people)."""
    objectives: Sequence[float] = ()
    """This is the objective that the fit maximised, as it went along."""
    converged: bool = True


@dataclass(frozen=True, eq=False)
class SufficientStatistics:
    """Each person's number of ratings, XᵀX, Xᵀy and yᵀy. The first axis is people."""

    counts: Floats
    xx: Floats
    xy: Floats
    yy: Floats

    @classmethod
    def of(cls, inputs: Floats, outputs: Floats, person: Integers) -> Self:
        counts = np.bincount(person)
        rows = np.column_stack([inputs, outputs])[np.argsort(person, kind="stable")]
        products = np.array([own.T @ own for own in np.split(rows, np.cumsum(counts)[:-1])])
        xx, xy, yy = products[:, :-1, :-1], products[:, :-1, -1], products[:, -1, -1]
        return cls(counts.astype(float), xx, xy, yy)

    def __getitem__(self, people: Integers) -> "SufficientStatistics":
        return SufficientStatistics(
            self.counts[people], self.xx[people], self.xy[people], self.yy[people]
        )

    def squared_errors(self, weights: Floats) -> Floats:
        """Returns |y − Xw|² (people, types), for weights of shape (people or 1, types, inputs)."""
        change = ((weights @ self.xx - 2 * self.xy[:, None]) * weights).sum(axis=-1)
        return np.asarray(np.maximum(self.yy[:, None] + change, 0))


def regress(stats: SufficientStatistics, prior: Mixture, precisions: Floats) -> Regression:
    """Returns the exact posterior over type and weights, given each person's noise precision."""
    prior_precision = np.linalg.inv(prior.covariances)
    information = prior_precision + (precisions[:, None, None] * stats.xx)[:, None]
    covariances = np.linalg.inv(information)
    pull = precisions[:, None, None] * (stats.xy[:, None] - prior.means @ stats.xx)
    moves = times(covariances, pull)
    errors = stats.squared_errors(prior.means + moves)

    misfit = precisions[:, None] * errors + (moves * times(prior_precision, moves)).sum(axis=-1)
    misfit += _log_det(information) + _log_det(prior.covariances)
    joint = np.log(prior.shares) - misfit / 2
    total = np.asarray(logsumexp(joint, axis=1))
    shares = np.exp(joint - total[:, None])
    errors += np.einsum("pij,pkij->pk", stats.xx, covariances)
    return Regression(
        Mixture(shares, prior.means + moves, covariances),
        total + stats.counts * np.log(precisions / (2 * np.pi)) / 2,
        (shares * errors).sum(axis=1),
    )


def regress_variationally(stats: SufficientStatistics, prior: Mixture, noise: Gamma) -> RatingFit:
    """Approximates each person's posterior by q(type, weights)·q(precision).

    The two factors are updated in turn. Every round gives a valid lower bound on the evidence, so
    running out of rounds is not a failure.
    """
    precisions = noise.updated(np.zeros_like(stats.yy), np.zeros_like(stats.yy))
    bounds = []
    for _ in range(_MOST_ROUNDS):
        found = regress(stats, prior, precisions.mean)
        noise_uncertainty = stats.counts * (precisions.mean_log - np.log(precisions.mean)) / 2
        bounds.append(found.log_evidence + noise_uncertainty - precisions.divergence_from(noise))
        precisions = noise.updated(stats.counts, found.squared_errors)
        if len(bounds) > 1 and np.all(bounds[-1] - bounds[-2] <= _TOLERANCE * stats.counts):
            break
    objectives = np.sum(bounds, axis=1).tolist()
    return RatingFit(prior, noise, found.weights, precisions.mean, bounds[-1], objectives)


def _log_det(matrices: Floats) -> Floats:
    diagonals = np.diagonal(np.linalg.cholesky(matrices), axis1=-2, axis2=-1)
    return np.asarray(2 * np.log(diagonals).sum(axis=-1))
