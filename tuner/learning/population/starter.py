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
_FEATURE_SPAN_JND = 5
"""A listener is expected to hear this much between the two ends of a recording set's feature."""
_RECORDING_TYPES = 8
_OWN_SD, _OWN_SD_WITHOUT_FEATURES = 0.5, 1.5


def starter_population(device: Device) -> Population:
    """Summarise simulated listeners as features and a few types. The result has no members."""
    return _starter_population(device.model_dump_json())


def recordings_starter(recordings: RecordingSet) -> Population:
    """Give a prior over the candidates' utilities, from listeners who each have an ideal.

    A feature's values are taken in their order and evenly spaced, so that its unit and its scale
    do not matter. Each candidate is also liked for its own sake, which a clinic can learn.
    """
    given = np.array([candidate.features for candidate in recordings.candidates])
    ranks = [np.unique(column, return_inverse=True)[1] for column in given.T if np.ptp(column)]
    count, own_sd = len(given), _OWN_SD if ranks else _OWN_SD_WITHOUT_FEATURES
    variances = np.append(np.full(count, own_sd**2), ORDER_SD**2)
    if ranks:
        places = np.transpose([_FEATURE_SPAN_JND * each / each.max() for each in ranks])
        listeners = prior_listeners.among_places(places, np.random.default_rng(0))
        utilities = prior_listeners.UTILITY_PER_JND * listeners.utilities(places).T
        weights = np.pad(utilities - utilities.mean(axis=1, keepdims=True), ((0, 0), (0, 1)))
        prior = Mixture.of_points(weights, _regions(listeners.ideals, _RECORDING_TYPES), variances)
    else:
        prior = Mixture.gaussian(np.zeros(count + 1), np.diag(variances))
    return Population(recordings, ListedBasis(np.eye(count)), prior, np.empty((0, count + 1)))


@lru_cache(maxsize=8)
def _starter_population(device_json: str) -> Population:
    device = Device.model_validate_json(device_json)
    rng = np.random.default_rng(0)
    groups = rng.choice(len(_GROUPS), _PRIOR_LISTENERS, p=[group.share for group in _GROUPS])
    basis = SurfaceBasis.principal(
        _listeners(device, groups[:_BASIS_LISTENERS], rng),
        spread_evenly(device, prior_listeners.SETTINGS),
        most=_FEATURES_PER_CONTROL * device.size,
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
    return Population(device, basis, prior, members=np.empty((0, len(prior.mean))))


def _listeners(device: Device, groups: Integers, rng: np.random.Generator) -> UtilitySurfaces:
    means = device.ideal_means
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
