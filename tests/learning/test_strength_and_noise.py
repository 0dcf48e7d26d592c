"""The learner hears strength, learns how noisy a patient is, and stops by an answer's worth."""

import json
from dataclasses import replace

import numpy as np
import pytest

import tuner
from tuner.devices.device import Device
from tuner.devices.space import Space
from tuner.learning.answers import AnsweredPair
from tuner.learning.model import Model
from tuner.learning.population.starter import starter_population
from tuner.learning.settings.noise import NoisyPosterior
from tuner.simulation.listeners import COHORTS, cohort_listener

DEVICE = tuner.load_device("hearing-aid")


def told(strengths, device=DEVICE):
    """A learner whose patient always prefers more bass, with these strengths."""
    learner = tuner.Learner(device)
    for strength in strengths:
        first, second = (trial := learner.ask()).options
        learner.tell(trial, int(second["bass"] > first["bass"]), strength)
    return learner


def test_a_plain_choice_is_neither_slight_nor_strong():
    plain, slight, strong = (
        told(["strong", "slight", *[each] * 4]).estimate() for each in (None, "slight", "strong")
    )
    assert plain != slight != strong != plain


@pytest.mark.parametrize("habit", ["slight", "strong"])
def test_someone_who_uses_only_one_word_is_heard_as_giving_plain_answers(habit):
    assert told([habit] * 6).estimate() == told([None] * 6).estimate()


def test_strength_is_carried_by_the_answers_and_used_by_a_population():
    answers = json.loads(json.dumps(told(["strong", "slight", None] * 2).answers))
    assert [each.get("strength") for each in answers[:3]] == ["strong", "slight", None]
    plain = [{key: each[key] for key in ("options", "choice")} for each in answers]
    with_strength, without = (tuner.fit_population(DEVICE, [each]) for each in (answers, plain))
    assert not np.allclose(with_strength.members, without.members)


@pytest.mark.parametrize(("choice", "strength"), [(0, "much"), (0, 1), (None, "slight")])
def test_a_bad_strength_is_refused(choice, strength):
    learner = tuner.Learner(DEVICE)
    with pytest.raises(ValueError, match="strength"):
        learner.tell(learner.ask(), choice, strength)
    assert learner.answers == []


def noise_shares(listener):
    rng, population = np.random.default_rng(0), starter_population(DEVICE)
    pairs = [tuple(map(DEVICE.setting, each)) for each in rng.normal(0, 6, (60, 2, 3))]
    answers = [AnsweredPair(pair, listener.choose(pair)) for pair in pairs]
    space = Space(DEVICE, population.unordered_features, None)
    return NoisyPosterior.of(space, Model(population), answers, rng).shares


def test_the_least_noisy_level_is_likelier_for_steady_listeners_than_for_wavering_ones():
    acute = replace(COHORTS["steady"], jnd_factor=1)
    steady, wavering = (
        np.mean([noise_shares(cohort_listener(DEVICE, seed, cohort))[0] for seed in range(8)])
        for cohort in (acute, replace(acute, wavers=True))
    )
    assert steady > wavering + 0.2


def answers_until_settled(device, seed):
    learner, listener = tuner.Learner(device, seed=seed), cohort_listener(device, seed)
    while not learner.settled and len(learner.answers) < 40:
        answer = listener.choose((trial := learner.ask()).options)
        learner.tell(trial, answer.preferred, answer.strength)
    return len(learner.answers)


def test_one_control_takes_far_fewer_pairs_than_three():
    bass = Device(format=1, name="bass", title="Bass", controls=DEVICE.controls[1:2])
    one, three = (
        np.median([answers_until_settled(d, s) for s in range(3)]) for d in (bass, DEVICE)
    )
    assert 2 <= one <= 0.6 * three
