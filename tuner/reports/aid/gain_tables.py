"""Lays out each ear's gains, for the report's tables and for the JSON export."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, rows_heard
from tuner.reports import phrases
from tuner.reports.description import Table
from tuner.session.state import Session

_FREQUENCIES = tuple(map(phrases.frequency_label, FREQUENCIES_HZ))


def by_frequency(gain_db: Floats) -> dict[str, dict[str, float]]:
    """Give gains (levels, frequencies) as ``{frequency: {input level: gain}}``."""
    return {
        str(frequency_hz): dict(zip(map(str, INPUT_LEVELS_DB_SPL), gains_db, strict=True))
        for frequency_hz, gains_db in zip(FREQUENCIES_HZ, gain_db.T.tolist(), strict=True)
    }


def gain_table(
    ear: Ear, gains_db: Mapping[str, Floats], change_db: Floats | None, sessions: Sequence[Session]
) -> Table:
    """Give a row for each named fit at each level, and one for any change to type."""
    heard, rows = _rows_heard(sessions), []
    for index, level in enumerate(phrases.LEVEL_NAMES.values()):
        lines = [
            [name, *(phrases.plain(db, 1) for db in each_db[index])]
            for name, each_db in gains_db.items()
        ]
        if change_db is not None:
            lines.append(["Change to type", *map(phrases.signed, change_db[index])])
        first, *others = lines
        rows += [[level if heard[index] else f"{level}*", *first], *(["", *o] for o in others)]
    notes = [
        *["* This input level was not listened to."] * (not heard.all()),
        *["Input levels are nominal."] * (not all(each.calibrated for each in sessions)),
    ]
    title = f"{ear.title()} ear: insertion gain (dB)"
    return Table(title, ["Input", "Hz", *_FREQUENCIES], rows, " ".join(notes), labels=2)


def change_table(changes_db: Mapping[Ear, Floats], note: str = "") -> Table:
    """Give the change as a fitting program lays it out. Ears or levels that agree share a row."""
    aids = {f"{ear.title()} aid": changes_db[ear] for ear in Ear if ear in changes_db}
    if len(aids) == len(Ear) and (changes_db[Ear.RIGHT] == changes_db[Ear.LEFT]).all():
        aids = {"Both aids": changes_db[Ear.RIGHT]}
    rows = []
    for aid, change_db in aids.items():
        levels = dict(zip(phrases.LEVEL_NAMES.values(), change_db, strict=True))
        if (change_db == change_db[0]).all():
            levels = {"All levels": change_db[0]}
        rows += [[aid, level, *map(phrases.signed, row_db)] for level, row_db in levels.items()]
    return Table("", ["", "Hz", *_FREQUENCIES], rows, note, labels=2)


def _rows_heard(sessions: Sequence[Session]) -> NDArray[np.bool_]:
    materials = [each.setup.material for each in sessions]
    levels_db_spl = [m.input_db_spl + way * m.swing_db for m in materials for way in (-1, 0, 1)]
    return rows_heard(levels_db_spl)
