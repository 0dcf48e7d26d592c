"""A visit is a queue of goals, and has a session for each.

Each session holds the goals that are still to come, so a visit goes on from its last session alone.
"""

from enum import StrEnum

from pydantic import BaseModel

from tuner.devices.device import Device
from tuner.session.material import Material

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


class PlaceInVisit(BaseModel, frozen=True):
    goal: Goal
    later_goals: tuple[Goal, ...] = ()
    place: int = 0
    """This counts the goals before this one."""
    first_session: str | None = None
    """This is the id of the visit's first session, in each session but that one."""
