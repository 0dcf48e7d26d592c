"""What the audiologist sees while the patient listens."""

import pytest
from PySide6.QtWidgets import QLabel

from tests.app.helpers import calibrate
from tests.gui.driving import gives_the_check_away
from tests.gui.test_own_things import SIX_BANDS, add
from tuner.app.running.view import Stage


def shown(app):
    return [each.text() for each in app.page.listen.findChildren(QLabel) if each.isVisible()]


def begin_side_by_side(app):
    app.tick(app.page.side_by_side)
    app.click(app.page.next)
    app.accept_level()


def test_the_chart_shows_the_best_change_and_the_rest_is_in_a_clinicians_words(app):
    calibrate(app.store, "test output")
    app.reach_goal_step()
    begin_side_by_side(app)
    app.prefer_lower(3)
    chart, session = app.page.listen.plots[0].plot.chart, app.view.session
    assert len(chart.key) == len(chart.areas) == len(chart.curves) - 1 <= 2
    start, best = (fit.tables["left"].at(65) for fit in (session.delivery.start, session.best_fit))
    assert abs(best - start).max() > 1
    assert abs(chart.key[-1].y - (best - start)).max() <= 0.5
    assert {"Under 1% of the weekly allowance", "Simulated listeners only"} <= set(shown(app))
    assert "committee" not in " ".join(shown(app))


@pytest.mark.styled
def test_the_blind_check_looks_the_same_whichever_side_wins(app):
    calibrate(app.store, "test output")
    app.reach_goal_step()
    begin_side_by_side(app)
    assert gives_the_check_away(app.page.listen)
    app.prefer_lower(8)
    app.click(app.page.listen.finish)
    app.until(lambda: app.view.session.checking and app.view.may_answer and not app.view.busy)

    pictures = []
    for side in (0, 1):
        app.answer(side)
        assert not gives_the_check_away(app.page.listen)
        pictures.append(shown(app))
        turn = app.view.turn
        app.click(app.page.listen.check.undo)
        app.await_answer(turn)
    assert pictures[0] == pictures[1]


@pytest.mark.styled
def test_six_controls_fit_a_small_screen_beside_the_patient(app, pick_file, tmp_path):
    calibrate(app.store, "test output")
    (file := tmp_path / "six.toml").write_text(SIX_BANDS, "utf-8")
    add(app, app.window.library.add_device, file, pick_file)
    app.click(app.window.tabs[app.window.patients])
    app.reach_goal_step()
    app.choose(app.page.goal.custom.subject, "Six")
    begin_side_by_side(app)
    app.window.resize(1366, 730)
    app.drain()
    assert app.window.size().toTuple() == (1366, 730)
    for label in app.page.listen.now.findChildren(QLabel):
        assert not label.isVisible() or label.height() >= label.heightForWidth(label.width())


@pytest.mark.styled
def test_the_offer_of_a_softer_start_fits_a_small_screen_beside_the_patient(app):
    calibrate(app.store, "test output")
    app.reach_goal_step()
    app.tick(app.page.side_by_side)
    app.click(app.page.next)
    app.refuse_start()
    app.window.resize(1366, 730)
    app.drain()
    assert app.page.listen.softer.isVisible()
    assert app.booth.isVisible()
    assert app.window.size().toTuple() == (1366, 730)


def test_the_patients_panel_stays_with_the_appointment(app):
    calibrate(app.store, "test output")
    app.reach_goal_step()
    begin_side_by_side(app)
    app.click(app.page.listen.pause)
    app.click(app.window.tabs[app.window.patients])
    app.drain()
    assert not app.booth.isVisible()
    app.click(app.window.tabs[app.window.patient])
    app.click(app.page.listen.go_on)
    app.until(app.booth.isVisible)


def test_saying_ready_twice_does_not_silence_the_level_search(app):
    app.reach_goal_step()
    app.click(app.page.next)
    app.until(lambda: app.booth.ready.isVisible() and not app.view.busy)
    app.booth.ready.clicked.emit()
    app.booth.ready.clicked.emit()
    app.until(lambda: app.view.stage is Stage.LEVEL and (app.view.level_dbfs or not app.view.busy))
    assert app.view.level_dbfs
