"""A summary holds what the Population page shows of one population."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tuner.app.kinds import kind_of
from tuner.app.population import clinic
from tuner.arrays import Floats, Integers
from tuner.devices.device import Device
from tuner.learning.population.profiles import Profiles
from tuner.learning.population.topic import Topic
from tuner.reports import phrases
from tuner.reports.trends import findings
from tuner.session.setup import PopulationOrigin
from tuner.storage.store import Store


@dataclass(frozen=True, eq=False)
class PopulationSummary:
    topic: Topic
    origin: PopulationOrigin
    types: Profiles
    shares: Floats
    """These are the learned types' shares, the largest first. The starter has the rest."""
    members: Floats
    nearest_types: Integers
    findings: list[str]

    @classmethod
    def of(cls, store: Store, training_set: clinic.TrainingSet) -> Self | None:
        """Summarise a training set's population, or give ``None`` if there is only a starter."""
        if not (fitted := training_set.fitted(store)):
            return None
        topic, population = training_set.topic, clinic.opened(fitted)
        order = np.argsort(-population.prior.shares[: population.learned_types])
        everyone = np.concatenate([population.prior.means[order], population.members])
        profiles = kind_of(topic.subject).profiles(topic.subject, population, everyone)
        types, members = np.split(profiles.values, [len(order)])
        return cls(
            topic,
            training_set.origin,
            Profiles(profiles.columns, profiles.axis, types),
            population.prior.shares[order],
            members,
            np.linalg.norm(members[:, None] - types, axis=-1).argmin(axis=1),
            findings(topic.subject, population.trends) if isinstance(topic.subject, Device) else [],
        )

    @property
    def summary(self) -> str:
        source = f"Learned from {phrases.population(self.origin, self.topic.simulated)}."
        return " ".join([source, *self.findings])
