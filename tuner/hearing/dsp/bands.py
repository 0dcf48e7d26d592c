"""The aid's front end: a sound's short-time spectrum, and the level that each band follows."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ
from tuner.hearing.levels import RATE_HZ, on_log_frequency, power_db, speech_shaped_noise

FRAME = 1024
"""The transform's length in samples. A shorter one smears steep gains by several decibels."""
HOP = 256
FAST_MS, _SLOW_MS = (20, 100), (50, 3000)
"""These are the attack and the release of the two detectors."""
_SLOW_TRIM_DB = 2
"""A slow detector rides the peaks of speech. This keeps speech about as loud at either speed."""

BINS_HZ = np.fft.rfftfreq(FRAME, 1 / RATE_HZ)
BAND_WEIGHTS = np.array(
    [on_log_frequency(BINS_HZ, FREQUENCIES_HZ, unit) for unit in np.eye(len(FREQUENCIES_HZ))],
    dtype=np.float32,
)
"""The share of each bin that belongs to each band, shaped (bands, bins).

Each band is a triangle in log frequency, centred on one frequency of the gain table. The triangles
sum to 1.
"""

_OVERLAP = FRAME // HOP
_WINDOW = np.sin(np.pi * np.arange(FRAME) / FRAME).astype(np.float32) ** 2
_WINDOW_OVERLAP = float(np.sum(_WINDOW**2)) / HOP
_DETECTOR_WEIGHTS = BAND_WEIGHTS * ((BINS_HZ > 80) & (BINS_HZ < 10_000))

Spectrum = NDArray[np.complex64]
Signal = NDArray[np.float32]


@dataclass(frozen=True)
class Bands:
    """One channel of sound pressure, split into the aid's frequency bands."""

    spectrum: Spectrum
    """The short-time spectrum, shaped (frames of the transform, bins)."""
    input_db_spl: Floats
    """The level in each band, shaped (frames of the transform, bands).

    It is given as the broadband level of speech that would have the same power in that band.
    """
    frames: int
    """The length of the original sound in samples."""

    @classmethod
    def of(cls, signal: Signal, speed: str = "fast") -> Self:
        """Split a sound. Under slow compression, the fast detector still catches what is louder.

        So a slow aid never gives a moment more gain than a fast one, unless its table expands, and
        the fitting range's bound on output holds at either speed.
        """
        spectrum = stft(signal)
        input_db_spl = _input_db_spl(spectrum, FAST_MS)
        if speed == "slow":
            held_db_spl = _input_db_spl(spectrum, _SLOW_MS) - _SLOW_TRIM_DB
            input_db_spl = np.maximum(input_db_spl, held_db_spl)
        return cls(spectrum, input_db_spl, len(signal))

    def signal(self, gain: Signal) -> Signal:
        """Rebuild the sound after applying a linear gain to each value of the spectrum."""
        return rebuilt(self.spectrum * gain, self.frames)


def mean_square(spectrum: Spectrum) -> Signal:
    """Return each bin's share of its frame's mean square."""
    return np.asarray(np.abs(spectrum) ** 2 * (2 / (FRAME * HOP * _WINDOW_OVERLAP)))


def stft(signal: Signal) -> Spectrum:
    from scipy.fft import rfft  # It is three times as quick as NumPy's, but slow to import.

    # The ends are mirrored, because the detector would take silent padding for a pause.
    padded = np.pad(signal, (FRAME - HOP, FRAME), mode="symmetric")
    return np.asarray(rfft(sliding_window_view(padded, FRAME)[::HOP] * _WINDOW))


def rebuilt(spectrum: Spectrum, frames: int) -> Signal:
    """Turn a short-time spectrum back into a sound of this many samples."""
    grains = np.fft.irfft(spectrum) * (_WINDOW / _WINDOW_OVERLAP)
    hops = np.zeros((len(grains) + _OVERLAP - 1, HOP), dtype=np.float32)
    for offset, part in enumerate(np.split(grains, _OVERLAP, axis=1)):
        hops[offset : offset + len(grains)] += part
    return hops.ravel()[FRAME - HOP :][:frames]


def _input_db_spl(spectrum: Spectrum, times_ms: tuple[int, int]) -> Floats:
    return _detected_db(spectrum, times_ms) - _detector_offset_db(times_ms)


def _detected_db(spectrum: Spectrum, times_ms: tuple[int, int]) -> Floats:
    """Return each band's level over time, smoothed by the attack and the release.

    The detector starts at the sound's mean level, as if it had been playing for a while: an
    overshoot at the onset would give a setting away. Silence counts as 0 dB SPL, so that the
    attack after it takes no longer than after a quiet room.
    """
    band_power = mean_square(spectrum) @ _DETECTOR_WEIGHTS.T
    levels_db = np.maximum(power_db(band_power), 0)
    attack, release = 1 - np.exp(-1000 * HOP / RATE_HZ / np.array(times_ms))
    state = power_db(band_power.mean(axis=0))
    for frame in levels_db:
        step = frame - state
        state += np.maximum(attack * step, release * step)
        frame[:] = state
    return levels_db


@cache
def _detector_offset_db(times_ms: tuple[int, int]) -> Floats:
    """Return each band's reading for speech-shaped noise, relative to the broadband level.

    It is measured, not derived from the spectrum, because a quick attack with a slow release
    reads a fluctuating band high, and a narrow band fluctuates most.
    """
    level_db_spl = 60
    noise = speech_shaped_noise(8 * RATE_HZ)[:, 0] * np.float32(10 ** (level_db_spl / 20))
    return np.asarray(_detected_db(stft(noise), times_ms).mean(axis=0) - level_db_spl)
