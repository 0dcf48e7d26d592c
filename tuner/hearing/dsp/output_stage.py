"""The output stage, which scales sound for the device, corrects the earphone, and limits."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel, FiniteFloat

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import CHANNELS, Ear
from tuner.hearing.dsp.limiter import limiter_gain
from tuner.hearing.levels import (
    RATE_HZ,
    Samples,
    amplitude,
    loudest_db,
    on_log_frequency,
    peak_db,
    power_db,
)
from tuner.hearing.safety.dose import dose

HIGHEST_PEAK_DBFS = -1
PEAK_ALLOWANCE_DB = 15
"""How far above a limit in dB SPL its peaks may go."""
ROUNDING_DB = 0.02
"""Levels this close are the same: gains are rounded, and machines measure a little differently."""
NOTICEABLE_LIMITING_DB = 1
_RINGING_FRAMES = 4096


class Limit(BaseModel, frozen=True):
    """The highest levels that one ear may receive, in any 125 ms and in any one sample."""

    loudest_db_spl: FiniteFloat
    peak_db_spl: FiniteFloat

    @classmethod
    def at(cls, loudest_db_spl: float) -> Self:
        """Make a limit at this level, with the usual allowance for peaks."""
        return cls(loudest_db_spl=loudest_db_spl, peak_db_spl=loudest_db_spl + PEAK_ALLOWANCE_DB)

    def at_most(self, loudest_db_spl: float) -> "Limit":
        """Return this limit, lowered to the given level if it is higher."""
        if loudest_db_spl >= self.loudest_db_spl:
            return self
        return Limit(
            loudest_db_spl=loudest_db_spl,
            peak_db_spl=min(self.peak_db_spl, loudest_db_spl + PEAK_ALLOWANCE_DB),
        )


Limits = dict[Ear, Limit]


def strictest(first: Limits, *others: Limits) -> Limits:
    """Return the lowest of the limits for each ear."""
    return {
        ear: Limit(
            loudest_db_spl=min(each[ear].loudest_db_spl for each in (first, *others)),
            peak_db_spl=min(each[ear].peak_db_spl for each in (first, *others)),
        )
        for ear in first
    }


class LevelReading(BaseModel, frozen=True):
    """The levels of one ear's samples, measured after the limiter."""

    loudest_db_spl: float
    loudest_dbfs: float
    peak_dbfs: float
    limited_db: float
    """The most that the limiter took off at any moment."""
    dose: float
    """The share of a week's noise dose that the sound gives."""

    def lowered(self, by_db: float) -> "LevelReading":
        return LevelReading(
            loudest_db_spl=round(self.loudest_db_spl - by_db, 2),
            loudest_dbfs=round(self.loudest_dbfs - by_db, 2),
            peak_dbfs=round(self.peak_dbfs - by_db, 2),
            limited_db=round(self.limited_db + by_db, 2),
            dose=self.dose * float(amplitude(-by_db)) ** 2,
        )


@dataclass(frozen=True)
class LimitedSound:
    """Samples that have passed the limiter."""

    samples: Samples
    readings: dict[Ear, LevelReading]

    def lowered(self, by_db: dict[Ear, float]) -> "LimitedSound":
        samples = self.samples * amplitude([-by_db[ear] for ear in CHANNELS]).astype(np.float32)
        samples.flags.writeable = False
        return LimitedSound(samples, {ear: self.readings[ear].lowered(by_db[ear]) for ear in by_db})


