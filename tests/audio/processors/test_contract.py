"""What every processor does, whether it is the aid's own, a function or a command."""

import json
import shutil
import sys
from functools import partial

import numpy as np
import pytest
from scipy import signal

from tests.audio.processors.devices import PYTHON, written
from tuner.app.library.catalogue import example_devices
from tuner.app.station.agreements import DeviceFile, processor_of
from tuner.app.stimuli import read_clip
from tuner.audio.stimuli.features import aid_features
from tuner.audio.stimuli.matching import delay_frames
from tuner.audio.stimuli.sounds import Excerpts, Scene, bundled_materials
from tuner.errors import ProcessorError
from tuner.hearing.levels import at_level, rms_db, tone
from tuner.validation import revised


@pytest.fixture(scope="module")
def scene():
    return Excerpts(revised(bundled_materials()[1], clip_s=1.5), partial(read_clip, None)).scene(0)


def agreed(file, folder):
    file.agree(folder)
    return processor_of(file.device, folder)


def example(title, folder):
    for each in (files := example_devices()[title]):
        text = each.read_text("utf-8").replace('"python3"', json.dumps(sys.executable))
        (folder / each.name).write_text(text, "utf-8")
    file = DeviceFile.read(folder / files[0].name)
    return agreed(file, folder), file.device.start


needs_mha = pytest.mark.skipif(not shutil.which("mha"), reason="openMHA is not installed")


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("own", {"noise-reduction": 12.0}),
        ("A Python function", {"strength": 12.0, "rule": "subtraction"}),
        ("A command", {"gain": -9.0}),
        pytest.param("openMHA’s compressor", {"loud": 0.0}, marks=needs_mha),
    ],
)
def test_a_processor_is_repeatable_in_time_and_follows_its_controls(kind, change, scene, tmp_path):
    off = {"noise-reduction": 0.0, "microphone": "omni"}
    processor, start = (aid_features, off) if kind == "own" else example(kind, tmp_path)
    before = scene.mixture.copy()
    first, changed, again = (processor(scene, each) for each in (start, start | change, start))
    assert np.array_equal(scene.mixture, before)
    assert np.array_equal(first, again)
    assert rms_db(changed - first) > rms_db(first) - 20
    for sound in (first, changed):
        assert (sound.dtype, len(sound)) == (np.float32, len(before))
        assert abs(rms_db(sound) - 65) < 15
        lag = signal.correlate(sound[:, 0], before[:, 0]).argmax() - (len(before) - 1)
        assert abs(lag) <= 2


@needs_mha
def test_openmha_gives_the_gains_that_are_set(tmp_path):
    processor, start = example("openMHA’s compressor", tmp_path)
    for input_db_spl, gain_db in ((50, 16), (65, 11), (80, 6)):
        heard = processor(Scene(at_level(tone(1000, 48_001), input_db_spl)), start)
        assert rms_db(heard[24_000:-2000]) - input_db_spl == pytest.approx(gain_db, abs=0.3)


ROUGH = """import os, sys, numpy as np
print("loading \\u2713")
def process(samples, rate, setting):
    print("x" * 200_000); os.write(1, b"\\x80\\x04"); assert sys.stdin.read() == ""
    assert (samples.dtype, samples.shape[1], rate) == (np.float32, 2, 48_000)
    assert abs(10 * np.log10(np.mean(samples**2)) + 120 - 65) < 1
    samples *= 10 ** (setting["gain"] / 20)
    late = np.pad(samples, ((int(-1200 * setting["gain"]), 0), (0, 0)))
    return late if setting["gain"] == -6 else late[: len(samples)]
"""


def test_each_settings_delay_is_removed_and_printing_does_no_harm(scene, tmp_path):
    processor = agreed(written(tmp_path, ROUGH), tmp_path)
    for gain_db in (0, -6, -12):  # The last is 300 ms late, and loses its end.
        heard = processor(scene, {"gain": gain_db})
        assert np.allclose(heard, scene.mixture * 10 ** (gain_db / 20), rtol=1e-4, atol=0.01)


def test_a_function_imports_the_modules_beside_it_that_were_agreed_to(scene, tmp_path):
    files = {"parts/__init__.py": "from .a import X", "parts/a.py": "from plain.b import X"}
    files |= {"plain/b.py": "X = 0.5", "wave/notes.py": "", "hidden.py": "X = 1"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    source = """import parts
from wave import Error
def process(samples, rate, setting):
    return samples * (__import__("hidden") if setting["gain"] else parts).X"""
    processor = agreed(written(tmp_path, source), tmp_path)
    assert np.allclose(processor(scene, {"gain": 0}), scene.mixture / 2, atol=0.01)
    with pytest.raises(ProcessorError, match="No module named 'hidden'"):
        processor(scene, {"gain": 1})


def test_matching_makes_a_setting_as_loud_as_the_start(tmp_path):
    source = """def process(samples, rate, setting):
    return samples[:: -1 if setting["gain"] else 1] * 3 * 10 ** (setting["gain"] / 20)"""
    processor = agreed(written(tmp_path, source, keys="match_loudness = true"), tmp_path)
    sound = at_level(tone(1000, 24_000), 60)
    assert rms_db(processor(Scene(sound), {"gain": -9})) == pytest.approx(69.54, abs=0.05)


def test_delay_is_found_through_filters_and_a_vocoder_but_not_between_strangers(scene):
    talker, rng = scene.talker[:, :1], np.random.default_rng(0)
    late = np.pad(talker, ((14_400, 0), (0, 0)))
    dull = signal.sosfiltfilt(signal.butter(4, 800, fs=48_000, output="sos"), late, axis=0)
    vocoded = np.abs(late) * rng.standard_normal(late.shape)
    assert delay_frames(-dull.astype(np.float32), talker) == 14_400
    assert delay_frames(talker, late) == -14_400
    assert delay_frames(vocoded.astype(np.float32), talker) == pytest.approx(14_400, abs=96)
    assert delay_frames(scene.noise, talker) is None


def test_a_choice_reaches_a_command_as_one_argument_and_as_it_is(scene, tmp_path):
    source = """import json, shutil, sys
shutil.copy(sys.argv[1], sys.argv[2])
open("given.json", "w").write(json.dumps(sys.argv[3:]))"""
    texts = ["a --b c", "out"]
    more = f'[[controls]]\nname = "rule"\nchoices = {json.dumps(texts)}'
    command = [*PYTHON, "own.py", "{in}", "{out}", "--rule={rule}", "{gain}", "*; $HOME"]
    processor = agreed(written(tmp_path, source, command, more=more), tmp_path)
    for text in texts:
        processor(scene, {"gain": -3.0, "rule": text})
        given = json.loads((tmp_path / "given.json").read_text())
        assert given == [f"--rule={text}", "-3", "*; $HOME"]
    with pytest.raises(ProcessorError, match="not agreed to with the choice"):
        processor(scene, {"gain": 0, "rule": "another"})


@pytest.mark.parametrize(
    ("source", "said"),
    [("raise SystemExit('no licence')", "status 1 .*no licence"), ("", "wrote no WAV")],
)
def test_a_command_that_fails_says_how(source, said, scene, tmp_path):
    file = written(tmp_path, source, [*PYTHON, "own.py", "{in}", "{out}"])
    with pytest.raises(ProcessorError, match=said):
        agreed(file, tmp_path)(scene, {"gain": 0})
