"""Open a file, pasted text or a data frame as a grid of trimmed cells."""

import os
from pathlib import Path
from typing import Any, Protocol

from tuner.errors import InputError
from tuner.readers.files import read_bytes
from tuner.readers.tables.delimited import read_delimited
from tuner.readers.tables.rows import Row, SizeLimits, tidy
from tuner.readers.tables.workbooks import is_workbook, read_workbook

CLINIC = SizeLimits(20, 500, 5_000_000, 1_000_000, unpacked_mb=40, lines=200_000)
RESEARCH = SizeLimits(50, 5_000, 30_000_000, 3_000_000, unpacked_mb=100, lines=30_000_000)
_NOT_TEXT = "is not a table of text: save it as CSV or XLSX"


class DataFrame(Protocol):
    """This is a pandas or polars data frame. Tuner depends on neither library."""

    @property
    def columns(self) -> object: ...


Source = str | os.PathLike[str] | DataFrame
Grid = dict[str, list[Row]]
"""This maps each sheet's title to its filled rows. Anything but a workbook has one, untitled."""


def read_grid(source: Source, most: SizeLimits = CLINIC) -> Grid:
    if isinstance(source, str | os.PathLike):
        return grid_of(opened(Path(source), most), most)
    return {"": _filled(_frame_rows(source, most))}


def opened(path: Path, most: SizeLimits = CLINIC) -> Grid | str:
    """Return a workbook's grid, or the text of any other file."""
    from ftfy import guess_bytes  # It is slow to import.

    content = read_bytes(path, most.file_mb)
    if is_workbook(content):
        return {title: _filled(rows) for title, rows in read_workbook(content, most).items()}
    try:
        text = guess_bytes(content)[0].removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(_NOT_TEXT) from error
    if "\0" in text:
        raise InputError(_NOT_TEXT)
    if len(text.splitlines()) > most.lines:
        raise InputError(f"has over {most.lines:,} lines: export fewer people")
    return text


def grid_of(content: Grid | str, most: SizeLimits = CLINIC) -> Grid:
    return {"": _filled(read_delimited(content, most))} if isinstance(content, str) else content


def _frame_rows(frame: Any, most: SizeLimits) -> list[Row]:
    """Number the rows in a column with no heading, so that an empty row keeps its place."""
    if hasattr(frame, "iter_rows"):
        values = frame.iter_rows()
    elif hasattr(frame, "to_numpy") and hasattr(frame, "columns"):
        named = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(named) if named else frame
        values = frame.astype(str).to_numpy(object)
        values[frame.isna().to_numpy()] = None
    else:
        raise InputError(f"is of type {type(frame).__name__}: give a path or a data frame")
    most.check(len(frame) * len(frame.columns), len(frame.columns))
    rows = [Row(1, ["", *map(str, frame.columns)])]
    for index, cells in enumerate(values):
        rows.append(Row(index + 2, [str(index), *("" if c is None else str(c) for c in cells)]))
    return rows


def _filled(rows: list[Row]) -> list[Row]:
    for row in rows:
        row.cells[:] = map(str.strip if "".join(row.cells).isascii() else tidy, row.cells)
    return [row for row in rows if any(row.cells)]
