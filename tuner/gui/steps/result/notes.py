"""Takes the audiologist's notes, and the fields that head the report."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from tuner.app.review import note
from tuner.gui.common.fields import form
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Label, column
from tuner.reports.report import Report
from tuner.session.events import LONGEST_FIELD, LONGEST_NOTE, Noted
from tuner.storage.store import Store, StoredSession

_FIELDS = {
    "aid": ("Hearing aid", "Make and model"),
    "programme": ("Programme", "Such as “Restaurant”. The patient’s page shows it too"),
    "reason": ("Reason for the visit", ""),
}


class NotesForm(QWidget):
    """What is typed is stored as soon as its field is left or hidden."""

    saved = Signal(StoredSession)

    def __init__(self, store: Store, controller: SessionController) -> None:
        super().__init__()
        self._store, self._controller = store, controller
        self._session_id = ""
        self.fields: dict[str, QLineEdit] = {}
        for key, (name, hint) in _FIELDS.items():
            self.fields[key] = QLineEdit(maxLength=LONGEST_FIELD, placeholderText=hint)
            self.fields[key].setAccessibleName(name)
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName("Notes")
        self._full = Label(f"Notes are cut at {LONGEST_NOTE} characters.", "warning")
        self._full.hide()
        self.setLayout(column(form(*self.fields.values(), self.text), self._full, margin=10))
        self._stored = self._typed()

        self.text.textChanged.connect(self._cut_to_length)
        for field in (*self.fields.values(), self.text):
            field.installEventFilter(self)

    def show_report(self, report: Report) -> None:
        if report.stored.id != self._session_id:
            self.save()
            self._session_id = report.stored.id
            for key, field in self.fields.items():
                field.setText(getattr(report.noted, key))
            self.text.setPlainText(report.noted.text)
            self._stored = self._typed()

    def save(self) -> None:
        """The worker writes the notes, since it may be adding plays to the same session."""
        session_id, typed = self._session_id, self._typed()
        if session_id and typed != self._stored:
            self._controller.work(
                lambda _: note(self._store, session_id, Noted.model_validate(typed)),
                partial(self._show_saved, typed),
            )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self.save()
        return False

    def _show_saved(self, typed: dict[str, str], stored: StoredSession) -> None:
        if stored.id == self._session_id:
            self._stored = typed
        self.saved.emit(stored)

    def _typed(self) -> dict[str, str]:
        fields = {key: field.text().strip() for key, field in self.fields.items()}
        return fields | {"text": self.text.toPlainText().strip()}

    def _cut_to_length(self) -> None:
        text = self.text.toPlainText()
        if len(text) > LONGEST_NOTE:
            self.text.setPlainText(text[:LONGEST_NOTE])
            self.text.moveCursor(QTextCursor.MoveOperation.End)
        self._full.setVisible(len(text) >= LONGEST_NOTE)
