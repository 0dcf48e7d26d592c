"""This module measures how attentively a patient answered."""

from dataclasses import dataclass
from math import comb
from statistics import median
from typing import Self

from tuner.learning.search import SearchState
from tuner.session.state import Session
from tuner.session.trial import Role
from tuner.session.verdict import Attention

_BIAS_SIGNIFICANCE = 0.05
_MOST_OBVIOUS_FAILED = 1


@dataclass(frozen=True)
class Consistency:
    obvious: list[bool]
    """This says whether each obvious pair got the obvious answer. "No difference" is a miss."""
    repeats: list[bool]
    """This says whether each pair that the first release asked twice got the same choice."""
    first: int
    second: int
    ties: int
    median_response_s: float | None
    """A simulated listener has none."""

    @classmethod
    def of(cls, session: Session) -> Self:
        attention = session.asked(Role.ATTENTION)
        counted = [each for each in session.answered_trials if each.trial.role is not Role.PRACTICE]
        choices = [each.choice for each in counted]
        times_s = [] if session.setup.simulated else [each.response_s for each in counted]
        return cls(
            obvious=[each.as_expected for each in attention if each.trial.repeats is None],
            repeats=[each.as_expected for each in attention if each.trial.repeats is not None],
            first=choices.count(0),
            second=choices.count(1),
            ties=choices.count(None),
            median_response_s=median(times_s) if times_s else None,
        )

    @property
    def attentive(self) -> bool:
        return self.obvious.count(False) <= _MOST_OBVIOUS_FAILED

    @property
    def side_biased(self) -> bool:
        """Say whether a two-sided sign test finds that the patient favours one side.

        The sides are balanced, so a true preference falls on each about equally often.
        """
        chosen, fewer = self.first + self.second, min(self.first, self.second)
        one_tail = sum(comb(chosen, count) for count in range(fewer + 1)) / (1 << chosen)
        return 2 * one_tail < _BIAS_SIGNIFICANCE


def attention(session: Session, state: SearchState) -> Attention:
    return Attention.SHOWN if Consistency.of(session).attentive else Attention.GUESSING
