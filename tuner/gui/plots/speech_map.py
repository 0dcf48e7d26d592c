"""Plots one ear's aided speech between its thresholds and discomfort levels, at the eardrum."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath

from tuner.arrays import Floats
from tuner.gui.common.theme import EAR_COLOURS, faint
from tuner.gui.plots.base import Plot
from tuner.hearing.audiology import speech_map
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Measure
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.hearing.audiology.real_ear import at_eardrum_db_spl
from tuner.reports.report import Report

_OCTAVES = np.log2(FREQUENCIES_HZ)
_STEP_DB = 20
_USUAL_DB_SPL = (20, 140)


def drawn_audiogram(report: Report) -> Audiogram:
    """Give the session's thresholds, with today's discomfort levels, which judge its result."""
    discomfort = report.description.today.audiogram.discomfort
    return report.setup.compared.audiogram.model_copy(update={"discomfort": discomfort})


class SpeechMapPlot(Plot):
    CAPTION = (
        "Computed for an average adult ear, not measured. Lines show speech at 65 dB SPL in third "
        "octaves, and the band spans 50 to 80. Arrow: no response."
    )

    def __init__(self, ear: Ear, paper: bool = False) -> None:
        super().__init__(f"Speech map of the {ear} ear", paper)
        self._ear = ear
        self._redraw: Callable[[], None] | None = None
        self._edges: list[pg.PlotCurveItem] = []
        self.span_frequencies(FREQUENCIES_HZ)

    def show_fits(
        self,
        audiogram: Audiogram,
        start: Fit,
        result: Fit | None = None,
        limit_db_hl: Floats | None = None,
    ) -> None:
        """The fits must aid this ear."""
        self._redraw = partial(self.show_fits, audiogram, start, result, limit_db_hl)
        self.clear()
        lines = self._speech(start, result)
        if audiogram.curve(self._ear):
            lines["Threshold"] = self._measured(audiogram, Measure.AIR)
        if audiogram.curve(self._ear, Measure.DISCOMFORT):
            lines["Discomfort"] = self._measured(audiogram, Measure.DISCOMFORT)
        elif audiogram.curve(self._ear):
            line = lines["Est. discomfort"] = self.line(self.colours.text, 2, Qt.PenStyle.DotLine)
            line.setData(_OCTAVES, speech_map.estimated_discomfort_db_spl(audiogram, self._ear))
        if limit_db_hl is not None:
            line = lines["Limit"] = self.line(self.colours.muted, 2, Qt.PenStyle.DashDotLine)
            line.setData(_OCTAVES, at_eardrum_db_spl(limit_db_hl, FREQUENCIES_HZ))
        self.key.name(list(lines.values()), list(lines))
        drawn = [each.yData for each in (*lines.values(), *self._edges) if each.yData is not None]
        drawn_db_spl = np.concatenate([_USUAL_DB_SPL, *drawn, *_hearing_db_spl(audiogram, start)])
        low, high = drawn_db_spl.min() - 4, drawn_db_spl.max() + 4
        self.span("left", "dB SPL at eardrum", low, high, _STEP_DB)

    def restyle(self) -> None:
        super().restyle()
        if redraw := vars(self).get("_redraw"):
            redraw()

    def _speech(self, start: Fit, result: Fit | None) -> dict[str, pg.PlotDataItem]:
        colour, table = EAR_COLOURS[self._ear], (result or start).tables[self._ear]
        soft, medium, loud = (
            speech_map.aided_speech_db_spl(table, level) for level in INPUT_LEVELS_DB_SPL
        )
        self._edges = [pg.PlotCurveItem(_OCTAVES, edge) for edge in (soft, loud)]
        self.addItem(pg.FillBetweenItem(*self._edges, brush=faint(colour, 0.15)))
        last = self.line(colour, 2.5)
        last.setData(_OCTAVES, medium)
        if result is None:
            return {"Aided speech": last}
        first = self.line(colour, 1.5, Qt.PenStyle.DashLine)
        start_db_spl, *edges = speech_map.start_curves_db_spl(start.tables[self._ear], table)
        first.setData(_OCTAVES, start_db_spl)
        for edge in edges:
            self.line(colour, 1, Qt.PenStyle.DashLine).setData(_OCTAVES, edge)
        return {"Start": first, "Changed": last}

    def _measured(self, audiogram: Audiogram, measure: Measure) -> pg.PlotDataItem:
        points = speech_map.measured_points(audiogram, self._ear, measure)
        octaves = np.log2(points.frequencies_hz)
        of_air = "o" if self._ear is Ear.RIGHT else _cross()
        line = self.line(self.colours.text, 1, symbol=of_air if measure is Measure.AIR else "t")
        line.setData(octaves, points.levels_db_spl)
        arrows = self.marks(pen=self.pen(self.colours.text, 1.5), brush=None, size=40)
        unheard = points.no_response
        arrows.setData(octaves[unheard], points.levels_db_spl[unheard], symbol=_arrow_up())
        return line


def _hearing_db_spl(audiogram: Audiogram, fit: Fit) -> Iterator[Floats]:
    """Yield every aided ear's thresholds and discomfort, so that both maps have the same scale."""
    for ear in fit.tables:
        for measure in (Measure.AIR, Measure.DISCOMFORT):
            if audiogram.curve(ear, measure):
                yield speech_map.measured_points(audiogram, ear, measure).levels_db_spl
        if audiogram.curve(ear) and not audiogram.curve(ear, Measure.DISCOMFORT):
            yield speech_map.estimated_discomfort_db_spl(audiogram, ear)


@cache
def _cross() -> QPainterPath:
    """pyqtgraph's own cross is an outline, which looks like a blot at this size."""
    path = QPainterPath()
    for side in (-0.5, 0.5):
        path.addPolygon([QPointF(side, -0.5), QPointF(-side, 0.5)])
    return path


@cache
def _arrow_up() -> QPainterPath:
    """Louder is upwards here, unlike on an audiogram."""
    path = QPainterPath()
    path.addPolygon([QPointF(0, -0.1), QPointF(0, -0.4)])
    path.addPolygon([QPointF(-0.1, -0.28), QPointF(0, -0.4), QPointF(0.1, -0.28)])
    return path
