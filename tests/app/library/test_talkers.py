"""A clinic's own speech as the usual talker for a language."""

import pytest

from tests.app.helpers import hearing, report_of
from tuner.app import voices
from tuner.app.library.catalogue import EntryKind, Library, bundled_goals
from tuner.app.planning import visit_setup
from tuner.app.running.runner import Runner
from tuner.audio.playback.player import SilentPlayer
from tuner.audio.stimuli.sounds import SoundKind, bundled_clips, bundled_sounds
from tuner.errors import InputError
from tuner.readers.sounds import clip_name
from tuner.simulation.patients import SimulatedPatient
from tuner.validation import revised


def take(excerpts=12):
    """Bundled sentences, which are only stored and listed here."""
    clips = bundled_sounds()["Speech"].clips[:excerpts]
    return voices.Take(SoundKind.SPEECH, {c: bundled_clips()[c].read_bytes() for c in clips}, 48)


@pytest.fixture
def library(store):
    voices.keep_as_talker(library := Library(store.library_store), "French", "Claire", take())
    return library


def test_a_talker_is_for_its_language_alone_and_comes_back_from_a_backup(library, store, tmp_path):
    store.back_up(tmp_path / "backup")
    library.talkers.choose("French", None)
    assert library.talkers.of("French") is None
    store.restore(tmp_path / "backup")
    found = [library.talkers.of(each) for each in ("French", "French (own)", "German")]
    assert [each and each.label for each in found] == ["Claire", "Claire", None]
    assert [clip_name(store.library_store.clip(c)) for c in found[0].clips] == list(take().clips)


def test_another_sound_of_the_same_name_is_not_the_talker(library):
    (remark,) = library.keep_sound(take().named("Claire"), take().clips)
    assert ("choose one again" in remark, library.talkers.of("French")) == (True, None)
    library.talkers.choose("French", "Claire")
    library.remove(EntryKind.SOUND, "Claire")
    assert library.keep_sound(take().named("Claire"), take().clips) == []
    assert library.talkers.of("French") is None


def test_speech_too_short_for_a_blind_check_is_refused(library):
    library.keep_sound(take(11).named("Luc"), take(11).clips)
    with pytest.raises(InputError, match=r"needs 12 excerpts.*Luc has 11"):
        library.talkers.choose("French", "Luc")
    assert library.talkers.of("French").label == "Claire"


def test_the_report_names_the_talker(library, store):
    patient = store.add_patient("P-1", hearing("N2"))
    goal = voices.with_sounds(bundled_goals()["quiet"], library.talkers.of("French"), None)
    setup = visit_setup(patient.hearing, [revised(goal, most_pairs=1)])
    setup = revised(setup, material=revised(setup.material, clip_s=0.25), seed=1)
    runner = Runner.start(store, patient, setup, SilentPlayer())
    SimulatedPatient.of("typical", seed=1, clip_s=0.25).sit(runner)
    assert "spoken by Claire" in str(report_of(runner.view.stored).method)
