"""This module finds a comfortable level by ear, on an output that is not calibrated."""

import numpy as np

from tuner.audio.stimuli.protocol import Stimuli
from tuner.hearing.audiology.audiogram import CHANNELS
from tuner.hearing.dsp.output_stage import Limits, OutputStage
from tuner.hearing.dsp.switching import LimitedOptions
from tuner.hearing.levels import Samples, amplitude, loudest_db
from tuner.hearing.safety import uncalibrated
from tuner.session.setup import Setup


def start_passage(stimuli: Stimuli, setup: Setup, lowered_db: float = 0) -> Samples:
    """Give the start's loudest passage, on which the patient judges its level."""
    start, loudest = setup.compared.start, sorted(set(stimuli.forecast.loudest_excerpt.values()))
    excerpts = [stimuli.pressure(stimuli.start, start, each, lowered_db) for each in loudest]
    return uncalibrated.loudest_passage(excerpts, start.listening)


class LevelSearch:
    """This search plays the start's loudest passage to the patient, at one level after another."""

    def __init__(self, stimuli: Stimuli, setup: Setup) -> None:
        self._stimuli, self._start = stimuli, start_passage(stimuli, setup)
        self._tried_dbfs = uncalibrated.FIRST_DBFS
        self.at_highest = False
        self.level_dbfs: float | None = None
        """This level may be accepted: it was heard whole, or is softer than one that was."""

    def step(self, steps: int, limits: Limits, highest_dbfs: float) -> LimitedOptions:
        """Give the passage at the next level. No step goes up from a level that was not heard."""
        change_db = steps * uncalibrated.STEP_DB
        if steps < 0:
            self._tried_dbfs = max(self._tried_dbfs + change_db, uncalibrated.SOFTEST_DBFS)
        elif self.level_dbfs is not None:
            self._tried_dbfs = self.level_dbfs + change_db
        self._tried_dbfs = min(self._tried_dbfs, highest_dbfs)
        self.at_highest = self._tried_dbfs == highest_dbfs
        self.level_dbfs = self.level_dbfs and min(self.level_dbfs, self._tried_dbfs)
        return LimitedOptions.of(self.output(self._tried_dbfs, limits), self._passage(limits))

    def note_heard(self) -> None:
        self.level_dbfs = self._tried_dbfs

    def output(self, level_dbfs: float, limits: Limits) -> OutputStage:
        return uncalibrated.output(self._stimuli.forecast, level_dbfs, limits)

    def _passage(self, limits: Limits) -> Samples:
        """After "Too loud" the start may pass the limit. It is then heard at the limit."""
        room_db = [limits[ear].loudest_db_spl for ear in CHANNELS] - loudest_db(self._start)
        return self._start * amplitude(np.minimum(room_db, 0)).astype(np.float32)
