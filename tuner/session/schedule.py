"""The schedule says which role the next trial has, and balances the sides of its options."""

from collections.abc import Callable
from itertools import chain, takewhile
from math import log

import numpy as np

from tuner.devices.options import Pair
from tuner.learning.search import SearchState
from tuner.session import excerpts
from tuner.session.consistency import SHOWN_EVIDENCE, Consistency
from tuner.session.state import Session
from tuner.session.trial import Role, Trial
from tuner.session.verdict import Finding
from tuner.validation import revised

_CERTAINTY = 0.7
"""No pair is asked as obvious unless its answer is at least this likely."""
_OPENING_CERTAINTY = 0.6
"""The first pair is judged over every taste, so it cannot be as sure."""
_SUSPECT_EVIDENCE = -log(3)
"""While the evidence of listening is under this, every third pair is an obvious one."""
_SURELY_GUESSING = -log(100)
_MOST_CLOSING_PAIRS = 8
"""A session ends with up to this many obvious pairs, until the evidence is plain either way."""
_SIDE_BLOCK = 4
"""In each run of this many learning trials, the expected choice is first as often as second."""


def next_trial(
    session: Session, state: SearchState, learned_enough: bool, offers: Callable[[Trial], bool]
) -> Trial | None:
    """Give the next trial that may be offered, or ``None`` if the learning or the check is over."""
    if session.checking and not session.check_score.decided:
        return check_trial(session, session.checking)
    if session.checking:
        return _closing_trial(session, state, offers)
    if learned_enough and session.extra_pairs_due <= 0:
        moved = session.setup.most_pairs and state.estimate.setting != state.start
        return None if moved or state.distinct else _closing_trial(session, state, offers)
    if (
        _obvious_due(session, state)
        and (obvious := _obvious_trial(session, state))
        and offers(obvious)
    ):
        return obvious
    assert state.pair
    trials = (_learning_trial(session, pair) for pair in chain([state.pair], state.spare_pairs()))
    return next((revised(each, extra=learned_enough) for each in trials if offers(each)), None)


def check_trial(session: Session, finding: Finding) -> Trial:
    """A coin places the result, so that no pattern of presses does better than chance."""
    index = len(session.asked(Role.CHECK))
    excerpt = excerpts.for_check(index, len(session.setup.material.excerpts))
    side = int(np.random.default_rng([session.setup.seed, index, 2]).integers(2))
    return _placed(Role.CHECK, (finding.estimate.setting, finding.start), excerpt, side)


def _obvious_due(session: Session, state: SearchState) -> bool:
    """One opens the visit, one follows a first miss, and more come while answers look random."""
    if not session.answered_trials:
        return not (session.setup.visit and session.setup.visit.place)
    recent = [each.trial.role for each in session.answered_trials[-2:]]
    obvious = Consistency.of(session).obvious
    if recent[-1] is Role.ATTENTION:
        return obvious[-1:] == [False] and obvious.count(False) == 1
    return Role.ATTENTION not in recent and _evidence(session, state) < _SUSPECT_EVIDENCE


def _closing_trial(
    session: Session, state: SearchState, offers: Callable[[Trial], bool]
) -> Trial | None:
    """Before a verdict, settle whether the patient was listening. The result no longer moves.

    Keeping the start takes the most evidence, since guesses often end there and no check bars them.
    """
    latest = reversed(session.answered_trials)
    closing = takewhile(lambda e: e.trial.role is Role.ATTENTION and not e.trial.teaches, latest)
    keeps_start = not session.checking or session.checking.favours_start(session.check_score)
    enough = SHOWN_EVIDENCE if keeps_start else 0
    in_doubt = _SURELY_GUESSING < _evidence(session, state) < enough
    if in_doubt and len(list(closing)) < _MOST_CLOSING_PAIRS:
        trial = _obvious_trial(session, state)
        return revised(trial, teaches=False) if trial and offers(trial) else None
    return None


def _obvious_trial(session: Session, state: SearchState) -> Trial | None:
    """A coin places the better option, so that any guess is right half the time."""
    rng = np.random.default_rng([session.setup.seed, len(session.answered_trials)])
    answers = session.as_heard(session.answered_trials)
    pair = state.obvious.pair(answers, _CERTAINTY, rng) if answers else None
    if pair is None and len(answers) <= 1:
        # The opening pair is asked again after a miss, even if a taste could account for that.
        pair = state.obvious.pair([], _OPENING_CERTAINTY, rng)
    return pair and _placed(Role.ATTENTION, pair, _excerpt(session), int(rng.integers(2)))


def _evidence(session: Session, state: SearchState) -> float:
    return state.obvious.evidence(session.as_heard(session.answered_trials))


def _excerpt(session: Session) -> int:
    place, count = len(session.answered_trials), len(session.setup.material.excerpts)
    return excerpts.for_trial(place, count, session.setup.seed)


def _placed(role: Role, pair: Pair, excerpt: int, side: int) -> Trial:
    options, teaches = pair[::-1] if side else pair, role is not Role.CHECK
    return Trial(role=role, options=options, excerpt=excerpt, expected=side, teaches=teaches)


def _learning_trial(session: Session, pair: Pair) -> Trial:
    block, place = divmod(len(session.asked(Role.LEARNING)), _SIDE_BLOCK)
    rng = np.random.default_rng([session.setup.seed, 1, block, 1])
    side = int(rng.permutation(_SIDE_BLOCK)[place] % 2)
    return _placed(Role.LEARNING, pair, _excerpt(session), side)
