"""Priors on the population's own parameters, each with the M step that it gives.

The M step maximises Σᵢₖ rᵢₖ [ln πₖ − ½ ln det Σₖ − ½ tr Σₖ⁻¹(Vᵢₖ + (mᵢₖ − μₖ)(mᵢₖ − μₖ)ᵀ)]. Each of
s pseudo-people adds one such term, with a fixed mean m₀ and covariance V₀. With Nₖ = Σᵢ rᵢₖ + s,

    πₖ ∝ Nₖ
    μₖ = (Σᵢ rᵢₖmᵢₖ + s·m₀) / Nₖ
    Σₖ = (Σᵢ rᵢₖ[Vᵢₖ + (mᵢₖ − μₖ)(mᵢₖ − μₖ)ᵀ] + s·[V₀ + (m₀ − μₖ)(m₀ − μₖ)ᵀ]) / Nₖ

Pseudo-people shrink the means, and make identical people seem to differ. So a file of choices or
ratings gets the weak hyperprior, whose penalty p·Σₖ KL(N(0, S) ‖ N(0, Σₖ)) turns each covariance
into (NₖΣₖ + pS) / (Nₖ + p), where p is the number of weights.
"""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from tuner.arrays import Floats, Integers, times
from tuner.inference.mixture import Mixture

_SPREAD_SD = 1.0
_SHRINKAGE_ROUNDS = 4


class Hyperprior(Protocol):
    @property
    def start(self) -> Mixture:
        """The prior from which EM starts."""

    def maximise(self, posteriors: Mixture, before: Mixture) -> Mixture:
        """Returns the M step's new prior, from everyone's posteriors (people, types, ...)."""

    def log_penalty(self, prior: Mixture) -> float:
        """Returns this hyperprior's term in the objective that EM raises, less a constant."""

    def for_types(self, pooled: Mixture) -> Self:
        """Returns the hyperprior for a fit with several types, given the fit with one."""


@dataclass(frozen=True, eq=False)
class PseudoPeople:
    """Fits each type as if it also held ``strength`` people with weights N(mean, covariance).

    They keep its covariance positive definite and its mean finite, however few the real people are
    and however alike they answer. If the fields have a leading axis, each type has its own. With
    one type and a strength of zero, the M step is equation 3 of Birlutiu & Heskes.
    """

    mean: Floats
    covariance: Floats
    strength: float | Floats
    mean_strength: float | Floats | None = None
    """If the mean is less certain than the covariance, they count as this many people for it."""

    @property
    def start(self) -> Mixture:
        return Mixture.gaussian(self.mean, self.covariance)

    def maximise(self, posteriors: Mixture, before: Mixture) -> Mixture:
        memberships, strength = posteriors.shares.T, np.reshape(self.strength, (-1, 1))
        counts = memberships.sum(axis=1) + self.strength
        points = posteriors.means.swapaxes(0, 1)
        pull = strength if self.mean_strength is None else np.reshape(self.mean_strength, (-1, 1))
        sums = (memberships[:, None] @ points)[:, 0] + pull * self.mean
        means = sums / (memberships.sum(axis=1, keepdims=True) + pull)
        deviations = points - means[:, None]
        scatter = (memberships[..., None] * deviations).mT @ deviations
        scatter += np.einsum("kp,pkij->kij", memberships, posteriors.covariances)
        scatter += strength[..., None] * self.covariance + pull[..., None] * _outer(
            self.mean - means
        )
        covariances = (scatter + scatter.mT) / 2 / counts[:, None, None]
        return Mixture(counts / counts.sum(), means, covariances)

    def log_penalty(self, prior: Mixture) -> float:
        pull = 1 if self.mean_strength is None else np.divide(self.mean_strength, self.strength)
        apart = np.reshape(pull, (-1, 1, 1)) * _outer(self.mean - prior.means)
        spread = np.linalg.solve(prior.covariances, self.covariance + apart)
        misfit = np.linalg.slogdet(prior.covariances).logabsdet + np.trace(spread, axis1=1, axis2=2)
        return float(np.sum(self.strength * (np.log(prior.shares) - misfit / 2)))

    def for_types(self, pooled: Mixture) -> Self:
        return self


