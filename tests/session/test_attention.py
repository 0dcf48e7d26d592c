"""Obvious pairs, and what the answers show of whether the patient was listening."""

import re
from itertools import count
from types import SimpleNamespace

import pytest

from tests.session.test_protocol import FAR, listener, roles
from tuner.app.stimuli import stimuli_of
from tuner.hearing.audiology.audiogram import Ear
from tuner.learning.answers import Answer
from tuner.session.trial import Role
from tuner.session.verdict import Verdict
from tuner.simulation.patients import silent_start
from tuner.simulation.silent_sessions import sit_silently


@pytest.fixture(scope="module")
def begun(simulated_patient):
    return silent_start(simulated_patient(2).setup)


def test_the_worse_of_an_obvious_pair_is_never_the_louder(begun):
    session = sit_silently(*begun, listener(FAR))
    forecast, device = stimuli_of(session.setup, None).forecast, session.setup.compared.device
    obvious = [each.trial for each in session.asked(Role.ATTENTION)]
    assert obvious
    for trial in obvious:
        change_db = device.change_db(list(map(device.vector, trial.options)), Ear.RIGHT)
        for levels in forecast.loudest_after(dict.fromkeys(Ear, change_db)).values():
            assert levels[trial.expected] >= levels[1 - trial.expected]


@pytest.mark.parametrize(("missed", "inconsistent"), [(1, False), (2, True)])
def test_a_missed_obvious_pair_is_retested_and_two_reach_the_verdict(begun, missed, inconsistent):
    asked = count(1)

    def choose(options):
        """The twelfth pair is the first obvious one."""
        right = listener(FAR).choose(options).preferred
        return Answer(preferred=1 - right if 12 <= next(asked) < 12 + missed else right)

    session = sit_silently(*begun, SimpleNamespace(choose=choose))
    assert re.match("l{11}aa[^a]", roles(session))
    assert (session.result.verdict is Verdict.INCONSISTENT) == inconsistent
