"""The schedule says which role the next trial has, and balances the sides of its options."""

import numpy as np

from tuner.devices.options import Pair
from tuner.learning.search import SearchState
from tuner.session import excerpts
from tuner.session.consistency import Consistency
from tuner.session.state import Session
from tuner.session.trial import Role, Trial
from tuner.session.verdict import LearningOutcome
from tuner.validation import revised

_OBVIOUS_AFTER = (11, 26)
"""An obvious pair follows each of these numbers of learning trials."""
_OBVIOUS_CERTAINTY = 0.9
_RETEST_CERTAINTY = 0.75
"""A missed obvious pair makes the model less sure of every pair."""
_SIDE_BLOCKS = {Role.LEARNING: 4, Role.ATTENTION: 2}
"""In each run of this many trials, the expected choice is played first as often as second."""


def next_trial(session: Session, state: SearchState, learned_enough: bool) -> Trial | None:
    """Give the next trial, or ``None`` when the learning or the blind check is over."""
    if session.checking:
        return None if session.check_score.decided else check_trial(session, session.checking)
    if learned_enough and session.extra_pairs_due <= 0:
        return None
    assert state.pair
    seed, place = session.setup.seed, len(session.answered_trials)
    excerpt = excerpts.for_trial(place, len(session.setup.material.excerpts), seed)
    rng = np.random.default_rng([seed, place])
    after_learning = place > 0 and session.answered_trials[-1].trial.role is Role.LEARNING
    count = len(session.asked(Role.LEARNING)) if after_learning else None
    obvious_due = count in _OBVIOUS_AFTER or _retest_due(session)
    certainty = _OBVIOUS_CERTAINTY if after_learning else _RETEST_CERTAINTY
    if obvious_due and (obvious := state.obvious.pair(certainty, rng)):
        return _balanced(session, Role.ATTENTION, obvious, excerpt)
    return revised(_balanced(session, Role.LEARNING, state.pair, excerpt), extra=learned_enough)


def check_trial(session: Session, finding: LearningOutcome) -> Trial:
    """A coin places the result, so that no pattern of presses does better than chance."""
    index = len(session.asked(Role.CHECK))
    excerpt = excerpts.for_check(index, len(session.setup.material.excerpts))
    side = int(np.random.default_rng([session.setup.seed, index, 2]).integers(2))
    return _placed(Role.CHECK, (finding.estimate.setting, finding.start), excerpt, side)


def _retest_due(session: Session) -> bool:
    last = session.answered_trials[-1:]
    just_missed = any(each.trial.role is Role.ATTENTION and not each.as_expected for each in last)
    return just_missed and Consistency.of(session).attentive


def _placed(role: Role, pair: Pair, excerpt: int, side: int) -> Trial:
    options, teaches = pair[::-1] if side else pair, role is not Role.CHECK
    return Trial(role=role, options=options, excerpt=excerpt, expected=side, teaches=teaches)


def _balanced(session: Session, role: Role, pair: Pair, excerpt: int) -> Trial:
    block, place = divmod(len(session.asked(role)), _SIDE_BLOCKS[role])
    rng = np.random.default_rng([session.setup.seed, list(Role).index(role), block, 1])
    side = int(rng.permutation(_SIDE_BLOCKS[role])[place] % 2)
    return _placed(role, pair, excerpt, side)
