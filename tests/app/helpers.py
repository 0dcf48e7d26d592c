"""A runner's surroundings: an output that follows a script, and a station calibrated for it."""

import datetime
from dataclasses import replace
from threading import Event

import numpy as np

from tests.measuring import loudest_125_ms_db
from tuner.app import kinds
from tuner.app.planning import aid_setup
from tuner.app.running.runner import Runner
from tuner.app.running.tryout import Tried, Tryout
from tuner.app.safeguards import Safeguards
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.settings import Station
from tuner.app.stimuli import stimuli_of
from tuner.audio.playback.player import Playback
from tuner.audio.playback.route import Destination
from tuner.hearing.audiology.audiogram import CHANNELS, Ear, Measure, Threshold
from tuner.hearing.audiology.standard_audiograms import standard_audiogram
from tuner.hearing.safety.calibration import Calibration
from tuner.learning.answers import Answer
from tuner.session.events import Adjusted, Variant
from tuner.storage.patient import Hearing
from tuner.validation import revised

GO = Event()
"""Never set."""
FULL_SCALE_DB_SPL = 130


def hear(mix, seconds=np.inf, progress=lambda: None):
    """Let a mix be heard up to a moment of its sound, or to its end."""
    while not mix.over and mix.handed_frames < seconds * 48_000:
        mix.step()
        mix.heard_frames = mix.handed_frames
        progress()


class ScriptedPlayer:
    """Keeps what it is given. ``script`` holds the next outcomes; after it, all goes well."""

    worn = False
    """Set it to be asked for the day's confirmation."""
    server_route = None
    """Set it to a ``Route`` to stand for a sound server."""

    def __init__(self):
        self.name, self.sounds, self.script = "headphones", [], []
        self.open = False

    def outputs(self):
        return [self.name]

    def connect(self, wanted):
        return self.name

    def route(self):
        return self.server_route

    def destination(self):
        return Destination(self.name, self.server_route)

    def play(self, mix, stop, progress):
        """An outcome may also be a function, which acts as the sound begins and then gives one."""
        self.sounds.append(mix.samples)
        self.open = True
        outcome = self.script.pop(0) if self.script else Playback.COMPLETE
        if callable(outcome):
            outcome = outcome(mix, progress)
        elif outcome is not Playback.COMPLETE:
            while not mix.over:
                mix.step()
        if isinstance(outcome, Exception):
            raise outcome
        if outcome is Playback.STOPPED:
            stop.set()
        if outcome is Playback.COMPLETE:
            hear(mix)
        return outcome

    def abort(self):
        self.open = False

    def rest(self, seconds, stop):
        pass


def calibration(output_name="headphones", full_scale_db_spl=FULL_SCALE_DB_SPL, **changes):
    facts = {
        "output_name": output_name,
        "earphone": "HDA 200",
        "coupler": "IEC 60318-1",
        "system_volume": "100%",
        "date": datetime.datetime.now().astimezone().date(),
        "readings_db_spl": {ear: {1000: full_scale_db_spl - 30} for ear in Ear},
    }
    return Calibration(**facts | changes)


def calibrate(store, output_name="headphones", **changes):
    Station(calibrations=[calibration(output_name, **changes)]).save(store.folder)


def shortened(setup, **changes):
    material = setup.material.model_copy(update={"clip_s": 0.3})
    return setup.model_copy(update={"seed": 1, "material": material} | changes)


def shortened_goal(goal):
    material = revised(goal.material, clip_s=0.3, excerpts=goal.material.excerpts[:6])
    return revised(goal, material=material)


def begin(store, player, hearing, code="P-1", **changes):
    """A session whose first pair has been heard."""
    patient = store.patient(code) or store.add_patient(code, hearing)
    edit(store, code, audiogram=hearing.audiogram)
    return with_level(
        Runner.start(store, patient, shortened(aid_setup(hearing), **changes), player)
    )


def edit(store, code="P-1", **changes):
    patient = store.patient(code)
    store.save_patient(replace(patient, hearing=patient.hearing.model_copy(update=changes)))


