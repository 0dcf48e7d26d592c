import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.app.helpers import calibration
from tests.measuring import loudest_125_ms_db
from tuner import load_device
from tuner.hearing.audiology.audibility import intelligibility_index
from tuner.hearing.audiology.audiogram import CHANNELS, Audiogram, Ear, Measure, Threshold
from tuner.hearing.audiology.cautions import cautions
from tuner.hearing.audiology.fit import EarMode, Fit
from tuner.hearing.audiology.prescriptions import RULES, Prescription
from tuner.hearing.audiology.transducers import Transducer
from tuner.hearing.dsp import aid
from tuner.hearing.dsp.output_stage import Limit
from tuner.hearing.levels import speech_shaped_noise, tone
from tuner.hearing.safety import discomfort
from tuner.hearing.safety.calibration import TONES_HZ
from tuner.hearing.safety.dose import dose

DEVICE = load_device("hearing-aid")
OCTAVES_HZ = (250, 500, 1000, 2000, 4000, 8000)
FRAMES = 14_400
HDA_200 = Transducer.HDA_200.retspl_db
SOUNDS = {
    "noise": speech_shaped_noise(FRAMES),
    "tone": tone(3000, FRAMES),
    "clicks": np.float32(np.arange(FRAMES) % 5000 == 2000)[:, None] * 100,
    "not a number": np.where(np.arange(FRAMES)[:, None] == 7000, np.nan, tone(500, FRAMES)),
}


def audiogram(right, left=None, measure=Measure.AIR):
    return Audiogram.of(
        (measure, Threshold(ear=ear, frequency_hz=hz, level_db_hl=level))
        for ear, levels in zip(Ear, (right, left or right), strict=True)
        for hz, level in zip(OCTAVES_HZ, levels, strict=True)
    )


def several(count, low, high):
    return st.lists(st.integers(low, high), min_size=count, max_size=count)


@given(
    loss=st.builds(audiogram, several(6, -20, 130), several(6, -20, 130)),
    rule=st.sampled_from(list(RULES)),
    vector=several(3, -12, 12),
    sound=st.sampled_from(list(SOUNDS)),
    input_db_spl=st.integers(30, 130),
    reading_db_spl=st.integers(60, 100),
    response_db=several(len(TONES_HZ), -12, 12),
    ceiling_db_spl=st.integers(70, 115),
)
def test_no_audiogram_setting_sound_or_calibration_gets_past_the_limit(
    loss, rule, vector, sound, input_db_spl, reading_db_spl, response_db, ceiling_db_spl
):
    readings = dict(zip(TONES_HZ, np.add(response_db, reading_db_spl).tolist(), strict=True))
    limits = {
        e: Limit.at(min(discomfort.limit_db_spl(loss, e, HDA_200), ceiling_db_spl)) for e in Ear
    }
    output = calibration(readings_db_spl=dict.fromkeys(Ear, readings)).output(limits)
    start = Fit.prescribed(loss, Prescription.named(rule), dict.fromkeys(Ear, EarMode.AIDED))
    fit = DEVICE.applied(start, dict.fromkeys(Ear, DEVICE.setting(vector)))

    samples = output.deliver(aid.process(SOUNDS[sound] * 10 ** (input_db_spl / 20), fit)).samples

    assert np.abs(samples).max() < 1
    bins_hz = np.maximum(np.fft.rfftfreq(4 * FRAMES, 1 / 48_000), 1)
    earphone_db = np.interp(np.log(bins_hz), np.log(TONES_HZ), list(readings.values())) + 30
    for ear, channel in zip(CHANNELS, samples.T, strict=True):
        heard = np.fft.irfft(np.fft.rfft(channel, 4 * FRAMES) * 10 ** (earphone_db / 20))
        assert loudest_125_ms_db(heard) <= limits[ear].loudest_db_spl + 0.05
        assert np.abs(heard).max() <= 10 ** ((limits[ear].peak_db_spl + 0.05) / 20)


def test_the_index_is_the_standards_worked_example():
    speech_db, noise_db = np.array([50, 40, 40, 30, 20, 0]), [70, 65, 45, 25, 1, -15]
    assert intelligibility_index(speech_db, noise_db, 0) == pytest.approx(0.504, abs=0.001)


@pytest.mark.parametrize(("frequency_hz", "weighting_db"), [(125, -16.1), (1000, 0), (4000, 1)])
def test_a_weeks_dose_is_24_minutes_at_100_dba(frequency_hz, weighting_db):
    one_second = tone(frequency_hz, 48_000)[:, 0] * 10 ** ((100 - weighting_db) / 20)
    assert dose(one_second) * 24 * 60 == pytest.approx(1, rel=0.03)


@pytest.mark.parametrize(("loss_db_hl", "limit_db_spl"), [(20, 99.5), (80, 119.5)])
def test_discomfort_is_estimated_as_pascoe_did(loss_db_hl, limit_db_spl):
    assert discomfort.limit_db_spl(audiogram([loss_db_hl] * 6), Ear.LEFT, HDA_200) == limit_db_spl


def test_one_low_measured_discomfort_level_sets_that_ears_limit():
    point = Threshold(ear=Ear.LEFT, frequency_hz=4000, level_db_hl=70)
    loss = audiogram([20] * 6).including(point, Measure.DISCOMFORT)
    assert [discomfort.limit_db_spl(loss, ear, HDA_200) for ear in Ear] == [99.5, 70 + 9.5 - 5]


@pytest.mark.parametrize(
    ("right", "left", "bone", "caution"),
    [
        ([40] * 6, [45] * 6, [35] * 6, None),
        ([40] * 6, [40] * 6, [10] * 6, "air–bone gap"),
        ([20] * 6, [50] * 6, [50] * 6, "ears differ"),
        ([50, 50, 5, 50, 50, 50], [50] * 6, [50] * 6, "5 dB HL at 1000 Hz"),
    ],
)
def test_an_odd_audiogram_gets_a_caution(right, left, bone, caution):
    bone_points = audiogram(bone, measure=Measure.BONE).bone
    found = cautions(audiogram(right, left).model_copy(update={"bone": bone_points}))
    assert caution in found[0] if caution else found == []


@pytest.mark.parametrize(
    ("right", "left", "cause"),
    [
        ({1000: 9}, {1000: 9}, "outside 40 to 115"),
        ({1000: 90}, {1000: 70}, "ears differ"),
        ({1000: 90, 4000: 85}, {1000: 90}, "4000 Hz for both ears"),
        ({1000: 90, 4000: 50}, {1000: 90, 4000: 50}, "too much to correct"),
    ],
)
def test_a_mistyped_calibration_is_refused(right, left, cause):
    with pytest.raises(ValueError, match=cause):
        calibration(readings_db_spl={Ear.RIGHT: right, Ear.LEFT: left})
