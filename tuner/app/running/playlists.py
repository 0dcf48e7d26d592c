"""A session has the presenter play these: a trial, its start, and a level to try."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tuner.app.running.level_search import start_passage
from tuner.app.running.presenter import Playlist
from tuner.app.running.sitting import Sitting
from tuner.hearing.dsp.output_stage import LimitedSound
from tuner.hearing.dsp.switching import LimitedOptions
from tuner.session import events as ev
from tuner.session import protocol
from tuner.session.limits import exposure
from tuner.session.verdict import Ending


class TrialPlaylist(Playlist):
    """The pending trial plays until each of its options has been heard."""

    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting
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
        self._sitting.show_sounding(option, sound)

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


class StartPlaylist(Playlist):
    """On a calibrated output, the start's loudest passage plays once before any pair."""

    def __init__(self, sitting: Sitting) -> None:
        self._sitting = sitting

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

    def sounding(self, option: int, sound: LimitedSound | None) -> None:
        self._sitting.show_sounding(None, sound)

    def played(self, play: ev.Played) -> None:
        self._sitting.commit(play)


class LevelPlaylist(Playlist):
    """A passage plays once at a level that is being tried. It is not recorded."""

    def __init__(self, sitting: Sitting, passage: LimitedOptions) -> None:
        self._sitting, self._passage = sitting, passage

    def options(self) -> LimitedOptions:
        return self._passage

    def sounding(self, option: int, sound: LimitedSound | None) -> None:
        self._sitting.show_sounding(None, sound)

    def played(self, play: ev.Played) -> None:
        pass
