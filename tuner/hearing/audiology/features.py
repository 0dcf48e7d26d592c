"""An aid's features are what it does to a sound besides giving it gain."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from tuner.validation import revised

FEATURE_CONTROLS = {
    "noise-reduction": "noise_reduction_db",
    "microphone": "microphone",
    "speed": "speed",
    "dome": "dome",
}
"""A control of one of these names sets this field."""


class Features(BaseModel, frozen=True, extra="forbid"):
    noise_reduction_db: Annotated[float, Field(ge=0, le=18)] = 0
    microphone: Literal["omni", "directional"] = "omni"
    speed: Literal["fast", "slow"] = "fast"
    dome: Literal["as worn", "closed"] = "as worn"

    @property
    def by_control(self) -> dict[str, float | str]:
        return {control: getattr(self, field) for control, field in FEATURE_CONTROLS.items()}

    def unlike(self, other: "Features") -> dict[str, float | str]:
        """Give the values, by control, that are not the other's."""
        return {name: v for name, v in self.by_control.items() if v != other.by_control[name]}

    def with_controls(self, values: Mapping[str, float | str]) -> Self:
        return revised(self, **{FEATURE_CONTROLS[name]: value for name, value in values.items()})
