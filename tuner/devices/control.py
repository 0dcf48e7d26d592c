"""The parts of a device: a control, any gain that it adds, and what a listener hears of it."""

from functools import lru_cache
from itertools import pairwise
from math import isclose
from typing import Annotated, Self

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
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.hearing.levels import on_log_frequency

FROM_FILE = {"from_file": True}
"""The validation context for a device file.

It turns on range checks that a stored device is spared, so that a stored device always opens.
"""

_MOST_STEPS = 400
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


class Control(BaseModel, frozen=True, extra="forbid"):
    """One adjustment. Its values are multiples of ``step``, and 0 is the starting fit."""

    name: Name
    label: Annotated[str, Field(min_length=1, max_length=20)]
    unit: Annotated[str, Field(max_length=8)]
    minimum: Annotated[FiniteFloat, Field(le=0), _between(-_LARGEST, 0)]
    maximum: Annotated[FiniteFloat, Field(ge=0), _between(0, _LARGEST)]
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

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, end in (("minimum", self.minimum), ("maximum", self.maximum)):
            if not isclose(end / self.step, round(end / self.step), abs_tol=1e-6):
                raise ValueError(f"{key} {end:g} is not a multiple of step {self.step:g}")
        if (self.maximum - self.minimum) / self.step > _MOST_STEPS:
            raise ValueError(f"step {self.step:g} cuts the range into over {_MOST_STEPS} steps")
        most_db = np.abs(self.shape_db).max() * max(self.maximum, -self.minimum)
        if self.ears and not self.shape:
            raise ValueError("ears: needs a shape")
        if most_db > _MOST_CHANGE_DB or (self.shape and not self.shape_db.any()):
            raise ValueError(
                f"shape changes the gain by {most_db:g} dB at the end of the range: "
                f"it must be above 0, and {_MOST_CHANGE_DB} at most"
            )
        return self

    @property
    def shape_db(self) -> Floats:
        """The gain that one unit adds, on the gain table's grid of (levels, frequencies)."""
        return _on_table_grid(self.shape or _NO_GAIN)

    def factor(self, ear: Ear) -> float:
        return getattr(self.ears, ear) if self.ears else 1

    @property
    def sets_volume(self) -> bool:
        """Whether it adds the same gain in both ears, at every frequency and level."""
        linked = self.factor(Ear.RIGHT) == self.factor(Ear.LEFT) > 0
        return linked and bool(np.ptp(self.shape_db) == 0 < self.shape_db.max())

    @property
    def sets_balance(self) -> bool:
        """Whether it turns one ear up as it turns the other down."""
        return self.factor(Ear.RIGHT) * self.factor(Ear.LEFT) < 0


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
