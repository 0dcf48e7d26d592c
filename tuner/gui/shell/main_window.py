"""The audiologist's window."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from tuner.app.population import clinic
from tuner.app.running.view import SessionView, Stage
from tuner.app.station.connection import UnconfirmedError
from tuner.app.station.settings import Station
from tuner.audio.playback.player import Player
from tuner.gui.common import dialogs
from tuner.gui.common.background import Background
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Label, Notice, Pages, column, row
from tuner.gui.pages.appointment import AppointmentPage, Step
from tuner.gui.pages.library import LibraryPage
from tuner.gui.pages.patients.page import PatientsPage
from tuner.gui.pages.population import PopulationPage
from tuner.gui.pages.station.page import StationPage
from tuner.gui.patient.screen_layout import ScreenLayout
from tuner.storage.patient import Patient
from tuner.storage.store import Store


class MainWindow(QWidget):
    closed = Signal()

    def __init__(self, store: Store, player: Player) -> None:
        super().__init__(windowTitle="Tuner")
        self._store = store
        self.controller = SessionController(store, player)
        self.background = Background()
        self.notice = Notice()
        self.patients = PatientsPage(store, self.notice)
        self.patient = AppointmentPage(store, self.controller, self.notice)
        self.population = PopulationPage(store, self.background, self.notice)
        self.library = LibraryPage(store, self.controller, self._patient_if_open, self.notice)
        self.station = StationPage(self.controller, self.notice)

        titles = {
            self.patients: "Patients",
            self.patient: "Appointment",
            self.population: "Population",
            self.library: "Library",
            self.station: "Station",
        }
        self.tabs = {
            page: Button(title, partial(self._show_page, page), "tab", f"Ctrl+{number}")
            for number, (page, title) in enumerate(titles.items(), start=1)
        }
        self.tabs[self.patient].hide()
        self._pages = Pages(*self.tabs)
        self._sidebar = QFrame()
        self._sidebar.setProperty("role", "sidebar")
        self._sidebar.setFixedWidth(150)
        self.menu = column(Label("Tuner", "title"), *self.tabs.values(), None, margin=14, spacing=4)
        self.research = QCheckBox("Research")
        self.research.setToolTip("Offer devices, recording sets and custom sessions")
        self.menu.addWidget(self.research)
        self._sidebar.setLayout(self.menu)
        content = column(self.notice, (self._pages, 1), margin=14)
        whole = row(self._sidebar, (content, 1), spacing=0)
        self.setLayout(whole)
        self.screen_layout = ScreenLayout(self.controller, self, whole)
        self.resize(1280, 700)

        escape = QShortcut(QKeySequence(Qt.Key.Key_Escape), self)
        escape.setContext(Qt.ShortcutContext.ApplicationShortcut)
        escape.activated.connect(self.controller.silence)
        self.patients.opened.connect(self.open_patient)
        self.patients.record.resumed.connect(self._resume)
        self.patients.record.result_opened.connect(self._open_result)
        self.patients.records_changed.connect(self._close_patient)
        self.patients.welcome.station_asked.connect(self.tabs[self.station].click)
        self.patient.side_by_side.toggled.connect(self.controller.set_side_by_side)
        self.controller.changed.connect(self._follow)
        self.controller.failed.connect(self.notice.say)
        self.controller.unconfirmed.connect(self._confirm_output)
        self.background.failed.connect(self.notice.say)
        self.patients.records_changed.connect(self._refit)
        self.patient.current.consent_changed.connect(self._refit)
        self.patient.current.screen_changed.connect(self._size_patients_text)
        self.research.toggled.connect(self.patient.goal.show_research)
        self.research.toggled.connect(self.library.show_research)
        self.research.clicked.connect(self._remember_research)
        self._show_page(self.patients)
        with self.notice.catching():
            self.research.setChecked(Station.load(store.folder).research)

    def open_patient(self, patient: Patient, step: Step | None = None) -> None:
        if (view := self.controller.view) and view.stored.patient != patient.code:
            self._close_patient()
        self.patient.open(patient, step)
        self.tabs[self.patient].show()
        self._show_page(self.patient)
        if self.patient.step is Step.AUDIOGRAM:
            self.patient.audiogram.setFocus()

    def interrupt(self) -> None:
        """Pause whatever is under way, and show the audiologist's window."""
        self.patient.cancel_preparing()
        self.screen_layout.come_back()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.patient.result.notes.save()
        self.controller.close()
        self.background.close()
        self.patient.result.reader.close()
        self.patients.judge.close()
        self.screen_layout.close()
        self.closed.emit()

    def _confirm_output(self, error: UnconfirmedError, again: Callable[[], None]) -> None:
        in_session = self.patient.isVisible() and self.patient.step is Step.LISTEN
        self.screen_layout.window.hide()
        if not _ask_to_confirm(self, error):
            self.notice.say(f"{error}.")
            return
        self.notice.say("")
        self.controller.work(lambda _: self.controller.audio_output.confirm(error.connection))
        # A session is only resumed. Repeating an action such as Finish could skip a stage.
        if in_session:
            self.controller.go_on()
        else:
            again()

    def _remember_research(self, shown: bool) -> None:
        with self.notice.catching():
            self.controller.audio_output.change_station(lambda now: now.changed(research=shown))

    def _size_patients_text(self) -> None:
        self.screen_layout.window.set_text_size(self.patient.current.patient.screen.text_size)

    def _refit(self) -> None:
        self.background.work(partial(clinic.refit, self._store))

    def _patient_if_open(self) -> Patient | None:
        return None if self.tabs[self.patient].isHidden() else self.patient.current.patient

    def _close_patient(self) -> None:
        self.controller.forget()
        self.screen_layout.window.hide()
        self.tabs[self.patient].hide()

    def _resume(self, patient: Patient, session_id: str) -> None:
        self.open_patient(patient, Step.AUDIOGRAM)
        self.patient.resume(session_id)

    def _open_result(self, patient: Patient, session_id: str) -> None:
        self.open_patient(patient, Step.AUDIOGRAM)
        self.patient.show_result(session_id)

    def _show_page(self, page: QWidget) -> None:
        self.controller.silence()
        self.notice.say("")
        if page is not self.patient:
            self.screen_layout.leave_appointment()
        self._pages.setCurrentWidget(page)
        for each, tab in self.tabs.items():
            tab.setChecked(each is page)

    def _follow(self, view: SessionView) -> None:
        self._sidebar.setVisible(not self.controller.running)
        if self.controller.running:
            self.notice.say("")
            self.background.silence()
        elif view.stage is Stage.DONE:
            self.notice.say("")
            self._refit()


def _ask_to_confirm(parent: QWidget, unconfirmed: UnconfirmedError) -> bool:
    """Ask for what Tuner cannot see: the earphones and the system volume."""
    made, route = unconfirmed.calibration, unconfirmed.connection.route
    paragraphs = [
        f"The calibration of {made.date} was made with:",
        f"Earphones: {made.earphone}\nSystem volume: {made.system_volume}",
        "If either is different now, every level is wrong, and so is the patient’s limit.",
        f"The sound now goes to {route}. Calibrate again, and Tuner will watch the volume for you."
        if route
        else "Tuner cannot see them on this output, so it asks before each patient.",
    ]
    heading = "Are the earphones and the volume as calibrated?"
    return dialogs.confirm(parent, heading, "\n\n".join(paragraphs), "Yes, both are the same")
