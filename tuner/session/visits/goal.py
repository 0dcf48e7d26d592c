"""A visit is a queue of goals, and has a session for each.

Each session holds the goals that are still to come, so a visit goes on from its last session alone.
"""

from enum import StrEnum

from pydantic import BaseModel

from tuner.devices.device import Device
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.session.material import Material
from tuner.validation import revised

MOST_GOALS = 8


class GoalKind(StrEnum):
    COMPLAINT = "complaint"
    """A confirmed result changes the start of every goal after it."""
    PROGRAMME = "programme"
    """The result is one programme's, and leaves the others as they are."""


class Goal(BaseModel, frozen=True):
    """A goal is what one session is for. It chooses the controls, the scene and the question."""

    name: str
    title: str
    kind: GoalKind
    device: Device
    material: Material
    question: str
    own_level: bool = False
    """This says whether the goal means anything only with the scene at its own level in dB SPL."""
    remark: str = ""
    """The audiologist reads this on choosing the goal."""
    ear: Ear | None = None
    """With this, only that ear hears the goal, and the other's fit stays as it is."""
    own_fit: Fit | None = None
    """A programme that has a fit of its own starts from it, whatever the complaints change."""
    most_pairs: int | None = None
    """A goal that was made for one patient learns from this many pairs, and is then checked."""

    @property
    def has_ears(self) -> bool:
        """Say whether the goal can be run for one ear. Features are the same in both aids."""
        controls = self.device.controls
        return all(each.shape and not each.ears for each in controls)

    def for_ear(self, ear: Ear | None) -> "Goal":
        if ear and not self.has_ears:
            raise InputError(f"“{self.title}” is for both ears together")
        return revised(self, ear=ear)


class PlaceInVisit(BaseModel, frozen=True):
    goal: Goal
    later_goals: tuple[Goal, ...] = ()
    place: int = 0
    """This counts the goals before this one."""
    first_session: str | None = None
    """This is the id of the visit's first session, in each session but that one."""
    everyday: Fit | None = None
    """This is the everyday fit that the patient came with, if any programme has its own."""
