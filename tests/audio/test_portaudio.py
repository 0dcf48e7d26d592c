"""Real PortAudio, in child processes whose only output is a virtual device, or none."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from tests.app.helpers import calibrate
from tests.measuring import MEASURED_HZ, excerpts, gain_error_db, loudest_125_ms_db
from tuner.hearing.audiology.audiogram import Ear

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the virtual device needs Linux")

HERE = Path(__file__).parent
VIRTUAL_AUDIO = HERE.parents[1] / "scripts" / "with-virtual-audio"
EARS = (Ear.LEFT, Ear.RIGHT)


def run(*command, **environment):
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )


def stretches(recording, gap_frames):
    """The frames of each sound between silences."""
    sounding = np.flatnonzero(recording.any(axis=1))
    return np.split(sounding, np.flatnonzero(np.diff(sounding) > gap_frames) + 1)


def last_two_sounds(recording, source):
    """The last two stretches between silences that are not cut short, aligned with the source."""
    whole = [each for each in stretches(recording, 4800) if len(each) > 0.9 * len(source)]
    for stretch in whole[-2:]:
        around = recording[stretch[0] - 2000 : stretch[-1] + 2000]
        yield around[correlate(around[:, 0], source, "valid").argmax() :][: len(source)]


def test_a_then_b_reach_the_right_ears_at_the_reported_gain(store, tmp_path):
    wav = tmp_path / "heard.wav"
    done = run(
        VIRTUAL_AUDIO, "--record", wav, sys.executable, HERE / "play_a_pair.py", store.folder
    )
    assert (done.returncode, done.stderr) == (0, "")
    session = store.stored_session(store.summaries()[0].session).session
    trial, output = session.pending, session.events[1].output
    source = excerpts(session.setup.material)[trial.excerpt][:, 0]
    sounds = list(last_two_sounds(soundfile.read(wav)[0], source))

    errors_db, gains_db = [], []
    for option, play, sound in zip(trial.options, session.plays[-2:], sounds, strict=True):
        tables = session.delivery.fit(option).tables
        for ear, heard in zip(EARS, sound.T, strict=True):
            reported_dbfs = play.readings[ear].loudest_dbfs
            assert loudest_125_ms_db(heard) == pytest.approx(reported_dbfs, abs=0.05)
            pressure = heard * 10 ** (output.full_scale_db_spl[ear] / 20)
            errors_db.append(gain_error_db(source, pressure, tables[ear].at(65)))
        gains_db.append([tables[ear].at(65) for ear in EARS])
    # Speech comes and goes, so a compressor gives it the table's gain only roughly. But B is A with
    # the tables' difference, and the ears depart alike where neither's gain is floored.
    by_option_and_ear_db = np.reshape(errors_db, (2, 2, -1))
    assert np.abs(errors_db).max() < 3.5
    for a, b, change_db in zip(sounds[0].T, sounds[1].T, np.diff(gains_db, axis=0)[0], strict=True):
        assert np.abs(gain_error_db(a, b, change_db)).max() < 0.75
    assert np.ptp(by_option_and_ear_db, axis=1)[:, np.array(MEASURED_HZ) >= 800].max() < 0.5


def test_a_calibration_against_the_recording_makes_reported_levels_true(store, tmp_path):
    def meter_db_spl():
        """Each sound's loudest moment, left and right, on earphones of unequal sensitivity."""
        wav = tmp_path / "heard.wav"
        child = (sys.executable, HERE / "calibrate_and_play.py", store.folder)
        done = run(VIRTUAL_AUDIO, "--record", wav, *child)
        assert (done.returncode, done.stderr) == (0, "")
        recording = soundfile.read(wav)[0]
        sounds = (recording[each[0] : each[-1]] for each in stretches(recording, 12_000))
        levels = [[loudest_125_ms_db(channel) for channel in sound.T] for sound in sounds]
        return np.add(levels, [118, 124]), done.stdout.strip()

    (right_tone, left_tone), output_name = meter_db_spl()
    assert max(right_tone[0], left_tone[1]) < 0
    readings = {Ear.LEFT: {1000: left_tone[0]}, Ear.RIGHT: {1000: right_tone[1]}}
    calibrate(store, output_name, readings_db_spl=readings)

    (tone, *pair), _ = meter_db_spl()
    assert tone[0] == pytest.approx(70, abs=0.1)
    plays = store.stored_session(store.summaries()[0].session).session.plays
    reported = [[play.readings[ear].loudest_db_spl for ear in EARS] for play in plays]
    assert np.abs(np.subtract(pair[-1], reported[-1])).max() < 0.1


@pytest.mark.parametrize("fate", ["SIGKILL", "SIGSTOP"])
def test_a_lost_server_pauses_takes_no_answer_and_goes_on_when_it_is_back(store, fate):
    calibrate(store, "default (ALSA)")
    done = run(VIRTUAL_AUDIO, sys.executable, HERE / "lose_the_server.py", store.folder, fate)
    message, *stages = done.stdout.splitlines()
    assert "stopped responding" in message
    assert stages == ["PAUSED 0", "PAIRS 1"], done.stderr


def test_no_device_is_one_plain_line(tmp_path):
    no_cards = tmp_path / "alsa.conf"
    no_cards.write_text("pcm.default { type hw; card 31 }")
    done = run(sys.executable, "-m", "tuner", "simulate", "--play", ALSA_CONFIG_PATH=str(no_cards))
    (message,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "Connect earphones" in message


def test_no_portaudio_is_one_plain_line():
    script = "import ctypes.util as u; u.find_library = lambda name: None; import tuner.__main__"
    done = run(sys.executable, "-c", script, "simulate", "--play")
    (message,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "libportaudio2" in message


@pytest.mark.parametrize("fate", ["SIGKILL", "SIGSTOP"])
def test_a_server_that_dies_or_freezes_ends_the_program_plainly(fate):
    script = f"""
import os, signal
from functools import partial
from tuner.audio.playback.mix import Mix
from tuner.simulation.patients import SimulatedPatient

def step(mix, step=Mix.step):
    if mix.handed_frames == 20 * 1024:
        os.kill(int(os.environ["VIRTUAL_AUDIO_PID"]), signal.{fate})
    return step(mix)

Mix.step = step
SimulatedPatient.of = partial(SimulatedPatient.of, clip_s=0.6)
import tuner.__main__
"""
    done = run(VIRTUAL_AUDIO, sys.executable, "-c", script, "simulate", "--play")
    assert done.returncode == 1
    assert "stopped responding" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_microphone_gives_what_was_said_and_its_loss_is_reported(tmp_path):
    said = np.random.default_rng(0).uniform(-0.5, 0.5, 14_400).astype(np.float32)
    soundfile.write(tmp_path / "said.wav", np.c_[said, said], 48_000, "FLOAT")
    files = tmp_path / "said.wav", tmp_path / "heard.npy"
    done = run(VIRTUAL_AUDIO, sys.executable, HERE / "record_a_voice.py", *files)
    (heard,) = np.load(files[1]).T
    assert len(heard) == 2 * 48_000
    start = correlate(heard, said, "valid").argmax()
    np.testing.assert_allclose(heard[start:][: len(said)], said, atol=1e-6)
    assert [line.split(".")[0] for line in done.stdout.splitlines()] == [
        "The microphone stopped",
        "There is no working microphone",
    ]
