"""The audiometric earphones whose published tables Tuner has, each on its standard coupler."""

import re
from enum import StrEnum
from typing import Self

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ


class Transducer(StrEnum):
    HDA_200 = "hda-200"
    DD45 = "dd45"
    INSERTS = "inserts"

    @classmethod
    def named(cls, earphone: str) -> Self | None:
        """Recognise a model in an earphone's name, however that is spaced."""
        return next((e for e in cls if re.search(_NAMES[e], earphone, re.IGNORECASE)), None)

    @property
    def label(self) -> str:
        return _LABELS[self]

    @property
    def coupler(self) -> str:
        return _COUPLERS[self]

    @property
    def retspl_db(self) -> Floats:
        """Give the coupler level of 0 dB HL, at each of the gain table's frequencies."""
        return np.array(_RETSPL_DB[self], dtype=float)

    @property
    def free_field_less_coupler_db(self) -> dict[int, float]:
        """Give the free-field corrections by frequency, with the sign that makers print.

        None are published for inserts. Theirs are the difference between the two thresholds.
        """
        derived_db = (FREE_FIELD_THRESHOLD_DB_SPL - self.retspl_db).round(1).tolist()
        return dict(zip(FREQUENCIES_HZ, _FREE_FIELD_DB.get(self, derived_db), strict=True))


FREE_FIELD_THRESHOLD_DB_SPL = np.array([11.4, 4.4, 2.4, 2.4, -1.3, -5.8, -5.4, 4.3, 12.6])
"""This is 0 dB HL in a free field, by ISO 389-7."""

_NAMES = {
    Transducer.HDA_200: r"\b(HDA\W?200|DD\W?450)\b",
    Transducer.DD45: r"\bDD\W?45\b",
    Transducer.INSERTS: r"\b(ER\W?3[AC]?|IP\W?30)\b",
}
_LABELS = {
    Transducer.HDA_200: "HDA 200 or DD450",
    Transducer.DD45: "DD45",
    Transducer.INSERTS: "Inserts (ER-3A)",
}
_COUPLERS = {
    Transducer.HDA_200: "IEC 60318-1",
    Transducer.DD45: "IEC 60318-3 (6 cc)",
    Transducer.INSERTS: "IEC 60318-5 (2 cc)",
}
_RETSPL_DB = {
    Transducer.HDA_200: (18, 11, 5.5, 5.5, 4.5, 2.5, 9.5, 17, 17.5),
    Transducer.DD45: (27, 13, 6, 8, 8, 8, 9, 20.5, 12),
    Transducer.INSERTS: (14, 5.5, 0, 2, 3, 3.5, 5.5, 2, 0),
}
_FREE_FIELD_DB = {
    Transducer.HDA_200: [-4.5, -2.5, -3.5, -5.5, -5, -7, -13, -11, -8.5],
    Transducer.DD45: [-12, -7, -3.5, -7, -7, -12, -8, -9, -1.5],
}
"""These are from the Interacoustics AC40 service manual, at the nearest third octave."""

LOWEST_RETSPL_DB: Floats = np.min([each.retspl_db for each in Transducer], axis=0)
"""This table is the most protective for an earphone whose own is not known."""
