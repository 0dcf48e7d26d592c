"""The fitting range holds the fits that a patient may be told to wear all day."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from tuner.arrays import Floats
from tuner.hearing.audiology.audibility import Speech
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import (
    INPUT_LEVELS_DB_SPL,
    MEDIUM_DB_SPL,
    GainTable,
    rows_heard,
)
from tuner.hearing.safety import discomfort
from tuner.hearing.safety.speech_output import ERROR_DB, long_term_gain_db, loudest_speech_db_spl

MOST_RISE_DB = 12
HIGHEST_RATIO = 4
USUAL_SII_LOSS = 0.10
SII_LOSS_RANGE = (0.05, 0.20)
TOO_LOUD_STEP_DB = 3
SiiLoss = Annotated[float, Field(ge=SII_LOSS_RANGE[0], le=SII_LOSS_RANGE[1])]

_MOST_FALL_DB = np.diff(INPUT_LEVELS_DB_SPL)[:, None] * (1 - 1 / HIGHEST_RATIO)
"""At the highest ratio, gain falls by this much from one row to the next."""
_MOST_GIVE_DB = 2
"""Onsets of loud speech get the softer rows' gain, so the loud row gives way for them to rise."""
SAME_DB = 0.5
"""Gains that are closer than this make the same sound."""
_SLACK_DB, _SLACK_SII = 0.03, 0.0005
"""A table is rounded to 0.01 dB, which must not take it out of the range."""
_DB_PER_SII = 100
"""This puts a loss of audibility on the scale of the other bounds."""
_MISS_WEIGHT = 0.001
_HALVINGS = 7
_Test = Callable[[Floats], NDArray[np.bool_]]


class Edge(StrEnum):
    """These are the bounds of the fitting range."""

    UNAIDED = "unaided"
    OUTPUT = "output"
    RISE = "rise"
    COMPRESSION = "compression"
    AUDIBILITY = "audibility"
    COUPLING = "coupling"


class Refusal(BaseModel, frozen=True):
    """The patient pressed "Too loud" on this fit, in a session that began from this start."""

    tables: dict[Ear, GainTable]
    start: dict[Ear, GainTable]
    input_db_spl: float

    def ceiling_db(self, ear: Ear) -> Floats:
        """Give the most gain that is left: less than the fit's, wherever that was raised."""
        gain_db, start_db = self.tables[ear].array, self.start[ear].array
        this_loud = np.cumsum(rows_heard(self.input_db_spl))[:, None] > 0
        raised = this_loud & (gain_db > start_db + SAME_DB)
        return np.where(raised, np.maximum(gain_db - TOO_LOUD_STEP_DB, start_db), np.inf)

    @property
    def is_raised(self) -> bool:
        return any(np.isfinite(self.ceiling_db(ear)).any() for ear in self.tables)

    def rules_out(self, gains_db: dict[Ear, Floats]) -> NDArray[np.bool_]:
        """Say which fits (..., levels, frequencies) would make the very same sound."""
        rows = rows_heard(self.input_db_spl)
        alike = [
            np.abs(each_db - self.tables[ear].array)[..., rows, :].max(axis=(-2, -1)) < SAME_DB
            for ear, each_db in gains_db.items()
            if ear in self.tables
        ]
        return np.asarray(np.all(alike, axis=0) & bool(alike))


