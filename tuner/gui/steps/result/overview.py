"""Shows what to change in each of a visit's programmes, beside its goals and warnings."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from tuner.app import review
from tuner.gui.common import dialogs
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Card, Label, column, panel, row
from tuner.gui.steps.result.answer import Banner, change_grid, reservations, warning_banners
from tuner.gui.steps.result.speech_maps import ProgrammeMaps
from tuner.reports.concerns import doubt
from tuner.reports.programme import ProgrammeAnswer
from tuner.reports.visit import VisitReport
from tuner.storage.store import Store, StoredSession

_NAME_WIDTH, _CHOOSER_WIDTH, _SIDE_WIDTH = 160, 185, 360
_TALL_ROWS = 4
_NEXT = "Open a goal’s tab to let the patient try it."
_ENDING = "The goals that have no result are dropped. Every answer and result is kept."


class Overview(QScrollArea):
    """The grids come first, and the charts take what they leave. It scrolls only for the grids."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("What to change")
        self.charts = ProgrammeMaps(_CHOOSER_WIDTH)

    def show_visit(self, visit: VisitReport) -> None:
        self.charts.show_programmes(visit.programmes)
        changes = [_change(each, visit.own_terms(each)) for each in visit.programmes]
        doubts = [each for each in reservations(visit.reports) if each in visit.shared_terms]
        shared = " ".join(each for each in visit.shared_terms if each not in doubts)
        terms = [*warning_banners(map(doubt, doubts)), Label(shared, "muted", wrap=True)]
        verdicts = [
            Banner(each.tone, Label(f"{each.setup.title}: {each.verdict_title}"), margin=3)
            for each in visit.reports
        ]
        hint = Label(_NEXT, "caption", wrap=True)
        side = column(Label("Goals", "heading"), *verdicts, hint, spacing=4)
        warnings = column(Label("Warnings", "heading"), *warning_banners(visit.concerns), spacing=4)
        beside = Card(side, warnings if visit.concerns else None, None)
        beside.setFixedWidth(_SIDE_WIDTH)
        self.setWidget(panel(row((Card(*terms, *changes, (self.charts, 1)), 1), beside)))


def _change(programme: ProgrammeAnswer, terms: list[str]) -> QWidget:
    """The small print goes beside a tall grid, where it costs no height, and under a short one."""
    table = programme.table
    doubts = [each for each in terms if each in reservations(programme.reports)]
    others = " ".join(each for each in terms if each not in doubts)
    small = [Label(others, "caption", wrap=True)] if others else []
    beside, under = (small, []) if table and len(table.rows) >= _TALL_ROWS else ([], small)
    name = panel(column(Label(programme.name, "figure", wrap=True), *beside, None, spacing=0))
    name.setFixedWidth(_NAME_WIDTH)
    grid = [change_grid(table)] if table else []
    remarks = (Label(each, "heading", wrap=True) for each in programme.remarks)
    change = row(name, (column(*grid, *remarks, spacing=2), 1))
    return Banner(programme.tone, change, *map(Label, doubts), *under)


class UnfinishedBar(QWidget):
    """Says which goals have no result, and offers to resume the visit or end it."""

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
