"""What a processor makes is measured before it is offered, since it cannot be forecast."""

from functools import partial

import numpy as np
import pytest

from tests.app.helpers import hearing, shortened
from tuner import load_device
from tuner.app import planning
from tuner.app.safeguards import Safeguards
from tuner.app.stimuli import read_clip
from tuner.audio.stimuli.aid import AidStimuli
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import CHANNELS
from tuner.hearing.dsp.likeness import sound_alike
from tuner.hearing.levels import amplitude, at_level, loudest_db, speech_shaped_noise
from tuner.session.setup import PopulationOrigin, Untuned
from tuner.session.state import Session
from tuner.simulation.listeners import cohort_listener
from tuner.simulation.patients import nominal_connection
from tuner.simulation.silent_sessions import sit_silently
from tuner.validation import revised


def sat(gain_db, wanted, *names):
    """Sit a session on a processor that only changes the level, and give it with its sounds."""
    controls = [{"name": name, "minimum": 0, "maximum": 60, "jnd": 5} for name in names]
    device = load_device({"format": 3, "name": "own", "title": "Own", "controls": controls})
    setup = shortened(planning.aid_setup(hearing("N2"), device))
    setup = revised(setup, material=revised(setup.material, excerpts=setup.material.excerpts[:3]))

    def processor(scene, parameters):
        return scene.mixture * np.float32(amplitude(gain_db(**parameters)))

    stimuli = AidStimuli(setup.compared, setup.material, partial(read_clip, None), processor)
    planned = planning.conditions(stimuli, setup, nominal_connection(), Safeguards.assumed(setup))
    session = Session.replay([planning.beginning(stimuli, setup, planned, PopulationOrigin())])
    (listener := cohort_listener(device, 0)).want(wanted)
    session = sit_silently(session, planning.search(stimuli, setup, planned), listener, 8)
    return session, [
        [stimuli.pressure(o, setup.compared.start, each.trial.excerpt) for o in each.trial.options]
        for each in session.answered_trials
    ]


def test_a_device_that_does_nothing_is_refused():
    with pytest.raises(InputError, match="Every setting of this device sounds alike"):
        sat(lambda x: 0, {"x": 40}, "x")


def test_no_pair_sounds_alike_and_a_control_that_does_nothing_is_not_tuned():
    session, pairs = sat(lambda x, idle: -max(x - 30, 0) / 3, {"x": 10}, "x", "idle")
    assert session.conditions.untuned == {"idle": Untuned.NO_EFFECT}
    assert min(abs(loudest_db(a) - loudest_db(b)).max() for a, b in pairs) > 0.2
    assert session.result.verdict != "confirmed"


def test_a_setting_over_the_limit_is_neither_offered_nor_checked():
    session, pairs = sat(lambda x: x, {"x": 60}, "x")
    limits_db_spl = [session.limits[ear].loudest_db_spl for ear in CHANNELS]
    assert len(pairs) >= 5
    assert max((loudest_db(each) - limits_db_spl).max() for pair in pairs for each in pair) <= 1


def test_phase_and_dither_are_no_difference_but_a_decibel_of_treble_is():
    sound = at_level(speech_shaped_noise(24_000), 65)
    dither = at_level(np.random.default_rng(0).standard_normal(sound.shape, np.float32), 0)
    spectrum = np.fft.rfft(sound, axis=0)
    spectrum[1000:] *= amplitude(1)
    assert sound_alike(sound, dither - sound)
    assert not sound_alike(sound, np.fft.irfft(spectrum, axis=0).astype(np.float32))
