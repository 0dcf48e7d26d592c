"""A visit's next session follows from its finished ones, which may have changed its start."""

from collections.abc import Sequence

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.audiology.fit import Fit
from tuner.session.setup import AidSetup, Setup
from tuner.session.state import Session
from tuner.session.verdict import Verdict
from tuner.session.visits.recommendation import is_complaint, of_complaints, standing_fit
from tuner.validation import revised


def goes_on_by_itself(session: Session) -> bool:
    """Say whether the next goal follows this session without a word from the audiologist."""
    result = session.result
    return bool(result and session.goals_left and result.verdict is not Verdict.TOO_LOUD)


def next_setup(finished: Sequence[Session], first_session: str) -> Setup:
    last = finished[-1]
    goal, *later_goals = last.goals_left
    visit, then = last.setup.visit, AidSetup.of(last.setup)
    assert visit
    compared = then
    if is_complaint(last) and (start := standing_fit(last)):
        before_visit = None if start == then.worn else then.worn
        compared = revised(compared, start=start, before_visit=before_visit, moved_from=None)
    place = revised(
        visit,
        goal=goal,
        later_goals=later_goals,
        place=visit.place + 1,
        first_session=first_session,
    )
    return revised(last.setup, compared=compared, seed=last.setup.seed + 1).for_goal(place)


def check_setup(session: Session, visit: Sequence[Session], first_session: str) -> Setup:
    """Set up a blind check of a session's optional change, on top of the complaints' changes."""
    setup = revised(session.setup, to_check=session.estimate, seed=visit[-1].setup.seed + 1)
    if setup.visit is None:
        return setup
    then, start = AidSetup.of(setup), of_complaints(visit).fit or setup.compared.worn
    before_visit = None if start == then.worn else then.worn
    return revised(
        setup,
        compared=revised(then, start=start, before_visit=before_visit, moved_from=None).on(
            then.device
        ),
        visit=revised(setup.visit, later_goals=(), place=len(visit), first_session=first_session),
    )


def apart_db(fit: Fit, other: Fit) -> Floats:
    """Give one fit's gain less another's, as (aided ears, levels, frequencies)."""
    return np.array([table.array - other.tables[ear].array for ear, table in fit.tables.items()])
