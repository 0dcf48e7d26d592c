"""A sitting is a running session: its events, its output and the safeguards on each sound."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tuner.app import planning
from tuner.app.history import SafeguardsReader
from tuner.app.library.catalogue import Library
from tuner.app.running.presenter import Presenter
from tuner.app.running.view import SessionView, Stage
from tuner.app.safeguards import Safeguards
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.connection import Connection
from tuner.app.station.settings import Station
from tuner.app.stimuli import stimuli_of
from tuner.audio.stimuli.protocol import Stimuli
from tuner.errors import DiskError, TunerError
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.dsp.output_stage import ROUNDING_DB
from tuner.hearing.safety import uncalibrated
from tuner.hearing.safety.fitting_range import SAME_DB
from tuner.learning.search import Search
from tuner.session import events as ev
from tuner.session import protocol
from tuner.session.limits import changes
from tuner.session.state import Session
from tuner.storage.store import BINDING_EVENTS, Store, StoredSession
from tuner.validation import revised

_HALF_DOSE = "The patient has had half of a week’s safe dose of sound. Finish, or go on briefly"
_LEVEL_LAPSED = "“Too loud” was pressed since this level was set. Continue to find the level again"


class Sitting:
    """An event is committed before any view shows it."""

    def __init__(
        self,
        store: Store,
        stored: StoredSession,
        audio_output: AudioOutput,
        publish: Callable[[SessionView], None],
    ) -> None:
        self._store, self._audio_output, self._publish = store, audio_output, publish
        self._safeguards, session = SafeguardsReader(store), stored.session
        self.stimuli, self.search = self._prepared(session)
        favourites = protocol.search_state(session, self.search).favourites
        wording = Library(store.library_store).wording(session.setup.language)
        self.view = SessionView(stored, Stage.PAUSED, wording, favourites)
        self.presenter: Presenter | None = None
        self.level: ev.LevelSet | None = None
        """This is the level on the presenter's connection, once it has been set."""

    @property
    def session(self) -> Session:
        return self.view.session

    def commit(self, event: ev.Event) -> None:
        try:
            self.amend(stored=self._store.append(self.view.stored, event))
        except DiskError:
            if isinstance(event, BINDING_EVENTS):
                self.amend(stored=self._store.stored_session(self.view.stored.id))
            raise

    def amend(self, **changes: Any) -> None:
        """Change the view, but leave it to be published with the next change."""
        self.view = replace(self.view, **changes)

    def show(self, **changes: Any) -> None:
        self.amend(**changes)
        self._publish(self.view)

    def connect(self) -> Connection:
        connection = self._audio_output.connect(self._store.patient_of(self.view.stored.id))
        connection.require_suitable(self.session.calibrated)
        if self.presenter is None or connection != self.presenter.connection:
            self.presenter, self.level = Presenter(self._audio_output, connection), None
        return connection

    def close_stream(self) -> None:
        """Let go of the output. The next sound opens it again."""
        self._audio_output.player.abort()

    def check(self) -> Safeguards:
        """This runs before every pass through a sound. It raises if nothing may be played."""
        assert self.presenter
        self.presenter.require_unchanged()
        safeguards, session = self.follow_limit(), self.session
        safeguards.require_limit_known(session.setup, session.calibrated)
        safeguards.require_still_worn(session.setup.compared.worn, self.view.stored.visit)
        found_dbfs = self.level and self.level.level_dbfs
        if found_dbfs and found_dbfs > self.highest_level_dbfs(safeguards) + ROUNDING_DB:
            self.level = None
            raise TunerError(_LEVEL_LAPSED)
        return safeguards

    def highest_level_dbfs(self, safeguards: Safeguards) -> float:
        """Give the highest level that may be found by ear, after any press of "Too loud"."""
        assert self.presenter
        start, limits = self.stimuli.forecast, self.session.limits
        pressed_dbfs = safeguards.too_loud_dbfs(self.presenter.connection.output_name)
        return min(
            uncalibrated.highest_level_dbfs(start),
            uncalibrated.level_within_dbfs(start, limits, pressed_dbfs),
        )

    def follow_limit(self) -> Safeguards:
        """Bring the session under the limit and the range that the record and station now set."""
        safeguards = self._safeguards.of_session(self.view.stored)
        self._follow_range(safeguards)
        session = self.session
        self.amend(weekly_dose=safeguards.weekly_dose)
        ceiling_db_spl = Station.load(self._audio_output.folder).ceiling_db_spl
        presenter = self.presenter
        calibration = presenter.connection.calibration if presenter else session.calibration
        setup = changes.with_ceiling_now(session.setup, session, ceiling_db_spl)
        now = safeguards.headroom(setup, self.stimuli.forecast, calibration, ceiling_db_spl)
        raised_db_spl = calibration and setup.precautions.raised_ceiling_db_spl
        if lowered := changes.lowering(session, self.search, now, raised_db_spl or ceiling_db_spl):
            self.change_limit(lowered)
        return safeguards

    def take_next(self) -> None:
        protocol.require_room(self.session, self.search)
        step = protocol.next_step(self.session, self.search)
        self.take(step)
        if isinstance(step, ev.CheckBegan):
            self.take_next()

    def take(self, step: protocol.NextEvent) -> None:
        self.commit(step)
        match step:
            case ev.Presented():
                self.begin_turn()
                self.show(stage=Stage.PAIRS, problem="")
            case ev.Rested(reason="time"):
                self.show(stage=Stage.BREAK, turn=self.view.turn + 1)
            case ev.Rested():
                raise TunerError(_HALF_DOSE)
            case ev.Finished():
                self.show(stage=Stage.DONE, problem="")

    def change_limit(self, event: ev.TooLoud | ev.TooLoudReversed | ev.LimitLowered) -> None:
        self.commit(event)
        self.begin_turn()

    def _follow_range(self, safeguards: Safeguards) -> None:
        """Bring the session into the fitting range that the record now sets.

        A start that the patient has refused stays as it is, until the audiologist has asked them.
        """
        stored, compared = self.view.stored, self.session.setup.compared
        if compared.findings_only or not safeguards.is_still_worn(compared.worn, stored.visit):
            return
        within = safeguards.fitting_range(compared.worn)
        if within != stored.session.conditions.fitting_range:
            refused = within.refuses(compared.start)
            self.revise(
                compared.start if refused else within.brought_in(compared.start), safeguards
            )

    def revise(self, start: Fit, safeguards: Safeguards) -> None:
        """Go on from this start. A blind check begins again if either of its fits has changed."""
        session = self.session
        conditions = planning.for_advice(
            session.conditions, self.stimuli, session.setup, safeguards
        )
        draft = ev.Revised(
            start=start, conditions=conditions, estimate=session.estimate, restarts_check=False
        )
        after = session.after(draft)
        stimuli, search = self._prepared(after)
        restarts = bool(session.checking) and start != session.setup.compared.start
        if (finding := session.checking) and not changes.check_spoiled(session):
            within, held = conditions.fitting_range, after.delivery.fit(finding.estimate.setting)
            outside = bool(within and within.passed(finding.fit))
            restarts |= outside or held.apart_db(finding.fit) >= SAME_DB
        estimate = protocol.search_state(after, search).estimate
        self.commit(revised(draft, estimate=estimate, restarts_check=restarts))
        self.stimuli, self.search = stimuli, search
        self.begin_turn()

    def begin_turn(self) -> None:
        """Bring the plots up to date, and refuse any press that was meant for the turn before."""
        favourites = protocol.search_state(self.session, self.search).favourites
        self.amend(turn=self.view.turn + 1, favourites=favourites)

    def _prepared(self, session: Session) -> tuple[Stimuli, Search]:
        stimuli = stimuli_of(session.setup, self._store.library_store)
        digest = session.started.population.digest
        fitted = self._store.populations.cached(digest) if digest else None
        return stimuli, planning.search(stimuli, session.setup, session.conditions, fitted)
