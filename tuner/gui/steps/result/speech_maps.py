"""Shows a programme's fit against the one that the patient came with, on each ear's speech map."""

from collections.abc import Sequence

from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from tuner.gui.common.fields import Choices
from tuner.gui.common.widgets import Label, column, panel, row
from tuner.gui.plots.speech_map import SpeechMapPlot, drawn_audiogram
from tuner.hearing.audiology.audiogram import Ear
from tuner.reports.programme import ProgrammeAnswer
from tuner.reports.report import Report

_LEAST_HEIGHT = 240
"""In fewer pixels than this, the lines of a map run together."""
_START = "“Start” is the fit that the visit began with."


class SpeechMaps(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plots: dict[Ear, SpeechMapPlot] = {}
        self._holders: dict[Ear, QWidget] = {}
        self._row = row()
        self.setLayout(self._row)

    def show_report(self, report: Report) -> None:
        """Each plot is made when it is first needed, which keeps the launch quick."""
        mapped = {each.ear: each for each in report.description.mapped_ears}
        for ear in Ear if mapped and not self.plots else ():
            plot = self.plots[ear] = SpeechMapPlot(ear)
            self._holders[ear] = panel(column(Label(f"{ear.title()} ear", ear), plot, spacing=0))
            self._row.addWidget(self._holders[ear], 1)
        for ear, plot in self.plots.items():
            self._holders[ear].setVisible(ear in mapped)
            if each := mapped.get(ear):
                audiogram = drawn_audiogram(report)
                plot.show_fits(audiogram, each.start, each.changed, each.limit_db_hl)


class ProgrammeMaps(QWidget):
    """The maps of a chosen programme, drawn only while they are in view.

    This has no layout, so it asks for no height: it fills what is spare, or else stays empty.
    """

    def __init__(self, side_width: int) -> None:
        super().__init__()
        self._programmes: Sequence[ProgrammeAnswer] = ()
        self._drawn: ProgrammeAnswer | None = None
        self.programme = Choices("Programme on the speech maps", {}, lambda _: self._draw())
        self.maps = SpeechMaps()
        caption = Label(f"{_START} {SpeechMapPlot.CAPTION}", "caption", wrap=True)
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

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._content.setGeometry(self.rect())
        self._content.setVisible(self.height() >= _LEAST_HEIGHT)
        self._draw()

    def _draw(self) -> None:
        if self.isVisible() and not self._content.isHidden():
            chosen = self._programmes[int(self.programme.key)]
            if chosen is not self._drawn:
                self._drawn = chosen
                self.maps.show_report(chosen.reports[0])
