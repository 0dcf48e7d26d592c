"""Divide the rows of a mapping among the people and dates that they belong to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import accumulate

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import HIGHEST_DB_HL
from tuner.readers.audiograms.listing import ListedAudiogram
from tuner.readers.audiograms.tables import nhanes
from tuner.readers.audiograms.tables.points import LevelRow, check_headings, points_in
from tuner.readers.audiograms.tables.titles import is_personal, title_meaning
from tuner.readers.audiograms.tables.vocabulary import is_plain
from tuner.readers.left_out import LeftOut, place_in
from tuner.readers.tables.mapping import MappedSection, Meaning, Role
from tuner.readers.tables.rows import Row, check_calculated, number

_MOST_IN_A_LABEL = 3


def audiograms_in(mapping: list[MappedSection]) -> list[ListedAudiogram]:
    """List an audiogram for each person and date. Sheets such as ``Air`` and ``Bone`` join."""
    if not any(table.having(Role.VALUES) for table in mapping):
        for cell in (c for table in mapping for row in table.section.titles[:2] for c in row.cells):
            check_calculated(cell)
        raise InputError(
            "no audiogram was found: it needs a header such as 'ear,250,500,1000', "
            "'frequency,right,left' or 'ear,frequency,threshold', with thresholds below it"
        )
    owners = {table.section.sheet: _owner(table.section.sheet) for table in mapping}
    visits = list(_visits(mapping))
    several_sheets = len({owners[line.table.section.sheet] for _, line in visits} - {""}) > 1
    by_visit: dict[tuple[str, ...], list[LevelRow]] = defaultdict(list)
    for visit, line in visits:
        by_visit[owners[line.table.section.sheet] * several_sheets, *visit].append(line)
    audiograms, outside = [], list(_outside(mapping))
    people: dict[object, int] = {}
    for (sheet, code, name, date), lines in by_visit.items():
        groups = list(_divided(lines))
        for facts, group in groups:
            person, places = code, [(line.table.section.sheet, line.row.line) for line in group]
            if not code and (name or len(groups) > 1):
                person = f"Person {people.setdefault(name or places[0], len(people) + 1)}"
            # Text with no digit may be a name, which can be searched for but is never listed.
            shown = [f"{key} {cell}" for key, cell in facts.items() if re.search(r"\d", cell)]
            visit_label = " ".join(filter(None, [sheet, person, date]))
            label = ", ".join([visit_label, *shown[:_MOST_IN_A_LABEL]])
            hidden, points = " ".join([name, *facts.values()]), partial(points_in, group, outside)
            audiograms.append(ListedAudiogram(label, points, hidden.strip(), "", places, [*facts]))
    return audiograms


def _owner(sheet: str) -> str:
    """A sheet is one person's or one date's, unless its name is that of a test or an ear."""
    return "" if is_plain(sheet) and title_meaning([sheet]) != Meaning(Role.TITLE) else sheet


def _visits(mapping: list[MappedSection]) -> Iterator[tuple[tuple[str, str, str], LevelRow]]:
    """Yield each row of levels with its code, name and date, which may be written only once."""
    stated: dict[str, str] = {}
    for table in mapping:
        check_headings(table)
        groups = [table.having(role) for role in (Role.PERSON, Role.NAME, Role.DATE)]
        is_coded = any(map(nhanes.plain_heading, table.section.header.cells))
        code = name = date = ""
        for row in (*table.section.titles, *table.section.body):
            if table.rows[row.line].role is Role.TITLE:
                heading, _, value = ":".join(filter(None, row.cells)).partition(":")
                if is_personal(heading):
                    stated = stated | {heading: value.strip(": ").partition(":")[0]}
            elif table.rows[row.line].role is Role.VALUES:
                new_code, new_name, new_date = (" ".join(row[i] for i in g).strip() for g in groups)
                new_code = new_code.removesuffix(".0" * is_coded)
                if new_code not in ("", code) or new_name not in ("", name):
                    code, name, date = new_code, new_name, ""
                date = new_date or date
                if (line := LevelRow(table, row, stated)).has_levels():
                    yield (code, name, date), line


def _divided(lines: list[LevelRow]) -> Iterator[tuple[dict[str, str], list[LevelRow]]]:
    """Never merge rows that differ in what is not understood. Yield each group with its cells."""
    facts = [line.unused() for line in lines] if len(lines) > 1 else [{}]
    columns: dict[str, list[str]] = {
        heading: list(accumulate((each.get(heading, "") for each in facts), _or_above))
        for heading in dict.fromkeys(heading for each in facts for heading in each)
    }
    dividing = {
        heading: cells
        for heading, cells in columns.items()
        if len(set(cells) - {""}) > 1 and not _describes_points(cells, lines)
    }
    groups: dict[tuple[str, ...], list[LevelRow]] = defaultdict(list)
    for place, line in enumerate(lines):
        groups[tuple(cells[place] for cells in dividing.values())].append(line)
    for cells, group in groups.items():
        for part in [[line] for line in group] if _are_people(group) else [group]:
            yield dict(zip(dividing, cells, strict=True)), part


def _or_above(above: str, cell: str) -> str:
    return cell or above


def _describes_points(cells: list[str], lines: list[LevelRow]) -> bool:
    """A column such as a response time leaves some frequency alone, so it is no person or date."""
    frequencies = defaultdict(set)
    for cell, line in zip(cells, lines, strict=True):
        if not (places := line.table.having(Role.FREQUENCY)):
            return False
        frequencies[cell].add(line.row[places[0]])
    is_curve = len(set().union(*frequencies.values())) > 1
    return is_curve and any(len(each) == 1 for each in frequencies.values())


def _are_people(lines: list[LevelRow]) -> bool:
    """Tell whether each row is a whole audiogram that has no code, name or date."""
    table = lines[0].table
    if len(lines) < 2 or table.having(Role.EAR, Role.FREQUENCY, Role.MEASURE, Role.PERSON):
        return False
    if any(line.table is not table or line.meaning != lines[0].meaning for line in lines):
        return False
    return any(len({line.row[i] for line in lines} - {""}) > 1 for i in table.having(Role.VALUES))


def _outside(mapping: list[MappedSection]) -> Iterator[LeftOut]:
    """Name the numbers that lie outside the rows of levels."""
    for table in mapping:
        section = table.section
        rows = (*section.titles, *section.body)
        strays = [r for r in rows if table.rows[r.line].role is not Role.VALUES and _has_numbers(r)]
        if strays and not section.stack:
            yield LeftOut(place_in(section.sheet), "no audiogram was found in it")
        for row in strays if section.stack else ():
            yield LeftOut(place_in(section.sheet, row.line), "it is not a row of levels in a table")


def _has_numbers(row: Row) -> bool:
    parts = [part for cell in row.cells for part in cell.split(": ")]
    values = (number(part.lower().partition("db")[0].strip()) for part in parts)
    return not is_personal(parts[0]) and any(v is not None and v <= HIGHEST_DB_HL for v in values)
