"""Find the headers in a grid, which may take several rows, and the rows under each."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from tuner.errors import InputError
from tuner.readers.left_out import place_in
from tuner.readers.tables.grid import Grid
from tuner.readers.tables.notation import (
    EAR_HEADINGS,
    FREQUENCY_HEADINGS,
    parse_frequency_hz,
)
from tuner.readers.tables.rows import Row

_MOST_TITLE_ROWS = 50
_SAMPLED_ROWS = 30


@dataclass(frozen=True)
class Section:
    """This is one header, with all that stands under it down to the next."""

    sheet: str
    titles: list[Row]
    """These rows stand above the first header of a sheet."""
    stack: list[Row]
    """These are the header's own rows. There are none if the sheet has no header."""
    header: Row
    body: list[Row]

    def column_place(self, index: int) -> str:
        heading = self.header[index]
        return place_in(self.sheet, column=repr(heading[:40]) if heading else str(index + 1))


def sections(grid: Grid, depth_at: Callable[[list[Row], Section | None], int]) -> list[Section]:
    """Divide each sheet at its headers, and drop any row that only repeats one.

    ``depth_at`` is given the next few rows and the section above them, if any. It returns the
    number of rows in the header that begins there, which is 0 if none does.
    """
    found: list[Section] = []
    for sheet, rows in grid.items():
        above, place = None, 0
        while place < len(rows) and (above or place < _MOST_TITLE_ROWS):
            depth = 0
            if above and rows[place].cells == above.header.cells:
                pass
            elif depth := depth_at(rows[place : place + _SAMPLED_ROWS], above):
                stack = rows[place : place + depth]
                above = Section(sheet, [] if above else rows[:place], stack, joined(stack), [])
                found.append(above)
            elif above:
                above.body.append(rows[place])
            place += depth or 1
        if not above:
            found.append(Section(sheet, rows, [], Row(0, []), []))
    return found


def likeliest(grid: Grid, score: Callable[[list[str]], int]) -> Section:
    """Find the one table whose header scores highest. If none scores, take the widest."""

    def rank(row: Row) -> tuple[int, int]:
        points = score(row.cells)
        return points, 0 if points else sum(map(bool, row.cells))

    best = {sheet: max(rows[:_MOST_TITLE_ROWS], key=rank) for sheet, rows in grid.items() if rows}
    if not best:
        raise InputError("is empty")
    sheet, *others = sorted(best, key=lambda each: rank(best[each]), reverse=True)
    header, rows = best[sheet], grid[sheet]
    if others and score(best[others[0]].cells) == score(header.cells) > 0:
        raise InputError("has more than one such sheet: save the one you want alone")
    place = rows.index(header)
    body = [row for row in rows[place:] if row.cells != header.cells]
    return Section(sheet, rows[:place], [header], header, body)


def is_stacked(stack: list[Row]) -> bool:
    """Tell whether the lowest row repeats its headings, or leaves its corner to the top row."""
    top, lowest = stack[0], stack[-1]
    filled = list(filter(None, lowest.cells))
    repeats = len(set(filled)) < len(filled)
    return all(any(row.cells[1:]) for row in stack) and (repeats or bool(top[0] and not lowest[0]))


def joined(stack: list[Row]) -> Row:
    """Give each column one heading, made of all that stand above it."""
    stack = [*stack]
    for level in reversed(range(len(stack) - 1)):
        stack[level] = _aligned(stack[level], stack[level + 1])
    width = max(len(row.cells) for row in stack)
    headings: list[list[str]] = [[] for _ in range(width)]
    starts: set[int] = set()
    for level, row in enumerate(stack, start=1):
        text, last = "", -1
        for index in range(width):
            if row[index]:
                # A workbook states what a heading covers. In text, it runs up to the next one.
                is_key = set(key(row[index]).split("_")) <= EAR_HEADINGS | FREQUENCY_HEADINGS
                end = index if row.merged or is_key else width
                text, last = row[index], row.merged.get(index, end)
                starts.add(index)
            elif index in starts:
                last = -1
            covers = index <= last and any(lower[index] for lower in stack[level:])
            if (row[index] or covers) and text not in headings[index]:
                headings[index].append(text)
    return Row(stack[0].line, [" / ".join(parts) for parts in headings])


def _aligned(upper: Row, lower: Row) -> Row:
    """Move headings that are centred over groups of columns to the first column of each.

    A new group begins where the lower row starts again, as in ``500,1000,500,1000``.
    """
    counts = Counter(filter(None, lower.cells))
    groups: list[list[int]] = []
    for index, cell in enumerate(lower.cells):
        frequency_hz = parse_frequency_hz(cell)
        if counts[cell] > 1 or frequency_hz:
            seen = [lower[each] for each in groups[-1]] if groups else [cell]
            if cell in seen or 0 < (frequency_hz or 0) < (parse_frequency_hz(seen[-1]) or 0):
                groups.append([])
            groups[-1].append(index)
    cells = [upper[index] for index in range(max(len(upper.cells), len(lower.cells)))]
    spans = [slice(group[0], group[-1] + 1) for group in groups]
    is_centred = all(not cells[s.start] and sum(map(bool, cells[s])) <= 1 for s in spans)
    if upper.merged or len(spans) < 2 or not is_centred:
        return upper
    for span in spans:
        cells[span] = sorted(cells[span], reverse=True)
    return Row(upper.line, cells)


def key(heading: str) -> str:
    return re.sub(r"[\s_]+", "_", heading.strip().casefold())


def columns_headed(header: Row, heading: str) -> list[int]:
    """Return the columns that have this heading, or else those that have it as a word."""
    keys, word = (
        list(map(key, header.cells)),
        rf"(?<![^\W\d_]){re.escape(key(heading))}(?![^\W\d_])",
    )
    exact = [index for index, each in enumerate(keys) if each == key(heading)]
    return exact or [index for index, each in enumerate(keys) if re.search(word, each)]
