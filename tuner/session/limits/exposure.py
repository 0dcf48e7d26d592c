"""What the patient's ears have had: sounds that were too loud, time without a break, and dose."""

from itertools import dropwhile

from tuner.session import events as ev
from tuner.session.state import Session

PAUSE_AT_DOSE = 0.5
_BREAK_AFTER_S = 600
_LONGEST_RESPONSE_S = 60
"""Any longer, and the patient has had a rest already."""


def level_pressed_at(session: Session, press: ev.TooLoud) -> ev.LevelSet | ev.Offered:
    """Give the event that set the output and the level of the sound that was too loud."""
    before = session.events[: session.events.index(press)]
    backwards = dropwhile(lambda event: not isinstance(event, ev.Played), before[::-1])
    return next(event for event in backwards if isinstance(event, ev.LevelSet | ev.Offered))


def dose_pause_due(session: Session, weekly_dose: float) -> bool:
    paused = any(rest.reason == "dose" for rest in session.logged(ev.Rested))
    return weekly_dose >= PAUSE_AT_DOSE and not paused


def break_due(session: Session) -> bool:
    recent = session.since(ev.Rested)
    recent_ids = set(map(id, recent))
    playing_s = sum(event.seconds for event in recent if isinstance(event, ev.Played))
    thinking_s = sum(
        min(each.response_s, _LONGEST_RESPONSE_S)
        for each in session.answered_trials
        if id(each.answered) in recent_ids
    )
    return playing_s + thinking_s >= _BREAK_AFTER_S
