"""The selected patient's visits and audiograms, and what can be done with their record."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from tuner.app import review
from tuner.gui.common import dialogs
from tuner.gui.common.fields import Choices, ConsentBox
from tuner.gui.common.widgets import Button, Card, Label, Notice, column, panel, row
from tuner.gui.pages.patients import outcomes
from tuner.gui.pages.patients.outcomes import Judge
from tuner.gui.plots.plot import AudiogramChart
from tuner.hearing.audiology.audiogram import Audiogram
from tuner.reports import phrases
from tuner.reports.charts.audiogram import CAPTION
from tuner.storage.own_files import kept_copies_warning
from tuner.storage.patient import Patient
from tuner.storage.store import Listed, Store
from tuner.storage.summaries import SessionSummary, VisitSummary, by_visit

_GOAL, _OUTCOME = 1, 3


class RecordCard(Card):
    opened = Signal(Patient)
    resumed = Signal(Patient, str)
    result_opened = Signal(Patient, str)
    """These two signals carry a session's id."""
    changed = Signal()
    renamed = Signal()
    reported = Signal(str)

    def __init__(self, store: Store, judge: Judge, notice: Notice) -> None:
        super().__init__()
        self._store, self._notice = store, notice
        self.patient: Patient | None = None
        self._listed: Listed | None = None
        """A patient whose record cannot be read is still listed, and so can be deleted."""
        self.title, self._hint = Label(role="heading"), Label(role="muted", wrap=True)
        self.visits = VisitList(judge)
        self.audiograms = DatedAudiograms()
        self.open = Button("Open patient", self.open_patient)
        self.rename = Button("Change code…", self._rename)
        self.delete = Button("Delete patient…", self._delete)
        self.end_visit = Button("End visit…", self._end_visit)
        self.show_result = Button("Show result", self._show_result)
        self.resume = Button("Resume visit", self._resume, "primary")
        self.consent = ConsentBox()
        self.older_consent = QCheckBox("The patient consents to joining the clinic’s population")
        """This shows an earlier release's consent, until it is withdrawn or given in full."""

        actions = row(self.end_visit, None, self.show_result, self.resume)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("This patient’s records")
        self.tabs.addTab(panel(column((self.visits, 1), actions, margin=6)), "Visits")
        self.tabs.addTab(self.audiograms, "Audiograms")
        self.add(row((self.title, 1), self.open), self._hint, (self.tabs, 100), None)
        self.add(self.older_consent, self.consent, row(self.rename, self.delete, None))

        self.visits.currentItemChanged.connect(self._offer_actions)
        self.visits.itemActivated.connect(self._open_visit)
        self.consent.clicked.connect(self._set_consent)
        self.older_consent.clicked.connect(self._set_consent)

    def show_code(self, code: str) -> None:
        self.show_nobody("This patient cannot be read")
        with self._notice.catching():
            self._offer_deletion(self._store.listed(code))
            if patient := self._store.patient(code):
                self._show(patient, patient.code, "No visits yet. Open the patient to begin one.")
                visits = by_visit(self._store.summaries(patient))
                self.visits.show_visits(visits)
                self.audiograms.offer(self._store.audiograms(patient))
                self._hint.setVisible(not visits)

    def show_nobody(self, title: str, hint: str = "") -> None:
        self._show(None, title, hint)

    def open_patient(self) -> None:
        if self.patient:
            self.opened.emit(self.patient)

    def _open_visit(self) -> None:
        if self.resume.isVisible():
            self._resume()
        else:
            self._show_result()

    def _resume(self) -> None:
        if visit := self.visits.selected:
            self.resumed.emit(self.patient, visit.sessions[-1].session)

    def _show_result(self) -> None:
        if result := self.visits.selected_result:
            self.result_opened.emit(self.patient, result.session)

    def _end_visit(self) -> None:
        visit, warning = self.visits.selected, "Its answers are kept, but it can never resume."
        if visit and dialogs.confirm(self, "End this visit?", warning, "End visit"):
            with self._notice.catching():
                review.close_visit(self._store, visit.sessions[-1].session)
                self.changed.emit()

    def _set_consent(self, consents: bool) -> None:
        if patient := self.patient:
            self._show_consent(patient)
            with self._notice.catching():
                self._store.set_consent(patient, consents)
                self.changed.emit()

    def _show_consent(self, patient: Patient | None) -> None:
        self.consent.setChecked(patient is not None and patient.consents)
        self.older_consent.setChecked(True)
        self.older_consent.setVisible(patient is not None and patient.population_only)

    def _rename(self) -> None:
        if patient := self.patient:

            def save(code: str) -> None:
                self.patient = self._store.rename_patient(patient, code)

            if dialogs.edit_line(self, "Change code", "A code, never a name", patient.code, save):
                self.renamed.emit()

    def _delete(self) -> None:
        patient = self._listed
        if patient and dialogs.confirm(
            self, f"Delete {patient.code}?", self._deletion_warning(), "Delete", role="stop"
        ):
            with self._notice.catching():
                try:
                    job = partial(self._store.delete_patient, patient)
                    dialogs.wait_for(self, f"Deleting {patient.code}…", job)
                finally:
                    self.changed.emit()
                self.reported.emit(f"Deleted {patient.code}.")

    def _deletion_warning(self) -> str:
        return (
            "This erases the patient’s whole record. It cannot be undone.\n\n"
            "Old backups and exported files keep the patient until you delete them too."
        ) + kept_copies_warning(self._store.folder)

    def _show(self, patient: Patient | None, title: str, hint: str) -> None:
        self.patient = patient
        self.audiograms.offer({})
        self.title.setText(title)
        self._hint.setText(hint)
        self._hint.show()
        self._show_consent(patient)
        for part in (self.open, self.rename, self.consent, self.tabs):
            part.setVisible(patient is not None)
        self._offer_deletion(Listed(patient.id, patient.code) if patient else None)
        self.visits.show_visits([])
        self._offer_actions()

    def _offer_deletion(self, listed: Listed | None) -> None:
        self._listed = listed
        self.delete.setVisible(listed is not None)

    def _offer_actions(self) -> None:
        visit = self.visits.selected
        for button in (self.end_visit, self.resume):
            button.setVisible(visit is not None and visit.unfinished)
        self.show_result.setVisible(self.visits.selected_result is not None)


