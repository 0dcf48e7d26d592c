"""Where the best setting of an aid is likely to lie, and how sure that is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tuner.arrays import Floats
from tuner.devices.control import Control
from tuner.devices.device import Setting
from tuner.devices.options import Value
from tuner.reports.charts import symbols
from tuner.reports.charts.chart import (
    DASHED,
    SERIES_INKS,
    Area,
    Axis,
    Chart,
    Cloud,
    Curve,
    Ink,
    Menu,
    Note,
    Series,
)
from tuner.reports.charts.gain import gain_chart
from tuner.reports.charts.ruler import Ruler, in_one_unit
from tuner.reports.charts.session import Charted, answers_axis
from tuner.reports.phrases import chance
from tuner.session.setup import AidSetup
from tuner.session.state import Session
from tuner.session.trial import OPTION_NAMES

_WHERE = "Where the best lies"
_LOWEST_TOP_PERCENT = 40
_CLOUD_OPACITY = 0.86
_BAND_PX = 14
_CHOICE_SHARE = 0.04


def result_chart(charted: Charted) -> Chart:
    """Show the gain or, if the device changes none, where each control stands in its range."""
    controls = AidSetup.of(charted.session.setup).device.controls
    return gain_chart(charted) if any(each.shape for each in controls) else _setting(charted)


def _setting(charted: Charted) -> Chart:
    session, device = charted.session, AidSetup.of(charted.session.setup).device
    rulers = list(map(Ruler, device.controls))

    def marks(name: str, setting: Setting, ink: Ink, symbol: symbols.Symbol) -> Iterator[Curve]:
        for row, ruler in enumerate(rulers):
            yield Curve([ruler.share(setting[ruler.control.name])], [row], ink, symbol=symbol)
        yield Curve([], [], ink, 0, symbol=symbol, name=name)

    best = "Result" if session.result else "Best"
    curves = [
        *(each for row, ruler in enumerate(rulers) for each in _track(charted, ruler, row)),
        *marks("Start", device.start, Ink.MUTED, symbols.CIRCLE),
        *marks(best, session.estimate.setting, Ink.TEXT, symbols.PLUS),
    ]
    if kept := session.override and session.override.option:
        curves += marks("Override", kept, Ink.ORANGE, symbols.SQUARE)
    rows = Axis.of_names([each.label for each in device.controls], backwards=True)
    return Chart(
        "Setting",
        "Shaded: still likely."
        + " %: the chance that a choice is best." * any(each.choices for each in device.controls),
        Axis("", -0.3, 1.3, {}),
        replace(rows, first=rows.first + 0.04 * len(rulers)),
        curves,
        notes=[each for row, ruler in enumerate(rulers) for each in _notes(charted, ruler, row)],
    )


def _track(charted: Charted, ruler: Ruler, row: int) -> Iterator[Curve]:
    """Draw a control's range, and shade its interval, or each choice as deeply as it is likely."""
    control = ruler.control
    yield Curve([0, 1], [row] * 2, Ink.GREY, 1)
    if control.name in charted.session.conditions.untuned:
        return
    for choice in control.choices:
        share, opacity = ruler.share(choice), 0.55 * _chance_of(charted, ruler, choice)
        ends = [share - _CHOICE_SHARE, share + _CHOICE_SHARE]
        yield Curve(ends, [row] * 2, Ink.TEAL, _BAND_PX, opacity=opacity)
    if not control.choices:
        ends = list(map(ruler.share, charted.session.estimate.interval[control.name]))
        yield Curve(ends, [row] * 2, Ink.TEAL, _BAND_PX, opacity=0.35)


def _notes(charted: Charted, ruler: Ruler, row: int) -> list[Note]:
    """Name the best value first, so that the others give way to it."""
    best = charted.session.estimate.setting[ruler.control.name]
    texts = {value: ruler.text(value) for value in (best, *ruler.landmarks)}
    if ruler.control.name in charted.session.conditions.untuned:
        texts[best] += ", not tuned"
    elif ruler.control.choices:
        texts[best] += f" {chance(_chance_of(charted, ruler, best))}"
    return [Note(ruler.share(value), row, text, lines_down=0.9) for value, text in texts.items()]


def _chance_of(charted: Charted, ruler: Ruler, choice: Value) -> float:
    return float(np.mean(_favourites(charted, ruler) == ruler.place(choice)))


