"""This module measures how attentively a patient answered, and so whom a prior may learn from."""

from dataclasses import dataclass
from math import comb, log
from statistics import median
from typing import Self

from tuner.learning.search import SearchState
from tuner.session.state import Session
from tuner.session.trial import Role
from tuner.session.verdict import Attention, Ending, Verdict

_FEWEST_TO_JUDGE = 4
_BIAS_SIGNIFICANCE = 0.05
_GUESSING_EVIDENCE = -log(6)
"""Answers are inconsistent if they are six times as likely from guessing as from listening."""
SHOWN_EVIDENCE = log(2)
"""They show attention if they are twice as likely from listening as from guessing."""
_FEWEST_ANSWERS = 5


@dataclass(frozen=True)
class Consistency:
    obvious: list[bool]
    """This says whether each obvious pair got the obvious answer. "No difference" is a miss."""
    first: int
    second: int
    ties: int
    median_response_s: float | None
    """A simulated listener has none."""

    @classmethod
    def of(cls, session: Session) -> Self:
        trials = session.answered_trials
        choices = [each.choice for each in trials]
        times_s = [] if session.setup.simulated else [each.response_s for each in trials]
        return cls(
            obvious=[each.as_expected for each in session.asked(Role.ATTENTION)],
            first=choices.count(0),
            second=choices.count(1),
            ties=choices.count(None),
            median_response_s=median(times_s) if times_s else None,
        )

    @property
    def missed_twice(self) -> bool:
        """Say whether two obvious pairs were missed, unless the last two have since been right."""
        return self.obvious.count(False) >= 2 and not all(self.obvious[-2:])

    @property
    def side_biased(self) -> bool:
        """Say whether a two-sided sign test finds that the patient favours one side.

        The sides are balanced, so a true preference falls on each about equally often.
        """
        chosen, fewer = self.first + self.second, min(self.first, self.second)
        one_tail = sum(comb(chosen, count) for count in range(fewer + 1)) / (1 << chosen)
        return 2 * one_tail < _BIAS_SIGNIFICANCE


def attention(session: Session, state: SearchState) -> Attention:
    answers = session.as_heard(session.answered_trials)
    evidence = state.obvious.evidence(answers)
    if evidence <= _GUESSING_EVIDENCE and len(answers) >= _FEWEST_TO_JUDGE:
        return Attention.GUESSING
    return Attention.SHOWN if evidence >= SHOWN_EVIDENCE else Attention.IN_DOUBT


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
    for_them_alone = session.setup.to_check or session.setup.most_pairs
    return session.calibrated and not for_them_alone and is_trustworthy(session)
