"""Check the numbers that any kind of file gave, and turn them into insertion gains."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tuner.errors import InputError, naming
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import INPUT_LEVELS_DB_SPL
from tuner.hearing.audiology.present_gains import (
    ANALYSER_LEVELS_DB_SPL,
    CELLS,
    Cell,
    at_usual_levels,
    insertion_gain_db,
    resembles_a_response,
    spikes,
)
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.left_out import LeftOut, notes_of, summary
from tuner.readers.tables.notation import is_blank
from tuner.readers.tables.rows import check_calculated, number, tidy

_TARGET = "target "
_STEEPEST_COMPRESSION_DB = 15


class Reading(NamedTuple):
    """This is one number as a file has it."""

    place: str
    cell: Cell
    text: str
    measure: str


@dataclass(frozen=True)
class ImportedGains:
    """This holds the insertion gains that a file or the clipboard gave, and what was left out."""

    gains_db: dict[Cell, float]
    skipped: list[str]
    replaces: Sequence[Cell] = CELLS
    """These cells of the table are overwritten, and those with no new gain are emptied."""
    cautions: Sequence[str] = ()
    names_quantity: bool = False
    """This is false if any number was taken for the quantity that the user chose."""
    targets_db: dict[Cell, float] = field(default_factory=dict)

    @property
    def changes(self) -> dict[Cell, float | None]:
        return dict.fromkeys(self.replaces) | self.gains_db


GainSets = dict[str, Callable[[], ImportedGains]]
"""A set is read only when its label is chosen, so that a fault in it does not bar the others."""


def measure_of(quantity: Quantity | None, are_targets: bool = False) -> str:
    """Give what a mapping calls numbers of this quantity, which may be unknown."""
    return f"{_TARGET * are_targets}{quantity or ''}"


def quantity_of(measure: str) -> Quantity | None:
    return next((quantity for quantity in Quantity if measure.endswith(quantity)), None)


def is_target(measure: str) -> bool:
    return measure.startswith(_TARGET)


def measured_among(readings: list[Reading]) -> list[Reading]:
    return [each for each in readings if not is_target(each.measure)]


def parse_gain_db(text: str, cell: Cell, quantity: Quantity) -> float | None:
    """Give the insertion gain for a reading such as ``+12,5`` or ``70 dB``, or none for a blank."""
    check_calculated(text)
    typed = tidy(text).lower().removesuffix(quantity.unit.lower()).removesuffix("db").strip()
    if is_blank(typed):
        return None
    if (gain_db := number(typed)) is None:
        raise InputError(f"{text[:40]!r} ({cell}) is not a gain: give a number in dB, or nothing")
    return insertion_gain_db(gain_db, cell, quantity)


def checked(
    readings: list[Reading], notes: list[LeftOut], chosen: Quantity | None
) -> ImportedGains:
    """The ``chosen`` quantity, or else insertion gain, holds where the file names none."""
    readings, implausible = _plausible(readings)
    targets = [each for each in readings if is_target(each.measure)]
    used, usual = measured_among(readings) or targets, chosen or Quantity.INSERTION_GAIN
    stated = {quantity_of(each.measure) for each in used}
    read_as = sorted({each or usual for each in stated})
    gains_db, targets_db, skipped = _gains_db(used, usual), {}, notes_of([*notes, *implausible])
    try:  # Targets that name no quantity are in that of the measurements beside them.
        targets_db = _gains_db(targets, read_as[0] if len(read_as) == 1 else usual)
    except InputError as error:
        skipped.append(f"the targets: {error}")
    for cell in spikes(gains_db):
        skipped.append(f"{cell}: a gain of {gains_db.pop(cell):g} dB is far from both neighbours")
    if not gains_db:
        raise InputError(
            "no gains were found: they need a header such as 'ear,input,250,500,1000', "
            f"and below it rows for inputs such as 50, 65 and 80 dB{summary(skipped)}"
        )
    cautions = [quantity.assumption for quantity in read_as if quantity.assumption]
    if None in stated and not chosen and resembles_a_response(gains_db):
        raise InputError(
            "The gains are so high that they may be levels in dB SPL: give the file the title "
            "REAR or REIG, or use --quantity"
        )
    if used is targets:
        cautions.append(f"These are targets ({used[0].place}), and the aid may give less.")
    if others := sorted({cell.input_db_spl for cell in gains_db} - {*INPUT_LEVELS_DB_SPL}):
        cautions.append(
            f"Gains for inputs of {' and '.join(map(str, others))} dB SPL are converted to 50, 65 "
            "or 80: along a straight line between levels, or unchanged if there is only one."
        )
    gains_db, targets_db = at_usual_levels(gains_db), at_usual_levels(targets_db)
    return ImportedGains(gains_db, skipped, CELLS, cautions, None not in stated, targets_db)


def _gains_db(readings: list[Reading], usual: Quantity) -> dict[Cell, float]:
    gains_db: dict[Cell, float] = {}
    for place, cell, text, measure in readings:
        with naming(place):
            gain_db = parse_gain_db(text, cell, quantity_of(measure) or usual)
            if gain_db is not None and gains_db.setdefault(cell, gain_db) != gain_db:
                raise InputError(f"there are two different gains ({cell}): keep one")
    return gains_db


def _plausible(readings: list[Reading]) -> tuple[list[Reading], list[LeftOut]]:
    """Leave out each curve that is not for speech at a usual level, or is only a filler of zeros.

    Zeros are real where they follow a little gain for softer speech, as for a mild loss.
    """
    curves: dict[tuple[Ear, str, int], list[Reading]] = defaultdict(list)
    for each in readings:
        curves[each.cell.ear, each.measure, each.cell.input_db_spl].append(each)
    faults: dict[tuple[Ear, str, int], LeftOut] = {}
    softer_db: dict[tuple[Ear, str], float] = {}
    for (ear, measure, level), curve in sorted(curves.items()):
        values = [number(each.text.lower().removesuffix("db").strip()) for each in curve]
        place = f"{curve[0].place} ({ear} ear, {level} dB input)"
        if level not in ANALYSER_LEVELS_DB_SPL:
            faults[ear, measure, level] = LeftOut(place, "only inputs of 40 to 80 dB are read")
        elif set(values) != {0} or len(values) == 1:
            softer_db[ear, measure] = max(each or 0 for each in values)
        elif softer_db.get((ear, measure), math.inf) > _STEEPEST_COMPRESSION_DB:
            faults[ear, measure, level] = LeftOut(place, "it is all zeros, as if unmeasured")
    kept = [each for key, curve in curves.items() if key not in faults for each in curve]
    return kept, list(faults.values())
