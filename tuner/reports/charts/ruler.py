"""Lays any control's values along a line, so that equal steps take equal room."""

from dataclasses import dataclass
from math import ceil, floor, log2, log10

import numpy as np

from tuner.arrays import Floats
from tuner.devices.control import Control
from tuner.devices.device import Device
from tuner.devices.options import Value
from tuner.reports.charts.chart import Axis
from tuner.reports.phrases import shortened

_LONGEST_CHOICE = 14
_MOST_DECADES_DIVIDED = 3


def in_one_unit(device: Device) -> bool:
    """Say whether the controls can share an axis as they are."""
    alike = len({each.unit for each in device.controls}) == 1
    return alike and not any(each.choices or each.scale == "log" for each in device.controls)


@dataclass(frozen=True)
class Ruler:
    """A place is a number itself, its octave on a log scale, or a choice's position from 0."""

    control: Control

    def place(self, value: Value) -> float:
        if isinstance(value, str):
            return self.control.choices.index(value)
        return log2(value) if self.control.scale == "log" else value

    def places(self, device: Device, vectors: Floats) -> Floats:
        """Give this control's place in each of the device's vectors (n, axes)."""
        own = vectors[:, device.axes_of(self.control.name)]
        if self.control.choices:
            return np.array([self.place(self.control.at(each)) for each in own.tolist()])
        return np.asarray(self.place(self.control.start) + own[:, 0])

    @property
    def landmarks(self) -> tuple[Value, ...]:
        """Give a number's two ends, or every choice."""
        return self.control.choices or (self.control.minimum, self.control.maximum)

    @property
    def ends(self) -> tuple[float, float]:
        return self.place(self.landmarks[0]), self.place(self.landmarks[-1])

    @property
    def step(self) -> float:
        return self.control.axes[0].step

    @property
    def span(self) -> float:
        first, last = self.ends
        return last - first or self.step

    def share(self, value: Value) -> float:
        """Say how far along the range a value lies, from 0 to 1."""
        return (self.place(value) - self.ends[0]) / self.span

    def text(self, value: Value) -> str:
        return (
            shortened(value, _LONGEST_CHOICE)
            if isinstance(value, str)
            else self.control.text(value)
        )

    @property
    def axis(self) -> Axis:
        control, (first, last) = self.control, self.ends
        title = control.label + f" ({control.unit})" * bool(control.unit)
        if control.choices:
            return Axis(
                title, first - 0.5, last + 0.5, dict(enumerate(map(self.text, control.choices)))
            )
        if control.scale == "linear":
            return Axis.of_numbers(title, first - self.step, last + self.step)
        ticks = {
            log2(each): f"{each:g}" for each in _round_values(control.minimum, control.maximum)
        }
        return Axis(title, first - self.step, last + self.step, ticks)


def _round_values(low: float, high: float) -> list[float]:
    """Mark a log scale at 1, 2, 5, 10 and so on, or at its ends if it holds too few of those."""
    decades = range(floor(log10(low)), ceil(log10(high)) + 1)
    digits = (1, 2, 5) if log10(high / low) <= _MOST_DECADES_DIVIDED else (1,)
    values = (float(f"{digit}e{decade}") for digit in digits for decade in decades)
    inside = [each for each in values if low <= each <= high]
    return inside if len(inside) > 2 else [low, high, *inside]
