"""Insertion gain against frequency."""

from dataclasses import replace

import numpy as np

from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.reports.aid.curves import GainCurves
from tuner.reports.charts import symbols
from tuner.reports.charts.chart import DASHED, DOTTED, Area, Axis, Chart, Curve, Ink, Menu
from tuner.reports.charts.session import Charted
from tuner.session.trial import OPTION_NAMES

FIT_CAPTION = "Dotted: soft speech. Solid: medium. Dashed: loud."
_LEVEL = "Input level"
_MARGIN_DB = 10


def fit_chart(fit: Fit, ear: Ear) -> Chart:
    """Both ears get the same scale, so that they can be compared by eye."""
    every_db = np.array([table.array for table in fit.tables.values()])
    soft, medium, loud = fit.tables[ear].array
    return Chart(
        f"Starting gain of the {ear} ear",
        FIT_CAPTION,
        Axis.of_frequencies(FREQUENCIES_HZ),
        _gain_axis(every_db.min(initial=0), every_db.max(initial=20)),
        [
            Curve(FREQUENCIES_HZ, soft, Ink(ear), 2, DOTTED),
            Curve(FREQUENCIES_HZ, medium, Ink(ear), 2.5, symbol=symbols.OF_EAR[ear]),
            Curve(FREQUENCIES_HZ, loud, Ink(ear), 2, DASHED),
        ],
    )


def gain_chart(charted: Charted) -> Chart:
    """Show the starting fit, the estimate with its band, and the pair now asked."""
    session, heard = charted.session, charted.session.setup.material.input_db_spl
    levels = {f"{e:g}": f"{e:g} dB input" for e in sorted({*INPUT_LEVELS_DB_SPL, heard})}
    menu = Menu(_LEVEL, levels, charted.picked.get(_LEVEL, f"{heard:g}"))
    level, margin_db = float(menu.chosen), 0 if session.result else _MARGIN_DB
    curves, bands, shown_db = [], [], []
    for ear in session.setup.compared.start.tables:
        gains = GainCurves.of(session, charted.favourites.cloud, ear, level)
        curves += _curves(charted, gains, ear, level)
        bands.append(Area(FREQUENCIES_HZ, gains.low_db, gains.high_db, Ink(ear)))
        # The scale stays put from pair to pair, unless a curve would leave it.
        shown_db += [gains.start_db - margin_db, gains.start_db + margin_db]
        shown_db += [gains.low_db, gains.high_db]
    every_db = np.array([*shown_db, *(curve.y for curve in curves)])
    # A curve has its ear's colour, so the key tells the curves apart by width and dashes.
    key = {each.name: replace(each, x=[], y=[], ink=Ink.GREY, symbol=()) for each in curves}
    return Chart(
        "Gain",
        "Right ○, left ×. Shaded: the likely range.",
        Axis.of_frequencies(FREQUENCIES_HZ),
        _gain_axis(every_db.min(), every_db.max()),
        [*(replace(each, name="") for each in curves), *key.values()],
        bands,
        menus=[menu],
    )


def _curves(charted: Charted, gains: GainCurves, ear: Ear, level: float) -> list[Curve]:
    ink, best = Ink(ear), "Result" if charted.session.result else "Best"
    curves = [
        Curve(FREQUENCIES_HZ, gains.start_db, ink, 1.5, DASHED, name="Start"),
        Curve(FREQUENCIES_HZ, gains.estimate_db, ink, 2.5, symbol=symbols.OF_EAR[ear], name=best),
    ]
    if gains.options_db:
        a_db, b_db = gains.options_db
        curves.append(Curve(FREQUENCIES_HZ, a_db, ink, 0.8, name=OPTION_NAMES[0]))
        curves.append(Curve(FREQUENCIES_HZ, b_db, ink, 1.5, DOTTED, name=OPTION_NAMES[1]))
    if charted.adjustment:
        adjusted_db = charted.adjustment.tables[ear].at(level)
        curves.append(Curve(FREQUENCIES_HZ, adjusted_db, ink, 4, DOTTED, name="Adjusted"))
    return curves


def _gain_axis(low_db: float, high_db: float) -> Axis:
    low_db = 5 * np.floor(low_db / 5)
    high_db = max(5 * np.ceil(high_db / 5), low_db + 5)
    step_db = 5 if high_db - low_db <= 25 else 10
    return Axis.of_numbers("Insertion gain (dB)", low_db, high_db, step_db)
