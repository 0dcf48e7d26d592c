"""The audiogram on the screen, where thresholds are clicked onto it."""

from itertools import product

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from tuner.gui.plots.plot import Plot
from tuner.hearing.audiology.audiogram import AUDIOMETRIC_HZ, Audiogram, Measure
from tuner.reports.charts.audiogram import BOTTOM_DB_HL, CAPTION, TOP_DB_HL, audiogram_chart

_LEVELS_DB_HL = range(TOP_DB_HL, BOTTOM_DB_HL + 1, 5)


class AudiogramChart(Plot):
    CAPTION = CAPTION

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
