"""How well the answers determine a population's mean weights.

The errors come from the observed information (Louis 1982) on the mean, and on one overall scale of
the spread between people, which choices confound with the mean.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tuner.arrays import Floats
from tuner.inference.mixture import Mixture

_STEP = 0.05
_LEAST_CURVATURE = 1.0


class Uncertainty(NamedTuple):
    mean_covariance: Floats
    """This is the covariance of the estimate of the mean: (features, features)."""
    unaided_covariance: Floats
    """This is what that would be without any answers."""
    log_spread_se: float
    """This is the standard error of the logarithm of the overall spread between people."""


def uncertainty(
    posteriors: Callable[[Mixture], Mixture], prior: Mixture, mean_sds: Floats
) -> Uncertainty:
    """Inverts the observed information on the mean and on the overall spread between people.

    ``posteriors`` is an E step, and ``mean_sds`` are the hyperprior's. The spread matters
    because choices confound it with the mean: people who differ more must also care more to
    agree as often. Several types are treated as the one Gaussian that has their moments.
    """
    precision, unaided = np.linalg.inv(prior.covariance), np.diag(mean_sds**-2.0)

    def at(log_spread: float) -> tuple[Floats, Floats]:
        """Returns the log evidence's slopes, and the information on the mean (Louis 1982)."""
        scale = np.exp(2 * log_spread)
        found = posteriors(Mixture.gaussian(prior.mean, scale * prior.covariance))
        apart, doubt = found.means[:, 0] - prior.mean, found.covariances[:, 0].sum(axis=0)
        scaled = precision / scale
        by_spread = np.sum(scaled * (apart.T @ apart + doubt)) - apart.size
        slopes = np.append(scaled @ apart.sum(axis=0), by_spread)
        return slopes, len(apart) * scaled - scaled @ doubt @ scaled

    (wider, above), (narrower, below) = at(_STEP), at(-_STEP)
    # Sampling noise can leave a direction about which nothing is known slightly negative.
    amounts, axes = np.linalg.eigh((above + below) / 2)
    given_spread = np.linalg.inv(axes * amounts.clip(0) @ axes.T + unaided)
    curvature = (narrower - wider) / (2 * _STEP)
    drift = given_spread @ curvature[:-1]
    spread_variance = 1 / max(curvature[-1] - curvature[:-1] @ drift, _LEAST_CURVATURE)
    covariance = given_spread + spread_variance * np.outer(drift, drift)
    return Uncertainty(covariance, np.diag(mean_sds**2), float(np.sqrt(spread_variance)))