class FittingRange(BaseModel, frozen=True):
    """These facts of a patient's record set the range, for changes to the fit that is worn."""

    audiogram: Audiogram
    reference: Fit
    """This is the latest fit that Tuner did not produce."""
    worn: dict[Ear, GainTable]
    too_loud_db_spl: dict[Ear, float] = {}
    refusals: tuple[Refusal, ...] = ()
    most_sii_loss: SiiLoss = USUAL_SII_LOSS

    def limit_db_spl(self, ear: Ear) -> float:
        """Give the limit from discomfort and "Too loud". A station's ceiling has no part in it."""
        pressed_db_spl = self.too_loud_db_spl.get(ear, np.inf)
        return min(discomfort.limit_db_spl(self.audiogram, ear), pressed_db_spl)

    def passed(self, fit: Fit) -> list[Edge]:
        """List the bounds that a fit passes. Inside the range there are none."""
        if not fit.tables.keys() <= self.reference.tables.keys():
            return [Edge.UNAIDED]
        found = {
            e for ear, table in fit.tables.items() for e in self.of_ear(ear).passed(table.array)
        }
        if self.refuses(fit):
            found.add(Edge.OUTPUT)
        return [edge for edge in Edge if edge in found]

    def refuses(self, fit: Fit) -> bool:
        """Say whether "Too loud" was pressed on this very fit."""
        gains_db = {ear: table.array for ear, table in fit.tables.items()}
        return any(each.rules_out(gains_db) for each in self.refusals)

    def brought_in(self, fit: Fit) -> Fit:
        """Give the fit itself if it is inside the range, or else one near it at the edge."""
        tables = dict(fit.tables)
        for ear in tables.keys() & self.reference.tables.keys():
            own, gain_db = self.of_ear(ear), tables[ear].array
            if own.passed(gain_db):
                base_db = own.lowered(self.reference.tables[ear].array[None])[0]
                tables[ear] = GainTable.of(own.held(gain_db[None], base_db)[0])
        return fit.model_copy(update={"tables": tables})

    def whole_changes_db(self, worn: Fit, fit: Fit) -> dict[Ear, Floats]:
        """Give the change to type, rounded so that it stays in the range if the fit is in it."""
        changes_db = nearest_whole_db(worn, fit)
        for ear, table in worn.tables.items() if not self.passed(fit) else ():
            exact_db = fit.tables[ear].array - table.array
            changes_db[ear] = self.of_ear(ear).mended(table.array, exact_db, changes_db[ear])
        return changes_db

    def of_ear(self, ear: Ear) -> "EarRange":
        reference_db = self.reference.tables[ear].array
        worn_db = self.worn.get(ear, self.reference.tables[ear]).array
        reference_db_spl, worn_db_spl = loudest_speech_db_spl(np.array([reference_db, worn_db]))
        # Output that is past a limit may stay there. Past discomfort, it may not be Tuner's doing.
        most_db_spl = np.minimum(
            np.maximum(
                discomfort.limit_db_spl(self.audiogram, ear) - ERROR_DB,
                np.minimum(worn_db_spl, reference_db_spl),
            ),
            np.maximum(self.too_loud_db_spl.get(ear, np.inf) - ERROR_DB, worn_db_spl),
        )
        ceilings_db = [each.ceiling_db(ear) for each in self.refusals if ear in each.tables]
        refused_db = np.min([np.full_like(worn_db, np.inf), *ceilings_db], axis=0)
        falls_db = -np.diff(reference_db, axis=0)
        coupling = self.reference.couplings.get(ear)
        speech = Speech(self.audiogram, MEDIUM_DB_SPL)

        def sii_to_spare(gain_db: Floats) -> Floats:
            return speech.index(ear, gain_db) - least_sii

        least_sii = speech.index(ear, reference_db) - self.most_sii_loss
        crests_db = [
            each_db_spl - long_term_gain_db(each_db)
            for each_db_spl, each_db in ((worn_db_spl, worn_db), (reference_db_spl, reference_db))
        ]
        return EarRange(
            most_db_spl=most_db_spl,
            ungained_db_spl=np.minimum(*crests_db),
            refused_db=np.maximum(refused_db, np.minimum(worn_db, reference_db)),
            risen_db=reference_db + MOST_RISE_DB,
            least_fall_db=np.minimum(falls_db, 0),
            most_fall_db=np.maximum(falls_db, _MOST_FALL_DB),
            sii_to_spare=sii_to_spare,
            coupled=coupling.delivered_db if coupling else np.asarray,
        )


