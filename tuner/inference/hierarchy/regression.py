"""Estimates how a hidden quantity depends on what is known of each person."""

from typing import NamedTuple

import numpy as np

from tuner.arrays import Floats, times
from tuner.inference.likelihoods import log_softmax

_SLOPE_SDS = np.array([1e-3, 0.15, 0.3, 0.6, 1.2])
_SLOPE_SD_SHARES = np.array([0.4, 0.15, 0.15, 0.15, 0.15])
"""Beforehand the slopes may be nothing, or any size up to the whole spread between people."""


class Slopes(NamedTuple):
    """Both are (traits, dimensions)."""

    means: Floats
    standard_errors: Floats


def shrunken_slopes(points: Floats, likelihoods: Floats, traits: Floats) -> Slopes:
    """Regresses a hidden quantity on standardised ``traits`` (people, traits).

    The quantity is scaled so that it is N(0, I) among people. ``likelihoods`` (people, n) holds
    each person's likelihood at the evenly spread ``points`` (n, dimensions). Each is replaced by a
    Gaussian, which makes this a linear mixed model. The result is averaged over the size of the
    slopes, so it stays near zero until the people show otherwise.
    """
    size, identity = points.shape[1], np.eye(points.shape[1])
    shares = likelihoods * np.exp(-(points**2).sum(axis=1) / 2) + np.finfo(np.float32).tiny
    shares /= shares.sum(axis=1, keepdims=True)
    means = shares @ points
    spreads = np.einsum("pn,ni,nj->pij", shares, points, points, optimize=True)
    # What is left of the prior's variance says how much a person tells of the population's mean.
    left, axes = np.linalg.eigh(spreads - means[:, :, None] * means[:, None])
    precisions = identity - axes * np.minimum(left, 1)[:, None] @ axes.mT

    design = np.column_stack([np.ones(len(traits)), traits])
    precision = np.einsum("pa,pb,pij->aibj", design, design, precisions)
    precision, shift = precision.reshape(design.shape[1] * size, -1), (design.T @ means).ravel()
    variances = np.where(np.arange(len(shift)) < size, 1, _SLOPE_SDS[:, None] ** 2)
    covariances = np.linalg.inv(precision + np.eye(len(shift)) / variances[:, None])
    fitted = times(covariances, shift)
    log_volumes = np.linalg.slogdet(covariances).logabsdet - np.log(variances).sum(axis=1)
    weights = np.exp(log_softmax(np.log(_SLOPE_SD_SHARES) + (fitted @ shift + log_volumes) / 2))
    mean = weights @ fitted
    variance = weights @ (np.diagonal(covariances, axis1=1, axis2=2) + (fitted - mean) ** 2)
    return Slopes(*(each.reshape(-1, size)[1:] for each in (mean, np.sqrt(variance))))
