"""The starter is a device's first population. It is simulated from the device's file alone."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tuner.arrays import Floats, Integers
from tuner.devices.device import Device
from tuner.devices.recording_set import RecordingSet
from tuner.devices.space import spread_evenly
from tuner.inference.likelihoods import log_softmax
from tuner.inference.mixture import Mixture
from tuner.inference.scaling import Scaling
from tuner.learning.features import ListedBasis, SurfaceBasis, UtilitySurfaces
from tuner.learning.population import prior_listeners
from tuner.learning.population.prior import ORDER_SD, Population


class _Group(NamedTuple):
    """This is one part of the starter population, with listener types of its own."""

    share: float
    axis_sd: float
    types: int


_GROUPS = (
    _Group(share=0.6, axis_sd=prior_listeners.FAITHFUL_AXIS_SD, types=6),
    _Group(share=0.4, axis_sd=2.0, types=6),
)
"""Most listeners are assumed to hear as the file says. Answers show when a patient does not."""

_BASIS_LISTENERS = 256
_PRIOR_LISTENERS = 3000
_FEATURES_PER_CONTROL = 8
_CLUSTERING_ROUNDS = 15
_TYPE_BLUR = 0.15


def starter_population(device: Device) -> Population:
    """Summarise simulated listeners as features and a few types. The result has no members."""
    return _starter_population(device.model_dump_json())


def recordings_starter(recordings: RecordingSet) -> Population:
    """Put N(0, 1.5²) on each standardised feature's weight, or else on each candidate's utility."""
    given = np.array([candidate.features for candidate in recordings.candidates])
    rows = Scaling.of(given).applied(given) if given.size else np.eye(len(given))
    variances = np.append(np.full(rows.shape[1], 1.5**2), ORDER_SD**2)
    prior = Mixture.gaussian(np.zeros(len(variances)), np.diag(variances))
    return Population(recordings.names, ListedBasis(rows), prior, np.empty((0, len(variances))))


@lru_cache(maxsize=8)
def _starter_population(device_json: str) -> Population:
    device = Device.model_validate_json(device_json)
    rng = np.random.default_rng(0)
    groups = rng.choice(len(_GROUPS), _PRIOR_LISTENERS, p=[group.share for group in _GROUPS])
    basis = SurfaceBasis.principal(
        _listeners(device, groups[:_BASIS_LISTENERS], rng),
        spread_evenly(device, prior_listeners.SETTINGS),
        most=_FEATURES_PER_CONTROL * len(device.controls),
    )
    listeners = _listeners(device, groups, rng)
    ideals_jnd = listeners.ideals @ device.jnds_per_unit.T
    memberships = [
        _regions(ideals_jnd, group.types) * (groups == index)[:, None]
        for index, group in enumerate(_GROUPS)
    ]
    prior = prior_listeners.prior(
        prior_listeners.weights(device, basis, listeners), np.hstack(memberships)
    )
    return Population(device.names, basis, prior, members=np.empty((0, len(prior.mean))))


def _listeners(device: Device, groups: Integers, rng: np.random.Generator) -> UtilitySurfaces:
    means = [control.ideal_mean for control in device.controls]
    ideals = rng.normal(means, device.ideal_sds, (len(groups), len(means)))
    axis_sds = np.array([group.axis_sd for group in _GROUPS])[groups]
    return prior_listeners.surfaces(device, ideals, axis_sds, rng)


def _regions(ideals_jnd: Floats, count: int) -> Floats:
    """Give each listener's share in each region, by soft k-means, as (listeners, count).

    Surfaces with one peak form a curved manifold among all weights. One Gaussian over the whole
    manifold mostly covers surfaces that nobody has; one for each region follows it closely.
    """
    blur = _TYPE_BLUR * max(ideals_jnd.var(axis=0).mean(), np.finfo(float).eps)
    centres = ideals_jnd[:count]
    for _ in range(_CLUSTERING_ROUNDS):
        closeness = ideals_jnd @ centres.T - (centres**2).sum(axis=1) / 2
        memberships = np.exp(log_softmax(closeness / blur))
        centres = memberships.T @ ideals_jnd / memberships.sum(axis=0)[:, None]
    return memberships