@dataclass(frozen=True, eq=False)
class WeakHyperprior:
    """Keeps a fit to standardised features finite, and otherwise lets the answers speak.

    Each mean has a broad normal prior about zero. Each covariance is drawn towards a diagonal
    target, which counts for as many people as there are weights. Without that, a covariance among
    many features mistakes each person's noise for their taste. The target is learned, so it puts no
    floor under the spread between people.

    The target's SDs have the density s·exp(−s²/2), which keeps EM off the boundary at zero.
    """

    groups: Integers
    """Weights that have the same number here share a variance in the target."""
    mean_sds: Floats
    anchor: PseudoPeople

    @classmethod
    def of(cls, mean_sds: Floats, features: int, indifferent: float = 0) -> Self:
        """Makes one in which the first ``features`` weights are alike, and any others stand alone.

        ``indifferent`` is a number of pseudo-people whose weights are all zero. A small fraction of
        one keeps a few people who always agree from ruling out anyone who does not.
        """
        size = len(mean_sds)
        groups = np.unique(np.maximum(np.arange(size) - features, -1), return_inverse=True)[1]
        anchor = PseudoPeople(np.zeros(size), np.zeros((size, size)), indifferent)
        return cls(groups, mean_sds, anchor)

    @property
    def start(self) -> Mixture:
        """Each group of weights starts with a variance of 1 between them all."""
        variances = 1 / np.bincount(self.groups)[self.groups]
        return Mixture.gaussian(np.zeros(len(variances)), np.diag(variances))

    def maximise(self, posteriors: Mixture, before: Mixture) -> Mixture:
        """Improves the means, the covariances and their target in turn, starting at ``before``."""
        free, size = self.anchor.maximise(posteriors, before), len(self.groups)
        counts = (posteriors.shares.sum(axis=0) + self.anchor.strength)[:, None, None]
        covariances = before.covariances
        for _ in range(_SHRINKAGE_ROUNDS):
            pull = np.linalg.inv(np.eye(size) + covariances / self.mean_sds**2 / counts)
            means = times(pull, free.means)
            scatter = counts * (free.covariances + _outer(free.means - means))
            target = np.diag(self._target(covariances)[self.groups])
            covariances = (scatter + size * target) / (counts + size)
        return Mixture(free.shares, means, covariances)

    def log_penalty(self, prior: Mixture) -> float:
        variances, size = self._target(prior.covariances), len(self.groups)
        target = variances[self.groups]
        precisions = np.diagonal(np.linalg.inv(prior.covariances), axis1=1, axis2=2)
        divergence = np.linalg.slogdet(prior.covariances).logabsdet.sum()
        divergence += (target * precisions - np.log(target) - 1).sum()
        spreads = (np.log(variances) - variances / _SPREAD_SD**2).sum()
        own = spreads - size * divergence - ((prior.means / self.mean_sds) ** 2).sum()
        return float(own / 2 + self.anchor.log_penalty(prior))

    def for_types(self, pooled: Mixture) -> Self:
        """Lets a type with few people fall back on the whole population."""
        return replace(self, anchor=PseudoPeople(pooled.mean, pooled.covariance, strength=1))

    def _target(self, covariances: Floats) -> Floats:
        """Returns the variance for each group that makes the penalty least."""
        precisions = np.diag(np.linalg.inv(covariances).sum(axis=0))
        size, members = len(self.groups), len(covariances) * np.bincount(self.groups)
        rates = size * np.bincount(self.groups, precisions) + 1 / _SPREAD_SD**2
        return np.asarray((size * members + 1) / rates)


def _outer(vectors: Floats) -> Floats:
    return np.asarray(vectors[..., :, None] * vectors[..., None, :])
