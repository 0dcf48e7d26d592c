"""A calibration: a sound level meter's readings from one output, and the levels they imply."""

import datetime
from typing import Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, model_validator

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ
from tuner.hearing.audiology.transducers import (
    FREE_FIELD_THRESHOLD_DB_SPL,
    LOWEST_RETSPL_DB,
    Transducer,
)
from tuner.hearing.dsp.output_stage import Limit, OutputStage
from tuner.hearing.levels import on_log_frequency
from tuner.validation import revised

TONE_DBFS = -30
REFERENCE_HZ = 1000
TONES_HZ = (250, 500, 1000, 2000, 3000, 4000, 6000, 8000)
OLD_AFTER_DAYS = 365
_READING_RANGE_DB_SPL = (40, 115)
_MOST_BETWEEN_EARS_DB = 10
_MOST_FROM_REFERENCE_DB = 25
_SPEECH_HZ = {500, 1000, 2000, 4000}
_IN_SPEECH_RANGE = np.array([min(_SPEECH_HZ) <= hz <= max(_SPEECH_HZ) for hz in FREQUENCIES_HZ])
_REVERSED_DB = -1
"""Every known earphone's corrections average well above this, from 500 to 4000 Hz."""


class Calibration(BaseModel, frozen=True):
    """Meter readings that hold for one output, earphone, coupler and system volume only."""

    output_name: str
    earphone: str
    coupler: str
    system_volume: str
    date: datetime.date
    readings_db_spl: dict[Ear, dict[int, FiniteFloat]]
    """What the meter read for a tone at ``TONE_DBFS``, by ear and frequency in hertz."""
    free_field_db: dict[int, FiniteFloat] = {}
    """How far the coupler reads above the free-field level that sounds the same.

    Makers print the negatives of these.
    """
    sign_confirmed: bool = False
    """Whether the audiologist has said that corrections which look reversed are right."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        """Refuse unlikely readings, since one typed too low would make every sound too loud."""
        right, left = (self.readings_db_spl.get(ear, {}) for ear in Ear)
        lowest, highest = _READING_RANGE_DB_SPL
        for hz in sorted({REFERENCE_HZ, *right, *left, *self.free_field_db}):
            if hz not in right or hz not in left:
                raise ValueError(f"Enter the meter’s reading at {hz} Hz for both ears")
            if not all(lowest <= each[hz] <= highest for each in (right, left)):
                raise ValueError(
                    f"A reading at {hz} Hz is outside {lowest} to {highest} dB SPL: "
                    "check the meter, or change the system volume and measure again"
                )
            if abs(right[hz] - left[hz]) > _MOST_BETWEEN_EARS_DB:
                raise ValueError(
                    f"The ears differ by over {_MOST_BETWEEN_EARS_DB} dB at {hz} Hz: "
                    "check the readings, and the earphone’s seal on the coupler"
                )
            if self.free_field_db and hz not in self.free_field_db:
                raise ValueError(f"Enter the free-field correction at {hz} Hz too, or none at all")
        for ear in Ear:
            for hz, response_db in self.response_db(ear).items():
                if abs(response_db) > _MOST_FROM_REFERENCE_DB:
                    raise ValueError(
                        f"The {ear} ear at {hz} Hz is over {_MOST_FROM_REFERENCE_DB} dB from "
                        f"{REFERENCE_HZ} Hz, which is too much to correct: check the reading"
                    )
        return self

    @property
    def level_only(self) -> bool:
        """Whether too few free-field corrections are known to give free-field levels."""
        return not self.free_field_db.keys() >= _SPEECH_HZ

    @property
    def looks_reversed(self) -> bool:
        """Whether the corrections seem to have the wrong sign, which makes every sound too soft."""
        mean_db = self._corrections_db[_IN_SPEECH_RANGE].mean()
        return bool(mean_db < _REVERSED_DB) and not self.sign_confirmed

    def with_sign_settled(self, turned: bool) -> Self:
        if not self.looks_reversed:
            return self
        turned_db = {hz: 0 - correction_db for hz, correction_db in self.free_field_db.items()}
        return (
            revised(self, free_field_db=turned_db) if turned else revised(self, sign_confirmed=True)
        )

    @property
    def zero_hl_db_spl(self) -> Floats:
        """Give 0 dB HL at the gain table's frequencies, in this calibration's decibels."""
        if not (self.level_only or self.looks_reversed):
            return FREE_FIELD_THRESHOLD_DB_SPL
        if model := Transducer.named(self.earphone):
            return model.retspl_db - self._corrections_db
        if self.looks_reversed:
            return np.asarray(FREE_FIELD_THRESHOLD_DB_SPL - 2 * self._corrections_db)
        return LOWEST_RETSPL_DB - self._corrections_db

    def lower_by_db(self, earlier: Self) -> float:
        """Say how far a limit from another calibration must fall to be no louder at any pitch."""
        apart_db = earlier.zero_hl_db_spl - self.zero_hl_db_spl
        return max(float(apart_db[_IN_SPEECH_RANGE].max()), 0)

    @property
    def _corrections_db(self) -> Floats:
        known_hz = sorted(self.free_field_db) or [REFERENCE_HZ]
        corrections_db = [self.free_field_db.get(hz, 0) for hz in known_hz]
        return on_log_frequency(FREQUENCIES_HZ, known_hz, corrections_db)

    def age_days(self, on: datetime.date) -> int:
        return (on - self.date).days

    def full_scale_db_spl(self, ear: Ear, frequency_hz: int = REFERENCE_HZ) -> float:
        """Return the level that a tone at 0 dBFS would have, less any free-field correction."""
        correction_db = self.free_field_db.get(frequency_hz, 0)
        return self.readings_db_spl[ear][frequency_hz] - correction_db - TONE_DBFS

    def response_db(self, ear: Ear) -> dict[int, float]:
        """Return each measured frequency's level relative to 1000 Hz, from low to high."""
        return {
            hz: self.full_scale_db_spl(ear, hz) - self.full_scale_db_spl(ear)
            for hz in sorted(self.readings_db_spl[ear])
        }

    def output(self, limits: dict[Ear, Limit]) -> OutputStage:
        """Return the output stage that plays at calibrated levels under these limits."""
        return OutputStage(
            full_scale_db_spl={ear: self.full_scale_db_spl(ear) for ear in Ear},
            response_db={ear: self.response_db(ear) for ear in Ear},
            limits=limits,
        )
