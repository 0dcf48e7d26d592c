"""What a press of "Too loud" does to the session, its verdict and the patient's later sessions."""

from contextlib import suppress

import numpy as np
import pytest

from tests.app.helpers import (
    GO,
    answer_as_expected,
    begin,
    calibrate,
    confirm,
    edit,
    finish,
    hearing,
    loudest_db_spl,
    prefer_nearer,
    report_of,
    shortened,
    shortened_goal,
    until_loud,
    warnings_of,
    with_level,
    with_start_heard,
)
from tuner.app import review
from tuner.app.history import SafeguardsReader, visit_now
from tuner.app.library.catalogue import bundled_goals
from tuner.app.planning import aid_setup, visit_setup
from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.audio.playback.player import Playback
from tuner.errors import DiskError, InputError, TunerError
from tuner.hearing.audiology.audiogram import CHANNELS
from tuner.hearing.safety.headroom import Precautions
from tuner.session.events import Offered, Played
from tuner.session.verdict import Verdict
from tuner.storage import store as store_module
from tuner.storage.store import Store
from tuner.validation import revised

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
    assert "“Too loud” was pressed once." in warnings_of(report)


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


@pytest.mark.parametrize(("goal", "seed"), [("sharp", 0), ("sharp", 1), ("muffled", 2)])
@pytest.mark.parametrize("pick", [min, max])
def test_a_press_on_the_first_pair_rules_out_that_sound_and_spares_the_start(
    store, player, goal, seed, pick
):
    record = hearing("N3")
    setup = revised(visit_setup(record, [shortened_goal(bundled_goals()[goal])]), seed=seed)
    runner = with_level(Runner.start(store, store.add_patient("P-1", record), setup, player))
    session, start_db = runner.session, record.starting_fit().tables[CHANNELS[0]].array
    assert session.logged(Offered)[0].fits == (record.starting_fit(),)
    press_during(runner, player, pick)
    pressed = session.pending.options[runner.session.logged(Played)[-1].option]
    pressed_db = session.delivery.fit(pressed).tables[CHANNELS[0]].array[1]
    raised = pressed_db > start_db[1] + 0.5

    assert runner.view.stage is Stage.PAIRS
    runner.listen(0, GO)
    prefer_nearer(runner, pressed, learned=3)
    for each in runner.session.answered_trials:
        for option in each.trial.options:
            gain_db = each.delivery.fit(option).tables[CHANNELS[0]].array[1]
            assert np.abs(gain_db - pressed_db).max() >= 0.5
            assert (gain_db <= np.maximum(pressed_db - 3, start_db[1]) + 0.01)[raised].all()
    assert len(runner.session.answered_trials) >= 3
    assert not report_of(finish(runner)).start_too_loud


def refusing_the_start(store, player, record):
    setup = shortened(aid_setup(record))
    runner = with_start_heard(Runner.start(store, store.add_patient("P-1", record), setup, player))
    refused_db_spl = loudest_db_spl(player.sounds)
    player.sounds.clear()
    with pytest.raises(TunerError, match="starting fit is too loud"):
        runner.too_loud(GO)
    return runner, refused_db_spl


@pytest.mark.parametrize("coupling", [None, "open"])
def test_after_a_press_on_the_start_the_result_says_how_much_softer(store, player, coupling):
    record = revised(hearing("N2"), chosen_couplings=dict.fromkeys(CHANNELS, coupling))
    runner, refused_db_spl = refusing_the_start(store, player, record)
    assert (runner.view.stage, runner.view.softer_db) == (Stage.PAUSED, 3)
    assert Runner.reopen(store, runner.view.stored.id, player).view.softer_db == 3
    runner.go_on_softer(GO)
    assert runner.view.stage is Stage.LEVEL
    runner.accept_level(GO)
    prefer_nearer(runner, dict.fromkeys(LOUDER, 0), learned=4)
    visit = visit_now(store, finish(runner).id)

    assert (loudest_db_spl(player.sounds) <= refused_db_spl - (1 if coupling else 2.98)).all()
    assert not visit.report.start_too_loud
    assert visit.description.changes_db[CHANNELS[0]][1, 2:].tolist() == [-3] * 7
    assert visit.programme.tone == "change"
    review.apply(store, visit.stored.id)
    assert begin(store, player, store.patient("P-1").hearing).view.stage is Stage.PAIRS


def test_the_visit_after_a_refused_start_begins_softer(store, player):
    finish(refusing_the_start(store, player, hearing("N2"))[0])
    visit = visit_now(store, finish(begin(store, player, hearing("N2"))).id)
    assert visit.programme.what_to_change == ["Both aids, all levels: every frequency down 3."]


def test_a_start_is_not_softened_past_the_patients_allowance(store, player):
    runner, _ = refusing_the_start(store, player, revised(hearing("N4"), most_sii_loss=0.05))
    with pytest.raises(InputError, match="cost more audibility"):
        runner.go_on_softer(GO)
    assert player.sounds == []
    edit(store, most_sii_loss=0.1)
    runner.go_on_softer(GO)
    assert runner.view.may_accept_level


def test_a_press_that_the_disk_refused_still_binds(store, player, monkeypatch):
    runner = begin(store, player, hearing("N2"))
    louder = until_loud(runner)

    def full(*_):
        raise DiskError("The disk is full")

    with monkeypatch.context() as disk:
        disk.setattr(store_module, "_write_last_event", full)
        player.script = [Playback.STOPPED]
        with pytest.raises(DiskError):
            runner.listen(louder, type(GO)())
        refused_db_spl = loudest_db_spl(player.sounds[-1:])
        player.sounds.clear()
        for action in (runner.too_loud, runner.go_on):
            with pytest.raises(DiskError):
                action(GO)
        with pytest.raises(DiskError):
            begin(store, player, hearing("N2"))
    assert player.sounds == []

    runner.go_on(GO)
    prefer_nearer(runner, LOUDER, len(runner.session.learned) + 2)
    assert (loudest_db_spl(player.sounds) <= refused_db_spl - 3 + 0.03).all()
    with Store(store.folder) as reopened:
        assert reopened.stored_session(runner.view.stored.id).session.limit_history.presses


def test_the_strictest_of_several_presses_binds(store, player):
    runner = begin(store, player, hearing("N2"))
    until_loud(runner)
    press_during(runner, player, max)
    first_db_spl = limits_db_spl(runner)
    runner.listen(0, GO)
    press_during(runner, player, max)
    kept = SafeguardsReader(store).of_patient(store.patient("P-1")).too_loud_db_spl()
    assert [kept[ear] for ear in CHANNELS] == limits_db_spl(runner) < first_db_spl


def test_a_press_on_the_start_can_be_reversed_even_after_softening(store, player):
    runner, _ = refusing_the_start(store, player, hearing("N2"))
    before = [runner.session.conditions.headroom.limits[ear].loudest_db_spl for ear in CHANNELS]
    runner.go_on_softer(GO)

    (press,) = runner.session.limit_history.presses
    for _ in range(2):
        runner.reverse_too_loud(press)
    assert limits_db_spl(runner) == before
    assert runner.session.setup == runner.session.started.setup
    report = report_of(confirm(with_level(runner), LOUDER).view.stored)
    assert "The audiologist reversed “Too loud” once, as a mistake." in warnings_of(report)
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
