"""What to settle about this patient before any visit, whatever its goals."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from tuner.app.library.wording import Languages
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.settings import Station
from tuner.gui.common.fields import Choices, ConsentBox, form
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Card, Label, Notice, column, panel, row
from tuner.gui.patient.screen_layout import describe_own_window
from tuner.hearing.audiology.cautions import cautions
from tuner.storage.patient import TextSize

_REMINDER = "Hearing aids out, earphones on, system sound enhancements off. Escape stops the sound."
_FIVE, _THREE = "five", "three"


class BeforeStarting(Card):
    def __init__(
        self, languages: Languages, current: OpenPatient, audio_output: AudioOutput, notice: Notice
    ) -> None:
        super().__init__()
        self._current, self._audio_output, self._notice = current, audio_output, notice
        self.cautions, self._reminders = Notice(), Label(wrap=True)
        self.needs = ScreenNeedsForm(languages, current, notice)
        self.clinician = QLineEdit(maxLength=60, placeholderText="Optional: for the report")
        self.clinician.setAccessibleName("Clinician")
        self.consent = ConsentBox()
        self.add(self.cautions, self._reminders, self.needs, form(self.clinician), self.consent)
        self.clinician.editingFinished.connect(self._remember_clinician)
        self.consent.clicked.connect(self._set_consent)

    def show_patient(self) -> None:
        self.cautions.say(" ".join(cautions(self._current.hearing.audiogram)))
        self._reminders.setText(f"{_REMINDER} {describe_own_window()}")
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


class ScreenNeedsForm(QWidget):
    """Sets up the patient's window. Each choice is stored on their record at once."""

    changed = Signal()

    def __init__(self, languages: Languages, current: OpenPatient, notice: Notice) -> None:
        super().__init__()
        self._languages, self._current, self._notice = languages, current, notice
        self.language = Choices("Language", {}, lambda name: self._change(language=name))
        self.answers = Choices(
            "Answers",
            {_FIVE: "Five answers", _THREE: "Three answers"},
            lambda count: self._change(graded=count == _FIVE),
        )
        self.text_size = Choices(
            "Text size",
            {size: f"{size.title()} text" for size in TextSize},
            lambda size: self._change(text_size=size),
        )
        self.caution = Notice("caption")
        choices = (self.language, self.answers, self.text_size)
        window = panel(row(*(each.shrinkable() for each in choices), spacing=6))
        window.setAccessibleName("Patient’s window")
        self.setLayout(column(form(window), self.caution, spacing=4))

    def show_patient(self) -> None:
        needs, offered = self._current.patient.screen, self._languages.by_name()
        self.language.offer({name: each.title for name, each in offered.items()})
        self.language.select(self._languages.resolve(needs.language))
        self.answers.select(_FIVE if needs.graded else _THREE)
        self.text_size.select(needs.text_size)
        language = offered[self.language.key]
        self.caution.say(language.caution and f"{language.title}: {language.caution}.")

    def _change(self, **needs: object) -> None:
        with self._notice.catching():
            self._current.change_screen(**needs)
            self.show_patient()
            self.changed.emit()
