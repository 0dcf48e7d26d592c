"""Windows' volumes, from a stand-in for pycaw. The chosen output is not the default one."""

import time
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest

from tests.app.helpers import calibration
from tests.audio.windows import BOOTH, SPEAKERS, Endpoint, Windows
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.connection import UnconfirmedError
from tuner.app.station.settings import Station
from tuner.audio.playback.mix import Mix
from tuner.audio.playback.player import Playback
from tuner.audio.playback.portaudio import DevicePlayer
from tuner.errors import AudioError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limit, OutputStage
from tuner.hearing.dsp.switching import LimitedOptions

OUTPUT = OutputStage(
    full_scale_db_spl=dict.fromkeys(Ear, 100), limits=dict.fromkeys(Ear, Limit.at(90))
)
UNREADABLE = f"The volume of {BOOTH} can no longer be read"
READINGS = [
    "GetMasterVolumeLevelScalar",
    "GetChannelCount",
    "GetChannelVolumeLevelScalar",
    "GetMute",
    "GetMasterVolume",
    "GetState",
]
CHANGES = [
    ({"main": 0.62}, "The system volume has changed from 60% to 62%"),
    ({"balance": (1, 0.5)}, "The system volume has changed from 60% to 60% / 30%"),
    ({"mute": 1}, "The sound has been muted"),
    ({"own_volume": 0.4}, "Tuner’s volume in the system’s mixer has changed from 100% to 40%"),
    ({"own_mute": 1}, "The sound has been muted"),
]


@pytest.fixture
def windows(monkeypatch):
    """The stream's clock stands still, so that a busy computer causes no dropout."""
    monkeypatch.setattr(time, "perf_counter", lambda: 0)
    return Windows(monkeypatch)


@pytest.fixture
def audio_output(windows, tmp_path):
    Station(output_name=BOOTH).save(tmp_path)
    audio_output = AudioOutput(DevicePlayer(), tmp_path)
    yield audio_output
    # This closes the stream, and waits for PortAudio's thread.
    audio_output.player.outputs()


def play(windows, player, heard, once_sounding=lambda: None, steps=200):
    """Play a sound, and add each step of it that was not silent to ``heard``."""

    def take_a_step():
        for stream in [each for each in windows.streams if each.active]:
            out = np.empty((1024, 2))
            stream.callback(out, 1024, None, SimpleNamespace(output_underflow=False))
            if out.any():
                heard.append(out)
                once_sounding()

    mix = Mix(LimitedOptions.of(OUTPUT, np.ones((1024 * steps, 2))))
    return player.play(mix, Event(), take_a_step)


@pytest.mark.parametrize(
    ("change", "said"), [*CHANGES, *(({"failing": {each}}, UNREADABLE) for each in READINGS)]
)
def test_a_change_or_a_failure_to_read_stops_the_sound_and_is_named(
    windows, audio_output, change, said
):
    audio_output.connect()
    with pytest.raises(AudioError) as stopped:
        play(windows, audio_output.player, heard := [], lambda: vars(windows.booth).update(change))
    assert str(stopped.value).startswith(f"{said}, so Tuner has stopped")
    assert 0 < len(heard) < 100
    assert not any(each.active for each in windows.streams)


@pytest.mark.parametrize(("change", "said"), CHANGES)
def test_after_a_change_no_sample_plays_and_the_calibration_holds_only_once_it_is_undone(
    windows, audio_output, change, said
):
    audio_output.calibrate(calibration(BOOTH), [])
    calibrated = {name: getattr(windows.booth, name) for name in change}
    vars(windows.booth).update(change)
    with pytest.raises(AudioError, match=said):
        play(windows, audio_output.player, heard := [])
    assert not heard
    with pytest.raises(AudioError, match=r"since the calibration|is muted"):
        audio_output.connect().require_ready()
    vars(windows.booth).update(calibrated)
    connection = audio_output.connect()
    connection.require_ready()
    assert connection.watched


def test_the_default_outputs_volume_does_not_matter_to_a_chosen_one(windows, audio_output):
    def turn_up_the_speakers():
        windows.speakers.main = 1.0

    assert str(audio_output.connect().route) == f"{BOOTH}, system volume 60%"
    ending = play(windows, audio_output.player, [], turn_up_the_speakers, steps=4)
    assert ending is Playback.COMPLETE


def test_with_no_chosen_output_the_default_is_watched(windows):
    windows.speakers.main = 0.25
    player = DevicePlayer()
    player.connect(None)
    assert str(player.route()) == f"{SPEAKERS}, system volume 25%"
    assert not windows.com_threads


def test_between_streams_a_change_or_an_unplugged_output_is_noticed(windows, audio_output):
    connection = audio_output.connect()
    audio_output.require_still(connection)
    windows.booth.main = 1.0
    with pytest.raises(AudioError, match="from 60% to 100%"):
        audio_output.require_still(connection)
    windows.endpoints.remove(windows.booth)
    with pytest.raises(AudioError, match="can no longer be read"):
        audio_output.require_still(connection)


def test_the_main_slider_counts_even_if_the_channels_do_not_follow_it(windows, audio_output):
    connection = audio_output.connect()
    windows.booth.main, windows.booth.balance = 1.0, (0.6, 0.6)
    with pytest.raises(AudioError, match="The system volume has changed from 60% to 100%"):
        audio_output.require_still(connection)


@pytest.mark.parametrize("fault", [*READINGS, "a namesake", "no session"])
def test_a_volume_that_cannot_be_read_from_the_start_has_to_be_confirmed(
    windows, audio_output, fault
):
    audio_output.calibrate(calibration(BOOTH), [])
    windows.booth.failing = {fault}
    windows.booth.ignores_sessions = fault == "no session"
    windows.endpoints += [Endpoint(windows, BOOTH)] if fault == "a namesake" else []
    connection = audio_output.connect()
    assert connection.route is None
    with pytest.raises(UnconfirmedError):
        connection.require_ready()


def test_a_calibration_saved_without_a_route_is_confirmed_for_one_volume_only(
    windows, audio_output
):
    Station(output_name=BOOTH, calibrations=[calibration(BOOTH)]).save(audio_output.folder)
    assert audio_output.connect().needs_confirmation
    audio_output.confirm(audio_output.connect())
    assert not audio_output.connect().needs_confirmation
    windows.booth.main = 1.0
    assert audio_output.connect().needs_confirmation
