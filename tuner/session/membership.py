"""These rules say which sessions may inform the prior of a later one."""

from tuner.session.consistency import Consistency
from tuner.session.state import Session
from tuner.session.verdict import Ending, Verdict

_FEWEST_ANSWERS = 5


def is_trustworthy(session: Session) -> bool:
    """Say whether the session is finished, and has enough attentive answers to learn from."""
    if session.result is None:
        return False
    consistency = Consistency.of(session)
    enough = len(session.learned) >= _FEWEST_ANSWERS or session.result.ending is Ending.SETTLED
    verdict = session.result.verdict
    attentive = verdict in (Verdict.CONFIRMED, Verdict.KEEP_START) or not (
        verdict is Verdict.INCONSISTENT or consistency.missed_twice
    )
    return enough and attentive and not consistency.side_biased


def joins_population(session: Session) -> bool:
    """Say whether the session teaches the clinic's population, for as long as its patient consents.

    Without a calibration, a change in volume is relative to a level that nobody knows.
    """
    return session.calibrated and is_trustworthy(session)