def set_ceiling(store, ceiling_db_spl):
    station = Station.load(store.folder)
    station.model_copy(update={"ceiling_db_spl": ceiling_db_spl}).save(store.folder)


def hearing(right, left=None, discomfort_db_hl=None):
    audiogram = standard_audiogram(right=right, left=left or right)
    for ear in Ear if discomfort_db_hl else ():
        for hz in (500, 1000, 2000, 4000):
            point = Threshold(ear=ear, frequency_hz=hz, level_db_hl=discomfort_db_hl)
            audiogram = audiogram.including(point, Measure.DISCOMFORT)
    return Hearing(audiogram=audiogram, chosen_couplings=dict.fromkeys(Ear))


def loudest_db_spl(sounds):
    """Left, then right."""
    levels = [[loudest_125_ms_db(channel) for channel in sound.T] for sound in sounds]
    return np.max(levels, axis=0) + FULL_SCALE_DB_SPL


def introduced(runner):
    """The runner once it shows the introduction, so that going on begins the sound."""
    runner.go_on(GO)
    return runner


def with_start_heard(runner):
    introduced(runner).go_on(GO)
    return runner


def with_level(runner):
    with_start_heard(runner).accept_level(GO)
    return runner


def least_limit_db_spl(session):
    """The lowest limit under which the start can be played: left, then right."""
    levels_db_spl = stimuli_of(session.setup, None).forecast.loudest_db_spl
    return (
        np.array([levels_db_spl[ear] for ear in CHANNELS]) - session.conditions.headroom.lowered_db
    )


def until_loud(runner):
    """Prefer the louder until a pair holds a sound 5 dB above the start. Give that option."""
    while True:
        louder = max(runner.session.plays, key=lambda play: play.stretch.option_db_spl[Ear.LEFT])
        if louder.stretch.option_db_spl[Ear.LEFT] > least_limit_db_spl(runner.session)[0] + 5:
            return louder.option
        answer(runner, louder.option)


def adjusted(session, option, **by_ear):
    fit = session.delivery.fit(option, by_ear)
    return session.after(Adjusted(option=option, by_ear=by_ear, fit=fit))


def answer(runner, *choices):
    for preferred in choices:
        runner.answer(runner.view.turn, Answer(preferred=preferred), Event())


def answer_as_expected(runner, count):
    for _ in range(count):
        answer(runner, runner.session.pending.expected)


def prefer_nearer(runner, ideal, learned=None):
    """Answer to the end, or until the model has learned from so many pairs."""
    while runner.session.pending and len(runner.session.learned) != learned:
        misses = [sum((o[n] - ideal[n]) ** 2 for n in o) for o in runner.session.pending.options]
        answer(runner, misses.index(min(misses)))


def confirm(runner, ideal):
    """Answer a few pairs, and then the blind check, which confirms the result."""
    prefer_nearer(runner, ideal, len(runner.session.learned) + 6)
    if not (runner.session.checking or runner.session.result):
        runner.finish(GO)
    prefer_nearer(runner, ideal)
    assert runner.session.result.verdict == "confirmed"
    return runner


def tryout_of(store, player, runner, same_run=True):
    level_set_on = runner.level_set_on if same_run else None
    return Tryout(store, runner.view.stored.id, AudioOutput(player, store.folder), level_set_on)


def try_once(tryout, player, option, tried=Tried.ADJUSTMENT, **by_ear):
    """Hear one whole pass and then stop. Give its samples."""

    def whole_then_stop(mix, progress):
        hear(mix, progress=progress)
        return Playback.STOPPED

    player.script = [whole_then_stop]
    tryout.play(tried, Variant(option=option, by_ear=by_ear), Event())
    return player.sounds[-1]


def visit_report(records, chosen=None):
    """The report of a visit, for a patient of whom nothing else is known."""
    hearing = Safeguards.assumed(records[0].session.setup).hearing
    return kinds.visit_report(records, Safeguards.of(hearing, records), chosen)


def report_of(record):
    return visit_report([record]).report


def warnings_of(report):
    return [each.text for each in report.concerns]


def finish(runner):
    """Without the blind check."""
    for _ in range(2):
        runner.finish(GO)
    return runner.view.stored
