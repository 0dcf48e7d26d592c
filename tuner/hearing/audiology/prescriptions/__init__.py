"""The rules that turn one ear's thresholds into insertion gain.

To add a rule, write a module in this package that defines a ``Rule``, and list it in ``RULES``.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tuner.arrays import Floats
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, GainTable, compression_db
from tuner.hearing.audiology.prescriptions import camfit, fig6, nal
from tuner.hearing.audiology.prescriptions.rule import RULE_HZ, Rule
from tuner.hearing.levels import on_log_frequency

RULES = {
    "nal-rp": nal.NAL_RP,
    "nal-r": nal.NAL_R,
    "camfit-linear": camfit.CAMFIT_LINEAR,
    "fig6": fig6.FIG6,
}
"""Every rule, by name. Patients' records store these names, so a released one must not change."""
DEFAULT_RULE = "nal-rp"

_FEWEST_THRESHOLDS = 2
_UNHEARD_MARGIN_DB = 5


@dataclass(frozen=True)
class Prescription:
    """A rule, with the compression ratio that is applied around its gain for 65 dB speech."""

    rule: Rule
    ratio: float | None

    @classmethod
    def named(cls, name: str = DEFAULT_RULE, ratio: float | None = None) -> "Prescription":
        """Look up a rule by name. A rule that has its own compression ignores ``ratio``."""
        rule = RULES.get(name.lower())
        if rule is None:
            raise InputError(f"There is no rule {name!r}: choose from {', '.join(RULES)}")
        return cls(rule, rule.default_ratio and (ratio or rule.default_ratio))

    @property
    def label(self) -> str:
        if self.ratio in (None, 1):
            return self.rule.label
        return f"{self.rule.label} with {self.ratio:g}:1 compression"

    def table(self, audiogram: Audiogram, ear: Ear) -> GainTable:
        """Return the gain that is prescribed for one ear.

        Compression is applied first, and any negative gain is then raised to 0 dB. The gain at 8
        kHz repeats the gain at 6 kHz.
        """
        if len(audiogram.curve(ear)) < _FEWEST_THRESHOLDS:
            raise InputError(
                f"The {ear} ear has too few thresholds to prescribe for: "
                f"enter at least {_FEWEST_THRESHOLDS}, or leave it unaided"
            )
        return _table(self, audiogram, ear)


@lru_cache(maxsize=len(Ear))
def _table(prescription: Prescription, audiogram: Audiogram, ear: Ear) -> GainTable:
    """The safeguards ask for this before every sound."""
    gain_db = prescription.rule.gain_db(audiogram, ear) + compression_db(prescription.ratio or 1)
    rows = [on_log_frequency(FREQUENCIES_HZ, RULE_HZ, row) for row in np.maximum(gain_db, 0)]
    return GainTable.of(_lowered_where_unheard(np.array(rows), audiogram, ear))


def _lowered_where_unheard(gain_db: Floats, audiogram: Audiogram, ear: Ear) -> Floats:
    """Where the ear did not respond, gain stays under that at the nearest frequency where it did.

    A formula asks for the most gain just there, where it would add loudness and nothing else.
    """
    curve, octaves = audiogram.curve(ear), np.log2(FREQUENCIES_HZ)
    tested = np.log2([point.frequency_hz for point in curve])
    unheard = np.interp(octaves, tested, [point.no_response for point in curve]) >= 0.5
    if unheard.all():
        return gain_db
    nearest = np.abs(octaves[:, None] - octaves[~unheard]).argmin(axis=1)
    most_db = np.maximum(gain_db[:, ~unheard][:, nearest] - _UNHEARD_MARGIN_DB, 0)
    return np.where(unheard, np.minimum(gain_db, most_db), gain_db)