class DatedAudiograms(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.dated: list[tuple[date, Audiogram]] = []
        self.dates = Choices("Audiogram", {}, lambda _: self._draw())
        self.chart = AudiogramChart()
        caption = Label(CAPTION, "caption", wrap=True)
        self.setLayout(column(self.dates, (self.chart, 1), caption, margin=6, spacing=4))

    def offer(self, audiograms: Mapping[date, Audiogram]) -> None:
        self.dated = list(reversed(list(audiograms.items())))
        self.dates.offer({str(day): f"Entered on {day}" for day, _ in self.dated})
        self._draw()

    def _draw(self) -> None:
        shown = self.dated[self.dates.currentIndex()][1] if self.dated else Audiogram()
        self.chart.show_audiogram(shown)


class VisitList(QTreeWidget):
    def __init__(self, judge: outcomes.Judge) -> None:
        super().__init__()
        self._judge = judge
        self.visits: list[VisitSummary] = []
        self.setAccessibleName("Visits")
        self.setProperty("role", "list")
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIndentation(0)
        self.setHeaderLabels(["Date", "Goal", "Answers", "Result"])
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(_GOAL, QHeaderView.ResizeMode.Stretch)
        judge.judged.connect(self._show_outcomes)

    @property
    def selected(self) -> VisitSummary | None:
        index = self.currentIndex()
        place = (index.parent() if index.parent().isValid() else index).row()
        return self.visits[place] if 0 <= place < len(self.visits) else None

    @property
    def selected_result(self) -> SessionSummary | None:
        """Give the selected goal's session if it has a result, or else its visit's last result."""
        visit, index = self.selected, self.currentIndex()
        if not (visit and visit.finished):
            return None
        if index.parent().isValid() and visit.sessions[index.row()] in visit.finished:
            return visit.sessions[index.row()]
        return visit.finished[-1]

    def show_visits(self, oldest_first: Sequence[VisitSummary]) -> None:
        self.clear()
        self.visits = list(reversed(oldest_first))
        for visit in self.visits:
            first, several = visit.sessions[0], visit.goals > 1
            goal = phrases.counted(visit.goals, "goal") if several else first.goal
            answers = sum(each.answers for each in visit.sessions)
            line = QTreeWidgetItem([f"{first.started:%Y-%m-%d}", goal, str(answers)])
            for each in visit.sessions if several else ():
                line.addChild(QTreeWidgetItem(["", each.goal, str(each.answers)]))
            self.addTopLevelItem(line)
        self._show_outcomes()
        self.expandAll()
        self.setCurrentIndex(self.model().index(0, 0))

    def _show_outcomes(self) -> None:
        results = self._judge.results(self.visits)
        for place, visit in enumerate(self.visits):
            if line := self.topLevelItem(place):
                _mark(line, outcomes.of_visit(visit, results))
                for index, session in enumerate(visit.sessions):
                    if child := line.child(index):
                        _mark(child, outcomes.of_goal(session, results))


def _mark(line: QTreeWidgetItem, outcome: outcomes.Standing) -> None:
    line.setText(_OUTCOME, outcome.text)
    line.setIcon(_OUTCOME, outcome.icon)
