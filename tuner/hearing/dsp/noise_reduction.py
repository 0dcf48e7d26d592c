"""Noise reduction that knows only the mixture, as a real aid's does.

Speech comes and goes in each band, so the level that a band keeps falling back to is taken for its
noise. A band is turned down for as long as it stays near that level.
"""

from functools import cache

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.dsp.bands import BINS_HZ, HOP, Signal, Spectrum, mean_square, rebuilt, stft
from tuner.hearing.levels import RATE_HZ, Samples, on_log_frequency, power_db, speech_shaped_noise

_CENTRES_HZ = (100, 300, *(500 * 2 ** (np.arange(11) / 2)))
_WEIGHTS = np.array(
    [on_log_frequency(BINS_HZ, _CENTRES_HZ, unit) for unit in np.eye(len(_CENTRES_HZ))], np.float32
)
"""Bands are half an octave apart. Gains for single bins would flicker, and make musical noise."""
_HOPS_PER_S = RATE_HZ / HOP
_LEVEL_S, _GAIN_S, _NOISE_S = 0.05, 0.03, 3
"""A band's level, its gain and its noise are each taken over this long."""
_NOISE_PERCENTILE = 15
_NOISE_STRIDE = 8
_FADE_SNR_DB = (2, 8)
"""A band is turned down fully until it is the first above its noise, and not at the second."""


def noise_reduced(pressure: Samples, depth_db: float) -> Samples:
    """Turn each channel's noise down by as much as ``depth_db``. The sound is not delayed."""
    return np.column_stack([_reduced(channel, depth_db) for channel in pressure.T])


def _reduced(signal: Signal, depth_db: float) -> Signal:
    spectrum = stft(signal)
    level_db = _level_db(spectrum)
    snr_db = level_db - _lulls_db(level_db) - _steady_margin_db()
    gain_db = _smoothed(np.interp(snr_db, _FADE_SNR_DB, (-depth_db, 0)), _GAIN_S)
    gain = np.exp(gain_db.astype(np.float32) @ _WEIGHTS * np.float32(np.log(10) / 20))
    return rebuilt(spectrum * gain, len(signal))


def _level_db(spectrum: Spectrum) -> Floats:
    return power_db(_smoothed(mean_square(spectrum) @ _WEIGHTS.T, _LEVEL_S))


def _lulls_db(level_db: Floats) -> Floats:
    """Give the level of each band's lulls in the seconds around each moment.

    It looks both ways, as if the aid had been in the room for a while when an excerpt begins.
    """
    from scipy.ndimage import percentile_filter  # It is slow to import.

    size = round(_NOISE_S * _HOPS_PER_S / _NOISE_STRIDE)
    lulls_db = percentile_filter(level_db[::_NOISE_STRIDE], _NOISE_PERCENTILE, size=(size, 1))
    return np.asarray(lulls_db.repeat(_NOISE_STRIDE, axis=0)[: len(level_db)])


@cache
def _steady_margin_db() -> Floats:
    """Measure how far steady noise lies above its own lulls. A narrow band fluctuates most."""
    level_db = _level_db(stft(speech_shaped_noise(4 * RATE_HZ)[:, 0]))
    return np.asarray(level_db.mean(axis=0) - np.percentile(level_db, _NOISE_PERCENTILE, axis=0))


def _smoothed(by_hop: Floats | Signal, length_s: float) -> Floats:
    from scipy.ndimage import convolve1d

    window = np.hanning(2 * round(length_s * _HOPS_PER_S) + 1)
    return np.asarray(convolve1d(by_hop, window / window.sum(), axis=0), dtype=float)
