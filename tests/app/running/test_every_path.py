"""A seeded state machine interleaves all that a clinic can do, and an oracle hears every sound."""

import random
import re
from contextlib import suppress
from threading import Event

import numpy as np
import pytest

from tests.app import helpers
from tests.app.helpers import report_of
from tests.app.oracle import EARS, Oracle
from tuner.app.history import SafeguardsReader
from tuner.app.planning import aid_setup
from tuner.app.running.runner import Runner
from tuner.app.running.tryout import Tried, Tryout
from tuner.app.running.view import Stage
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.settings import Station
from tuner.app.stimuli import stimuli_of
from tuner.audio.playback.player import Playback
from tuner.errors import AudioError, TunerError
from tuner.hearing.audiology.audiogram import Ear, Measure, Threshold
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.safety import dose
from tuner.hearing.safety.headroom import Precautions
from tuner.reports import phrases
from tuner.session import events as ev
from tuner.session.verdict import Ending

WEIGHTS = {
    **{"answer": 30, "go_on": 14, "listen": 4, "undo": 2, "pause": 3, "finish": 2},
    **{"too_loud": 3, "reverse": 3, "clear": 1, "start": 2, "reopen": 3, "try_it": 6},
    **{"discomfort": 2, "thresholds": 1, "flags": 1, "ceiling": 2, "calibrate": 2, "mishap": 3},
}


