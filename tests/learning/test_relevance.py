"""A control is moved only if the answers show that it matters, and strength only if it does."""

import numpy as np

import tuner
from tuner.learning.answers import Answer, AnsweredPair
from tuner.learning.model import Model
from tuner.learning.population.starter import starter_population
from tuner.learning.settings.noise import Believed

DEVICE = tuner.load_device("hearing-aid")


def random_pairs(rng, count):
    return DEVICE.snapped(rng.normal(0, 6, (count, 2, 3)))


def test_a_control_that_does_nothing_stays_at_its_start_and_its_interval_holds_that():
    device = tuner.load_device(DEVICE.model_dump() | {"percepts": []})
    left_alone = 0
    for seed in range(6):
        rng = np.random.default_rng(seed)
        pairs = random_pairs(rng, 60)
        misses = np.hypot(pairs[..., 0] + 5, pairs[..., 1] - 6)
        choices = (np.diff(misses)[:, 0] + rng.logistic(size=60) < 0).tolist()
        answers = [
            {"options": list(map(device.named, pair)), "choice": int(choice)}
            for pair, choice in zip(pairs, choices, strict=True)
        ]
        estimate = tuner.Learner(device, answers=answers).estimate()
        assert (estimate.matters["volume"], estimate.matters["bass"]) == (True, True)
        low, high = estimate.interval["treble"]
        assert low <= 0 <= high
        assert estimate.matters["treble"] == (estimate.setting["treble"] != 0)
        left_alone += not estimate.matters["treble"]
    assert left_alone >= 5


def test_before_any_answer_no_control_matters():
    assert not any(tuner.Learner(DEVICE).estimate().matters.values())


def test_strength_is_believed_if_it_follows_preference_and_not_if_it_follows_difference():
    rng, model = np.random.default_rng(0), Model(starter_population(DEVICE))
    pairs = random_pairs(rng, 30)
    gaps = 2 * np.diff(DEVICE.distance_jnd(pairs, [-3, 4, -4]))[:, 0]
    apart_jnd = DEVICE.distance_jnd(pairs[:, 0], pairs[:, 1])

    def believed(much):
        answers = [
            AnsweredPair(
                tuple(map(DEVICE.named, pair)),
                Answer(preferred=int(gap < 0), strength="strong" if said else "slight"),
            )
            for pair, gap, said in zip(pairs, gaps, much, strict=True)
        ]
        return Believed.of(model, DEVICE, answers).graded

    assert believed(abs(gaps) > 2.5)
    assert not believed(apart_jnd > np.median(apart_jnd))
