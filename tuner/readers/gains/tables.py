"""Take the numbers from a mapped table of gains, with a set for each person or fit in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from tuner.errors import InputError, naming
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.present_gains import Cell
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.gains import labels
from tuner.readers.gains.mapping import labels_of
from tuner.readers.gains.readings import (
    GainSets,
    ImportedGains,
    Reading,
    checked,
    is_target,
    measure_of,
    measured_among,
    quantity_of,
)
from tuner.readers.left_out import LeftOut, place_in
from tuner.readers.tables.headers import key
from tuner.readers.tables.mapping import MappedSection, Role
from tuner.readers.tables.notation import checked_frequency_hz
from tuner.readers.tables.rows import Row, number

_Placed = tuple[MappedSection, Row]
_KEYS = (Role.INPUT, Role.FREQUENCY)
_OWNER = re.compile(rf"(?i)({labels.OWNERS})\b[:,\s]+(.+)")
_UNNAMED_SHEET = re.compile(r"(?i)(sheet|tabelle|feuil|hoja|blad) ?\d*")


def gain_sets(
    mapping: list[MappedSection], chosen: Quantity | None, name: str = "", ear: Ear | None = None
) -> GainSets:
    """Rows that differ in anything unused are separate sets. ``ear`` holds where none is named."""
    for table in mapping:
        table.check_headed()
    marked = list(_marked_rows(mapping))
    counts = Counter(h for h, _ in dict.fromkeys(m for _, marks in marked for m in marks.items()))
    differing = [heading for heading in counts if counts[heading] > 1]
    sets: dict[str, list[_Placed]] = defaultdict(list)
    for placed, marks in marked:
        shown = {heading: marks.get(heading, "(blank)") for heading in differing} or marked[-1][1]
        sets[", ".join(" ".join(mark).strip() for mark in shown.items())].append(placed)

    def read(rows: list[_Placed]) -> ImportedGains:
        readings = [reading for table, row in rows for reading in _readings(table, row, ear)]
        _require_plain_quantities(mapping, name, readings, chosen or Quantity.INSERTION_GAIN)
        notes = [note for table in mapping for note in _omissions(table)]
        if measured_among(readings):
            notes += [LeftOut(r.place, "it is a target") for r in readings if is_target(r.measure)]
        return checked(readings, notes, chosen)

    return {label: partial(read, rows) for label, rows in (sets or {"": []}).items()}


def _marked_rows(mapping: list[MappedSection]) -> Iterator[tuple[_Placed, dict[str, str]]]:
    """Yield each row of gains, with what its sheet, titles and unused cells say of whose it is."""
    for sheet, tables in groupby(mapping, lambda table: table.section.sheet):
        numbers = [each for each in re.findall(r"\d+", sheet) if not labels.input_in(each)]
        name = " ".join(labels.unknown_words(sheet) + numbers)
        marks = {"sheet": name} if name and not _UNNAMED_SHEET.fullmatch(name) else {}
        for table in tables:
            section, telling = table.section, table.having(Role.PERSON, Role.NAME, Role.DATE)
            telling += [i for i in table.having(Role.UNKNOWN) if _may_tell_sets_apart(table, i)]
            for row in (*section.titles, *section.body):
                meaning, owner = table.rows[row.line], _OWNER.match(" ".join(row.cells).strip())
                if meaning.role is Role.TITLE and owner:
                    marks = marks | {key(owner[1]): owner[2]}
                elif meaning.role is Role.VALUES:
                    marks = marks | {key(section.header[i]): row[i] for i in telling if row[i]}
                    yield from [] if meaning.left_out else [((table, row), marks)]


def _may_tell_sets_apart(table: MappedSection, index: int) -> bool:
    """A column does not if its words are all used, or if it has a number for each frequency."""
    cells = [row[index] for row in table.value_rows() if not table.rows[row.line].left_out]
    is_curve = table.having(Role.FREQUENCY) and len(set(map(number, cells))) > len(cells) / 2
    return not (is_curve or all(map(labels.is_label, cells)))


def _readings(table: MappedSection, row: Row, ear: Ear | None) -> Iterator[Reading]:
    place, of_row = place_in(table.section.sheet, row.line), table.rows[row.line]
    level, frequency = (" ".join(row[i] for i in table.having(role)) for role in _KEYS)
    with naming(place):
        row.check_within(table.section.header)
        for index in table.having(Role.VALUES):
            meaning = table.columns[index].within(of_row)
            if meaning.left_out or table.is_untested(row[index]):
                continue
            if not (side := meaning.ear or ear):
                raise InputError("names no ear plainly: write right or left in an 'ear' column")
            if not meaning.input_db_spl:
                raise InputError(f"{level[:40]!r} is not an input level, such as 65 dB")
            frequency_hz = checked_frequency_hz(str(meaning.frequency_hz or frequency))
            quantity = quantity_of(meaning.measure) or quantity_of(of_row.measure)
            measure = measure_of(quantity, is_target(meaning.measure) or is_target(of_row.measure))
            column = table.section.column_place(index)
            at = column if is_target(table.columns[index].measure) else place
            yield Reading(at, Cell(side, meaning.input_db_spl, frequency_hz), row[index], measure)


def _require_plain_quantities(
    mapping: list[MappedSection], name: str, readings: list[Reading], usual: Quantity
) -> None:
    """The quantities look alike by their numbers, so any doubt about one refuses the file."""
    read_as = {quantity_of(each.measure) or usual for each in readings} or set(Quantity)
    is_unsaid = any(not quantity_of(each.measure) for each in measured_among(readings) or readings)
    for place, text, declared in [("its name", name, labels.quantity_in(name)), *_texts(mapping)]:
        if labels.says(labels.COUPLER, text):
            raise InputError(
                f"{place} speaks of coupler gain, which cannot be converted: give real-ear values"
            )
        named = labels.quantities_in(text)
        if (declared and declared not in read_as) or (is_unsaid and set(named) - {usual}):
            raise InputError(
                f"{place} speaks of {' and '.join(named)}, but it is not plain which numbers are "
                "meant: name only what each table’s numbers are, in a title above it"
            )


def _texts(mapping: list[MappedSection]) -> Iterator[tuple[str, str, Quantity | None]]:
    """Yield the place and the words of each row, and the quantity that it declares as a title."""
    for table in mapping:
        section = table.section
        yield place_in(section.sheet), section.sheet, labels.quantity_in(section.sheet)
        for row in (*section.titles, *section.stack, *section.body):
            place, meaning = place_in(section.sheet, row.line), table.rows[row.line]
            if meaning.role is Role.VALUES:
                yield place, labels_of(row, table), None
            elif meaning.role is not Role.IGNORED:
                yield place, ", ".join(row.cells), quantity_of(meaning.measure)


def _omissions(table: MappedSection) -> Iterator[LeftOut]:
    """Name the numbers that lie outside the rows and columns of gains."""
    section, rows = table.section, table.value_rows()
    for index in table.having(Role.VALUES, Role.UNKNOWN):
        is_unused = table.columns[index].left_out or table.columns[index].role is Role.UNKNOWN
        if is_unused and any(re.search(r"\d", row[index]) for row in rows):
            yield LeftOut(section.column_place(index), "its heading is not that of a gain")
    for row in (*section.titles, *section.body):
        place, meaning = place_in(section.sheet, row.line), table.rows[row.line]
        is_stray = any(map(number, row.cells)) and not meaning.input_db_spl
        if meaning.role is Role.TITLE and is_stray:
            yield LeftOut(place, "it is not in a table of gains")
        elif meaning.role is not Role.TITLE and meaning.left_out:
            yield LeftOut(place if meaning.role is Role.VALUES else "", meaning.left_out)
