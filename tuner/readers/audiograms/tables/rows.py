"""Propose what each row is from its own cells: a title, a total, or levels with their labels."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, reduce

from tuner.hearing.audiology.audiogram import Measure
from tuner.readers.audiograms.tables import vocabulary
from tuner.readers.audiograms.tables.headers import has_levels, is_keyed
from tuner.readers.audiograms.tables.titles import is_personal, title_meaning
from tuner.readers.audiograms.tables.vocabulary import is_plain, meaning_in, says_something, terms
from tuner.readers.tables.mapping import Corrections, MappedSection, Meaning, Role
from tuner.readers.tables.notation import FREQUENCY_HEADINGS, is_blank, is_empty
from tuner.readers.tables.rows import Row

_TOTAL = re.compile(r"(pta\d?|totals?|sum|mean|median|average)\b:?", re.IGNORECASE)
_PEOPLE = (Role.PERSON, Role.NAME)


def own_meanings(table: MappedSection, corrections: Corrections) -> Iterator[tuple[Row, Meaning]]:
    section, ears = table.section, table.having(Role.EAR)
    for row in section.titles:
        yield row, title_meaning(row.cells) if section.stack else Meaning(Role.TITLE)
    yield from ((row, _corner(table, corrections)) for row in section.stack)
    roles = [_role(row, table) for row in section.body]
    rows = [row for row, role in zip(section.body, roles, strict=True) if role is Role.VALUES]
    labels, people = table.having(Role.EAR, Role.MEASURE, Role.REMARK), table.having(*_PEOPLE)
    # An ear or a test is often written only on the first of its rows.
    begun = [i for i in table.having(Role.EAR, Role.MEASURE) if rows[1:] and rows[0][i]]
    carried, person = {index: "" for index in begun if not rows[1][index]}, [""]

    @cache
    def labelled(*cells: str) -> Meaning:
        is_named = any(meaning_in(cell).measure and is_plain(cell) for cell in cells)
        said = []
        for index, cell in zip(labels, cells, strict=True):
            label = corrections.answered(_label(table, index, cell, is_named))
            if index in begun and is_blank(cell) and meaning_in(rows[0][index]).measure:
                label = label.within(Meaning(left_out="its test is not named"))
            said.append(label if [index] == ears else replace(label, ear=None))
        said.sort(key=lambda label: label.measure == Measure.AIR)
        return reduce(vocabulary.combined, said, Meaning())

    for row, role in zip(section.body, roles, strict=True):
        if role is Role.VALUES:
            if any(named := [row[index] for index in people]) and named != person:
                person, carried = named, {i: "" if i in ears else carried[i] for i in carried}
            carried = {index: row[index] or above for index, above in carried.items()}
            yield row, labelled(*(carried.get(index, row[index]) for index in labels))
        else:
            yield row, title_meaning(row.cells) if role is Role.TITLE else Meaning(role)


def _corner(table: MappedSection, corrections: Corrections) -> Meaning:
    """The heading in the corner may speak for the whole table, as in ``UCL,500,1000``."""
    heading, role = table.section.header[0], table.columns[0].role
    if role not in (Role.EAR, Role.FREQUENCY, Role.MEASURE):
        return Meaning(Role.HEADER)
    stated = replace(meaning_in(heading), role=Role.HEADER)
    if role is Role.MEASURE:
        return stated
    is_known = is_plain(heading) or terms(heading) & (vocabulary.EAR | FREQUENCY_HEADINGS)
    is_told = corrections.column(table.section.header, 0, Meaning()).role is role
    return replace(
        stated, ear=None, unknown=heading * (not (is_known or is_told or stated.left_out))
    )


def _label(table: MappedSection, index: int, cell: str, is_named: bool) -> Meaning:
    """Return what one cell says of its row. ``is_named`` is true if some cell names the test."""
    role, said = table.columns[index].role, meaning_in(cell)
    if role is Role.REMARK:
        if not is_named and "only" in terms(cell) and said.measure not in ("", Measure.AIR):
            return replace(vocabulary.in_doubt(cell), measure="")
        of_others = terms(cell) & vocabulary.OTHER_LABELS.keys() - {"untested"}
        return said if is_plain(cell) and not of_others else Meaning()
    is_setup = is_named and terms(table.section.header[index]) <= vocabulary.SETUP
    is_harmless = not said.ear if role is Role.EAR else is_setup and not said.measure
    is_clear = is_harmless or is_blank(cell) or vocabulary.is_understood(cell)
    return said if is_clear else vocabulary.in_doubt(cell)


def _role(row: Row, table: MappedSection) -> Role:
    is_total = _TOTAL.fullmatch(row[0]) and row[0].lower() != "pta"
    if is_total or any(_TOTAL.match(row[i]) for i in table.having(Role.EAR, Role.FREQUENCY)):
        return Role.IGNORED
    is_title = not has_levels(row, table.columns) and _is_title(row, table)
    return Role.TITLE if is_title else Role.VALUES


def _is_title(row: Row, table: MappedSection) -> bool:
    """Tell whether a row with no plain levels is a title, or else is blank or mistyped."""
    filled, text = [i for i, cell in enumerate(row.cells) if cell], " ".join(row.cells)
    cells = [row[index] for index in table.having(Role.VALUES) if not is_empty(row[index])]
    has_marks = any(re.match(r"[-<>(]?\d", cell) or meaning_in(cell).no_response for cell in cells)
    if len(filled) == 1:
        if filled[0] in table.having(*_PEOPLE, Role.DATE, Role.REMARK):
            return is_plain(text) and says_something(text)
        if has_marks:
            return len(terms(text)) > 1 and not is_plain(text)
        return says_something(text) or not (is_plain(text) and is_keyed(row, table.columns))
    if is_personal(row[0]) or terms(row[0]) & vocabulary.REMARKS:
        return True
    if has_marks or is_keyed(row, table.columns) or filled[0] or len(filled) > 2:
        return False
    return says_something(text) or not (cells or table.having(*_PEOPLE, Role.DATE))
