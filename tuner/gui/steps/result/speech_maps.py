"""Shows a programme's fit against the one that the patient came with, on each ear's speech map."""

from collections.abc import Sequence

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from tuner.gui.common.fields import Choices
from tuner.gui.common.widgets import Label, column, panel, row
from tuner.gui.plots.plot import Plot
from tuner.hearing.audiology.audiogram import Ear
from tuner.reports.charts.speech_map import CAPTION, speech_maps
from tuner.reports.programme import ProgrammeAnswer
from tuner.reports.report import Report

_LEAST_HEIGHT = 240
"""In fewer pixels than this, the lines of a map run together."""
_START = "“Start” is the fit that the visit began with."


class SpeechMaps(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plots = {ear: Plot() for ear in Ear}
        self._holders = {
            ear: panel(column(Label(f"{ear.title()} ear", ear), plot, spacing=0))
            for ear, plot in self.plots.items()
        }
        self.setLayout(row(*((holder, 1) for holder in self._holders.values())))

    def show_report(self, report: Report) -> None:
        charts = speech_maps(report)
        for ear, holder in self._holders.items():
            holder.setVisible(ear in charts)
        for ear, chart in charts.items():
            self.plots[ear].show_chart(chart)


class ProgrammeMaps(QWidget):
    """The maps of a chosen programme.

    This has no layout, so it asks for no height: it fills what is spare, or else stays empty.
    """

    def __init__(self, side_width: int) -> None:
        super().__init__()
        self._programmes: Sequence[ProgrammeAnswer] = ()
        self.programme = Choices("Programme on the speech maps", {}, lambda _: self._draw())
        self.maps = SpeechMaps()
        caption = Label(f"{_START} {CAPTION}", "caption", wrap=True)
        heading = Label("Speech map", "heading")
        side = panel(column(heading, self.programme.shrinkable(), caption, None, spacing=4))
        side.setFixedWidth(side_width)
        self._content = panel(row(side, (self.maps, 1)))
        self._content.setParent(self)

    def show_programmes(self, programmes: Sequence[ProgrammeAnswer]) -> None:
        """Begin with the first programme that has a change to make."""
        self._programmes = programmes
        self.programme.offer({str(place): each.name for place, each in enumerate(programmes)})
        self.programme.select(str(next((p for p, each in enumerate(programmes) if each.table), 0)))
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._content.setGeometry(self.rect())
        self._content.setVisible(self.height() >= _LEAST_HEIGHT)

    def _draw(self) -> None:
        self.maps.show_report(self._programmes[int(self.programme.key)].reports[0])
