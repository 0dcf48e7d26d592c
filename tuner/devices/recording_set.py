"""A recording set holds a few candidates, each recorded on the same excerpts."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from tuner.arrays import Floats
from tuner.devices.options import Option

MOST_CANDIDATES = 40
MOST_FEATURES = 40
_KEY = "candidate"

# Stored populations are found by these fields, so their names and order must never change.
_IDENTITY: dict[str, Any] = {
    "title": True,
    "feature_names": True,
    "candidates": {"__all__": {"name", "features"}},
}


class Candidate(BaseModel, frozen=True, extra="forbid"):
    name: str
    features: Annotated[tuple[FiniteFloat, ...], Field(max_length=MOST_FEATURES)]
    clips: tuple[str, ...]
    """There is one clip for each excerpt."""


class RecordingSet(BaseModel, frozen=True, extra="forbid"):
    format: ClassVar[Literal[1]] = 1
    size: ClassVar[int] = 1
    """A vector holds only a candidate's index."""
    title: str
    feature_names: tuple[str, ...]
    candidates: Annotated[tuple[Candidate, ...], Field(min_length=2, max_length=MOST_CANDIDATES)]

    @property
    def identity(self) -> str:
        """Give what must be the same for two patients' answers to be about the same set."""
        return self.model_dump_json(include=_IDENTITY)

    def vector(self, option: Option) -> Floats:
        return np.array([index_of(option)], dtype=float)


def option_of(index: int) -> Option:
    return {_KEY: float(index)}


def index_of(option: Option) -> int:
    return int(option[_KEY])
