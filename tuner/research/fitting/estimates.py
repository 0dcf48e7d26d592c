"""States a fitted population in the features' own units, and only as far as it can be known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
from scipy.special import stdtrit

from tuner.arrays import Floats, Integers
from tuner.inference.hierarchy.standard_errors import Uncertainty
from tuner.inference.mixture import Mixture
from tuner.readers.observations.table import in_words
from tuner.research.basis import WeightBasis

_MOST_NAMES = 12
_VAGUE_LOG_SPREAD_SE = 0.3
"""Past this, the 95% interval of the spread between people spans more than a factor of three."""
_VAGUE_SHARE_OF_PRIOR_SD = 1 / 3

Weight = dict[str, float | None]


class ListenerType(TypedDict):
    share: float
    weights: dict[str, Weight]


@dataclass(frozen=True, eq=False)
class Estimates:
    """The fitted weights are the basis's coordinates, and then perhaps a tie's or an offset's."""

    features: Sequence[str]
    people: Sequence[str]
    basis: WeightBasis
    prior: Mixture
    posteriors: Mixture
    uncertainty: Uncertainty
    personal: Floats
    """This is 1 for a feature whose weight can differ visibly between people, and otherwise NaN."""
    unit: float = 1.0
    """A fitted utility of 1 is worth this much in the answers' own units."""

    @property
    def weights(self) -> dict[str, Weight]:
        """Each mean over all types, its standard error and 95% interval, and the people's SD."""
        mean, se = self._readout @ self.prior.mean, self._sds(self.uncertainty.mean_covariance)
        reach = se * stdtrit(len(self.people) - 1 or np.inf, 0.975)
        sd = self._between_people(self.prior.covariance)
        return self._by_feature(mean=mean, se=se, low=mean - reach, high=mean + reach, sd=sd)

    @property
    def types(self) -> list[ListenerType]:
        """Each listener type's share and weights, with the commonest first."""
        prior = self.prior.select_types(self._order)
        return [
            ListenerType(
                share=float(share),
                weights=self._by_feature(
                    mean=self._readout @ mean, sd=self._between_people(covariance)
                ),
            )
            for share, mean, covariance in zip(
                prior.shares, prior.means, prior.covariances, strict=True
            )
        ]

    @property
    def personal_weights(self) -> Floats:
        """Each person's posterior mean: (people, features)."""
        return np.asarray(self.posteriors.mean @ self._readout.T)

    @property
    def memberships(self) -> Floats:
        """Each person's probability of being of each type, in the order of ``types``."""
        return np.asarray(self.posteriors.shares[:, self._order])

    def notes(self) -> Iterator[str]:
        """Yields a sentence for each thing that these answers cannot show."""
        for members in self.basis.contrasts:
            yield (
                f"Only differences between {self._names(members)} can be known, so each is given "
                "as its difference from their average."
            )
        for members in self.basis.tangled:
            yield (
                f"The weights of {self._names(members)} cannot be told apart, because some are "
                "combinations of the others. Name fewer of them with --features."
            )
        if len(self.basis.constant):
            yield f"A feature that never varies has no weight: {self._names(self.basis.constant)}."
        errors = self._sds(self.uncertainty.mean_covariance)
        unaided = self._sds(self.uncertainty.unaided_covariance)
        if len(vague := np.flatnonzero(errors > _VAGUE_SHARE_OF_PRIOR_SD * unaided)):
            yield f"The answers say so little about {self._names(vague)} that the prior shows."
        if len(self.people) == 1:
            yield "These are one person’s weights, so they say nothing of other people."
        elif self.uncertainty.log_spread_se > _VAGUE_LOG_SPREAD_SE:
            yield "These answers hardly show how much people differ, if at all. The SDs are rough."

    @cached_property
    def _readout(self) -> Floats:
        readout = self.unit * self.basis.readout
        return np.pad(readout, [(0, 0), (0, len(self.prior.mean) - readout.shape[1])])

    @property
    def _order(self) -> Integers:
        return np.argsort(-self.prior.shares, kind="stable")

    def _sds(self, covariance: Floats) -> Floats:
        return np.asarray(np.sqrt((self._readout @ covariance * self._readout).sum(axis=1)))

    def _between_people(self, covariance: Floats) -> Floats:
        return self._sds(covariance) * (self.personal if len(self.people) > 1 else np.nan)

    def _by_feature(self, **columns: Floats) -> dict[str, Weight]:
        return {
            name: {key: known(values[at]) for key, values in columns.items()}
            for at, name in enumerate(self.features)
        }

    def _names(self, members: Integers) -> str:
        names = [self.features[at] for at in members]
        if len(names) > _MOST_NAMES:
            names[_MOST_NAMES - 2 :] = [f"{len(names) - _MOST_NAMES + 2} more"]
        return in_words(names)


def known(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
