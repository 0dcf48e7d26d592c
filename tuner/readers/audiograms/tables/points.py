"""Read the levels in the rows of a mapping, or name them as left out."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tuner.errors import InputError, naming
from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.readers.audiograms.checks import Assumption, LocatedPoint, Part
from tuner.readers.audiograms.tables import nhanes
from tuner.readers.audiograms.tables.columns import HEARD, MARKED, UNMARKED
from tuner.readers.audiograms.tables.vocabulary import (
    PERSONAL,
    combined,
    is_plain,
    meaning_in,
    terms,
)
from tuner.readers.left_out import LeftOut, place_in
from tuner.readers.tables.mapping import MappedSection, Meaning, Role
from tuner.readers.tables.notation import (
    BOTH_EARS,
    checked_frequency_hz,
    is_blank,
    is_empty,
    parse_threshold,
)
from tuner.readers.tables.rows import Row, check_calculated


@dataclass(frozen=True)
class LevelRow:
    table: MappedSection
    row: Row
    stated: dict[str, str]
    """These are the facts, such as the patient's code, that the titles above the row give."""

    @property
    def meaning(self) -> Meaning:
        return self.table.rows[self.row.line]

    @property
    def place(self) -> str:
        return place_in(self.table.section.sheet, self.row.line)

    def unused(self) -> dict[str, str]:
        """Return the cells that are not understood, by their headings."""
        header, cells = self.table.section.header, self.row
        unknown = (index for index in self.table.having(Role.UNKNOWN) if not is_blank(cells[index]))
        return self.stated | {header[i][:40] or f"column {i + 1}": cells[i] for i in unknown}

    def has_levels(self) -> bool:
        """A row with no level still counts if it is marked as no response."""
        if any(not is_empty(self.row[index]) for index in self.table.having(Role.VALUES)):
            return True
        flags = (i for i in self.table.having(Role.FLAG) if self.table.columns[i].no_response)
        return self.meaning.no_response or any(map(self.is_flagged, flags))

    def is_flagged(self, index: int) -> bool:
        """A flag such as ``heard`` applies where it says no."""
        mark, is_inverted = self.row[index], bool(terms(self.table.section.header[index]) & HEARD)
        is_set = (mark.lower() in MARKED) != is_inverted or meaning_in(mark).no_response
        return is_set and not is_blank(mark)

    def nearest(self, role: Role, index: int) -> str:
        """Tables may stand side by side, so a level belongs to the last such column before it."""
        keys = self.table.having(role)
        return self.row[max((key for key in keys if key < index), default=keys[0])] if keys else ""


def check_headings(table: MappedSection) -> None:
    """Refuse a lost heading, and one that is not understood if an ear would go missing with it."""
    table.check_headed()
    levels = {index: table.columns[index] for index in table.having(Role.VALUES)}
    ears = {c.ear for c in levels.values() if not c.left_out and c.measure in ("", Measure.AIR)}
    for index, column in levels.items():
        is_missing = column.unknown and column.ear and ears.isdisjoint({None, column.ear})
        if is_missing and any(row[index][:1].isdigit() for row in table.value_rows()):
            raise InputError(f"line {table.section.header.line}: {_reason(column)}")


def points_in(lines: list[LevelRow], outside: list[LeftOut]) -> Iterator[Part]:
    for line in lines:
        table, section = line.table, line.table.section
        with naming(line.place):
            line.row.check_within(section.header)
            for index in table.having(Role.EAR, Role.FREQUENCY, Role.MEASURE, Role.FLAG):
                check_calculated(line.row[index])
            for index in table.having(Role.VALUES):
                yield from _level(line, index)
        yield from _unread(line)
    yield from outside


def _unread(line: LevelRow) -> Iterator[LeftOut]:
    """Name the numbers in other columns, and any text that might have said what the levels are."""
    section = line.table.section
    for index in line.table.having(Role.UNKNOWN, Role.IGNORED):
        column, cell = line.table.columns[index], line.row[index]
        words, is_number = terms(section.header[index]), re.match(r"[-+<>.]?\d", cell)
        is_unknown = column.role is Role.UNKNOWN and (index or words) and not is_blank(cell)
        if (column.left_out and is_number) or (is_unknown and (is_number or not words & PERSONAL)):
            yield LeftOut(section.column_place(index), column.left_out or "it is not understood")


