"""A control need not be a gain shape: a processor may take it, before the aid amplifies."""

import numpy as np
import pytest

from tests.app.helpers import hearing, shortened
from tuner import Learner
from tuner.app.planning import aid_setup
from tuner.app.running.runner import Runner
from tuner.app.stimuli import read_clip
from tuner.audio.stimuli.aid import AidStimuli
from tuner.audio.stimuli.sounds import Excerpts, bundled_materials
from tuner.devices.device import load_device
from tuner.errors import InputError
from tuner.hearing.levels import rms_db
from tuner.validation import revised

FILE = """format = 3
name = "cleaner"
title = "Less noise"
[[controls]]
name = "cut"
label = "Noise cut"
unit = "dB"
minimum = 0
maximum = 20
step = 1
jnd = 3
ideal_mean = 6
ideal_sd = 6
"""
BABBLE = revised(bundled_materials()[1], excerpts=bundled_materials()[1].excerpts[:2], clip_s=1)


def read(clip):
    return read_clip(None, clip)


def load(tmp_path, text=FILE):
    (tmp_path / "cleaner.toml").write_text(text)
    return load_device(tmp_path / "cleaner.toml")


def test_a_scene_keeps_its_talker_and_noise_apart_at_their_levels():
    scene = Excerpts(revised(BABBLE, clip_s=None, snr_db=7, input_db_spl=70), read).scene(1)
    assert rms_db(scene.talker) - rms_db(scene.noise) == pytest.approx(7, abs=0.01)
    assert rms_db(scene.talker + scene.noise) == pytest.approx(70, abs=0.01)


def test_a_processor_gets_its_controls_and_its_sound_is_what_the_aid_hears(tmp_path):
    def noise_alone(scene, parameters):
        return scene.noise * np.float32(10 ** (-parameters["cut"] / 20))

    compared = aid_setup(hearing("N2"), load(tmp_path)).compared
    stimuli = AidStimuli(compared, BABBLE, read, noise_alone)
    whole, cut = (stimuli.pressure({"cut": db}, compared.start.without_gain(), 0) for db in (0, 12))
    assert rms_db(whole) - rms_db(cut) == pytest.approx(12, abs=0.01)
    assert stimuli.untuned(0, matched=False) == {}


def test_the_learner_tunes_a_control_that_has_no_shape(tmp_path):
    learner = Learner(load(tmp_path))
    for _ in range(10):
        trial = learner.ask()
        learner.tell(trial, int(np.argmin([abs(each["cut"] - 14) for each in trial.options])))
    assert learner.estimate().setting["cut"] == pytest.approx(14, abs=2)


def test_no_session_plays_a_control_that_nothing_renders(store, player, tmp_path):
    setup = shortened(aid_setup(hearing("N2"), load(tmp_path)))
    with pytest.raises(InputError, match="No processor takes the control 'cut'"):
        Runner.start(store, store.add_patient("P-1", hearing("N2")), setup, player)
    with pytest.raises(InputError, match="shape: is missing"):
        load(tmp_path, FILE.replace("format = 3", "format = 2"))
