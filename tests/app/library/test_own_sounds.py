"""Sound files as clinics really record them give what clean ones give."""

import numpy as np
import pytest
import soundfile

from tests.app.helpers import GO, calibrate, shortened, with_level
from tuner.app.library.catalogue import EntryKind, Library
from tuner.app.planning import aid_setup, recordings_setup
from tuner.app.running.runner import Runner
from tuner.app.stimuli import stimuli_of
from tuner.audio.stimuli.sounds import Excerpts, Sound, SoundKind, bundled_sounds
from tuner.errors import InputError
from tuner.hearing.levels import RATE_HZ, speech_shaped_noise
from tuner.readers.sounds import clip_bytes, clip_name, read_sound
from tuner.simulation.patients import HEARING

CLEAN = speech_shaped_noise(7 * RATE_HZ) * 0.02
HISS = speech_shaped_noise(7 * RATE_HZ, seed=1) * 0.00002


def wave(hz):
    return 0.3 * np.cos(2 * np.pi * hz * np.arange(len(CLEAN)) / RATE_HZ + 1)[:, None]


FLAWED = {
    "dead left": np.hstack([0 * CLEAN, CLEAN]),
    "nearly dead right": np.hstack([CLEAN, HISS]),
    "only an offset on the right": np.hstack([CLEAN, wave(0)]),
    "offset": CLEAN + wave(0),
    "infrasound": CLEAN + wave(9.3),
    "ultrasound": CLEAN + wave(21_000),
}


@pytest.fixture
def library(store):
    return Library(store.library_store)


def saved(path, samples, rate_hz=RATE_HZ):
    soundfile.write(path, samples, rate_hz, "FLOAT")
    return path


def kept_as_it_is(library, kind, samples):
    """A sound that is in the store with its flaw, as the first release kept it."""
    content = clip_bytes(samples)
    sound = Sound(label=kind, kind=kind, clips=(clip_name(content),))
    library.library_store.put(
        EntryKind.SOUND, kind, sound.model_dump_json(), {sound.clips[0]: content}
    )
    return sound


def level_db(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float), axis=0) + 1e-30)


def assert_same_sound(found, wanted):
    """Apart from the first and last 100 ms, the difference is 30 dB under the sound."""
    assert found.shape == wanted.shape
    assert (level_db((found - wanted)[4800:-4800]) < level_db(wanted) - 30).all()


@pytest.mark.parametrize("flaw", FLAWED)
def test_a_flawed_file_is_played_like_a_clean_one(library, tmp_path, flaw):
    for name, samples in {"Clean": CLEAN, "Flawed": FLAWED[flaw]}.items():
        file = saved(tmp_path / f"{name}.wav", samples[: 4 * RATE_HZ])
        library.add_sound(SoundKind.SPEECH, [file], GO)
    stored = kept_as_it_is(library, SoundKind.SPEECH, FLAWED[flaw][: 4 * RATE_HZ])
    clean, *flawed = (
        Excerpts(sound.material(), library.library_store.clip)[0]
        for sound in (library.sounds()["Clean"], library.sounds()["Flawed"], stored)
    )
    for each in flawed:
        assert_same_sound(each, clean)


@pytest.mark.parametrize("flaw", FLAWED)
def test_a_flawed_noise_mixes_like_a_clean_one(library, flaw):
    speech = kept_as_it_is(library, SoundKind.SPEECH, wave(500)[: 4 * RATE_HZ])
    clean, flawed = (
        Excerpts(
            speech.material(kept_as_it_is(library, SoundKind.NOISE, x)), library.library_store.clip
        )[0]
        for x in (CLEAN, FLAWED[flaw])
    )
    assert_same_sound(flawed, clean)


@pytest.mark.parametrize("flaw", ["offset", "infrasound", "ultrasound"])
def test_a_file_to_render_loses_what_cannot_be_heard(tmp_path, flaw):
    assert_same_sound(read_sound(saved(tmp_path / "in.wav", FLAWED[flaw])), CLEAN)


def test_a_clean_file_is_read_sample_for_sample(tmp_path):
    assert np.array_equal(read_sound(saved(tmp_path / "in.wav", CLEAN)), CLEAN)


@pytest.mark.parametrize("rate_hz", [44_100, 48_000])
@pytest.mark.parametrize("hz", [0, 3, 9.3, 17, 23_000])
def test_a_file_with_nothing_to_hear_is_refused(tmp_path, hz, rate_hz):
    with pytest.raises(InputError, match="nearly silent from 20 Hz to 20 kHz"):
        read_sound(saved(tmp_path / "in.wav", wave(hz), rate_hz))


def test_an_excerpt_never_gets_a_silent_stretch_of_its_noise(library):
    noise = kept_as_it_is(library, SoundKind.NOISE, np.vstack([0 * CLEAN, CLEAN]))
    speech = kept_as_it_is(library, SoundKind.SPEECH, wave(10_000)[: 4 * RATE_HZ])
    mixed = Excerpts(speech.material(noise, snr_db=0), library.library_store.clip)[0]
    spectrum = np.abs(np.fft.rfft(mixed[:, 0])) ** 2
    assert spectrum.max() / spectrum.sum() == pytest.approx(0.5, abs=0.02)


