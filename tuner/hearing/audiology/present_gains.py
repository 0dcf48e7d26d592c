"""The gains of the aids that a patient wears now, completed into gain tables."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import (
    FREQUENCIES_HZ,
    INPUT_LEVELS_DB_SPL,
    MEDIUM_DB_SPL,
    GainTable,
    compression_db,
)
from tuner.hearing.audiology.quantities import Quantity
from tuner.hearing.levels import on_log_frequency

ANALYSER_LEVELS_DB_SPL = range(40, 81)
"""Speech is measured at these levels. A louder test is usually a sweep for the maximum output."""
_FURTHEST_DB = 10
_SPIKE_DB = 30
_FEWEST_FREQUENCIES = 2
_RARE_GAIN_DB = 45
"""Few aids give more than this at most frequencies, but an aided response usually reads more."""


class Cell(NamedTuple):
    """The place of one gain in a patient's gain tables."""

    ear: Ear
    input_db_spl: int
    frequency_hz: int

    def __str__(self) -> str:
        return f"{self.ear} ear, {self.input_db_spl} dB input, {self.frequency_hz} Hz"


CELLS = tuple(Cell(*each) for each in product(Ear, INPUT_LEVELS_DB_SPL, FREQUENCIES_HZ))


def insertion_gain_db(read_db: float, cell: Cell, quantity: Quantity) -> float:
    """Convert a reading, or raise ``InputError`` if it cannot be that quantity."""
    low_db, high_db = quantity.possible_db(cell.input_db_spl, cell.frequency_hz)
    if not low_db <= read_db <= high_db:
        raise InputError(
            f"{read_db:g} {quantity.unit} ({cell}) is impossible as {quantity}, which lies from "
            f"{low_db} to {high_db} {quantity.unit}: correct it, or say what the numbers are"
        )
    return round(read_db - quantity.unaided_db(cell.input_db_spl, cell.frequency_hz), 2)


def reading_db(gain_db: float, cell: Cell, quantity: Quantity) -> float:
    """Give what an analyser would read at this insertion gain."""
    return round(gain_db + quantity.unaided_db(cell.input_db_spl, cell.frequency_hz), 2)


def resembles_a_response(gains_db: Mapping[Cell, float]) -> bool:
    """Say whether an ear's gains are possible, but so high that they may be levels in dB SPL."""
    by_ear = ([db for cell, db in gains_db.items() if cell.ear is ear] for ear in Ear)
    return any(np.median(each) > _RARE_GAIN_DB for each in by_ear if each)


def spikes(gains_db: Mapping[Cell, float]) -> list[Cell]:
    """Give the cells whose gain is far above, or far below, both of its close neighbours."""
    cells, found = sorted(gains_db), []
    for low, cell, high in zip(cells, cells[1:], cells[2:], strict=False):
        steps_db = sorted(gains_db[cell] - gains_db[each] for each in (low, high))
        are_close = low[:2] == high[:2] and high.frequency_hz <= 4 * low.frequency_hz
        if are_close and (steps_db[0] >= _SPIKE_DB or steps_db[1] <= -_SPIKE_DB):
            found.append(cell)
    return found


def at_usual_levels(gains_db: Mapping[Cell, float]) -> dict[Cell, float]:
    """Convert gains for inputs such as 55 and 75 dB SPL to the table's levels that lie near them.

    Gain follows the line between neighbouring levels, and goes on past them for no further than
    they lie apart. With only one level, it is taken unchanged for the nearest of the table's.
    """
    usual_db = {
        cell: db for cell, db in gains_db.items() if cell.input_db_spl in INPUT_LEVELS_DB_SPL
    }
    for ear, given, hz in [cell for cell in gains_db if cell not in usual_db]:
        levels = [each for each in ANALYSER_LEVELS_DB_SPL if (ear, each, hz) in gains_db]
        near = sorted(INPUT_LEVELS_DB_SPL, key=lambda level: abs(level - given))[:1]
        points = np.array([(each, gains_db[Cell(ear, each, hz)]) for each in levels])
        if len(points) > 1:
            near = [each for each in INPUT_LEVELS_DB_SPL if abs(each - given) <= _FURTHEST_DB]
            points = np.pad(points, ((1, 1), (0, 0)), "reflect", reflect_type="odd")
        usual_db |= {
            Cell(ear, each, hz): round(float(np.interp(each, *points.T)), 2) for each in near
        }
    return usual_db


def completed(gains_db: Mapping[Cell, float]) -> dict[Ear, GainTable]:
    """Return a full gain table for each ear that has any gains.

    Gain is interpolated linearly in log frequency and in input level between the given values, and
    is held flat beyond them.
    """
    tables = {}
    for ear in Ear:
        rows = {}
        for level in INPUT_LEVELS_DB_SPL:
            given = sorted(cell for cell in gains_db if cell[:2] == (ear, level))
            if 0 < len(given) < _FEWEST_FREQUENCIES:
                raise InputError(
                    f"The {ear} ear has too few gains for {level} dB input: "
                    f"give at least {_FEWEST_FREQUENCIES} frequencies, or none"
                )
            if given:
                known_hz = [cell.frequency_hz for cell in given]
                known_db = [gains_db[cell] for cell in given]
                rows[level] = on_log_frequency(FREQUENCIES_HZ, known_hz, known_db)
        if rows:
            columns = np.transpose(list(rows.values()))
            filled = [np.interp(INPUT_LEVELS_DB_SPL, list(rows), column) for column in columns]
            tables[ear] = GainTable.of(np.transpose(filled))
    return tables


def by_cell(tables: Mapping[Ear, GainTable]) -> dict[Cell, float]:
    """Return every gain in the tables, keyed by its cell."""
    return {
        Cell(ear, level, frequency_hz): gain_db
        for ear, table in tables.items()
        for level, row in zip(INPUT_LEVELS_DB_SPL, table.gain_db, strict=True)
        for frequency_hz, gain_db in zip(FREQUENCIES_HZ, row, strict=True)
    }


def in_cells(gains_db: Mapping[Cell, float]) -> dict[Cell, float]:
    """Return the gains unchanged if all lie on the table's cells, or else interpolate them."""
    if gains_db.keys() <= set(CELLS):
        return dict(gains_db)
    rows = {cell[:2] for cell in gains_db}
    return {cell: db for cell, db in by_cell(completed(gains_db)).items() if cell[:2] in rows}


def ears_with_medium_only(gains_db: Mapping[Cell, float]) -> tuple[Ear, ...]:
    """Give the ears whose gains are all for 65 dB speech, and so say nothing of compression."""
    levels = {ear: {cell.input_db_spl for cell in gains_db if cell.ear is ear} for ear in Ear}
    return tuple(ear for ear in Ear if levels[ear] == {MEDIUM_DB_SPL})


def compressed(table: GainTable, ratio: float) -> GainTable:
    """Compress around the gain for 65 dB speech. That never turns a gain into a loss."""
    medium_db = table.at(MEDIUM_DB_SPL)
    gain_db = medium_db + compression_db(ratio)
    return GainTable.of(np.maximum(gain_db, np.minimum(medium_db, 0)))
