"""The widget that shows any chart, in the theme's colours."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from tuner.gui.common import theme
from tuner.gui.plots.drawing import Drawing
from tuner.reports.charts.chart import Chart


class Plot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.setMinimumSize(200, 150)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.setAccessibleName(chart.title)
        self.setAccessibleDescription(chart.caption)
        self.update()

    def drawing(self) -> Drawing:
        assert self.chart
        return Drawing(self.chart, QRectF(self.rect()), theme.current())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.chart:
            with QPainter(self) as painter:
                self.drawing().paint(painter)
