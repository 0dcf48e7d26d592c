"""The material is what a session's options are played on."""

import numpy as np
from pydantic import BaseModel

from tuner.hearing.audiology.gain_table import INPUT_LEVELS_DB_SPL, row_weights

USUAL_INPUT_DB_SPL = 65
INPUT_RANGE_DB_SPL = (45, 85)
SWING_DB = 15
"""A swing of this size takes 65 dB speech to the gain table's other two rows."""
_FLUCTUATION_DB = 5
_LEAST_ROW_SHARE = 0.01


class Material(BaseModel, frozen=True):
    """This is the sound that the patient hears. A *clip* is named by the SHA-256 of its file."""

    sound_type: str
    label: str
    excerpts: tuple[str, ...]
    noise: str | None = None
    input_db_spl: float = USUAL_INPUT_DB_SPL
    snr_db: float | None = None
    swing_db: float = 0
    """Each excerpt begins this far below its level, and ends as far above."""
    clip_s: float | None = None
    """This cuts every excerpt short. Only demos set it, as whole excerpts give steadier answers."""

    @property
    def row_shares(self) -> tuple[float, ...]:
        """Say roughly how much of the sound each row of a gain table governs."""
        levels_db_spl = self.input_db_spl + np.array([-1, 0, 1]) * (self.swing_db + _FLUCTUATION_DB)
        in_table = np.clip(levels_db_spl, INPUT_LEVELS_DB_SPL[0], INPUT_LEVELS_DB_SPL[-1])
        return tuple(row_weights(in_table).mean(axis=0) + _LEAST_ROW_SHARE)

    @property
    def clips(self) -> set[str]:
        return {*self.excerpts, *filter(None, [self.noise])}