class OutputStage(BaseModel, frozen=True):
    """The conversion from sound pressure to samples for one output, with each ear's limit.

    A level in dB SPL is the level in dBFS plus ``full_scale_db_spl`` plus ``response_db``. Without
    a calibration, every level in dB SPL is only nominal.
    """

    full_scale_db_spl: dict[Ear, FiniteFloat]
    response_db: dict[Ear, dict[int, FiniteFloat]] = {}
    limits: Limits

    def with_limits(self, limits: Limits) -> Self:
        """Return a copy that has these limits in place of its own."""
        return self.model_copy(update={"limits": limits})

    def deliver(self, pressure: Samples) -> LimitedSound:
        """Turn both ears' sound pressure into limited samples. NaN and infinity become silence."""
        channels = np.where(np.isfinite(pressure), pressure, 0).T.astype(float, order="C")
        ears = {ear: self._limited(ear, each) for ear, each in zip(CHANNELS, channels, strict=True)}
        samples = np.stack([signal for signal, _ in ears.values()], axis=1, dtype=np.float32)
        samples.flags.writeable = False
        return LimitedSound(samples, {ear: reading for ear, (_, reading) in ears.items()})

    def at_ear(self, ear: Ear, samples: Samples) -> Floats:
        """Return the sound pressure that these samples give in one ear."""
        signal = samples[:, CHANNELS.index(ear)] * amplitude(self.full_scale_db_spl[ear])
        return _filtered(signal, self.response_db.get(ear, {}), +1)

    def reading(self, ear: Ear, samples: Samples, first: int, limited_db: float) -> LevelReading:
        """Measure the samples from ``first`` on. Those before it count only in the 125 ms level."""
        pressure, signal = self.at_ear(ear, samples), samples[:, [CHANNELS.index(ear)]]
        return LevelReading(
            loudest_db_spl=round(loudest_db(pressure[:, None]).item(), 2),
            loudest_dbfs=round(loudest_db(signal).item(), 2),
            peak_dbfs=round(peak_db(signal[first:]).item(), 2),
            limited_db=limited_db,
            dose=dose(pressure[first:]),
        )

    def _limited(self, ear: Ear, pressure: Floats) -> tuple[Floats, LevelReading]:
        limit, response_db = self.limits[ear], self.response_db.get(ear, {})
        full_scale = amplitude(self.full_scale_db_spl[ear])
        signal = _filtered(pressure, response_db, -1) / full_scale
        excess = np.maximum(
            np.abs(pressure) / amplitude(limit.peak_db_spl),
            np.abs(signal) / amplitude(HIGHEST_PEAK_DBFS),
        )
        gain = limiter_gain(pressure / amplitude(limit.loudest_db_spl), excess)
        heard = _filtered(signal * gain, response_db, +1) * full_scale

        # A gain that changes over time can leave a small excess once the sound has passed through
        # the earphone's response, so the result is measured and trimmed.
        loudest_db_spl, peak_db_spl = _loudest_and_peak_db(heard)
        trim_db = max(loudest_db_spl - limit.loudest_db_spl, peak_db_spl - limit.peak_db_spl, 0)
        gain *= amplitude(-trim_db * 1.001)
        signal *= gain
        loudest_dbfs, peak_dbfs = _loudest_and_peak_db(signal)
        return signal, LevelReading(
            loudest_db_spl=round(loudest_db_spl - trim_db, 2),
            loudest_dbfs=round(loudest_dbfs, 2),
            peak_dbfs=round(peak_dbfs, 2),
            limited_db=round(-float(power_db(gain.min() ** 2)), 2) + 0.0,
            dose=dose(heard * amplitude(-trim_db)),
        )


def _loudest_and_peak_db(signal: Floats) -> tuple[float, float]:
    return loudest_db(signal[:, None]).item(), peak_db(signal[:, None]).item()


def _filtered(signal: Floats, response_db: dict[int, float], sign: int) -> Floats:
    """Filter the signal by the earphone's response, or by its inverse if ``sign`` is negative."""
    if not any(response_db.values()):
        return signal
    size = 1 << (len(signal) + _RINGING_FRAMES).bit_length()
    bins_hz = np.fft.rfftfreq(size, 1 / RATE_HZ)
    gain_db = sign * on_log_frequency(bins_hz, list(response_db), list(response_db.values()))
    return np.fft.irfft(np.fft.rfft(signal, size) * amplitude(gain_db))[: len(signal)]
