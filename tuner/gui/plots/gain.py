"""Plots insertion gain against frequency."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from tuner.arrays import Floats
from tuner.gui.common.theme import EAR_COLOURS, NEUTRAL, faint
from tuner.gui.plots.base import Plot
from tuner.gui.plots.session_plot import SessionPlot
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.learning.estimate import Favourites
from tuner.reports.aid.curves import GainCurves
from tuner.session.state import Session
from tuner.session.trial import OPTION_NAMES

_OCTAVES = np.log2(FREQUENCIES_HZ)
_EAR_SYMBOLS = {Ear.RIGHT: "o", Ear.LEFT: "x"}
_MARGIN_DB = 10


def _span_gain(plot: Plot, low_db: float, high_db: float) -> None:
    plot.span_frequencies(FREQUENCIES_HZ)
    low_db, high_db = 5 * np.floor(low_db / 5), 5 * np.ceil(high_db / 5)
    plot.span("left", "Insertion gain (dB)", low_db, high_db, 5 if high_db - low_db <= 25 else 10)


class FitPlot(Plot):
    """One ear's gain for soft, medium and loud speech."""

    CAPTION = "Dotted: soft speech. Solid: medium. Dashed: loud."

    def __init__(self, ear: Ear) -> None:
        super().__init__(f"Starting gain of the {ear} ear")
        self._ear = ear
        self._lines = [
            self.line(EAR_COLOURS[ear], 2, Qt.PenStyle.DotLine),
            self.line(EAR_COLOURS[ear], 2.5, symbol=_EAR_SYMBOLS[ear]),
            self.line(EAR_COLOURS[ear], 2, Qt.PenStyle.DashLine),
        ]

    def show_fit(self, fit: Fit) -> None:
        """Draw the fit. Both ears get the same scale, so that they can be compared by eye."""
        every_db = np.array([table.array for table in fit.tables.values()])
        _span_gain(self, every_db.min(initial=0), every_db.max(initial=20))
        for line, gain_db in zip(self._lines, fit.tables[self._ear].array, strict=True):
            line.setData(_OCTAVES, gain_db)


class _Look(NamedTuple):
    """A curve has its ear's colour, so the key tells the curves apart by width and dashes."""

    width: float
    dashes: tuple[float, ...] = ()

    def pen(self, plot: Plot, colour: str) -> QPen:
        pen = plot.pen(colour, self.width)
        if self.dashes:
            pen.setDashPattern(self.dashes)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        return pen


_START, _ESTIMATE, _ADJUSTED = _Look(1.5, (4, 3)), _Look(2.5), _Look(4, (0.01, 2))
_OPTIONS = (_Look(0.8), _Look(1.5, (0.01, 2.5)))


class _EarLines:
    def __init__(self, plot: Plot, ear: Ear) -> None:
        colour = EAR_COLOURS[ear]

        def line(look: _Look, symbol: str | None = None) -> pg.PlotDataItem:
            made = plot.line(colour, symbol=symbol)
            made.setPen(look.pen(plot, colour))
            return made

        self._edges = [pg.PlotCurveItem(), pg.PlotCurveItem()]
        self._band = pg.FillBetweenItem(*self._edges, brush=faint(colour, 0.15))
        plot.addItem(self._band)
        self._options = [line(look) for look in _OPTIONS]
        self._start = line(_START)
        self._estimate = line(_ESTIMATE, _EAR_SYMBOLS[ear])
        self.adjusted = line(_ADJUSTED)

    def show(self, curves: GainCurves | None, adjusted_db: Floats | None) -> None:
        self.adjusted.setVisible(adjusted_db is not None)
        if adjusted_db is not None:
            self.adjusted.setData(_OCTAVES, adjusted_db)
        for item in (self._band, self._start, self._estimate, *self._options):
            item.setVisible(curves is not None)
        if curves is None:
            return
        self._edges[0].setData(_OCTAVES, curves.low_db)
        self._edges[1].setData(_OCTAVES, curves.high_db)
        self._start.setData(_OCTAVES, curves.start_db)
        self._estimate.setData(_OCTAVES, curves.estimate_db)
        for index, line in enumerate(self._options):
            line.setVisible(bool(curves.options_db))
            if curves.options_db:
                line.setData(_OCTAVES, curves.options_db[index])


class GainPlot(SessionPlot):
    """The starting fit, the estimate with its band, and the pair now asked."""

    TITLE = "Gain"
    CAPTION = "Right ○, left ×. Shaded: the likely range."

    def __init__(self, paper: bool = False) -> None:
        super().__init__(paper)
        self._level = self.tool("Input level")
        self._named: dict[str, _Look] = {}
        self.ears = {ear: _EarLines(self, ear) for ear in Ear}

    def begin(self, session: Session) -> None:
        heard = session.setup.material.input_db_spl
        levels = sorted({*INPUT_LEVELS_DB_SPL, heard})
        self._level.offer({f"{level:g}": f"{level:g} dB input" for level in levels})
        self._level.select(f"{heard:g}")

    def draw(self, session: Session, favourites: Favourites) -> None:
        aided, level = session.setup.compared.start.tables, float(self._level.key)
        curves = {ear: GainCurves.of(session, favourites.cloud, ear, level) for ear in aided}
        adjusted = self.adjustment.tables if self.adjustment else {}
        adjusted_db = {ear: table.at(level) for ear, table in adjusted.items()}
        # The scale stays put from pair to pair, unless a curve would leave it.
        margin_db = 0 if session.result else _MARGIN_DB
        shown_db = np.concatenate(
            [
                [c.start_db - margin_db, c.start_db + margin_db, c.low_db, c.high_db, *c.options_db]
                for c in curves.values()
            ]
        )
        shown_db = np.vstack([shown_db, *adjusted_db.values()])
        _span_gain(self, shown_db.min(), shown_db.max())
        self._name_curves(session)
        for ear, lines in self.ears.items():
            lines.show(curves.get(ear), adjusted_db.get(ear))

    def _name_curves(self, session: Session) -> None:
        looks = {"Start": _START, "Result" if session.result else "Best": _ESTIMATE}
        if session.pending:
            looks.update(zip(OPTION_NAMES, _OPTIONS, strict=True))
        if self.adjustment:
            looks["Adjusted"] = _ADJUSTED
        if looks != self._named:
            self._named = looks
            samples = [pg.PlotDataItem(pen=look.pen(self, NEUTRAL)) for look in looks.values()]
            self.key.name(samples, list(looks))
