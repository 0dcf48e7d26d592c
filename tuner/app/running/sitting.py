"""A sitting is a session's use of one output, under the safeguards as they are at each moment."""

from tuner.app.history import SafeguardsReader
from tuner.app.running import guard
from tuner.app.running.course import Course
from tuner.app.running.journal import Journal
from tuner.app.running.presenter import Presenter
from tuner.app.safeguards import Safeguards
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.connection import Connection
from tuner.app.station.settings import Station
from tuner.errors import TunerError
from tuner.hearing.dsp.output_stage import ROUNDING_DB
from tuner.hearing.safety import uncalibrated
from tuner.session import events as ev
from tuner.storage.store import Store

_LEVEL_LAPSED = "“Too loud” was pressed since this level was set. Continue to find the level again"


class Sitting:
    def __init__(
        self, store: Store, audio_output: AudioOutput, journal: Journal, course: Course
    ) -> None:
        self._store, self._audio_output = store, audio_output
        self._safeguards = SafeguardsReader(store)
        self._journal, self._course = journal, course
        self.presenter: Presenter | None = None
        self.level: ev.LevelSet | None = None
        """This is the level on the presenter's connection, once it has been set."""

    def connect(self) -> Connection:
        connection = self._audio_output.connect(
            self._store.patient_of(self._journal.view.stored.id)
        )
        guard.require_suitable(connection, self._journal.session)
        if self.presenter is None or connection != self.presenter.connection:
            self.presenter, self.level = Presenter(self._audio_output, connection), None
        return connection

    def close_stream(self) -> None:
        """Let go of the output. The next sound opens it again."""
        self._audio_output.player.abort()

    def guard(self) -> Safeguards:
        """This runs before every pass through a sound. It raises if nothing may be played."""
        assert self.presenter
        self.presenter.require_unchanged()
        station = Station.load(self._audio_output.folder)
        guard.require_same_calibration(self.presenter.connection, station)
        safeguards, session = self.follow_limit(), self._journal.session
        safeguards.require_limit_known(session.setup, session.calibrated)
        safeguards.require_still_worn(session.setup.compared.worn, self._journal.view.stored.visit)
        found_dbfs = self.level and self.level.level_dbfs
        if found_dbfs and found_dbfs > self.highest_level_dbfs(safeguards) + ROUNDING_DB:
            self.level = None
            raise TunerError(_LEVEL_LAPSED)
        return safeguards

    def highest_level_dbfs(self, safeguards: Safeguards) -> float:
        """Give the highest level that may be found by ear, after any press of "Too loud"."""
        assert self.presenter
        start, limits = self._course.stimuli.forecast, self._journal.session.limits
        pressed_dbfs = safeguards.too_loud_dbfs(self.presenter.connection.output_name)
        return min(
            uncalibrated.highest_level_dbfs(start),
            uncalibrated.level_within_dbfs(start, limits, pressed_dbfs),
        )

    def follow_limit(self) -> Safeguards:
        """Bring the session under the limit and the range that the record and station now set."""
        safeguards = self._safeguards.of_session(self._journal.view.stored)
        self._course.follow_range(safeguards)
        session = self._journal.session
        self._journal.amend(weekly_dose=safeguards.weekly_dose)
        ceiling_db_spl = Station.load(self._audio_output.folder).ceiling_db_spl
        presenter = self.presenter
        calibration = presenter.connection.calibration if presenter else session.calibration
        facts = (self._course.stimuli.forecast, safeguards, calibration, ceiling_db_spl)
        if lowered := guard.lowering(session, self._course.search, *facts):
            self._course.change_limit(lowered)
        return safeguards
