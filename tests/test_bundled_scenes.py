"""The bundled scenes, and the levels at which goals play them."""

import numpy as np
import pytest
import soundfile

from tests.measuring import excerpts
from tests.test_bundled_sounds import SPEECH, bands_db, read, stretches_db
from tuner.app.library.catalogue import bundled_goals
from tuner.bundled import resource
from tuner.hearing.levels import RATE_HZ, peak_db, power, power_db, rms_db

FOLDER = resource("sounds", "scenes")
TALKER = sorted(FOLDER.glob("talker/*.flac"))
NOISES = [FOLDER / f"{name}.flac" for name in ("restaurant", "car", "kitchen")]
OCTAVES_HZ = 31.25 * 2.0 ** np.arange(9)
A_WEIGHTING_DB = np.array([-39.4, -26.2, -16.1, -8.6, -3.2, 0, 1.2, 1.0, -1.1])
"""These are the values for each octave in IEC 61672-1."""


def share_db(scene, octaves_hz):
    levels_db = bands_db(read(FOLDER / f"{scene}.flac"), np.array(octaves_hz), 1)
    return power_db(power(levels_db).sum())


def test_the_scenes_take_at_most_10_mb():
    assert sum(path.stat().st_size for path in FOLDER.rglob("*.flac")) < 10e6


def test_every_file_gives_both_ears_one_level_far_from_clipping():
    for path in [*TALKER, *NOISES, FOLDER / "lively.flac"]:
        samples, _ = soundfile.read(path)
        assert [rms_db(ear) for ear in samples.T] == pytest.approx([-26, -26], abs=0.1), path
        assert peak_db(samples).max() < -26 + 21, path


def test_the_talker_says_every_sentence_from_ahead_in_a_room():
    for path, dry in zip(TALKER, SPEECH, strict=True):
        samples, rate_hz = soundfile.read(path)
        assert len(samples) / rate_hz == pytest.approx(soundfile.info(dry).duration + 0.2, abs=0.01)
        assert 0.75 < np.corrcoef(samples.T)[0, 1] < 0.99, path
        tail = samples[-rate_hz // 5 : -rate_hz // 10]
        assert -40 < rms_db(tail) - rms_db(samples) < -5, path


@pytest.mark.parametrize("path", NOISES, ids=lambda path: path.stem)
def test_a_noise_lasts_20_seconds_and_comes_from_all_around(path):
    samples = read(path)
    assert len(samples) / RATE_HZ == pytest.approx(20)
    assert np.abs(stretches_db(samples, 4)).max() < 1.5
    treble = np.diff(samples, axis=0)
    assert abs(np.corrcoef(treble.T)[0, 1]) < 0.3


def test_the_car_is_mostly_bass_and_the_kitchen_mostly_treble():
    assert share_db("car", [31.25, 62.5, 125, 250]) > -1
    assert share_db("kitchen", [2000, 4000, 8000]) > -2


def test_the_kitchen_has_clatter_well_above_its_background():
    median_db, high_db = np.percentile(stretches_db(read(FOLDER / "kitchen.flac"), 0.125), [50, 90])
    assert high_db - median_db > 8


@pytest.mark.parametrize(
    ("goal", "low_dba", "high_dba"), [("restaurant", 68, 72), ("car", 60, 70), ("clatter", 70, 75)]
)
def test_a_goal_plays_its_scene_at_an_everyday_level(goal, low_dba, high_dba):
    parts = excerpts(bundled_goals()[goal].material)
    sound = np.concatenate([parts[index] for index in range(3)])
    weighted = power(bands_db(sound, OCTAVES_HZ, 1) + A_WEIGHTING_DB)
    assert low_dba < rms_db(sound) + power_db(weighted.sum()) < high_dba
