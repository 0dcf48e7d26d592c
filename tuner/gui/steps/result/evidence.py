"""What one goal's result rests on: the charts, the findings and the method, on one page."""

from PySide6.QtWidgets import QLayout

from tuner.gui.common.widgets import Card, Label, Scroll, column, panel, row
from tuner.gui.kinds.plot_card import PlotCard
from tuner.gui.plots.plot import Plot
from tuner.gui.steps.result.summary import table_grid
from tuner.hearing.audiology.audiogram import Ear
from tuner.reports.charts.speech_map import CAPTION, speech_maps
from tuner.reports.description import Table
from tuner.reports.report import Report

_MAP_HEIGHT, _CHART_HEIGHT = 270, 270


class Evidence(Scroll):
    def __init__(self) -> None:
        super().__init__()
        self.maps = {ear: Plot() for ear in Ear}
        self.chart = PlotCard(0)
        self._ears = {
            ear: panel(column(Label(f"{ear.title()} ear", ear), plot, spacing=0))
            for ear, plot in self.maps.items()
        }
        self._maps = Card(row(*self._ears.values()), Label(CAPTION, "caption", wrap=True))
        self._tables = Card()
        self._parts = column(self._maps, self.chart, self._tables, spacing=6)
        for plot in self.maps.values():
            plot.setMinimumHeight(_MAP_HEIGHT)
        self.chart.setMinimumHeight(_CHART_HEIGHT)
        self.setWidget(panel(self._parts))

    def show_report(self, report: Report, earlier_visits: Table | None) -> None:
        charts, description = speech_maps(report), report.description
        self._maps.setVisible(bool(charts))
        for ear, holder in self._ears.items():
            holder.setVisible(ear in charts)
        for ear, chart in charts.items():
            self.maps[ear].show_chart(chart)
        tables = filter(None, [*description.summary, *description.details, earlier_visits])
        disclaimer = Label(report.disclaimer, "caption", wrap=True)
        card = Card(*map(_titled, (*tables, report.method)), disclaimer)
        self._parts.replaceWidget(self._tables, card)
        self._tables.hide()
        self._tables.deleteLater()
        self._tables = card


def _titled(table: Table) -> QLayout:
    note = [Label(table.note, "caption", wrap=True)] if table.note else []
    parts = column(Label(table.title, "heading"), table_grid(table), *note, spacing=4)
    parts.addSpacing(10)
    return parts
