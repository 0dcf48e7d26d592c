import numpy as np
import pytest

from tuner.hearing.audiology import speech_map
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Measure, Threshold
from tuner.hearing.audiology.gain_table import GainTable


def right_ear(levels, unheard=()):
    points = (Threshold.checked(Ear.RIGHT, hz, db, hz in unheard) for hz, db in levels.items())
    return Audiogram(thresholds=tuple(points))


def test_a_threshold_is_its_hearing_level_plus_the_level_of_iso_389_2_at_the_eardrum():
    audiogram = right_ear({125: 10, 250: 0, 1000: 40, 3000: 60, 8000: 100}, unheard=[8000])
    points = speech_map.measured_points(audiogram, Ear.RIGHT, Measure.AIR)
    assert points.frequencies_hz == [250, 1000, 3000, 8000]
    assert points.levels_db_spl == pytest.approx([17.5, 45.5, 73, 115.5])
    assert points.no_response == [False, False, False, True]


def test_aided_speech_is_the_band_level_plus_the_open_ear_and_that_levels_gain():
    table = GainTable.of(np.repeat([[20.0], [10], [0]], 9, axis=1))
    medium = np.array([66.9, 68.7, 62.3, 61.9, 65.8, 67.8, 64.3, 54.1, 51.9])
    for level, more_db in {50: -5, 65: 0, 80: 5}.items():
        assert speech_map.aided_speech_db_spl(table, level) == pytest.approx(medium + more_db)


def test_discomfort_is_estimated_from_the_threshold():
    audiogram = right_ear({1000: 30, 4000: 80})
    estimates = speech_map.estimated_discomfort_db_spl(audiogram, Ear.RIGHT)
    assert estimates[[2, 6]] == pytest.approx([105.5, 135])
