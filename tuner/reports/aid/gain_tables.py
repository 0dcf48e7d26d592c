"""Lays out each ear's gains, for the report's tables and for the JSON export."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, rows_heard
from tuner.hearing.audiology.layout import TABLE_LAYOUT, Layout, table_at
from tuner.hearing.audiology.targets import Targets
from tuner.hearing.safety.handles import Handles
from tuner.reports import phrases
from tuner.reports.aid.what_to_change import Changes, level_words, span
from tuner.reports.description import Table
from tuner.session.state import Session

_FREQUENCIES = tuple(map(phrases.frequency_label, FREQUENCIES_HZ))


def by_frequency(gain_db: Floats, layout: Layout = TABLE_LAYOUT) -> dict[str, dict[str, float]]:
    """Give gains (levels, frequencies) as ``{frequency: {input level: gain}}``."""
    return {
        str(frequency_hz): dict(zip(map(str, layout.levels_db_spl), gains_db, strict=True))
        for frequency_hz, gains_db in zip(layout.frequencies_hz, gain_db.T.tolist(), strict=True)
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


def change_table(changes_db: Changes, note: str = "", layout: Layout = TABLE_LAYOUT) -> Table:
    """Give the change as a fitting program lays it out. Ears or levels that agree share a row."""
    names = [f"{word.capitalize()}, {level} dB" for level, word in level_words(layout).items()]
    rows = []
    for aid, change_db in _by_aid(changes_db).items():
        levels = dict(zip(names, change_db, strict=True))
        if (change_db == change_db[0]).all():
            levels = {"All levels": change_db[0]}
        rows += [[aid, level, *map(phrases.signed, row_db)] for level, row_db in levels.items()]
    label = (
        str
        if any(hz > 1000 and hz % 100 for hz in layout.frequencies_hz)
        else phrases.frequency_label
    )
    return Table("", ["", "Hz", *map(label, layout.frequencies_hz)], rows, note, labels=2)


def handles_table(handles: Handles, note: str) -> Table:
    """Give the change, and under it the compression that each changed aid should then show."""
    table = change_table(handles.changes_db, note, handles.layout)
    ratios = {e: each.round(1) for e, each in handles.ratios.items() if handles.changes_db[e].any()}
    rows = [
        [aid, "Ratio after", *(f"{each:.1f}" for each in row)]
        for aid, row in _by_aid(ratios).items()
    ]
    return replace(table, rows=[*table.rows, *rows], checks=len(rows))


def _by_aid(by_ear: Mapping[Ear, Floats]) -> dict[str, Floats]:
    if len(by_ear) == len(Ear) and (by_ear[Ear.RIGHT] == by_ear[Ear.LEFT]).all():
        return {"Both aids": by_ear[Ear.RIGHT]}
    return {f"{ear.title()} aid": by_ear[ear] for ear in Ear if ear in by_ear}


def targets_table(targets: Targets, fits: Mapping[str, Fit]) -> Table:
    """Say how far each named fit lies from the targets, over the points that were given."""
    rows = [
        [ear.title(), *(_from_targets(targets, ear, fit) for fit in fits.values())]
        for ear in Ear
        if targets.gain_db.get(ear) and all(ear in fit.tables for fit in fits.values())
    ]
    title = f"Distance from the {targets.label.replace('Target', 'target')}s"
    return Table(title, ["Ear", *fits], rows, labels=1 + len(fits))


def _from_targets(targets: Targets, ear: Ear, fit: Fit) -> str:
    above_db = {
        (level, hz): table_at(fit.tables[ear].array, [level], [hz]).item() - target_db
        for level, row in targets.gain_db[ear].items()
        for hz, target_db in row.items()
    }
    rms_db = np.sqrt(np.mean(np.square(list(above_db.values()))))
    (level, hz), most_db = max(above_db.items(), key=lambda each: abs(each[1]))
    way = "over" if most_db > 0 else "under"
    most = f"; at worst {abs(most_db):.0f} {way}, at {span([hz])} for {level} dB"
    return f"{rms_db:.1f} dB RMS{most * bool(round(most_db))}"


def _rows_heard(sessions: Sequence[Session]) -> NDArray[np.bool_]:
    materials = [each.setup.material for each in sessions]
    levels_db_spl = [m.input_db_spl + way * m.swing_db for m in materials for way in (-1, 0, 1)]
    return rows_heard(levels_db_spl)
