"""The level at which sound becomes uncomfortable, and the limit that it sets."""

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ
from tuner.hearing.audiology.speech_map import estimated_discomfort_db_hl
from tuner.hearing.levels import on_log_frequency

DEFAULT_CEILING_DB_SPL = 100
_MARGIN_DB = 5
_OCTAVES_HZ = (500, 1000, 2000, 4000)


def measured_db_hl(audiogram: Audiogram, ear: Ear) -> dict[int, float]:
    """Return the ear's measured discomfort levels from 500 to 4000 Hz, by frequency."""
    return {
        point.frequency_hz: point.level_db_hl
        for point in audiogram.discomfort
        if point.ear is ear and _OCTAVES_HZ[0] <= point.frequency_hz <= _OCTAVES_HZ[-1]
    }


def limit_db_spl(audiogram: Audiogram, ear: Ear, zero_hl_db_spl: Floats) -> float:
    """Return a limit 5 dB under the ear's lowest discomfort level.

    Pascoe's estimate stands in for any octave that was not measured. ``zero_hl_db_spl`` is 0 dB HL
    at the gain table's frequencies, in the decibels in which the limit will be enforced.
    """
    loss_db_hl = audiogram.levels_db_hl(ear, _OCTAVES_HZ) if audiogram.curve(ear) else np.zeros(4)
    estimates_db_hl = estimated_discomfort_db_hl(loss_db_hl)
    levels = dict(zip(_OCTAVES_HZ, estimates_db_hl, strict=True)) | measured_db_hl(audiogram, ear)
    zeros_db_spl = on_log_frequency(list(levels), FREQUENCIES_HZ, zero_hl_db_spl)
    return float(min(zeros_db_spl + list(levels.values()))) - _MARGIN_DB
