"""The list of patients beside the selected one's record, or a welcome if there are none."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from tuner.gui.common.widgets import Card, Label, Notice, Pages, column, panel, row
from tuner.gui.pages.patients.backup_bar import BackupBar
from tuner.gui.pages.patients.outcomes import Judge
from tuner.gui.pages.patients.patient_list import PatientList
from tuner.gui.pages.patients.record import RecordCard
from tuner.gui.pages.patients.welcome import NewPatientForm, Welcome
from tuner.storage.patient import Patient
from tuner.storage.store import Store


class PatientsPage(QWidget):
    opened = Signal(Patient)
    records_changed = Signal()
    """This signal warns that a patient or a session that is open elsewhere may have changed."""

    def __init__(self, store: Store, notice: Notice) -> None:
        super().__init__()
        self._store, self._notice = store, notice
        self.search = QLineEdit(placeholderText="Search by code", clearButtonEnabled=True)
        self.search.setAccessibleName("Search patients by code")
        self.judge = Judge(store)
        self.patients = PatientList(store, self.judge)
        self._another = NewPatientForm(self._add, notice)
        self.record = RecordCard(store, self.judge, notice)
        self.welcome = Welcome(NewPatientForm(self._add, notice), store.folder)
        self.status = Label(role="muted", wrap=True)
        self.backups = BackupBar(store, notice)

        everyone = Card(self.search, self.patients, self._another)
        self._stored_sessions = panel(row((everyone, 1), (self.record, 1)))
        self._body = Pages(self._stored_sessions, self.welcome)
        top = row(Label("Patients", "title"), (self.status, 1), self.backups, spacing=24)
        self.setLayout(column(top, (self._body, 1)))

        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self._begin_search)
        self.search.textChanged.connect(lambda: self._list())
        self.search.returnPressed.connect(self.record.open_patient)
        self.patients.selectionModel().currentChanged.connect(self._select)
        self.patients.opened.connect(self.record.open_patient)
        self.record.opened.connect(self.opened)
        self.record.changed.connect(self._changed)
        self.record.renamed.connect(self._list_everyone)
        self.record.renamed.connect(self.records_changed)
        self.record.reported.connect(self.status.setText)
        self.backups.reported.connect(self.status.setText)
        self.backups.replaced.connect(self.search.clear)
        self.backups.replaced.connect(self._changed)

    @property
    def new_patient(self) -> NewPatientForm:
        """Give the form that is in view."""
        welcoming = self._body.currentWidget() is self.welcome
        return self.welcome.new_patient if welcoming else self._another

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.status.clear()
            self.judge.forget()
            self._list_everyone()
            (self.search if self.record.patient else self.new_patient.code).setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        """Judging must not take time from a session's sound."""
        if not event.spontaneous():
            self.judge.forget()

    def _begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _add(self, code: str) -> None:
        self.record.show_code(self._store.add_patient(code).code)
        self.record.open_patient()

    def _select(self) -> None:
        self.record.show_code(self.patients.selected)

    def _changed(self) -> None:
        self.judge.forget()
        self._list(self.record.patient)
        self.records_changed.emit()

    def _list_everyone(self) -> None:
        selected = self.record.patient
        self.search.clear()
        self._list(selected)

    def _list(self, keep: Patient | None = None) -> None:
        self.patients.show_codes([])
        self.record.show_nobody("The records cannot be read")
        nobody = False
        with self._notice.catching():
            codes = self._store.codes(self.search.text())
            self.patients.show_codes(codes)
            if codes:
                place = codes.index(keep.code) if keep and keep.code in codes else 0
                self.patients.selectRow(place)
            else:
                hint = "Try part of the code, or clear the search."
                self.record.show_nobody("No patient matches", hint)
                nobody = not self._store.codes()
        self._body.setCurrentWidget(self.welcome if nobody else self._stored_sessions)
        self.backups.export.setEnabled(not nobody)
