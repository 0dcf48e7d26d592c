"""This module proposes the pairs from which a criterion picks the next trial."""

from collections.abc import Callable

import numpy as np

from tuner.arrays import Floats
from tuner.devices.space import Space
from tuner.errors import InputError

_PAIRS = 400
_LISTED_PAIRS = 800
_REACH_SDS = (0.6, 2.0)
"""Each option lies this far from its pair's centre, in units of the device's ``ideal_sd``."""
_AUDIBLE_JND = 1.0

Candidates = Callable[[Space, Floats, Floats, np.random.Generator], Floats]
"""Such a function gives playable, audibly different pairs, as (n, 2, controls).

It is handed a cloud (draws, controls) of settings that may be the best, and the estimate.
"""


def pairs_near(space: Space, cloud: Floats, estimate: Floats, rng: np.random.Generator) -> Floats:
    """Propose pairs near the estimate, or anywhere if the limit leaves none there."""
    pairs = _audible(space, _straddling(space, cloud, estimate, rng))
    return pairs if len(pairs) else pairs_anywhere(space, cloud, estimate, rng)


def pairs_anywhere(
    space: Space, cloud: Floats, estimate: Floats, rng: np.random.Generator
) -> Floats:
    """Propose pairs from all over the space, whatever has been learned."""
    pairs = _audible(space, rng.choice(space.landmarks, (_PAIRS, 2)))
    if not len(pairs):
        raise InputError(
            f"no two settings of {space.device.name} that may be played sound different. "
            "Widen a control's range, or leave more headroom under the limit"
        )
    return pairs


def listed_pairs(space: Space, answered: Floats, rng: np.random.Generator) -> Floats:
    """Propose pairs of listed settings. None is asked a third time before the others are asked."""
    listed = space.landmarks
    places = (answered[:, :, None] == listed).all(axis=-1).astype(float)
    asked = places[:, 0].T @ places[:, 1]
    first, second = np.triu_indices(len(listed), 1)
    rounds = (asked + asked.T)[first, second] // 2
    chosen = rng.permutation(np.flatnonzero(rounds == rounds.min()))[:_LISTED_PAIRS]
    return np.stack([listed[first[chosen]], listed[second[chosen]]], axis=1)


def _straddling(space: Space, cloud: Floats, estimate: Floats, rng: np.random.Generator) -> Floats:
    """Propose pairs around a likely best setting, so an answer says on which side the best lies."""
    device = space.device
    likely = rng.choice(cloud, _PAIRS)
    centres = estimate + rng.random((_PAIRS, 1)) * (likely - estimate)
    directions = rng.standard_normal(centres.shape) * (device.maximum > device.minimum)
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), np.finfo(float).eps)
    reaches = directions * device.ideal_sds * rng.uniform(*_REACH_SDS, (_PAIRS, 1))
    pairs = device.snapped(np.stack([centres + reaches, centres - reaches], axis=1))
    # Against the limit, the likely setting itself stands in for an option that is too loud.
    return np.where(space.allows(pairs)[..., None], pairs, likely[:, None])


def _audible(space: Space, pairs: Floats) -> Floats:
    return pairs[space.distance_jnd(pairs[:, 0], pairs[:, 1]) >= _AUDIBLE_JND]
