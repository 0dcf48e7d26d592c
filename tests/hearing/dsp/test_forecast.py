import numpy as np
import pytest

from tests import measuring
from tuner.app.planning import aid_setup
from tuner.audio.stimuli.sounds import bundled_materials
from tuner.devices.delivery import Delivery
from tuner.hearing.audiology.audiogram import CHANNELS
from tuner.hearing.dsp.aid import process
from tuner.hearing.dsp.level_forecast import LevelForecast
from tuner.hearing.levels import speech_shaped_noise
from tuner.simulation.patients import HEARING


@pytest.mark.parametrize("material", bundled_materials(), ids=lambda each: each.label)
def test_the_forecast_is_near_a_real_render_and_errs_on_the_loud_side(material):
    compared = aid_setup(HEARING).compared
    sound = measuring.excerpts(material.model_copy(update={"clip_s": 1.5}))
    excerpts = [sound[index] for index in (1, 2)]
    forecast, device = LevelForecast.of(excerpts, compared.start), compared.device
    vectors = [(0, 0, 0), (6, 0, 0), (0, 12, -12), (-4, -12, 12), (3, 5, 8)]
    expected = forecast.loudest_after(Delivery(compared.device, compared.start).changes_db(vectors))
    for index, vector in enumerate(vectors):
        renders = [
            process(each, Delivery(device, compared.start).fit(device.setting(vector)))
            for each in excerpts
        ]
        for channel, ear in enumerate(CHANNELS):
            measured_db_spl = np.max(
                [measuring.loudest_125_ms_db(each[:, channel]) for each in renders]
            )
            assert -0.3 < expected[ear][index] - measured_db_spl < 3


def test_an_ear_that_gets_only_silence_has_a_forecast_that_follows_the_change():
    compared = aid_setup(HEARING).compared
    pressure = np.hstack([np.zeros((12_000, 1), np.float32), speech_shaped_noise(12_000) * 1000])
    forecast = LevelForecast.of([pressure], compared.start)
    after = forecast.loudest_after(
        Delivery(compared.device, compared.start).changes_db([(6, 0, 0)])
    )
    for ear in CHANNELS:
        assert after[ear] == pytest.approx(forecast.loudest_db_spl[ear] + 6)
