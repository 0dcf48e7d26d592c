"""After a session, the patient tries the start, the result and the audiologist's adjustment."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from threading import Event

from tuner.app import review
from tuner.app.history import SafeguardsReader
from tuner.app.running.presenter import Playlist, Presenter
from tuner.app.safeguards import Safeguards
from tuner.app.station.audio_output import SOFT_DBFS, AudioOutput
from tuner.app.stimuli import stimuli_of
from tuner.audio.playback.route import Destination
from tuner.errors import InputError, TunerError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.level_forecast import LevelForecast
from tuner.hearing.dsp.output_stage import LimitedSound, Limits, OutputStage, strictest
from tuner.hearing.dsp.switching import FADE_IN, LimitedOptions
from tuner.hearing.levels import RATE_HZ
from tuner.hearing.safety import uncalibrated
from tuner.hearing.safety.ear_range import Edge
from tuner.reports.report import Report
from tuner.session import events as ev
from tuner.session import excerpts
from tuner.session.limits import changes, exposure, too_loud
from tuner.storage.store import Store, StoredSession
from tuner.validation import revised

MOST_PASSES = 20
"""A sound that is left to loop ends by itself after this many passes."""
_SHORTEST_REST_FRAMES = RATE_HZ // 10
"""With less than this left of a sound, it begins again."""
_HALF_DOSE = "The patient has had half of a week’s safe dose of sound. Go on only briefly"
_NO_DOSE = "More sound could pass this patient’s dose for the week: book another day"
_RULED_OUT = "This is now too loud for this patient, so it is not played: try a softer adjustment"
_OUT_OF_DATE = (
    "This session’s gains are far above what the record now gives, so they are not played"
)


class Tried(IntEnum):
    START = 0
    RESULT = 1
    ADJUSTMENT = 2


@dataclass(frozen=True)
class Playing:
    tried: Tried
    sound: LimitedSound
    soft: bool
    """This says that the level found by ear no longer holds, so that a soft one is used."""


Observer = Callable[[Playing], None]


class Tryout:
    """These are the actions on one finished session. Each blocks until its sound is over.

    A level that was found by ear holds only on ``level_set_on``, the output on which it was found
    in this run of the app.
    """

    def __init__(
        self,
        store: Store,
        session_id: str,
        audio_output: AudioOutput,
        level_set_on: Destination | None = None,
    ) -> None:
        self._store, self._session_id, self._audio_output = store, session_id, audio_output
        self._level_set_on = level_set_on
        self._loop: _Loop | None = None
        self.place_frames = 0
        """The last sound was heard up to here, so another can take up from it."""

    @property
    def stored(self) -> StoredSession:
        return self._store.stored_session(self._session_id)

    def play(
        self,
        tried: Tried,
        adjustment: ev.Variant,
        stop: Event,
        observer: Observer = lambda _: None,
        from_frames: int = 0,
    ) -> None:
        """Loop the sound from this variant and place on. It may be switched to the others."""
        self.place_frames = from_frames
        if stop.is_set():
            return
        stored = self.stored
        connection = self._audio_output.connect(self._store.patient_of(stored.id))
        connection.require_suitable(stored.session.calibrated)
        soft = not stored.session.calibrated and connection.destination != self._level_set_on
        presenter = Presenter(self._audio_output, connection)
        try:
            self._loop = loop = _Loop(self._store, stored, presenter, adjustment, soft, observer)
            if tried in loop.too_loud:
                raise InputError(_RULED_OUT)
            loop.place_frames = from_frames
            presenter.present(loop, tried, stop)
            self.place_frames = loop.place_frames
        finally:
            self._audio_output.player.abort()

    def switch(self, tried: Tried) -> bool:
        """Switch the sound that is playing, and say whether there was one, from any thread."""
        loop = self._loop
        return bool(loop and tried not in loop.too_loud and loop.presenter.switch(tried))

    def too_loud(self) -> StoredSession:
        """Rule out the sound that was last played. The result keeps its figures."""
        stored = self.stored
        start = stimuli_of(stored.session.setup, self._store.library_store).forecast
        press = too_loud.press(stored.session, start)
        return self._store.append(stored, press) if press else stored

    def reverse_too_loud(self, press: ev.TooLoud) -> StoredSession:
        """Take back this press, if it was made after the result and is still the latest."""
        stored = self.stored
        if stored.session.presses_after_result[-1:] == [press]:
            reversal = ev.TooLoudReversed(estimate=stored.session.estimate)
            return self._store.append(stored, reversal)
        return stored


class _Loop(Playlist):
    """One excerpt repeats, and the safeguards are asked before every pass."""

    def __init__(
        self,
        store: Store,
        stored: StoredSession,
        presenter: Presenter,
        adjustment: ev.Variant,
        soft: bool,
        observer: Observer,
    ) -> None:
        self._store, self._stored, self.presenter = store, stored, presenter
        self._soft, self._observer = soft, observer
        session = stored.session
        stimuli = stimuli_of(session.setup, store.library_store)
        lowered_db = session.conditions.headroom.lowered_db
        self._start: LevelForecast = stimuli.forecast
        self._safeguards = SafeguardsReader(store)
        safeguards, start = self._safeguards.of_session(stored), session.setup.compared.start
        result = Report.require_result(stored)
        self._variants = (ev.Variant(option=stimuli.start), review.result(session), adjustment)
        fits = [start, result.fit, review.adjusted_fit(session, adjustment, safeguards)]
        within = safeguards.fitting_range(session.setup.compared.worn)
        if Edge.RISE in within.passed(start):
            raise InputError(_OUT_OF_DATE)
        self.too_loud = {
            tried
            for tried in (Tried.RESULT, Tried.ADJUSTMENT)
            if not session.setup.compared.findings_only
            and Edge.OUTPUT in within.passed(fits[tried])
        }
        """These are never played. The start takes their place among the options."""
        self._fits = [start if tried in self.too_loud else fits[tried] for tried in Tried]
        self._pressures = [
            stimuli.pressure(variant.option, fit, excerpts.SAMPLE, lowered_db)
            for variant, fit in zip(self._variants, self._fits, strict=True)
        ]
        self._options: LimitedOptions | None = None
        self._passes = 0
        self.place_frames = 0
        """The sound has been heard up to here, and the next pass takes up from it."""
        self._skipped_frames = 0

    def options(self) -> LimitedOptions:
        session, connection = self._stored.session, self.presenter.connection
        ceiling_db_spl = self.presenter.require_unchanged().ceiling_db_spl
        safeguards = self._safeguards.of_session(self._stored)
        safeguards.require_limit_known(session.setup, session.calibrated)
        safeguards.require_dose_left()
        if session.calibrated and exposure.dose_pause_due(session, safeguards.weekly_dose):
            self._commit(ev.Rested(reason="dose"))
            raise TunerError(_HALF_DOSE)

        setup = changes.with_ceiling_now(session.setup, session, ceiling_db_spl)
        now = safeguards.headroom(setup, self._start, connection.calibration, ceiling_db_spl)
        output = self._output(strictest(now.limits, session.limits), safeguards)
        changed = self._options is None or self._options.output != output
        if self._options is None or changed:
            self._options = LimitedOptions.of(output, *self._pressures)
        if session.calibrated and not safeguards.has_dose_for(self._options.highest_dose):
            raise TunerError(_NO_DOSE)
        if changed:
            name = connection.output_name
            self._commit(
                ev.Offered(
                    variants=self._variants, fits=self._fits, output_name=name, output=output
                )
            )
        if self._options.frames - self.place_frames < _SHORTEST_REST_FRAMES:
            self.place_frames = 0
        self._skipped_frames = self.place_frames
        return _rest_of(self._options, self.place_frames) if self.place_frames else self._options

    def sounding(self, option: int, sound: LimitedSound | None) -> None:
        if sound:
            self._observer(Playing(Tried(option), sound, self._soft))

    def played(self, play: ev.Played) -> None:
        """Record the stretch by its place in the whole sound, of which a pass may be the rest."""
        assert self._options
        readings = self._options.sounds[play.option].readings
        stretch = revised(
            play.stretch,
            from_s=play.stretch.from_s + self._skipped_frames / RATE_HZ,
            option_db_spl={ear: readings[ear].loudest_db_spl for ear in Ear},
        )
        if stretch.heard_s:
            self.place_frames = round((stretch.from_s + stretch.heard_s) * RATE_HZ)
        self._commit(revised(play, stretch=stretch, whole=play.whole and not self._skipped_frames))

    def following(self, option: int) -> int | None:
        self.place_frames = 0
        self._passes += 1
        return option if self._passes < MOST_PASSES else None

    def _output(self, limits: Limits, safeguards: Safeguards) -> OutputStage:
        connection = self.presenter.connection
        if calibration := connection.calibration:
            return calibration.output(limits)
        levels = self._stored.session.logged(ev.LevelSet)
        found_dbfs = (levels and levels[-1].level_dbfs) or SOFT_DBFS
        level_dbfs = min(found_dbfs, SOFT_DBFS) if self._soft else found_dbfs
        output = uncalibrated.output(self._start, level_dbfs, limits)
        return uncalibrated.held_within(output, safeguards.too_loud_dbfs(connection.output_name))

    def _commit(self, event: ev.Event) -> None:
        self._stored = self._store.append(self._stored, event)


def _rest_of(options: LimitedOptions, first_frame: int) -> LimitedOptions:
    """Give the limited sounds from a frame on. They fade in, which can only lower them."""

    def rest(sound: LimitedSound) -> LimitedSound:
        samples = sound.samples[first_frame:].copy()
        samples[: len(FADE_IN)] *= FADE_IN[:, None]
        readings = {
            ear: options.output.reading(ear, samples, 0, whole.limited_db)
            for ear, whole in sound.readings.items()
        }
        return LimitedSound(samples, readings)

    return replace(options, sounds=tuple(map(rest, options.sounds)))
