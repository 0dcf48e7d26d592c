"""One ear's aided speech between its thresholds and discomfort levels, at the eardrum."""

import numpy as np

from tuner.hearing.audiology import speech_map
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Measure
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, MEDIUM_DB_SPL
from tuner.hearing.audiology.real_ear import at_eardrum_db_spl, unaided_speech_db_spl
from tuner.hearing.audiology.targets import Targets
from tuner.reports.charts import symbols
from tuner.reports.charts.chart import DASH_DOTTED, DASHED, DOTTED, Area, Axis, Chart, Curve, Ink
from tuner.reports.description import MappedEar
from tuner.reports.report import Report

CAPTION = (
    "Computed for an average adult ear, not measured. Lines show speech at 65 dB SPL in third "
    "octaves, and the band spans 50 to 80."
)
_USUAL_DB_SPL, _MARGIN_DB, _STEP_DB = (20, 140), 4, 20


def drawn_audiogram(report: Report) -> Audiogram:
    """Give the session's thresholds, with today's discomfort levels, which judge its result."""
    discomfort = report.description.today.audiogram.discomfort
    return report.setup.compared.audiogram.model_copy(update={"discomfort": discomfort})


def speech_maps(report: Report) -> dict[Ear, Chart]:
    audiogram = drawn_audiogram(report)
    return {each.ear: speech_map_chart(audiogram, each) for each in report.description.mapped_ears}


def speech_map_chart(
    audiogram: Audiogram, mapped: MappedEar, before: str = "Start", after: str = "Changed"
) -> Chart:
    ear, ink = mapped.ear, Ink(mapped.ear)
    table = (mapped.changed or mapped.start).tables[ear]
    soft, medium, loud = (speech_map.aided_speech_db_spl(table, e) for e in INPUT_LEVELS_DB_SPL)
    curves = []
    if mapped.changed:
        start, *edges = speech_map.start_curves_db_spl(mapped.start.tables[ear], table)
        curves.append(Curve(FREQUENCIES_HZ, start, ink, 1.5, DASHED, name=before))
        for edge in edges:
            level = "soft" if edge.mean() < start.mean() else "loud"
            curves.append(Curve(FREQUENCIES_HZ, edge, ink, 1.5, DOTTED, name=f"{before}, {level}"))
    name = after if mapped.changed else "Aided speech"
    curves += [Curve(FREQUENCIES_HZ, medium, ink, 2.5, name=name), *_hearing(audiogram, ear)]
    if mapped.targets:
        curves += _targets(mapped.targets, ear)
    if mapped.limit_db_hl is not None:
        limit = at_eardrum_db_spl(mapped.limit_db_hl, FREQUENCIES_HZ)
        curves.append(Curve(FREQUENCIES_HZ, limit, Ink.MUTED, 2, DASH_DOTTED, name="Limit"))
    # Every aided ear's hearing counts, so that both maps have the same scale.
    others = (curve for each in mapped.start.tables for curve in _hearing(audiogram, each))
    shown = np.concatenate([_USUAL_DB_SPL, soft, loud, *(each.y for each in (*curves, *others))])
    low, high = shown.min() - _MARGIN_DB, shown.max() + _MARGIN_DB
    return Chart(
        f"Speech map of the {ear} ear",
        CAPTION,
        Axis.of_frequencies(FREQUENCIES_HZ),
        Axis.of_numbers("dB SPL at eardrum", low, high, _STEP_DB),
        curves,
        [Area(FREQUENCIES_HZ, soft, loud, ink)],
    )


def _targets(targets: Targets, ear: Ear) -> list[Curve]:
    """Mark each target with a plus, as a real-ear analyser does. Medium speech has the boldest."""
    rows = targets.gain_db.get(ear, {})
    boldest = min(rows, key=lambda level: abs(level - MEDIUM_DB_SPL), default=None)
    marks = [
        Curve(
            [frequency_hz],
            unaided_speech_db_spl(level, [frequency_hz]) + gain_db,
            Ink.TEXT if level == boldest else Ink.MUTED,
            symbol=symbols.TARGET,
            opacity=1 if level == boldest else 0.5,
        )
        for level, row in rows.items()
        for frequency_hz, gain_db in row.items()
    ]
    key = Curve([], [], Ink.TEXT, 0, symbol=symbols.TARGET, name=targets.label)
    return [*marks, key] if marks else []


def _hearing(audiogram: Audiogram, ear: Ear) -> list[Curve]:
    """Louder is upwards here, unlike on an audiogram, and so is the arrow for no response."""
    curves = []
    for measure, name, symbol in (
        (Measure.AIR, "Threshold", symbols.OF_EAR[ear]),
        (Measure.DISCOMFORT, "Discomfort", symbols.DISCOMFORT),
    ):
        if audiogram.curve(ear, measure):
            points = speech_map.measured_points(audiogram, ear, measure)
            tested_hz, levels = points.frequencies_hz, points.levels_db_spl
            key = name + " (↑ no response)" * any(points.no_response)
            curves.append(Curve(tested_hz, levels, Ink.TEXT, 1, symbol=symbol, name=key))
            curves += [
                Curve([hz], [level], Ink.TEXT, 1, symbol=symbols.ARROW_UP)
                for hz, level, unheard in zip(tested_hz, levels, points.no_response, strict=True)
                if unheard
            ]
    if audiogram.curve(ear) and not audiogram.curve(ear, Measure.DISCOMFORT):
        levels = speech_map.estimated_discomfort_db_spl(audiogram, ear)
        curves.append(Curve(FREQUENCIES_HZ, levels, Ink.TEXT, 2, DOTTED, name="Est. discomfort"))
    return curves
