"""Decibels, and the spectrum of speech.

Before the output stage a signal is sound pressure in units of 20 µPa, so the level of its RMS
is in dB SPL. After it, a signal is in units of full scale, and the same level is in dBFS.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuner.arrays import Floats

Samples = NDArray[np.float32]
"""Audio at ``RATE_HZ``, shaped (frames, channels). Of two channels the left comes first."""

RATE_HZ = 48_000
LOUDNESS_FRAMES = RATE_HZ // 8
"""The 125 ms window that every limit uses, like the fast reading of a sound level meter."""

_SILENT_POWER = 1e-30
_RAMP_FRAMES = RATE_HZ * 30 // 1000
_A_POLES_HZ = (20.6, 107.7, 737.9, 12194)

THIRD_OCTAVES_HZ = 1000 * 2 ** (np.arange(-12, 13) / 3)
# fmt: off
_SPEECH_AT_70_DB_SPL = np.array([
    38.6, 43.5, 54.4, 57.7, 56.8, 60.2, 60.3, 59.0, 62.1, 62.1, 60.5, 56.8, 53.7,
    53.0, 52.0, 48.7, 48.1, 46.8, 45.6, 44.5, 44.3, 43.7, 43.4, 41.3, 40.7,
])
# fmt: on
SPEECH_BANDS_DB = _SPEECH_AT_70_DB_SPL - 70
"""The level of each third octave of long-term speech, relative to the whole (Byrne et al. 1994)."""


def amplitude(level_db: ArrayLike) -> Floats:
    """Convert decibels to a ratio of amplitudes."""
    return np.asarray(10 ** (np.asarray(level_db, dtype=float) / 20))


def power(level_db: ArrayLike) -> Floats:
    """Convert decibels to a ratio of powers."""
    return np.asarray(np.exp(np.asarray(level_db, dtype=float) * (np.log(10) / 10)))


def power_db(mean_square: ArrayLike) -> Floats:
    """Convert a power to decibels. Silence gives −300 dB, so that a level can always be stored."""
    return np.asarray(10 * np.log10(np.maximum(mean_square, _SILENT_POWER)), dtype=float)


def a_weighting(frequencies_hz: Floats) -> Floats:
    """Return the A weighting of power (IEC 61672-1), scaled to be 1 at 1 kHz."""
    squared = np.append(frequencies_hz, 1000) ** 2
    lowest, low, middle, high = (squared + pole_hz**2 for pole_hz in _A_POLES_HZ)
    weights = squared**4 / (lowest**2 * low * middle * high**2)
    return np.asarray(weights[:-1] / weights[-1])


def rms_db(samples: Samples) -> float:
    """Return the RMS level of all channels together."""
    return float(power_db(np.mean(np.square(samples, dtype=float))))


def peak_db(samples: Samples | Floats) -> Floats:
    """Return the level of each channel's largest sample."""
    return power_db([float(np.abs(channel).max()) ** 2 for channel in samples.T])


def loudest_db(samples: Samples | Floats) -> Floats:
    """Return the level of each channel's loudest 125 ms."""
    energy = np.cumsum(np.square(samples.T, dtype=float, order="C"), axis=1)
    first = energy[:, :LOUDNESS_FRAMES].max(axis=1)
    later = (energy[:, LOUDNESS_FRAMES:] - energy[:, :-LOUDNESS_FRAMES]).max(axis=1, initial=0)
    return power_db(np.maximum(first, later) / LOUDNESS_FRAMES)


def at_level(samples: Samples, level_db: float) -> Samples:
    """Return the sound scaled to this RMS level."""
    return (samples * amplitude(level_db - rms_db(samples))).astype(np.float32)


def ramped(samples: Samples) -> Samples:
    """Return the sound faded in and out over 30 ms, so that it does not click."""
    frames = min(_RAMP_FRAMES, len(samples) // 2)
    ramp = np.sin(np.linspace(0, np.pi / 2, frames, dtype=np.float32))[:, None] ** 2
    faded = samples.copy()
    faded[:frames] *= ramp
    faded[len(faded) - frames :] *= ramp[::-1]
    return faded


def on_log_frequency(wanted_hz: ArrayLike, known_hz: ArrayLike, values: ArrayLike) -> Floats:
    """Interpolate values linearly in log frequency, and hold them flat past the ends."""
    wanted, known = (np.log(np.maximum(hz, 1.0)) for hz in (wanted_hz, known_hz))
    return np.asarray(np.interp(wanted, known, np.asarray(values, dtype=float)))


def speech_share_db(edges_hz: ArrayLike) -> Floats:
    """Return the level of long-term speech between neighbouring edges, relative to the whole."""
    below = np.cumsum(power(SPEECH_BANDS_DB))
    return power_db(np.diff(on_log_frequency(edges_hz, THIRD_OCTAVES_HZ * 2 ** (1 / 6), below)))


def tone(frequency_hz: float, frames: int) -> Samples:
    """Return one channel of a sine wave with an RMS of 1."""
    phases = 2 * np.pi * frequency_hz * np.arange(frames) / RATE_HZ
    return np.asarray(np.sqrt(2) * np.sin(phases), dtype=np.float32)[:, None]


def speech_shaped_noise(frames: int, seed: int = 0) -> Samples:
    """Return one channel of Gaussian noise with the spectrum of speech and an RMS of 1."""
    bins_hz = np.fft.rfftfreq(frames, 1 / RATE_HZ)
    density_db = on_log_frequency(
        bins_hz, THIRD_OCTAVES_HZ, SPEECH_BANDS_DB - power_db(THIRD_OCTAVES_HZ)
    )
    in_range = (bins_hz > 56) & (bins_hz < 17_800)
    white = np.fft.rfft(np.random.default_rng(seed).standard_normal(frames))
    shaped = np.fft.irfft(white * amplitude(density_db) * in_range, frames)
    return at_level(shaped.astype(np.float32)[:, None], 0)
