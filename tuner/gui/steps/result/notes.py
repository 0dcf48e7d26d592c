"""The audiologist's notes on one goal, which go on the report."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from tuner.app.review import note
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Label, column
from tuner.reports.report import Report
from tuner.session.events import LONGEST_FIELD, LONGEST_NOTE, Noted
from tuner.storage.store import Store, StoredSession
from tuner.validation import revised

_LEAST_HEIGHT = 40


class NotesForm(QWidget):
    """What is typed is stored as soon as its field is left or hidden."""

    saved = Signal(StoredSession)

    def __init__(self, store: Store, controller: SessionController) -> None:
        super().__init__()
        self._store, self._controller = store, controller
        self._session_id = ""
        self._noted = Noted(text="")
        self.programme = QLineEdit(maxLength=LONGEST_FIELD)
        self.programme.setPlaceholderText("The programme’s name in the aids, if it differs")
        self.programme.setAccessibleName("Programme")
        self.text = QPlainTextEdit(tabChangesFocus=True, placeholderText="Notes for the report")
        self.text.setAccessibleName("Notes")
        self.text.setMinimumHeight(_LEAST_HEIGHT)
        self._full = Label(f"Notes are cut at {LONGEST_NOTE} characters.", "warning")
        self._full.hide()
        self.setLayout(column(self.text, self._full, self.programme, spacing=6))
        self._stored = self._typed()

        self.text.textChanged.connect(self._cut_to_length)
        for field in (self.programme, self.text):
            field.installEventFilter(self)

    def show_report(self, report: Report) -> None:
        self.programme.setVisible(not report.setup.compared.findings_only)
        if report.stored.id != self._session_id:
            self.save()
            self._session_id, self._noted = report.stored.id, report.noted
            self.programme.setText(report.noted.programme)
            self.text.setPlainText(report.noted.text)
            self._stored = self._typed()

    def save(self) -> None:
        """The worker writes the notes, since it may be adding plays to the same session."""
        session_id, typed = self._session_id, self._typed()
        if session_id and typed != self._stored:
            noted = Noted(aid=self._noted.aid, reason=self._noted.reason, text="")
            self._controller.work(
                lambda _: note(self._store, session_id, revised(noted, **typed)),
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
        return {"programme": self.programme.text().strip(), "text": self.text.toPlainText().strip()}

    def _cut_to_length(self) -> None:
        text = self.text.toPlainText()
        if len(text) > LONGEST_NOTE:
            self.text.setPlainText(text[:LONGEST_NOTE])
            self.text.moveCursor(QTextCursor.MoveOperation.End)
        self._full.setVisible(len(text) >= LONGEST_NOTE)
