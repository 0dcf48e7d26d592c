"""What a press of "Too loud" does to the session, its verdict and the patient's later sessions."""

from contextlib import suppress

import pytest

from tests.app.helpers import (
    GO,
    answer_as_expected,
    begin,
    calibrate,
    edit,
    finish,
    hearing,
    loudest_db_spl,
    prefer_nearer,
    report_of,
)
from tuner.app.history import SafeguardsReader
from tuner.app.running.view import Stage
from tuner.audio.playback.player import Playback
from tuner.errors import InputError, TunerError
from tuner.hearing.audiology.audiogram import CHANNELS
from tuner.hearing.safety.headroom import Precautions
from tuner.session.verdict import Verdict

LOUDER = {"volume": 11, "bass": 0, "treble": 0}


@pytest.fixture(autouse=True)
def _calibrated(store):
    calibrate(store)


def limits_db_spl(runner):
    return [runner.session.limits[ear].loudest_db_spl for ear in CHANNELS]


def press_during(runner, player, pick):
    """Press while the louder (``max``) or the softer (``min``) of the pair plays."""
    played = runner.session.plays[-2:]
    option = pick(played, key=lambda play: play.readings[CHANNELS[0]].loudest_db_spl).option
    player.script = [Playback.STOPPED]
    runner.listen(option, type(GO)())
    refused_db_spl = loudest_db_spl(player.sounds[-1:])
    player.sounds.clear()
    with suppress(TunerError):
        runner.too_loud(GO)
    return refused_db_spl


@pytest.fixture
def pressed(store, player):
    """A session in which a sound well above the start was refused, and that sound's level."""
    runner = begin(store, player, hearing("N2"))
    prefer_nearer(runner, LOUDER, learned=5)
    return runner, press_during(runner, player, max)


def test_the_limit_falls_3_db_under_that_sound_and_undo_never_raises_it(pressed, player):
    runner, refused_db_spl = pressed
    assert (len(runner.session.answers), player.sounds) == (5, [])
    assert limits_db_spl(runner) == pytest.approx(refused_db_spl - 3, abs=0.02)
    runner.undo(runner.view.turn, GO)
    prefer_nearer(runner, LOUDER, learned=10)
    report = report_of(finish(runner))

    assert (loudest_db_spl(player.sounds) <= refused_db_spl - 3 + 0.01).all()
    assert report.result.verdict is not Verdict.TOO_LOUD
    assert "“Too loud” lowered the limit once." in report.warnings


def test_the_record_keeps_the_limit_until_it_is_cleared(pressed, store, player):
    runner, refused_db_spl = pressed
    finish(runner)
    lower = Precautions(tone_alone=True)
    later = begin(store, player, hearing("N2"), precautions=lower)
    assert limits_db_spl(later) == pytest.approx(refused_db_spl - 3, abs=0.02)

    player.name = "laptop"
    with pytest.raises(InputError, match="has set this patient a limit"):
        begin(store, player, hearing("N2"))

    (press,) = SafeguardsReader(store).of_patient(store.patient("P-1")).presses
    edit(store, cleared_presses=(press.name,))
    player.name = "headphones"
    assert min(limits_db_spl(begin(store, player, hearing("N2")))) > 99


def test_a_press_in_one_session_binds_another_that_was_paused(store, player):
    first = begin(store, player, hearing("N2"))
    first.pause()
    second = begin(store, player, hearing("N2"), seed=2)
    prefer_nearer(second, LOUDER, learned=3)
    refused_db_spl = press_during(second, player, max)
    first.go_on(GO)
    prefer_nearer(first, LOUDER, learned=5)
    assert (loudest_db_spl(player.sounds) <= refused_db_spl - 3 + 0.01).all()


def test_a_press_on_a_soft_practice_sound_pauses_and_can_be_reversed(store, player):
    runner = begin(store, player, hearing("N2"))
    before = limits_db_spl(runner)
    press_during(runner, player, min)
    assert runner.view.stage is Stage.PAUSED
    assert "reverse" in runner.view.problem

    (press,) = runner.session.limit_history.presses
    for _ in range(2):
        runner.reverse_too_loud(press)
    assert limits_db_spl(runner) == before
    runner.go_on(GO)
    prefer_nearer(runner, LOUDER)
    report = report_of(runner.view.record)
    assert report.result.verdict is Verdict.CONFIRMED
    assert "The audiologist reversed “Too loud” once, as a mistake." in report.warnings
    assert SafeguardsReader(store).of_patient(store.patient("P-1")).presses == ()


def test_a_press_in_the_blind_check_waits_for_the_audiologist(store, player):
    runner = begin(store, player, hearing("N2"))
    prefer_nearer(runner, LOUDER, learned=10)
    runner.finish(GO)
    answer_as_expected(runner, 3)
    press_during(runner, player, max)
    assert (runner.view.stage, runner.session.result) == (Stage.PAUSED, None)
    with pytest.raises(TunerError, match="nothing more to compare"):
        runner.go_on(GO)
    assert player.sounds == []

    runner.reverse_too_loud(runner.session.limit_history.presses[-1])
    runner.go_on(GO)
    prefer_nearer(runner, LOUDER)
    assert runner.session.result.verdict is Verdict.CONFIRMED


@pytest.mark.parametrize("pick", [min, max])
def test_a_start_that_was_too_loud_is_never_kept(store, player, pick):
    """Everything is played lower here, so even the louder sound is under the start's own level."""
    runner = begin(store, player, hearing("N5"), precautions=Precautions(tone_alone=True))
    press_during(runner, player, pick)
    with suppress(TunerError):
        runner.finish(GO)
    report = report_of(finish(runner))
    assert (report.result.verdict, report.tone) == (Verdict.TOO_LOUD, "harm")
    assert "keep the" not in report.verdict_title.lower()
    assert store.summaries()[0].verdict == "too-loud"


def test_finishing_after_two_answers_is_too_few(store, player):
    runner = begin(store, player, hearing("N2"))
    answer_as_expected(runner, 2)
    report = report_of(finish(runner))
    assert (report.result.verdict, report.tone) == (Verdict.TOO_FEW, "doubt")
