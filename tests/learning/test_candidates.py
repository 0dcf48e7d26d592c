"""A learner can be held to a list, begin from earlier answers, and be told any pair."""

import json
from itertools import product

import numpy as np
import pytest

import tuner

DEVICE = tuner.load_device("hearing-aid")
PRESETS = [
    {"volume": 0.0, "bass": bass, "treble": treble}
    for bass, treble in product((-6.5, 0.25, 6.5), (-7.5, 0.5, 7.5))
]


def nearer(options, ideal):
    return int(
        np.argmin([DEVICE.distance_jnd(DEVICE.vector(o), DEVICE.vector(ideal)) for o in options])
    )


@pytest.mark.parametrize("ideal", [PRESETS[2], PRESETS[4]])
def test_pairs_and_the_estimate_come_from_the_list_and_find_its_best(ideal):
    learner = tuner.Learner(DEVICE, candidates=PRESETS)
    for _ in range(14):
        trial = learner.ask()
        assert all(each in PRESETS for each in (*trial.options, learner.estimate().setting))
        learner.tell(trial, nearer(trial.options, ideal))
    assert learner.estimate().setting == ideal


def test_a_preset_can_be_liked_for_what_its_controls_do_not_describe():
    odd_one, learner = PRESETS[0], tuner.Learner(DEVICE, candidates=PRESETS)
    for pair in (
        2
        * [(a, b) for a, b in product(PRESETS, PRESETS) if PRESETS.index(a) < PRESETS.index(b)][:21]
    ):
        learner.tell(pair, 0 if odd_one in pair else nearer(pair, PRESETS[8]))
    assert learner.estimate().setting == odd_one


def test_earlier_answers_and_told_pairs_give_what_asking_did():
    asked, told = tuner.Learner(DEVICE, seed=4), tuner.Learner(DEVICE, seed=4)
    for _ in range(5):
        trial = asked.ask()
        told.tell(trial.options, nearer(trial.options, PRESETS[2]))
        asked.tell(trial, nearer(trial.options, PRESETS[2]))
    resumed = tuner.Learner(DEVICE, seed=4, answers=json.loads(json.dumps(asked.answers)))
    for each in (told, resumed):
        assert (each.ask(), each.estimate()) == (asked.ask(), asked.estimate())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"candidates": PRESETS[:1] * 2}, "candidates: needs 2 to 1000 different"),
        ({"candidates": [PRESETS[0], {"bass": 1}]}, "needs volume, bass, treble"),
        ({"candidates": [PRESETS[0], PRESETS[0] | {"bass": 99}]}, "bass must be from"),
        ({"answers": [{"choice": 0}]}, "answers: .*'options' is missing"),
        ({"traits": {"age": "old"}}, "traits: must map names to numbers"),
        ({"traits": {"age": float("nan")}}, "traits: must map names to numbers"),
    ],
)
def test_bad_arguments_are_named(given, message):
    with pytest.raises(ValueError, match=message):
        tuner.Learner(DEVICE, **given)
