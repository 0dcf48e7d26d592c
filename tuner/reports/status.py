"""What the audiologist is told before and during a session."""

import datetime

from tuner.learning.estimate import Favourites
from tuner.reports import phrases
from tuner.reports.description import Description
from tuner.session.consistency import Consistency
from tuner.session.setup import Conditions, Untuned
from tuner.session.state import Session
from tuner.session.trial import OPTION_NAMES, Role

Fact = tuple[str, str]
"""A fact is a name, and what is said beside it."""

_PURPOSES = {
    Role.PRACTICE: "Practice, which does not count",
    Role.ATTENTION: "A check that the patient is attending",
    Role.LEARNING: "Narrows down the preference",
}


def levels_ahead(conditions: Conditions, today: datetime.date) -> list[str]:
    headroom = conditions.headroom
    held = {name: why for name, why in conditions.untuned.items() if why is not Untuned.TONE_ALONE}
    held.pop("dome", None)  # Most fits have no open dome to close, which is no news.
    lines = [f"{name.title()} is {phrases.UNTUNED[why]}." for name, why in held.items()]
    if headroom.calibration is None:
        return [
            "This output is not calibrated. The sound starts very softly, and rises until the "
            "patient finds it comfortable.",
            *["Every sound is made as loud as the start."] * bool(conditions.loudness),
            phrases.SYSTEM_VOLUME,
            *lines,
        ]
    lowered = f" All sounds will be {headroom.lowered_db:g} dB lower." * bool(headroom.lowered_db)
    return [
        f"Calibration: {phrases.calibration(headroom.calibration, today)}.",
        f"Limit: {phrases.limits(headroom.limits, headroom.bounds)}.",
        f"Headroom: {headroom.in_words}.{lowered}",
        *lines,
    ]


def this_pair(session: Session, description: Description) -> list[Fact]:
    """Say what the pair on offer is for, and what it plays. The blind check is told to nobody."""
    trial = session.pending
    if trial is None or trial.role is Role.CHECK:
        return []
    options = zip(OPTION_NAMES, map(description.option_text, trial.options), strict=True)
    return [("This pair", _PURPOSES[trial.role]), *options]


def extra_pairs(session: Session) -> str:
    """Say how many of the pairs that the audiologist asked for are still to come, if any are."""
    due = session.extra_pairs_due if session.may_extend else 0
    return f"{phrases.counted(due, 'extra pair')} to come" if due > 0 else ""


def limit_now(session: Session) -> str:
    if not session.calibrated:
        return "Level set by ear"
    in_force = {ear: session.limits[ear].loudest_db_spl for ear in session.limit_history.bounds}
    return f"Limit {phrases.levels(in_force)}"


def last_press(session: Session) -> str:
    """Say when "Too loud" was last pressed, or nothing if no press is in force."""
    limit_history = session.limit_history
    if not limit_history.presses:
        return ""
    return f"“Too loud” at {limit_history.presses[-1].at:%H:%M} ruled that sound out."


def so_far(session: Session, weekly_dose: float) -> list[Fact]:
    consistency = Consistency.of(session)
    return [
        *[("Answers", phrases.sides(consistency))] * (not session.checking),
        ("Attention", phrases.attention(consistency) or "Not tested yet"),
        *[("Sound dose", phrases.dose(weekly_dose))] * session.calibrated,
    ]


def guided_by(session: Session, favourites: Favourites) -> Fact:
    """Say whose preferences help to choose the pairs."""
    earlier = favourites.real_members + session.started.population.imported_people
    if earlier and not session.setup.simulated:
        return "Guided by", phrases.counted(earlier, "earlier patient")
    return "Guided by", "Simulated listeners only"
