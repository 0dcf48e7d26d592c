"""Obvious pairs, and what the answers show of whether the patient was listening."""

import re
from functools import cache
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from tests.session.test_protocol import listener, roles
from tuner.app.library.catalogue import bundled_goals
from tuner.learning.answers import Answer
from tuner.session import protocol
from tuner.session.consistency import Consistency, is_trustworthy
from tuner.session.trial import Role
from tuner.session.verdict import Verdict
from tuner.simulation.patients import SimulatedPatient, silent_start
from tuner.simulation.silent_sessions import sit_silently
from tuner.validation import revised


@cache
def begun(goal, place=0):
    setup = SimulatedPatient.on_visit("typical", 2, [bundled_goals()[goal]], clip_s=0.3).setup
    return silent_start(revised(setup, visit=revised(setup.visit, place=place)))


def sat(goal, choose):
    """Answer by the trial on offer, and by its number from 0."""
    session, search = begun(goal)
    trials, next_step, numbers = [], protocol.next_step, count()

    def noting(*arguments):
        step = next_step(*arguments)
        trials.append(getattr(step, "trial", None))
        return step

    def answer(_):
        return Answer(preferred=choose(trials[-1], next(numbers)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(protocol, "next_step", noting)
        return sit_silently(session, search, SimpleNamespace(choose=answer))


def nearer_to(**ideal):
    return lambda trial, _: listener(ideal).choose(trial.options).preferred


@pytest.mark.parametrize("goal", ["too-loud", "too-soft", "clatter", "balance", "sharp", "quiet"])
def test_a_visit_begins_with_an_easy_pair_that_teaches(goal):
    trial = protocol.next_step(*begun(goal)).trial
    assert (trial.role, trial.teaches) == (Role.ATTENTION, True)


def test_a_missed_easy_pair_is_asked_again_even_where_no_other_is_obvious():
    session = sat("too-loud", nearer_to(loud=-10))
    assert re.match("aal", roles(session))
    assert Consistency.of(session).obvious == [False, False]
    assert session.result.verdict is Verdict.CONFIRMED
    assert is_trustworthy(session)


def test_a_later_goal_begins_with_a_learning_pair():
    assert protocol.next_step(*begun("balance", place=1)).trial.role is Role.LEARNING


def test_a_patient_who_keeps_missing_obvious_pairs_is_asked_more_and_is_inconsistent():
    honest = nearer_to(balance=0)
    session = sat(
        "balance",
        lambda trial, n: 1 - trial.expected if trial.role is Role.ATTENTION else honest(trial, n),
    )
    assert re.match("aa.*a", roles(session))
    assert session.result.verdict is Verdict.INCONSISTENT
    assert not is_trustworthy(session)


def test_the_start_is_kept_only_after_obvious_pairs_that_leave_the_result_alone():
    session = sat(
        "balance", lambda trial, _: trial.expected if trial.role is Role.ATTENTION else None
    )
    last = session.answered_trials[-1]
    assert (last.trial.role, last.trial.teaches) == (Role.ATTENTION, False)
    assert session.result.verdict is Verdict.KEEP_START
    assert session.result.estimate == session.estimates[-1]


def test_a_patient_who_never_has_a_preference_is_not_told_that_the_start_suits_them():
    session = sat("balance", lambda *_: None)
    assert session.result.verdict is Verdict.UNCONFIRMED
    assert Consistency.of(session).missed_twice
    assert not is_trustworthy(session)


def test_a_patient_who_catches_on_after_two_misses_can_be_confirmed():
    honest = nearer_to(balance=6)
    session = sat("balance", lambda trial, n: 1 - trial.expected if n < 2 else honest(trial, n))
    assert session.result.verdict is Verdict.CONFIRMED


@pytest.mark.parametrize(
    ("goal", "ideal"),
    [
        ("too-soft", {"soft": -4}),
        ("balance", {"balance": 10}),
        ("balance", {"balance": -10}),
        ("sharp", {"bass": -12, "treble": 12}),
    ],
)
def test_an_unusual_taste_is_not_inconsistent(goal, ideal):
    session = sit_silently(*begun(goal), listener(ideal))
    assert session.result.verdict is not Verdict.INCONSISTENT


def test_most_simulated_guessers_are_inconsistent():
    rng = np.random.default_rng(0)
    verdicts = [sat("too-loud", lambda *_: int(rng.integers(2))).result.verdict for _ in range(9)]
    assert verdicts.count(Verdict.INCONSISTENT) > len(verdicts) / 2
