"""Faults that the user can put right, as opposed to bugs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

from pydantic import ValidationError

T = TypeVar("T")


class TunerError(Exception):
    """A fault that is shown without a traceback, in one line that gives its cause and remedy."""


class InputError(TunerError, ValueError):
    """A file, an argument or a typed value cannot be used."""


class StoreError(TunerError):
    """The records cannot be opened, read or written."""


class DiskError(StoreError):
    """The records cannot be used for now, and may be once their disk or folder is put right."""


class AudioError(TunerError):
    """The sound cannot be played."""


class ProcessorError(TunerError):
    """A device's own code may not be run, or has failed."""


class CancelledError(TunerError):
    """The work was cancelled before it finished."""

    def __init__(self) -> None:
        super().__init__("Cancelled")


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the place in front of any fault in the input that is found inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def require_not_cancelled(stop: Event | None) -> None:
    """Raise ``CancelledError`` if ``stop`` is set."""
    if stop and stop.is_set():
        raise CancelledError


def unless_cancelled(items: Iterable[T], stop: Event) -> Iterator[T]:
    """Yield the items, but raise ``CancelledError`` as soon as ``stop`` is set."""
    for item in items:
        require_not_cancelled(stop)
        yield item


def first_fault(error: ValidationError) -> str:
    """Describe the first value that a model refused, as ``key.path: cause``."""
    fault = error.errors()[0]
    cause = fault["msg"].removeprefix("Value error, ")
    key = ".".join(str(part) for part in fault["loc"])
    return f"{key}: {cause}" if key else cause
