"""An estimate says where a patient's best setting lies, and how precisely that is known."""

from dataclasses import dataclass

from pydantic import BaseModel, Field

from tuner.arrays import Floats
from tuner.devices.device import Setting

CREDIBILITY = 0.9
Interval = tuple[float, float] | tuple[str, ...]
"""A number has its lowest and highest likely value, and a choice has those that are likely."""


class Estimate(BaseModel, frozen=True):
    """This is the best setting so far, on the step grid, with each control's 90% interval."""

    setting: Setting
    interval: dict[str, Interval] = {}
    matters: dict[str, bool] = {}
    """This says whether the answers show that moving each control from its start does any good."""
    supported: bool = Field(default=False, repr=False)
    """This says whether they show it clearly enough for even a small change to be worth a word."""
    leads: dict[str, float] = Field(default={}, repr=False)
    """For each control with choices, this is the chance that the likeliest one is the best."""
    chances: tuple[float, ...] = Field(default=(), repr=False)
    """Recordings have no intervals, so this holds each one's chance of being the best."""


@dataclass(frozen=True, eq=False)
class Favourites:
    """The live plots use these to show the learner's reasoning."""

    cloud: Floats
    """This holds the best setting of each posterior draw, as (draws, controls)."""
    real_members: int
    """This many of the committee's members are earlier patients, and the rest are simulated."""
