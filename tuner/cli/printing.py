"""Prints results on standard output, and remarks on standard error."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

import typer

from tuner.inference.hierarchy.acceleration import progress

_SECONDS_BETWEEN_REPORTS = 3


def print_json(content: object) -> None:
    typer.echo(json.dumps(content, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. They are never wrapped or cut, so that an id can be copied."""
    lines = [header, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def remark(*texts: str) -> None:
    for text in texts:
        typer.echo(f"Note: {text}", err=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Report a long fit's progress on standard error, every few seconds. A quick one is silent."""
    last_s = monotonic()

    def report(stored: logging.LogRecord) -> bool:
        nonlocal last_s
        if monotonic() - last_s >= _SECONDS_BETWEEN_REPORTS:
            last_s = monotonic()
            typer.echo(stored.getMessage(), err=True)
        return False

    progress.setLevel(logging.DEBUG)
    progress.addFilter(report)
    try:
        yield
    finally:
        progress.removeFilter(report)
        progress.setLevel(logging.NOTSET)
