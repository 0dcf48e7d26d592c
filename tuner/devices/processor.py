"""A device file may name a processor, which is a lab's own way of turning sound into sound."""

import re
from typing import Annotated, Self

from pydantic import BaseModel, Field, StrictBool, ValidationInfo, model_validator

from tuner.devices.control import FROM_FILE

PLACEHOLDER = re.compile(r"\{([A-Za-z][A-Za-z0-9_-]*)\}")
"""In a command, this stands for a control's value or for one of the ``SOUND_FILES``."""
SOUND_FILES = ("in", "out")


class ProcessorSpec(BaseModel, frozen=True, extra="forbid"):
    """What is to be run is never stored with a device, so no record or export can run it."""

    python: str | None = Field(default=None, exclude=True)
    command: tuple[str, ...] = Field(default=(), exclude=True)
    time_limit_s: Annotated[float, Field(gt=0, le=600)] = Field(default=20, exclude=True)
    amplifies: StrictBool = False
    """This says whether it replaces the simulated aid's gain."""
    match_loudness: StrictBool = False
    """With this, each of its outputs is made as loud as the start's."""
    name: str = ""
    digest: str = ""
    """Tuner fills in these two when it reads the code. The digest is the code's hash."""

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        if info.context != FROM_FILE:
            return self
        if self.name or self.digest:
            raise ValueError("has no name or digest in a file, since Tuner works them out")
        if (self.python is None) != bool(self.command):
            raise ValueError("needs either python or command")
        if self.python is not None and not re.fullmatch(r"[^\0]+\.py:\w+", self.python):
            raise ValueError(f"python must be like 'aid.py:process', but is {self.python!r}")
        if any("\0" in each for each in self.command):
            raise ValueError("command must not hold a null character")
        if self.command and PLACEHOLDER.search(self.command[0]):
            raise ValueError("command must be a list of the program and then each argument")
        if self.command and not self.placeholders >= set(SOUND_FILES):
            raise ValueError("command needs {in} and {out} among its arguments")
        return self

    @property
    def placeholders(self) -> set[str]:
        return {name for argument in self.command for name in PLACEHOLDER.findall(argument)}
