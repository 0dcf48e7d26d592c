"""The charts of a session on a recording set."""

import numpy as np

from tuner.arrays import Floats
from tuner.devices.recording_set import index_of
from tuner.learning.estimate import CREDIBILITY
from tuner.reports.charts.chart import DASHED, SERIES_INKS, Area, Axis, Chart, Curve, Ink
from tuner.reports.charts.session import Charted, answers_axis
from tuner.reports.phrases import shortened
from tuner.session.setup import RecordingsSetup
from tuner.session.state import Session

_MOST_BARS = 10
_FEWEST_WINS_SHOWN = 5
_CHANCE = Axis.of_numbers("Chance of being best (%)", 0, 105, 20)


def chance_chart(charted: Charted) -> Chart:
    names, bars = _bars(charted.session, 100 * np.array(charted.session.estimate.chances), Ink.TEAL)
    settled = Curve([100 * CREDIBILITY] * 2, [names.first, names.last], Ink.GREY, 1, DASHED)
    caption = "It is settled once a candidate passes the dashed line."
    return Chart("Which is best", caption, _CHANCE, names, [settled], bars)


def wins_chart(charted: Charted) -> Chart:
    wins = np.zeros(len(charted.session.estimate.chances))
    for options, answer in charted.session.answers:
        if answer.preferred is not None:
            wins[index_of(options[answer.preferred])] += 1
    names, bars = _bars(charted.session, wins, Ink.GREY)
    pairs = Axis.of_numbers("Pairs", 0, max(wins.max(), _FEWEST_WINS_SHOWN))
    caption = "How often the patient has chosen each candidate."
    return Chart("Pairs won", caption, pairs, names, areas=bars)


def chance_course_chart(charted: Charted) -> Chart:
    session = charted.session
    chances = 100 * np.array([estimate.chances for estimate in session.estimates])
    leaders = _leaders(session, len(SERIES_INKS))
    curves = [
        Curve(range(len(chances)), chances[:, index], ink, 2.5, name=name)
        for (index, name), ink in zip(leaders.items(), SERIES_INKS, strict=False)
    ]
    caption = "The leading candidates’ chances, after each answer."
    return Chart("Uncertainty", caption, answers_axis(session), _CHANCE, curves)


def _leaders(session: Session, most: int) -> dict[int, str]:
    """Name the likeliest candidates in the set's own order, so that they do not jump about."""
    candidates = RecordingsSetup.of(session.setup).subject.candidates
    likeliest = sorted(np.argsort(session.estimate.chances)[-most:].tolist())
    return {index: shortened(candidates[index].name, 18) for index in likeliest}


def _bars(session: Session, lengths: Floats, ink: Ink) -> tuple[Axis, list[Area]]:
    leaders = _leaders(session, _MOST_BARS)
    return Axis.of_names(list(leaders.values()), backwards=True), [
        Area.bar(0, lengths[index], place - 0.3, place + 0.3, ink)
        for place, index in enumerate(leaders)
    ]
