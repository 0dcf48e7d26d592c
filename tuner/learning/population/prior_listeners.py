"""This module simulates the listeners behind a prior, from a device's file alone."""

import numpy as np

from tuner.arrays import Floats
from tuner.devices.device import Device
from tuner.devices.space import spread_evenly
from tuner.inference.mixture import Mixture
from tuner.learning.features import Basis, UtilitySurfaces
from tuner.learning.population.prior import ORDER_SD

SETTINGS = 1024
"""The listeners' utility surfaces are compared at this many settings."""
FAITHFUL_AXIS_SD = 0.05
"""The axes of a listener who hears as the device's file says stray by only this much."""
JND_FACTOR = 1.3
"""A listener needs this many times more change to prefer a sound than to tell two apart."""
_JND_LOG_SD_SHARED = 0.3
_JND_LOG_SD_EACH = 0.25
_UNKNOWN_JND_LOG_SD = 0.7
_AMONG_PLACES = 1500
_MOST_INDIFFERENCE = 0.2
UTILITY_PER_JND = 2.66
"""At this scale, ln 3 / (√2 − 1), the ideal beats a setting 1 JND away three times in four."""
_MISFIT_SD = 0.01
_SMOOTH_JND = 2
"""Smooth likes and dislikes are alike over this distance."""


def surfaces(
    device: Device, ideals: Floats, axis_sds: Floats | float, rng: np.random.Generator
) -> UtilitySurfaces:
    """Simulate listeners with these ideals, who differ in acuity, perceptual axes and shape.

    ``axis_sds`` is how far their axes stray from the device's percepts, relative to their weights.
    """
    count, (percepts, controls) = len(ideals), device.jnds_per_unit.shape
    jnd_factors = JND_FACTOR * np.exp(
        rng.normal(0, _JND_LOG_SD_SHARED, (count, 1, 1))
        + rng.normal(0, _JND_LOG_SD_EACH, (count, percepts, 1))
    )
    # A listener who strays from the file is as likely to be sensitive to one control as to another,
    # relative to the spread of its ideals.
    typical_weight = (
        np.sqrt(np.mean((device.jnds_per_unit * device.ideal_sds) ** 2)) / device.ideal_sds
    )
    axis_sds = np.reshape(axis_sds, (-1, 1, 1))
    strays = typical_weight * rng.normal(0, axis_sds, (count, percepts, controls))
    # Straying turns the axes without making the listener more acute.
    axes = (device.jnds_per_unit + strays) / np.hypot(1, axis_sds)
    return UtilitySurfaces(
        ideals=np.clip(ideals, device.minimum, device.maximum),
        jnds_per_unit=axes / jnd_factors,
        indifference=_MOST_INDIFFERENCE * rng.random(count) ** 2,
    )


def among_places(places_jnd: Floats, rng: np.random.Generator) -> UtilitySurfaces:
    """Simulate listeners whose ideals lie near some places (n, features), with their own acuity."""
    size = places_jnd.shape[1]
    ideals = rng.choice(places_jnd, _AMONG_PLACES) + rng.normal(0, 0.5, (_AMONG_PLACES, size))
    acuities = np.exp(rng.normal(0, _UNKNOWN_JND_LOG_SD, (_AMONG_PLACES, size, 1)))
    # Many features seldom mean many separate things to hear.
    axes = acuities * np.eye(size) / JND_FACTOR / np.sqrt(max(size / 2, 1))
    return UtilitySurfaces(ideals, axes, _MOST_INDIFFERENCE * rng.random(_AMONG_PLACES) ** 2)


def weights(device: Device, basis: Basis, listeners: UtilitySurfaces) -> Floats:
    """Give the weights that best match each listener's surface, as (listeners, weights)."""
    vectors = spread_evenly(device, SETTINGS)
    features = basis.features(vectors)
    # The features are orthonormal over these vectors, so projection is least squares.
    found = listeners.utilities(vectors).T @ (features - features.mean(axis=0)) / len(vectors)
    return np.column_stack([UTILITY_PER_JND * found, np.zeros(len(found))])


def smooth_covariance(device: Device, basis: Basis) -> Floats:
    """Give the weights' covariance for smooth likes and dislikes that no simulated listener has.

    They are a Gaussian process of variance 1, as far as the basis can express one.
    """
    vectors = spread_evenly(device, SETTINGS)
    features = basis.features(vectors)
    features = (features - features.mean(axis=0)) / len(vectors)
    heard = vectors @ device.jnds_per_unit.T / _SMOOTH_JND
    squares = (heard**2).sum(axis=1) / 2
    kernel = np.exp(heard @ heard.T - squares - squares[:, None])
    return np.pad(features.T @ kernel @ features, (0, 1))


def prior(listener_weights: Floats, memberships: Floats) -> Mixture:
    """Fit a Gaussian to each type, given each listener's share in it as (listeners, types)."""
    variances = np.append(np.full(listener_weights.shape[1] - 1, _MISFIT_SD**2), ORDER_SD**2)
    return Mixture.of_points(listener_weights, memberships, variances)
