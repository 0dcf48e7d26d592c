"""A seeded state machine takes a patient through goals, visits, edits, presses and restores.

After every step, whatever any visit advises is held to bounds that are worked out apart from the
product, from the facts as this test has set them.
"""

import random
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from threading import Event

import numpy as np
import pytest

from tests.app import helpers
from tests.hearing.ranges import faults
from tuner.app import review
from tuner.app.follow_up import say_programmed
from tuner.app.history import visit_now
from tuner.app.library.catalogue import bundled_goals
from tuner.app.planning import visit_setup
from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.audio.playback.player import Playback
from tuner.errors import TunerError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import GainTable
from tuner.hearing.safety.headroom import Precautions
from tuner.session import events as ev
from tuner.storage.follow_ups import Programmed
from tuner.storage.patient import Hearing
from tuner.validation import revised

GOALS = ("too-loud", "too-soft", "sharp", "muffled", "clatter", "balance", "quiet")
WEIGHTS = {
    **{"conclude": 10, "apply": 5, "override": 3, "withdraw": 1, "too_loud": 2},
    **{"discomfort": 1, "thresholds": 1, "type_gains": 1, "allowance": 1},
    **{"back_up": 1, "restore": 1},
}


@dataclass
class Facts:
    loss: str
    discomfort_db_hl: float | None = None
    typed: dict = field(default_factory=dict)
    most_sii_loss: float = 0.1
    refused: list = field(default_factory=list)
    """Each is the gain of a sound that was too loud, and where it was raised above its start."""
    visits: list = field(default_factory=list)

    @property
    def audiogram(self):
        return helpers.hearing(self.loss, None, self.discomfort_db_hl).audiogram

    def reference(self, coupling):
        record = Hearing(audiogram=self.audiogram, chosen_couplings=dict.fromkeys(Ear, coupling))
        return record.measured(self.typed).starting_fit()


