"""A patient's own voices and places: their checks, their scenes, and whose they are."""

from functools import cache
from threading import Event

import numpy as np
import pytest
import soundfile

from tests.app.helpers import ScriptedPlayer, answer, calibrate, hearing, shortened, with_level
from tuner.app import voices
from tuner.app.exporting import export_results, export_table
from tuner.app.library.catalogue import EntryKind, Library, bundled_goals
from tuner.app.planning import visit_setup
from tuner.app.running.runner import Runner
from tuner.app.stimuli import read_clip
from tuner.audio.stimuli.sounds import Excerpts, SoundKind, bundled_sounds
from tuner.errors import InputError, StoreError
from tuner.readers.sounds import decoded_unfiltered
from tuner.session import excerpts
from tuner.storage.store import Store

RATE = 48_000
VOICE, PLACE = SoundKind.SPEECH, SoundKind.NOISE


def level_db(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)))


@cache
def talk(seconds=40):
    """Sentences at −26 dBFS."""
    clips = bundled_sounds()["Speech"].clips[: seconds // 4 + 2]
    sentences = [decoded_unfiltered(read_clip(None, each)) for each in clips]
    return np.concatenate(sentences)[: seconds * RATE]


def hiss(level_dbfs, seconds=40):
    noise = np.random.default_rng(0).standard_normal((seconds * RATE, 1), np.float32)
    return noise * np.float32(10 ** (level_dbfs / 20))


@cache
def voice():
    return voices.take_of(talk() + hiss(-60), VOICE)


@cache
def place():
    return voices.take_of(hiss(-30, 7), PLACE)


@pytest.mark.parametrize(
    ("recording", "kind", "message"),
    [
        (lambda: talk(8)[:0], VOICE, "only 0 s of talking"),
        (lambda: talk(8) * 0, VOICE, "Almost nothing was heard"),
        (lambda: hiss(-75, 8) + 0.1, PLACE, "Almost nothing was heard"),
        (lambda: hiss(-45, 8), VOICE, "No voice was heard"),
        (lambda: talk(8) + hiss(-38, 8), VOICE, "room is too noisy"),
        (lambda: np.clip(talk(8) * 8, -1, 1), VOICE, "too loud for the microphone"),
        (lambda: np.clip(talk(8) * 8, -1, 1) / 4, VOICE, "too loud for the microphone"),
        (lambda: np.clip(hiss(-6, 8), -1, 1), PLACE, "too loud for the microphone"),
        (lambda: np.pad(talk(8), ((0, 32 * RATE), (0, 0))) + hiss(-60), VOICE, "only 8 s of talk"),
        (lambda: hiss(-30, 4), PLACE, "only 4 s of sound, and 6 s are needed"),
    ],
)
def test_a_bad_recording_is_refused_with_its_cause(recording, kind, message):
    with pytest.raises(InputError, match=message) as refusal:
        voices.take_of(recording(), kind)
    assert "try again" in str(refusal.value).lower()


def test_the_shortest_voice_keeps_five_excerpts_unheard_until_the_blind_check():
    count = len(voice().clips)
    heard = {excerpts.for_trial(index, count, seed=1) for index in range(50)}
    checked = {excerpts.for_check(index, count) for index in range(5)}
    assert len(checked - heard - {excerpts.SAMPLE}) == 5


def test_a_phones_stereo_file_reaches_both_ears_alike(tmp_path):
    soundfile.write(path := tmp_path / "café.flac", hiss(-30, 7) * [0.3, 1], 44_100)
    (clip,) = map(decoded_unfiltered, voices.take_from(path, PLACE).clips.values())
    assert clip.shape == (pytest.approx(7 * RATE * RATE / 44_100, abs=2), 1)


def test_music_stays_music_whoever_talks_in_the_other_goals():
    music = bundled_goals()["music"]
    assert voices.with_sounds(music, voice().named("Anna"), None) == music


@pytest.mark.parametrize(
    ("name", "own_talker", "own_noise", "snr_db", "sound_type"),
    [
        ("sharp", True, False, None, "Speech in quiet"),
        ("sharp", False, True, 5, "Speech in noise"),
        ("restaurant", True, False, 2, "Speech in noise"),
        ("car", True, True, -3, "Speech in a car"),
        ("music", False, True, 5, "Music in noise"),
    ],
)
def test_a_goal_keeps_its_level_and_ratio(name, own_talker, own_noise, snr_db, sound_type):
    goal, clips = bundled_goals()[name], voice().clips | place().clips
    talker = voice().named("Anna") if own_talker else None
    noise = place().named("Red Lion") if own_noise else None
    material = voices.with_sounds(goal, talker, noise).material
    assert material.excerpts == (talker.clips if talker else goal.material.excerpts)
    assert material.noise == (noise.clips[0] if noise else goal.material.noise)
    assert material.sound_type == sound_type
    assert ("Anna" in material.label, "Red Lion" in material.label) == (own_talker, own_noise)
    scene = Excerpts(material, lambda clip: clips.get(clip) or read_clip(None, clip)).scene(3)
    assert level_db(scene.mixture) == pytest.approx(goal.material.input_db_spl, abs=0.01)
    if snr_db is None:
        assert scene.noise is None
    else:
        assert level_db(scene.talker) - level_db(scene.noise) == pytest.approx(snr_db, abs=0.01)


@pytest.fixture
def patient(store):
    patient = store.add_patient("P-1", hearing("N2"))
    voices.keep(store, patient, "Annabel", voice())
    voices.keep(store, patient, "Red Lion", place())
    return patient


def session_on_own_sounds(store, patient):
    calibrate(store)
    own = voices.sounds_of(store, patient)
    goal = voices.with_sounds(bundled_goals()["sharp"], own["Annabel"], own["Red Lion"])
    setup = shortened(visit_setup(patient.hearing, [goal]))
    return with_level(Runner.start(store, patient, setup, ScriptedPlayer()))


def traces(store):
    """The names, and stretches from each end and the middle of clips, that the files hold."""
    files = b"".join(path.read_bytes() for path in store.folder.iterdir() if path.is_file())
    some = [*list(voice().clips.values())[::6], *place().clips.values()]
    stretches = [clip[at:][:24] for clip in some for at in (200, len(clip) // 2, -24)]
    return [each for each in (b"Annabel", b"Red Lion", *stretches) if each in files]


def test_they_are_offered_for_nobody_else(store, patient):
    assert list(voices.sounds_of(store, patient)) == ["Annabel", "Red Lion"]
    assert voices.sounds_of(store, store.add_patient("P-2")) == {}
    assert Library(store.library_store).listing(EntryKind.SOUND).keys() == bundled_sounds().keys()


def test_shared_data_lacks_their_names_and_a_session_keeps_only_those_once_they_are_removed(
    store, patient, tmp_path
):
    store.set_consent(patient, True)
    runner = session_on_own_sounds(store, patient)
    answer(runner, 0)
    for export in (export_table, export_results):
        export(store, tmp_path / "shared.csv")
        export(store, tmp_path / "named.csv", identified=True)
        shared, named = ((tmp_path / f"{n}.csv").read_text("utf-8") for n in ("shared", "named"))
        for name in ("Annabel", "Red Lion"):
            assert (name in named, name in shared) == (True, False)
            assert name not in runner.session.setup.topic.model_dump_json()
    store.back_up(backup := tmp_path / "backup.sqlite")
    for name in ("Annabel", "Red Lion"):
        store.remove_sound(patient.id, name)
    assert traces(store) == [b"Annabel", b"Red Lion"]
    store.restore(backup)
    assert traces(store) == [b"Annabel", b"Red Lion"]
    assert store.stored_session(runner.view.stored.id).session.answered_trials
    store.delete_patient(patient)
    assert traces(store) == []


def test_removing_them_leaves_no_bytes_even_in_a_kept_copy(store, patient, tmp_path):
    store.back_up(tmp_path / "backup.sqlite")
    store.restore(tmp_path / "backup.sqlite")
    for name in ("Annabel", "Red Lion"):
        store.remove_sound(patient.id, name)
    assert traces(store) == []


def test_they_are_backed_up_and_a_deletion_leaves_no_bytes_even_after_a_restore(
    store, patient, tmp_path
):
    assert len(traces(store)) > 10
    store.back_up(backup := tmp_path / "backup.sqlite", Event())
    with Store(tmp_path / "elsewhere") as other:
        other.restore(backup)
        (clip,) = voices.sounds_of(other, other.patient("P-1"))["Red Lion"].clips
        assert other.library_store.clip(clip) == place().clips[clip]
    store.delete_patient(patient)
    assert traces(store) == []
    with pytest.raises(StoreError, match="has been deleted"):
        voices.keep(store, patient, "Annabel", voice())
    store.restore(backup)
    assert traces(store) == []


def test_a_restore_does_not_bring_back_one_that_was_removed(store, patient, tmp_path):
    store.back_up(backup := tmp_path / "backup.sqlite", Event())
    for name in ("Annabel", "Red Lion"):
        store.remove_sound(patient.id, name)
    store.restore(backup)
    assert traces(store) == []
    voices.keep(store, patient, "Red Lion", place())
    store.restore(backup)
    assert list(voices.sounds_of(store, patient)) == ["Red Lion"]
