"""A simulated patient, who drives the same runner as a real one."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Self

import numpy as np

from tuner.app import planning, review
from tuner.app.running.runner import Runner
from tuner.app.running.view import SessionView, Stage
from tuner.app.safeguards import Safeguards
from tuner.app.station.connection import Connection, today
from tuner.app.station.settings import Station
from tuner.app.stimuli import stimuli_of
from tuner.audio.playback.player import Player, SilentPlayer
from tuner.devices.delivery import Delivery
from tuner.devices.device import Device, Setting
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.coupling import Coupling
from tuner.hearing.audiology.standard_audiograms import standard_audiogram
from tuner.hearing.safety.calibration import REFERENCE_HZ, Calibration
from tuner.learning.answers import Answer
from tuner.learning.model import Model
from tuner.learning.population.prior import Population
from tuner.learning.population.starter import starter_population
from tuner.learning.search import Search
from tuner.reports.visit import VisitReport
from tuner.session.setup import AidSetup, PopulationOrigin, Setup
from tuner.session.state import Session
from tuner.session.visits.goal import Goal, GoalKind
from tuner.session.visits.next_goal import apart_db
from tuner.simulation.listeners import (
    TWO_TYPE_CLINIC,
    WAVERING_COHORT,
    CohortListener,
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
    audiogram=standard_audiogram(right="N2", left="N3"),
    chosen_couplings=dict.fromkeys(Ear),
    simulated=True,
)
SCENE_SD_DB = 2.5
"""A simulated patient's ideal for each programme lies about this far from their usual one."""
_COMFORTABLE_DBFS = -42
_NOMINAL_READING_DB_SPL = 95

Action = Callable[[Runner, Event], None]


def nominal_calibration(output_name: str) -> Calibration:
    return Calibration(
        output_name=output_name,
        earphone="Simulated HDA 200",
        coupler="no coupler",
        system_volume="nominal",
        date=today(),
        readings_db_spl={ear: {REFERENCE_HZ: _NOMINAL_READING_DB_SPL} for ear in Ear},
    )


def nominal_connection() -> Connection:
    """Return an imagined output, calibrated today, for sessions that play no sound."""
    calibration = nominal_calibration(SilentPlayer().connect(None))
    return Connection(calibration.output_name, Station(calibrations=(calibration,)), worn=False)


def silent_start(setup: Setup, population: Population | None = None) -> tuple[Session, Search]:
    """Start a session on bundled sounds and the nominal output, without storing it."""
    stimuli, device = stimuli_of(setup, None), AidSetup.of(setup).device
    conditions = planning.conditions(
        stimuli, setup, nominal_connection(), Safeguards.assumed(setup)
    )
    session = Session.replay([planning.beginning(stimuli, setup, conditions, PopulationOrigin())])
    return session, stimuli.search(
        setup, conditions, Model(population or starter_population(device))
    )


def usual_code(seed: int) -> str:
    return f"SIMULATED-{seed}"


def simulated_patient(store: Store, code: str) -> Patient | None:
    """Give the simulated patient with this code, if there is one. A real patient's is refused."""
    patient = store.patient(code)
    if patient and not (
        patient.hearing.simulated and all(each.simulated for each in store.summaries(patient))
    ):
        raise InputError(f"{patient.code} is a real patient: give a simulated one another code")
    return patient


def apply_all(store: Store, visit: VisitReport) -> None:
    """Apply every change that a visit recommends, in the order of its goals."""
    for report in visit.reports:
        if report.stands and report.description.changes:
            review.apply(store, report.stored.id)


def coupled(coupling: Coupling | None) -> Hearing:
    """Give the usual simulated patient's hearing, with this coupling in both ears."""
    return revised(HEARING, chosen_couplings=dict.fromkeys(Ear, coupling))


@dataclass(frozen=True)
class SimulatedPatient:
    hearing: Hearing
    setup: Setup
    listener: Listener
    later_listeners: tuple[Listener, ...] = ()
    """These are the same person in the scene of each later goal."""
    wants_from_start: bool = False

    @classmethod
    def of(
        cls,
        kind: str,
        seed: int,
        clip_s: float | None = None,
        device: Device | None = None,
        hearing: Hearing = HEARING,
    ) -> Self:
        setup = planning.aid_setup(hearing, device)
        material = revised(setup.material, clip_s=clip_s)
        setup = revised(setup, seed=seed, simulated=True, material=material)
        return cls(hearing, setup, LISTENERS[kind](AidSetup.of(setup).device, seed))

    @classmethod
    def on_visit(
        cls,
        kind: str,
        seed: int,
        goals: Sequence[Goal],
        clip_s: float | None = None,
        hearing: Hearing = HEARING,
    ) -> Self:
        goals = [revised(each, material=revised(each.material, clip_s=clip_s)) for each in goals]
        setup = revised(planning.visit_setup(hearing, goals), seed=seed, simulated=True)
        first, *later = listeners = [LISTENERS[kind](goal.device, seed) for goal in goals]
        for place, (goal, listener) in enumerate(zip(goals, listeners, strict=True)):
            ideal_sd = SCENE_SD_DB * (goal.kind is GoalKind.PROGRAMME)
            listener.change_scene(ideal_sd, np.random.default_rng([seed, 2, place]))
        return cls(hearing, setup, first, tuple(later))

    def wanting(self, ideal: Setting) -> Self:
        """Give this patient one wish: for this change from the start of each goal."""
        for listener in (self.listener, *self.later_listeners):
            if isinstance(listener, CohortListener):
                listener.want(ideal)
        return replace(self, wants_from_start=True)

    def choose(self, session: Session) -> Answer:
        """Answer the pending trial. An earlier result moves the start, but not the ideal."""
        delivery, visit = session.delivery, session.setup.visit
        within = session.conditions.fitting_range
        assert session.pending
        assert isinstance(delivery, Delivery)
        origin = within.reference if within else session.setup.compared.worn
        moved = delivery.nearest(apart_db(delivery.start, origin)) * (not self.wants_from_start)
        vectors = map(delivery.device.vector, delivery.as_heard(session.pending.options))
        listener = (self.listener, *self.later_listeners)[visit.place if visit else 0]
        return listener.choose(tuple(delivery.device.named(each + moved) for each in vectors))

    def enrol(self, store: Store, code: str = "") -> Patient:
        """Put this patient's hearing on record, under a code that no real patient has."""
        code = code or usual_code(self.setup.seed)
        if known := simulated_patient(store, code):
            store.save_patient(known := replace(known, hearing=self.hearing))
        return known or store.add_patient(code, self.hearing)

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

    def visit(self, store: Store, player: Player, code: str = "", calibrated: bool = False) -> str:
        """Enrol, sit the whole visit, and give its first session's id.

        A nominal calibration serves this visit alone. Sounds are lowered if they need headroom.
        """
        setup = revised(self.setup, precautions=revised(self.setup.precautions, tone_alone=True))
        with tempfile.TemporaryDirectory() as scratch:
            station = Station.load(store.folder)
            if calibrated:
                nominal = nominal_calibration(player.connect(station.output_name))
                station = station.calibrated(nominal, player.route())
            station.save(Path(scratch))
            runner = Runner.start(store, self.enrol(store, code), setup, player, Path(scratch))
            self.sit(runner)
        return runner.view.stored.id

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
