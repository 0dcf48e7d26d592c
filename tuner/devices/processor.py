"""A device file may name a processor, which is a lab's own way of turning sound into sound."""

from pydantic import BaseModel


class ProcessorSpec(BaseModel, frozen=True, extra="forbid"):
    python: str | None = None
    command: tuple[str, ...] | None = None
    amplifies: bool = False
    """This says whether it replaces the simulated aid's gain."""
    digest: str = ""
    """This is the hash of its code."""

    @property
    def name(self) -> str:
        return self.python or " ".join(self.command or ())
