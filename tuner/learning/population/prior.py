"""A population holds what is known about a device's patients before the next one answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from tuner.arrays import Floats
from tuner.devices.device import Device
from tuner.devices.recording_set import RecordingSet
from tuner.inference.criteria.vote import topped_up
from tuner.inference.mixture import Mixture
from tuner.learning.answers import AnsweredPair
from tuner.learning.features import Basis, QuirkBasis, ShiftedBasis, quirks
from tuner.learning.population.trends import Traits, Trend, offset

ORDER_SD = 0.3
"""This is a starter's standard deviation for the weight of being played first."""
_QUIRK_SD = 0.9
"""A listed candidate's utility strays this far from what its controls would make it."""


@dataclass(frozen=True, eq=False)
class Population:
    """A population is a prior over weights, together with the basis that they refer to.

    There is a weight for each of the basis's features, and a last one for being played first.
    """

    subject: Device | RecordingSet
    basis: Basis
    prior: Mixture
    members: Floats
    """These are the weights of earlier patients, as (members, weights)."""
    people: int = 0
    """The prior was learned from this many people. Those of an import are not members."""
    learned_types: int = 0
    """This many of the types were learned from people. They come before the starter's types."""
    trends: Mapping[str, Trend] = field(default_factory=dict)
    """The prior and the members are as they would be with average traits."""

    def given(self, traits: Traits) -> Self:
        """Give the population as it stands for a listener with these traits."""
        return replace(self, basis=ShiftedBasis(self.basis, offset(self.trends, traits)))

    def among(self, candidates: Floats) -> Self:
        """Give the population for a choice among a few settings (n, controls)."""
        own = _QUIRK_SD * quirks(len(candidates))
        before, prior = (own.shape[1], 0), self.prior
        covariances = np.pad(prior.covariances, ((0, 0), before, before))
        covariances[:, : own.shape[1], : own.shape[1]] = np.eye(own.shape[1])
        return replace(
            self,
            basis=QuirkBasis(self.basis, candidates, own),
            prior=Mixture(prior.shares, np.pad(prior.means, ((0, 0), before)), covariances),
            members=np.pad(self.members, ((0, 0), before)),
        )

    @property
    def broad(self) -> Mixture:
        """Give the part of the prior that comes from the starter."""
        return self.prior.select_types(slice(self.learned_types, None))

    def committee(self, rng: np.random.Generator) -> Floats:
        return topped_up(self.members, self.prior, rng)

    def pairs(self, answers: Sequence[AnsweredPair]) -> Floats:
        """Give the options of some answers, as (answers, 2, controls)."""
        vectors = [self.subject.vector(option) for each in answers for option in each.options]
        return np.reshape(vectors, (len(answers), 2, self.subject.size))

    def differences(self, pairs: Floats) -> Floats:
        """Give the feature differences of pairs (n, 2, controls), with a 1 for playing order."""
        features = self.basis.features(pairs)
        return np.column_stack([features[:, 0] - features[:, 1], np.ones(len(pairs))])

    def unordered_features(self, vectors: Floats) -> Floats:
        """Give the features of vectors (..., controls), with a 0 so that order has no effect."""
        features = self.basis.features(vectors)
        never_first = np.zeros((*features.shape[:-1], 1), dtype=features.dtype)
        return np.concatenate([features, never_first], axis=-1)
