"""A visit's next session follows from its finished ones, which may have changed its start."""

from collections.abc import Sequence

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.audiology.fit import Fit
from tuner.session.setup import AidSetup, Setup
from tuner.session.state import Session
from tuner.session.verdict import Verdict
from tuner.session.visits.recommendation import (
    has_own_fit,
    is_complaint,
    of_complaints,
    standing_fit,
)
from tuner.validation import revised


def goes_on_by_itself(session: Session) -> bool:
    """Say whether the next goal follows this session without a word from the audiologist."""
    result = session.result
    return bool(result and session.goals_left and result.verdict is not Verdict.TOO_LOUD)


def next_setup(finished: Sequence[Session], first_session: str) -> Setup:
    last = finished[-1]
    goal, *later_goals = last.goals_left
    visit = last.setup.visit
    assert visit
    # The everyday fit is carried from goal to goal, past any programme that has a fit of its own.
    carrier = next((each for each in reversed(finished) if not has_own_fit(each)), last)
    compared = AidSetup.of(carrier.setup)
    if is_complaint(carrier) and (start := standing_fit(carrier)):
        compared = compared.starting_from(start, compared.worn)
    place = revised(
        visit,
        goal=goal,
        later_goals=later_goals,
        place=visit.place + 1,
        first_session=first_session,
    )
    setup = revised(last.setup, compared=compared, visit=carrier.setup.visit)
    return revised(setup, seed=last.setup.seed + 1).for_goal(place)


def check_setup(session: Session, visit: Sequence[Session], first_session: str) -> Setup:
    """Set up a blind check of a session's optional change, on top of the complaints' changes."""
    setup = revised(session.setup, to_check=session.estimate, seed=visit[-1].setup.seed + 1)
    if setup.visit is None:
        return setup
    shared = of_complaints(visit)
    compared = AidSetup.of(setup).starting_from(shared.fit or shared.worn, shared.worn)
    place = revised(setup.visit, later_goals=(), place=len(visit), first_session=first_session)
    return revised(setup, compared=compared).for_goal(place)


def apart_db(fit: Fit, other: Fit) -> Floats:
    """Give one fit's gain less another's, as (aided ears, levels, frequencies)."""
    return np.array([table.array - other.tables[ear].array for ear, table in fit.tables.items()])
