"""A clinic's own sounds and wording."""

import numpy as np
import pytest
import soundfile

from tests.app.helpers import GO, answer, calibrate, shortened, with_level
from tuner.app.library.catalogue import EntryKind, Library
from tuner.app.planning import aid_setup
from tuner.app.running.runner import Runner
from tuner.audio.stimuli.sounds import Excerpts, SoundKind
from tuner.devices.device import load_device
from tuner.errors import InputError
from tuner.hearing.levels import RATE_HZ
from tuner.simulation.patients import HEARING


@pytest.fixture
def library(store):
    return Library(store.library_store)


def tone_file(path, hz, seconds=8.0, rate_hz=44_100, channels=1, peak=0.3):
    wave = peak * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate_hz)) / rate_hz)
    soundfile.write(path, np.tile(wave.clip(-1, 1)[:, None], channels), rate_hz)
    return path


def level_db(sound, hz):
    carrier = np.exp(2j * np.pi * hz * np.arange(len(sound)) / RATE_HZ)
    return 20 * np.log10(np.sqrt(2) * abs(np.mean(sound[:, 0] * carrier)))


@pytest.mark.parametrize(("rate_hz", "channels"), [(8000, 2), (44_100, 1), (96_000, 2)])
def test_own_speech_and_noise_mix_at_the_chosen_level_and_ratio(
    library, tmp_path, rate_hz, channels
):
    speech = tone_file(tmp_path / "Story.wav", 500, 12, rate_hz, channels)
    library.add_sound(SoundKind.SPEECH, [speech], GO)
    library.add_sound(SoundKind.NOISE, [tone_file(tmp_path / "Hum.flac", 2000, peak=0.01)], GO)
    material = library.sounds()["Story"].material(library.sounds()["Hum"], snr_db=10)
    mixed = Excerpts(material.model_copy(update={"input_db_spl": 70}), library.library_store.clip)[
        0
    ]
    assert len(mixed) / RATE_HZ == pytest.approx(4, abs=0.5)
    assert [level_db(mixed, 500), level_db(mixed, 2000)] == pytest.approx([69.6, 59.6], abs=0.1)


@pytest.mark.parametrize(
    ("flaw", "message"),
    [
        ({"peak": 0}, "silent"),
        ({"peak": 2}, "clipped"),
        ({"seconds": 1}, "too short"),
        ({"seconds": 181, "rate_hz": 8000}, "too long"),
        ({"channels": 6}, "6 channels"),
        (None, "not readable"),
    ],
)
def test_an_unfit_file_is_refused_by_name_and_nothing_is_added(library, tmp_path, flaw, message):
    bad = tmp_path / "bad.wav"
    tone_file(bad, 500, **flaw) if flaw else bad.write_text("words")
    with pytest.raises(InputError, match=rf"bad\.wav.*{message}"):
        library.add_sound(SoundKind.MUSIC, [bad], GO)
    assert library.library_store.bodies(EntryKind.SOUND) == {}


def test_a_session_keeps_its_sound_when_the_file_and_the_entry_are_gone(
    library, store, player, tmp_path
):
    calibrate(store)
    library.add_sound(SoundKind.MUSIC, [file := tone_file(tmp_path / "Flute.wav", 700)], GO)
    setup = shortened(aid_setup(HEARING, material=library.sounds()["Flute"].material()))
    patient = store.add_patient("P-1", HEARING)
    record = Runner.start(store, patient, setup, player).view.stored
    file.unlink()
    library.library_store.remove(EntryKind.SOUND, "Flute")

    answer(with_level(Runner.reopen(store, record.id, player)), 0)
    assert level_db(player.sounds[-1], 700) > level_db(player.sounds[-1], 1000) + 30
    assert library.library_store.clip(setup.material.excerpts[0])
    store.delete_patient(patient)
    with pytest.raises(InputError, match="no longer there"):
        library.library_store.clip(setup.material.excerpts[0])


def test_a_device_with_compression_gets_sounds_that_go_from_soft_to_loud(tmp_path, library):
    library.add_sound(SoundKind.MUSIC, [tone_file(tmp_path / "Flute.wav", 700, seconds=4)], GO)
    device = load_device("hearing-aid-compression")
    material = aid_setup(HEARING, device, library.sounds()["Flute"].material()).material
    sound = Excerpts(material, library.library_store.clip)[0]
    ends_db = [level_db(sound[:RATE_HZ], 700), level_db(sound[-RATE_HZ:], 700)]
    assert ends_db == pytest.approx([50, 80], abs=0.1)


def test_a_translation_may_be_partial_and_a_mistake_names_its_key(library, tmp_path):
    (file := tmp_path / "de.toml").write_text('too_loud = "Zu laut"', "utf-8-sig")
    library.languages.add(file)
    file.write_text('listen = "Anhören"', "utf-8")
    with pytest.raises(InputError, match=r"de\.toml: listen: must hold \{option\}"):
        library.languages.add(file)
    file.write_text(f"format = {'1' * 5000}", "utf-8")
    with pytest.raises(InputError, match=r"de\.toml: not a TOML file"):
        library.languages.add(file)
    assert (library.wording().too_loud, library.wording().stop) == ("Zu laut", "Stop")
