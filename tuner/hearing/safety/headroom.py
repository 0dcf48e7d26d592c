"""A patient's limit on one output, and the headroom that the starting fit leaves under it."""

import math
from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.hearing.dsp.level_forecast import LevelForecast
from tuner.hearing.dsp.output_stage import HIGHEST_PEAK_DBFS, ROUNDING_DB, Limit, Limits
from tuner.hearing.levels import on_log_frequency
from tuner.hearing.safety import discomfort, uncalibrated
from tuner.hearing.safety.calibration import Calibration
from tuner.validation import revised

NEEDED_ROOM_DB = uncalibrated.ROOM_DB
HIGHEST_CEILING_DB_SPL = 115


class Precautions(BaseModel, frozen=True):
    """What the audiologist knows and decides about loudness, for one patient."""

    intolerant: bool = False
    """Whether the patient finds everyday sounds too loud."""
    raised_ceiling_db_spl: Annotated[float, Field(le=HIGHEST_CEILING_DB_SPL)] | None = None
    """A ceiling for this patient, which takes the place of the station's."""
    tone_alone: bool = False
    """Whether to play everything at a lower level, if that is needed to leave headroom."""


class Bound(StrEnum):
    """What sets an ear's limit."""

    CEILING = "ceiling"
    RAISED_CEILING = "raised-ceiling"
    MEASURED = "measured-discomfort"
    ESTIMATED = "estimated-discomfort"
    TOO_LOUD = "too-loud"
    OUTPUT = "output"
    START = "start"

    @property
    def is_reported_by_patient(self) -> bool:
        """Whether the patient has said that sounds above this bound are too loud."""
        return self in (Bound.MEASURED, Bound.TOO_LOUD)


class Headroom(BaseModel, frozen=True):
    """Each ear's limit, what sets it, and how much headroom the starting fit leaves under it."""

    calibration: Calibration | None
    limits: Limits
    bounds: dict[Ear, Bound]
    """What sets the limit of each ear that is not silent."""
    room_db: float
    """How far the starting fit's loudest moment is under the limit, before any lowering."""
    lowered_db: float = 0
    """How far all sounds are lowered to leave headroom under the limit."""

    @classmethod
    def without_calibration(cls, fit: Fit, start: LevelForecast) -> Self:
        """Set each ear's limit relative to the starting fit, since true levels are unknown."""
        return cls(
            calibration=None,
            limits=uncalibrated.limits(start),
            bounds=dict.fromkeys(fit.listening, Bound.START),
            room_db=uncalibrated.ROOM_DB,
        )

    @classmethod
    def calibrated(
        cls,
        audiogram: Audiogram,
        fit: Fit,
        start: LevelForecast,
        precautions: Precautions,
        calibration: Calibration,
        ceiling_db_spl: float,
        too_loud_db_spl: Mapping[Ear, float],
    ) -> Self:
        """Set each listening ear's limit to the lowest of its bounds."""
        limits, bounds = dict.fromkeys(Ear, Limit.at(ceiling_db_spl)), {}
        raised_db_spl = precautions.raised_ceiling_db_spl
        for ear in fit.listening:
            measured = discomfort.measured_db_hl(audiogram, ear)
            levels_db_spl = {
                Bound.RAISED_CEILING if raised_db_spl else Bound.CEILING: (
                    raised_db_spl or ceiling_db_spl
                ),
                Bound.MEASURED if measured else Bound.ESTIMATED: (
                    discomfort.limit_db_spl(audiogram, ear, calibration.zero_hl_db_spl)
                ),
                Bound.TOO_LOUD: too_loud_db_spl.get(ear, math.inf),
                Bound.OUTPUT: _undistorted_db_spl(calibration, start, ear),
            }
            bounds[ear], level_db_spl = min(levels_db_spl.items(), key=lambda each: each[1])
            limits[ear] = Limit.at(level_db_spl)

        room_db = min(limits[ear].loudest_db_spl - start.loudest_db_spl[ear] for ear in bounds)
        unlowered = cls(calibration=calibration, limits=limits, bounds=bounds, room_db=room_db)
        if precautions.tone_alone and unlowered.lacks_room:
            return revised(unlowered, lowered_db=math.ceil(NEEDED_ROOM_DB - room_db))
        return unlowered

    @property
    def lacks_room(self) -> bool:
        """Whether the starting fit, before any lowering, leaves too little headroom.

        A patient who has pressed "Too loud" needs none, since they want nothing louder.
        """
        pressed = Bound.TOO_LOUD in self.bounds.values()
        return self.room_db < (-ROUNDING_DB if pressed else NEEDED_ROOM_DB)

    @property
    def in_words(self) -> str:
        """Say where the starting fit stands. Rounding never makes the headroom look larger."""
        shown_db = math.floor(10 * self.room_db) / 10
        side = "under" if shown_db >= 0 else "over"
        return f"the starting fit peaks {abs(shown_db):.1f} dB {side} the limit"

    def require_room(self) -> None:
        """Raise ``InputError`` if there is too little headroom and the sounds are not lowered."""
        if self.lacks_room and not self.lowered_db:
            raise InputError(
                f"Too little headroom: {self.in_words}, and must be {NEEDED_ROOM_DB} dB under. "
                "Play lower, or raise this patient’s ceiling if that sets the limit"
            )


def _undistorted_db_spl(calibration: Calibration, start: LevelForecast, ear: Ear) -> float:
    """Return the highest 125 ms level at which the output can still carry this sound's peaks."""
    response_db = calibration.response_db(ear)
    boost_db = -on_log_frequency(FREQUENCIES_HZ, list(response_db), list(response_db.values()))
    boosted_db_spl = start.loudest_after(
        dict.fromkeys(Ear, np.tile(boost_db, (1, len(INPUT_LEVELS_DB_SPL), 1)))
    )
    loudest_db_spl = start.loudest_db_spl[ear]
    rise_db = (
        boosted_db_spl[ear].item() - loudest_db_spl if ear in boosted_db_spl else max(boost_db)
    )
    crest_db = start.peak_db_spl[ear] - loudest_db_spl
    return float(calibration.full_scale_db_spl(ear) + HIGHEST_PEAK_DBFS - crest_db - rise_db)
