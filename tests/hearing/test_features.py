"""Noise reduction, the directional microphone and slow compression, measured on rendered sound."""

from functools import cache

import numpy as np
import pytest
from scipy import signal

from tests.measuring import excerpts, loudest_125_ms_db
from tuner.app.library.catalogue import bundled_goals
from tuner.audio.stimuli.features import aid_features
from tuner.audio.stimuli.sounds import Scene, bundled_sounds
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.features import Features
from tuner.hearing.audiology.gain_table import GainTable, compression_db
from tuner.hearing.audiology.standard_audiograms import standard_audiogram
from tuner.hearing.dsp import aid
from tuner.hearing.dsp.bands import Bands
from tuner.hearing.levels import RATE_HZ, at_level, rms_db, speech_shaped_noise
from tuner.storage.patient import Hearing
from tuner.validation import revised

NOISE = at_level(speech_shaped_noise(2 * RATE_HZ, seed=5), 65)


def fit(coupling, loss="N2", **features):
    audiogram = standard_audiogram(right=loss, left=loss)
    hearing = Hearing(audiogram=audiogram, chosen_couplings=dict.fromkeys(Ear, coupling))
    return revised(hearing.starting_fit(), features=Features(**features))


def heard(scene, fit):
    return aid.process(aid_features(scene, fit.features.by_control), fit, direct=scene.mixture)


def reduced(sound):
    return aid_features(Scene(sound), {"noise-reduction": 12})


@cache
def speech(index):
    return excerpts(bundled_sounds()["Speech"].material())[index]


@cache
def goal_scene(name):
    return excerpts(bundled_goals()[name].material).scene(0)


def snr_db(fit):
    """Hagerman and Olofsson's method: the noise is played twice, the second time inverted."""
    scene = goal_scene("noise")
    plain, inverted = heard(scene, fit), heard(Scene(scene.talker, -scene.noise), fit)
    return rms_db(plain + inverted) - rms_db(plain - inverted)


def levels_db(sound, frames=RATE_HZ // 8):
    return np.array([rms_db(sound[i : i + frames]) for i in range(0, len(sound) - frames, frames)])


def test_with_everything_off_the_sound_is_untouched():
    scene = goal_scene("noise")
    np.testing.assert_array_equal(aid_features(scene, Features().by_control), scene.mixture)


def test_steady_noise_falls_by_the_setting_and_gains_no_musical_tones():
    def kurtosis(sound):
        power = signal.spectrogram(sound[:, 0], RATE_HZ, nperseg=1024)[2][4:170]
        return np.mean((power / power.mean(axis=1, keepdims=True)) ** 2)

    assert 9 < rms_db(NOISE) - rms_db(reduced(NOISE)) < 13
    assert kurtosis(reduced(NOISE)) < 1.15 * kurtosis(NOISE)


def test_compression_does_not_undo_noise_reduction():
    plain, less = (heard(Scene(NOISE), fit(None, "N3", noise_reduction_db=db)) for db in (0, 12))
    assert 9 < rms_db(plain) - rms_db(less) < 13


@pytest.mark.parametrize("voice", range(3))
def test_noise_reduction_leaves_speech_in_quiet_alone(voice):
    assert rms_db(reduced(speech(voice)) - speech(voice)) < rms_db(speech(voice)) - 20


@pytest.mark.parametrize("frames", [1, 300, RATE_HZ // 2])
def test_silence_of_any_length_stays_silent(frames):
    silence = np.zeros((frames, 2), np.float32)
    np.testing.assert_array_equal(reduced(silence), silence)


def test_noise_reduction_finds_the_talker_in_the_mixture():
    assert snr_db(fit("closed", noise_reduction_db=12)) > snr_db(fit("closed")) + 1.5


@pytest.mark.parametrize(
    ("coupling", "loss", "least_db", "most_db"),
    [("closed", "N3", 3.5, 5.5), ("open", "N2", 1, 2.5)],
)
def test_the_microphone_gains_what_the_coupling_allows(coupling, loss, least_db, most_db):
    directional = fit(coupling, loss, microphone="directional")
    assert least_db < snr_db(directional) - snr_db(fit(coupling, loss)) < most_db


def test_no_processing_takes_noise_below_what_the_dome_lets_in():
    def gains_db(**features):
        sound = heard(Scene(NOISE), fit("open", "N1", noise_reduction_db=18, **features))
        before, after = (signal.welch(x[:, 0], RATE_HZ, nperseg=960)[1] for x in (NOISE, sound))
        return 10 * np.log10(after / before)[[5, 20, 40, 80]]  # 250 Hz, 1, 2 and 4 kHz

    open_db, closed_db = gains_db(), gains_db(dome="closed")
    assert (open_db > np.array([0, 0, -2, -2]) - 0.2).all()
    assert (closed_db > np.array([0, -2, -6, -8]) - 0.2).all()
    assert (closed_db < open_db - 1)[1:].all()


def test_after_a_loud_sound_gain_returns_quickly_or_slowly():
    falling = Scene(NOISE * np.where(np.arange(len(NOISE)) < RATE_HZ, 5, 0.3)[:, None].astype("f"))
    fast, slow = (levels_db(heard(falling, fit(None, "N3", speed=s))) for s in ("fast", "slow"))
    assert fast[3:7] == pytest.approx(slow[3:7], abs=1)
    assert (fast[11:] > slow[11:] + 4).all()


def test_the_goal_for_pumping_has_a_background_that_swells_under_fast_compression():
    scene = goal_scene("pumping")
    fast, slow = (heard(scene, fit(None, "N3", speed=speed)) for speed in ("fast", "slow"))
    assert (levels_db(fast) - levels_db(slow)).max() > 3
    assert rms_db(fast) == pytest.approx(rms_db(slow), abs=1.5)


def test_slow_compression_is_never_louder_than_the_fast_that_the_fitting_range_reckons():
    for index in range(3):
        fast, slow = (Bands.of(speech(index)[:, 0], speed) for speed in ("fast", "slow"))
        for slope_db in (-2, 4):
            table = GainTable.of(compression_db(4) + slope_db * np.arange(9))
            fast_db, slow_db = (
                loudest_125_ms_db(bands.signal(aid.bin_gain(bands, table)))
                for bands in (fast, slow)
            )
            assert slow_db < fast_db + 0.05


def test_the_lively_restaurant_has_the_lulls_and_bursts_of_a_cafe():
    scenes = excerpts(bundled_goals()["noise"].material)
    spans_db = [np.ptp(np.percentile(levels_db(scenes.scene(i).noise), [10, 90])) for i in range(5)]
    assert 5 < np.median(spans_db) < 7.5
