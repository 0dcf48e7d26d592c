"""When a calibration holds, and when the audiologist must vouch for it."""

import datetime
import json
from dataclasses import replace

import pytest

from tests.app.helpers import GO, begin, calibration, hearing
from tests.measuring import loudest_125_ms_db
from tuner.app.preview import preview_sound
from tuner.app.station import connection
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.connection import UnconfirmedError
from tuner.app.station.settings import Station
from tuner.audio.playback.route import Route
from tuner.audio.stimuli.sounds import bundled_sounds
from tuner.errors import AudioError, InputError
from tuner.hearing.audiology.audiogram import Ear

ROUTE = Route("usb", None, "USB Audio", (60, 60), (100, 100))
LOUDER = replace(ROUTE, sink_volume_percent=(90, 90))
FORMAT_1 = """{
 "format": 1, "output_name": "headphones", "ceiling_db_spl": 85.0,
 "calibrations": [{
  "output_name": "headphones", "earphone": "HDA 200", "coupler": "IEC 60318-1",
  "system_volume": "60%", "date": "2025-03-04",
  "readings_db_spl": {"right": {"1000": 97.0}, "left": {"1000": 96.0}}, "free_field_db": {}
 }]
}"""


@pytest.fixture
def audio_output(player, tmp_path):
    player.worn = True
    return AudioOutput(player, tmp_path)


@pytest.fixture
def tomorrow(monkeypatch):
    date = connection.today() + datetime.timedelta(days=1)
    return lambda: monkeypatch.setattr(connection, "today", lambda: date)


def test_format_1_opens_whole_and_is_saved_as_format_3(tmp_path):
    path = tmp_path / "station.json"
    path.write_text(FORMAT_1)
    Station.load(tmp_path).save(tmp_path)
    added = {"format": 3, "calibrated_routes": {}, "confirmations": {}, "clinician": ""}
    added |= {"agreed_code": {}, "research": False}
    expected = json.loads(FORMAT_1) | added
    expected["calibrations"][0]["sign_confirmed"] = False
    assert json.loads(path.read_text()) == expected


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "station.json").write_text('{"format": 4}')
    with pytest.raises(InputError, match="newer Tuner"):
        Station.load(tmp_path)


@pytest.mark.parametrize(
    "change", [{"ceiling_db_spl": 101}, {"ceiling_db_spl": float("nan")}, {"ceiling": 80}]
)
def test_a_change_to_the_station_is_checked(change):
    with pytest.raises(InputError, match="ceiling"):
        Station().changed(**change)


@pytest.mark.parametrize("route", [None, ROUTE])
def test_a_format_1_calibration_is_confirmed_again_the_next_day(audio_output, route, tomorrow):
    (audio_output.folder / "station.json").write_text(FORMAT_1)
    audio_output.player.server_route = route
    with pytest.raises(UnconfirmedError, match="HDA 200 and the system volume is 60%"):
        audio_output.connect().require_ready()
    audio_output.confirm(audio_output.connect())
    audio_output.connect().require_ready()
    tomorrow()
    with pytest.raises(UnconfirmedError):
        audio_output.connect().require_ready()


def test_an_unseen_volume_is_confirmed_before_each_patient(store, player):
    player.worn, audio_output = True, AudioOutput(player, store.folder)
    audio_output.calibrate(calibration(), [])
    for code in ("P-1", "P-2", "P-1"):
        player.sounds.clear()
        with pytest.raises(UnconfirmedError) as asked:
            begin(store, player, hearing("N2"), code)
        with pytest.raises(UnconfirmedError):
            preview_sound(bundled_sounds()["Speech"], store, audio_output, store.patient(code), GO)
        assert not player.sounds
        audio_output.confirm(asked.value.connection)
        assert begin(store, player, hearing("N2"), code).view.may_answer


def test_a_confirmation_does_not_cover_a_volume_set_after_the_question(audio_output):
    (audio_output.folder / "station.json").write_text(FORMAT_1)
    audio_output.player.server_route = ROUTE
    asked = audio_output.connect()
    audio_output.player.server_route = LOUDER
    audio_output.confirm(asked)
    assert audio_output.connect().needs_confirmation


def test_nobody_is_asked_without_a_calibration_or_for_a_simulated_listener(audio_output):
    assert not audio_output.connect().needs_confirmation
    (audio_output.folder / "station.json").write_text(FORMAT_1)
    audio_output.player.worn = False
    assert not audio_output.connect().needs_confirmation


@pytest.mark.parametrize(("route", "asked"), [(None, True), (ROUTE, False)])
def test_a_new_calibration_is_confirmed_from_the_next_day_unless_watched(
    audio_output, tomorrow, route, asked
):
    audio_output.player.server_route = route
    audio_output.calibrate(calibration(), [])
    audio_output.connect().require_ready()
    tomorrow()
    assert audio_output.connect().needs_confirmation is asked


def test_no_confirmation_outweighs_the_server(audio_output):
    audio_output.player.server_route = ROUTE
    audio_output.calibrate(calibration(), [])
    before = audio_output.connect()
    audio_output.player.server_route = LOUDER
    assert audio_output.connect() != before
    audio_output.confirm(audio_output.connect())
    with pytest.raises(AudioError, match="from 60% to 90% since the calibration"):
        audio_output.verify(Ear.LEFT, 1000, GO)
    assert not audio_output.player.sounds


def test_a_sink_whose_label_is_translated_is_the_same_sink(audio_output):
    audio_output.player.server_route = ROUTE
    audio_output.calibrate(calibration(), [])
    audio_output.player.server_route = replace(ROUTE, label="Audio USB")
    assert not audio_output.connect().fault


@pytest.mark.parametrize("off", [{"muted": True}, {"sink_volume_percent": (0, 0)}])
def test_a_silenced_output_is_not_ready_even_without_a_calibration(audio_output, off):
    audio_output.player.server_route = replace(ROUTE, **off)
    with pytest.raises(AudioError, match="muted"):
        audio_output.connect().require_ready()


@pytest.mark.parametrize(("full_scale_db_spl", "expected_dbfs"), [(80, -45), (130, -70)])
def test_a_calibration_in_doubt_only_softens_the_side_check(
    audio_output, full_scale_db_spl, expected_dbfs
):
    audio_output.player.server_route = ROUTE
    audio_output.calibrate(calibration(full_scale_db_spl=full_scale_db_spl), [])
    audio_output.player.server_route = LOUDER
    audio_output.check_side(Ear.LEFT, GO)
    assert loudest_125_ms_db(audio_output.player.sounds[0][:, 0]) == pytest.approx(
        expected_dbfs, abs=2
    )
