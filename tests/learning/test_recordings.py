"""Recordings are searched with the model that devices have, in which a middle value can win."""

from itertools import product

import numpy as np
import pytest

from tuner.app.kinds import kind_of, starter_of
from tuner.devices.recording_set import Candidate, RecordingSet, index_of
from tuner.learning.answers import Answer, AnsweredPair
from tuner.learning.model import Model

GRID = [(0, 100), *product((4, 8, 12, 16, 20), (10, 40, 160, 640))]
RECORDINGS = RecordingSet(
    title="Noise reduction",
    feature_names=["strength", "release"],
    candidates=[Candidate(name=f"{each}", features=each, clips=()) for each in GRID],
)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("ideal", [(12, 40), (8, 160), (20, 640)])
def test_a_listener_who_likes_the_middle_or_an_end_is_played_it_and_gets_it(ideal, seed):
    misses = [np.hypot((db - ideal[0]) / 4, np.log2(ms / ideal[1]) / 2) for db, ms in GRID]
    after = kind_of(RECORDINGS).silent_search(RECORDINGS, Model(starter_of(RECORDINGS)), seed)
    answers, state = [], after([])
    while not state.settled and len(answers) < 40:
        pair = state.pair[:: (-1) ** len(answers)]
        answers.append(
            AnsweredPair(
                pair, Answer(preferred=int(np.argmin([misses[index_of(o)] for o in pair])))
            )
        )
        state = after(answers)
    assert state.settled
    assert GRID[index_of(state.estimate.setting)] == ideal
    assert any(state.estimate.setting in each.options for each in answers)
