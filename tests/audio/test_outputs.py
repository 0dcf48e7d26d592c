"""Outputs as PortAudio lists them on Windows, from a stand-in that refuses what WASAPI refuses."""

import json
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

from tests.audio.windows import BOOTH, SPEAKERS, PortAudio, Windows
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.settings import Station
from tuner.audio.playback import outputs
from tuner.audio.playback.mix import Mix
from tuner.audio.playback.player import Playback
from tuner.audio.playback.portaudio import DevicePlayer
from tuner.audio.playback.stream import BufferClock
from tuner.errors import AudioError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limit, OutputStage
from tuner.hearing.dsp.switching import LimitedOptions


@pytest.fixture
def windows(monkeypatch):
    return Windows(monkeypatch)


def test_each_output_is_listed_once_by_its_whole_name_and_the_default_is_one_of_them(windows):
    player = DevicePlayer()
    assert player.outputs() == [BOOTH, SPEAKERS]
    assert player.connect(None) == SPEAKERS


@pytest.mark.parametrize(
    ("stall_s", "ending"), [(0.08, Playback.COMPLETE), (0.2, Playback.DROPOUT)]
)
def test_a_sound_plays_through_wasapi_and_a_gap_that_it_never_reports_is_noticed(
    windows, monkeypatch, stall_s, ending
):
    def take_a_step():
        nonlocal now_s
        for stream in [each for each in windows.streams if each.active]:
            now_s += stall_s if mix.handed_frames == 2048 else 1024 / 48_000
            status = SimpleNamespace(output_underflow=False)
            stream.callback(np.empty((1024, 2)), 1024, None, status)

    now_s, player = 0, DevicePlayer()
    monkeypatch.setattr(time, "perf_counter", lambda: now_s)
    limits = dict.fromkeys(Ear, Limit.at(90))
    stage = OutputStage(full_scale_db_spl=dict.fromkeys(Ear, 100), limits=limits)
    mix = Mix(LimitedOptions.of(stage, np.ones((6000, 2))))
    player.connect(BOOTH)
    try:
        assert player.play(mix, threading.Event(), take_a_step) is ending
    finally:
        player.abort()
    assert {each.device for each in windows.streams} == {windows.host_apis[2]["devices"][0]}


@pytest.mark.parametrize(
    ("waits_ms", "runs_dry"),
    [
        ([10.01] * 100_000, False),
        ([50, 0, 0, 0, 0] * 1000, False),
        ([10, 90, *[0] * 8, 90], False),
        ([10, 110], True),
        ([10, 45, 45, 45], True),
    ],
    ids=["slow card", "bursts", "caught up", "one stall", "short stalls in a row"],
)
def test_a_buffer_of_100_ms_that_is_refilled_10_ms_at_a_time(waits_ms, runs_dry):
    clock = BufferClock(0.1)
    assert any(clock.ran_dry(now_ms / 1000, 480) for now_ms in np.cumsum(waits_ms)) is runs_dry


def test_outputs_that_share_a_name_are_refused_and_the_others_still_play():
    linux = PortAudio({"ALSA": ["USB Audio", "USB Audio"], "JACK": ["USB Audio"]})
    with pytest.raises(AudioError, match=r"2 outputs are called USB Audio \(ALSA\)"):
        outputs.stream_settings(linux, "USB Audio (ALSA)")
    assert outputs.stream_settings(linux, "USB Audio (JACK)")["device"] == 2


def save_as_the_release_did(folder, *names):
    """The first name is the chosen output, and its calibration is the latest."""
    calibrations = [
        {
            "output_name": name,
            "earphone": f"pair {number}",
            "coupler": "IEC 60318-1",
            "system_volume": "60%",
            "date": f"2025-03-{20 - number}",
            "readings_db_spl": {"right": {"1000": 97.0}, "left": {"1000": 96.0}},
        }
        for number, name in enumerate(names)
    ]
    station = {"format": 1, "output_name": names[0], "calibrations": calibrations}
    (folder / "station.json").write_text(json.dumps(station))


@pytest.mark.parametrize(
    ("name", "host_api"),
    [(BOOTH, "Windows WASAPI"), (BOOTH, "Windows DirectSound"), (SPEAKERS, "MME")],
)
def test_a_calibration_under_an_older_whole_name_stays_with_its_output(
    windows, tmp_path, name, host_api
):
    save_as_the_release_did(tmp_path, f"{name} ({host_api})")
    survey = AudioOutput(DevicePlayer(), tmp_path).survey()
    assert survey.outputs == [BOOTH, SPEAKERS]
    assert survey.connection.output_name == survey.connection.calibration.output_name == name
    assert survey.connection.needs_confirmation


@pytest.mark.parametrize(
    "older",
    [
        f"{BOOTH[:31]} (MME)",
        f"{BOOTH} (Windows WDM-KS)",
        "Microsoft Sound Mapper - Output (MME)",
        "Primary Sound Driver (Windows DirectSound)",
    ],
)
def test_a_calibration_under_a_doubtful_name_is_kept_but_applies_to_no_output(
    windows, tmp_path, older
):
    save_as_the_release_did(tmp_path, older)
    survey = AudioOutput(DevicePlayer(), tmp_path).survey()
    assert "is not there" in survey.fault
    assert len(survey.station.calibrations) == 1
    assert not any(map(survey.station.calibration, [BOOTH, SPEAKERS, BOOTH[:31]]))


def test_the_latest_of_an_outputs_calibrations_holds_and_the_other_never_comes_back(tmp_path):
    save_as_the_release_did(tmp_path, f"{SPEAKERS} (MME)", f"{SPEAKERS} (Windows WASAPI)")
    station = Station.load(tmp_path)
    assert (station.calibration(SPEAKERS).earphone, len(station.calibrations)) == ("pair 0", 2)
    station.uncalibrated(SPEAKERS).save(tmp_path)
    assert Station.load(tmp_path).calibration(SPEAKERS) is None
