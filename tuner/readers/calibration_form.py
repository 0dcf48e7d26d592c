"""Make a calibration from what was typed into the form."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.transducers import Transducer
from tuner.hearing.safety.calibration import Calibration
from tuner.readers.tables.rows import number, tidy
from tuner.validation import validated

EQUIPMENT = {"earphone": "Earphones", "coupler": "Coupler", "system_volume": "System volume"}


@dataclass(frozen=True)
class CalibrationForm:
    equipment: Mapping[str, str]
    readings: Mapping[Ear, Mapping[int, str]]
    free_field: Mapping[int, str]
    """These are the free field less the coupler, as makers print them."""

    def calibration(self, output_name: str, today: datetime.date) -> Calibration:
        for key, label in EQUIPMENT.items():
            if not self.equipment[key].strip():
                raise InputError(f"Fill in “{label}”: the calibration holds only for that")
        return validated(
            Calibration,
            output_name=output_name,
            date=today,
            readings_db_spl={ear: _numbers(texts) for ear, texts in self.readings.items()},
            free_field_db={hz: 0 - db for hz, db in self._corrections_db().items()},
            **{key: text.strip() for key, text in self.equipment.items()},
        )

    def _corrections_db(self) -> dict[int, float]:
        """A known earphone's own are used wherever its response was measured."""
        model = Transducer.named(self.equipment["earphone"])
        if model is None:
            return _numbers(self.free_field)
        published_db, measured = (
            model.free_field_less_coupler_db,
            _numbers(self.readings[Ear.RIGHT]),
        )
        return {hz: published_db[hz] for hz in measured} if len(measured) > 1 else {}


def _numbers(texts: Mapping[int, str]) -> dict[int, float]:
    found = {}
    for frequency_hz, text in texts.items():
        value = number(tidy(text.lower().replace("spl", "").replace("db", "")))
        if value is not None:
            found[frequency_hz] = value
        elif text.strip():
            raise InputError(f"“{text}” at {frequency_hz} Hz is not a number")
    return found
