"""A change is fitted to a fitting program's handles, and rounded so that it stays in the range."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, MEDIUM_DB_SPL
from tuner.hearing.audiology.layout import FINE_HZ, Layout, band_weights, table_at
from tuner.hearing.safety.ear_range import EarRange, Edge
from tuner.hearing.safety.fitting_range import FittingRange

_SHARES = (1, 0.75, 0.5, 0.25, 0)
"""If no setting near the whole change is inside the range, these shares of it are tried."""
_LEAST_COST, _NO_GAIN_DB = 0.1, 1e-3
_SLACK_DB, _DB_PER_SII = 0.02, 100
_ROWS_APART_DB = INPUT_LEVELS_DB_SPL[1] - INPUT_LEVELS_DB_SPL[0]


@dataclass(frozen=True)
class Handles:
    """These are the figures to type into one fitting program, shaped (levels, bands)."""

    layout: Layout
    changes_db: dict[Ear, Floats]
    ratios: dict[Ear, Floats]
    """This is each band's compression ratio afterwards, over the layout's ``span_db_spl``."""
    fit: Fit
    """This is what the aids give once the figures are typed."""


def fitted_handles(layout: Layout, within: FittingRange, worn: Fit, fit: Fit) -> Handles | None:
    """Give the handles that lead from the worn fit nearest to another, which is inside the range.

    The result is ``None`` if no setting was found that is inside it too.
    """
    if Edge.UNAIDED in within.passed(worn):
        return None
    changes_db, ratios = {}, {}
    for ear, table in worn.tables.items():
        aid = _Aid(layout, within.of_ear(ear), table.array)
        if (found_db := aid.nearest_db(fit.tables[ear].array - table.array)) is None:
            return None
        changes_db[ear], ratios[ear] = found_db, aid.ratios(found_db)
    typed = worn.changed({ear: layout.spread_db(db) for ear, db in changes_db.items()})
    typed = typed.model_copy(update={"features": fit.features})
    return None if within.passed(typed) else Handles(layout, changes_db, ratios, typed)


def _beyond_db(excess_db: Floats) -> Floats:
    return np.asarray(np.maximum(excess_db - _SLACK_DB, 0))


class _Aid:
    """This is one ear's aid. A handle may lie between the points that the range knows."""

    def __init__(self, layout: Layout, bounds: EarRange, worn_db: Floats) -> None:
        self._layout, self._bounds, self._worn_db = layout, bounds, worn_db
        self._corners_hz = np.union1d(FREQUENCIES_HZ, layout.frequencies_hz)
        self._levels = np.union1d(INPUT_LEVELS_DB_SPL, layout.levels_db_spl)
        ends_db = bounds.coupled(np.multiply.outer([-np.inf, np.inf], np.ones(len(FREQUENCIES_HZ))))
        self._coupling_db = np.clip(ends_db, -1e3, 1e3)

    def nearest_db(self, change_db: Floats) -> Floats | None:
        exact_db, step_db = self._layout.least_squares_db(change_db), self._layout.step_db
        for share in _SHARES:
            steps = (share * exact_db / step_db).round(2)
            found_db = np.trunc(steps + np.sign(steps) / 2) * step_db
            # Output is slow to reckon, so the bounds of single bands are mended first.
            for outside in (self._outside_in_bands_db, self._outside_db):
                found_db = self._mended(found_db, exact_db, outside)
            if not self._outside_db(found_db[None]).item():
                return self._nearer(found_db, exact_db) + 0.0
        return None

    def ratios(self, handles_db: Floats) -> Floats:
        levels = np.array(self._layout.span_db_spl)
        soft_db, loud_db = self._gain_db(handles_db, levels, np.array(self._layout.frequencies_hz))
        return np.asarray(np.ptp(levels) / np.maximum(np.ptp(levels) + loud_db - soft_db, 0.1))

    def _mended(
        self, handles_db: Floats, exact_db: Floats, outside: Callable[[Floats], Floats]
    ) -> Floats:
        """Step towards the range, by the moves that do most for what they cost in nearness."""
        while now_db := outside(handles_db[None]).item():
            tried_db = handles_db + self._moves_db
            missed_db = tried_db - exact_db
            # A move above the gain that was heard counts double.
            misses = np.square(missed_db + np.maximum(missed_db, 0)).sum(axis=(1, 2))
            gains_db = now_db - outside(tried_db)
            best = (gains_db / (np.maximum(misses - misses[0], 0) + _LEAST_COST)).argmax()
            if gains_db[best] < _NO_GAIN_DB:
                break
            handles_db = tried_db[best]
        return handles_db

    def _nearer(self, handles_db: Floats, exact_db: Floats) -> Floats:
        """Step back towards the change, as far as the range allows."""
        while True:
            tried_db = handles_db + self._moves_db
            misses = np.square(tried_db - exact_db).sum(axis=(1, 2))
            order = misses.argsort()[: (misses < misses[0] - _LEAST_COST).sum()]
            inside = order[self._outside_db(tried_db[order]) == 0] if order.size else order
            if not inside.size:
                return handles_db
            handles_db = tried_db[inside[0]]

    @cached_property
    def _moves_db(self) -> Floats:
        """List each way to move one band, or every band, by a step. The first moves nothing."""
        levels, bands = len(self._layout.levels_db_spl), len(self._layout.frequencies_hz)
        by_level = np.array(list(product((0, -1, 1), repeat=levels)))
        moves = np.einsum("ml,cb->mclb", by_level, np.vstack([np.eye(bands), np.ones(bands)]))
        return np.asarray(self._layout.step_db * moves.reshape(-1, levels, bands))

    def _outside_db(self, handles_db: Floats) -> Floats:
        """Give how far each of many settings is outside the range, which is 0 inside it."""
        bounds, layout = self._bounds, self._layout
        at_points_db = layout.spread_db(handles_db)
        tables_db = [at_points_db]
        if len(self._corners_hz) > len(FREQUENCIES_HZ):
            # Output and audibility also count what the handles do between the table's frequencies.
            around = band_weights(FINE_HZ, FREQUENCIES_HZ)
            between_db = (
                layout.spread_db(handles_db, frequencies_hz=FINE_HZ) - at_points_db @ around.T
            )
            tables_db.append(at_points_db + between_db @ around / around.sum(axis=0))
        outside_db = self._outside_in_bands_db(handles_db)
        for each_db in tables_db:
            gain_db = bounds.coupled(self._worn_db + each_db)
            outside_db += _beyond_db((gain_db - bounds.lowered(gain_db)).max(axis=(1, 2)))
            outside_db += _DB_PER_SII * np.maximum(-bounds.sii_to_spare(gain_db), 0)
        return outside_db

    def _outside_in_bands_db(self, handles_db: Floats) -> Floats:
        """Judge the rise and the compression at every frequency of the table or of a handle."""
        bounds, levels = self._bounds, self._levels
        onto = band_weights(self._corners_hz, FREQUENCIES_HZ).T
        gain_db = self._gain_db(handles_db, levels, self._corners_hz)
        most_db = np.minimum(bounds.risen_db, bounds.refused_db) @ onto
        risen_db = gain_db[:, np.isin(levels, INPUT_LEVELS_DB_SPL)] - most_db
        falls_db = -np.diff(gain_db, axis=1) / np.diff(levels)[:, None] * _ROWS_APART_DB
        loud = (levels[:-1] >= MEDIUM_DB_SPL).astype(int)
        least_db, greatest_db = bounds.least_fall_db[loud] @ onto, bounds.most_fall_db[loud] @ onto
        excesses_db = np.hstack([risen_db, least_db - falls_db, falls_db - greatest_db])
        return np.asarray(_beyond_db(excesses_db).sum(axis=(1, 2)))

    def _gain_db(self, handles_db: Floats, levels: Floats, frequencies_hz: Floats) -> Floats:
        """Give the gain that reaches the ear. The coupling bounds it where the range knows it."""
        gain_db = table_at(self._worn_db, levels, frequencies_hz)
        gain_db = gain_db + self._layout.spread_db(handles_db, levels, frequencies_hz)
        floor_db, ceiling_db = self._coupling_db @ band_weights(frequencies_hz, FREQUENCIES_HZ).T
        return np.asarray(np.clip(gain_db, floor_db, ceiling_db))
