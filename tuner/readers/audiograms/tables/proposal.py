"""Propose a mapping for a grid: find its headers, then its columns, and then what each row is."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import groupby, takewhile

from tuner.hearing.audiology.audiogram import Measure
from tuner.readers.audiograms.tables.columns import columns_of
from tuner.readers.audiograms.tables.headers import HeaderSearch
from tuner.readers.audiograms.tables.rows import own_meanings
from tuner.readers.audiograms.tables.titles import IN_SPL, title_meaning
from tuner.readers.audiograms.tables.vocabulary import ORDINARY, combined, is_plain, terms
from tuner.readers.tables.grid import Grid
from tuner.readers.tables.headers import Section, sections
from tuner.readers.tables.mapping import Corrections, MappedSection, Meaning, Role
from tuner.readers.tables.notation import is_blank
from tuner.readers.tables.rows import Row

_DEFAULT_SHEET = re.compile(r"\w+ ?\d+|sheet|data", re.IGNORECASE)
_MOST_NOTES = 50


def propose(grid: Grid, corrections: Corrections) -> list[MappedSection]:
    found = sections(grid, HeaderSearch(corrections).depth_at)
    by_sheet = groupby(found, lambda section: section.sheet)
    return [each for _, group in by_sheet for each in _mapped(list(group), corrections)]


def _mapped(of_sheet: list[Section], corrections: Corrections) -> Iterator[MappedSection]:
    """Go down a sheet. Each run of titles holds for the levels below it, up to the next run."""
    sheet = of_sheet[0].sheet
    base = title_meaning([sheet])
    base = replace(base, unknown="") if _DEFAULT_SHEET.fullmatch(sheet) else base
    in_force: Meaning | None = None
    run: list[tuple[Row, Meaning]] = []
    for section in of_sheet:
        columns = columns_of(section.header, section.body, corrections)
        table = MappedSection(section, columns, {}, corrections.untested)
        proposed, corner = list(own_meanings(table, corrections)), Meaning()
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
            meaning = table.rows[row.line] = corrections.row(sheet, row, meaning)
            if meaning.role is Role.TITLE:
                run.append((row, meaning))
            elif meaning.role is Role.HEADER:
                corner = combined(corner, meaning)
        yield table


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