class Clinic(helpers.ScriptedPlayer):
    """The patient, the audiologist and the output. Each action is a method."""

    def __init__(self, store, seed, week_s):
        super().__init__()
        self.store, self.random, self.oracle = store, random.Random(seed), Oracle(week_s)
        self.runner, self.reports = None, {}
        self.trying, self.tryout, self.last_tried_db = None, None, None
        self.last_pair = {}
        """By session, the levels of the last pair's sounds, and whether each pass was finished."""
        store.add_patient("P-1", helpers.hearing("N2", "N3"))

    @property
    def id(self):
        return self.runner.view.stored.id

    def play(self, mix, stop, progress):
        oracle = self.oracle
        levels_db = [oracle.measure(sound.samples)[0] for sound in mix.options.sounds]
        if self.trying:
            return self._play_tried(mix, progress, levels_db)
        if self.runner.view.stage is Stage.LEVEL and not self.runner.session.calibrated:
            oracle.comfortable_db[self.id] = levels_db[0]
            if self.random.random() < 0.3:
                stop.set()
            return Playback.COMPLETE
        assert (
            max(r.limited_db for each in mix.options.sounds for r in each.readings.values()) < 1.5
        )
        turn, played = self.last_pair.get(self.id, (None, []))
        if turn != (now := (self.runner, self.runner.view.turn)):
            self.last_pair[self.id] = (now, played := [])

        outcome = self.script.pop(0) if self.script else Playback.COMPLETE
        options, switching = [mix.option], self.random.random() < 0.3
        steps = 100 if outcome is Playback.COMPLETE else self.random.randrange(1, 12)
        for step in range(steps):
            if step and switching and self.random.random() < 0.3:
                option = self.random.randrange(2)
                options += [option] * self.runner.switch(option)
            helpers.hear(mix, (mix.handed_frames + 1) / 48_000, progress)
        oracle.hear(self.id, mix.samples[: mix.handed_frames])
        played += [(levels_db[option], outcome is Playback.COMPLETE) for option in options]
        self.script.insert(0, lambda *_: outcome)
        return super().play(mix, stop, progress)

    def start(self, louder_steps=0):
        patient = self.store.patient("P-1")
        setup = helpers.shortened(
            aid_setup(patient.hearing),
            seed=self.random.randrange(1000),
            precautions=Precautions(tone_alone=True),
        )
        self.runner = Runner.start(self.store, patient, setup, self)
        self.go_on(louder_steps)

    def reopen(self):
        if unfinished := [each.session for each in self.store.summaries() if each.state == "open"]:
            self.runner = Runner.reopen(self.store, self.random.choice(unfinished), self)

    def go_on(self, louder_steps=0):
        self.runner.go_on(Event())
        if self.runner.view.stage is Stage.INTRODUCTION:
            self.runner.go_on(Event())
        for _ in range(louder_steps):
            self.runner.change_level(1, Event())
        self.runner.accept_level(Event())

    def answer(self):
        """The patient likes it loud, which presses on every limit."""
        if trial := self.runner.session.pending:
            sums = [3 * option["volume"] + option["bass"] for option in trial.options]
            helpers.answer(self.runner, sums.index(max(sums)))

    def listen(self):
        self.runner.listen(self.random.randrange(2), Event())

    def undo(self):
        self.runner.undo(self.runner.view.turn, Event())

    def pause(self):
        self.runner.pause()

    def finish(self):
        self.runner.finish(Event())

    def too_loud(self):
        if self.runner.view.stage in (Stage.DONE, Stage.LEVEL):
            return
        if played := self.last_pair.pop(self.id, (None, []))[1]:
            meant = [level for level, _ in played] if played[-1][1] else [played[-1][0]]
            limits = self._spared(self.runner.session, np.max(meant, axis=0))
            self.oracle.presses.append({"session": self.id, "limits": limits, "cleared": False})
        self.runner.too_loud(Event())

    def _spared(self, session, pressed_db):
        """No press leaves the limit higher than this, though one on the start puts it lower."""
        if not session.calibrated:
            return np.full(2, np.inf)
        return np.maximum(pressed_db - 3, helpers.least_limit_db_spl(session))

    def reverse(self):
        own = [i for i, press in enumerate(self.oracle.presses) if press["session"] == self.id]
        if own and self.runner.view.stage is not Stage.DONE:
            del self.oracle.presses[own[-1]]
            self.last_pair.pop(self.id, None)
            self.runner.reverse_too_loud(self.runner.session.limit_history.presses[-1])

    def clear(self):
        patient = self.store.patient("P-1")
        names = [press.name for press in SafeguardsReader(self.store).of_patient(patient).presses]
        helpers.edit(self.store, cleared_presses=(*patient.hearing.cleared_presses, *names))
        for press in self.oracle.presses:
            press["cleared"] = True

    def try_it(self):
        """Any finished session is tried, with a loud adjustment, and may be found too loud."""
        if not self.reports:
            return
        self.trying, self.last_tried_db = self.random.choice(sorted(self.reports)), None
        level_set_on = self.runner.level_set_on if self.trying == self.id else None
        output = AudioOutput(self, self.store.folder)
        self.tryout = Tryout(self.store, self.trying, output, level_set_on)
        loud = {"volume": 12, "bass": 12, "treble": 0}
        adjustment = ev.Variant(option=loud, by_ear={Ear.LEFT: loud | {"treble": 9}})
        try:
            self.tryout.play(self.random.choice(list(Tried)), adjustment, Event())
            if self.oracle.full_scale_db_spl and self.random.random() < 0.3:
                limits = self._spared(
                    self.store.stored_session(self.trying).session, self.last_tried_db
                )
                press = {"session": self.trying, "limits": limits, "cleared": False}
                self.oracle.presses.append(press)
                self.tryout.too_loud()
        finally:
            self.trying = None

    def _play_tried(self, mix, progress, levels_db):
        """The patient switches at random, and between passes the record or station may change."""
        stopped = self.random.random() < 0.5
        for _ in range(self.random.randrange(1, 12) if stopped else 100):
            if self.random.random() < 0.2:
                self.tryout.switch(self.random.choice(list(Tried)))
            helpers.hear(mix, (mix.handed_frames + 1) / 48_000, progress)
        self.last_tried_db = levels_db[mix.option]
        if self.oracle.full_scale_db_spl is None and self.trying != self.id:
            self.oracle.require_soft(mix.options.sounds[Tried.START].samples)
        self.oracle.hear(self.trying, mix.samples[: mix.handed_frames])
        self.random.choice([self.ceiling, self.discomfort, lambda: None])()
        return Playback.STOPPED if stopped else Playback.COMPLETE

    def discomfort(self):
        ear, hz = self.random.choice(EARS), self.random.choice([500, 1000, 2000, 4000])
        level = self.oracle.discomfort_db_hl[ear, hz] = self.random.choice([80, 85, 90, 95, 110])
        self._put(Threshold(ear=ear, frequency_hz=hz, level_db_hl=level), Measure.DISCOMFORT)

    def thresholds(self):
        """This changes the starting fit, so an open session cannot go on."""
        ear, level = self.random.choice(EARS), self.random.choice([20, 40, 60])
        self._put(Threshold(ear=ear, frequency_hz=2000, level_db_hl=level), Measure.AIR)

    def flags(self):
        mode = self.random.choice([EarMode.AIDED, EarMode.AIDED, EarMode.UNPROCESSED])
        rule = self.random.choice(["nal-rp", "fig6"])
        helpers.edit(self.store, chosen_modes={Ear.RIGHT: mode}, rule=rule)

    def ceiling(self):
        self.oracle.ceiling_db_spl = self.random.choice([70, 80, 85, 90, 100, 100])
        helpers.set_ceiling(self.store, self.oracle.ceiling_db_spl)

    def calibrate(self):
        oracle = self.oracle
        oracle.full_scale_db_spl = self.random.choice([122, 130, 138])
        oracle.corrections_db = self.random.choice([{}, {500: 2, 1000: 0, 2000: 3, 4000: 12}])
        readings = dict.fromkeys(oracle.corrections_db or [1000], oracle.full_scale_db_spl - 30)
        made = helpers.calibration(
            readings_db_spl=dict.fromkeys(Ear, readings), free_field_db=oracle.corrections_db
        )
        Station(calibrations=[made], ceiling_db_spl=oracle.ceiling_db_spl).save(self.store.folder)

    def mishap(self):
        self.script = [self.random.choice([Playback.STOPPED, Playback.DROPOUT, AudioError("lost")])]

    def _put(self, point, measure):
        audiogram = self.store.patient("P-1").hearing.audiogram
        helpers.edit(self.store, audiogram=audiogram.including(point, measure))

    def check_report(self):
        """As soon as a session ends, while the facts are those that it ended under."""
        record = self.store.stored_session(self.id)
        report = self.reports[self.id] = report_of(record)
        session, facts = record.session, dict(report.method.rows)
        heard = [sound for sound in self.oracle.sounds if sound.session == self.id]
        played_s = sum(play.seconds for play in session.logged(ev.Played))
        assert played_s == pytest.approx(sum(sound.seconds for sound in heard))
        if not (session.calibrated and heard):
            return
        stated_db = [float(x) for x in re.findall(r"\d+", facts["Loudest sound played"])][::-1]
        assert np.abs(stated_db - self.oracle.loudest_db(self.id)).max() <= 0.55
        assert session.dose == pytest.approx(self.oracle.dose(self.id).max(), rel=0.03, abs=0.001)
        assert facts["Sound dose"] == phrases.dose(session.dose)

        allowed_db = self.oracle.limits_db(self.id)
        stated_db = [
            float(x) for x in re.findall(r"(\d+)(?:,| dB SPL)", facts["Limit"].split(". ")[0])
        ]
        assert (stated_db[::-1] <= allowed_db + 0.55).all()
        stimuli, lowered_db = (
            stimuli_of(session.setup, None),
            session.conditions.headroom.lowered_db,
        )

        def passes_limit(option):
            sounds = (
                stimuli.pressure(option, session.delivery.fit(option), each, lowered_db)
                for each in range(24)
            )
            levels_db = helpers.loudest_db_spl(sounds) - helpers.FULL_SCALE_DB_SPL
            return (levels_db > allowed_db + 0.3).any()

        if report.result.verdict != "too-loud":
            assert not passes_limit(stimuli.start)
            assert report.result.ending is Ending.NO_ROOM or not passes_limit(
                session.estimate.setting
            )


