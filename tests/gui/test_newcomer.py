"""What someone new to the app relies on: few clicks, the keyboard, names, Cancel and mishaps."""

from threading import Event

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QApplication, QWidget

from tuner.app import planning
from tuner.app.running.view import Stage
from tuner.gui.common import dialogs
from tuner.gui.pages.appointment import Step
from tuner.gui.shell.error_handler import error_handler
from tuner.session import protocol


def test_the_audiologist_reaches_the_first_pair_in_seven_clicks_even_without_a_calibration(
    app, pick_file, audiograms
):
    pick_file(audiograms / "by-ear.csv")
    app.qtbot.keyClicks(app.window.focusWidget(), "P-1")
    page, in_the_file_dialog = app.page, 2
    buttons = [app.window.patients.new_patient.add, page.audiogram.open_file, *[page.next] * 3]
    for button in [*buttons, app.booth.ready, app.booth.comfortable]:
        app.click(button)
    app.await_answer()
    assert len(buttons) + in_the_file_dialog <= 7
    assert app.view.session.heard


@pytest.mark.styled
def test_from_audiogram_to_pdf_by_keyboard_alone(app, pick_file, audiograms, tmp_path):
    def keys(window, *sequences):
        window.activateWindow()
        app.until(window.isActiveWindow)
        for each in sequences:
            app.qtbot.keySequence(window.focusWidget() or window, each)

    pick_file(audiograms / "by-ear.csv")
    keys(app.window, "P", "Return", "Ctrl+O")
    app.until(lambda: app.page.current.hearing.audiogram.thresholds)
    keys(app.window, *["Ctrl+Return"] * 3)
    app.until(app.booth.ready.isVisible)
    keys(app.booth, "Return")
    app.until(lambda: app.view.may_accept_level)
    keys(app.booth, "5")
    app.await_answer()
    for key in "123":
        turn = app.view.turn
        keys(app.booth, key)
        app.await_answer(turn)
    assert [each.choice for each in app.view.session.answered_trials] == [0, None, 1]
    app.finish()
    pick_file(tmp_path / "out.pdf")
    keys(app.window, "Ctrl+S")
    app.until((tmp_path / "out.pdf").exists)


def test_every_control_has_an_accessible_name(app):
    app.reach_first_pair()
    app.finish()
    controls = [
        each
        for window in (app.window, app.booth)
        for each in window.findChildren(QWidget)
        if each.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not each.focusProxy()
        and each.window() is window
    ]
    assert len(controls) > 100
    names = {
        c: QAccessible.queryAccessibleInterface(c).text(QAccessible.Text.Name) for c in controls
    }
    assert [(each, each.parent()) for each, name in names.items() if not name] == []


def test_a_session_cancelled_while_it_is_prepared_never_sounds(app, monkeypatch):
    app.reach_goal_step()
    release, beginning = Event(), planning.beginning
    monkeypatch.setattr(planning, "beginning", lambda *a: release.wait(30) and beginning(*a))
    app.click(app.page.next)
    app.click(app.page.cancel)
    release.set()
    app.drain()
    assert (app.page.step, app.view, app.player.sounds) == (Step.GOAL, None, [])


def test_a_bug_pauses_tells_and_logs_no_patient_data_and_the_session_goes_on(app, monkeypatch):
    told = []

    def dismiss():
        if dialog := QApplication.activeModalWidget():
            told.append(dialog.accessibleName())
            dialog.accept()

    def fail(*_):
        raise KeyError(app.view.stored.patient)

    QTimer(app.window, interval=5, timeout=dismiss).start()
    app.reach_first_pair()
    with error_handler(app.window, app.store.folder), monkeypatch.context() as patch:
        patch.setattr(protocol, "next_step", fail)
        app.click(app.booth.answers.prefer[0])
        app.until(lambda: told)
    assert (told, app.view.stage) == (["Something went wrong inside Tuner"], Stage.PAUSED)
    log = (app.store.folder / "tuner.log").read_text()
    assert ("KeyError" in log, "in fail" in log, "P-1" in log) == (True, True, False)

    turn = app.view.turn
    app.click(app.page.listen.go_on)
    app.await_answer(turn)
    assert len(app.view.session.answered_trials) == 1


def test_a_fault_in_showing_the_silence_is_told_once(app, monkeypatch):
    told, faults = [], []

    def fail():
        faults.append(True)
        if len(faults) < 20:
            raise KeyError

    monkeypatch.setattr(dialogs, "tell", lambda *_: told.append(True))
    app.window.controller.silenced.connect(fail)
    with error_handler(app.window, app.store.folder):
        app.window.controller.silence()
    app.window.controller.silenced.disconnect(fail)
    assert (len(told), len(faults) < 5) == (1, True)
