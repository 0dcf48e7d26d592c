"""How an aid sits in the ear, and the insertion gain that it can therefore deliver."""

import tomllib
from enum import StrEnum
from functools import cache, lru_cache

import numpy as np

from tuner.arrays import Floats
from tuner.bundled import resource
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, GainTable
from tuner.hearing.levels import on_log_frequency

_SLACK_DB = 3
"""A measured gain may lie this far outside a coupling's range and still be taken to fit it."""


class Coupling(StrEnum):
    """The couplings are listed from the most open to the most closed."""

    OPEN = "open"
    DOME = "dome"
    VENTED = "vented"
    CLOSED = "closed"

    @property
    def floor_db(self) -> Floats:
        """This is the gain, at each frequency of a table, of the sound that gets past the aid."""
        return _range_db(self)[0]

    def delivered_db(self, gain_db: Floats) -> Floats:
        """Hold gains (..., frequencies) between the floor and the ceiling."""
        return np.asarray(np.clip(gain_db, *_range_db(self)))


_WORST_LOSS_DB_HL = {Coupling.OPEN: (30, 80), Coupling.VENTED: (55, 100)}
"""Each suits a loss up to these means, at 250 and 500 Hz and at 2 and 4 kHz."""


@lru_cache(maxsize=len(Ear))  # The safeguards ask before every sound.
def suggested_coupling(audiogram: Audiogram, ear: Ear, present: GainTable | None) -> Coupling:
    """Give the most open coupling that suits the loss, and that could give the present gains.

    A closed dome suits no loss that a vented mould does not, and is left to the audiologist.
    """
    loss_db_hl = np.zeros(2)
    if audiogram.curve(ear):
        loss_db_hl = audiogram.levels_db_hl(ear, [[250, 500], [2000, 4000]]).mean(axis=1)
    worn_db = present.array if present else np.zeros(len(FREQUENCIES_HZ))
    for coupling, worst_db_hl in _WORST_LOSS_DB_HL.items():
        gives_them = np.abs(coupling.delivered_db(worn_db) - worn_db).max() <= _SLACK_DB
        if gives_them and (loss_db_hl <= worst_db_hl).all():
            return coupling
    return Coupling.CLOSED


@cache
def _range_db(coupling: Coupling) -> tuple[Floats, Floats]:
    """The ends are rounded inwards, so that a table rounded to 0.01 dB stays between them."""
    listed = tomllib.loads(resource("couplings.toml").read_text("utf-8"))
    floor_db, ceiling_db = (
        on_log_frequency(FREQUENCIES_HZ, listed["frequencies_hz"], listed[coupling][end])
        for end in ("floor_db", "ceiling_db")
    )
    return np.ceil(floor_db * 100) / 100, np.floor(ceiling_db * 100) / 100
