"""Makes the pictures in docs/images from the real windows, with a simulated listener.

Run: QT_QPA_PLATFORM=offscreen uv run python scripts/screenshots.py
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from tuner.app.running.view import Stage
from tuner.audio.playback.player import SilentPlayer
from tuner.gui.common import theme
from tuner.gui.pages.appointment import Step
from tuner.gui.shell.demo import GOALS, demo_patient
from tuner.gui.shell.main_window import MainWindow
from tuner.simulation.demo_clinic import open_demo_clinic
from tuner.simulation.patients import SimulatedPatient, nominal_connection
from tuner.storage.store import Store

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZE = (1366, 740)
PICTURED_PAIR = 9
SETTLING_TURNS = 60
"""A page needs several turns of the event loop to take in late results and lay them out."""


def save(window: QWidget, name: str, busy: Callable[[], bool] = lambda: False) -> None:
    window.showNormal()
    window.resize(*SIZE)
    for _ in range(SETTLING_TURNS):
        wait()
        while busy():
            wait()
    window.grab().save(str(IMAGES / f"{name}.png"))


def wait() -> None:
    time.sleep(0.005)
    QApplication.processEvents()


def listen_until(window: MainWindow, patient: SimulatedPatient, done: Callable[[], bool]) -> None:
    seen = None
    while not (window.controller.view and done()):
        view = window.controller.view
        if view and view is not seen and (action := patient.reaction(seen := view)):
            window.controller.respond(action)
        wait()


def picture_an_empty_clinic() -> None:
    with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch)) as store:
        window = MainWindow(store, SilentPlayer())
        save(window, "welcome")
        window.close()


def picture_a_visit() -> None:
    patient = demo_patient(clip_s=None)
    with tempfile.TemporaryDirectory() as scratch, open_demo_clinic(Path(scratch)) as store:
        nominal_connection().station.save(store.folder)
        window = MainWindow(store, SilentPlayer())
        controller = window.controller
        window.show()
        window.tabs[window.station].click()
        window.station.calibration.per_frequency.setChecked(True)
        save(window, "station")
        window.tabs[window.population].click()
        while "Estimated" not in window.population.savings.evidence.text():
            wait()
        save(window, "population")
        window.open_patient(patient.enrol(store), Step.AUDIOGRAM)
        save(window, "audiogram")
        window.patient.go_to(Step.FIT)
        save(window, "fit")
        window.patient.go_to(Step.GOAL)
        window.patient.goal.toggles.choose(dict.fromkeys(GOALS))
        while "Measuring" in window.patient.goal.levels.facts.text():
            wait()
        save(window, "goal")
        window.patient.start(patient.setup)
        listen_until(
            window,
            patient,
            lambda: (
                controller.view.later_goal
                and len(controller.view.session.answered_trials) == PICTURED_PAIR - 1
                and controller.view.may_answer
            ),
        )
        save(window, "live")
        save(window.screen_layout.window, "patient")
        listen_until(window, patient, lambda: controller.view.stage is Stage.DONE)
        save(window, "result", lambda: not window.patient.result.summary.isVisible())
        window.patient.result.turn.click()
        save(window, "evidence")
        window.patient.result.programmed.click()
        while window.patient.result.programmed.isEnabled():
            wait()
        window.patient.go_to(Step.SUMMARY)
        save(window, "summary", lambda: not window.patient.summary.is_settled)
        window.tabs[window.patients].click()
        window.patients.patients.selectRow(0)
        save(window, "patients", lambda: window.patients.judge.busy)
        window.close()


def main() -> None:
    theme.follow_system(app := QApplication([]))
    IMAGES.mkdir(exist_ok=True)
    picture_an_empty_clinic()
    picture_a_visit()
    app.quit()


if __name__ == "__main__":
    main()
