"""The fitting range holds the fits that a patient may be told to wear all day."""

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
from tuner.hearing.audiology.transducers import Transducer
from tuner.hearing.safety import discomfort
from tuner.hearing.safety.ear_range import EarRange, Edge
from tuner.hearing.safety.speech_output import ERROR_DB, long_term_gain_db, loudest_speech_db_spl

MOST_RISE_DB = 12
HIGHEST_RATIO = 4
USUAL_SII_LOSS = 0.10
SII_LOSS_RANGE = (0.05, 0.20)
TOO_LOUD_STEP_DB = 3
ZERO_HL_DB_SPL = Transducer.HDA_200.retspl_db
"""An aid has no earphone, so its discomfort limit takes one table on every station."""
SiiLoss = Annotated[float, Field(ge=SII_LOSS_RANGE[0], le=SII_LOSS_RANGE[1])]

_MOST_FALL_DB = np.diff(INPUT_LEVELS_DB_SPL)[:, None] * (1 - 1 / HIGHEST_RATIO)
"""At the highest ratio, gain falls by this much from one row to the next."""
SAME_DB = 0.5
"""Gains that are closer than this make the same sound."""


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
        return min(discomfort.limit_db_spl(self.audiogram, ear, ZERO_HL_DB_SPL), pressed_db_spl)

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

    def of_ear(self, ear: Ear) -> EarRange:
        reference_db = self.reference.tables[ear].array
        worn_db = self.worn.get(ear, self.reference.tables[ear]).array
        reference_db_spl, worn_db_spl = loudest_speech_db_spl(np.array([reference_db, worn_db]))
        # Output that is past a limit may stay there, unless Tuner took it past discomfort.
        most_db_spl = np.minimum(
            np.maximum(
                discomfort.limit_db_spl(self.audiogram, ear, ZERO_HL_DB_SPL) - ERROR_DB,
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


def nearest_whole_db(worn: Fit, fit: Fit) -> dict[Ear, Floats]:
    """Give each aided ear's change to the nearest decibel. A half rounds away from zero."""
    exact_db = {e: (fit.tables[e].array - t.array).round(2) for e, t in worn.tables.items()}
    return {ear: np.trunc(db + np.sign(db) / 2) + 0.0 for ear, db in exact_db.items()}
