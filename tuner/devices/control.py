"""The parts of a device: a control, any gain that it adds, and what a listener hears of it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import floor, isclose, log2, log10, sqrt
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    FiniteFloat,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from tuner.arrays import Floats
from tuner.devices.options import Value
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.hearing.levels import on_log_frequency
from tuner.validation import revised

FROM_FILE = {"from_file": True}
"""The validation context for a device file.

It turns on range checks that a stored device is spared, so that a stored device always opens.
"""

_MOST_STEPS = 400
_MOST_CHOICES = 6
_LONGEST_LABEL = 20
_MOST_CHANGE_DB = 40
_SMALLEST, _LARGEST = 1e-6, 1e6


def _between(least: float, most: float) -> AfterValidator:
    """Refuse a number so small or so large that arithmetic on it would overflow."""

    def check(value: float, info: ValidationInfo) -> float:
        if info.context == FROM_FILE and not least <= value <= most:
            raise ValueError(f"must be from {least:g} to {most:g}, but is {value!r}")
        return value

    return AfterValidator(check)


def _explained(name: object, check: ValidatorFunctionWrapHandler) -> object:
    """Refuse a name in words, which a clinician reads more easily than a pattern."""
    try:
        return check(name)
    except ValidationError as error:
        raise ValueError(
            f"must be a letter from A to Z and then letters, digits, - or _, but is {name!r}"
        ) from error


Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$"), WrapValidator(_explained)]
_Number = Annotated[FiniteFloat, _between(-_LARGEST, _LARGEST)]
_Positive = Annotated[FiniteFloat, Field(gt=0), _between(_SMALLEST, _LARGEST)]
_Choice = Annotated[str, Field(pattern=r"^\w[\w .+-]{0,23}$")]


class Shape(BaseModel, frozen=True, extra="forbid"):
    """The gain that one unit of a control adds: one row for all input levels, or one for each."""

    frequencies_hz: Annotated[tuple[_Positive, ...], Field(min_length=1)]
    gain_db: tuple[tuple[_Number, ...], ...]

    @field_validator("gain_db", mode="before")
    @classmethod
    def _as_rows(cls, gain_db: object) -> object:
        is_one_row = isinstance(gain_db, list | tuple) and not any(
            isinstance(row, list | tuple) for row in gain_db
        )
        return [gain_db] if is_one_row else gain_db

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(low >= high for low, high in pairwise(self.frequencies_hz)):
            raise ValueError(f"frequencies_hz must rise, but are {list(self.frequencies_hz)}")
        if len(self.gain_db) not in (1, len(INPUT_LEVELS_DB_SPL)):
            raise ValueError(
                f"gain_db needs one row, or one for each of {INPUT_LEVELS_DB_SPL} dB SPL, "
                f"but has {len(self.gain_db)}"
            )
        if any(len(row) != len(self.frequencies_hz) for row in self.gain_db):
            raise ValueError(
                f"gain_db needs a value for each of the {len(self.frequencies_hz)} frequencies"
            )
        return self


_NO_GAIN = Shape(frequencies_hz=[1000], gain_db=[[0]])


class EarFactors(BaseModel, frozen=True, extra="forbid"):
    """A control's shape is multiplied by each ear's factor."""

    right: Annotated[FiniteFloat, Field(ge=-1, le=1)]
    left: Annotated[FiniteFloat, Field(ge=-1, le=1)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.right or self.left):
            raise ValueError("one ear at least needs a factor other than 0")
        return self


class Axis(NamedTuple):
    """The search moves along axes, on each of which the start is 0.

    A number has one axis, in its own unit or in octaves. A choice has one for each of its choices
    but the start, which is 1 where that is chosen.
    """

    control: str
    minimum: float
    maximum: float
    step: float
    jnd: float
    ideal_mean: float
    ideal_sd: float


class Control(BaseModel, frozen=True, extra="forbid"):
    """One adjustment, which is a number or a choice. Its values are whole steps from its start.

    On a log scale, ``step``, ``jnd`` and ``ideal_sd`` are their sizes just above the start. For a
    choice, the numbers describe the way from the start (0) to any other choice (1).
    """

    name: Name
    label: Annotated[str, Field(min_length=1, max_length=_LONGEST_LABEL)]
    unit: Annotated[str, Field(max_length=8)]
    minimum: _Number
    maximum: _Number
    step: _Positive
    jnd: _Positive
    """The just-noticeable difference (JND), which is the smallest change that is heard."""
    ideal_mean: _Number = 0.0
    """The value that patients are expected to prefer on average."""
    ideal_sd: _Positive
    """The standard deviation that is expected of patients' preferred values."""
    shape: Shape | None = None
    """Without a shape the control changes no gain, and is a parameter of a processor."""
    ears: EarFactors | None = Field(default=None, exclude_if=lambda ears: ears is None)
    """Without these factors, the control does the same in both ears."""
    left_shape: Shape | None = Field(default=None, exclude_if=lambda shape: shape is None)
    """With this, ``shape`` is the right ear's alone."""
    start: _Number | str = Field(default=0.0, exclude_if=lambda start: start == 0)
    scale: Literal["linear", "log"] = Field(default="linear", exclude_if=lambda s: s == "linear")
    choices: Annotated[tuple[_Choice, ...], Field(max_length=_MOST_CHOICES)] = Field(
        default=(), exclude_if=lambda choices: not choices
    )

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        label = str(given.get("name")).replace("-", " ").replace("_", " ").capitalize()
        try:
            usual = _usual_for_choices(given) if given.get("choices") else _usual_for_numbers(given)
        except (ArithmeticError, LookupError, TypeError, ValueError):
            # The faulty key is named when it is checked, so these only need to be present.
            usual = {"step": 1, "jnd": 1, "ideal_sd": 1}
        return {"label": label[:_LONGEST_LABEL], "unit": ""} | usual | given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.shape and (self.choices or self.scale == "log"):
            raise ValueError("shape: needs a number on a linear scale")
        if (self.ears or self.left_shape) and not self.shape:
            raise ValueError(f"{'ears' if self.ears else 'left_shape'}: needs a shape")
        if self.choices:
            if len({each.casefold() for each in self.choices}) < max(len(self.choices), 2):
                raise ValueError("choices: needs two or more, all different")
            if self.start not in self.choices:
                raise ValueError(f"start: must be one of the choices, but is {self.start!r}")
            return self
        if isinstance(self.start, str) or not self.minimum <= self.start <= self.maximum:
            raise ValueError(
                f"start: must lie from the minimum {self.minimum:g} to the maximum "
                f"{self.maximum:g}, but is {self.start!r}"
            )
        if self.scale == "log" and min(self.minimum, self.ideal_mean) <= 0:
            raise ValueError("minimum: a log scale needs it, and any ideal_mean, to be above 0")
        (axis,) = self.axes
        for key, end in (("minimum", axis.minimum), ("maximum", axis.maximum)):
            if self.shape and not isclose(end / self.step, round(end / self.step), abs_tol=1e-6):
                raise ValueError(f"{key} {end:g} is not a multiple of step {self.step:g}")
        if (axis.maximum - axis.minimum) / axis.step > _MOST_STEPS:
            raise ValueError(f"step {self.step:g} cuts the range into over {_MOST_STEPS} steps")
        unit_db = np.abs([self.shape_db, _on_table_grid(self.left_shape or _NO_GAIN)])
        most_db = unit_db.max() * max(axis.maximum, -axis.minimum)
        if most_db > _MOST_CHANGE_DB or (self.shape and not unit_db.any()):
            raise ValueError(
                f"shape changes the gain by {most_db:g} dB at the end of the range: "
                f"it must be above 0, and {_MOST_CHANGE_DB} at most"
            )
        return self

    @property
    def size(self) -> int:
        """Count its axes."""
        return len(self.choices) - 1 if self.choices else 1

    @property
    def axes(self) -> list[Axis]:
        numbers = [self.minimum, self.maximum, self.step, self.jnd, self.ideal_mean, self.ideal_sd]
        if self.choices:
            return [Axis(self.name, *numbers)] * self.size
        if self.scale == "linear" and not self.start:
            return [Axis(self.name, *numbers)]
        low, high, mean = map(self._from_start, (self.minimum, self.maximum, self.ideal_mean))
        step, jnd, sd = map(self._size, (self.step, self.jnd, self.ideal_sd))
        return [Axis(self.name, low, high, step, jnd, mean, sd)]

    def coordinates(self, value: Value) -> list[float]:
        """Say where a value lies on this control's axes. A number may lie outside the range."""
        if self.choices:
            if value not in self.choices:
                raise InputError(f"{self.name} must be {' or '.join(self.choices)}, not {value!r}")
            return [float(value == each) for each in self._others]
        if isinstance(value, str) or (self.scale == "log" and value <= 0):
            raise self._refusal(value)
        return [self._from_start(value)]

    def at(self, coordinates: Sequence[float]) -> Value:
        """Give the value at a place on this control's axes. This undoes ``coordinates``."""
        if self.choices:
            furthest = int(np.argmax(coordinates))
            return self._others[furthest] if coordinates[furthest] > 0.5 else self.start
        (place,), start = coordinates, float(self.start)
        if not (start and place):
            return start + place
        if self.scale == "linear":
            return round(start + place, 9)
        return min(max(float(f"{start * 2**place:.3g}"), self.minimum), self.maximum)

    def value(self, given: Value) -> Value:
        """Check a value against the range. It may have been typed, in any letter case."""
        if self.choices:
            typed = str(given).strip().casefold()
            value = next((each for each in self.choices if each.casefold() == typed), given)
            return self.at(self.coordinates(value))
        try:
            number = float(given)
        except ValueError as error:
            raise self._refusal(given) from error
        if not self.minimum <= number <= self.maximum:
            raise self._refusal(given)
        return number

    @property
    def values(self) -> list[Value]:
        """List every value that the control can take, in order."""
        if self.choices:
            return list(self.choices)
        (axis,) = self.axes
        steps = np.arange(np.floor(axis.minimum / axis.step), np.ceil(axis.maximum / axis.step) + 1)
        places = np.clip((steps * axis.step).round(9), axis.minimum, axis.maximum) + 0.0
        return list(dict.fromkeys(self.at([each]) for each in places.tolist()))

    def text(self, value: Value, with_unit: bool = True) -> str:
        """Write a value. One that is a change from 0, in either direction, shows its sign."""
        if isinstance(value, str):
            return value
        is_change = self.minimum < 0 or (bool(self.shape) and self.unit != "%")
        sign = "+" * (value > 0 and self.start == 0 and is_change)
        number = f"{round(value, 6):zg}".replace("-", "−")
        return f"{sign}{number} {self.unit * with_unit}".strip()

    def starting_at(self, start: Value) -> Self:
        """Return a copy with another start, of whose patients the same is expected."""
        flipped = len(self.choices) == 2 and start != self.start
        return revised(
            self, start=start, ideal_mean=1 - self.ideal_mean if flipped else self.ideal_mean
        )

    def fixed(self) -> Self:
        """Return a copy that is held at its start."""
        start = 0 if self.choices else self.start
        return self.model_copy(update={"minimum": start, "maximum": start})

    @property
    def _others(self) -> list[str]:
        return [each for each in self.choices if each != self.start]

    def _from_start(self, number: float) -> float:
        start = float(self.start)
        return log2(number / start) if self.scale == "log" else number - start

    def _size(self, size: float) -> float:
        return log2(1 + size / float(self.start)) if self.scale == "log" else size

    def _refusal(self, value: Value) -> InputError:
        given = repr(value) if isinstance(value, str) else f"{value:g}"
        return InputError(
            f"{self.name} must be from {self.minimum:g} to {self.maximum:g}, but is {given}"
        )

    @property
    def shape_db(self) -> Floats:
        """The gain that one unit adds, on the gain table's grid of (levels, frequencies)."""
        return _on_table_grid(self.shape or _NO_GAIN)

    def unit_db(self, ear: Ear) -> Floats:
        """Give the gain that one unit adds in this ear."""
        own = self.left_shape if ear is Ear.LEFT else None
        return self.factor(ear) * (_on_table_grid(own) if own else self.shape_db)

    def factor(self, ear: Ear) -> float:
        return getattr(self.ears, ear) if self.ears else 1

    @property
    def sets_volume(self) -> bool:
        """Whether it adds the same gain in both ears, at every frequency and level."""
        linked = self.factor(Ear.RIGHT) == self.factor(Ear.LEFT) > 0 and not self.left_shape
        return linked and bool(np.ptp(self.shape_db) == 0 < self.shape_db.max())

    @property
    def sets_balance(self) -> bool:
        """Whether it turns one ear up as it turns the other down."""
        return self.factor(Ear.RIGHT) * self.factor(Ear.LEFT) < 0


