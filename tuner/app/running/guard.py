"""These checks hold a running session to the patient's record and the station as they are now."""

from tuner.app.safeguards import Safeguards
from tuner.app.station.connection import Connection
from tuner.app.station.settings import Station
from tuner.errors import AudioError, InputError, TunerError
from tuner.hearing.dsp.level_forecast import LevelForecast
from tuner.hearing.safety.calibration import Calibration
from tuner.hearing.safety.headroom import Headroom
from tuner.learning.search import Search
from tuner.session import events as ev
from tuner.session import protocol
from tuner.session.limits import changes
from tuner.session.setup import Setup
from tuner.session.state import Session


def require_suitable(connection: Connection, session: Session) -> None:
    """Refuse an unsuitable output. A session stays calibrated, or uncalibrated, to its end."""
    name = connection.output_name
    if session.calibrated and not connection.calibration:
        raise AudioError(
            f"This session needs a calibrated output, and {name} is not: "
            "choose another or calibrate it, on the Station page"
        )
    if connection.calibration and not session.calibrated:
        raise InputError(
            f"This session’s level was set by ear, and {name} is now calibrated. Start a new "
            "session, so that the ceiling and the dose apply"
        )
    connection.require_ready()


def require_same_calibration(connection: Connection, station: Station) -> None:
    name = connection.output_name
    if station.calibration(name) != connection.calibration:
        raise AudioError(f"The calibration of {name} has changed. Continue to use the new one")


def require_room(session: Session, search: Search) -> None:
    """Raise if no pair is left, so that the audiologist can reverse a mistaken "Too loud"."""
    if protocol.limit_fell(session) and protocol.no_room(session, search):
        reverse = ", or reverse “Too loud” if it was pressed by mistake"
        raise TunerError(
            "The limit leaves nothing more to compare. Finish the session"
            + (reverse if session.limit_history.presses else "")
        )


def headroom_now(
    session: Session,
    start: LevelForecast,
    safeguards: Safeguards,
    calibration: Calibration | None,
    ceiling_db_spl: float,
) -> Headroom:
    setup = with_ceiling_now(session.setup, session, ceiling_db_spl)
    return safeguards.headroom(setup, start, calibration, ceiling_db_spl)


def lowering(
    session: Session,
    search: Search,
    start: LevelForecast,
    safeguards: Safeguards,
    calibration: Calibration | None,
    ceiling_db_spl: float,
) -> ev.LimitLowered | None:
    """Give the event that brings the session under the present limit, if it is not under it."""
    now = headroom_now(session, start, safeguards, calibration, ceiling_db_spl)
    precautions = with_ceiling_now(session.setup, session, ceiling_db_spl).precautions
    raised_db_spl = calibration and precautions.raised_ceiling_db_spl
    return changes.lowering(session, search, now, raised_db_spl or ceiling_db_spl)


def with_ceiling_now(setup: Setup, session: Session, ceiling_db_spl: float) -> Setup:
    """Drop a raised ceiling if the station's has been lowered since this session began."""
    lowered = ceiling_db_spl < session.conditions.station_ceiling_db_spl
    return setup.without_raised_ceiling() if lowered else setup
