"""However sure a population is, a search waits for four of the patient's own answers."""

from dataclasses import replace

import numpy as np

from tuner import Learner, load_device
from tuner.devices.recording_set import Candidate, RecordingSet, option_of
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limit
from tuner.inference.mixture import Mixture
from tuner.learning.answers import Answer, AnsweredPair
from tuner.learning.model import Model
from tuner.learning.population.starter import recordings_starter, starter_population
from tuner.learning.recordings import RecordingsSearch
from tuner.learning.strategy import DEFAULT_CRITERION, Strategy


def sure_of(population, weights):
    prior = Mixture(np.ones(1), weights[None], 1e-8 * np.eye(len(weights))[None])
    return replace(population, prior=prior)


def test_a_learner_settles_on_the_fourth_answer_at_the_soonest():
    device = load_device("hearing-aid")
    starter = starter_population(device)
    learner, settled = Learner(device, sure_of(starter, starter.prior.means[0])), []
    for _ in range(5):
        settled.append(learner.settled)
        learner.tell(learner.ask(), None)
    assert settled == [False] * 4 + [True]


def test_a_search_among_recordings_settles_on_the_fourth_answer_at_the_soonest():
    candidates = [Candidate(name=f"{n}", features=(n,), clips=()) for n in range(3)]
    starter = recordings_starter(RecordingSet(title="", feature_names=["n"], candidates=candidates))
    weights = np.linspace(-20, 20, starter.prior.means.shape[1])
    criterion = Strategy.named(DEFAULT_CRITERION).criterion
    search = RecordingsSearch(
        Model(sure_of(starter, weights)), criterion, 0, 0, {Ear.RIGHT: np.zeros(3)}
    )
    tie = AnsweredPair((option_of(2), option_of(1)), Answer(preferred=None))
    states = [search.after([tie] * count, dict.fromkeys(Ear, Limit.at(0))) for count in range(5)]
    assert max(states[0].estimate.chances) == 1
    assert [state.settled for state in states] == [False] * 4 + [True]
