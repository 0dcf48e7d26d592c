"""A population holds what is known about a device's patients before the next one answers."""

from dataclasses import dataclass

import numpy as np

from tuner.arrays import Floats
from tuner.inference.criteria.vote import topped_up
from tuner.inference.mixture import Mixture
from tuner.learning.features import Basis

ORDER_SD = 0.3
"""This is a starter's standard deviation for the weight of being played first."""


@dataclass(frozen=True, eq=False)
class Population:
    """A population is a prior over weights, together with the basis that they refer to.

    There is a weight for each of the basis's features, and a last one for being played first.
    """

    controls: tuple[str, ...]
    basis: Basis
    prior: Mixture
    members: Floats
    """These are the weights of earlier patients, as (members, weights)."""
    people: int = 0
    """The prior was learned from this many people. Those of an import are not members."""
    learned_types: int = 0
    """This many of the types were learned from people. They come before the starter's types."""

    @property
    def broad(self) -> Mixture:
        """Give the part of the prior that comes from the starter."""
        return self.prior.select_types(slice(self.learned_types, None))

    def committee(self, rng: np.random.Generator) -> Floats:
        return topped_up(self.members, self.prior, rng)

    def differences(self, pairs: Floats) -> Floats:
        """Give the feature differences of pairs (n, 2, controls), with a 1 for playing order."""
        features = self.basis.features(pairs)
        return np.column_stack([features[:, 0] - features[:, 1], np.ones(len(pairs))])

    def unordered_features(self, vectors: Floats) -> Floats:
        """Give the features of vectors (..., controls), with a 0 so that order has no effect."""
        features = self.basis.features(vectors)
        never_first = np.zeros((*features.shape[:-1], 1), dtype=features.dtype)
        return np.concatenate([features, never_first], axis=-1)
