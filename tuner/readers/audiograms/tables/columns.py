"""Propose what each column holds, from its heading and its cells.

A table may have a row for each ear, for each frequency or for each point. In all three, a level
gets its ear and its frequency either from its column's heading or from a cell in its row.
"""

from collections import Counter
from dataclasses import replace
from itertools import pairwise, zip_longest

from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.readers.audiograms.tables import nhanes, vocabulary
from tuner.readers.audiograms.tables.vocabulary import (
    NO,
    YES,
    is_plain,
    meaning_in,
    says_something,
    terms,
    unknown_terms,
)
from tuner.readers.tables.mapping import Corrections, Meaning, Role
from tuner.readers.tables.notation import FREQUENCY_HEADINGS, is_blank, is_empty, parse_frequency_hz
from tuner.readers.tables.rows import Row, number

MARKED = YES | {"m", "masked", "nr", "no response", "aided", "present", "response", "heard"}
"""A flag, which is a column of yes and no, may hold any of these where its heading applies."""
UNMARKED = NO | {"u", "unmasked", "unaided", "absent"}
HEARD = {"response", "responded", "heard"}
_MOST_LABELS = 200


def columns_of(header: Row, body: list[Row], corrections: Corrections) -> list[Meaning]:
    rows = (row.cells for row in body if sum(map(bool, row.cells)) > 1 or number(row[0]))
    cells = [
        [cell for cell in dict.fromkeys(column[1:]) if not is_blank(cell)]
        for column in zip_longest(header.cells, *rows, fillvalue="")
    ]
    proposed = [_meaning(header, index, cells[index]) for index in range(len(header.cells))]
    said = [corrections.column(header, i, column) for i, column in enumerate(proposed)]
    fitting = [
        column if _fits(header, index, said) else _other(header[index], cells[index])
        for index, column in enumerate(proposed)
    ]
    columns = [corrections.column(header, i, c) for i, c in enumerate(_with_ears(header, fitting))]
    return _with_measure(columns, corrections.measure)


def _meaning(header: Row, index: int, cells: list[str]) -> Meaning:
    heading = nhanes.plain_heading(header[index]) or header[index]
    words, frequency_hz = terms(heading), parse_frequency_hz(heading)
    stated = replace(meaning_in(heading), frequency_hz=frequency_hz)
    first = next((cell for cell in cells if not is_empty(cell)), "")
    is_personal = words & (vocabulary.PERSONAL | vocabulary.REMARKS)
    if not index and heading.lower().strip(".") == "nr" and _count_rows(cells):
        return Meaning(Role.IGNORED)
    if flag := _flag(stated, heading, cells, header):
        return flag
    if not frequency_hz or words & vocabulary.CODE:
        names_ears = meaning_in(first).ear and is_plain(first) and not (index and stated.left_out)
        heads_ears = words & vocabulary.EAR and not stated.ear
        if heads_ears and (meaning_in(first).ear or words <= vocabulary.EAR):
            return Meaning(Role.EAR)
        if is_personal:
            return _other(heading, cells)
        if names_ears:
            return Meaning(Role.EAR)
        if (words & FREQUENCY_HEADINGS and not stated.ear) or _is_frequency(heading, first, index):
            return Meaning(Role.FREQUENCY)
        is_level = stated.ear or stated.measure or (words & vocabulary.LEVEL and is_plain(heading))
        if not is_level or (not index and meaning_in(first).measure):
            return _other(heading, cells)
    if "pta" in words and not frequency_hz:
        return stated.within(meaning_in("average"))
    if is_plain(heading) or stated.left_out:
        return stated
    return stated.within(vocabulary.in_doubt(heading, " ".join(sorted(unknown_terms(heading)))))


def _other(heading: str, cells: list[str]) -> Meaning:
    """Propose the meaning of a column that holds no levels, ears or frequencies."""
    words, stated = terms(heading), meaning_in(heading)
    names_tests = len(cells) <= _MOST_LABELS and any(map(_names_test, cells))
    of_tests = words & (vocabulary.TEST | vocabulary.SETUP)
    if words & vocabulary.REMARKS:
        return Meaning(Role.REMARK)
    if of_tests and words <= of_tests | {"name"}:
        return Meaning(Role.MEASURE)
    if words & vocabulary.PERSONAL and not (of_tests and names_tests):
        of_staff = words & (vocabulary.BACKGROUND - {"clinic", "site", "hospital", "group"})
        if words & vocabulary.NAME and not (of_staff or of_tests):
            return Meaning(Role.NAME)
        if words & vocabulary.WHEN and not of_staff:
            return Meaning(Role.DATE)
        return Meaning(Role.PERSON if words & vocabulary.CODE else Role.UNKNOWN)
    if names_tests and not words & {"no", "number", "time", "aid"}:
        return Meaning(Role.MEASURE)
    if words <= {"unnamed", "index", "row", "no"} and _count_rows(cells) and len(cells) > 1:
        return Meaning(Role.IGNORED)
    if says_something(heading) or "pta" in words:
        reason = stated.left_out or "it is not a level for an ear and a frequency"
        return Meaning(Role.IGNORED, left_out=reason)
    marks = (meaning_in(cell) for cell in cells[:_MOST_LABELS] if is_plain(cell))
    has_marks = any(mark.masked or mark.no_response or mark.left_out for mark in marks)
    return Meaning(Role.REMARK if has_marks else Role.UNKNOWN)


