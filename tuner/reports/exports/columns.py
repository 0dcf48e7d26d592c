"""Joins sessions in one table, though each device and recording set brings its own columns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tuner.devices.control import Control
from tuner.readers.observations.table import NOT_FEATURES
from tuner.readers.tables.headers import key
from tuner.readers.tables.writing import as_text, csv_bytes
from tuner.reports.exports.marking import MARKS
from tuner.storage.store import StoredSession


class Column(NamedTuple):
    """Sessions share a column where it has the same name and meaning."""

    name: str
    meaning: str
    absent: str = ""
    """This is its cell in the sessions that do not have it."""


Cells = dict[Column, Sequence[float | str]]
"""This gives each column's cell in each of a session's rows."""
Masked = tuple[StoredSession, Mapping[str, str]]
"""A session comes with any cells that are to stand in place of its own, by heading."""


class Block(NamedTuple):
    """These are one session's rows."""

    session: Masked
    labels: Sequence[Mapping[str, object]]
    """Each row has these cells under the headings that all sessions share."""
    cells: Cells


def meaning_of(control: Control) -> str:
    return control.model_dump_json(include={"unit", "shape", "ears", "choices"})


def cell(value: float | str) -> str:
    return as_text(_one_line(value)) if isinstance(value, str) else f"{value:.10g}"


def joined(labels: Sequence[str], blocks: Iterable[Block]) -> bytes:
    """Each session becomes text as soon as it is read, and is padded once all columns are known."""
    devices: dict[Column, str] = {}
    written = []
    for (stored, masks), labelled, cells in blocks:
        for column in cells:
            devices.setdefault(column, stored.session.setup.compared.subject.title)
        common = _of_session(stored)
        rows = (
            [
                *map({**common, **own, **masks}.get, labels),
                *(cell(cells[each][place]) if each in cells else each.absent for each in devices),
            ]
            for place, own in enumerate(labelled)
        )
        written.append((csv_bytes(rows, "utf-8"), len(devices)))
    padding = [f",{column.absent}".encode() for column in devices]
    padded = (text.replace(b"\r\n", b"".join([*padding[n:], b"\r\n"])) for text, n in written)
    return b"".join([csv_bytes([[*labels, *_headings(labels, devices)]]), *padded])


def _of_session(stored: StoredSession) -> dict[str, object]:
    setup = stored.session.setup
    return {name: mark(stored) for name, mark in MARKS.items()} | {
        "subject": as_text(stored.patient),
        "device": cell(setup.compared.subject.title),
        "sound": cell(setup.material.label),
    }


def _headings(labels: Sequence[str], devices: dict[Column, str]) -> list[str]:
    """Head each column with its name, and its device's where that is not enough."""
    uses = Counter(map(key, [*labels, *NOT_FEATURES, *(each.name for each in devices)]))
    headings, seen = [], Counter[str]()
    for column, device in devices.items():
        heading = column.name if uses[key(column.name)] == 1 else f"{column.name} ({device})"
        heading = heading.replace(",", " ")  # A comma would split it in --features.
        seen[key(heading)] += 1
        repeat = seen[key(heading)]
        headings.append(_one_line(heading if repeat == 1 else f"{heading} {repeat}"))
    return headings


def _one_line(text: str) -> str:
    return " ".join(text.split())
