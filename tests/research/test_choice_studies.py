import joblib
import numpy as np
import pytest

from tuner.inference.posteriors.laplace import laplace
from tuner.inference.trials import Trials
from tuner.research.choices.simulated import simulated_people
from tuner.research.studies import criteria, prior, speedup
from tuner.research.studies.replay import ReplayStudy

PEOPLE = [person[:24] for person in simulated_people(seed=0)[:14]]


@pytest.fixture(autouse=True)
def _in_this_process():
    with joblib.parallel_config("sequential"):
        yield


def table(findings):
    return [dict(zip(findings.header, row, strict=True)) for row in findings.rows]


def mean(cell):
    return float(cell.split()[0])


def test_the_learned_prior_beats_the_flat_one_at_first():
    findings = prior.run(ReplayStudy(PEOPLE, "Simulated", laplace, folds=2))
    assert mean(table(findings)[0]["Log-loss, flat less learned"]) > 0.02


def test_nothing_is_learned_from_coin_tosses_so_nothing_scored_was_fitted():
    rng = np.random.default_rng(0)
    shape = (8, 2)
    tossers = [
        Trials(rng.normal(size=(*shape, 20)), np.zeros(shape), rng.integers(2, size=8))
        for _ in range(24)
    ]
    rows = table(prior.run(ReplayStudy(tossers, "Simulated", laplace, folds=2)))
    assert mean(rows[-1]["Log-loss, learned"]) > np.log(2)


def test_answers_to_match_interpolates_to_the_first_crossing():
    losses = np.array([1.0, 0.8, 0.4, 0.5, 0.3])
    found = [speedup.answers_to_match(losses, target) for target in (1.1, 0.7, 0.4, 0.1)]
    assert found == pytest.approx([0, 1.25, 2, np.inf])


def test_chosen_answers_are_worth_more_than_random_ones():
    rows = table(speedup.run(ReplayStudy(PEOPLE[:8], "Simulated", laplace, 2), ["committee"]))
    worth = {
        (r["Criterion"], r["Answers"]): r["Random answers to match its log-loss"] for r in rows
    }
    assert mean(worth["random", 5]) == pytest.approx(5)
    assert mean(worth["committee", 5]) > 5


def test_lemma_1_ranks_trials_as_the_exact_criterion_does_and_chance_does_not():
    findings = criteria.run(ReplayStudy(PEOPLE[:6], "Simulated", laplace, folds=0))
    correlations = {name: mean(cell) for name, cell in findings.rows}
    assert correlations["d-optimal"] > 0.85
    assert abs(correlations["random"]) < 0.2