def test_a_long_silence_does_not_make_the_speech_around_it_louder(library, tmp_path):
    gapped = np.vstack([CLEAN[:RATE_HZ], 0 * CLEAN, CLEAN[: 3 * RATE_HZ]])
    library.add_sound(SoundKind.SPEECH, [saved(tmp_path / "Gap.wav", gapped)], GO)
    excerpt = Excerpts(library.sounds()["Gap"].material(), library.library_store.clip)[0]
    assert level_db(excerpt[:RATE_HZ]) == pytest.approx(65, abs=1)


def test_a_noise_that_is_nearly_all_silence_is_refused(library, tmp_path):
    file = saved(tmp_path / "Bang.wav", np.vstack([CLEAN[:RATE_HZ], 0 * CLEAN]))
    with pytest.raises(InputError, match=r"Bang\.wav: is silent for all but 1\.2 s"):
        library.add_sound(SoundKind.NOISE, [file], GO)


@pytest.mark.parametrize("calibrated", [False, True])
def test_a_session_on_a_sound_with_a_dead_channel_plays_what_a_clean_one_does(
    library, store, player, calibrated
):
    if calibrated:
        calibrate(store)
    heard = []
    for code, samples in {"P-1": CLEAN, "P-2": FLAWED["dead left"]}.items():
        material = kept_as_it_is(library, SoundKind.SPEECH, samples[:RATE_HZ]).material()
        setup = shortened(aid_setup(HEARING, material=material))
        with_level(Runner.start(store, store.add_patient(code, HEARING), setup, player))
        heard.append(player.sounds[-1])
    np.testing.assert_array_equal(*heard)


def recording_set(library, folder, *candidates):
    lines = ["file,excerpt,candidate"]
    for index, samples in enumerate(candidates):
        lines.append(f"{saved(folder / f'{index}.wav', samples[:RATE_HZ]).name},1,Make {index}")
    (folder / "table.csv").write_text("\n".join(lines))
    remarks = library.add_recordings(folder / "table.csv", GO)
    (added,) = library.recording_sets().values()
    return recordings_setup(HEARING, added, present=0, amplified=True), remarks


@pytest.mark.parametrize("flaw", FLAWED)
def test_flawed_recordings_are_played_like_clean_ones(library, tmp_path, flaw):
    levels_db = []
    for samples in (CLEAN, FLAWED[flaw]):
        setup, _ = recording_set(library, tmp_path, samples, samples / 2)
        stimuli = stimuli_of(setup, library.library_store)
        levels_db.append(level_db(stimuli.pressure(stimuli.start, setup.compared.start, 0)))
    assert levels_db[1] == pytest.approx(levels_db[0], abs=0.3)


def test_a_candidate_for_one_ear_among_others_for_both_stays_so(library, store, player, tmp_path):
    calibrate(store)
    setup, remarks = recording_set(library, tmp_path, FLAWED["dead left"], CLEAN)
    assert remarks == ["One channel is dead in 0.wav, so only one ear will hear the other."]
    with_level(Runner.start(store, store.add_patient("P-1", HEARING), shortened(setup), player))
    assert sorted(sound[:, 0].any() for sound in player.sounds[-2:]) == [False, True]


def test_unusable_files_are_left_out_of_a_sound_and_named(library, tmp_path):
    short = saved(tmp_path / "short.wav", CLEAN[: RATE_HZ * 18 // 10])
    good = saved(tmp_path / "good.wav", FLAWED["dead left"])
    (notes := tmp_path / "notes.wav").write_text("words")
    assert library.add_sound(SoundKind.SPEECH, [short, good, notes], GO) == [
        "short.wav was left out because it is too short: it lasts 1.8 s, and may last 2 to 180 s.",
        "notes.wav was left out because it is not readable sound: use WAV, FLAC, MP3, M4A or Ogg.",
        "One channel is dead in good.wav, so both ears will hear the other.",
    ]
    assert len(library.sounds()[tmp_path.name].clips) == 2
    with pytest.raises(InputError, match=r"None of the 2 files can be used\. short\.wav was"):
        library.add_sound(SoundKind.MUSIC, [short, notes], GO)


def test_files_past_the_most_excerpts_are_named(library, tmp_path, monkeypatch):
    monkeypatch.setattr("tuner.app.library.intake.MOST_EXCERPTS", 1)
    files = [saved(tmp_path / name, CLEAN) for name in ("a.wav", "b.wav")]
    (remark,) = library.add_sound(SoundKind.SPEECH, files, GO)
    assert remark.endswith("leaves out b.wav.")
    assert len(library.sounds()[tmp_path.name].clips) == 1


@pytest.mark.parametrize(
    ("sound", "noise", "label"),
    [
        ("Speech", "Babble", "Speech in babble"),
        ("Speech", None, "Speech in quiet"),
        ("Talker in a restaurant", "Restaurant", "Talker in a restaurant, with restaurant noise"),
        ("Talker in a restaurant", None, "Talker in a restaurant"),
    ],
)
def test_a_scene_without_a_label_names_its_place_once(sound, noise, label):
    sounds = bundled_sounds()
    assert sounds[sound].material(sounds.get(noise)).label == label
