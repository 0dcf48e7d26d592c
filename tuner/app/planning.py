"""This module turns a patient's record and the audiologist's choices into a session's start."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tuner.app.history import SafeguardsReader
from tuner.app.kinds import starter_of
from tuner.app.library.wording import load_wording
from tuner.app.population import clinic
from tuner.app.population.clinic import TrainingSet
from tuner.app.safeguards import Safeguards
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.connection import Connection
from tuner.app.stimuli import require_agreed, stimuli_of
from tuner.audio.stimuli.protocol import Stimuli
from tuner.audio.stimuli.sounds import bundled_materials
from tuner.devices.device import DEFAULT_DEVICE, Device, load_device
from tuner.devices.recording_set import RecordingSet
from tuner.errors import AudioError, InputError, TunerError, naming
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.safety.fitting_range import TOO_LOUD_STEP_DB
from tuner.hearing.safety.headroom import Precautions
from tuner.learning.learner import MODEL_VERSION
from tuner.learning.model import Model
from tuner.learning.search import Search
from tuner.session import events as ev
from tuner.session.material import SWING_DB, Material
from tuner.session.setup import (
    AidSetup,
    Compared,
    Conditions,
    PopulationOrigin,
    RecordingsSetup,
    Setup,
)
from tuner.session.visits.goal import MOST_GOALS, Goal, GoalKind, PlaceInVisit
from tuner.storage.patient import Hearing, Patient
from tuner.storage.populations import FittedPopulation
from tuner.storage.store import Store, StoredSession
from tuner.validation import revised
from tuner.version import __version__


def aid_setup(
    hearing: Hearing, device: Device | None = None, material: Material | None = None
) -> Setup:
    """Set up a device on the patient's starting fit. The default is the bundled aid on speech."""
    device, material = device or load_device(DEFAULT_DEVICE), material or bundled_materials()[0]
    compared = AidSetup(device=device, audiogram=hearing.audiogram, start=hearing.starting_fit())
    swung = revised(material, swing_db=SWING_DB * device.depends_on_level)
    return _setup(hearing, compared.on(device), swung)


def visit_setup(hearing: Hearing, goals: Sequence[Goal]) -> Setup:
    """Set up the first of these goals, with the rest queued behind it."""
    if not 1 <= len(goals) <= MOST_GOALS:
        raise InputError(f"A visit has from 1 to {MOST_GOALS} goals, and this has {len(goals)}")
    if len({goal.name for goal in goals}) < len(goals):
        raise InputError("A visit can have each goal only once")
    if any(each.device.processor and each.device.processor.amplifies for each in goals):
        raise InputError("A processor that amplifies replaces the fit, so run it without a goal")
    own = {name: hearing.starting_fit(name) for name in hearing.programmes}
    goal, *later_goals = (
        revised(each, own_fit=own.get(each.name)) if each.kind is GoalKind.PROGRAMME else each
        for each in goals
    )
    everyday = hearing.starting_fit() if own else None
    place = PlaceInVisit(goal=goal, later_goals=later_goals, everyday=everyday)
    return aid_setup(hearing).for_goal(place)


def recordings_setup(
    hearing: Hearing, recordings: RecordingSet, present: int, amplified: bool
) -> Setup:
    fit = hearing.starting_fit()
    compared = RecordingsSetup(
        subject=recordings,
        present=present,
        audiogram=hearing.audiogram,
        start=fit if amplified else fit.unaided(),
    )
    material = Material(
        sound_type="Through the starting fit" if amplified else "As recorded",
        label=recordings.title,
        excerpts=recordings.candidates[present].clips,
    )
    return _setup(hearing, compared, material)


def equally_loud(setup: Setup) -> Setup:
    """Match a recording set's loudness. Such sessions have a population of their own."""
    return revised(
        setup,
        compared=revised(RecordingsSetup.of(setup), match_loudness=True),
        material=revised(setup.material, sound_type=f"{setup.material.sound_type}, equally loud"),
    )


def for_findings_only(setup: Setup) -> Setup:
    return revised(setup, compared=revised(AidSetup.of(setup), findings_only=True))


