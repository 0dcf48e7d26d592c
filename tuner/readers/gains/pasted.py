"""Read gains that were copied from a spreadsheet, with their headings or without."""

from dataclasses import replace

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import LOWEST_HZ, Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.hearing.audiology.present_gains import CELLS, Cell, in_cells
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.gains.labels import ear_after
from tuner.readers.gains.mapping import propose
from tuner.readers.gains.readings import ImportedGains, parse_gain_db
from tuner.readers.gains.tables import gain_sets
from tuner.readers.tables.grid import grid_of
from tuner.readers.tables.mapping import NO_CORRECTIONS
from tuner.readers.tables.notation import is_blank
from tuner.readers.tables.rows import number, tidy

_STEEPEST_FALL_DB = 20


def pasted_gains(
    text: str, corner: Cell, chosen: Quantity = Quantity.INSERTION_GAIN
) -> ImportedGains:
    """Bare numbers fill the table from ``corner``, as in a spreadsheet.

    A table with headings goes where they say, and replaces all gains of its ears: the corner's, if
    it names none.
    """
    rows = [[tidy(cell) for cell in line.split("\t")] for line in text.splitlines()]
    if not text.strip():
        raise InputError("There is nothing to paste: copy the gains first")
    if _has_headings(rows):
        names_ear = any(ear_after(" ".join(cells), e) is not e for cells in rows for e in Ear)
        mapping = propose(grid_of(text), NO_CORRECTIONS)
        sets = gain_sets(mapping, chosen, ear=None if names_ear else corner.ear)
        if len(sets) > 1:
            listed = " and ".join(repr(label[:60]) for label in list(sets)[:2])
            raise InputError(
                f"The rows differ, as {listed}: copy one set, or leave that column out"
            )
        imported = sets.popitem()[1]()
        gains_db = in_cells(imported.gains_db)
        ears = {cell.ear for cell in gains_db}
        return replace(imported, gains_db=gains_db, replaces=[c for c in CELLS if c.ear in ears])
    if _starts_with_levels(rows):
        raise InputError(
            "The first column looks like input levels: copy the frequencies above it too, "
            "or the gains alone"
        )
    width = len(FREQUENCIES_HZ)
    top, left = divmod(CELLS.index(corner), width)
    across = max(map(len, rows))
    if left + across > width or top + len(rows) > len(CELLS) // width:
        raise InputError(
            f"{len(rows)} by {across} numbers do not fit from this cell: "
            "start further up or left, or copy their headings too"
        )
    changes = {
        cell: parse_gain_db(typed, cell, chosen)
        for line, cells in enumerate(rows, start=top)
        for cell, typed in zip(CELLS[line * width + left :], cells, strict=False)
    }
    gains_db = {cell: gain_db for cell, gain_db in changes.items() if gain_db is not None}
    return ImportedGains(gains_db, [], list(changes))


def _starts_with_levels(rows: list[list[str]]) -> bool:
    """Tell whether the first column holds input levels.

    It does if it has only 50, 65 and 80, and they rise or lie far above the next column.
    """
    firsts = [number(cells[0]) or 0 for cells in rows]
    if not set(firsts) <= set(INPUT_LEVELS_DB_SPL):
        return False
    second = number(rows[0][1]) if len(rows[0]) > 1 else None
    falls = second is not None and firsts[0] - second > _STEEPEST_FALL_DB
    return falls or firsts[0] < firsts[-1]


def _has_headings(rows: list[list[str]]) -> bool:
    """Tell whether the first row has words, or several frequencies."""
    values = [number(cell.removesuffix("dB").strip()) for cell in rows[0] if not is_blank(cell)]
    frequencies = [value for value in values if value and value >= LOWEST_HZ]
    return len(rows) > 1 and (None in values or len(frequencies) > 1)
