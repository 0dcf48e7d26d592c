"""Which pairs may be asked as obvious, and how answers are weighed against guessing."""

from itertools import product

import numpy as np
import pytest

from tuner.devices.device import load_device
from tuner.devices.recording_set import index_of, option_of
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limit
from tuner.learning.answers import Answer, AnsweredPair
from tuner.learning.obvious import AmongRecordings
from tuner.learning.settings.search import SettingsSearch
from tuner.learning.settings.state import Acoustics

DEVICE = load_device("hearing-aid")
LIMITS = dict.fromkeys(Ear, Limit.at(74))


def levels_db_spl(vectors):
    volume, bass, treble = vectors.T
    return {Ear.RIGHT: 70 + volume + bass / 2, Ear.LEFT: 70 + volume + treble / 2}


def among_settings(**acoustics):
    acoustics = Acoustics(levels_db_spl, **acoustics)
    return SettingsSearch(DEVICE, None, "committee", 0, acoustics).after([], LIMITS).obvious


def among_recordings(levels=(70, 70, 70, 70), playable=(0, 1, 2, 3)):
    liking = np.tile([0.0, 3, -3, -6], (8, 1))
    return AmongRecordings(np.array(playable), np.array([levels]), 1, liking)


def volumes(first, second):
    return tuple(DEVICE.start | {"volume": each} for each in (first, second))


def won(pair):
    return AnsweredPair(pair, Answer(preferred=0))


@pytest.mark.parametrize("answers", [[], [won(volumes(-6, 0)), won(volumes(-6, -12))] * 3])
def test_the_worse_setting_is_no_louder_in_either_ear_and_is_audible_and_under_the_limit(answers):
    obvious = among_settings(audible=lambda vectors: vectors[:, 0] >= -8)
    for seed in range(8):
        pair = obvious.pair(answers, 0.6, np.random.default_rng(seed))
        vectors = np.array([DEVICE.vector(each) for each in pair])
        assert vectors[:, 0].min() >= -8
        for better_db_spl, worse_db_spl in levels_db_spl(vectors).values():
            assert worse_db_spl <= better_db_spl <= 74


def test_no_pair_is_obvious_where_little_of_any_change_is_delivered():
    obvious = among_settings(heard=lambda vectors: vectors / 20)
    assert obvious.pair([], 0.6, np.random.default_rng(0)) is None


def test_an_obvious_pair_differs_in_what_is_delivered_and_not_only_in_what_is_set():
    def heard(vectors):
        return np.maximum(vectors, [-1, -12, -12])

    obvious = among_settings(heard=heard)
    for seed in range(4):
        pair = obvious.pair([], 0.7, np.random.default_rng(seed))
        assert DEVICE.distance_jnd(*(heard(DEVICE.vector(each)) for each in pair)) >= 1.5


@pytest.mark.parametrize("facts", [{"levels": (70, 70, 70, 75)}, {"playable": (0, 1, 2)}])
def test_the_worse_recording_is_neither_the_louder_nor_over_the_limit(facts):
    obvious = among_recordings(**facts)
    pairs = [obvious.pair([], 0.7, np.random.default_rng(seed)) for seed in range(12)]
    assert {index_of(worse) for _, worse in pairs} == {2}


@pytest.fixture(params=["settings", "recordings"])
def asked(request):
    """A judge, and three pairs. The first option of each wins with one steady taste."""
    if request.param == "settings":
        return among_settings(), [volumes(0, -8), volumes(-8, -12), volumes(0, -12)]
    return among_recordings(), [tuple(map(option_of, pair)) for pair in [(0, 1), (1, 2), (0, 2)]]


def test_guesses_favour_listening_no_more_than_they_favour_guessing(asked):
    """Over all the ways to guess the mean odds are 1, so odds of k come once in k times at most."""
    obvious, pairs = asked
    odds = [
        np.exp(obvious.evidence([*map(AnsweredPair, pairs, answers)]))
        for answers in product([Answer(preferred=0), Answer(preferred=1)], repeat=len(pairs))
    ]
    assert np.mean(odds) == pytest.approx(1, abs=1e-5)


def test_any_steady_taste_is_evidence_of_listening_and_a_circle_is_evidence_against(asked):
    obvious, pairs = asked
    assert obvious.evidence([won(pair) for pair in pairs * 2]) > 1
    assert obvious.evidence([won(pair[::-1]) for pair in pairs * 2]) > 1
    assert obvious.evidence([won(pair) for pair in [*pairs[:2], pairs[2][::-1]] * 2]) < 0


def test_a_tie_is_no_evidence(asked):
    obvious, pairs = asked
    ties = [AnsweredPair(pair, Answer(preferred=None)) for pair in pairs]
    assert obvious.evidence(ties) == pytest.approx(0, abs=1e-6)
