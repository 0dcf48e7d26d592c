"""The widget that shows any chart, and the audiogram, onto which thresholds are clicked."""

from itertools import product

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from tuner.gui.common import theme
from tuner.gui.plots.drawing import Drawing
from tuner.hearing.audiology.audiogram import AUDIOMETRIC_HZ, Audiogram, Measure
from tuner.reports.charts.audiogram import BOTTOM_DB_HL, TOP_DB_HL, audiogram_chart
from tuner.reports.charts.chart import Chart

_LEVELS_DB_HL = range(TOP_DB_HL, BOTTOM_DB_HL + 1, 5)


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


class AudiogramChart(Plot):
    picked = Signal(int, int)
    """This signal carries the frequency in Hz and the level in dB HL nearest to a click."""

    def __init__(self) -> None:
        super().__init__()
        self.show_audiogram(Audiogram())

    def show_audiogram(self, audiogram: Audiogram) -> None:
        tested_hz = (point.frequency_hz for each in Measure for point in audiogram.points(each))
        self._clickable_hz = {*AUDIOMETRIC_HZ, *tested_hz}
        self.show_chart(audiogram_chart(audiogram))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        drawing, at = self.drawing(), event.position()

        def gap_px(place: tuple[int, int]) -> float:
            (point,) = drawing.points(place[:1], place[1:])
            return (point - at).manhattanLength()

        if event.button() is Qt.MouseButton.LeftButton and drawing.frame.contains(at):
            self.picked.emit(*min(product(self._clickable_hz, _LEVELS_DB_HL), key=gap_px))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, which would remove the mark that the first one made."""
