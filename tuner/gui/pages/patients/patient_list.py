"""Every patient, with the date and the outcome of their last visit."""

from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from tuner.errors import TunerError
from tuner.gui.common import theme
from tuner.gui.pages.patients import outcomes
from tuner.reports.concerns import Tone
from tuner.storage.store import Store
from tuner.storage.summaries import VisitSummary, by_visit

_HEADINGS = ("Code", "Last visit", "Result", "")
_CODE, _DATE, _OUTCOME, _OPEN = range(len(_HEADINGS))
_WIDTHS = {_CODE: 135, _DATE: 100, _OPEN: 60}
_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole


class _Patients(QAbstractTableModel):
    """A patient's visits are read when their line is first drawn, so a long list opens at once."""

    def __init__(self, store: Store, judge: outcomes.Judge) -> None:
        super().__init__()
        self._store, self._judge = store, judge
        self.codes: Sequence[str] = ()
        self._visits = cache(self._read_visits)
        judge.judged.connect(self._show_outcomes)

    def replace(self, codes: Sequence[str]) -> None:
        self.beginResetModel()
        self.codes = codes
        self._visits.cache_clear()
        self.endResetModel()

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.codes)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        across = orientation is Qt.Orientation.Horizontal
        return _HEADINGS[section] if across and role == _Role.DisplayRole else None

    def data(self, index: _Index, role: int = 0) -> object:
        code, place = self.codes[index.row()], index.column()
        outcome = self._outcome(code) if place == _OUTCOME else None
        if role == _Role.DisplayRole:
            return (code, self._date(code), outcome.text if outcome else "", "Open")[place]
        if role == _Role.DecorationRole and outcome:
            return outcome.icon
        if role == _Role.ForegroundRole and place == _OPEN:
            return QColor(theme.current().accent)
        return None

    def _read_visits(self, code: str) -> list[VisitSummary] | None:
        try:
            patient = self._store.patient(code)
            return by_visit(self._store.summaries(patient)) if patient else []
        except TunerError:
            return None

    def _date(self, code: str) -> str:
        if visits := self._visits(code):
            return f"{visits[-1].sessions[0].started:%Y-%m-%d}"
        return "" if visits is None else "None yet"

    def _outcome(self, code: str) -> outcomes.Standing | None:
        if visits := self._visits(code):
            return outcomes.of_patient(visits, self._judge.results(visits[-1:]))
        return outcomes.Standing("Cannot be read", Tone.HARM) if visits is None else None

    def _show_outcomes(self) -> None:
        if self.codes:
            self.dataChanged.emit(
                self.index(0, _OUTCOME), self.index(len(self.codes) - 1, _OUTCOME)
            )


class PatientList(QTableView):
    opened = Signal()

    def __init__(self, store: Store, judge: outcomes.Judge) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName("Patients")
        self.setProperty("role", "list")
        self.setTabKeyNavigation(False)
        self._patients = _Patients(store, judge)
        self.setModel(self._patients)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(_OUTCOME, QHeaderView.ResizeMode.Stretch)
        for place, width in _WIDTHS.items():
            header.resizeSection(place, width)
        self.activated.connect(self.opened)
        self.clicked.connect(self._clicked)

    @property
    def codes(self) -> Sequence[str]:
        return self._patients.codes

    @property
    def selected(self) -> str:
        index = self.currentIndex()
        return self.codes[index.row()] if index.isValid() else ""

    def show_codes(self, codes: Sequence[str]) -> None:
        self._patients.replace(codes)

    def _clicked(self, index: QModelIndex) -> None:
        if index.column() == _OPEN:
            self.opened.emit()
