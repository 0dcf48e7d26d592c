"""A speech map sets one ear's aided speech between its thresholds and its discomfort levels."""

from dataclasses import dataclass

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.audiology import real_ear
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Measure
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, GainTable

_PAIN_DB_SPL = 140


@dataclass(frozen=True)
class EardrumPoints:
    """These are one curve's tested points. With no response, the level is the highest tried."""

    frequencies_hz: list[int]
    levels_db_spl: Floats
    no_response: list[bool]


def measured_points(audiogram: Audiogram, ear: Ear, measure: Measure) -> EardrumPoints:
    """Points outside the gain table's range are left out, since no conversion is known there."""
    lowest_hz, *_, highest_hz = FREQUENCIES_HZ
    points = [p for p in audiogram.curve(ear, measure) if lowest_hz <= p.frequency_hz <= highest_hz]
    tested_hz = [point.frequency_hz for point in points]
    levels_db_spl = real_ear.at_eardrum_db_spl([p.level_db_hl for p in points], tested_hz)
    return EardrumPoints(tested_hz, levels_db_spl, [point.no_response for point in points])


def estimated_discomfort_db_hl(loss_db_hl: Floats) -> Floats:
    """Give Pascoe's estimate of the discomfort level at each threshold."""
    return 100 + 0.5 * np.maximum(loss_db_hl - 40, 0)


def estimated_discomfort_db_spl(audiogram: Audiogram, ear: Ear) -> Floats:
    """Give the estimate to draw. Past a profound loss it would reach levels that no ear bears."""
    levels_db_hl = estimated_discomfort_db_hl(audiogram.levels_db_hl(ear, FREQUENCIES_HZ))
    return np.minimum(real_ear.at_eardrum_db_spl(levels_db_hl, FREQUENCIES_HZ), _PAIN_DB_SPL)


def aided_speech_db_spl(table: GainTable, input_db_spl: float) -> Floats:
    """Give the aided response (REAR): the long-term level of speech in each third octave."""
    return real_ear.unaided_speech_db_spl(input_db_spl, FREQUENCIES_HZ) + table.at(input_db_spl)


def start_curves_db_spl(start: GainTable, changed: GainTable) -> list[Floats]:
    """Give the start's medium speech, then its soft and loud speech if they change differently."""
    soft, medium, loud = INPUT_LEVELS_DB_SPL
    change_db = {level: changed.at(level) - start.at(level) for level in INPUT_LEVELS_DB_SPL}
    apart = [e for e in (soft, loud) if np.abs(change_db[e] - change_db[medium]).max() >= 1]
    return [aided_speech_db_spl(start, level) for level in (medium, *apart)]
