"""Insertion gain against frequency."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuner.devices.delivery import Delivery
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, row_weights
from tuner.learning.estimate import CREDIBILITY
from tuner.reports.charts import symbols
from tuner.reports.charts.chart import DASHED, DOTTED, Area, Axis, Chart, Curve, Ink, Menu
from tuner.reports.charts.session import Charted
from tuner.session.trial import OPTION_NAMES

FIT_CAPTION = "Dotted: soft speech. Solid: medium. Dashed: loud."
_LEVEL = "Input level"
_MARGIN_DB = 10
_TAIL = (1 - CREDIBILITY) / 2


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
    delivery = session.delivery
    assert isinstance(delivery, Delivery)
    for ear, table in delivery.start.tables.items():
        start_db = table.at(level)
        changes_db = row_weights(level) @ delivery.changes_db(charted.favourites.cloud)[ear]
        low_db, high_db = start_db + np.quantile(changes_db, [_TAIL, 1 - _TAIL], axis=0)
        curves += _curves(charted, ear, level)
        bands.append(Area(FREQUENCIES_HZ, low_db, high_db, Ink(ear)))
        # The scale stays put from pair to pair, unless a curve would leave it.
        shown_db += [start_db - margin_db, start_db + margin_db, low_db, high_db]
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


def _curves(charted: Charted, ear: Ear, level: float) -> list[Curve]:
    def curve(fit: Fit, name: str, width: float, dashes: Sequence[float] = ()) -> Curve:
        return Curve(FREQUENCIES_HZ, fit.tables[ear].at(level), Ink(ear), width, dashes, name=name)

    session, delivery = charted.session, charted.session.delivery
    best = curve(session.best_fit, "Result" if session.result else "Best", 2.5)
    curves = [
        curve(delivery.start, "Start", 1.5, DASHED),
        replace(best, symbol=symbols.OF_EAR[ear]),
    ]
    if session.pending:
        a, b = map(delivery.fit, session.pending.options)
        curves += [curve(a, OPTION_NAMES[0], 0.8), curve(b, OPTION_NAMES[1], 1.5, DOTTED)]
    if charted.adjustment:
        curves.append(curve(charted.adjustment, "Adjusted", 4, DOTTED))
    return curves


def _gain_axis(low_db: float, high_db: float) -> Axis:
    low_db = 5 * np.floor(low_db / 5)
    high_db = max(5 * np.ceil(high_db / 5), low_db + 5)
    step_db = 5 if high_db - low_db <= 25 else 10
    return Axis.of_numbers("Insertion gain (dB)", low_db, high_db, step_db)
