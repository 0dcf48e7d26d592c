"""Tell where the header of an audiogram table begins, and how many rows it takes."""

import re

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import AUDIOMETRIC_HZ, HIGHEST_DB_HL, LOWEST_HZ
from tuner.readers.audiograms.tables import vocabulary
from tuner.readers.audiograms.tables.columns import columns_of
from tuner.readers.audiograms.tables.vocabulary import is_plain, meaning_in, says_something, terms
from tuner.readers.tables.headers import Section, is_stacked, joined
from tuner.readers.tables.mapping import Corrections, Meaning, Role
from tuner.readers.tables.notation import FREQUENCY_HEADINGS, is_blank, parse_frequency_hz
from tuner.readers.tables.rows import Row, number

_MOST_ROWS = 3
_MOST_SEARCHES = 2_000
_LEVEL_MARKS = re.compile(r"db ?(hl)?|masked|nr|[m>()+]", re.IGNORECASE)


class HeaderSearch:
    """This goes down a file, and keeps the columns of the last header that it found."""

    def __init__(self, corrections: Corrections) -> None:
        self._corrections = corrections
        self._above: list[Meaning] = []
        self._searches = 0

    def depth_at(self, rows: list[Row], above: Section | None) -> int:
        said = self._corrections.is_header(rows[0])
        if said is False or (above and not said and not _may_follow(rows[0], self._above)):
            return 0
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            raise InputError(f"has over {_MOST_SEARCHES:,} rows of headings: save fewer tables")
        depth, deepest = 0, min(_MOST_ROWS, len(rows) - 1)
        for tried in range(1, deepest + 1):
            stack = rows[:tried]
            adds = self._corrections.is_header(stack[-1])
            if depth and not (_refines(stack[-1], self._above) if adds is None else adds):
                break
            if depth or tried == 1 or _spans(stack):
                header = joined(stack)
                columns = columns_of(header, rows[tried:], self._corrections)
                if adds or _heads_levels(header, columns):
                    depth, self._above = tried, columns
        return depth


def has_levels(row: Row, columns: list[Meaning]) -> bool:
    """Tell whether a row has numbers where levels belong, which could not be frequencies."""
    for cell in _cells(row, columns, Role.EAR, Role.FREQUENCY):
        if cell[:1].isalpha() and terms(cell) <= vocabulary.EAR | FREQUENCY_HEADINGS:
            return False
    highest = 0.0
    for cell in _cells(row, columns, Role.VALUES):
        value = number(_LEVEL_MARKS.sub("", cell).strip())
        if value is not None and value < AUDIOMETRIC_HZ[0]:
            return True
        highest = max(highest, value or 0)
    return 0 < highest <= HIGHEST_DB_HL


def is_keyed(row: Row, columns: list[Meaning]) -> bool:
    """Tell whether a row has an ear or a frequency where the rows of levels have theirs."""
    has_ear = any(meaning_in(cell).ear for cell in _cells(row, columns, Role.EAR))
    return has_ear or any(map(parse_frequency_hz, _cells(row, columns, Role.FREQUENCY)))


def _cells(row: Row, columns: list[Meaning], *roles: Role) -> list[str]:
    return [row[index] for index, column in enumerate(columns) if column.role in roles]


def _heads_levels(header: Row, columns: list[Meaning]) -> bool:
    levels = [
        c for c in columns if c.role is Role.VALUES and (c.frequency_hz or LOWEST_HZ) >= LOWEST_HZ
    ]
    plain = [header[i] for i, each in enumerate(columns) if each in levels and not each.unknown]
    ears, frequencies = (_cells(header, columns, role) for role in (Role.EAR, Role.FREQUENCY))
    if not (frequencies or any(each.frequency_hz for each in levels)):
        return False
    if ears or any(each.ear for each in levels):
        return len(levels) > 1 or bool(plain and (ears or frequencies))
    # With no ear to go by, the numbers in a title such as "Room,1,Visit,2" must not pass for kHz.
    is_bare = len(plain) + 1 >= sum(map(bool, header.cells))
    sure = [cell for cell in plain if not _is_odd(cell) and (is_bare or len(cell) > 1)]
    sure = [cell for cell in sure if not _could_be_level(cell)]
    return bool(sure) and len(sure) + len(frequencies) > 1


def _may_follow(row: Row, above: list[Meaning]) -> bool:
    """Below a table, a row of impossible levels must not pass for a header of frequencies."""
    if has_levels(row, above):
        return False
    cells, keys = _cells(row, above, Role.VALUES), _cells(row, above, Role.EAR, Role.FREQUENCY)
    is_worded = any(
        cell[:1].isdigit() or says_something(cell) or terms(cell) & vocabulary.LEVEL
        for cell in cells + [cell for cell in keys if cell != row[0]]
    )
    frequencies = list(map(parse_frequency_hz, cells))
    repeats = frequencies == [each.frequency_hz for each in above if each.role is Role.VALUES]
    is_free = not is_keyed(row, above) or (repeats and any(frequencies))
    return is_worded and is_free and not any(map(_is_odd, cells))


def _refines(row: Row, columns: list[Meaning]) -> bool:
    """Tell whether a row below a complete header adds to it, as ``,AC,BC,AC,BC`` does."""
    cells = list(filter(None, _cells(row, columns, Role.VALUES)))
    frequencies = [c for c in row.cells if parse_frequency_hz(c) and not _could_be_level(c)]
    if set(cells) <= set(frequencies) and len(frequencies) > len(cells) + 1:
        return not any(column.frequency_hz for column in columns)
    first = next((index for index, each in enumerate(columns) if each.role is Role.VALUES), 0)
    if is_keyed(row, columns[:first]) or sum(map(bool, row.cells)) < 2:
        return False
    is_worded = not any(re.search(r"\d", cell) or is_blank(cell) for cell in cells)
    return is_worded and any(is_plain(cell) and not meaning_in(cell).no_response for cell in cells)


def _spans(stack: list[Row]) -> bool:
    """Tell whether the upper rows head groups of columns, and so are not titles."""
    top = stack[0]
    if any(_could_be_level(cell) or "=" in cell for row in stack for cell in row.cells):
        return False
    groups = [cell for cell in top.cells[1:] if terms(cell) - {"db", "hl", "dbhl", "hz"}]
    known = (
        c for c in top.cells[1:] if says_something(c) or (is_plain(c) and parse_frequency_hz(c))
    )
    if all(map(_is_odd, known)):
        return False
    has_ear_column = any(terms(cell) & vocabulary.EAR for cell in stack[-1].cells)
    ears = {meaning_in(cell).ear for cell in top.cells if not has_ear_column} - {None}
    are_tests = all(says_something(cell) or terms(cell) & vocabulary.ORDINARY for cell in groups)
    side_by_side = len(ears) > 1 or (len(groups) > 1 and (not top[0] or are_tests))
    return is_stacked(stack) or (side_by_side and all(any(row.cells[1:]) for row in stack))


def _could_be_level(cell: str) -> bool:
    value = number(cell)
    return value is not None and value < 125 and value * 1000 not in AUDIOMETRIC_HZ


def _is_odd(cell: str) -> bool:
    return bool((parse_frequency_hz(cell) or 0) % AUDIOMETRIC_HZ[0])
