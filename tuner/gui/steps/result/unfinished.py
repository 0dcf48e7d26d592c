"""Says which of a visit's goals have no result, and offers to resume the visit or end it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tuner.app import review
from tuner.gui.common import dialogs
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Label, row
from tuner.reports.visit import VisitReport
from tuner.storage.store import Store, StoredSession

_ENDING = "The goals that have no result are dropped. Every answer and result is kept."


class UnfinishedBar(QWidget):
    resume_asked = Signal(str)
    ended = Signal(StoredSession)

    def __init__(self, store: Store, controller: SessionController) -> None:
        super().__init__()
        self._store, self._controller = store, controller
        self._last_session = ""
        self.text = Label(role="warning", wrap=True)
        self.resume = Button("Resume the visit", self._resume, "primary")
        self.end = Button("End the visit…", self._end)
        self.setLayout(row((self.text, 1), self.end, self.resume))
        self.hide()

    def show_visit(self, visit: VisitReport) -> None:
        self._last_session, left_out = visit.sessions[-1].stored.id, visit.left_out
        self.text.setText(left_out.text if left_out else "")
        self.resume.setVisible(visit.unfinished)
        self.end.setVisible(visit.unfinished)
        self.setVisible(left_out is not None)

    def _resume(self) -> None:
        self._controller.silence()
        self.resume_asked.emit(self._last_session)

    def _end(self) -> None:
        self._controller.silence()
        session_id, view = self._last_session, self._controller.view
        if dialogs.confirm(self, "End the visit?", _ENDING, "End the visit"):
            if view and view.stored.id == session_id:
                self._controller.forget()
            self._controller.work(
                lambda _: review.close_visit(self._store, session_id), self.ended.emit
            )
