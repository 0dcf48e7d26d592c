"""Where the best setting of an aid is likely to lie, and how sure that is."""

import numpy as np

from tuner.arrays import Floats
from tuner.devices.control import Control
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
    Series,
)
from tuner.reports.charts.session import Charted, answers_axis
from tuner.session.setup import AidSetup
from tuner.session.state import Session
from tuner.session.trial import OPTION_NAMES

_WHERE = "Where the best lies"
_LOWEST_TOP_PERCENT = 40
_CLOUD_OPACITY = 0.86


def uncertainty_chart(charted: Charted) -> Chart:
    """Show how each control's interval shrinks as answers arrive."""
    session, device = charted.session, AidSetup.of(charted.session.setup).device
    tuned = [each for each in device.controls if each.name not in session.conditions.untuned]
    answers, curves, widest = answers_axis(session), [], 0.0
    for control, ink in zip(tuned, SERIES_INKS, strict=False):
        widths = _half_widths(session, control.name)
        curves.append(Curve(range(len(widths)), widths, ink, 2.5, name=control.label))
        curves.append(Curve([0, answers.last], [control.jnd] * 2, ink, 1, DASHED))
        widest = max(widest, *widths, 1.2 * control.jnd)
    return Chart(
        "Uncertainty",
        "Lower is surer. Dashed: the smallest change that is heard.",
        answers,
        Axis.of_numbers(f"Uncertainty (± {device.units})", 0, 1.05 * widest or 1),
        curves,
    )


def likeliest_chart(charted: Charted) -> Chart:
    """Show bars over a device's only control, or else a cloud over two of them."""
    first, *others = AidSetup.of(charted.session.setup).device.controls
    return _cloud(charted) if others else _histogram(charted, first)


def _histogram(charted: Charted, control: Control) -> Chart:
    values, counts = np.unique(charted.favourites.cloud.round(6), return_counts=True)
    percents, half = 100 * counts / counts.sum(), 0.425 * control.step
    top = max(1.4 * percents.max(), _LOWEST_TOP_PERCENT)
    places = _places(charted, control)
    return Chart(
        _WHERE,
        "A taller bar is likelier. + is the best so far.",
        _control_axis(control),
        Axis.of_numbers("Chance (%)", 0, top),
        _marks(places, [0.8 * top] * len(places)),
        [
            Area.bar(value - half, value + half, 0, percent, Ink.TEAL)
            for value, percent in zip(values, percents, strict=True)
        ],
    )


def _cloud(charted: Charted) -> Chart:
    device = AidSetup.of(charted.session.setup).device
    labels = {str(place): control.label for place, control in enumerate(device.controls)}
    usual = {"Across": "1", "Upwards": "2"} if len(labels) > 2 else {"Across": "0", "Upwards": "1"}
    menus = [Menu(name, labels, charted.picked.get(name, usual[name])) for name in usual]
    shown = [int(menu.chosen) for menu in menus]
    across, upwards = (device.controls[place] for place in shown)
    lowest, highest, steps = device.minimum[shown], device.maximum[shown], device.steps[shown]
    shade = _density(charted.favourites.cloud[:, shown], lowest, highest, steps)
    x, y = np.transpose([lowest - steps / 2, highest + steps / 2])
    return Chart(
        _WHERE,
        "Stronger colour is likelier. + is the best so far.",
        _control_axis(across),
        _control_axis(upwards),
        _marks(_places(charted, across), _places(charted, upwards)),
        cloud=Cloud(x, y, _CLOUD_OPACITY * shade, Ink.TEAL),
        menus=menus,
    )


def _control_axis(control: Control) -> Axis:
    low, high = control.minimum - control.step, control.maximum + control.step
    return Axis.of_numbers(f"{control.label} ({control.unit})", low, high)


def _places(charted: Charted, control: Control) -> list[float]:
    """Give the control's value in the estimate, and then in each option of the pair now asked."""
    session = charted.session
    options = session.pending.options if session.pending else ()
    return [
        control.coordinates(setting[control.name])[0]
        for setting in (session.estimate.setting, *options)
    ]


def _marks(x: Series, y: Series) -> list[Curve]:
    return [
        Curve(x[1:], y[1:], Ink.PURPLE, symbol=symbols.SQUARE, labels=OPTION_NAMES),
        Curve(x[:1], y[:1], Ink.TEXT, 3, symbol=symbols.PLUS),
    ]


def _half_widths(session: Session, control: str) -> Floats:
    """Return half the width of a control's interval before any answer, and then after each."""
    low, high = np.transpose([estimate.interval[control] for estimate in session.estimates])
    return np.asarray((high - low) / 2)


def _density(points: Floats, lowest: Floats, highest: Floats, steps: Floats) -> Floats:
    """Return how densely the points (n, 2) lie at each step of a grid, from 0 to 1."""
    across, up = (
        np.exp(-0.5 * ((np.arange(low, high + step / 2, step) - values[:, None]) / step) ** 2)
        for values, low, high, step in zip(points.T, lowest, highest, steps, strict=True)
    )
    crowding = across.T @ up
    return np.asarray(crowding / crowding.max())
