"""What the audiologist sees of "Too loud", and can do about it."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QPushButton

from tests.app.helpers import calibrate, loudest_db_spl
from tests.reports.visits import LOSS
from tuner.app.running.view import Stage
from tuner.gui.common import theme
from tuner.gui.pages.appointment import Step
from tuner.gui.steps.result.summary import Banner


@pytest.fixture
def begun(app):
    """A calibrated session is at its introduction, and dialogs are agreed to."""

    def agree():
        if dialog := QApplication.activeModalWidget():
            dialog.accept()

    QTimer(app.window, interval=5, timeout=agree).start()
    calibrate(app.store, "test output")
    app.reach_goal_step()
    app.click(app.page.next)
    return app


def primary_buttons(app):
    buttons = app.window.findChildren(QPushButton)
    return [b.text() for b in buttons if b.isVisible() and b.property("role") == "primary"]


def test_a_press_on_a_pair_spares_the_start_and_can_be_reversed(begun):
    app, step = begun, begun.page.listen
    app.accept_level()
    assert step.limit.text().endswith("Limit 100 dB SPL")
    app.click(app.booth.too_loud)
    app.until(step.press.isVisible)
    app.drain()
    assert "ruled that sound out" in step.press.text()
    assert (app.view.stage, step.softer.isVisible()) == (Stage.PAIRS, False)
    app.click(step.reverse)
    app.until(lambda: not step.press.isVisible())
    assert step.limit.text().endswith("Limit 100 dB SPL")
    assert primary_buttons(app) == ["Continue"]


def test_the_start_is_heard_first_and_a_softer_one_leads_to_a_result_that_says_how_much(begun):
    app, booth, sounds = begun, begun.booth, begun.player.sounds
    app.click(booth.ready)
    app.until(lambda: app.view.may_accept_level and not app.view.busy)
    assert not any(each.isVisible() for each in (*booth.listen, booth.softer, booth.louder))
    app.click(booth.again)
    app.until(lambda: len(sounds) == 2 and not app.view.busy)
    refused_db_spl = loudest_db_spl([sounds[-1].samples])

    app.click(booth.too_loud)
    app.until(lambda: app.view.stage is Stage.PAUSED and not app.view.busy)
    assert "call the audiologist" in booth.question.text()
    booth.close()
    assert primary_buttons(app) == ["3 dB softer, and go on"]
    app.click(app.page.listen.softer)
    app.until(lambda: app.view.may_accept_level and not app.view.busy)
    assert len(sounds) == 3
    assert all(loudest_db_spl([sounds[-1].samples]) < refused_db_spl - 1)

    app.click(booth.comfortable)
    app.drain()
    app.finish()
    assert "was set up to 3 dB lower" in app.result_text
    assert "cannot say by how much" not in app.result_text
    assert {db.min() for db in app.page.result.report.description.changes_db.values()} == {-3}


def test_a_softer_start_leaves_pairs_to_compare(app):
    calibrate(app.store, "test output")
    app.window.open_patient(app.store.add_patient("P-1", LOSS))
    app.queue("sharp")
    app.click(app.page.next)
    app.refuse_start()
    app.click(app.page.listen.softer)
    app.click(app.booth.comfortable)
    app.drain()
    assert (app.view.stage, app.view.problem) == (Stage.PAIRS, "")


@pytest.mark.styled
def test_the_verdict_is_red_and_the_limit_is_kept_until_it_is_cleared(begun):
    app = begun
    app.refuse_start()
    app.finish()
    red, *others = app.page.result.summary.findChildren(Banner)
    assert "The starting fit is too loud" in app.result_text
    assert "No change to make" not in app.result_text
    assert red.grab().toImage().pixelColor(4, red.height() // 2) == theme.current().harm
    assert {each.property("tone") for each in others} <= {"doubt"}

    app.click(app.page.tabs[Step.GOAL])
    levels = app.page.goal.levels
    app.until(levels.clear.isVisible)
    assert "limits this patient to" in levels.too_loud.text()
    app.click(levels.clear)
    app.until(lambda: "100 dB SPL" in levels.facts.text())
    assert not levels.clear.isVisible()
