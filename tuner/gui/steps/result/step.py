"""The step that shows a visit's result: what to change first, and then each goal."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QTabBar, QWidget

from tuner.app.exporting import Format, formats
from tuner.app.history import SafeguardsReader, comparable, visit_now
from tuner.app.kinds import visit_report
from tuner.app.safeguards import Safeguards
from tuner.errors import TunerError
from tuner.gui.common import theme
from tuner.gui.common.dialogs import Files
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Label, Pages, column, panel, row
from tuner.gui.kinds.plot_card import PlotCard
from tuner.gui.paper.pdf import report_pdf
from tuner.gui.steps.result.answer import AnswerPanel
from tuner.gui.steps.result.details import Details, NotesForm
from tuner.gui.steps.result.overview import Overview, UnfinishedBar
from tuner.gui.steps.result.review import ReviewCard
from tuner.reports.description import Table
from tuner.reports.report import Report
from tuner.reports.side_by_side import side_by_side
from tuner.reports.visit import VisitReport
from tuner.session.setup import Setup
from tuner.session.visits.next_goal import check_setup
from tuner.storage.store import Store, StoredSession

_SIDE_WIDTH = 390


class ResultStep(QWidget):
    resume_asked = Signal(str)
    """This signal carries the id of the last session of a visit that is not finished."""
    check_asked = Signal(Setup)

    def __init__(self, store: Store, controller: SessionController) -> None:
        super().__init__()
        self.report: Report | None = None
        """This is the chosen goal's report."""
        self._store, self._controller = store, controller
        self._stored_sessions: list[StoredSession] = []
        self._safeguards = SafeguardsReader(store)

        self.goals = QTabBar(expanding=False, drawBase=False, elideMode=Qt.TextElideMode.ElideRight)
        self.goals.setAccessibleName("What to change, or one goal in detail")
        self.unfinished = UnfinishedBar(store, controller)
        self.overview = Overview()
        self.answer = AnswerPanel()
        self.notes = NotesForm(store, controller)
        self.details = Details(self.notes)
        self._plot = PlotCard(0)
        self.review = ReviewCard(store, controller)
        self.saving = ExportBar(store, controller)

        self.check = Button("Check the optional change blind", self._check)

        side = panel(column((self._plot, 1), self.check, self.review))
        side.setFixedWidth(_SIDE_WIDTH)
        goal = panel(row((column(self.answer, (self.details, 1), spacing=6), 1), side))
        self._pages = Pages(panel(column(self.unfinished, (self.overview, 1), spacing=6)), goal)
        self.setLayout(column(self.goals, (self._pages, 1), self.saving, spacing=6))

        self.goals.currentChanged.connect(self._choose)
        self.unfinished.resume_asked.connect(self.resume_asked)
        self.unfinished.ended.connect(self._show_again)
        self.review.changed.connect(self.saving.saved.clear)
        self.review.changed.connect(self._show_again)
        self.review.moved.connect(self._plot.show_adjustment)
        self.notes.saved.connect(self._show_again)
        self.saving.about_to_export.connect(self.notes.save)

    def show_record(self, stored: StoredSession) -> None:
        """Show the whole visit that this session belongs to."""
        self._stored_sessions = self._store.visit(stored.id)
        visit = visit_report(self._stored_sessions, self._safeguards_now())
        with QSignalBlocker(self.goals):
            while self.goals.count():
                self.goals.removeTab(0)
            self.goals.addTab("What to change")
            for report in visit.reports:
                self.goals.addTab(report.setup.title.replace("&", "&&"))
            self.goals.setCurrentIndex(0 if visit.has_several_goals else 1)
        self.goals.setVisible(visit.has_several_goals)
        self._choose()

    def showEvent(self, event: QShowEvent) -> None:
        """The record may have been edited on another step, and it judges the result."""
        if self.report and not event.spontaneous():
            with suppress(TunerError):  # The next action would name the fault.
                self._show_visit(self.report.stored.id)

    def _safeguards_now(self) -> Safeguards:
        return self._safeguards.of_patient(self._store.patient_of(self._stored_sessions[0].id))

    def _choose(self) -> None:
        """Under the overview, the first goal is the chosen one."""
        self._controller.silence()
        self.saving.saved.clear()
        tab = self.goals.currentIndex()
        stored = self._stored_sessions[max(tab - 1, 0)]
        self._show_visit(stored.id)
        self._pages.setCurrentIndex(min(tab, 1))
        self.details.show_visits(None)
        store = self._store
        self._controller.work(
            lambda _: side_by_side(
                [visit_now(store, r.id).report for r in comparable(store, stored)]
            ),
            partial(self._show_visits, stored),
        )

    def _show_again(self, stored: StoredSession) -> None:
        """This gives the worker no job, which would silence a sound that has since begun."""
        if self.report and any(each.id == stored.id for each in self._stored_sessions):
            self._stored_sessions = [
                stored if each.id == stored.id else each for each in self._stored_sessions
            ]
            self._show_visit(self.report.stored.id)

    def _show_visit(self, chosen: str) -> None:
        safeguards = self._safeguards_now()
        visit = visit_report(self._stored_sessions, safeguards, chosen)
        self.report = report = visit.report
        for tab, each in enumerate(visit.reports, start=1):
            self.goals.setTabIcon(tab, theme.swatch(getattr(theme.current(), each.tone)))
        self.unfinished.show_visit(visit)
        self.overview.show_visit(visit)
        self.answer.show_visit(visit)
        self.details.show_report(report, all_warnings=self.answer.leaves_out_warnings)
        self.notes.show_report(report)
        self._plot.show_session(report.session, report.result.favourites)
        self.review.show_visit(visit, safeguards)
        self.saving.show_visit(visit)
        self.check.setVisible(bool(report.description.optional) and not visit.unfinished)

    def _check(self) -> None:
        if self.report:
            sessions, first = (
                [each.session for each in self._stored_sessions],
                self.report.stored.visit,
            )
            self.check_asked.emit(check_setup(self.report.session, sessions, first))

    def _show_visits(self, stored: StoredSession, visits: Table | None) -> None:
        if self.report and self.report.stored.id == stored.id:
            self.details.show_visits(visits)


