import json

import numpy as np
import pytest

import tuner
from tuner.simulation.listeners import Cohort, cohort_listener

DEVICE = tuner.load_device("hearing-aid")
CLINIC = Cohort(centres=({"volume": -6, "bass": 6, "treble": -6},), ideal_sd=1)


@pytest.fixture(scope="module")
def answers():
    """Ten simulated listeners answer pairs from all over the space, and no two as many."""
    rng, everyone = np.random.default_rng(0), []
    for seed in range(10):
        listener = cohort_listener(DEVICE, seed, CLINIC)
        vectors = rng.uniform(DEVICE.minimum, DEVICE.maximum, (15 + seed, 2, DEVICE.size))
        pairs = [tuple(map(DEVICE.setting, pair)) for pair in vectors]
        everyone.append([{"options": p, "choice": listener.choose(p).preferred} for p in pairs])
    return json.loads(json.dumps(everyone))


def first_error(population):
    setting = tuner.Learner(DEVICE, population).estimate().setting
    return np.sqrt(np.mean((DEVICE.vector(setting) - [-6, 6, -6]) ** 2))


@pytest.mark.parametrize("types", [3, "auto"])
def test_earlier_patients_bring_the_first_estimate_nearer(answers, types):
    assert first_error(tuner.fit_population(DEVICE, answers, types)) < 0.5 * first_error(None)


def test_nobody_and_people_without_answers_leave_the_starter():
    for nobody in ([], [[], []]):
        assert first_error(tuner.fit_population(DEVICE, nobody)) == first_error(None)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"choice": 2}, r"answers\[1\].*choice"), ({"options": [{"gain": 1}] * 2}, "needs volume")],
)
def test_a_bad_answer_is_refused_with_its_place(answers, change, message):
    with pytest.raises(ValueError, match=message):
        tuner.fit_population(DEVICE, [answers[0], [answers[1][0] | change]])


@pytest.fixture(scope="module")
def population(answers):
    return tuner.fit_population(DEVICE, answers[:3])


@pytest.mark.parametrize("criterion", tuner.learning.learner.CRITERIA)
def test_every_criterion_runs_on_a_fitted_population(population, criterion):
    learner = tuner.Learner(DEVICE, population, criterion)
    trial = learner.ask()
    assert DEVICE.distance_jnd(*map(DEVICE.vector, trial.options)) >= 1
    learner.tell(trial, 0)
    assert learner.ask() != trial or criterion in ("fixed-committee", "hard-to-predict")