def from_safe_start(setup: Setup, safeguards: Safeguards) -> Setup:
    """Give the setup with its start inside the fitting range, which the worn fit may not be."""
    if setup.compared.findings_only:
        return setup
    compared = AidSetup.of(setup)
    within = safeguards.fitting_range(compared.worn)
    softer = compared.start.changed(dict.fromkeys(Ear, np.array(-TOO_LOUD_STEP_DB)))
    ear = setup.visit.goal.ear if setup.visit else None
    worn = compared.worn.of_ear(ear) if ear else compared.worn
    starts = (within.brought_in(compared.start), worn, softer)
    start = next((each for each in starts if not within.passed(each)), compared.start)
    return revised(setup, compared=compared.with_start(start))


def conditions(
    stimuli: Stimuli, setup: Setup, connection: Connection, safeguards: Safeguards
) -> Conditions:
    """Work out a session's conditions on this output, even if there is too little headroom."""
    calibration = connection.calibration
    safeguards.require_limit_known(setup, calibration is not None)
    visit = setup.visit.first_session if setup.visit else None
    safeguards.require_still_worn(setup.compared.worn, visit)
    safeguards.require_dose_left()
    ceiling_db_spl = connection.station.ceiling_db_spl
    headroom = safeguards.headroom(setup, stimuli.forecast, calibration, ceiling_db_spl)
    # A simulated listener answers from the settings, so it needs no calibration.
    at_own_level = (calibration or setup.simulated) and not headroom.lowered_db
    if setup.needs_real_level and not at_own_level:
        unlowered = "leave it out, or raise this patient’s ceiling if that sets the limit"
        remedy = unlowered if calibration else "calibrate the output"
        raise InputError(f"This goal needs its sound at its real level: {remedy}")
    levels = Conditions(
        headroom=headroom,
        earlier_dose=safeguards.weekly_dose,
        station_ceiling_db_spl=ceiling_db_spl,
    )
    return for_advice(levels, stimuli, setup, safeguards)


def for_advice(
    planned: Conditions, stimuli: Stimuli, setup: Setup, safeguards: Safeguards
) -> Conditions:
    """Give the conditions with what makes a result fit to wear: its range, and its loudness."""
    compared = setup.compared
    matched = not (planned.at_real_level or setup.needs_real_level)
    return revised(
        planned,
        untuned=stimuli.untuned(planned.headroom.lowered_db, matched),
        loudness=stimuli.loudness if matched else None,
        spectra=stimuli.spectra,
        fitting_range=None if compared.findings_only else safeguards.fitting_range(compared.worn),
    )


def search(
    stimuli: Stimuli, setup: Setup, planned: Conditions, fitted: FittedPopulation | None = None
) -> Search:
    population = clinic.opened(fitted) if fitted else starter_of(setup.compared.subject)
    return stimuli.search(setup, planned, Model(population.given(setup.compared.traits)))


def beginning(
    stimuli: Stimuli,
    setup: Setup,
    planned: Conditions,
    origin: PopulationOrigin,
    fitted: FittedPopulation | None = None,
) -> ev.Started:
    """Give a session's first event, or raise ``InputError`` if the session could not be run."""
    planned.headroom.require_room()
    limits, unranged = planned.headroom.limits, revised(planned, fitting_range=None)
    state = search(stimuli, setup, planned, fitted).after([], limits)
    # A goal that the fitting range alone has used up begins, so that its result can say so.
    if not (state.pair or search(stimuli, setup, unranged, fitted).after([], limits).pair):
        raise InputError(
            "No two options that may be played sound different: "
            "widen a control’s range, or leave more headroom under the limit"
        )
    return ev.Started(
        setup=setup,
        conditions=planned,
        population=origin,
        estimate=setup.to_check or state.estimate,
        model_version=MODEL_VERSION,
        tuner_version=__version__,
    )


def _setup(hearing: Hearing, compared: Compared, material: Material) -> Setup:
    return Setup(
        compared=compared,
        material=material,
        question=next(iter(load_wording().questions)),
        graded=True,
        seed=secrets.randbits(31),
        precautions=Precautions(intolerant=hearing.intolerant),
    )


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
            require_agreed(setup, store.library_store)
            setup = from_safe_start(setup, safeguards)
            stimuli = stimuli_of(setup, store.library_store)
            planned = conditions(stimuli, setup, connection, safeguards)
        except TunerError as error:
            return cls(patient, setup, training_set, safeguards, error)
        return cls(patient, setup, training_set, safeguards, planned)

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
        started = beginning(stimuli, setup, self.conditions, origin, fitted)
        return store.start(self.patient, started, fitted)