class ExportBar(QWidget):
    """The buttons that save a visit's report and its other exports."""

    about_to_export = Signal()

    _stored: StoredSession

    def __init__(self, store: Store, controller: SessionController) -> None:
        super().__init__()
        self._store, self._controller = store, controller
        self._files = Files(self)
        self.saved = Label(role="muted", wrap=True)
        self._others = formats(report_pdf, store.library_store)
        pdf, menu = self._others.pop("pdf"), QMenu(self)
        self.pdf = Button("Save the PDF report…", partial(self._export, pdf), "primary", "Ctrl+S")
        self.exports = {
            name: menu.addAction(each.label, partial(self._export, each))
            for name, each in self._others.items()
        }
        more = QPushButton("Other exports")
        more.setMenu(menu)
        self.setLayout(row((self.saved, 1), more, self.pdf))
        controller.failed.connect(self.saved.clear)

    def show_visit(self, visit: VisitReport) -> None:
        self._stored = stored = visit.stored
        only = f": “{stored.session.setup.title}” only".replace("&", "&&")
        for name, action in self.exports.items():
            each = self._others[name]
            partial_file = visit.has_several_goals and not each.whole_visit
            action.setText(f"{each.label}{only if partial_file else ''}…")
            action.setVisible(each.serves(stored))

    def _export(self, chosen: Format) -> None:
        self.about_to_export.emit()
        store, session_id = self._store, self._stored.id
        if path := self._files.to_save(f"Export: {chosen.label}", chosen.file_name(self._stored)):
            self.saved.setText("Saving…")
            # The export waits behind any override that is still on its way to the store.
            self._controller.work(
                lambda _: chosen.write(path, visit_now(store, session_id)),
                lambda _: self.saved.setText(f"Saved {path.name}"),
            )
