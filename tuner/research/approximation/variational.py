"""Variational Bayes for the mean and precision of a Gaussian.

See Bishop, "Pattern Recognition and Machine Learning", section 10.1.3.

For n values x ~ N(μ, 1/λ), with μ ~ N(μ₀, 1/(κλ)) and λ ~ Gamma(a, b), the factors and the bound
are

    q(μ) = N(m, v),  m = (κμ₀ + Σx) / (κ + n),  v = 1 / ((κ + n)·E λ)
    q(λ) = Gamma(a + (n + 1)/2, b + Q/2),  Q = Σ(x − m)² + κ(m − μ₀)² + (n + κ)·v
    L = ½(n + 1)(E ln λ − ln 2π) + ½ ln κ − ½ Q·E λ + ½ ln 2πev − KL(q(λ) ‖ Gamma(a, b))
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammaln

from tuner.arrays import Floats

_MOST_ROUNDS = 1000
_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class Gamma:
    """A Gamma distribution over a precision. With arrays, each entry is a distribution."""

    shape: Floats | float
    rate: Floats | float

    @property
    def mean(self) -> Floats:
        return np.asarray(self.shape / self.rate)

    @property
    def mean_log(self) -> Floats:
        return np.asarray(digamma(self.shape) - np.log(self.rate))

    def updated(self, count: Floats | float, squares: Floats | float) -> "Gamma":
        """Returns the posterior after ``count`` Gaussian errors with this sum of squares."""
        return Gamma(self.shape + count / 2, self.rate + squares / 2)

    def divergence_from(self, other: "Gamma") -> Floats:
        """Returns KL(self ‖ other)."""
        return np.asarray(
            (self.shape - other.shape) * self.mean_log
            - (self.rate - other.rate) * self.mean
            + other.log_normaliser
            - self.log_normaliser
        )

    @property
    def log_normaliser(self) -> Floats:
        return np.asarray(gammaln(self.shape) - self.shape * np.log(self.rate))


@dataclass(frozen=True)
class NormalGamma:
    """The precision λ follows ``precision``, and the mean given λ is N(mean, 1 / (strength·λ))."""

    mean: float
    strength: float
    precision: Gamma

    def posterior(self, values: Floats) -> "NormalGamma":
        """Returns the exact posterior after these values (n)."""
        strength = self.strength + len(values)
        mean = float(self.strength * self.mean + values.sum()) / strength
        squares = ((values - mean) ** 2).sum() + self.strength * (mean - self.mean) ** 2
        return NormalGamma(mean, strength, self.precision.updated(len(values), squares))

    def log_evidence(self, values: Floats) -> float:
        after = self.posterior(values)
        return float(
            after.precision.log_normaliser
            - self.precision.log_normaliser
            + np.log(self.strength / after.strength) / 2
            - len(values) * np.log(2 * np.pi) / 2
        )


@dataclass(frozen=True)
class MeanField:
    """The approximation q(μ)·q(λ), with a Gaussian for the mean and a Gamma for the precision."""

    mean: float
    variance: float
    precision: Gamma


def variational_steps(values: Floats, prior: NormalGamma, guess: MeanField) -> list[MeanField]:
    """Updates q(μ) and q(λ) in turn until they converge, and returns the guess and every step."""
    strength = prior.strength + len(values)
    mean = float(prior.strength * prior.mean + values.sum()) / strength
    steps = [guess]
    for _ in range(_MOST_ROUNDS):
        before = steps[-1].precision
        located = MeanField(mean, float(1 / (strength * before.mean)), before)
        # The prior on the mean depends on λ too, so it counts as one more error.
        precision = prior.precision.updated(len(values) + 1, _squares(values, prior, located))
        steps += [located, MeanField(mean, located.variance, precision)]
        if abs(precision.mean / before.mean - 1) < _TOLERANCE:
            return steps
    raise ArithmeticError("Variational Bayes did not converge")


def lower_bound(values: Floats, prior: NormalGamma, q: MeanField) -> float:
    """Returns the evidence lower bound, which is the log evidence less KL(q ‖ posterior)."""
    errors = (len(values) + 1) * (q.precision.mean_log - np.log(2 * np.pi)) + np.log(prior.strength)
    errors -= q.precision.mean * _squares(values, prior, q)
    entropy = np.log(2 * np.pi * np.e * q.variance) / 2
    return float(errors / 2 + entropy - q.precision.divergence_from(prior.precision))


def _squares(values: Floats, prior: NormalGamma, q: MeanField) -> float:
    of_values = float(((values - q.mean) ** 2 + q.variance).sum())
    return of_values + prior.strength * ((q.mean - prior.mean) ** 2 + q.variance)
