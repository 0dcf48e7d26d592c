"""A plan says what a session would be like. The screen shows it, and the session starts from it."""

from dataclasses import dataclass
from typing import Self

from tuner.app import planning
from tuner.app.history import SafeguardsReader
from tuner.app.population.clinic import TrainingSet
from tuner.app.safeguards import Safeguards
from tuner.app.station.audio_output import AudioOutput
from tuner.app.stimuli import stimuli_of
from tuner.errors import AudioError, TunerError, naming
from tuner.session.setup import Conditions, Setup
from tuner.session.visits.goal import PlaceInVisit
from tuner.storage.patient import Patient
from tuner.storage.store import Store, StoredSession


@dataclass(frozen=True)
class SessionPlan:
    patient: Patient
    setup: Setup
    training_set: TrainingSet
    safeguards: Safeguards
    conditions: Conditions | TunerError
    """These are the session's conditions or, if no session is possible, the reason why."""

    @classmethod
    def of(cls, store: Store, patient: Patient, setup: Setup, audio_output: AudioOutput) -> Self:
        training_set = TrainingSet.of(store, setup.topic, without=patient)
        safeguards = SafeguardsReader(store).of_patient(patient)
        try:
            connection = audio_output.connect()
            if connection.fault:
                raise AudioError(connection.fault)
            setup = planning.from_safe_start(setup, safeguards)
            stimuli = stimuli_of(setup, store.library_store)
            conditions = planning.conditions(stimuli, setup, connection, safeguards)
        except TunerError as error:
            return cls(patient, setup, training_set, safeguards, error)
        return cls(patient, setup, training_set, safeguards, conditions)

    @classmethod
    def of_each_goal(
        cls, store: Store, patient: Patient, setup: Setup, audio_output: AudioOutput
    ) -> list[Self]:
        """Plan the first session, then each later goal as it would be from the same start."""
        setups = [setup]
        for goal in setup.visit.later_goals if setup.visit else ():
            setups.append(setup.for_goal(PlaceInVisit(goal=goal)))
        return [cls.of(store, patient, each, audio_output) for each in setups]

    def require_possible(self) -> None:
        """Raise the reason why this goal could not be run, under the goal's title."""
        with naming(self.setup.title):
            if isinstance(self.conditions, TunerError):
                raise self.conditions
            self.conditions.headroom.require_room()

    def begin(self, store: Store) -> StoredSession:
        """Store the new session, unless it could not be heard."""
        if isinstance(self.conditions, TunerError):
            raise self.conditions
        setup = self.setup
        stimuli, fitted = stimuli_of(setup, store.library_store), self.training_set.fitted(store)
        origin = self.training_set.origin
        started = planning.beginning(stimuli, setup, self.conditions, origin, fitted)
        return store.start(self.patient, started, fitted)
