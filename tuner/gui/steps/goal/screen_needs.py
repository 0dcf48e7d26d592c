"""Chooses the language, the answers and the text size of one patient's window."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tuner.app.library.languages import Languages
from tuner.gui.common.fields import Choices, form
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Label, Notice, column, panel, row
from tuner.storage.patient import TextSize

_FIVE, _THREE = "five", "three"


class ScreenNeedsForm(QWidget):
    """Each choice is stored on the patient's record at once, so it is theirs alone."""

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
        self.caution = Label(role="caption", wrap=True)
        window = panel(row(self.answers.shrinkable(), self.text_size.shrinkable(), spacing=6))
        window.setAccessibleName("Patient’s window")
        self.setLayout(column(form(window, self.language.shrinkable()), self.caution, spacing=4))

    def show_patient(self) -> None:
        needs, offered = self._current.patient.screen, self._languages.by_name()
        self.language.offer({name: each.title for name, each in offered.items()})
        self.language.select(self._languages.resolve(needs.language))
        self.answers.select(_FIVE if needs.graded else _THREE)
        self.text_size.select(needs.text_size)
        language = offered[self.language.key]
        self.caution.setText(f"{language.title}: {language.caution}.")
        self.caution.setVisible(bool(language.caution))

    def _change(self, **needs: object) -> None:
        with self._notice.catching():
            self._current.change_screen(**needs)
            self.show_patient()
            self.changed.emit()
