"""A session has the presenter play these: a trial, its start, and a level to try."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from tuner.app.running.presenter import Playlist
from tuner.app.running.sitting import Sitting
from tuner.app.running.view import Sounding
from tuner.audio.stimuli.protocol import Stimuli
from tuner.hearing.audiology.audiogram import CHANNELS
from tuner.hearing.dsp.output_stage import LimitedSound, Limits, OutputStage
from tuner.hearing.dsp.switching import LimitedOptions
from tuner.hearing.levels import Samples, amplitude, loudest_db
from tuner.hearing.safety import uncalibrated
from tuner.session import events as ev
from tuner.session import protocol
from tuner.session.limits import exposure
from tuner.session.setup import Setup
from tuner.session.verdict import Ending


class _SittingPlaylist(Playlist):
    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting

    def sounding(self, option: int, sound: LimitedSound | None) -> None:
        self._sitting.show(sounding=Sounding(None, sound.readings) if sound else None)

    def played(self, play: ev.Played) -> None:
        self._sitting.commit(play)


class TrialPlaylist(_SittingPlaylist):
    """The pending trial plays until each of its options has been heard."""

    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        self._rendered: tuple[object, LimitedOptions] | None = None
        self._unlocked_at_s = 0.0

    @property
    def response_s(self) -> float:
        """Give the time since the answers unlocked."""
        return round(time.monotonic() - self._unlocked_at_s, 3)

    def options(self) -> LimitedOptions | None:
        safeguards, session = self._sitting.check(), self._sitting.session
        trial, level = session.pending, self._sitting.level
        if trial is None or level is None:
            return None
        if session.calibrated and exposure.dose_pause_due(session, safeguards.weekly_dose):
            self._sitting.take(ev.Rested(reason="dose"))
        output = level.output.with_limits(session.limits)
        fits = list(map(session.delivery.fit, trial.options))
        if self._rendered is None or self._rendered[0] != (trial, fits, output):
            stimuli, lowered_db = self._sitting.stimuli, session.conditions.headroom.lowered_db
            render = partial(stimuli.pressure, excerpt=trial.excerpt, lowered_db=lowered_db)
            with ThreadPoolExecutor() as threads:  # The patient is waiting for the next sound.
                sounds = list(threads.map(render, trial.options, fits))
            self._rendered = (trial, fits, output), LimitedOptions.of(output, *sounds)
        options = self._rendered[1]
        if session.calibrated and not safeguards.has_dose_for(options.highest_dose):
            self._sitting.take(protocol.finished(session, self._sitting.search, Ending.DOSE))
            return None
        return options

    def sounding(self, option: int, sound: LimitedSound | None) -> None:
        self._sitting.show(sounding=Sounding(option, sound.readings) if sound else None)

    def played(self, play: ev.Played) -> None:
        locked = not self._sitting.session.heard
        self._sitting.commit(play)
        if locked and self._sitting.session.heard:
            self._unlocked_at_s = time.monotonic()
            self._sitting.show()

    def following(self, option: int) -> int | None:
        return next(iter(self._sitting.session.unheard), None)

    def awaited_s(self, option: int) -> float:
        session = self._sitting.session
        return session.still_to_hear_s(option) if session.unheard == [option] else math.inf


class StartPlaylist(_SittingPlaylist):
    """On a calibrated output, the start's loudest passage plays once before any pair."""

    def options(self) -> LimitedOptions | None:
        safeguards, session = self._sitting.check(), self._sitting.session
        assert self._sitting.presenter
        connection, stimuli = self._sitting.presenter.connection, self._sitting.stimuli
        assert connection.calibration
        output = connection.calibration.output(session.limits)
        passage = start_passage(stimuli, session.setup, session.conditions.headroom.lowered_db)
        options = LimitedOptions.of(output, passage)
        if not safeguards.has_dose_for(options.highest_dose):
            self._sitting.take(protocol.finished(session, self._sitting.search, Ending.DOSE))
            return None
        offered = ev.Offered(
            variants=[ev.Variant(option=stimuli.start)],
            fits=[session.setup.compared.start],
            output_name=connection.output_name,
            output=output,
        )
        self._sitting.commit(offered)
        return options


class LevelPlaylist(_SittingPlaylist):
    """A passage plays once at a level that is being tried. It is not recorded."""

    def __init__(self, sitting: Sitting, passage: LimitedOptions) -> None:
        super().__init__(sitting)
        self._passage = passage

    def options(self) -> LimitedOptions:
        return self._passage

    def played(self, play: ev.Played) -> None:
        pass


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
