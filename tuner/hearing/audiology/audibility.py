"""How much of speech can be heard, by the octave Speech Intelligibility Index of ANSI S3.5."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, row_weights
from tuner.hearing.levels import RATE_HZ, Samples, power_db

_OCTAVES_HZ = (250, 500, 1000, 2000, 4000, 8000)
_COLUMNS = [FREQUENCIES_HZ.index(hz) for hz in _OCTAVES_HZ]
_IMPORTANCE = np.array([0.0617, 0.1671, 0.2373, 0.2648, 0.2142, 0.0549])
_NORMAL_SPEECH_DB = np.array([34.75, 34.27, 25.01, 17.32, 9.33, 1.13])
_NORMAL_SPEECH_DB_SPL = 62.35
_INTERNAL_NOISE_DB = np.array([-3.9, -9.7, -12.5, -17.7, -25.9, -7.1])
_BANDWIDTH_DB = 22.48 + 3 * np.arange(len(_OCTAVES_HZ))
_FAINTEST_DB = -10
"""The lowest level of speech, relative to the threshold, whose peaks can still be heard."""


def intelligibility_index(speech_db: Floats, noise_db: ArrayLike, loss_db_hl: ArrayLike) -> Floats:
    """Return the index, from 0 to 1, for spectrum levels shaped (..., octaves)."""
    disturbance_db = np.maximum(noise_db, _INTERNAL_NOISE_DB + np.asarray(loss_db_hl))
    undistorted = np.minimum(1, 1 - (speech_db - _NORMAL_SPEECH_DB - 10) / 160)
    audible = np.clip((speech_db - disturbance_db + 15) / 30, 0, 1)
    return np.asarray((undistorted * audible) @ _IMPORTANCE)


def spectrum_levels_db(sounds: Iterable[Samples]) -> tuple[float, ...]:
    """Return the long-term spectrum level of some sound pressures, in each octave of the index."""
    edges_hz = np.append(_OCTAVES_HZ, 2 * _OCTAVES_HZ[-1]) / np.sqrt(2)
    powers = []
    for sound in sounds:
        bin_power = 2 * np.mean(np.abs(np.fft.rfft(sound, axis=0) / len(sound)) ** 2, axis=1)
        bins_hz = np.fft.rfftfreq(len(sound), 1 / RATE_HZ)
        powers.append(np.histogram(bins_hz, edges_hz, weights=bin_power.astype(float))[0])
    return tuple((power_db(np.mean(powers, axis=0)) - _BANDWIDTH_DB).round(2).tolist())


class SceneSpectra(BaseModel, frozen=True):
    """These are the spectrum levels of a scene's talker and of its noise, before the aid."""

    talker_db: tuple[float, ...]
    noise_db: tuple[float, ...]


@dataclass(frozen=True)
class Speech:
    """Speech at one level as one patient hears it: a scene's own, or standard speech in quiet.

    Gains are arrays (..., levels, frequencies) on the gain table's grid.
    """

    audiogram: Audiogram
    input_db_spl: float
    scene: SceneSpectra | None = None
    _losses_db_hl: dict[Ear, Floats] = field(default_factory=dict, compare=False, init=False)

    def index(self, ear: Ear, gain_db: Floats) -> Floats:
        """Return the Speech Intelligibility Index in this ear at this gain."""
        noise_db = self.scene.noise_db + self._octaves_db(gain_db) if self.scene else -np.inf
        return intelligibility_index(self._aided_db(gain_db), noise_db, self._loss_db_hl(ear))

    def hears(self, ear: Ear, gain_db: Floats, shape_db: Floats) -> bool:
        """Return whether, at this gain, any octave that a control mainly acts on is audible."""
        effect = np.abs(shape_db[:, _COLUMNS]).max(axis=0)
        above_db = self._aided_db(gain_db) - _INTERNAL_NOISE_DB - self._loss_db_hl(ear)
        return bool((above_db[effect >= effect.max() / 2] >= _FAINTEST_DB).any())

    def _aided_db(self, gain_db: Floats) -> Floats:
        standard_db = _NORMAL_SPEECH_DB + self.input_db_spl - _NORMAL_SPEECH_DB_SPL
        speech_db = self.scene.talker_db if self.scene else standard_db
        return np.asarray(speech_db + self._octaves_db(gain_db))

    def _octaves_db(self, gain_db: Floats) -> Floats:
        return np.asarray((row_weights(self.input_db_spl) @ gain_db)[..., _COLUMNS])

    def _loss_db_hl(self, ear: Ear) -> Floats:
        if ear not in self._losses_db_hl:
            self._losses_db_hl[ear] = self.audiogram.levels_db_hl(ear, _OCTAVES_HZ)
        return self._losses_db_hl[ear]
