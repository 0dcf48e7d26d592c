"""The step that shows a visit's result as one summary, with its evidence a press away."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from tuner.app import review
from tuner.app.exporting import Format, formats
from tuner.app.history import SafeguardsReader, comparable, visit_now
from tuner.app.kinds import visit_report
from tuner.app.library.catalogue import Library
from tuner.app.safeguards import Safeguards
from tuner.gui.common import dialogs
from tuner.gui.common.background import Background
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
_READING = "Reading the record…"
_ENDING = "The goals that have no result are dropped. Every answer and result is kept."


class ResultStep(QWidget):
    resume_asked = Signal(str)
    """This signal carries the id of the last session of a visit that is not finished."""
    check_asked = Signal(Setup)

    _visit: VisitReport
    _judged_by: Safeguards

    def __init__(self, store: Store, controller: SessionController) -> None:
        super().__init__()
        self.report: Report | None = None
        """This is the chosen goal's report."""
        self._store, self._controller = store, controller
        self.session_id = ""
        """This is a session of the visit that is shown, or is being read."""
        self.reader = Background()
        """The controller's worker cannot read, since a new job there silences the sound."""
        self._reading: object = None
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
        self._body = panel(column(self.unfinished, (row((self._pages, 1), side), 1), actions))
        self._waiting = Label(role="heading", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self._waiting, (self._body, 1), spacing=0))

        self.reader.failed.connect(controller.silence)  # Stop is about to be hidden.
        self.reader.failed.connect(self._show_waiting)
        self.unfinished.resume_asked.connect(self.resume_asked)
        self.unfinished.ended.connect(self._read)
        self.summary.check_asked.connect(self._check)
        self.review.changed.connect(self.saving.saved.clear)
        self.review.changed.connect(self._read)
        self.review.moved.connect(self.evidence.chart.show_adjustment)
        self.review.moved.connect(self._enable_programmed)
        self.notes.saved.connect(self._read)
        self.saving.about_to_export.connect(self.notes.save)

    def open(self, session_id: str) -> None:
        """Show the whole visit that this session belongs to, with its first goal ready to try."""
        self.forget()
        self.session_id = session_id
        self._turn_to(evidence=False)
        self._read()

    def forget(self) -> None:
        self.session_id, self.report, self._reading = "", None, None
        self._show_waiting(_READING)

    def showEvent(self, event: QShowEvent) -> None:
        """The record may have been edited on another step, and it judges the result."""
        if not event.spontaneous():
            self._show_waiting(_READING)
            self._read()

    def _show_waiting(self, text: str) -> None:
        """No advice stays in sight that today's record may no longer allow."""
        self._waiting.setText(text)
        self._waiting.show()
        if self.isVisible():
            self._waiting.setFocus()
        self._body.hide()

    def _read(self) -> None:
        store, session_id = self._store, self.session_id

        def job(_: object) -> tuple[VisitReport, Safeguards] | None:
            if self._reading is not job:
                return None
            safeguards = self._safeguards.of_patient(store.patient_of(session_id))
            layouts = Library(store.library_store).layouts()
            visit = visit_report(store.visit(session_id), safeguards, layouts=layouts)
            for report in visit.reports:
                _ = report.description.changes  # This fits the aid's own bands, and keeps them.
            return visit, safeguards

        def show(read: tuple[VisitReport, Safeguards] | None) -> None:
            if read and self._reading is job and self.isVisible():
                self._show_read(*read)

        if session_id and self.isVisible():
            self._reading = job
            self.reader.work(job, show)

    def _show_read(self, visit: VisitReport, safeguards: Safeguards) -> None:
        self._visit, self._judged_by = visit, safeguards
        if self.report:
            self._show_goal(self.report.stored.id)
        else:
            self._choose(visit.stored.id)
        if self._body.isHidden():
            self._body.show()
            self.turn.setFocus()  # A last key from the patient would otherwise press "Too loud".
            self._waiting.hide()

    def _choose(self, session_id: str) -> None:
        self._controller.silence()
        self.saving.saved.clear()
        self._earlier_visits = None
        self._show_goal(session_id)
        stored, store = self._visit.stored, self._store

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
        self.turn.setText("Back to the result" if evidence else "Show the evidence")
        self._show_evidence()

    def _show_evidence(self) -> None:
        if self.report and self._pages.currentWidget() is self.evidence:
            self.evidence.show_report(self.report, self._earlier_visits)

    def _show_goal(self, chosen: str) -> None:
        self._visit = visit = VisitReport(self._visit.sessions, chosen)
        self.report = report = visit.report
        self.goals.offer({each.stored.id: each.setup.title for each in visit.reports})
        self.goals.select(chosen)
        self.goals.setVisible(len(visit.reports) > 1)
        self.unfinished.show_visit(visit)
        self.summary.show_visit(visit)
        self.notes.show_report(report)
        self.evidence.chart.show_session(report.session, report.result.favourites)
        self._show_evidence()
        self.review.show_record(visit.stored, self._judged_by)
        self.saving.show_visit(visit)
        fits, hearing = _changed_fits(visit), self._judged_by.hearing
        self._to_programme = [
            each.id
            for each, fit in fits
            if not review.is_present(fit, hearing, programme_of(each.session))
        ]
        self.programmed.setVisible(bool(fits))
        self.programmed.setText("I have programmed this" if self._to_programme else "Programmed")
        self._enable_programmed()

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

        self.turn.setFocus()  # The focus would otherwise leave the page with the disabled button.
        self._controller.work(job)

    def _check(self, report: Report) -> None:
        sessions = [each.stored.session for each in self._visit.sessions]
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
