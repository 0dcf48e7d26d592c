"""How loud speech comes out of a gain table, reckoned in microseconds instead of being rendered.

``scripts/speech_moments.py`` finds the moments of the bundled speech that can be its loudest
125 ms, and cuts each into parts. A part has a frequency, a level that the aid detects there, and a
power. The last two are relative to the level of the speech.
"""

from functools import cache

import numpy as np

from tuner.arrays import Floats, batches
from tuner.bundled import resource
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, row_weights
from tuner.hearing.levels import RATE_HZ, on_log_frequency, power, power_db, speech_share_db

MOMENTS_FILE = "speech-moments.csv"
ERROR_DB = 1
"""Rendered speech is at most this much louder than is reckoned here."""

_BAND_EDGES_HZ = [0, *np.sqrt(np.multiply(FREQUENCIES_HZ[:-1], FREQUENCIES_HZ[1:])), RATE_HZ / 2]
BAND_SHARES_DB = speech_share_db(_BAND_EDGES_HZ)
"""The level of speech between each band's edges, relative to its broadband level."""


def long_term_gain_db(gain_db: Floats) -> Floats:
    """Give what each row of gains (..., frequencies) adds to the long-term level of speech."""
    return power_db(power(gain_db) @ power(BAND_SHARES_DB))


def loudest_speech_db_spl(gain_db: Floats) -> Floats:
    """Give the loudest 125 ms of speech at each of the table's input levels, as (..., levels).

    The gains are shaped (..., levels, frequencies).
    """
    cell_weights, part_power = _parts()
    cells_db = gain_db.reshape(-1, len(cell_weights)).astype(np.float32)
    moments = [
        np.exp(each @ cell_weights).reshape(-1, len(part_power)) @ part_power
        for each in batches(cells_db, cell_weights)
    ]
    loudest_db = power_db(np.concatenate(moments).max(axis=1)).reshape(gain_db.shape[:-1])
    return np.asarray(loudest_db + INPUT_LEVELS_DB_SPL)


@cache
def _parts() -> tuple[Floats, Floats]:
    """Give two matrices, shaped (cells, levels × parts) and (parts, moments).

    The first turns a table into the natural logarithm of each part's gain in power. The second
    holds each part's power, in the column of its moment.
    """
    moment, frequency_hz, detected_db, part_db = np.loadtxt(
        resource(MOMENTS_FILE), delimiter=",", skiprows=1, unpack=True
    )
    units = np.eye(len(FREQUENCIES_HZ))
    by_column = [on_log_frequency(frequency_hz, FREQUENCIES_HZ, unit) for unit in units]
    by_row = row_weights(np.add.outer(INPUT_LEVELS_DB_SPL, detected_db))
    weights = np.einsum("lpr,fp->rflp", by_row, by_column) * np.log(10) / 10
    part_power = power(part_db)[:, None] * (moment[:, None] == np.unique(moment))
    cells = len(INPUT_LEVELS_DB_SPL) * len(FREQUENCIES_HZ)
    return weights.reshape(cells, -1).astype(np.float32), part_power.astype(np.float32)