def _usual_for_choices(given: dict[str, Any]) -> dict[str, object]:
    """Choices are taken to be two JNDs apart, and equally likely to be preferred."""
    way = {"minimum": 0, "maximum": 1, "step": 1, "jnd": 0.5, "ideal_sd": 0.7}
    choices = given["choices"]
    return way | {"start": choices[0], "ideal_mean": 1 / len(choices)}


def _usual_for_numbers(given: dict[str, Any]) -> dict[str, object]:
    """A range is taken to be six JNDs wide, and the ideal to lie anywhere in it."""
    low, high = float(given["minimum"]), float(given["maximum"])
    if given.get("scale") == "log":
        middle, octaves = sqrt(low * high), log2(high / low)
        start = float(given.get("start", f"{middle:.2g}"))
        step, jnd, sd = (start * (2 ** (octaves / parts) - 1) for parts in (24, 6, 3))
    else:
        middle, span = (low + high) / 2, high - low
        start = 0 if given.get("shape") else min(max(low, 0), high)
        step, jnd, sd = 10 ** floor(log10(span / 10)), span / 6, span / 3
    # A change of gain is from a fit that is meant to suit the patient already.
    mean = given.get("start", start) if given.get("shape") else middle
    return {"start": start, "step": step, "jnd": jnd, "ideal_mean": mean, "ideal_sd": sd}


@lru_cache(maxsize=64)
def _on_table_grid(shape: Shape) -> Floats:
    """Interpolate a shape, which the search asks for many times per answer. It is read-only."""
    rows = [on_log_frequency(FREQUENCIES_HZ, shape.frequencies_hz, row) for row in shape.gain_db]
    return np.broadcast_to(rows, (len(INPUT_LEVELS_DB_SPL), len(FREQUENCIES_HZ)))


class Percept(BaseModel, frozen=True, extra="forbid"):
    """A weighted sum of controls that is heard as one thing."""

    name: Name
    weights: Annotated[dict[str, _Number], Field(min_length=1)]
    jnd: _Positive
