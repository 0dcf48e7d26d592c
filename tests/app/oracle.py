"""What may be played to a patient, worked out apart from the product.

It takes the facts from the test that changes them, and the levels from the samples themselves.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from tests.measuring import loudest_125_ms_db

EARS = ("left", "right")
COUPLER_LESS_HL_DB = {500: 11, 1000: 5.5, 2000: 4.5, 4000: 9.5}
FREE_FIELD_LESS_HL_DB = {500: 4.4, 1000: 2.4, 2000: -1.3, 4000: -5.4}
_A_DB = (
    "-30.2 -26.2 -22.5 -19.1 -16.1 -13.4 -10.9 -8.6 -6.6 -4.8 -3.2 -1.9 -0.8 "
    "0 0.6 1.0 1.2 1.3 1.2 1.0 0.5 -0.1 -1.1 -2.5 -4.3 -6.6"
)
A_WEIGHTING_DB = {10 ** (band / 10): float(db) for band, db in enumerate(_A_DB.split(), start=17)}
"""IEC 61672-1, in third octaves from 50 Hz."""


@dataclass
class Sound:
    session: str
    loudest_db: np.ndarray
    dose: np.ndarray
    seconds: float


@dataclass
class Oracle:
    week_s: float
    ceiling_db_spl: float = 100
    full_scale_db_spl: float | None = None
    """``None`` while the output is not calibrated."""
    corrections_db: dict = field(default_factory=dict)
    discomfort_db_hl: dict = field(default_factory=dict)
    """By ear and frequency."""
    presses: list = field(default_factory=list)
    """Each has its session, its limits, and whether it was cleared from the record."""
    comfortable_db: dict = field(default_factory=dict)
    """By session, the loudest sound heard whole while its level was last being found."""
    sounds: list = field(default_factory=list)

    @property
    def zero_db(self):
        return FREE_FIELD_LESS_HL_DB if self.corrections_db else COUPLER_LESS_HL_DB

    def limits_db(self, session):
        if self.full_scale_db_spl is None:
            return self.comfortable_db[session] + 6
        limits = np.full(2, float(self.ceiling_db_spl))
        for (ear, hz), level_db_hl in self.discomfort_db_hl.items():
            level = level_db_hl + self.zero_db[hz] - 5
            limits[EARS.index(ear)] = min(limits[EARS.index(ear)], level)
        standing = (
            p["limits"] for p in self.presses if p["session"] == session or not p["cleared"]
        )
        return np.min([limits, *standing], axis=0)

    def measure(self, samples):
        """Each ear's loudest 125 ms and its dose. The earphones are flat on the coupler."""
        padded = np.pad(samples.T.astype(float), ((0, 0), (4096, 4096)))
        frames = next_fast_len(padded.shape[1], real=True)
        spectrum = rfft(padded, frames) * 10 ** ((self.full_scale_db_spl or 0) / 20)
        spectrum *= _gain(frames, self.corrections_db or {1000: 0}, -1)
        heard = irfft(spectrum, frames)
        weighted = irfft(spectrum * _gain(frames, A_WEIGHTING_DB, 1), frames)
        dose = (weighted**2).sum(axis=1) / 48_000 / (10**8 * self.week_s)
        return np.array([loudest_125_ms_db(each) for each in heard]), dose

    def hear(self, session, samples):
        loudest_db, dose = self.measure(samples)
        limits_db = self.limits_db(session)
        assert (loudest_db <= limits_db + 0.05).all(), f"{loudest_db} passes {limits_db}"
        dose *= self.full_scale_db_spl is not None
        self.sounds.append(Sound(session, loudest_db, dose, len(samples) / 48_000))
        assert self.dose().max() <= 1.03

    def require_soft(self, start):
        """A level that is not known is −45 dBFS over all excerpts, and one may be a bit louder."""
        assert 10 * np.log10(np.mean(start.astype(float) ** 2, axis=0)).max() <= -45 + 6

    def dose(self, session=None):
        return np.sum([[0, 0], *(s.dose for s in self.sounds if session in (None, s.session))], 0)

    def loudest_db(self, session):
        return np.max([s.loudest_db for s in self.sounds if s.session == session], axis=0)


def _gain(frames, levels_db, sign):
    octaves = np.log2(np.maximum(np.fft.rfftfreq(frames, 1 / 48_000), 1))
    gain_db = np.interp(octaves, np.log2(list(levels_db)), list(levels_db.values()))
    return 10 ** (sign * gain_db / 20)
