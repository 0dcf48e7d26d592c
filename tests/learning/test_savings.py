"""The savings are checked on clinics whose patients are all alike, or teach nothing."""

from functools import partial
from threading import Event

import numpy as np
import pytest

from tuner.app.kinds import kind_of, starter_of
from tuner.app.library.catalogue import Library, example_recordings
from tuner.devices.recording_set import option_of
from tuner.learning.answers import Answer, AnsweredPair
from tuner.learning.model import Model
from tuner.learning.population.savings import FOLDS, Rehearsal, Savings, rehearsals
from tuner.learning.population.trends import Person
from tuner.reports.charts.population import savings_evidence, savings_headline


@pytest.fixture
def recordings(store):
    library = Library(store.library_store)
    library.add_recordings(example_recordings(), Event())
    return next(iter(library.recording_sets().values()))


def fond_of(recordings, favourite):
    others = [each for each in range(len(recordings.candidates)) if each != favourite]
    pairs = [(option_of(favourite), option_of(other)) for other in others]
    answers = [AnsweredPair(pair, Answer(preferred=0)) for pair in pairs]
    answers += [AnsweredPair(pair[::-1], Answer(preferred=1)) for pair in pairs]
    return Person(3 * answers, {})


def rehearsed(recordings, people, pool):
    search = partial(kind_of(recordings).silent_search, recordings)
    return list(rehearsals(pool, Model(starter_of(recordings)), people, search, most_pairs=15))


def test_patients_who_are_alike_save_pairs(recordings):
    pool = partial(kind_of(recordings).pooled, recordings, Model(starter_of(recordings)))
    savings = Savings.of(rehearsed(recordings, [fond_of(recordings, 0)] * 10, pool))
    assert savings.pairs_saved.clear_sign == 1


def test_a_population_that_learned_nothing_saves_nothing_and_never_sees_its_stand_ins(recordings):
    people, taught_by = [fond_of(recordings, n % 2) for n in range(FOLDS)], []
    sat = rehearsed(
        recordings, people, lambda some: taught_by.append(some) or starter_of(recordings)
    )
    assert [(each.starter_pairs - each.population_pairs, each.lead) for each in sat] == [
        (0, 0)
    ] * FOLDS
    assert taught_by == [[other for other in people if other is not each] for each in people]


@pytest.mark.parametrize(
    ("population_pairs", "lead", "headline", "remark"),
    [
        ([10, 12, 11, 11], 0, "Saves about 9 pairs (1.5 min) a session", "Neither way"),
        ([22, 24, 23, 23], -1, "Costs about 3 pairs (0.5 min) a session", "less well"),
        ([10, 28, 12, 22], 1, "No clear saving yet", "better"),
    ],
)
def test_a_gain_a_loss_and_neither_are_each_said_plainly(population_pairs, lead, headline, remark):
    leads = lead + np.array([-0.1, 0.1, -0.1, 0.1])
    savings = Savings.of(
        [Rehearsal(n, 20, x) for n, x in zip(population_pairs, leads, strict=True)]
    )
    assert savings_headline(savings) == headline
    evidence = savings_evidence(savings, simulated=False)
    assert evidence.startswith("Estimated by simulation")
    assert remark in evidence
