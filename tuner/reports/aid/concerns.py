"""These are the doubts that a report raises about a result on the simulated aid."""

from collections.abc import Iterator

import numpy as np

from tuner.devices.device import Device, Setting
from tuner.hearing.audiology.audibility import Speech
from tuner.hearing.audiology.audiogram import Audiogram
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, MEDIUM_DB_SPL
from tuner.hearing.safety.handles import Handles
from tuner.reports.aid.what_to_change import span
from tuner.reports.concerns import Concern, doubt
from tuner.reports.phrases import audibility_condition

_NOTABLE_DROP = 0.05
_LOWEST_REAL_GAIN_DB = -3
_AUDIBLE_MISS_DB = 3
_NOTABLE_MISS_DB, _MOST_MISSED_SHARE = 2, 1 / 3
"""A smaller miss counts only if the handles also miss this share of the whole change."""


def of_handles(handles: Handles, worn: Fit, heard: Fit) -> Iterator[str]:
    """Say so if what can be typed is far from what the patient heard."""
    ears = list(worn.tables)
    worn_db, heard_db, typed_db = (
        np.array([fit.tables[ear].array for ear in ears]) for fit in (worn, heard, handles.fit)
    )
    over_db = typed_db - heard_db
    ear, row, band = worst = np.unravel_index(np.abs(over_db).argmax(), over_db.shape)
    share = np.linalg.norm(over_db) / np.linalg.norm(heard_db - worn_db)
    miss_db = abs(over_db[worst])
    if miss_db >= _AUDIBLE_MISS_DB or (share > _MOST_MISSED_SHARE and miss_db >= _NOTABLE_MISS_DB):
        yield (
            f"“{handles.layout.name}” cannot come near the change that was heard: the {ears[ear]} "
            f"aid will be {miss_db:.0f} dB {'over' if over_db[worst] > 0 else 'under'} it at "
            f"{span([FREQUENCIES_HZ[band]])}, for {INPUT_LEVELS_DB_SPL[row]} dB speech. "
            "Check it with the patient."
        )


def of_controls(device: Device, setting: Setting) -> Iterator[Concern]:
    for each in device.controls:
        # Nothing lies beyond a choice, the start's own end of a range, or either of two fits.
        ends = [each.values[:2], each.values[-2:]] * (not each.choices and not each.left_shape)
        if any(setting[each.name] in end and each.start not in end for end in ends):
            yield doubt(f"{each.label} is at the edge of its range: the best may lie beyond it.")


def of_audibility(audiogram: Audiogram, reference: Fit, fit: Fit) -> Iterator[Concern]:
    """Warn if either ear's Speech Intelligibility Index is well under the reference's."""
    index = Speech(audiogram, MEDIUM_DB_SPL).index
    drops = {
        ear: round(float(index(ear, reference.tables[ear].array) - index(ear, table.array)), 2)
        for ear, table in fit.tables.items()
    }
    if notable := [
        f"{drop:.2f} in the {e} ear" for e, drop in drops.items() if drop >= _NOTABLE_DROP
    ]:
        yield doubt(
            f"Less of speech is audible than with the reference fit: the SII "
            f"{audibility_condition(MEDIUM_DB_SPL)} is lower by {' and '.join(notable)}."
        )


def of_gains(fit: Fit, start: Fit) -> Iterator[Concern]:
    unbounded = (table for ear, table in fit.tables.items() if ear not in start.couplings)
    if any(table.array.min() < _LOWEST_REAL_GAIN_DB for table in unbounded):
        yield doubt("The change takes gain below −3 dB in places, which a real aid cannot give.")
