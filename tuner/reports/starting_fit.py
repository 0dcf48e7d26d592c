"""These sentences describe one aided ear's starting fit."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.hearing.audiology.audibility import Speech
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.coupling import Coupling
from tuner.hearing.audiology.fit import PRESENT_GAINS, Fit, gain_source
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, MEDIUM_DB_SPL, GainTable
from tuner.reports import phrases
from tuner.reports.aid.what_to_change import span
from tuner.storage.fittings import Fitting, Origin
from tuner.storage.patient import Hearing

COUPLINGS = {
    Coupling.OPEN: "Open dome",
    Coupling.DOME: "Closed dome",
    Coupling.VENTED: "Vented mould",
    Coupling.CLOSED: "Closed mould",
}
_ORIGINS = {
    Origin.PRESCRIPTION: "prescribed",
    Origin.MEASURED: "entered",
    Origin.FEATURES: "entered",
    Origin.SESSION: "tuned",
    Origin.OVERRIDE: "set by hand",
}
_SMALLEST_DB = 0.5


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def origin(fitting: Fitting | None) -> str:
    """Say how and when a fit came to be on record."""
    return f"{_ORIGINS[fitting.origin]} {day(fitting.at)}" if fitting else "prescribed"


def couplings(fit: Fit) -> list[str]:
    """Say how the aid sits in each aided ear."""
    worn = {ear: COUPLINGS[each] for ear, each in fit.couplings.items()}
    if len(worn) == len(Ear) and len({*worn.values()}) == 1:
        return [f"{worn[Ear.RIGHT]}s"]
    return [f"{name} ({ear})" for ear, name in worn.items()]


def aid(hearing: Hearing) -> str:
    return " · ".join(filter(None, [hearing.aid, *couplings(hearing.starting_fit())]))


def source(hearing: Hearing, ear: Ear) -> str:
    words = gain_source(ear, hearing.prescription, hearing.present_gains)
    if hearing.takes_compression(ear) and hearing.present_ratio > 1:
        return f"{words}, with {hearing.present_ratio:g}:1 compression"
    return words


def reference(hearing: Hearing) -> str:
    """Name the fit that the fitting range is reckoned from."""
    source = hearing.reference().source
    return f"against the reference: {source.replace(PRESENT_GAINS, 'the gains last entered')}."


def held(moved_db: Floats) -> str:
    """Say how far a coupling has moved the gains (levels, frequencies), and where."""
    parts = []
    for direction, by_db in (("down", -moved_db.min(axis=0)), ("up", moved_db.max(axis=0))):
        if (columns := np.flatnonzero(by_db > _SMALLEST_DB)).size:
            parts.append(f"{direction} by up to {by_db.max():.0f} dB at {_spans(columns)}")
    return f"It holds the gain {', and '.join(parts)}." if parts else "It can deliver this fit."


def audibility(audiogram: Audiogram, ear: Ear, table: GainTable) -> str:
    if not audiogram.curve(ear):
        return ""
    speech = Speech(audiogram, MEDIUM_DB_SPL)
    aided, unaided = speech.index(ear, table.array), speech.index(ear, np.zeros_like(table.array))
    condition = phrases.audibility_condition(MEDIUM_DB_SPL)
    return f"Audibility (SII) {aided:.2f} aided and {unaided:.2f} unaided, {condition}."


def _spans(columns: NDArray[np.intp]) -> str:
    """Join neighbouring frequencies, as in ``250–500 Hz, 4 kHz``."""
    runs = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
    return ", ".join(span(FREQUENCIES_HZ[run[0] : run[-1] + 1]) for run in runs)
