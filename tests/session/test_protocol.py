"""Whole sessions with no sound: the order of the trials, the blind check and the verdict."""

import re
from collections import Counter
from itertools import product
from types import SimpleNamespace

import pytest

from tuner.learning.answers import Answer
from tuner.session import events as ev
from tuner.session import protocol, schedule
from tuner.session.consistency import Consistency, is_trustworthy
from tuner.session.state import ProtocolError, Session
from tuner.session.trial import Role
from tuner.session.verdict import Attention, Ending, Score, Verdict
from tuner.simulation.patients import silent_start
from tuner.simulation.silent_sessions import sit_silently

FAR = {"volume": -5, "bass": 8, "treble": -6}


def listener(ideal):
    """Always picks the nearer to their ideal."""

    def choose(options):
        first, second = (sum((o[name] - ideal[name]) ** 2 for name in o) for o in options)
        return Answer(preferred=int(second < first))

    return SimpleNamespace(choose=choose)


@pytest.fixture(scope="module")
def begun(simulated_patient):
    return silent_start(simulated_patient(2).setup)


@pytest.fixture(scope="module")
def confirmed(begun):
    return sit_silently(*begun, listener(FAR))


def roles(session):
    return "".join(each.trial.role[0] for each in session.answered_trials)


def test_every_pair_but_the_checks_teaches_the_model(confirmed):
    assert re.fullmatch("[la]+c{5}", roles(confirmed))
    assert len(confirmed.answers) == len(confirmed.answered_trials) - 5


def test_the_audiologist_can_ask_for_more_until_the_check_has_an_answer(begun, confirmed):
    checking = replayed_until(confirmed, ev.CheckBegan)
    longer = sit_silently(checking.after(ev.Extended(pairs=5)), begun[1], listener(FAR))
    assert sum(each.trial.extra for each in longer.answered_trials) == 5
    assert len(longer.learned) >= len(confirmed.learned) + 5
    with pytest.raises(ProtocolError):
        Session.replay(confirmed.events[:-1]).after(ev.Extended(pairs=5))


def test_the_check_is_the_result_against_the_start_and_teaches_the_model_nothing(confirmed):
    result = confirmed.result
    assert (result.verdict, result.check) == (Verdict.CONFIRMED, Score(wins=5))
    assert result.estimate == confirmed.estimates[-1]
    for each in confirmed.asked(Role.CHECK):
        assert each.trial.options[each.trial.expected] == result.estimate.setting
        assert each.trial.options[1 - each.trial.expected] == dict.fromkeys(FAR, 0)


def test_the_expected_choice_is_as_often_first_as_second(confirmed):
    sides = Counter(each.trial.expected for each in confirmed.asked(Role.LEARNING))
    assert abs(sides[0] - sides[1]) <= 2


def test_a_patient_who_likes_the_start_keeps_it(begun):
    result = sit_silently(*begun, listener(dict.fromkeys(FAR, 0))).result
    assert result.verdict is Verdict.KEEP_START


def test_a_result_within_a_jnd_of_the_start_needs_no_check(begun):
    result = protocol.move_on(*begun, Ending.AUDIOLOGIST).result
    assert (result.verdict, result.distinct) == (Verdict.TOO_FEW, False)


def test_a_patient_who_always_presses_one_side_is_found_out(begun):
    session = sit_silently(*begun, SimpleNamespace(choose=lambda _: Answer(preferred=0)), 15)
    assert session.result.verdict is not Verdict.CONFIRMED
    assert Consistency.of(session).side_biased


def test_answers_that_favour_a_side_are_not_trusted_even_if_confirmed(confirmed, monkeypatch):
    assert is_trustworthy(confirmed)
    monkeypatch.setattr(Consistency, "side_biased", True)
    assert not is_trustworthy(confirmed)


@pytest.mark.parametrize(
    ("score", "facts", "verdict"),
    [
        (
            Score(wins=7),
            {"start_too_loud": True, "attention": Attention.GUESSING},
            Verdict.TOO_LOUD,
        ),
        (Score(wins=7), {"attention": Attention.GUESSING}, Verdict.INCONSISTENT),
        (Score(wins=7, ties=1), {"answers": 2}, Verdict.CONFIRMED),
        (Score(losses=1), {"answers": 9}, Verdict.TOO_FEW),
        (Score(wins=1, losses=2), {}, Verdict.KEEP_START),
        (Score(wins=1, losses=2), {"attention": Attention.IN_DOUBT}, Verdict.UNCONFIRMED),
        (Score(wins=2, losses=2), {}, Verdict.UNCONFIRMED),
        (Score(wins=6, losses=2), {}, Verdict.UNCONFIRMED),
        (Score(), {}, Verdict.UNCONFIRMED),
    ],
)
def test_the_verdict_is_the_first_rule_that_applies(confirmed, score, facts, verdict):
    finding = confirmed.checking.model_copy(update={"ending": Ending.AUDIOLOGIST})
    usual = {"answers": 10, "attention": Attention.SHOWN, "start_too_loud": False}
    assert finding.judged(score, **usual | facts).verdict is verdict


def replayed_until(session, kind):
    place = session.events.index(session.logged(kind)[0])
    return Session.replay(session.events[: place + 1])


@pytest.mark.parametrize(("ties", "verdict"), [(5, "confirmed"), (6, "unconfirmed")])
def test_ties_do_not_count_against_the_result_but_cannot_go_on_for_ever(
    begun, confirmed, ties, verdict
):
    answers = iter([Answer(preferred=None)] * ties)
    patient = SimpleNamespace(choose=lambda pair: next(answers, listener(FAR).choose(pair)))
    result = sit_silently(replayed_until(confirmed, ev.CheckBegan), begun[1], patient).result
    assert (result.check.ties, result.check.losses, result.verdict) == (ties, 0, verdict)


def test_a_coin_passes_the_check_21_times_in_512():
    def passed(tosses):
        for n in range(1, 10):
            score = Score(wins=sum(tosses[:n]), losses=n - sum(tosses[:n]))
            if score.decided:
                return score.confirms
        raise AssertionError("nine pairs always decide")

    assert sum(map(passed, product((0, 1), repeat=9))) == 21


@pytest.mark.parametrize("presses", [(0,), (1,), (0, 1), (1, 0)])
def test_no_pattern_of_presses_passes_the_check_more_often_than_a_coin(confirmed, presses):
    def passed(seed):
        setup = confirmed.setup.model_copy(update={"seed": seed})
        session = SimpleNamespace(setup=setup)
        score = Score()
        while not score.decided:
            session.asked = lambda _, asked=score.pairs: range(asked)
            side = schedule.check_trial(session, confirmed.checking).expected
            won = side == presses[score.pairs % len(presses)]
            score = Score(wins=score.wins + won, losses=score.losses + (not won))
        return score.confirms

    assert sum(map(passed, range(3000))) / 3000 < 0.05


def test_a_break_is_offered_after_ten_minutes_and_only_once(begun, confirmed):
    first_answer = confirmed.events.index(confirmed.answered_trials[0].answered)
    slow = Session.replay(
        event.model_copy(update={"seconds": 300}) if isinstance(event, ev.Played) else event
        for event in confirmed.events[: first_answer + 1]
    )
    offer = protocol.next_step(slow, begun[1])
    assert offer.reason == "time"
    assert isinstance(protocol.next_step(slow.after(offer), begun[1]), ev.Presented)