@dataclass(frozen=True)
class EarRange:
    """These are one ear's bounds, for tables of gain shaped (..., levels, frequencies)."""

    most_db_spl: Floats
    """This is the most that the loudest 125 ms of speech may reach, at each input level."""
    ungained_db_spl: Floats
    """Adding a row's long-term gain to this gives a second reckoning of that loudest moment."""
    refused_db: Floats
    risen_db: Floats
    least_fall_db: Floats
    most_fall_db: Floats
    """These two bound the fall in gain from each row to the next, and so the compression."""
    sii_to_spare: Callable[[Floats], Floats]
    coupled: Callable[[Floats], Floats]

    def passed(self, gain_db: Floats) -> list[Edge]:
        """List the bounds that any of these tables passes."""
        excesses_db = self._excesses_db(gain_db)
        return [edge for edge, each_db in excesses_db.items() if (each_db > _SLACK_DB).any()]

    def held(self, gain_db: Floats, start_db: Floats) -> Floats:
        """Hold tables (n, levels, frequencies) at the edge. They are changes to a start inside it.

        If the output is too high, the rise of the loud row stops first, then the medium's, and
        then the soft's. If too little is audible, the whole change is scaled back.
        """
        gain_db = self._within_cells(gain_db)
        if (loud := ~self._soft_enough(gain_db)).any():
            asked_db = gain_db[loud]
            rise_db = np.maximum((asked_db - start_db).max(axis=(1, 2), keepdims=True), 0)
            give_db = np.minimum(rise_db / 2, _MOST_GIVE_DB)

            def risen(share: Floats) -> Floats:
                soft, medium, loud = (np.clip(3 * share - turn, 0, 1) for turn in range(3))
                given_db = (soft + medium) / 2 * (1 - loud) * give_db
                most_db = soft * rise_db, medium * rise_db, loud * rise_db - given_db
                return self._within_cells(np.minimum(asked_db, start_db + np.hstack(most_db)))

            gain_db[loud] = self.lowered(_furthest(risen, self._soft_enough, loud.sum()))
            gain_db[loud] = _scaled_back(gain_db[loud], start_db, self._soft_enough)
        return _scaled_back(gain_db, start_db, lambda db: self.sii_to_spare(db) >= _SLACK_SII)

    def lowered(self, gain_db: Floats) -> Floats:
        """Lower whole tables (n, levels, frequencies) by as much as their output is too high."""
        gain_db = self._within_cells(gain_db)
        excess_db = np.where(self._soft_enough(gain_db), 0, self._output_excess_db(gain_db))
        return self.coupled(gain_db - excess_db[:, None, None])

    def mended(self, worn_db: Floats, exact_db: Floats, whole_db: Floats) -> Floats:
        """Move a rounded change by single decibels until it is inside.

        Frequencies that change alike move together if that serves, which keeps the change plain.
        A move above the gain that was heard counts double.
        """
        alike = np.abs(exact_db[:, :, None] - exact_db[:, None]).max(axis=0) < _SLACK_DB
        columns = np.vstack([alike, np.eye(len(alike))])
        moves_db = np.array(list(product((0, -1, 1), repeat=len(whole_db))))
        moves_db = np.einsum("mr,cf->mcrf", moves_db, columns).reshape(-1, *whole_db.shape)
        for _ in range(whole_db.size):
            tried_db = whole_db + moves_db
            fits_db = self.coupled(worn_db + tried_db)
            outside_db = np.abs(self._within_cells(fits_db) - fits_db).sum(axis=(1, 2)) + np.sum(
                [np.maximum(db - _SLACK_DB, 0) for db in self._excesses_db(fits_db).values()], 0
            )
            if not self.passed(fits_db[0]):
                break
            missed_db = tried_db - exact_db
            misses = np.square(missed_db + np.maximum(missed_db, 0)).sum(axis=(1, 2))
            whole_db = tried_db[(outside_db + _MISS_WEIGHT * misses).argmin()]
        return whole_db

    def _within_cells(self, gain_db: Floats) -> Floats:
        """Hold each gain within its own bounds, and mend the compression by lowering alone."""
        held_db = self.coupled(np.minimum(gain_db, np.minimum(self.risen_db, self.refused_db)))
        soft, medium, loud = np.moveaxis(held_db, -2, 0)
        least, most = self.least_fall_db, self.most_fall_db
        medium = np.minimum(medium, np.minimum(soft - least[0], loud + most[1]))
        rows = np.minimum(soft, medium + most[0]), medium, np.minimum(loud, medium - least[1])
        return np.stack(rows, axis=-2)

    def _output_excess_db(self, gain_db: Floats) -> Floats:
        """More compression softens the peaks, and the second reckoning gives no credit for that."""
        steady_db_spl = self.ungained_db_spl + long_term_gain_db(gain_db)
        loudest_db_spl = np.maximum(loudest_speech_db_spl(gain_db), steady_db_spl)
        return np.asarray((loudest_db_spl - self.most_db_spl).max(axis=-1))

    def _soft_enough(self, gain_db: Floats) -> NDArray[np.bool_]:
        return np.asarray(self._output_excess_db(gain_db) <= _SLACK_DB / 3)

    def _excesses_db(self, gain_db: Floats) -> dict[Edge, Floats]:
        def most(each_db: Floats) -> Floats:
            return np.asarray(each_db.max(axis=(-2, -1)))

        falls_db = -np.diff(gain_db, axis=-2)
        off_ratio_db = np.maximum(self.least_fall_db - falls_db, falls_db - self.most_fall_db)
        return {
            Edge.OUTPUT: np.maximum(
                self._output_excess_db(gain_db), most(gain_db - self.refused_db)
            ),
            Edge.RISE: most(gain_db - self.risen_db),
            Edge.COMPRESSION: most(off_ratio_db),
            Edge.AUDIBILITY: _SLACK_DB - _DB_PER_SII * self.sii_to_spare(gain_db),
            Edge.COUPLING: most(np.abs(self.coupled(gain_db) - gain_db)),
        }


def nearest_whole_db(worn: Fit, fit: Fit) -> dict[Ear, Floats]:
    """Give each aided ear's change to the nearest decibel. A half rounds away from zero."""
    exact_db = {e: (fit.tables[e].array - t.array).round(2) for e, t in worn.tables.items()}
    return {ear: np.trunc(db + np.sign(db) / 2) + 0.0 for ear, db in exact_db.items()}


def _scaled_back(gain_db: Floats, start_db: Floats, suits: _Test) -> Floats:
    """Scale back the changes that do not suit. Every bound but audibility is convex, so holds."""
    if (outside := ~suits(gain_db)).any():
        change_db = gain_db[outside] - start_db
        gain_db[outside] = _furthest(
            lambda share: start_db + share * change_db, suits, len(change_db)
        )
    return gain_db


def _furthest(path: Callable[[Floats], Floats], suits: _Test, count: int) -> Floats:
    """Follow paths of tables from share 0 towards 1, by bisection, for as long as they suit."""
    reached = np.zeros((count, 1, 1))
    for step in 0.5 ** np.arange(1, _HALVINGS + 1):
        reached += step * suits(path(reached + step))[:, None, None]
    return path(reached)
