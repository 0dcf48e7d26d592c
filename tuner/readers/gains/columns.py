"""Find the headers of a table of gains, and propose what each column holds."""

import re
from functools import lru_cache

from tuner.hearing.audiology.audiogram import LOWEST_HZ
from tuner.hearing.audiology.gain_table import INPUT_LEVELS_DB_SPL
from tuner.readers.gains import labels
from tuner.readers.gains.labels import input_in, says, unknown_words
from tuner.readers.tables.headers import Section, is_stacked, joined
from tuner.readers.tables.mapping import Corrections, Meaning, Role
from tuner.readers.tables.notation import (
    EAR_HEADINGS,
    FREQUENCY_HEADINGS,
    parse_frequency_hz,
    words,
)
from tuner.readers.tables.rows import Row, number

_SAMPLED_ROWS = 30
_PAST_ANY_LEVEL = 200
_OWN_MARKS = ("session", "listener", "calibration", "verdict", "format", "recommended")


def header_depth(corrections: Corrections, rows: list[Row], above: Section | None) -> int:
    """Give the number of rows in the header that begins here, which is 0 if none does."""
    row = rows[0]
    if (is_header := corrections.is_header(row)) is not None:
        return int(is_header)
    has_frequencies = sum(bool(_heading(cell).frequency_hz) for cell in row.cells) > 1
    names_them = FREQUENCY_HEADINGS.intersection(words(" ".join(row.cells)))
    is_units = re.fullmatch(r"(?i)(\W|db|spl|k?hz)*", " ".join(row.cells))
    if above and (is_units or (row[0] and not (has_frequencies or names_them))):
        return 0
    # Gains of 2 and 4 dB could pass for frequencies in kHz.
    has_gains = any(
        0 < (number(cell) or 0) < LOWEST_HZ and not input_in(cell) for cell in row.cells
    )
    if above and has_gains and row.cells[-2:] != above.header.cells[-2:]:
        return 0
    if above and any(keys_of(row, columns_of(above.header, above.body or rows))):
        return 0
    if _is_header(row, rows[1:], has_gains):
        return 1
    is_stack = len(rows) > 2 and is_stacked(rows[:2]) and not unknown_words(row[0])
    return 2 if is_stack and _is_header(joined(rows[:2]), rows[2:], has_gains) else 0


def columns_of(header: Row, body: list[Row]) -> list[Meaning]:
    """The values are headed by frequencies, or else by input levels, or else by what they are."""
    body = body[:_SAMPLED_ROWS]
    # A title or a row of units may stand between a header and its first gains.
    below = next((row for row in body[:3] if re.search(r"\d", "".join(row.cells[1:]))), Row(0, []))
    said, indices = list(map(_heading, header.cells)), range(len(header.cells))
    plain = [i for i in indices if not unknown_words(header[i])]

    def headed(headings: set[str]) -> list[int]:
        return [i for i in indices if headings & set(words(header[i]))]

    gains, by_hz = headed(labels.GAIN_HEADINGS), [i for i in plain if said[i].frequency_hz]
    named = [
        i for i in plain if i in gains or said[i] != Meaning() or says(labels.MEASURED, header[i])
    ]
    last = [i for i in plain if header[i] and i == indices[-1]]
    values = by_hz or [i for i in plain if said[i].input_db_spl] or named or gains[-1:] or last
    ears = [i for i in headed(EAR_HEADINGS) if i in plain and not labels.ear_labelled(header[i])]
    inputs = [i for i in plain if header[i] or not i]
    inputs += [i for i in indices if _holds_inputs([row[i] for row in body])]
    unheaded = [i for i in plain if not header[i] and i < min(values, default=0)]
    frequencies = [] if by_hz else headed(FREQUENCY_HEADINGS) + unheaded
    candidates = {
        Role.FREQUENCY: [i for i in frequencies if _heading(below[i]).frequency_hz],
        Role.INPUT: headed(labels.INPUT_HEADINGS) + [i for i in inputs if input_in(below[i])],
        Role.EAR: ears + [i for i in indices if labels.shows_an_ear(header[i], below[i])],
    }
    if any(said[i].input_db_spl for i in values):
        del candidates[Role.INPUT]
    columns = {i: said[i] for i in values}
    for role, fitting in candidates.items():
        if free := [i for i in fitting if i not in columns]:
            columns[free[0]] = Meaning(role)
    return [columns.get(i) or _unused(header, i, body) for i in indices]


def keys_of(row: Row, columns: list[Meaning]) -> tuple[int | None, int | None]:
    """Give the input level and the frequency that a row states."""
    cells = {column.role: row[index] for index, column in enumerate(columns)}
    return input_in(cells.get(Role.INPUT, "")), parse_frequency_hz(cells.get(Role.FREQUENCY, ""))


def _is_header(row: Row, below: list[Row], may_be_gains: bool) -> bool:
    columns = columns_of(row, below)
    roles, given_hz = {each.role for each in columns}, {c.frequency_hz or 0 for c in columns} - {0}
    is_wide = len(given_hz) > 1 and max(given_hz) > _PAST_ANY_LEVEL
    is_plain = not may_be_gains or roles & {Role.EAR, Role.INPUT}
    has_bare_level = any(cell.isdigit() and input_in(cell) for cell in row.cells)
    return (
        bool(is_wide and is_plain and not has_bare_level) or {Role.FREQUENCY, Role.VALUES} <= roles
    )


def _holds_inputs(cells: list[str]) -> bool:
    """Under a heading that is not understood, one bare number such as 70 may be an age."""
    levels = {input_in(cell) for cell in cells} - {None}
    is_usual = levels <= set(INPUT_LEVELS_DB_SPL) or len(levels) > 1
    return bool(levels) and is_usual and levels <= set(range(40, 100, 5))


@lru_cache(maxsize=4096)
def _heading(text: str) -> Meaning:
    parts = re.split(r"[/_@]|(?<=dB)", text)
    given_hz = [hz for part in parts if (hz := parse_frequency_hz(part) or 0) >= LOWEST_HZ]
    level = next(filter(None, map(input_in, parts)), None)
    ear, measure = labels.ear_in_cell(text), labels.measure_in(text)
    return Meaning(Role.VALUES, ear, measure, max(given_hz, default=None), level)


def _unused(header: Row, index: int, body: list[Row]) -> Meaning:
    heading, cells = header[index], [row[index] for row in body if row[index]]
    is_count = (
        heading.lower() in ("", "#", "row", "no.") and not index and all(map(str.isdigit, cells))
    )
    is_mark = "fit" in header.cells and heading in _OWN_MARKS
    if is_mark or (is_count and len(set(cells)) == len(cells)):
        return Meaning(Role.IGNORED)
    is_curve = labels.names_something_else(heading) or _heading(heading) != Meaning()
    if is_curve and any(number(cell) is not None for cell in cells):
        return Meaning(left_out="its heading is not that of a gain")
    return Meaning(Role.PERSON if says(labels.OWNERS, heading) else Role.UNKNOWN)