def _level(line: LevelRow, index: int) -> Iterator[Part]:
    table, column, meaning = line.table, line.table.columns[index], _meaning(line, index)
    levels, flags = table.having(Role.VALUES), table.having(Role.FLAG)
    # A level that is merged across several frequencies holds at each of them.
    spans = (first for first, last in line.row.merged.items() if first <= index <= last)
    cell = line.row[next((first for first in spans if first in levels), index)]
    if is_empty(cell) or table.is_untested(cell):
        # A flag marks a blank as no response only if there is no doubt which level it is for.
        if meaning.left_out or not meaning.no_response or len(levels) > max(len(flags), 1):
            return
        cell = "NR"
    if meaning.left_out:
        if meaning.unknown and meaning.measure == Measure.DISCOMFORT:
            raise InputError(f"{meaning.left_out}: label discomfort levels with 'UCL' alone")
        place = table.section.column_place(index) if column.left_out else line.place
        yield LeftOut(place, _reason(meaning))
        return
    if meaning.unknown and not meaning.measure:
        yield Assumption(
            f"{meaning.unknown[:200]!r} is not understood, and the levels below it were taken for "
            "air thresholds (--measure says what they are)."
        )
    measure, ear_cell = Measure(meaning.measure or Measure.AIR), line.nearest(Role.EAR, index)
    is_for_both = bool(terms(ear_cell) & BOTH_EARS) or {"r", "l"} <= terms(ear_cell)
    is_unnamed = is_blank(ear_cell) or (terms(ear_cell) and is_plain(ear_cell) and not is_for_both)
    if not meaning.ear and measure is Measure.BONE and table.having(Role.EAR) and not is_for_both:
        yield LeftOut(line.place, "its bone conduction names no ear")
        return
    if not meaning.ear and (measure is Measure.AIR or not (is_for_both or is_unnamed)):
        cause = f"{ear_cell[:40]!r} is not an ear" if ear_cell else "names no ear"
        raise InputError(f"{cause}: write right or left")
    frequency_hz = meaning.frequency_hz or checked_frequency_hz(line.nearest(Role.FREQUENCY, index))
    text = nhanes.plain_level(cell) if nhanes.plain_heading(table.section.header[index]) else cell
    for ear in [meaning.ear] if meaning.ear else Ear:
        where = f"({ear} ear, {frequency_hz} Hz)"
        if text is None:
            yield LeftOut(line.place, f"no level was obtained {where}")
        elif re.fullmatch(r"\( ?[\d.,]+ ?\)", text):
            yield LeftOut(line.place, f"{text[:40]!r} {where} may be negative or doubtful")
        elif point := parse_threshold(text, ear, frequency_hz, meaning.masked):
            point = point.model_copy(update={"no_response": True}) if meaning.no_response else point
            yield LocatedPoint(line.place, measure, point, is_sided=bool(meaning.ear))


def _meaning(line: LevelRow, index: int) -> Meaning:
    """Return all that a cell's column, its row and the flags in its row say of it."""
    table, column = line.table, line.table.columns[index]
    levels = [table.columns[each] for each in table.having(Role.VALUES)]
    if line.meaning.measure and all(each.measure in ("", Measure.AIR) for each in levels):
        column = replace(column, measure="")
    meaning = combined(column, meaning_in(line.nearest(Role.FREQUENCY, index)))
    if len(table.having(Role.EAR)) > 1:
        meaning = combined(meaning, meaning_in(line.nearest(Role.EAR, index)))
    meaning = combined(meaning, line.meaning)
    for place in table.having(Role.FLAG):
        flag, mark, heading = table.columns[place], line.row[place], table.section.header[place]
        qualifies = flag.masked or flag.no_response or flag.left_out
        if (
            is_blank(mark)
            or flag.ear not in (None, meaning.ear)
            or flag.frequency_hz not in (None, column.frequency_hz)
            or (qualifies and flag.measure not in ("", meaning.measure or Measure.AIR))
        ):
            continue
        if mark.lower() not in MARKED | UNMARKED:
            raise InputError(f"{mark[:40]!r} under {heading[:40]!r} is not yes or no")
        if line.is_flagged(place):
            is_vague = len(levels) > 1 and not (flag.ear or flag.frequency_hz or flag.measure)
            if flag.no_response and is_vague:
                raise InputError(f"it is unclear which level {heading!r} marks: write NR beside it")
            meaning = combined(flag, meaning)
    return meaning


def _reason(meaning: Meaning) -> str:
    if not meaning.unknown:
        return meaning.left_out
    return f"{meaning.left_out} (--column air={shlex.quote(meaning.unknown[:60])} says what it is)"
