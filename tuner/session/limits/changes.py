"""The events that change a session's limit, and what the limit then rules out."""

from tuner.hearing.dsp.output_stage import Limit
from tuner.hearing.safety.headroom import Headroom
from tuner.learning.search import Search
from tuner.session import events as ev
from tuner.session.setup import Setup
from tuner.session.state import Session
from tuner.validation import revised


def reversal(session: Session, search: Search) -> ev.TooLoudReversed:
    limits = session.limit_history.after_reversal().in_force
    return ev.TooLoudReversed(estimate=search.after(session.answers, limits).estimate)


def lowering(
    session: Session, search: Search, now: Headroom, ceiling_db_spl: float
) -> ev.LimitLowered | None:
    """The event that brings the session under today's limits, unless it is under them already."""
    lowered = session.limit_history.lowered(now.limits, now.bounds, ceiling_db_spl)
    if lowered == session.limit_history:
        return None
    finding = session.checking
    checked = (finding.estimate.setting, finding.start) if finding else ()
    return ev.LimitLowered(
        limits=lowered.standing,
        bounds=lowered.standing_bounds,
        ceiling_db_spl=lowered.ceiling_db_spl,
        estimate=search.after(session.answers, lowered.in_force).estimate,
        ends_check=not all(search.allows(option, lowered.standing) for option in checked),
    )


def check_spoiled(session: Session) -> bool:
    """Whether the limit has since ruled out one of the two in the check, which runs only once."""
    later = session.since(ev.CheckBegan) if session.checking else ()
    presses = (p for p in session.limit_history.presses if p not in session.presses_after_result)
    return any(press in later for press in presses) or any(
        isinstance(event, ev.LimitLowered) and event.ends_check for event in later
    )


def start_too_loud(session: Session, search: Search) -> bool:
    """Whether the start was refused, or passes the limit as played, or at its own level a felt one.

    The last two differ when all sounds are played lower to leave room.
    """
    limit_history, lowered_db = session.limit_history, session.conditions.headroom.lowered_db
    within = session.conditions.fitting_range
    if within and within.refuses(session.setup.compared.start):
        return True
    felt = [
        ear
        for ear, bound in limit_history.bounds.items()
        if bound.is_reported_by_patient or limit_history.presses
    ]
    limits = {
        ear: Limit.at(limit.loudest_db_spl - (lowered_db if ear in felt else 0))
        for ear, limit in session.limits.items()
    }
    return not search.allows(session.setup.compared.start_option, limits)


def with_ceiling_now(setup: Setup, session: Session, ceiling_db_spl: float) -> Setup:
    """Drop a raised ceiling if the station's has been lowered since this session began."""
    if ceiling_db_spl < session.conditions.station_ceiling_db_spl:
        return revised(setup, precautions=revised(setup.precautions, raised_ceiling_db_spl=None))
    return setup
