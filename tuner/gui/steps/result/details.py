"""The tabs under the answer hold the speech maps, the tables and the notes."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLayout, QScrollArea, QTabWidget, QWidget

from tuner.gui.common.widgets import Label, column, panel, row
from tuner.gui.steps.result.answer import warning_banners
from tuner.gui.steps.result.speech_maps import SpeechMaps
from tuner.gui.steps.result.tables import titled_table
from tuner.reports.charts import speech_map
from tuner.reports.description import Table
from tuner.reports.report import Report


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
        summary = row(*((titled_table(each), 1) for each in report.description.summary), spacing=30)
        _fill(self._findings, [summary, check, Label(report.disclaimer, "caption", wrap=True)])
        _fill(self._tables, list(map(titled_table, report.description.details)))
        _fill(self._warnings, warning_banners(report.concerns))
        _fill(self._method, [titled_table(report.method)])
        self.setTabText(self.indexOf(self._warnings), f"All {len(report.concerns)} warnings")
        self._offer(self._warnings, all_warnings)

    def show_visits(self, visits: Table | None) -> None:
        _fill(self._visits, [titled_table(visits)] if visits else [])
        self._offer(self._visits, visits is not None)

    def _offer(self, page: QWidget, visible: bool) -> None:
        """Qt forgets to lay out a tab it has just shown if it is then told of no change."""
        if self.isTabVisible(index := self.indexOf(page)) != visible:
            self.setTabVisible(index, visible)


def _fill(page: QScrollArea, parts: Sequence[QWidget | QLayout]) -> None:
    content = panel(column(*parts, None, margin=10, spacing=6))
    page.setWidget(content)
    content.setAutoFillBackground(False)
