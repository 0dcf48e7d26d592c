"""Delay gives an option away, and the louder one usually wins. This module measures both."""

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.dsp.conditioning import live_channels
from tuner.hearing.levels import RATE_HZ, Samples, a_weighting, amplitude, power_db, ramped

MOST_DELAY_FRAMES = RATE_HZ
_MEASURED_FRAMES = 4 * RATE_HZ
_LEAST_PROMINENCE = 15
"""A waveform matches if the correlation's peak is this many times its RMS."""
_WHITENING_FLOOR = 1e-6
_BLOCK_FRAMES = RATE_HZ // 500
_SMOOTHED_BLOCKS = 8
_LEAST_ENVELOPE_CORRELATION = 0.7
_MOST_BOOST_DB = 20


def delay_frames(sound: Samples, reference: Samples) -> int | None:
    """Measure how far a sound lags its reference, or give ``None`` if the two are not alike.

    The cross-correlation is whitened (Knapp and Carter 1976), so that filtering does not blur its
    peak. A vocoder keeps no waveform, and then the envelopes are correlated instead.
    """
    late, early = (ramped(live_channels(e[:_MEASURED_FRAMES]))[:, 0] for e in (sound, reference))
    lags, match = _correlation(late, early, MOST_DELAY_FRAMES, whitened=True)
    if np.abs(match).max() > _LEAST_PROMINENCE * np.sqrt(np.mean(match**2)):
        return int(lags[np.abs(match).argmax()])
    lags, match = _correlation(
        _envelope(late), _envelope(early), MOST_DELAY_FRAMES // _BLOCK_FRAMES, whitened=False
    )
    if match.max() > _LEAST_ENVELOPE_CORRELATION:
        return int(lags[match.argmax()]) * _BLOCK_FRAMES
    return None


def stretch(sound: Samples, first: int, frames: int) -> Samples:
    """Give so many frames from this one on, with silence where the sound has none."""
    kept = np.pad(sound, ((max(-first, 0), 0), (0, 0)))[max(first, 0) :][:frames]
    return np.pad(kept, ((0, frames - len(kept)), (0, 0)))


def level_dba(sound: Samples) -> float:
    """Give the A-weighted level of all channels together."""
    from scipy import fft  # It is slow to import.

    size = fft.next_fast_len(len(sound), real=True)
    spectrum = np.square(np.abs(fft.rfft(sound.T, size)), dtype=float).mean(axis=0)
    weighted = spectrum @ a_weighting(np.asarray(fft.rfftfreq(size, 1 / RATE_HZ), dtype=float))
    return float(power_db(2 * weighted / size / len(sound)))


def as_loud_as(sound: Samples, wanted_dba: float) -> Samples:
    return sound * np.float32(amplitude(min(wanted_dba - level_dba(sound), _MOST_BOOST_DB)))


def _correlation(late: Samples, early: Samples, most: int, whitened: bool) -> tuple[Floats, Floats]:
    """Give the lags at which half of the shorter signal overlaps, and the correlation at each."""
    from scipy import fft

    most = min(most, max(len(late), len(early)) - min(len(late), len(early)) // 2)
    size = fft.next_fast_len(max(len(late), len(early)) + most, real=True)
    first, second = (fft.rfft(e / (np.linalg.norm(e) or 1), size) for e in (late, early))
    cross = first * second.conj()
    if whitened:
        magnitude = np.abs(cross)
        cross /= magnitude + (_WHITENING_FLOOR * magnitude.max() or 1)
    lags = np.arange(-most, most + 1)
    return lags.astype(float), np.asarray(fft.irfft(cross, size)[lags], dtype=float)


def _envelope(channel: Samples) -> Samples:
    starts = np.arange(0, len(channel), _BLOCK_FRAMES)
    energy = np.add.reduceat(np.square(channel), starts)
    envelope = np.sqrt(np.convolve(energy, np.hanning(_SMOOTHED_BLOCKS + 1), "same"))
    return np.asarray(envelope - envelope.mean(), dtype=np.float32)
