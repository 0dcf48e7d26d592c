"""The tabs under the answer hold the speech maps, the tables and the notes."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import (
    QGridLayout,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QTabWidget,
    QWidget,
)

from tuner.app.review import note
from tuner.gui.common.fields import form
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Label, column, panel, row
from tuner.gui.steps.result.answer import warning_banners
from tuner.gui.steps.result.speech_maps import SpeechMaps
from tuner.reports.charts import speech_map
from tuner.reports.description import Table
from tuner.reports.report import Report
from tuner.session.events import LONGEST_FIELD, LONGEST_NOTE, Noted
from tuner.storage.store import Store, StoredSession

_FIELDS = {
    "aid": ("Hearing aid", "Make and model"),
    "programme": ("Programme", "Such as “Restaurant”. The patient’s page shows it too"),
    "reason": ("Reason for the visit", ""),
}


class Details(QTabWidget):
    def __init__(self, notes: QWidget) -> None:
        super().__init__()
        self.setAccessibleName("Details of the result")
        self._maps = SpeechMaps()
        caption = Label(speech_map.CAPTION, "caption", wrap=True)
        self._map_page = panel(column((self._maps, 1), caption, margin=8, spacing=2))
        self._findings, self._tables, self._warnings, self._visits, self._method = (
            QScrollArea(widgetResizable=True) for _ in range(5)
        )
        for page, title in (
            (self._map_page, "Speech map"),
            (self._findings, "Findings"),
            (self._tables, "Tables"),
            (self._warnings, "All warnings"),
            (self._visits, "Earlier visits"),
            (self._method, "Method"),
            (notes, "Notes for the report"),
        ):
            page.setAccessibleName(title)
            self.addTab(page, title)

    def show_report(self, report: Report, all_warnings: bool) -> None:
        self._maps.show_report(report)
        self._offer(self._map_page, bool(report.description.mapped_ears))
        check = Label(f"Blind check: {report.check}", wrap=True)
        summary = row(
            *((_titled_table(each), 1) for each in report.description.summary), spacing=30
        )
        _fill(self._findings, [summary, check, Label(report.disclaimer, "caption", wrap=True)])
        _fill(self._tables, list(map(_titled_table, report.description.details)))
        _fill(self._warnings, warning_banners(report.concerns))
        _fill(self._method, [_titled_table(report.method)])
        self.setTabText(self.indexOf(self._warnings), f"All {len(report.concerns)} warnings")
        self._offer(self._warnings, all_warnings)

    def show_visits(self, visits: Table | None) -> None:
        _fill(self._visits, [_titled_table(visits)] if visits else [])
        self._offer(self._visits, visits is not None)

    def _offer(self, page: QWidget, visible: bool) -> None:
        """Qt forgets to lay out a tab it has just shown if it is then told of no change."""
        if self.isTabVisible(index := self.indexOf(page)) != visible:
            self.setTabVisible(index, visible)


def _fill(page: QScrollArea, parts: Sequence[QWidget | QLayout]) -> None:
    content = panel(column(*parts, None, margin=10, spacing=6))
    page.setWidget(content)
    content.setAutoFillBackground(False)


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


def _titled_table(table: Table) -> QLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(3)
    grid.setHorizontalSpacing(12)
    for line, cells in enumerate([table.header, *table.rows]):
        for place, text in enumerate(cells):
            figure, prose = place >= table.labels, bool(place and not table.header)
            label = Label(text, "" if line and place else "muted", wrap=prose)
            side = Qt.AlignmentFlag.AlignRight if figure else Qt.AlignmentFlag.AlignLeft
            label.setAlignment(side | Qt.AlignmentFlag.AlignTop)
            grid.addWidget(label, line, place)
            grid.setColumnStretch(place, figure or prose)
    note = [Label(table.note, "caption", wrap=True)] if table.note else []
    return column(Label(table.title, "heading"), grid, *note, None, spacing=4)
