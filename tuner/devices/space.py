"""The settings that may be played, and a search for the best that never lists them all."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats, batches
from tuner.devices.device import Device

Playable = Callable[[NDArray[np.float64]], NDArray[np.bool_]]
"""A function that says which vectors (n, controls) the patient's limit allows.

It must allow at least one of the device's landmarks.
"""

_LANDMARKS = 1024
_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29)
_NARROWING = 0.7
_ALIKE_JND = 0.4


def spread_evenly(device: Device, count: int) -> Floats:
    """Return vectors (count, controls) that cover the controls' ranges evenly.

    They follow Richtmyer's sequence, which leaves smaller gaps than random points do.
    """
    strides = np.sqrt(_PRIMES[: device.size])
    fractions = (np.arange(1, count + 1)[:, None] * strides) % 1
    return np.asarray(device.minimum + fractions * (device.maximum - device.minimum))


def landmarks(device: Device) -> Floats:
    """Return the vectors (n, controls) from which a search begins.

    They lie on the step grid, cover the whole space, and include the starting fit.
    """
    everywhere = spread_evenly(device, _LANDMARKS)
    # A tight limit may leave nothing but the neighbourhood of the start.
    near_start = everywhere[: _LANDMARKS // 8] * np.linspace(0, 1, _LANDMARKS // 8)[:, None]
    return np.unique(device.snapped(np.concatenate([near_start, everywhere])), axis=0)


class Space:
    """The settings on a device's step grid that one patient's limit allows."""

    def __init__(
        self,
        device: Device,
        features: Callable[[Floats], Floats],
        playable: Playable | None,
        heard: Callable[[Floats], Floats] = lambda vectors: vectors,
    ) -> None:
        """``heard`` gives the vectors that the patient hears in place of those that are set."""
        self.device = device
        self.heard = heard
        self._features = features
        self._playable = playable
        on_grid = landmarks(device)
        self.landmarks = on_grid[self.allows(on_grid)]
        self._landmark_features = self.features(self.landmarks)

    def features(self, vectors: Floats) -> Floats:
        return self._features(self.heard(vectors))

    def distance_jnd(self, first: Floats, second: Floats) -> Floats:
        """Say how different vectors (..., controls) sound to this patient."""
        return self.device.distance_jnd(self.heard(first), self.heard(second))

    def plainest(self, vectors: Floats) -> Floats:
        """Replace vectors (n, controls) that ask for more than is delivered, where that is unheard.

        Beyond a coupling's floor or ceiling many settings sound alike. This names the modest one.
        """
        heard = self.heard(vectors)
        if heard is vectors:
            return vectors
        plain = self.device.snapped(heard)
        alike = self.device.distance_jnd(self.heard(plain), heard) < _ALIKE_JND
        return np.where((alike & self.allows(plain))[:, None], plain, vectors)

    def allows(self, vectors: Floats) -> NDArray[np.bool_]:
        """Return a mask of the vectors (..., controls) that may be played."""
        if self._playable is None:
            return np.ones(vectors.shape[:-1], dtype=bool)
        flat = vectors.reshape(-1, vectors.shape[-1]).astype(float)
        return np.reshape(self._playable(flat), vectors.shape[:-1])

    def best(self, weights: Floats, rng: np.random.Generator) -> Floats:
        """Return the playable vector of highest utility for each row of weights: (n, controls).

        Each row starts from its best landmark. In each round, every row proposes a random step from
        its best vector so far, and may adopt any row's proposal. Rows with similar weights
        therefore search the same region together.
        """
        weights = weights.astype(np.float32)
        best, utility = _best_by_utility(weights, self.landmarks, self._landmark_features)
        spans = self.device.maximum - self.device.minimum
        free_controls = int(np.count_nonzero(spans))
        reach = spans / 2 / _LANDMARKS ** (1 / max(free_controls, 1))
        for _ in range(max(free_controls - 1, 1)):
            steps = np.maximum(reach, self.device.steps / 2) * rng.standard_normal(best.shape)
            proposals = _distinct(self.device.snapped(best + steps))
            # A vector known to be playable is added, since the limit may forbid every proposal.
            proposals = np.concatenate([proposals[self.allows(proposals)], best[:1]])
            rivals, rival_utility = _best_by_utility(weights, proposals, self.features(proposals))
            best = np.where((rival_utility > utility)[:, None], rivals, best)
            utility = np.maximum(utility, rival_utility)
            reach *= _NARROWING
        return self.plainest(best)

    def best_landmarks(self, weights: Floats) -> Floats:
        """Give each row of weights its best landmark, as a quick stand-in for ``best``."""
        weights = weights.astype(np.float32)
        return _best_by_utility(weights, self.landmarks, self._landmark_features)[0]

    def central(self, cloud: Floats, weights: Floats) -> Floats:
        """Return the estimate, from the best vectors (n, controls) and the mean of some weights."""
        mean = cloud.mean(axis=0)
        on_grid = self.device.snapped(mean)
        if self.allows(on_grid):
            return on_grid
        return np.asarray(cloud[self.device.distance_jnd(cloud, mean).argmin()])


class ListedSpace(Space):
    """Only these vectors may be played. They need not lie on the step grid."""

    def __init__(
        self, device: Device, features: Callable[[Floats], Floats], listed: Floats
    ) -> None:
        super().__init__(device, features, None)
        self.landmarks, self._landmark_features = listed, features(listed)
        self._playable = lambda vectors: (vectors[:, None] == listed).all(axis=-1).any(axis=1)

    def best(self, weights: Floats, rng: np.random.Generator) -> Floats:
        return self.best_landmarks(weights)

    def central(self, cloud: Floats, weights: Floats) -> Floats:
        """Return the vector that is expected to be liked best."""
        return np.asarray(self.best_landmarks(weights[None])[0])


def _distinct(vectors: Floats) -> Floats:
    """Remove repeated rows, several times faster than ``np.unique`` does."""
    ordered = vectors[np.lexsort(vectors.T)]
    return np.asarray(ordered[np.append(True, np.diff(ordered, axis=0).any(axis=1))])


def _best_by_utility(weights: Floats, vectors: Floats, features: Floats) -> tuple[Floats, Floats]:
    """Return the vector of highest utility for each row of weights, and that utility."""
    columns = np.ascontiguousarray(features.T)
    chosen = np.concatenate([(each @ columns).argmax(axis=1) for each in batches(weights, columns)])
    return vectors[chosen], np.einsum("ij,ij->i", weights, features[chosen])