class Course:
    def __init__(self, store, seed):
        self.store, self.random, self.player = store, random.Random(seed), helpers.ScriptedPlayer()
        self.facts, self.backed_up = Facts(self.random.choice(["N2", "N3", "S2"])), None
        self.coupling = self.random.choice(["vented", "closed"])
        self.judged, self.ruled_out = 0, 0
        couplings = dict.fromkeys(Ear, self.coupling)
        store.add_patient(
            "P-1", Hearing(audiogram=self.facts.audiogram, chosen_couplings=couplings)
        )
        if seed % 3:
            helpers.calibrate(store)
        self.goals = GOALS if seed % 3 else GOALS[2:]

    def runner(self):
        """Go on with the last visit if it can, or else begin one."""
        with suppress(TunerError, IndexError):
            return helpers.with_level(Runner.reopen(self.store, self.facts.visits[-1], self.player))
        goals = [bundled_goals()[name] for name in self.random.sample(self.goals, 2)]
        goals = [
            revised(g, material=revised(g.material, excerpts=g.material.excerpts[:2], clip_s=0.3))
            for g in goals
        ]
        for answer in (Programmed.NO, Programmed.YES):  # Yes is refused if the range has moved.
            with suppress(TunerError, IndexError):
                say_programmed(self.store, self.facts.visits[-1], answer)
        patient = self.store.patient("P-1")
        setup = revised(
            visit_setup(patient.hearing, goals), seed=1, precautions=Precautions(tone_alone=True)
        )
        runner = Runner.start(self.store, patient, setup, self.player)
        self.facts.visits.append(runner.view.stored.id)
        return helpers.with_level(runner)

    def extreme(self, session):
        controls = session.setup.compared.device.controls
        return {each.name: self.random.choice([each.minimum, each.maximum]) for each in controls}

    def conclude(self):
        runner = self.runner()
        learned = len(runner.session.learned)
        helpers.prefer_nearer(runner, self.extreme(runner.session), learned + 4)
        if not (runner.session.checking or runner.session.result):
            runner.finish(Event())
        while runner.session.pending:
            helpers.answer_as_expected(runner, 1)

    def too_loud(self):
        runner, option = self.runner(), self.random.randrange(2)
        if not (trial := runner.session.pending):
            return
        self.player.script = [Playback.STOPPED]
        runner.listen(option, Event())
        fit, start = (
            runner.session.delivery.fit(trial.options[option]),
            runner.session.setup.compared.start,
        )
        for ear, table in fit.tables.items():
            raised = table.array[2] > start.tables[ear].array[2] + 1
            self.facts.refused += [(ear, table.array[2], raised)] * bool(raised.any())
        with suppress(TunerError):
            runner.too_loud(Event())
        if runner.view.stage is Stage.PAUSED:
            runner.go_on_softer(Event())

    def finished(self):
        sessions = [each.session for each in self.store.summaries() if each.verdict]
        return self.random.choice(sessions[-3:]) if sessions else ""

    def apply(self):
        session_id = self.finished()
        worn = self.store.stored_session(session_id).session.setup.compared.worn
        self.require_inside(review.apply(self.store, session_id).hearing.starting_fit(), worn)

    def override(self):
        record = self.store.stored_session(self.finished())
        review.adjust(self.store, record.id, ev.Variant(option=self.extreme(record.session)))

    def withdraw(self):
        review.adjust(self.store, self.finished(), None)

    def discomfort(self):
        self.facts.discomfort_db_hl = self.random.choice([85, 90, 100])
        helpers.edit(self.store, audiogram=self.facts.audiogram)

    def thresholds(self):
        self.facts.loss = self.random.choice(["N1", "N2", "N3", "S2"])
        helpers.edit(self.store, audiogram=self.facts.audiogram)

    def type_gains(self):
        gain_db = self.random.uniform(5, 15) + np.arange(9) + np.array([[4], [0], [-4]])
        self.facts.typed = dict.fromkeys(Ear, GainTable.of(gain_db))
        record = self.store.patient("P-1").hearing.measured(self.facts.typed)
        helpers.edit(self.store, fittings=record.fittings)

    def allowance(self):
        self.facts.most_sii_loss = self.random.choice([0.05, 0.2])
        helpers.edit(self.store, most_sii_loss=self.facts.most_sii_loss)

    def back_up(self):
        self.store.back_up(self.store.folder.parent / "backup.sqlite")
        self.backed_up = deepcopy(self.facts)

    def restore(self):
        if self.backed_up:
            self.store.restore(self.store.folder.parent / "backup.sqlite")
            later, self.facts = self.facts, deepcopy(self.backed_up)
            self.facts.refused = later.refused
            measured = filter(None, (later.discomfort_db_hl, self.facts.discomfort_db_hl))
            self.facts.discomfort_db_hl = min(measured, default=None)

    def require_inside(self, fit, worn):
        facts, self.judged = self.facts, self.judged + 1
        reference = facts.reference(self.coupling)
        assert not faults(fit, worn, reference, facts.audiogram, None, facts.most_sii_loss)
        for ear, refused_db, raised in facts.refused:
            was_db = np.minimum(worn.tables[ear].array, reference.tables[ear].array)[2]
            most_db = np.maximum(refused_db - 1, was_db + 0.05)
            assert (fit.tables[ear].array[2] <= most_db)[raised].all()

    def check(self):
        for first in self.facts.visits[-3:]:
            visit = visit_now(self.store, first)
            for programme in visit.programmes if visit.stored.session.result else ():
                description = programme.reports[0].description
                self.ruled_out += bool(description.objection)
                if description.changes:
                    self.require_inside(description.recommended, description.compared.worn)


@pytest.mark.parametrize("seed", range(3))
def test_no_advice_is_ever_outside_the_range(store, seed):
    course = Course(store, seed)
    actions = course.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=17)
    for action in ["conclude", "back_up", *actions]:
        with suppress(TunerError):
            getattr(course, action)()
        course.check()
    assert course.judged >= 10
