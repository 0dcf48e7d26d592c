"""Visits of several goals in the real windows."""

import pytest

from tests.app.helpers import calibrate, finish
from tests.app.test_visits import start
from tests.gui.held_player import HeldPlayer
from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.errors import InputError
from tuner.gui.common import dialogs
from tuner.gui.pages.appointment import Step
from tuner.session import events as ev
from tuner.simulation.patients import HEARING
from tuner.storage.summaries import by_visit


@pytest.fixture
def agree(monkeypatch):
    monkeypatch.setattr(dialogs, "confirm", lambda *_, **__: True)


def begin(app, *goals, beside=False):
    calibrate(app.store, "test output")
    app.window.open_patient(app.store.add_patient("P-1", HEARING))
    app.queue(*goals)
    if beside:
        app.tick(app.page.side_by_side)
    app.click(app.page.next)
    app.accept_level()
    return app


def sessions(app):
    return [app.store.stored_session(each.session).session for each in app.store.summaries()]


def test_the_patient_is_introduced_once_and_rests_in_silence_between_goals(app):
    begin(app, "quiet", "sharp")
    assert app.page.listen.goal.text() == "Goal 1 of 2: Sharp or tinny"
    app.answer(0)
    app.drain()
    stages = []
    app.window.controller.changed.connect(lambda view: stages.append(view.stage))
    app.finish_goal()
    assert app.page.listen.goal.text() == "Goal 2 of 2: Quiet"
    assert "Part 2 of 2" in app.booth.question.text()
    assert (app.booth.isVisible(), app.page.step) == (True, Step.LISTEN)

    app.player.sounds.clear()
    controller = app.window.controller
    for mispress in (controller.finish, controller.too_loud, controller.undo, controller.silence):
        mispress()
    app.drain()
    assert (app.player.sounds, app.view.session.events[1:]) == ([], ())

    app.accept_level()
    assert not {Stage.INTRODUCTION, Stage.DONE} & set(stages)
    app.finish()
    assert [each.state for each in sessions(app)] == ["finished", "finished"]


def test_one_control_is_plotted_as_chances_that_cover_its_likely_range(app):
    begin(app, "clatter")
    bars = app.page.listen.plots[-1].plot.chart.areas
    ((low, high),) = app.view.session.estimate.interval.values()
    assert sum(bar.high[0] for bar in bars) == pytest.approx(100)
    assert sum(bar.high[0] for bar in bars if low < bar.x[1] and bar.x[0] < high) >= 89


def test_a_further_press_of_finish_leaves_the_next_goal_alone(app):
    begin(app, "sharp", "quiet")
    for _ in range(4):
        app.window.controller.finish()
    app.drain()
    assert [each.state for each in sessions(app)] == ["finished", "open"]
    assert app.view.before_later_goal


def test_after_a_quit_in_the_rest_the_visit_goes_on(launch):
    before = begin(launch(), "sharp", "quiet", "music")
    before.finish_goal()
    before.window.close()

    app = launch()
    app.until(lambda: app.listed_outcomes[0] == "Unfinished: 1 of 3 done")
    app.open_listed("P-1")
    app.click(app.page.resume_visit)
    app.click(app.page.listen.go_on)
    app.until(app.booth.introduction.isVisible)
    assert not app.player.sounds
    app.accept_level()
    assert app.page.listen.goal.text() == "Goal 2 of 3: Quiet"
    assert len(sessions(app)) == 2


def test_after_a_crash_before_the_next_goal_is_stored_it_resumes_or_ends(launch, store, agree):
    calibrate(store, "test output")
    finish(start(store, HeldPlayer(), "sharp", "quiet", "music"))
    app = launch()
    app.click(app.window.patients.record.resume)
    app.until(app.page.listen.isVisible)
    assert app.page.listen.goal.text() == "Goal 2 of 3: Quiet"
    app.click(app.window.tabs[app.window.patients])
    app.click(app.window.patients.record.end_visit)
    assert not by_visit(store.summaries())[0].unfinished
    assert not app.window.patients.record.resume.isVisible()
    app.open_listed_result()
    assert app.page.step is Step.RESULT


def test_a_visit_ends_after_this_goal_and_the_question_stops_the_sound(app, monkeypatch):
    begin(app, "sharp", "quiet")
    app.drain()
    app.player.held = True
    app.click(app.booth.listen[0])
    app.until(app.player.playing.is_set)

    def confirm(*_):
        app.until(lambda: not app.player.playing.is_set())
        return True

    monkeypatch.setattr(dialogs, "confirm", confirm)
    app.click(app.page.listen.end_visit)
    app.until(lambda: app.page.listen.goal.text() == "Goal: Sharp or tinny")
    app.player.held = False
    app.finish()
    assert [each.state for each in sessions(app)] == ["finished"]


def test_a_visit_ends_in_the_rest_with_the_result_so_far(app, agree):
    begin(app, "sharp", "quiet", "music")
    first = app.view.stored.id
    app.finish_goal()
    app.click(app.page.listen.end_visit)
    app.until(app.page.result.summary.isVisible)
    assert app.page.result.report.stored.id == first
    assert [each.state for each in sessions(app)] == ["finished", "abandoned"]
    with pytest.raises(InputError, match="abandoned"):
        Runner.reopen(app.store, first, app.player)


def test_only_the_goals_that_ran_beside_the_plots_are_not_blind(app):
    begin(app, "sharp", "boomy", "quiet", beside=True)
    app.finish_goal()
    app.accept_level()
    app.finish_goal()
    app.click(app.page.listen.pause)
    app.tick(app.page.side_by_side)
    app.click(app.page.listen.go_on)
    app.accept_level()
    assert app.booth.isWindow()
    assert [bool(each.logged(ev.Unblinded)) for each in sessions(app)] == [True, True, False]


def test_a_paused_visit_is_offered_on_the_goal_step_without_a_second_introduction(app):
    begin(app, "sharp")
    app.booth.close()
    app.click(app.page.tabs[Step.GOAL])
    app.click(app.page.resume_visit)
    turn = app.view.turn
    app.click(app.page.listen.go_on)
    app.await_answer(turn)
    assert len(sessions(app)) == 1


def test_a_goal_that_cannot_run_says_why_and_nothing_is_stored(app):
    app.reach_goal_step()
    app.queue("sharp", "too-soft")
    rows = app.page.goal.queue.rows
    app.until(rows["too-soft"].refusal.isVisible)
    assert "calibrate" in rows["too-soft"].refusal.text()
    assert not rows["sharp"].refusal.isVisible()
    app.click(app.page.next)
    app.until(lambda: "Soft voices are too soft" in app.window.notice.text())
    assert app.store.summaries() == []
