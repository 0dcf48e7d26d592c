"""A trial is one pair of options that is put to the patient."""

from enum import StrEnum

from pydantic import BaseModel

from tuner.devices.options import Option

OPTION_NAMES = "AB"


class Role(StrEnum):
    """A role says why a trial is asked."""

    PRACTICE = "practice"
    """No such trial is asked now, but stored sessions hold some."""
    LEARNING = "learning"
    ATTENTION = "attention"
    CHECK = "check"


class Trial(BaseModel, frozen=True):
    """A trial holds options in the order in which they are played, all on the same excerpt."""

    role: Role
    options: tuple[Option, ...]
    excerpt: int
    expected: int
    """This is the index of the option that the patient is expected to choose.

    Depending on the trial's role, that is the model's favourite, the obvious choice or the result.
    """
    teaches: bool
    """This says whether the model learns from the answer."""
    extra: bool = False
    """This says whether the model would have stopped, and the audiologist asked for more."""
