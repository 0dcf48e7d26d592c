"""Drives the real windows with real clicks and keys."""

from threading import Event

from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLabel, QProgressBar

from tuner.app.running.view import Stage
from tuner.gui.common import theme
from tuner.gui.pages.appointment import Step
from tuner.gui.plots.plot import Plot
from tuner.gui.shell.demo import DemoOffer
from tuner.gui.shell.main_window import MainWindow
from tuner.gui.steps.result.summary import Banner
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Threshold
from tuner.storage.patient import Hearing

THRESHOLDS = {
    Ear.RIGHT: {250: 20, 500: 20, 1000: 25, 2000: 35, 4000: 45, 6000: 50},
    Ear.LEFT: {250: 35, 500: 35, 1000: 40, 2000: 50, 4000: 60, 6000: 65},
}


def pdf_pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def gives_the_check_away(listen):
    """Say whether the Listen step shows a plot, a level or the estimate."""
    telling = (*listen.findChildren(Plot), *listen.findChildren(QProgressBar), listen.now)
    return any(each.isVisible() for each in telling)


class Driver:
    def __init__(self, qtbot, store, player, research=True):
        """Most tests run a custom session, which the Research switch offers."""
        self.qtbot, self.store, self.player = qtbot, store, player
        with theme.styled_afterwards(QApplication.instance()):
            self.window = MainWindow(store, player)
        self.demo = DemoOffer(self.window)
        self.page, self.booth = self.window.patient, self.window.screen_layout.window
        self.window.show()
        if research:
            self.window.research.setChecked(True)

    @property
    def view(self):
        return self.window.controller.view

    @property
    def result_text(self):
        """Every label of the result step. The evidence has its own once it has been shown."""
        self.until(self.page.result.turn.isVisible)
        return "\n".join(label.text() for label in self.page.result.findChildren(QLabel))

    @property
    def listed_outcomes(self):
        """The first patient's outcome, and then each line of the selected patient's last visit."""
        page = self.window.patients
        visit = page.record.visits.topLevelItem(0)
        lines = [visit, *map(visit.child, range(visit.childCount()))]
        return [page.patients.model().index(0, 2).data(), *(each.text(3) for each in lines)]

    @property
    def answer_tones(self):
        """The colours of the summary's banners, from the top."""
        return [each.property("tone") for each in self.page.result.summary.findChildren(Banner)]

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def drain(self):
        """Stop the sound, and wait for all that the workers have been given."""
        for worker in (self.window.controller, self.page.result.reader, self.window.controller):
            done = Event()
            worker.work(lambda _, done=done: done, Event.set)
            self.until(done.is_set)

    def click(self, button):
        self.until(lambda: button.isVisible() and button.isEnabled())
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def type(self, field, text):
        field.clear()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def tick(self, box):
        self.until(box.isVisible)
        self.qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(8, box.height() // 2))

    def choose(self, choices, text):
        self.until(choices.isVisible)
        # If a pick takes a while, Qt takes the next letter for the start of a new search.
        for letter in text:
            self.qtbot.keyClicks(choices, letter)
            if choices.currentText().startswith(text):
                break
        assert choices.currentText().startswith(text)

    def press(self, window, key):
        window.activateWindow()
        self.until(window.isActiveWindow)
        self.qtbot.keyClick(window, key)

    def fill_calibration(self, right, left):
        card = self.window.station.calibration
        self.until(card.isEnabled)
        card.model.select("hda-200")
        card.model.activated.emit(0)
        self.type(card.equipment["system_volume"], "100%")
        for ear, reading in zip(Ear, (right, left), strict=True):
            self.type(card.readings[ear][1000], reading)

    def calibrate(self, right="100", left="100"):
        self.fill_calibration(right, left)
        self.click(self.window.station.calibration.save)
        self.until(self.window.station.saved.remove.isVisible)

    def add_patient(self, code="P-1"):
        self.window.patients.new_patient.code.setText(code)
        self.click(self.window.patients.new_patient.add)

    def type_audiogram(self, thresholds=THRESHOLDS):
        for ear, curve in thresholds.items():
            for frequency_hz, level in curve.items():
                self.type(self.page.audiogram.cells[ear, frequency_hz], str(level))

    def reach_goal_step(self, code="P-1"):
        """The patient has the usual thresholds, as if they had been typed."""
        points = [
            Threshold(ear=ear, frequency_hz=frequency_hz, level_db_hl=level)
            for ear, curve in THRESHOLDS.items()
            for frequency_hz, level in curve.items()
        ]
        hearing = Hearing(audiogram=Audiogram(thresholds=points))
        self.open_goals(self.store.add_patient(code, hearing))

    def reach_first_pair(self):
        self.reach_goal_step()
        self.click(self.page.next)
        self.accept_level()

    def open_listed(self, code):
        """Click "Open" on the patient's line."""
        listed = self.window.patients.patients
        cell = listed.model().index(listed.codes.index(code), listed.model().columnCount() - 1)
        place = listed.visualRect(cell).center()
        self.qtbot.mouseClick(listed.viewport(), Qt.MouseButton.LeftButton, pos=place)

    def open_listed_result(self):
        self.click(self.window.patients.record.show_result)
        self.until(self.page.result.summary.isVisible)

    def open_goals(self, patient):
        self.window.open_patient(patient, Step.GOAL)

    def queue(self, *goals):
        for name in goals:
            self.click(self.page.goal.toggles.buttons[name])

    def finish_goal(self):
        """Without the blind check, and as far as the rest that follows."""
        finished = self.view.stored.id
        for _ in range(2):
            self.window.controller.finish()
        self.until(lambda: self.view.stored.id != finished)
        self.drain()

    def export(self, name, path, pick_file):
        pick_file(path)
        result = self.page.result.saving
        self.until(result.isVisible)
        self.click(result.pdf) if name == "pdf" else result.exports[name].trigger()
        self.until(lambda: result.saved.text() == f"Saved {path.name}")

    def finish(self):
        """Without the blind check."""
        for _ in range(2):
            self.window.controller.finish()
        self.until(self.page.result.summary.isVisible)
        self.booth.close()

    def accept_level(self):
        self.click(self.booth.ready)
        self.click(self.booth.comfortable)
        self.await_answer()

    def await_answer(self, after_turn=0):
        self.until(
            lambda: (
                self.view.stage is Stage.DONE
                or (self.view.turn > after_turn and self.view.may_answer and not self.view.busy)
            )
        )

    def answer(self, preferred):
        turn = self.view.turn
        self.click(
            self.booth.answers.tie if preferred is None else self.booth.answers.prefer[preferred]
        )
        self.await_answer(turn)

    def refuse_start(self):
        """Press "Too loud" on the start of a calibrated session, and come back to the plots."""
        self.click(self.booth.ready)
        self.until(lambda: self.view.may_accept_level and not self.view.busy)
        self.click(self.booth.too_loud)
        self.until(lambda: self.view.stage is Stage.PAUSED and not self.view.busy)
        if self.booth.isWindow():
            self.booth.close()

    def confirm_result(self):
        """Prefer the lower of each pair, and then the result in its blind check."""
        self.prefer_lower(6)
        if not self.view.session.checking:
            turn = self.view.turn
            self.window.controller.finish()
            self.await_answer(turn)
        while self.view.stage is not Stage.DONE:
            self.answer(self.view.session.pending.expected)
        self.booth.close()
        self.until(self.page.result.summary.isVisible)

    def choose_goal_to_try(self, title):
        """By the arrow keys, since Qt would join two titles typed in quick succession."""
        goals = self.page.result.goals
        steps = goals.findText(title) - goals.currentIndex()
        for _ in range(abs(steps)):
            self.qtbot.keyClick(goals, Qt.Key.Key_Down if steps > 0 else Qt.Key.Key_Up)
        assert goals.currentText() == title
        self.drain()

    def prefer_lower(self, times):
        """Give this many answers, or fewer if the learning ends first."""
        for _ in range(times):
            if self.view.session.checking or self.view.stage is Stage.DONE:
                return
            first, second = (sum(each.values()) for each in self.view.session.pending.options)
            self.answer(int(second < first))