def _flag(stated: Meaning, heading: str, cells: list[str], header: Row) -> Meaning | None:
    words, marks = terms(heading), {cell.lower() for cell in cells}
    flag = replace(stated, role=Role.FLAG, left_out="")
    if unknown_terms(heading) - HEARD - {"flag", "used"}:
        return None
    if stated.no_response:
        return flag
    if not marks or not marks <= MARKED | UNMARKED:
        return None
    if words & HEARD:
        return replace(flag, no_response=True)
    if words & {"aided", "vibrotactile"}:
        return replace(stated, role=Role.FLAG)
    if words & {"masked", "masking"}:
        could_be_levels = stated.measure and marks <= {"0", "0.0", "nr"}
        return None if could_be_levels else replace(flag, masked=True)
    beside_air = "1" in marks and any(meaning_in(c).measure == Measure.AIR for c in header.cells)
    is_bare = stated.measure and not (stated.ear or stated.frequency_hz)
    return flag if is_bare and marks & (YES - {"x"}) and not beside_air else None


def _fits(header: Row, index: int, columns: list[Meaning]) -> bool:
    """Tell whether a column's meaning agrees with those of the others."""

    def having(role: Role) -> list[int]:
        return [place for place, each in enumerate(columns) if each.role is role]

    def doubt(place: int) -> tuple[bool, bool]:
        return not is_plain(header[place]), not terms(header[place]) & vocabulary.EAR

    column, places = columns[index], having(Role.VALUES)
    levels = [columns[i] for i in places if not columns[i].unknown] or [columns[i] for i in places]
    named = [i for i in having(Role.FREQUENCY) if terms(header[i]) and is_plain(header[i])]
    are_headed = any(each.frequency_hz for each in levels) and not named
    # A column with no heading may be a mere gap under a heading that spans it.
    is_gap = not header[index] and index > min(places, default=index)
    if column.role is Role.EAR:
        is_gap = is_gap and index < max(places)
        return not is_gap and doubt(index) == min(map(doubt, having(Role.EAR)))
    if column.role is Role.FREQUENCY:
        return not (are_headed or is_gap) and index in (named or having(Role.FREQUENCY)[:1])
    if column.role is not Role.VALUES:
        return True
    lacks_ear = not column.ear and not having(Role.EAR) and any(each.ear for each in levels)
    if lacks_ear and column.measure in ("", Measure.AIR):
        return False
    return bool(column.frequency_hz) == (are_headed or not having(Role.FREQUENCY))


def _with_ears(header: Row, columns: list[Meaning]) -> list[Meaning]:
    """In ``right,UCL,left,UCL``, each repeated heading belongs to the ear before it."""
    levels = [index for index, column in enumerate(columns) if column.role is Role.VALUES]
    counts, shared, ear = Counter(header[index] for index in levels), [*columns], None
    if any(header[one] == header[other] for one, other in pairwise(levels)):
        return columns
    for index in levels:
        ear = columns[index].ear or ear
        if counts[header[index]] == len(Ear) and columns[index].measure and columns[levels[0]].ear:
            shared[index] = replace(columns[index], ear=ear)
    return shared


def _with_measure(columns: list[Meaning], measure: str) -> list[Meaning]:
    """The user's measure settles a word such as ``th``, if no other column could hold it."""
    open_to = [c for c in columns if c.role is Role.VALUES and c.measure in ("", measure)]
    if not measure or len({each.unknown for each in open_to}) != 1 or not open_to[0].unknown:
        return columns
    return [
        replace(each, measure=measure, left_out="", unknown="") if each in open_to else each
        for each in columns
    ]


def _count_rows(cells: list[str]) -> bool:
    numbers = list(map(number, cells))
    return None not in numbers and all((a or 0) + 1 == b for a, b in pairwise(numbers))


def _names_test(cell: str) -> bool:
    if terms(cell) & vocabulary.ORDINARY and is_plain(cell):
        return True
    is_label = is_plain(cell) or len(terms(cell)) <= 3
    return is_label and bool(
        meaning_in(cell).measure or terms(cell) & vocabulary.OTHER_TESTS.keys()
    )


def _is_frequency(heading: str, first: str, index: int) -> bool:
    """Tell whether a column's first cell is a frequency, where its heading does not say so."""
    if heading and not terms(heading) & FREQUENCY_HEADINGS:
        is_corner = not index and is_plain(heading) and not says_something(heading)
        return is_corner and (number(first) or 0) >= 125
    is_level = heading and index and (number(first) or 0) < 125
    return parse_frequency_hz(first) is not None and is_plain(first) and not is_level
