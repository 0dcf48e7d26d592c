"""The step that shows a visit's result as one summary, with its evidence a press away."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from tuner.app import review
from tuner.app.exporting import Format, formats
from tuner.app.history import SafeguardsReader, comparable, visit_now
from tuner.app.kinds import visit_report
from tuner.app.library.catalogue import Library
from tuner.errors import TunerError
from tuner.gui.common import dialogs
from tuner.gui.common.dialogs import Files
from tuner.gui.common.fields import Choices
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Label, Pages, column, panel, row
from tuner.gui.paper.pdf import report_pdf
from tuner.gui.steps.result.evidence import Evidence
from tuner.gui.steps.result.notes import NotesForm
from tuner.gui.steps.result.review import ReviewCard
from tuner.gui.steps.result.summary import Summary
from tuner.hearing.audiology.fit import Fit
from tuner.reports.aid.description import AidDescription
from tuner.reports.description import Table
from tuner.reports.report import Report
from tuner.reports.side_by_side import side_by_side
from tuner.reports.visit import VisitReport
from tuner.session.setup import Setup
from tuner.session.visits.next_goal import check_setup
from tuner.storage.follow_ups import programme_of
from tuner.storage.store import Store, StoredSession

_SIDE_WIDTH = 390
_ENDING = "The goals that have no result are dropped. Every answer and result is kept."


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
        self._earlier_visits: Table | None = None
        self._to_programme: list[str] = []
        """This has a session of each programme whose change is not yet recorded as made."""

        self.unfinished = UnfinishedBar(store, controller)
        self.summary, self.evidence = Summary(), Evidence()
        self.goals = Choices("Goal to try", {}, self._choose).shrinkable()
        self.review = ReviewCard(store, controller)
        self.notes = NotesForm(store, controller)
        self.turn = Button("", lambda: self._turn_to(self._pages.currentWidget() is self.summary))
        self.saving = ExportBar(store, controller)
        self.programmed = Button("", self._record_programmed, "primary")

        self._pages = Pages(self.summary, self.evidence)
        side = panel(column(self.goals, self.review, (self.notes, 1), spacing=6))
        side.setFixedWidth(_SIDE_WIDTH)
        actions = row(self.turn, (self.saving, 1), self.programmed)
        self.setLayout(column(self.unfinished, (row((self._pages, 1), side), 1), actions))

        self.unfinished.resume_asked.connect(self.resume_asked)
        self.unfinished.ended.connect(self._show_again)
        self.summary.check_asked.connect(self._check)
        self.review.changed.connect(self.saving.saved.clear)
        self.review.changed.connect(self._show_again)
        self.review.moved.connect(self.evidence.chart.show_adjustment)
        self.review.moved.connect(self._enable_programmed)
        self.notes.saved.connect(self._show_again)
        self.saving.about_to_export.connect(self.notes.save)

    def show_record(self, stored: StoredSession) -> None:
        """Show the whole visit that this session belongs to, with its first goal ready to try."""
        self._stored_sessions = self._store.visit(stored.id)
        self._turn_to(evidence=False)
        self.turn.setFocus()  # A last key from the patient would otherwise press "Too loud".
        self._choose(self._stored_sessions[0].id)

    def showEvent(self, event: QShowEvent) -> None:
        """The record may have been edited on another step, and it judges the result."""
        if self.report and not event.spontaneous():
            with suppress(TunerError):  # The next action would name the fault.
                self._show_visit(self.report.stored.id)

    def _choose(self, session_id: str) -> None:
        self._controller.silence()
        self.saving.saved.clear()
        self._earlier_visits = None
        stored, store = self._show_visit(session_id), self._store

        def keep(visits: Table | None) -> None:
            if self.report and self.report.stored.id == session_id:
                self._earlier_visits = visits
                self._show_evidence()

        self._controller.work(
            lambda _: side_by_side(
                [visit_now(store, r.id).report for r in comparable(store, stored)]
            ),
            keep,
        )

    def _turn_to(self, evidence: bool) -> None:
        self._pages.setCurrentIndex(evidence)
        self.turn.setText("Back to the summary" if evidence else "Show the evidence")
        self._show_evidence()

    def _show_evidence(self) -> None:
        if self.report and self._pages.currentWidget() is self.evidence:
            self.evidence.show_report(self.report, self._earlier_visits)

    def _show_again(self, stored: StoredSession) -> None:
        """This gives the worker no job, which would silence a sound that has since begun."""
        if self.report and any(each.id == stored.id for each in self._stored_sessions):
            self._stored_sessions = [
                stored if each.id == stored.id else each for each in self._stored_sessions
            ]
            self._show_visit(self.report.stored.id)

    def _show_visit(self, chosen: str) -> StoredSession:
        safeguards = self._safeguards.of_patient(self._store.patient_of(chosen))
        layouts = Library(self._store.library_store).layouts()
        visit = visit_report(self._stored_sessions, safeguards, chosen, layouts)
        self.report = report = visit.report
        self.goals.offer({each.stored.id: each.setup.title for each in visit.reports})
        self.goals.select(chosen)
        self.goals.setVisible(len(visit.reports) > 1)
        self.unfinished.show_visit(visit)
        self.summary.show_visit(visit)
        self.notes.show_report(report)
        self.evidence.chart.show_session(report.session, report.result.favourites)
        self._show_evidence()
        self.review.show_record(visit.stored, safeguards)
        self.saving.show_visit(visit)
        fits, hearing = _changed_fits(visit), safeguards.hearing
        self._to_programme = [
            each.id
            for each, fit in fits
            if not review.is_present(fit, hearing, programme_of(each.session))
        ]
        self.programmed.setVisible(bool(fits))
        self.programmed.setText("I have programmed this" if self._to_programme else "Programmed")
        self._enable_programmed()
        return visit.stored

    def _enable_programmed(self) -> None:
        unkept = self.review.unkept
        self.programmed.setEnabled(bool(self._to_programme) and not unkept)
        self.programmed.setToolTip("Keep your adjustment as an override first" * unkept)

    def _record_programmed(self) -> None:
        store, sessions, post = self._store, self._to_programme, self._controller.post

        def job(_: object) -> None:
            try:
                for each in sessions:
                    review.apply(store, each)
            finally:
                post(partial(self.review.announce, store.stored_session(sessions[0])))

        self._controller.work(job)

    def _check(self, report: Report) -> None:
        sessions = [each.session for each in self._stored_sessions]
        self.check_asked.emit(check_setup(report.session, sessions, report.stored.visit))


def _changed_fits(visit: VisitReport) -> list[tuple[StoredSession, Fit]]:
    """Give the fit of each programme that has a change to make, with a session of its own."""
    fits = []
    for report in (each.reports[0] for each in visit.programmes if not each.same_as):
        said = report.description
        if isinstance(said, AidDescription) and said.changes and (fit := said.recommendation.fit):
            fits.append((report.stored, fit))
    return fits


class ExportBar(QWidget):
    """The buttons that save a visit's report and its other exports."""

    about_to_export = Signal()

    _stored: StoredSession

    def __init__(self, store: Store, controller: SessionController) -> None:
        super().__init__()
        self._store, self._controller = store, controller
        self._files = Files(self)
        self.saved = Label(role="muted", wrap=True)
        self._others = formats(report_pdf, store.library_store, store)
        pdf, menu = self._others.pop("pdf"), QMenu(self)
        self.pdf = Button("Save the PDF report…", partial(self._export, pdf), keys="Ctrl+S")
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
