"""Levels at the eardrum of an average adult, on the gain table's frequencies."""

import numpy as np
from numpy.typing import ArrayLike

from tuner.arrays import Floats
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ
from tuner.hearing.levels import on_log_frequency

_UNAIDED_GAIN_DB = (1, 2, 3, 5, 12, 16, 14, 4, 2)
"""This is the real-ear unaided gain (REUG), as openMHA gives it after Dillon (2012)."""
_SPEECH_DB_SPL = 65
_SPEECH_BANDS_DB_SPL = (55.9, 56.7, 49.3, 46.9, 43.8, 41.8, 40.3, 40.1, 39.9)
"""These are the third-octave levels of female speech at that overall level, from openMHA."""
_THRESHOLD_DB_SPL = (17.5, 9.5, 5.5, 9.5, 11.5, 13, 15, 16, 15.5)
"""This is 0 dB HL at the eardrum: ISO 389-2's level for the ER-3A in an ear simulator."""


def unaided_gain_db(frequencies_hz: ArrayLike) -> Floats:
    """Give what the open ear adds to a sound on its way from the free field to the eardrum."""
    return on_log_frequency(frequencies_hz, FREQUENCIES_HZ, _UNAIDED_GAIN_DB)


def unaided_speech_db_spl(input_db_spl: float, frequencies_hz: ArrayLike) -> Floats:
    """Give the third-octave levels at the open ear's eardrum, for speech at an overall level."""
    bands_db_spl = on_log_frequency(frequencies_hz, FREQUENCIES_HZ, _SPEECH_BANDS_DB_SPL)
    return bands_db_spl + (input_db_spl - _SPEECH_DB_SPL) + unaided_gain_db(frequencies_hz)


def at_eardrum_db_spl(levels_db_hl: ArrayLike, frequencies_hz: ArrayLike) -> Floats:
    """Convert hearing levels, which mean the same in an average ear whatever the transducer."""
    zero_db_spl = on_log_frequency(frequencies_hz, FREQUENCIES_HZ, _THRESHOLD_DB_SPL)
    return np.asarray(np.add(levels_db_hl, zero_db_spl))
