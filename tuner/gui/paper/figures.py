"""Draws a session's audiogram, and each aided ear's speech map, for print."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QTransform

from tuner.gui.common.theme import EAR_COLOURS, LIGHT
from tuner.gui.paper.chart import Band, Chart, Curve, Mark
from tuner.gui.plots.audiogram import AudiogramChart
from tuner.gui.plots.audiogram_symbols import symbol
from tuner.gui.plots.speech_map import SpeechMapPlot, drawn_audiogram
from tuner.hearing.audiology import speech_map
from tuner.hearing.audiology.audiogram import AUDIOMETRIC_HZ, Audiogram, Ear, Measure
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, GainTable
from tuner.hearing.audiology.real_ear import at_eardrum_db_spl
from tuner.reports.description import MappedEar
from tuner.reports.report import Report

_USUAL_DB_HL, _USUAL_DB_SPL, _MARGIN_DB = (-10, 120), (20, 140), 8
_UPTURNED = QTransform.fromScale(0.7, -0.7)
"""Louder is upwards on a speech map, so an audiogram's symbols are turned over."""


@dataclass(frozen=True)
class Figure:
    name: str
    """This is unique in a report, and the template calls for the picture by it."""
    chart: Chart
    caption: str


@dataclass(frozen=True)
class Figures:
    audiogram: Figure
    speech_maps: list[Figure]


def figures_of(report: Report) -> Figures:
    audiogram, session = drawn_audiogram(report), report.stored.id
    return Figures(
        Figure(f"audiogram-{session}", audiogram_chart(audiogram), AudiogramChart.CAPTION),
        [
            Figure(
                f"{each.ear}-{session}", speech_map_chart(audiogram, each), SpeechMapPlot.CAPTION
            )
            for each in report.description.mapped_ears
        ],
    )


def audiogram_chart(audiogram: Audiogram) -> Chart:
    marks = [
        Mark(
            point.frequency_hz,
            point.level_db_hl,
            EAR_COLOURS[point.ear],
            symbol(measure, point.ear, point.masked, point.no_response),
        )
        for measure in Measure
        for point in audiogram.points(measure)
    ]
    # By convention, a line never joins a point with no response.
    curves = [
        Curve(
            [point.frequency_hz for point in audiogram.curve(ear)],
            [np.nan if each.no_response else each.level_db_hl for each in audiogram.curve(ear)],
            EAR_COLOURS[ear],
        )
        for ear in Ear
    ]
    levels_db_hl = [*_USUAL_DB_HL, *(mark.level_db for mark in marks)]
    frequencies_hz = [*AUDIOMETRIC_HZ, *(int(mark.frequency_hz) for mark in marks)]
    return Chart(
        "Audiogram",
        "Hearing level (dB HL)",
        (min(frequencies_hz), max(frequencies_hz)),
        max(levels_db_hl) + _MARGIN_DB,
        min(levels_db_hl),
        curves,
        marks,
    )


def speech_map_chart(audiogram: Audiogram, mapped: MappedEar) -> Chart:
    ear, colour, style = mapped.ear, EAR_COLOURS[mapped.ear], Qt.PenStyle
    soft, medium, loud = (
        speech_map.aided_speech_db_spl((mapped.changed or mapped.start).tables[ear], level)
        for level in INPUT_LEVELS_DB_SPL
    )
    curves = [Curve(FREQUENCIES_HZ, medium, colour, "Changed" if mapped.changed else "Start", 2.5)]
    if mapped.changed:
        curves = [
            *_start_curves(mapped.start.tables[ear], mapped.changed.tables[ear], ear),
            *curves,
        ]
    marks = []
    for measure, name, line in (
        (Measure.AIR, "Threshold", style.SolidLine),
        (Measure.DISCOMFORT, "Discomfort", style.DashLine),
    ):
        if audiogram.curve(ear, measure):
            points = speech_map.measured_points(audiogram, ear, measure)
            hz, db_spl = points.frequencies_hz, points.levels_db_spl
            curves.append(Curve(hz, db_spl, LIGHT.text, name, 1, line))
            marks += [
                Mark(at_hz, level, LIGHT.text, _UPTURNED.map(symbol(measure, ear, False, unheard)))
                for at_hz, level, unheard in zip(hz, db_spl, points.no_response, strict=True)
            ]
    if audiogram.curve(ear) and not audiogram.curve(ear, Measure.DISCOMFORT):
        db_spl = speech_map.estimated_discomfort_db_spl(audiogram, ear)
        curves.append(
            Curve(FREQUENCIES_HZ, db_spl, LIGHT.muted, "Est. discomfort", 1, style.DotLine)
        )
    if mapped.limit_db_hl is not None:
        db_spl = at_eardrum_db_spl(mapped.limit_db_hl, FREQUENCIES_HZ)
        curves.append(Curve(FREQUENCIES_HZ, db_spl, LIGHT.muted, "Limit", 2, style.DashDotLine))
    drawn_db_spl = np.concatenate([_USUAL_DB_SPL, soft, loud, *(c.levels_db for c in curves)])
    return Chart(
        f"{ear.title()} ear",
        "dB SPL at eardrum",
        (FREQUENCIES_HZ[0], FREQUENCIES_HZ[-1]),
        drawn_db_spl.min() - _MARGIN_DB,
        drawn_db_spl.max() + _MARGIN_DB,
        curves,
        marks,
        [Band(FREQUENCIES_HZ, soft, loud, colour)],
    )


def _start_curves(start: GainTable, changed: GainTable, ear: Ear) -> list[Curve]:
    """Draw the start for medium speech, and for any level that is changed differently."""
    colour, dashed = EAR_COLOURS[ear], Qt.PenStyle.DashLine
    medium, *others = speech_map.start_curves_db_spl(start, changed)
    return [
        Curve(FREQUENCIES_HZ, medium, colour, "Start", style=dashed),
        *(Curve(FREQUENCIES_HZ, each, colour, width=1, style=dashed) for each in others),
    ]
