"""A simulated patient, who drives the same runner as a real one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Self

import numpy as np

from tuner.app import planning
from tuner.app.running.runner import Runner
from tuner.app.running.view import SessionView, Stage
from tuner.app.station.connection import Connection, today
from tuner.app.station.settings import Station
from tuner.app.stimuli import stimuli_of
from tuner.audio.playback.player import SilentPlayer
from tuner.devices.device import Device
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.coupling import Coupling
from tuner.hearing.audiology.standard_audiograms import standard_audiogram
from tuner.hearing.safety.calibration import REFERENCE_HZ, Calibration
from tuner.learning.answers import Answer
from tuner.learning.population.prior import Population
from tuner.learning.population.starter import starter_population
from tuner.learning.search import Search
from tuner.session.setup import AidSetup, PopulationOrigin, Setup
from tuner.session.state import Session
from tuner.session.visits.goal import Goal, GoalKind
from tuner.session.visits.next_goal import apart_db
from tuner.simulation.listeners import (
    TWO_TYPE_CLINIC,
    WAVERING_COHORT,
    Listener,
    cohort_listener,
    guessing_listener,
)
from tuner.storage.patient import Hearing, Patient
from tuner.storage.store import Store
from tuner.validation import revised

LISTENERS: dict[str, Callable[[Device, int], Listener]] = {
    "typical": cohort_listener,
    "wavering": partial(cohort_listener, cohort=WAVERING_COHORT),
    "two-type": partial(cohort_listener, cohort=TWO_TYPE_CLINIC),
    "guessing": lambda _, seed: guessing_listener(seed),
}
HEARING = Hearing(
    audiogram=standard_audiogram(right="N2", left="N3"), chosen_couplings=dict.fromkeys(Ear)
)
SCENE_SD_DB = 2.5
"""A simulated patient's ideal for each programme lies about this far from their usual one."""
_COMFORTABLE_DBFS = -42
_NOMINAL_READING_DB_SPL = 95

Action = Callable[[Runner, Event], None]


def nominal_connection() -> Connection:
    """Return an imagined output, calibrated today, for sessions that play no sound."""
    calibration = Calibration(
        output_name=SilentPlayer().connect(None),
        earphone="Simulated earphones",
        coupler="no coupler",
        system_volume="nominal",
        date=today(),
        readings_db_spl={ear: {REFERENCE_HZ: _NOMINAL_READING_DB_SPL} for ear in Ear},
    )
    return Connection(calibration.output_name, Station(calibrations=(calibration,)), worn=False)


def silent_start(setup: Setup, population: Population | None = None) -> tuple[Session, Search]:
    """Start a session on bundled sounds and the nominal output, without storing it."""
    stimuli, device = stimuli_of(setup, None), AidSetup.of(setup).device
    conditions = planning.conditions(stimuli, setup, nominal_connection())
    session = Session.replay([planning.beginning(stimuli, setup, conditions, PopulationOrigin())])
    return session, stimuli.search(setup, conditions, population or starter_population(device))


@dataclass(frozen=True)
class SimulatedPatient:
    setup: Setup
    listener: Listener
    later_listeners: tuple[Listener, ...] = ()
    """These are the same person in the scene of each later goal."""

    @classmethod
    def of(
        cls,
        kind: str,
        seed: int,
        clip_s: float | None = None,
        device: Device | None = None,
        coupling: Coupling | None = None,
    ) -> Self:
        setup = planning.aid_setup(
            revised(HEARING, chosen_couplings=dict.fromkeys(Ear, coupling)), device
        )
        material = revised(setup.material, clip_s=clip_s)
        setup = revised(setup, seed=seed, simulated=True, material=material)
        return cls(setup, LISTENERS[kind](AidSetup.of(setup).device, seed))

    @classmethod
    def on_visit(
        cls,
        kind: str,
        seed: int,
        goals: Sequence[Goal],
        clip_s: float | None = None,
        coupling: Coupling | None = None,
    ) -> Self:
        goals = [revised(each, material=revised(each.material, clip_s=clip_s)) for each in goals]
        hearing = revised(HEARING, chosen_couplings=dict.fromkeys(Ear, coupling))
        setup = revised(planning.visit_setup(hearing, goals), seed=seed, simulated=True)
        first, *later = listeners = [LISTENERS[kind](goal.device, seed) for goal in goals]
        for place, (goal, listener) in enumerate(zip(goals, listeners, strict=True)):
            ideal_sd = SCENE_SD_DB * (goal.kind is GoalKind.PROGRAMME)
            listener.change_scene(ideal_sd, np.random.default_rng([seed, 2, place]))
        return cls(setup, first, tuple(later))

    def choose(self, session: Session) -> Answer:
        """Answer the pending trial. A complaint moves the start, but not the patient's ideal."""
        assert session.pending
        setup, options = session.setup, session.setup.compared.heard(session.pending.options)
        if not (setup.visit and setup.visit.place):
            return self.listener.choose(tuple(options))
        aid = AidSetup.of(setup)
        moved = aid.delivery.nearest(apart_db(aid.start, aid.worn))
        vectors = (aid.device.vector(option) + moved for option in options)
        return self.later_listeners[setup.visit.place - 1].choose(
            tuple(map(aid.device.named, vectors))
        )

    def enrol(self, store: Store) -> Patient:
        code = f"SIMULATED-{self.setup.seed}"
        couplings = {ear: self.setup.compared.start.couplings.get(ear) for ear in Ear}
        hearing = revised(HEARING, chosen_couplings=couplings)
        return store.patient(code) or store.add_patient(code, hearing)

    def reaction(self, view: SessionView) -> Action | None:
        """Return what this patient does on seeing the view, if anything."""
        if view.may_accept_level and (view.level_dbfs or 0) >= _COMFORTABLE_DBFS:
            return Runner.accept_level
        if view.stage in (Stage.INTRODUCTION, Stage.BREAK) and not view.busy:
            return Runner.go_on
        if view.may_answer and not view.busy and view.session.pending:
            answer = self.choose(view.session)
            return lambda runner, stop: runner.answer(view.turn, answer, stop)
        return None

    def sit(self, runner: Runner) -> None:
        """Go through the whole visit, on this thread."""
        stop = Event()
        actions: list[Action] = [Runner.go_on]

        def react(view: SessionView) -> None:
            if not actions and (action := self.reaction(view)):
                actions.append(action)
                stop.set()

        runner.observer = react
        while actions and runner.view.stage is not Stage.DONE:
            stop.clear()
            actions.pop()(runner, stop)
        if following := runner.next_goal():
            self.sit(following)
