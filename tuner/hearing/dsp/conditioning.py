"""The removal of what nobody hears from a recording, so that its level is the level heard."""

import numpy as np

from tuner.hearing.levels import RATE_HZ, Samples, power, ramped, rms_db

_EDGES_HZ = (20, 40, 19_000, 20_000)
"""The filter passes nothing outside the outer two, and everything between the inner two."""
_NEGLIGIBLE_DB = -30
_DEAD_DB = -20
"""The level, relative to the other channel, at which a channel counts as dead.

The shadow of a head never takes this much off the whole sound at one ear.
"""
_SILENT_DB = -40
_BLOCK_FRAMES = RATE_HZ // 20
_KEPT_BLOCKS = 5


def audible_part(sound: Samples) -> Samples:
    """Return the sound without DC, infrasound and ultrasound.

    A sound that has almost none of them is returned unchanged.
    """
    # The ends are mirrored, because a step down to silence would turn an offset into a thump.
    # Whole seconds make a length whose transform is quick.
    lead = RATE_HZ // 2
    padded = np.pad(sound, ((lead, lead + -len(sound) % RATE_HZ), (0, 0)), mode="symmetric")
    spectrum = np.fft.rfft(padded, axis=0)
    bins_hz = np.fft.rfftfreq(len(padded), 1 / RATE_HZ)
    bin_power = np.square(np.abs(spectrum), dtype=float).sum(axis=1)
    outside = (bins_hz < _EDGES_HZ[0]) | (bins_hz > _EDGES_HZ[-1])
    if bin_power[outside].sum() <= bin_power.sum() * power(_NEGLIGIBLE_DB):
        return sound
    spectrum *= np.sin(np.interp(bins_hz, _EDGES_HZ, (0, 1, 1, 0)) * np.pi / 2)[:, None] ** 2
    return ramped(np.fft.irfft(spectrum, axis=0)[lead:][: len(sound)].astype(np.float32))


def live_channels(sound: Samples) -> Samples:
    """Return the sound as mono if one of its two channels is dead, and otherwise unchanged."""
    levels_db = np.array([rms_db(channel) for channel in sound.T])
    return np.compress(levels_db > levels_db.max() + _DEAD_DB, sound, axis=1)


def has_dead_channel(sound: Samples) -> bool:
    return live_channels(sound).shape != sound.shape


def without_long_silences(sound: Samples, silent_db: float = _SILENT_DB) -> Samples:
    """Return the sound with each longer silence shortened to half a second.

    A stretch is silent if its level, relative to the whole sound, is under ``silent_db``.
    """
    starts = np.arange(0, len(sound), _BLOCK_FRAMES)
    energy = np.add.reduceat(np.square(sound, dtype=float).sum(axis=1), starts)
    sounding = energy >= energy.mean() * power(silent_db)
    near_sound = np.convolve(sounding, np.ones(2 * _KEPT_BLOCKS + 1))[_KEPT_BLOCKS:] > 0
    return np.compress(near_sound.repeat(_BLOCK_FRAMES)[: len(sound)], sound, axis=0)
