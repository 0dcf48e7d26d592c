"""Insertion gain against frequency."""

import numpy as np

from tuner.devices.delivery import Delivery
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, row_weights
from tuner.learning.estimate import CREDIBILITY
from tuner.reports.charts import symbols
from tuner.reports.charts.chart import DASHED, DOTTED, Area, Axis, Chart, Curve, Ink, Menu
from tuner.reports.charts.session import Charted

FIT_CAPTION = "Dotted: soft speech. Solid: medium. Dashed: loud."
_LEVEL = "Input level"
_LEAST_REACH_DB = 15
_ALIKE_DB = 1
"""Ears whose changes differ by no more than this share a line, and a band that covers both."""
_TAIL = (1 - CREDIBILITY) / 2


def fit_chart(fit: Fit, ear: Ear) -> Chart:
    """Both ears get the same scale, so that they can be compared by eye."""
    every_db = np.array([table.array for table in fit.tables.values()])
    soft, medium, loud = fit.tables[ear].array
    return Chart(
        f"Starting gain of the {ear} ear",
        FIT_CAPTION,
        Axis.of_frequencies(FREQUENCIES_HZ),
        _gain_axis("Insertion gain (dB)", every_db.min(initial=0), every_db.max(initial=20)),
        [
            Curve(FREQUENCIES_HZ, soft, Ink(ear), 2, DOTTED),
            Curve(FREQUENCIES_HZ, medium, Ink(ear), 2.5, symbol=symbols.OF_EAR[ear]),
            Curve(FREQUENCIES_HZ, loud, Ink(ear), 2, DASHED),
        ],
    )


def gain_chart(charted: Charted) -> Chart:
    """Show the change from the start that is best so far, with its likely range."""
    session, heard = charted.session, charted.session.setup.material.input_db_spl
    levels = {f"{e:g}": f"{e:g} dB input" for e in sorted({*INPUT_LEVELS_DB_SPL, heard})}
    menu = Menu(_LEVEL, levels, charted.picked.get(_LEVEL, f"{heard:g}"))
    level, delivery = float(menu.chosen), session.delivery
    assert isinstance(delivery, Delivery)
    sampled_db = delivery.changes_db(charted.favourites.cloud)
    fits = [session.best_fit, *filter(None, [charted.adjustment])]
    by_ear = {
        ear: np.array(
            [
                *np.quantile(row_weights(level) @ sampled_db[ear], [_TAIL, 1 - _TAIL], axis=0),
                *(fit.tables[ear].at(level) - table.at(level) for fit in fits),
            ]
        )
        for ear, table in delivery.start.tables.items()
    }
    every_db = np.array(list(by_ear.values()))
    drawn = [(f"{e.title()} ear", Ink(e), symbols.OF_EAR[e], db) for e, db in by_ear.items()]
    if len(drawn) > 1 and np.ptp(every_db[:, 2:], axis=0).max() <= _ALIKE_DB:
        both_db = [every_db[:, 0].min(axis=0), every_db[:, 1].max(axis=0), *every_db[:, 2:].mean(0)]
        drawn = [("Both ears", Ink.TEAL, (), np.array(both_db))]
    curves, bands = [Curve(FREQUENCIES_HZ, np.zeros(len(FREQUENCIES_HZ)), Ink.GREY, 1)], []
    for name, ink, symbol, (low_db, high_db, best_db, *adjusted_db) in drawn:
        bands.append(Area(FREQUENCIES_HZ, low_db, high_db, ink))
        curves.append(Curve(FREQUENCIES_HZ, best_db, ink, 2.5, symbol=symbol, name=name))
        curves += [Curve(FREQUENCIES_HZ, each, ink, 4, DOTTED) for each in adjusted_db]
    # The scale stays put from pair to pair, unless a curve would leave it.
    reach_db = max(abs(every_db).max(), _LEAST_REACH_DB)
    return Chart(
        "Change in gain",
        "Shaded: the likely range." + " Dotted: your adjustment." * bool(charted.adjustment),
        Axis.of_frequencies(FREQUENCIES_HZ),
        _gain_axis("From the start (dB)", -reach_db, reach_db),
        curves,
        bands,
        menus=[menu],
    )


def _gain_axis(title: str, low_db: float, high_db: float) -> Axis:
    low_db = 5 * np.floor(low_db / 5)
    high_db = max(5 * np.ceil(high_db / 5), low_db + 5)
    return Axis.of_numbers(title, low_db, high_db, 5 if high_db - low_db <= 30 else 10)
