"""The clinic's own populations are fitted from the stored answers, and cached in the store."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Self

import numpy as np

from tuner.app.kinds import kind_of, starter_of
from tuner.app.library.catalogue import Library
from tuner.app.population.file import MOST_MB, PopulationFile
from tuner.errors import InputError, StoreError, naming, require_not_cancelled
from tuner.learning.answers import AnsweredPair
from tuner.learning.learner import MODEL_VERSION
from tuner.learning.model import Model
from tuner.learning.population import savings
from tuner.learning.population.prior import Population
from tuner.learning.population.topic import Topic, digest
from tuner.learning.population.trends import Person
from tuner.learning.search import SearchState
from tuner.readers.files import read_bytes
from tuner.session.protocol import MOST_PAIRS
from tuner.session.setup import PopulationOrigin
from tuner.storage.patient import Patient
from tuner.storage.populations import FittedPopulation, TrainingSession
from tuner.storage.store import Store

FEWEST_TO_EXPORT = 10
_FEWEST_IN_A_TYPE = 3
"""A smaller type would come close to describing one person, so it is not exported."""


@dataclass(frozen=True)
class TrainingSet:
    """This is all that one topic's population is fitted from, at one moment."""

    topic: Topic
    training_sessions: list[TrainingSession]
    imported: str | None

    @classmethod
    def of(cls, store: Store, topic: Topic, without: Patient | None = None) -> Self:
        sessions = store.populations.training_sessions(topic)
        others = [each for each in sessions if not (without and each.patient == without.id)]
        return cls(topic, others, store.populations.imported(topic))

    @property
    def digest(self) -> str:
        sessions = [(each.session, each.consented) for each in self.training_sessions]
        return digest(MODEL_VERSION, self.topic.key, sessions, self.imported)

    @property
    def origin(self) -> PopulationOrigin:
        if not (self.training_sessions or self.imported):
            return PopulationOrigin()
        imported = PopulationFile.read(self.imported).people if self.imported else 0
        return PopulationOrigin(
            digest=self.digest, members=len(self.training_sessions), imported_people=imported
        )

    def fitted(self, store: Store) -> FittedPopulation | None:
        """Give the population's fit, cached if possible, or ``None`` if there is only a starter."""
        if not (self.training_sessions or self.imported):
            return None
        if cached := self._usable_cache(store):
            return cached
        population = self._pooled(*self._base_and_people())
        patients = (each.patient for each in self.training_sessions)
        members = dict(zip(patients, population.members.tolist(), strict=True))
        body = PopulationFile.of(self.topic, population).model_dump_json()
        return FittedPopulation(self.digest, body, members)

    def rehearsals(self, stop: Event) -> Iterator[savings.Rehearsal]:
        """Yield the sessions of the latest patients' stand-ins, or none if there are too few."""
        if len(self.training_sessions) < savings.FOLDS:
            return
        base, people = self._base_and_people()
        subject = self.topic.subject

        def search(model: Model, seed: int) -> savings.StateAfter:
            state_after = kind_of(subject).silent_search(subject, model, seed)

            def unless_stopped(answers: Sequence[AnsweredPair]) -> SearchState:
                require_not_cancelled(stop)
                return state_after(answers)

            return unless_stopped

        yield from savings.rehearsals(partial(self._pooled, base), base, people, search, MOST_PAIRS)

    def _usable_cache(self, store: Store) -> FittedPopulation | None:
        """Give the cached fit. One that cannot be read counts as missing, so it is made again."""
        with suppress(StoreError):
            if cached := store.populations.cached(self.digest):
                opened(cached)
                return cached
        return None

    def _pooled(self, base: Model, people: Sequence[Person]) -> Population:
        return kind_of(self.topic.subject).pooled(self.topic.subject, base, people)

    def _base_and_people(self) -> tuple[Model, list[Person]]:
        if self.imported:
            base = Model(PopulationFile.read(self.imported).population())
        else:
            base = Model(starter_of(self.topic.subject))
        return base, [each.person for each in self.training_sessions]


def opened(cached: FittedPopulation) -> Population:
    try:
        return PopulationFile.read(cached.body).population(np.array(list(cached.members.values())))
    except ValueError as error:
        raise StoreError(
            "The population that this session began with cannot be read: start a new session"
        ) from error


def refit(store: Store, stop: Event) -> None:
    """Bring the cache up to date, so that the next session need not wait for it."""
    current = [TrainingSet.of(store, topic) for topic in store.populations.topics()]
    store.populations.keep_only([training_set.digest for training_set in current])
    for training_set in current:
        if not stop.is_set() and (fitted := training_set.fitted(store)):
            store.populations.cache(fitted)


def exported(store: Store, topic: Topic, stop: Event) -> bytes:
    """Export a topic's mixture alone, with no answers, no members and no patient codes."""
    training_set = TrainingSet.of(store, topic)
    patients = len(training_set.training_sessions)
    if patients < FEWEST_TO_EXPORT or not (fitted := training_set.fitted(store)):
        raise InputError(
            f"An export needs {FEWEST_TO_EXPORT} of this clinic’s patients, so that none can be "
            f"recognised in it, and this population has {patients}"
        )
    require_not_cancelled(stop)
    whole = opened(fitted)
    types = np.arange(len(whole.prior.shares))
    people = whole.prior.shares * whole.people
    too_small = (types < whole.learned_types) & (people < _FEWEST_IN_A_TYPE)
    shared = replace(
        whole,
        prior=whole.prior.select_types(types[~too_small]),
        learned_types=whole.learned_types - int(too_small.sum()),
    )
    return PopulationFile.of(topic, shared).model_dump_json().encode()


def import_population(store: Store, path: Path, stop: Event) -> Topic:
    """Import a population, which replaces the starter and any earlier import for its topic."""
    with naming(path):
        file = PopulationFile.read(read_bytes(path, MOST_MB))
        subject = file.topic.subject
        known = {each.identity for each in Library(store.library_store).subjects()}
        if subject.identity not in known:
            raise InputError(
                f"was made for a different device (“{subject.title}”): add the very same device "
                "file or recording set on the Library page first"
            )
    require_not_cancelled(stop)
    store.populations.set_imported(file.topic, file.model_dump_json())
    return file.topic
