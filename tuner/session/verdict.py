"""Rules that are fixed beforehand decide the blind check, and what may be concluded from it."""

from enum import Enum, StrEnum, auto

import numpy as np
from pydantic import BaseModel, Field

from tuner.devices.options import Option
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.safety.ear_range import Edge
from tuner.learning.estimate import Estimate, Favourites

FEWEST_FOR_A_VERDICT = 10
"""A session that is cut short with fewer answers says nothing, unless its check was decided."""
WINS_NEEDED = (5, 8)
"""These many wins confirm the result with no loss, and with one. A coin passes 21 times in 512."""
RULE_IN_WORDS = "5 to 0, or 8 to 1"
_MOST_TIES = 6
"""A patient who keeps having no preference ends the check here, unconfirmed."""


class Score(BaseModel, frozen=True):
    """The score counts the result's wins, losses and ties in the blind check."""

    wins: int = 0
    losses: int = 0
    ties: int = 0
    either_way: bool = Field(default=False, exclude_if=lambda either_way: not either_way)
    """This says that the two are equals, so the check goes on while the start could yet pass it."""

    @property
    def pairs(self) -> int:
        return self.wins + self.losses + self.ties

    @property
    def confirms(self) -> bool:
        return self.losses < len(WINS_NEEDED) and self.wins >= WINS_NEEDED[self.losses]

    @property
    def decided(self) -> bool:
        """Say whether the result is confirmed, or no longer can be. The check stops there."""
        over = self.confirms or self.losses >= len(WINS_NEEDED) or self.ties >= _MOST_TIES
        mirrored = Score(wins=self.losses, losses=self.wins, ties=self.ties)
        return over and (not self.either_way or mirrored.decided)


class Ending(StrEnum):
    SETTLED = "settled"
    PAIR_LIMIT = "pair-limit"
    AUDIOLOGIST = "audiologist"
    NO_ROOM = "no-room"
    NO_RANGE = "no-range"
    NO_PAIR = "no-pair"
    DOSE = "dose"


class Verdict(StrEnum):
    TOO_LOUD = "too-loud"
    INCONSISTENT = "inconsistent"
    TOO_FEW = "too-few-answers"
    CONFIRMED = "confirmed"
    KEEP_START = "keep-start"
    UNCONFIRMED = "unconfirmed"


class Attention(Enum):
    """This is what the answers show of whether the patient was listening."""

    SHOWN = auto()
    IN_DOUBT = auto()
    """Such answers are no ground for saying that the starting fit suits the patient."""
    GUESSING = auto()


class Finding(BaseModel, frozen=True):
    """This records where the learning ended, before the blind check."""

    estimate: Estimate
    fit: Fit
    """This is the estimate's fit, as it is played."""
    edges: tuple[Edge, ...]
    """These bounds of the fitting range stopped it."""
    cloud: tuple[tuple[float, ...], ...]
    """This holds the best option of each posterior draw, so a report need not call the learner."""
    start: Option
    """The result is checked against this start, which is lowered if the limit now excludes it."""
    distinct: bool
    """This says whether a listener could tell the estimate from that start."""
    bounded: bool
    """This says whether the limit may have kept the estimate from being louder."""
    ending: Ending

    @property
    def favourites(self) -> Favourites:
        """Give what a result's plots show. The committee is other patients, so it is not stored."""
        return Favourites(np.array(self.cloud), real_members=0)

    def favours_start(self, check: Score) -> bool:
        return not self.distinct or check.losses > check.wins

    def judged(
        self, check: Score, answers: int, attention: Attention, start_too_loud: bool
    ) -> "Result":
        ran_its_course = self.ending in (
            Ending.SETTLED,
            Ending.PAIR_LIMIT,
            Ending.NO_RANGE,
            Ending.NO_PAIR,
        )
        cut_short = not (ran_its_course or check.decided)
        if start_too_loud:
            verdict = Verdict.TOO_LOUD
        elif attention is Attention.GUESSING:
            verdict = Verdict.INCONSISTENT
        elif cut_short and answers < FEWEST_FOR_A_VERDICT:
            verdict = Verdict.TOO_FEW
        elif check.confirms:
            verdict = Verdict.CONFIRMED
        elif attention is Attention.SHOWN and self.favours_start(check):
            verdict = Verdict.KEEP_START
        else:
            verdict = Verdict.UNCONFIRMED
        return Result(
            **dict(self),
            check=check,
            check_rule=RULE_IN_WORDS,
            check_cut_short=bool(check.pairs) and not check.decided,
            verdict=verdict,
        )


class Result(Finding, frozen=True):
    check: Score
    check_rule: str
    """This says in words what it took to confirm the result."""
    check_cut_short: bool
    """This says whether the check had answers, but ended before they decided it."""
    verdict: Verdict
    heard_as: Fit | None = None
    """Early releases left the volume out of some results. This is then the fit that was played."""

    @property
    def is_optional(self) -> bool:
        """Say whether the answers support a change that was too small to be checked unasked."""
        return self.estimate.supported and not self.distinct and self.verdict is Verdict.KEEP_START
