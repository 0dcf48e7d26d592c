"""Propose a mapping for a grid: find its headers, then its columns, and then what each row is."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache, reduce
from itertools import groupby, takewhile

from tuner.hearing.audiology.audiogram import Measure
from tuner.readers.audiograms.tables import vocabulary
from tuner.readers.audiograms.tables.columns import columns_of
from tuner.readers.audiograms.tables.headers import HeaderSearch, has_levels, is_keyed
from tuner.readers.audiograms.tables.paperwork import is_paperwork
from tuner.readers.audiograms.tables.titles import IN_SPL, is_personal, title_meaning
from tuner.readers.audiograms.tables.vocabulary import (
    ORDINARY,
    combined,
    is_plain,
    meaning_in,
    says_something,
    terms,
)
from tuner.readers.tables.grid import Grid
from tuner.readers.tables.headers import Section, sections
from tuner.readers.tables.mapping import Corrections, MappedSection, Meaning, Role
from tuner.readers.tables.notation import FREQUENCY_HEADINGS, is_blank, is_empty
from tuner.readers.tables.rows import Row

_DEFAULT_SHEET = re.compile(r"\w+ ?\d+|sheet|data", re.IGNORECASE)
_MOST_NOTES = 50
_TOTAL = re.compile(r"(pta\d?|totals?|sum|mean|median|average)\b:?", re.IGNORECASE)
_PEOPLE = (Role.PERSON, Role.NAME)


def propose(grid: Grid, corrections: Corrections) -> list[MappedSection]:
    found = sections(grid, HeaderSearch(corrections).depth_at)
    by_sheet = groupby(found, lambda section: section.sheet)
    return [each for _, group in by_sheet for each in _mapped(list(group), corrections)]


def _mapped(of_sheet: list[Section], corrections: Corrections) -> Iterator[MappedSection]:
    """Go down a sheet. Each run of titles holds for the levels below it, up to the next run."""
    sheet = of_sheet[0].sheet
    base = _opening(title_meaning([sheet]))
    base = replace(base, unknown="") if _DEFAULT_SHEET.fullmatch(sheet) else base
    in_force: Meaning | None = None
    run: list[tuple[Row, Meaning]] = []
    for section in of_sheet:
        columns = columns_of(section.header, section.body, corrections)
        table = MappedSection(section, columns, {}, corrections.untested)
        proposed, corner = list(_own_meanings(table, corrections)), Meaning()
        if section is of_sheet[-1]:
            corner = _footnote([corrections.row(sheet, *each) for each in proposed[-_MOST_NOTES:]])
        is_open = any(not columns[index].measure for index in table.having(Role.VALUES))
        ears = table.having(Role.EAR)
        for row, meaning in proposed:
            if meaning.role is Role.VALUES:
                if run or not in_force:
                    # A unit that is stated at the top holds for the whole sheet.
                    if not in_force and any(t.left_out == IN_SPL and not t.measure for _, t in run):
                        base = replace(base, left_out=IN_SPL)
                    in_force, run = _after(run, in_force, base, corrections), []
                names_ear = any(not is_blank(row[index]) for index in ears)
                wider = combined(corner, in_force)
                meaning = _settled(meaning, wider, corrections.measure, names_ear, is_open)
            elif not in_force:
                meaning = _opening(meaning)
            meaning = table.rows[row.line] = corrections.row(sheet, row, meaning)
            if meaning.role is Role.TITLE:
                run.append((row, meaning))
            elif meaning.role is Role.HEADER:
                corner = combined(corner, meaning)
        yield table


def _opening(title: Meaning) -> Meaning:
    """A name or a date is harmless above all levels. Lower down, it may begin another audiogram."""
    return (
        replace(title, unknown="") if is_paperwork(title.unknown) and not title.left_out else title
    )


def _after(
    run: list[tuple[Row, Meaning]], above: Meaning | None, base: Meaning, corrections: Corrections
) -> Meaning:
    """Return what holds below a run of titles. One that names a test replaces earlier runs."""
    titles = [title for _, title in run]
    said = reduce(combined, reversed(titles), Meaning())
    if above and not (said.measure or said.left_out or any(_is_ordinary(*each) for each in run)):
        if said.unknown and not (said.ear or said.masked or run[0][0][0].startswith("#")):
            reason = f"the title on line {run[-1][0].line} is not understood"
            return corrections.answered(replace(said, ear=above.ear, left_out=reason))
        return replace(said, unknown="").within(above)
    said = combined(replace(said, ear=said.ear or (above or base).ear), base)
    if not said.left_out:
        unknown = [each.unknown for each in (base, *titles) if each.unknown and not said.measure]
        said = replace(said, unknown=" / ".join(unknown))
    elif said.unknown and corrections.measure and not above:
        said = replace(said, left_out="", unknown="")
    return corrections.answered(said)


def _is_ordinary(row: Row, title: Meaning) -> bool:
    """``Thresholds`` names the ordinary test, but ``Left ear thresholds`` only changes the ear."""
    text = " ".join(row.cells)
    is_ordinary = terms(text) & ORDINARY and is_plain(text)
    return bool(is_ordinary and (not title.ear or "unaided" in terms(text)))


def _footnote(last: list[Meaning]) -> Meaning:
    """A note below the last table, such as ``All levels are in dB SPL``, holds for that table."""
    notes = takewhile(lambda each: each.role is not Role.VALUES, reversed(last))
    is_in_spl = any(note.left_out == IN_SPL and not note.measure for note in notes)
    return Meaning(left_out=IN_SPL if is_in_spl else "")


@lru_cache(maxsize=4096)
def _settled(own: Meaning, wider: Meaning, measure: str, names_ear: bool, is_open: bool) -> Meaning:
    """Add what a row's titles say, and the user's measure, where nothing nearer says otherwise.

    ``is_open`` is true if the heading of some column of levels names no measure.
    """
    if not is_open and wider.measure == Measure.BONE:
        wider = replace(wider, measure="")
    meaning = combined(own, replace(wider, ear=None) if names_ear else wider)
    if meaning.left_out:
        return meaning
    measure = meaning.measure or measure * is_open
    return replace(meaning, measure=measure, unknown=meaning.unknown * (is_open and not measure))


def _own_meanings(table: MappedSection, corrections: Corrections) -> Iterator[tuple[Row, Meaning]]:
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
        return reduce(combined, said, Meaning())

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
