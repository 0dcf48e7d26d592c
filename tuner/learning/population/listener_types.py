"""This module makes a first guess at listener types, from where patients' ideal settings lie.

Some dozens of patients cannot pin down the hundreds of numbers in a Gaussian over weights. They can
pin down the few in a Gaussian over ideals, and simulated listeners supply the rest.
"""

from collections.abc import Sequence

import numpy as np

from tuner.arrays import Floats
from tuner.devices.device import Device
from tuner.devices.space import spread_evenly
from tuner.inference.hierarchy.deconvolution import deconvolve
from tuner.inference.mixture import Mixture
from tuner.inference.trials import Trials
from tuner.learning.model import Model
from tuner.learning.population import prior_listeners
from tuner.learning.population.trends import Traits, Trend, learned_trends

_PROBES = 4000
_LISTENERS_PER_TYPE = 600


def first_guess(device: Device, model: Model, people: Sequence[Trials], types: int) -> Mixture:
    rng = np.random.default_rng(0)

    def weights(ideals: Floats) -> Floats:
        return _weights(device, model, ideals, rng)

    probes = spread_evenly(device, _PROBES)
    spacing = (device.maximum - device.minimum) / _PROBES ** (1 / device.size)
    variances = (np.maximum(spacing, device.steps) / 2) ** 2
    ideals = deconvolve(probes, _likelihoods(model, weights(probes), people), types, variances, rng)

    # A type that is not needed ends up empty, and as wide as the whole range.
    kept = np.flatnonzero(ideals.shares >= min(1 / len(people), ideals.shares.max()))
    drawn = [ideals.select_types(np.array([each])).draw(_LISTENERS_PER_TYPE, rng) for each in kept]
    memberships = np.diag(ideals.shares[kept]).repeat(_LISTENERS_PER_TYPE, axis=0)
    return prior_listeners.prior(weights(np.concatenate(drawn)), memberships)


def trends(
    device: Device, model: Model, people: Sequence[Trials], traits: Sequence[Traits]
) -> dict[str, Trend]:
    """Learn how the people's ideal settings depend on their traits."""
    if not any(traits):
        return {}
    probes = spread_evenly(device, _PROBES)
    weights = _weights(device, model, probes, np.random.default_rng(0))
    return learned_trends(
        probes - device.ideal_means, device.ideal_sds, _likelihoods(model, weights, people), traits
    )


def _weights(device: Device, model: Model, ideals: Floats, rng: np.random.Generator) -> Floats:
    listeners = prior_listeners.surfaces(device, ideals, prior_listeners.FAITHFUL_AXIS_SD, rng)
    return prior_listeners.weights(device, model.population.basis, listeners)


def _likelihoods(model: Model, weights: Floats, people: Sequence[Trials]) -> Floats:
    """Give each person's likelihood under each row of weights, relative to the likeliest row."""
    columns = np.ascontiguousarray(weights.T, dtype=np.float32)
    found = np.empty((len(people), len(weights)), dtype=np.float32)
    for row, person in zip(found, people, strict=True):
        gaps = (person.options[:, 0] - person.options[:, 1]).astype(np.float32) @ columns
        logs = np.log(model.likelihood.likelihood(gaps, person.outcomes[:, None])).sum(axis=0)
        row[:] = np.exp(logs - logs.max())
    return found
