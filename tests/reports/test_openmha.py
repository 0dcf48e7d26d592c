"""The openMHA export is run on sound, in a model of the chain that it describes.

If openMHA's ``mha`` is on the path, the limits are tested in openMHA itself as well.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from tests import measuring
from tests.app.helpers import GO, ScriptedPlayer, adjusted, begin, calibrate, calibration, finish
from tests.reports import openmha_program
from tests.reports.openmha_model import run
from tests.reports.test_gain_exports import OVERRIDE, export, reported_db
from tuner.app.station.settings import Station
from tuner.audio.stimuli.sounds import bundled_clips, bundled_materials, bundled_sounds
from tuner.errors import TunerError
from tuner.hearing.audiology.audiogram import CHANNELS, Ear
from tuner.hearing.audiology.fit import EarMode, Fit
from tuner.hearing.audiology.prescriptions import Prescription
from tuner.hearing.audiology.standard_audiograms import standard_audiogram
from tuner.hearing.dsp.output_stage import Limit
from tuner.hearing.levels import RATE_HZ, at_level, speech_shaped_noise
from tuner.readers.sounds import decoded_unfiltered
from tuner.reports.exports.openmha import configuration
from tuner.session.verdict import Verdict
from tuner.simulation.patients import HEARING

NOISE = speech_shaped_noise(RATE_HZ, seed=1)


def speech(level_db_spl):
    return at_level(measuring.excerpts(bundled_materials()[0])[0][: 2 * RATE_HZ], level_db_spl)[
        :, 0
    ]


def dishes(level_db_spl):
    """The second around the kitchen's highest peak."""
    (clip,) = bundled_sounds()["Kitchen"].clips
    kitchen = decoded_unfiltered(bundled_clips()[clip].read_bytes())[:, :1]
    first = max(np.abs(kitchen).argmax() - RATE_HZ // 2, 0)
    return at_level(kitchen[first:][:RATE_HZ], level_db_spl)[:, 0]


def clicks(level_db_spl):
    """Single samples, with digital silence between them."""
    return at_level(np.arange(RATE_HZ)[:, None] % 12_000 == 6000, level_db_spl)[:, 0]


def buzz(level_db_spl):
    """Bursts of 3 kHz that fall between two frames, where a frame's level reads lowest."""
    frames = np.arange(RATE_HZ // 2)[:, None]
    sounding = ((frames + 144) % 256 < 32) & (frames > 8000)
    return at_level(np.sin(2 * np.pi * frames / 16) * sounding, level_db_spl)[:, 0]


@pytest.fixture
def openmha_itself():
    if not openmha_program.PROGRAM:
        pytest.skip("openMHA is not installed")
    return openmha_program.run


@pytest.fixture(params=["model", "openMHA"])
def either(request):
    return run if request.param == "model" else request.getfixturevalue("openmha_itself")


def peak_db(signal):
    return 20 * np.log10(np.abs(signal).max())


def assert_within(heard, limit_db_spl):
    limit = Limit.at(limit_db_spl)
    assert peak_db(heard) <= limit.peak_db_spl
    assert measuring.loudest_125_ms_db(heard) <= limit.loudest_db_spl


def assert_held_near(text, limits_db_spl, level_db_spl=110):
    """Speech rises and falls, so its loudest 125 ms stays a little under a limit that it meets."""
    for heard, limit_db_spl in zip(run(text, speech(level_db_spl)), limits_db_spl, strict=True):
        assert_within(heard, limit_db_spl)
        assert measuring.loudest_125_ms_db(heard) > limit_db_spl - 3


def configured(limits_db_spl, modes=None):
    fit = Fit.prescribed(standard_audiogram("N5", "N4"), Prescription.named(), modes)
    return "\n".join(configuration(fit, dict(zip(CHANNELS, limits_db_spl, strict=True))))


@pytest.mark.parametrize("fit", ["result", "override"])
@pytest.mark.parametrize(("row", "level_db_spl"), [(0, 50), (1, 65), (2, 80)])
def test_steady_speech_gets_the_reported_gain(finished_record, fit, row, level_db_spl):
    session = finished_record.session
    result = session.result.model_copy(update={"verdict": Verdict.CONFIRMED})
    session = replace(session, result=result)
    if fit == "override":
        session = adjusted(session, OVERRIDE)
    record = replace(finished_record, session=session)
    source = at_level(NOISE, level_db_spl)[:, 0]
    # openMHA starts every band at 65 dB SPL, so the first of two passes only lets it settle.
    ears = run(export(record, "openmha").decode(), np.tile(source, 2))[:, len(source) :]
    for heard, table_db in zip(ears, reported_db(record, "recommended"), strict=True):
        error_db = measuring.gain_error_db(source, heard, table_db[row])
        # Up to 1 kHz the bands are an octave apart, and openMHA joins them by amplitude.
        assert np.abs(error_db[:7]).max() < 2
        assert np.abs(error_db[7:]).max() < 0.5


@pytest.mark.parametrize("level_db_spl", [80, 95, 110])
def test_loud_speech_comes_near_each_ears_own_limit_and_does_not_pass_it(level_db_spl):
    assert_held_near(configured([85, 95]), [85, 95], level_db_spl)


@pytest.mark.parametrize("level_db_spl", [80, 120])
@pytest.mark.parametrize("sound", [speech, dishes, clicks, buzz])
def test_no_peak_and_no_125_ms_passes_tuners_own_bounds(either, sound, level_db_spl):
    limits_db_spl = [72.456, 85]
    ears = either(configured(limits_db_spl), sound(level_db_spl))
    for heard, limit_db_spl in zip(ears, limits_db_spl, strict=True):
        assert_within(heard, limit_db_spl)
        assert peak_db(heard) > limit_db_spl


def test_the_limiters_on_the_samples_hold_a_sudden_tone_by_themselves(either):
    """The margin for onsets must not lean on the limiter of frames, which is set out of reach."""
    text = configured([72, 85]) + "\nmha.mhachain.overlapadd.mhachain.limit.gtmin = [200]"
    frames = np.arange(RATE_HZ // 2)
    tone = 10 ** (100 / 20) * np.sin(2 * np.pi * frames / 16) * (frames > 8000)
    for heard, limit_db_spl in zip(either(text, tone), [72, 85], strict=True):
        assert_within(heard, limit_db_spl)
        assert measuring.loudest_125_ms_db(heard) > limit_db_spl - 1


@pytest.mark.parametrize(("sound", "level_db_spl"), [(speech, 50), (dishes, 40), (clicks, 20)])
def test_sound_well_under_the_limit_is_what_the_compressor_alone_gives(either, sound, level_db_spl):
    text = configured([105, 105])
    unlimited = "\n".join(
        line.replace(" dc:limit", "").replace(" dc:peak dc:level", "")
        for line in text.splitlines()
        if not {"limit", "peak", "level"} & set(line.split("."))
    )
    heard, compressed = (either(each, sound(level_db_spl)) for each in (text, unlimited))
    assert peak_db(heard) > 90
    np.testing.assert_array_equal(heard, compressed)


@pytest.mark.parametrize("sound", [speech, dishes, clicks, buzz])
def test_the_model_gives_what_openmha_gives(openmha_itself, sound):
    text, pressure = configured([75, 100]), sound(80)
    for real, modelled in zip(openmha_itself(text, pressure), run(text, pressure), strict=True):
        assert np.std(real - modelled) < 0.005 * np.std(real)


def test_the_limit_does_not_change_soft_speech():
    low, high = (run(configured([limit] * 2), speech(40)) for limit in (100, 115))
    np.testing.assert_array_equal(low, high)


def test_a_silent_ear_gets_nothing_and_an_unprocessed_ear_the_sound_itself():
    text = configured([100, 100], {Ear.LEFT: EarMode.SILENT, Ear.RIGHT: EarMode.UNPROCESSED})
    left, right = run(text, speech(65))
    assert measuring.loudest_125_ms_db(left) < 0
    np.testing.assert_allclose(right, speech(65), atol=1)


def test_a_calibrated_session_exports_the_stations_ceiling(store):
    Station(calibrations=[calibration()], ceiling_db_spl=96).save(store.folder)
    record = finish(begin(store, ScriptedPlayer(), HEARING))
    assert_held_near(export(record, "openmha").decode(), [96, 96])


def test_too_loud_lowers_the_exported_limit(store):
    calibrate(store)
    runner = begin(store, ScriptedPlayer(), HEARING)
    with suppress(TunerError):  # It pauses if the new limit is under the start.
        runner.too_loud(GO)
    limits_db_spl = [runner.session.limits[ear].loudest_db_spl for ear in CHANNELS]
    assert max(limits_db_spl) < 95
    text = export(finish(runner), "openmha").decode()
    assert_held_near(text, limits_db_spl)


def test_an_uncalibrated_session_exports_the_stations_ceiling(store):
    Station(ceiling_db_spl=80).save(store.folder)
    record = finish(begin(store, ScriptedPlayer(), HEARING))
    assert_held_near(export(record, "openmha").decode(), [80, 80])
