"""An empty store leads to calibrating, to a first patient or to the demo."""

import subprocess
import sys

from PySide6.QtCore import Qt

from tuner.audio.playback.player import SilentPlayer
from tuner.gui.pages.appointment import Step
from tuner.gui.shell.demo import Demo
from tuner.hearing.audiology.audiogram import Ear


def test_the_window_opens_without_the_libraries_that_are_slow_to_import():
    code = "import sys, tuner.cli.main, tuner.gui.shell.application; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "PySide6" in loaded
    assert not {"scipy", "matplotlib", "ftfy", "openpyxl", "keyring"} & set(loaded)


def test_the_welcome_leads_to_the_station_and_then_to_a_first_patient(app):
    page = app.window.patients
    assert not page.patients.isVisible()
    app.click(page.welcome.calibrate)
    app.calibrate()
    app.click(app.window.tabs[app.window.patients])
    assert page.welcome.calibration.text().startswith("Done")

    app.add_patient()
    assert app.page.step is Step.AUDIOGRAM
    assert app.window.focusWidget() is app.page.audiogram.cells[Ear.RIGHT, 250]
    app.click(app.window.tabs[app.window.patients])
    assert (page.welcome.isVisible(), page.patients.codes) == (False, ["P-1"])


def test_the_demo_leaves_the_records_and_the_earphones_alone_and_escape_stops_it(
    app, store, monkeypatch
):
    silenced, play = [], SilentPlayer.play
    monkeypatch.setattr(SilentPlayer, "play", lambda *a: silenced.append(a) or play(*a))
    app.player.held = True
    files = {path: path.read_bytes() for path in store.folder.iterdir() if path.is_file()}
    app.click(app.window.patients.welcome.demo)
    window = app.demo.window
    tour, scratch = window.findChild(Demo), window.controller.audio_output.folder
    assert (window.isVisible(), app.window.isVisible()) == (True, False)

    window.tabs[window.patient].click()
    window.research.setChecked(True)
    window.patient.go_to(Step.GOAL)
    app.click(window.patient.goal.custom.preview)
    app.until(lambda: silenced or app.player.sounds)
    with app.qtbot.waitSignal(window.controller.silenced):
        app.press(window, Qt.Key.Key_Escape)

    app.click(tour.leave)
    assert app.window.patients.welcome.isVisible()
    assert (app.player.sounds, store.codes(), scratch.exists()) == ([], [], False)
    assert {path: path.read_bytes() for path in files} == files


def test_the_demo_can_be_left_while_it_prepares_a_session(app):
    app.click(app.window.patients.welcome.demo)
    window = app.demo.window
    window.tabs[window.patient].click()
    window.research.setChecked(True)
    window.patient.go_to(Step.GOAL)
    window.patient.next.click()
    assert window.patient.cancel.isVisible()
    window.close()
    assert (app.window.isVisible(), app.demo.window) == (True, None)
