"""The ways to begin: adding a patient, and the welcome of a clinic that has none."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from tuner.app.station.settings import Station
from tuner.errors import InputError
from tuner.gui.common.widgets import Button, Card, Label, Notice, Part, column, panel, row
from tuner.storage.patient import LONGEST_CODE

_WIDTH = 760
_PURPOSE = (
    "Tuner plays a patient pairs of sounds through a simulated hearing aid, finds the setting that "
    "they prefer, checks it blind, and tells you what to change."
)
_CALIBRATE = (
    "You need a sound level meter and a coupler. Without a calibration the patient sets the level "
    "by ear, which suits only mild and moderate losses."
)
_CALIBRATED = "Done. The Station page has the readings, and can verify them."
_LOCK = "Without a passphrase, anyone who can copy Tuner’s files can read the records."
_LOCKED = "Done. The records, and backups from now on, open only with the passphrase."
_ADD = "You then enter the audiogram, check the starting fit, and say what the visit is for."
_DEMO = (
    "A simulated listener goes through a whole visit. It plays no sound, and it uses records of "
    "its own, which are thrown away."
)


class NewPatientForm(QWidget):
    def __init__(self, add: Callable[[str], None], notice: Notice) -> None:
        super().__init__()
        self._add, self._notice = add, notice
        self.code = QLineEdit(
            maxLength=LONGEST_CODE, placeholderText="New patient’s code, never a name"
        )
        self.code.setAccessibleName("New patient’s code")
        self.add = Button("Add patient", self._submit, "primary")
        self.setLayout(row((self.code, 1), self.add))
        self.code.returnPressed.connect(self._submit)

    def _submit(self) -> None:
        with self._notice.catching():
            self._add(self.code.text())
            self.code.clear()


class Welcome(QWidget):
    station_asked = Signal()
    passphrase_asked = Signal()
    demo_asked = Signal()

    def __init__(self, new_patient: NewPatientForm, station_folder: Path) -> None:
        super().__init__()
        self._station_folder = station_folder
        self.new_patient = new_patient
        self.calibration = _paragraph(_CALIBRATE)
        self.calibrate = Button("Open the Station", self.station_asked.emit)
        self.privacy = _paragraph(_LOCK)
        self.lock = Button("Set a passphrase…", self.passphrase_asked.emit)
        self.demo = Button("Watch the demo", self.demo_asked.emit)
        ways = panel(
            column(
                Label("Welcome to Tuner", "title"),
                Label(_PURPOSE, wrap=True),
                _way("1. Calibrate the earphones", row((self.calibration, 1), self.calibrate)),
                _way("2. Lock the records", row((self.privacy, 1), self.lock)),
                _way("3. Add your first patient", column(_paragraph(_ADD), new_patient)),
                _way("Or see how it works first", row((_paragraph(_DEMO), 1), self.demo)),
                spacing=14,
            )
        )
        ways.setMaximumWidth(_WIDTH)
        self.setLayout(column(None, row(None, (ways, 100), None), None, None))

    def show_lock(self, locked: bool) -> None:
        self.privacy.setText(_LOCKED if locked else _LOCK)
        self.lock.setVisible(not locked)

    def showEvent(self, event: QShowEvent) -> None:
        with suppress(InputError):  # The Station page names the fault.
            calibrated = bool(Station.load(self._station_folder).calibrations)
            self.calibration.setText(_CALIBRATED if calibrated else _CALIBRATE)


def _way(heading: str, body: Part) -> Card:
    return Card(column(Label(heading, "heading"), body, margin=6, spacing=8))


def _paragraph(text: str) -> Label:
    return Label(text, "muted", wrap=True)
