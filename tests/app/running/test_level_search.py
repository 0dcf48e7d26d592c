"""On an uncalibrated output, nothing passes the sound that was called comfortable by over 6 dB."""

from threading import Event

import numpy as np
import pytest
import soundfile

from tests.app.helpers import (
    GO,
    begin,
    finish,
    hearing,
    introduced,
    loudest_db_spl,
    prefer_nearer,
    try_once,
    tryout_of,
)
from tuner.app.library.catalogue import Library
from tuner.app.planning import aid_setup, for_findings_only
from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.audio.playback.player import Playback
from tuner.audio.stimuli.sounds import SoundKind, bundled_materials
from tuner.devices.device import load_device
from tuner.hearing.levels import speech_shaped_noise
from tuner.storage.patient import Hearing

LOUDER = {"volume": 12, "bass": 12, "treble": 12, "compression": -12}


def quiet_at_first(store, tmp_path):
    """Its left ear is loudest after 3 s, and its right ear near the end."""
    noise = speech_shaped_noise(5 * 48_000).repeat(2, axis=1) * 0.001
    noise[144_000:156_000, 0] *= 60
    noise[228_000:, 1] *= 60
    soundfile.write(tmp_path / "late.wav", noise, 48_000, "FLOAT")
    library = Library(store.library_store)
    library.add_sound(SoundKind.MUSIC, [tmp_path / "late.wav"], GO)
    return library.sounds()["late"].material()


def accept_after(runner, player, sounds_heard):
    """Accept in the middle of the next, louder, sound. Gives the level of the last one heard."""
    player.sounds.clear()
    player.script = [Playback.COMPLETE] * sounds_heard + [Playback.STOPPED]
    introduced(runner).go_on(Event())
    heard_db = loudest_db_spl(player.sounds[:sounds_heard])
    player.sounds.clear()
    runner.accept_level(GO)
    return heard_db


@pytest.mark.parametrize(("rule", "own"), [("nal-rp", False), ("nal-r", False), ("nal-r", True)])
def test_no_pair_passes_the_accepted_sound_by_more_than_6_db(store, player, tmp_path, rule, own):
    loss = Hearing(audiogram=hearing("N2", "N3").audiogram, rule=rule)
    speech = bundled_materials()[0]
    few = speech.model_copy(update={"excerpts": speech.excerpts[:3]})
    material = quiet_at_first(store, tmp_path) if own else few
    setup = for_findings_only(aid_setup(loss, load_device("hearing-aid-compression"), material))
    patient = store.add_patient("P-1", loss)
    runner = Runner.start(store, patient, setup.model_copy(update={"seed": 1}), player)

    heard_db = accept_after(runner, player, 2)
    prefer_nearer(runner, LOUDER, learned=3)
    finish(runner)
    try_once(tryout_of(store, player, runner), player, LOUDER)

    above_db = loudest_db_spl(player.sounds) - heard_db
    assert 0 < above_db.max() <= 6.02


def test_a_level_that_was_not_heard_whole_cannot_be_accepted(store, player):
    runner = begin(store, player, hearing("N2"))
    resumed = introduced(Runner.reopen(store, runner.view.stored.id, player))
    player.sounds, player.script = [], [Playback.STOPPED] * 3
    resumed.go_on(Event())
    resumed.change_level(+1, Event())
    resumed.change_level(+1, Event())
    resumed.accept_level(GO)
    assert resumed.view.stage is Stage.LEVEL
    assert np.ptp([loudest_db_spl([sound])[0] for sound in player.sounds]) < 0.01
