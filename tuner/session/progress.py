"""This module guesses how far along a session is, since nobody knows when it will settle."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from tuner.session.protocol import MOST_PAIRS
from tuner.session.state import Session
from tuner.session.verdict import WINS_NEEDED
from tuner.session.visits.goal import Goal

_TYPICAL_PAIRS_PER_CONTROL = 5
_FEWEST_TO_GO = 3
PAIR_S = 10


def typical_minutes(goals: Sequence[Goal]) -> int:
    """Guess how long the patient will listen to these goals, with their blind checks."""
    check = WINS_NEEDED[0]
    return sum(
        _minutes((goal.most_pairs or _typical_pairs(len(goal.device.controls))) + check)
        for goal in goals
    )


@dataclass(frozen=True)
class Progress:
    answered: int
    to_go: int
    """These two count the pairs of this session alone."""
    goal: int = 1
    goals: int = 1

    @classmethod
    def of(cls, session: Session) -> Self:
        learned, answered = len(session.learned), len(session.answered_trials)
        to_go = max(WINS_NEEDED[0] - session.check_score.pairs, 1)
        if not (session.checking or session.setup.to_check):
            typical = _typical_pairs(max(len(session.estimate.interval), 1))
            last = min(
                max(typical, learned + _FEWEST_TO_GO), session.setup.most_pairs or MOST_PAIRS
            )
            to_go += max(last - learned, 0) + session.extra_pairs_due
        goal = 1 + (session.setup.visit.place if session.setup.visit else 0)
        return cls(answered, 0 if session.result else to_go, goal, goal + len(session.goals_left))

    @property
    def percent(self) -> int:
        """Give the share of the whole visit that is done. Each goal counts alike."""
        of_this_goal = 100 * self.answered // max(self.answered + self.to_go, 1)
        return (100 * (self.goal - 1) + of_this_goal) // self.goals

    @property
    def minutes_to_go(self) -> int:
        return _minutes(self.to_go)


def _typical_pairs(controls: int) -> int:
    return 1 + _TYPICAL_PAIRS_PER_CONTROL * controls


def _minutes(pairs: int) -> int:
    return math.ceil(pairs * PAIR_S / 60)