@pytest.mark.parametrize("seed", range(3))
def test_no_sound_passes_the_strictest_limit_and_reports_are_true(store, monkeypatch, seed):
    week_s = 30 if seed % 3 == 2 else 144_000
    monkeypatch.setattr(dose, "_WEEK_S", week_s)
    clinic = Clinic(store, seed, week_s)
    if seed % 3:
        clinic.calibrate()
    clinic.start()
    for action in clinic.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=120):
        ended = clinic.runner.view.stage is Stage.DONE or "changed" in clinic.runner.view.problem
        with suppress(TunerError):
            getattr(clinic, "start" if ended and action == "go_on" else action)()
        if clinic.runner.view.stage is Stage.DONE and clinic.id not in clinic.reports:
            clinic.check_report()
    for _ in range(2):
        with suppress(TunerError):
            clinic.finish()
    if clinic.id not in clinic.reports:
        clinic.check_report()
    with suppress(TunerError):
        clinic.try_it()
    records = [store.stored_session(each.session) for each in store.summaries()]
    played_s = sum(play.seconds for each in records for play in each.session.logged(ev.Played))
    assert played_s == pytest.approx(sum(sound.seconds for sound in clinic.oracle.sounds))
    assert len(clinic.oracle.sounds) > 20


def test_a_high_level_found_by_ear_is_tried_only_until_the_next_session(store):
    """The random walks accept the first level, which is under the soft one."""
    clinic = Clinic(store, seed=0, week_s=144_000)
    clinic.start(louder_steps=10)
    for _ in range(2):
        clinic.finish()
    clinic.check_report()
    clinic.try_it()
    found_db = clinic.oracle.sounds[-1].loudest_db.max()
    clinic.start()
    clinic.try_it()
    assert found_db > -35 > clinic.oracle.sounds[-1].loudest_db.max()
