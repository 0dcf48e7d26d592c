"""Read text whose cells are divided by commas, semicolons, tabs or bars."""

import csv
import io
import re

from tuner.errors import InputError
from tuner.readers.tables.rows import Row, SizeLimits

_SEPARATORS = "\t;|,"
_SAMPLED_LINES = 200
_END = "\0"
"""This line is added after the text. If it ends up in a cell, a quote was never closed."""


def read_delimited(text: str, most: SizeLimits) -> list[Row]:
    separator = _separator(text)
    source = io.StringIO(f"{text}\n{_END}", newline=None)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    line, count = 1, 0
    try:
        for cells in reader:
            if cells == [_END]:
                break
            most.check(count := count + len(cells), len(cells))
            if reader.line_num > line:
                if _swallows_rows(cells, separator):
                    raise InputError(f"line {line}: a quote is not closed: close it, or remove it")
                cells[-1] = cells[-1].removesuffix(_END)
            rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}: look for an unclosed quote") from error
    return rows


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Tell whether a quoted cell runs to the end of the text, or holds rows of the table."""
    if cells[-1].endswith(_END) and cells[-1].removesuffix(_END).partition("\n")[2].strip():
        return True
    for column, cell in enumerate(cells):
        for line in cell.split("\n")[1:]:
            parts = line.split(separator)
            has_number = any(re.fullmatch(r"[-+]?[\d.,]+", part.strip()) for part in parts)
            if has_number and len(parts) >= max(column, 2):
                return True
    return False


def _separator(text: str) -> str:
    """Choose the first separator that most lines have. The comma may be decimal, so it is last."""
    sample = text.splitlines()[:_SAMPLED_LINES]
    lines = [re.sub(r'"[^"]*"', "", line) for line in sample if line.strip()]
    counts = {mark: [line.count(mark) for line in lines] for mark in _SEPARATORS}
    spread = {mark: sum(map(bool, each)) for mark, each in counts.items()}
    common = [mark for mark in _SEPARATORS if spread[mark] >= 0.6 * max(spread.values())]
    return next(
        mark
        for place, mark in enumerate(common, start=1)
        if not any(_is_within_cells(counts[mark], counts[other]) for other in common[place:])
    )


def _is_within_cells(marks: list[int], others: list[int]) -> bool:
    """Tell whether a mark is mere text, from how often it and another mark occur in each line.

    It is if the other divides all of its lines alike, and either divides the header above them in
    the same way or is too frequent to be a decimal sign.
    """
    lines = [line for line, count in enumerate(marks) if count]
    widths = {others[line] for line in lines}
    if len(widths) != 1 or (width := widths.pop()) < 2:
        return False
    return width > max(marks) + 1 or width in others[: lines[0]]
