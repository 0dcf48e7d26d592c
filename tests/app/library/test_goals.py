"""Goals are data files, and a clinic can add its own."""

from threading import Event

import pytest
import soundfile

from tests.test_docs import examples
from tuner.app.library.catalogue import EntryKind, Library, bundled_goals
from tuner.app.library.goals import bundled_goal_files
from tuner.app.library.wording import load_wording
from tuner.audio.stimuli.sounds import SoundKind
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.levels import RATE_HZ, speech_shaped_noise


@pytest.fixture
def library(store):
    return Library(store.library_store)


@pytest.fixture
def edited(tmp_path):
    def write(old="", new=""):
        text = bundled_goal_files()["clatter"].read_text("utf-8")
        path = tmp_path / "mine.toml"
        path.write_text(text.replace('"clatter"', '"mine"').replace(old, new), "utf-8")
        return path

    return write


def test_each_bundled_goal_has_its_files_name_and_a_translated_question():
    for name, goal in bundled_goals().items():
        assert goal.name == name
        assert goal.question in load_wording().questions


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"mine"', '"quiet"', "name: 'quiet' is a bundled goal"),
        ('"mine"', '"my goal"', "name: must be a letter .* but is 'my goal'"),
        ('"mine"', f'"{"m" * 41}"', "name: .* at most 40"),
        ('"complaint"', '"grumble"', "kind: "),
        ('"Kitchen"', '"Garden"', "scene.noise: there is no 'Garden': use Babble"),
        ('"Speech"', '"Babble"', "scene.sound: there is no 'Babble'"),
        ('noise = "Kitchen"', "", "scene.snr_db: needs a noise"),
        ("input_db_spl = 72", "input_db_spl = 120", "scene.input_db_spl: "),
        ("input_db_spl = 72", "input_db_spl = nan", "scene.input_db_spl: "),
        ("input_db_spl", "level", "scene.level: "),
        ("jnd = 3.0", "jnd = 0", "controls.0.jnd: "),
        ("format = 1", 'format = 1\ndevice = "hearing-aid"', "device: give either"),
    ],
)
def test_a_mistake_is_reported_with_its_key(library, edited, old, new, fault):
    with pytest.raises(InputError, match=f"mine.toml: {fault}"):
        library.add_goal(edited(old, new))


def test_the_manuals_goal_tunes_the_left_ear_alone(library, tmp_path):
    (goal,) = (each for each in examples("docs/devices.md", "toml") if "[scene]" in each)
    (path := tmp_path / "goal.toml").write_text(goal, "utf-8")
    library.add_goal(path)
    device = library.goal("left-sharp").device
    assert device.change_db([-6], Ear.LEFT)[1, [0, -1]].tolist() == [0, -6]
    assert not device.change_db([-6], Ear.RIGHT).any()


def test_an_own_goal_keeps_its_sound_when_that_is_removed(library, edited, tmp_path):
    soundfile.write(tmp_path / "Fan.wav", 0.01 * speech_shaped_noise(7 * RATE_HZ, 1), RATE_HZ)
    library.add_sound(SoundKind.NOISE, [tmp_path / "Fan.wav"], Event())
    library.add_goal(edited('"Kitchen"', '"Fan"'))
    library.library_store.remove(EntryKind.SOUND, "Fan")
    assert library.library_store.clip(library.goal("mine").material.noise).startswith(b"fLaC")