def uncertainty_chart(charted: Charted) -> Chart:
    """Show how each control's interval shrinks, as a share of its range if their units differ."""
    session, device = charted.session, AidSetup.of(charted.session.setup).device
    tuned = [each for each in device.controls if each.name not in session.conditions.untuned]
    answers, curves, widest, as_they_are = answers_axis(session), [], 0.0, in_one_unit(device)
    for control, ink in zip(tuned, SERIES_INKS, strict=False):
        scale = 0.5 if as_they_are else 100 / Ruler(control).span
        widths = scale * _widths(session, control)
        curves.append(Curve(range(len(widths)), widths, ink, 2.5, name=control.label))
        heard = 0 if control.choices else scale * 2 * control.axes[0].jnd
        curves += [Curve([0, answers.last], [heard] * 2, ink, 1, DASHED)] * bool(heard)
        widest = max(widest, *widths, 1.2 * heard)
    if as_they_are:
        upwards = Axis.of_numbers(
            f"Uncertainty ({f'± {device.units}'.strip()})", 0, 1.05 * widest or 1
        )
    else:
        upwards = Axis.of_numbers("Uncertainty (% of range)", 0, max(widest, 100))
    return Chart(
        "Uncertainty",
        "Lower is surer."
        + " Dashed: the smallest change that is heard." * any(not each.choices for each in tuned),
        answers,
        upwards,
        curves,
    )


def likeliest_chart(charted: Charted) -> Chart:
    """Show bars over a device's only control, or else a cloud over two of them."""
    first, *others = AidSetup.of(charted.session.setup).device.controls
    return _cloud(charted) if others else _histogram(charted, Ruler(first))


def _histogram(charted: Charted, ruler: Ruler) -> Chart:
    places, counts = np.unique(_favourites(charted, ruler).round(6), return_counts=True)
    percents, half = 100 * counts / counts.sum(), 0.425 * ruler.step
    top = max(1.4 * percents.max(), _LOWEST_TOP_PERCENT)
    chances = Axis.of_numbers("Chance (%)", 0, top)
    marked = _marked(charted, ruler)
    return Chart(
        _WHERE,
        "A taller bar is likelier. + is the best so far.",
        ruler.axis,
        replace(chances, ticks={at: text for at, text in chances.ticks.items() if at <= 100}),
        _marks(marked, [0.8 * top] * len(marked)),
        [
            Area.bar(place - half, place + half, 0, percent, Ink.TEAL)
            for place, percent in zip(places, percents, strict=True)
        ],
    )


def _cloud(charted: Charted) -> Chart:
    controls = AidSetup.of(charted.session.setup).device.controls
    labels = {str(place): control.label for place, control in enumerate(controls)}
    first = int(len(controls) > 2 and controls[0].sets_volume)
    usual = {"Across": str(first), "Upwards": str(first + 1)}
    menus = [Menu(name, labels, charted.picked.get(name, usual[name])) for name in usual]
    across, upwards = (Ruler(controls[int(menu.chosen)]) for menu in menus)
    (x, near_x), (y, near_y) = _cells(charted, across), _cells(charted, upwards)
    crowding = near_x.T @ near_y
    return Chart(
        _WHERE,
        "Stronger colour is likelier. + is the best so far.",
        across.axis,
        upwards.axis,
        _marks(_marked(charted, across), _marked(charted, upwards)),
        cloud=Cloud(x, y, _CLOUD_OPACITY * crowding / crowding.max(), Ink.TEAL),
        menus=menus if len(controls) > 2 else (),
    )


def _cells(charted: Charted, ruler: Ruler) -> tuple[Series, Floats]:
    """Cut a range into steps. Give its two edges, and how near each draw lies to each step."""
    (first, last), step = ruler.ends, ruler.step
    centres = np.linspace(first, last, round((last - first) / step) + 1)
    steps_off = (centres - _favourites(charted, ruler)[:, None]) / step
    # Neighbouring numbers sound much alike, but neighbouring choices need not.
    nearness = steps_off == 0 if ruler.control.choices else np.exp(-0.5 * steps_off**2)
    return (first - step / 2, last + step / 2), nearness.astype(float)


def _favourites(charted: Charted, ruler: Ruler) -> Floats:
    return ruler.places(AidSetup.of(charted.session.setup).device, charted.favourites.cloud)


def _marked(charted: Charted, ruler: Ruler) -> list[float]:
    """Give the control's place in the estimate, and then in each option of the pair now asked."""
    session = charted.session
    options = session.pending.options if session.pending else ()
    return [ruler.place(each[ruler.control.name]) for each in (session.estimate.setting, *options)]


def _marks(x: Series, y: Series) -> list[Curve]:
    return [
        Curve(x[1:], y[1:], Ink.PURPLE, symbol=symbols.SQUARE, labels=OPTION_NAMES),
        Curve(x[:1], y[:1], Ink.TEXT, 3, symbol=symbols.PLUS),
    ]


def _widths(session: Session, control: Control) -> Floats:
    """Give a control's interval before any answer, and after each.

    For choices it runs from their whole range, when all are equally likely, to 0 when one is sure.
    """
    if control.choices:
        leads = np.array([estimate.leads[control.name] for estimate in session.estimates])
        return np.asarray(len(control.choices) * (1 - leads))
    intervals = [estimate.interval[control.name] for estimate in session.estimates]
    return np.array([np.ptp(list(map(Ruler(control).place, ends))) for ends in intervals])
