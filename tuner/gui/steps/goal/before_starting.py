"""What to settle about this patient before any visit, whatever its goals."""

from PySide6.QtWidgets import QLineEdit

from tuner.app.library.languages import Languages
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.settings import Station
from tuner.gui.common.consent_box import ConsentBox
from tuner.gui.common.fields import form
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Bullets, Card, Label, Notice, Scroll, column, panel
from tuner.gui.patient.screen_layout import describe_own_window
from tuner.gui.steps.goal.screen_needs import ScreenNeedsForm
from tuner.hearing.audiology.cautions import cautions
from tuner.hearing.audiology.prescriptions import RULES
from tuner.storage.patient import Hearing

_REMINDERS = (
    "Take the patient’s hearing aids out, and put the earphones on.",
    "Turn off the system’s sound enhancements.",
    "Escape silences the sound at any time.",
)


class BeforeStarting(Card):
    def __init__(
        self, languages: Languages, current: OpenPatient, audio_output: AudioOutput, notice: Notice
    ) -> None:
        super().__init__()
        self._current, self._audio_output, self._notice = current, audio_output, notice
        self.cautions, self._reminders = Label(role="warning", wrap=True), Bullets()
        self.needs = ScreenNeedsForm(languages, current, notice)
        self.clinician = QLineEdit(maxLength=60, placeholderText="Optional: for the report")
        self.clinician.setAccessibleName("Clinician")
        self.consent = ConsentBox()
        notes = Scroll()
        notes.setWidget(panel(column(self.cautions, self._reminders, None)))
        self.add(Label("Before you start", "heading"), (notes, 1), self.needs, form(self.clinician))
        self.add(self.consent)
        self.clinician.editingFinished.connect(self._remember_clinician)
        self.consent.clicked.connect(self._set_consent)

    def show_patient(self) -> None:
        hearing = self._current.hearing
        self.cautions.setText("\n\n".join(cautions(hearing.audiogram)))
        self.cautions.setVisible(bool(self.cautions.text()))
        self._reminders.list_out([_starting_fit(hearing), *_REMINDERS, describe_own_window()])
        self.consent.setChecked(self._current.patient.consents)
        self.needs.show_patient()
        self.clinician.setText(Station.load(self._audio_output.folder).clinician)

    def _remember_clinician(self) -> None:
        name = self.clinician.text().strip()
        with self._notice.catching():
            self._audio_output.change_station(lambda now: now.changed(clinician=name))

    def _set_consent(self, consents: bool) -> None:
        with self._notice.catching():
            self._current.set_consent(consents)
        self.consent.setChecked(self._current.patient.consents)


def _starting_fit(hearing: Hearing) -> str:
    sources = {
        "the present gains": bool(hearing.present_gains),
        RULES[hearing.rule].label: hearing.is_prescribed,
    }
    return f"The starting fit is from {' and '.join(name for name in sources if sources[name])}."
