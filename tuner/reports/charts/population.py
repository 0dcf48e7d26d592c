"""What a population's listeners prefer, and the pairs that it saves."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from tuner.arrays import Floats, Integers
from tuner.devices.device import Device
from tuner.devices.recording_set import RecordingSet
from tuner.learning.population.profiles import Profiles
from tuner.learning.population.savings import FOLDS, Rehearsal, Savings
from tuner.reports.charts.chart import DASHED, SERIES_INKS, Axis, Chart, Curve, Ink, Note
from tuner.reports.charts.ruler import Ruler, in_one_unit
from tuner.reports.charts.symbols import CIRCLE, SQUARE
from tuner.reports.phrases import counted, people, shortened
from tuner.session.progress import PAIR_S

TYPES_CAPTION = (
    "Thick: a listener type, with its share. Thin: one patient, in the nearest type’s colour."
)
SAVINGS_CAPTION = (
    "A stand-in is a simulated listener who answers as one patient did. The population that it "
    "starts from is learned without that patient."
)
_LETTERS_ACROSS = 84
_USUAL_PAIRS = 20
TOO_FEW_FOR_SAVINGS = f"This can be estimated once {FOLDS} of this clinic’s patients have joined."
_RESULTS = {
    1: "The results from this population suited them better.",
    0: "Neither way gave clearly better results.",
    -1: "The results from this population suited them less well.",
}


def types_chart(
    subject: Device | RecordingSet,
    types: Profiles,
    shares: Floats,
    members: Floats,
    nearest: Integers,
) -> Chart:
    """Controls that cannot share an axis each span the chart's height, and name their ends."""
    if isinstance(subject, RecordingSet) or (
        in_one_unit(subject) and not any(subject.start.values())
    ):
        return _lines(types, shares, members, nearest)
    rulers = list(map(Ruler, subject.controls))

    def heights(vectors: Floats) -> Floats:
        return np.column_stack([(r.places(subject, vectors) - r.ends[0]) / r.span for r in rulers])

    chart = _lines(types._replace(values=heights(types.values)), shares, heights(members), nearest)
    starts = [ruler.share(ruler.control.start) for ruler in rulers]
    start = Curve(range(len(rulers)), starts, Ink.TEXT, 1, DASHED, SQUARE, "Start")
    preferred = [subject.setting(each) for each in types.values]
    return replace(
        chart,
        upwards=Axis("Preferred setting", -0.12, 1.12, {}),
        curves=[*chart.curves, start],
        notes=[
            Note(column, ruler.share(value), ruler.text(value), -1 if ruler.share(value) else 1)
            for column, ruler in enumerate(rulers)
            for value in (*ruler.landmarks, *(each[ruler.control.name] for each in preferred))
        ],
    )


def _lines(types: Profiles, shares: Floats, members: Floats, nearest: Integers) -> Chart:
    columns = range(len(types.columns))
    longest = max(_LETTERS_ACROSS // len(columns), 4)
    everyone = np.concatenate([types.values, members])
    low, high = min(everyone.min(), -1), max(everyone.max(), 1)
    thin, thick, lone = [], [], CIRCLE if len(columns) == 1 else ()
    for index, (values, ink) in enumerate(zip(types.values, cycle(SERIES_INKS))):
        name = f"Type {index + 1}: {shares[index]:.0%}"
        thick.append(Curve(columns, values, ink, 3.5, symbol=CIRCLE, name=name))
        thin += [
            Curve(columns, member, ink, 1, symbol=lone, opacity=0.35)
            for member in members[nearest == index]
        ]
    return Chart(
        "Listener types",
        TYPES_CAPTION,
        Axis.of_names([shortened(name, longest) for name in types.columns]),
        Axis.of_numbers(types.axis, 1.1 * low, 1.1 * high),
        [*thin, *thick],
    )


def savings_chart(rehearsals: Sequence[Rehearsal]) -> Chart:
    pairs = np.reshape([(e.starter_pairs, e.population_pairs) for e in rehearsals], (-1, 2))
    curves = [
        Curve([0, 1], each, Ink.GREY, 1, name="" if place else "One stand-in", opacity=0.5)
        for place, each in enumerate(pairs)
    ]
    if rehearsals:
        curves.append(Curve([0, 1], pairs.mean(axis=0), Ink.TEAL, 3.5, symbol=CIRCLE, name="Mean"))
    return Chart(
        "Pairs in a session",
        SAVINGS_CAPTION,
        Axis.of_names(["Without this population", "With it"]),
        Axis.of_numbers("Pairs before the blind check", 0, pairs.max(initial=_USUAL_PAIRS) + 1),
        curves,
    )


def savings_headline(savings: Savings) -> str:
    saved, sign = abs(savings.pairs_saved.value), savings.pairs_saved.clear_sign
    if not (sign and round(saved)):
        return "No clear saving yet"
    pairs, minutes = counted(round(saved), "pair"), saved * PAIR_S / 60
    return f"{'Saves' if sign > 0 else 'Costs'} about {pairs} ({minutes:.1f} min) a session"


def savings_evidence(savings: Savings, simulated: bool) -> str:
    saved = savings.pairs_saved
    return (
        f"Estimated by simulation. Stand-ins for {people(savings.stand_ins, simulated)} "
        f"needed {savings.population_pairs:.1f} pairs with this population and "
        f"{savings.starter_pairs:.1f} without it, before the blind check. The difference is good "
        f"to about ±{2 * saved.standard_error:.1f} pairs. {_RESULTS[savings.lead.clear_sign]}"
    )
