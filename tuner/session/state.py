"""A session's state is a pure function of its events, and never calls the learner."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, reduce
from itertools import dropwhile, groupby
from typing import Self, TypeVar

from tuner.devices.delivery import Delivery
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.dsp.output_stage import Limits
from tuner.hearing.safety.calibration import Calibration
from tuner.learning.answers import Answer, AnsweredPair
from tuner.learning.estimate import Estimate
from tuner.session import events as ev
from tuner.session.limits.in_force import SessionLimits
from tuner.session.setup import AidSetup, AsRecorded, Conditions, Setup
from tuner.session.trial import OPTION_NAMES, Role, Trial
from tuner.session.verdict import Finding, Result, Score
from tuner.session.visits.goal import Goal
from tuner.validation import revised

E = TypeVar("E", bound=ev.Event)

UNLOCK_S = 2.0
"""The answers unlock when each option has played this long, or to its end."""


class ProtocolError(Exception):
    """An event cannot follow those before it."""


class State(StrEnum):
    OPEN = "open"
    FINISHED = "finished"
    ABANDONED = "abandoned"


@dataclass(frozen=True)
class AnsweredTrial:
    """This is a trial that was heard and answered."""

    trial: Trial
    answered: ev.Answered
    delivery: Delivery | AsRecorded
    """This is how its options were delivered, which a later revision does not change."""

    @property
    def answer(self) -> Answer:
        return self.answered.answer

    @property
    def choice(self) -> int | None:
        return self.answer.preferred

    @property
    def label(self) -> str:
        return "no difference" if self.choice is None else OPTION_NAMES[self.choice]

    @property
    def as_expected(self) -> bool:
        return self.choice == self.trial.expected

    @property
    def response_s(self) -> float:
        return self.answered.response_s


@dataclass(frozen=True)
class Session:
    started: ev.Started
    events: tuple[ev.Event, ...]
    setup: Setup
    conditions: Conditions
    delivery: Delivery | AsRecorded
    """These three are as they now stand, after any revision."""
    estimate: Estimate
    limit_history: SessionLimits
    state: State = State.OPEN
    answered_trials: tuple[AnsweredTrial, ...] = ()
    """These are the trials whose answers still count. An undone one moves to ``undone``."""
    undone: tuple[AnsweredTrial, ...] = ()
    pending: Trial | None = None
    plays: tuple[ev.Played, ...] = ()
    """These are the plays of the pending trial since it was last presented."""
    checking: Finding | None = None
    result: Result | None = None
    offered: ev.Offered | None = None
    """This is what the patient is hearing outside a trial."""
    start_heard: bool = False
    override: ev.Adjusted | None = None
    noted: ev.Noted | None = None

    @classmethod
    def replay(cls, events: Iterable[ev.Event]) -> Self:
        started, *later = events
        if not isinstance(started, ev.Started):
            raise ProtocolError(f"a session cannot begin with {started.event}")
        setup, conditions = started.setup, started.conditions
        limits = SessionLimits.at_start(started)
        delivery = setup.compared.delivery(setup.material, conditions)
        first = cls(started, (started,), setup, conditions, delivery, started.estimate, limits)
        return reduce(cls.after, later, first)

    def after(self, event: ev.Event) -> Self:
        now = replace(self, events=(*self.events, event))
        between = replace(now, pending=None, plays=(), offered=None)
        match event:
            case ev.Adjusted() if self.result:
                return replace(now, override=event if event.option else None)
            case ev.VisitEnded() if self.goals_left:
                return now
            case ev.Noted() if self.result:
                return replace(now, noted=event)
            case ev.Offered() if self.state is not State.ABANDONED:
                return replace(now, offered=event, plays=())
            case ev.Played() if self.offered and event.option in range(len(self.offered.variants)):
                return now
            case ev.Rested(reason="dose") if self.result:
                return now
            case ev.TooLoud() if self.offered and self.result:
                return replace(now, limit_history=self.limit_history.after_press(event))
            case ev.TooLoudReversed() if self.presses_after_result:
                return replace(now, limit_history=self.limit_history.after_reversal())
            case _ if self.state is not State.OPEN:
                raise ProtocolError(f"{event.event} in a session that is {self.state}")
            case ev.LevelSet():
                return replace(now, start_heard=True)
            case ev.Unblinded() | ev.Rested():
                return now
            case ev.Presented():
                return replace(between, pending=event.trial)
            case ev.Played() if self._offers(event.option):
                return replace(now, plays=(*self.plays, event))
            case ev.Answered() if self.pending and self.heard:
                answered = AnsweredTrial(self.pending, event, self.delivery)
                trials = (*self.answered_trials, answered)
                return replace(between, answered_trials=trials, estimate=event.estimate)
            case ev.Undone() if self.may_undo:
                kept, undone = self.answered_trials[:-1], (*self.undone, self.answered_trials[-1])
                return replace(
                    between, answered_trials=kept, undone=undone, estimate=event.estimate
                )
            case ev.TooLoud():
                limit_history = self.limit_history.after_press(event)
                return replace(between, limit_history=limit_history, estimate=event.estimate)
            case ev.TooLoudReversed() if self.limit_history.presses:
                limit_history = self.limit_history.after_reversal()
                return replace(between, limit_history=limit_history, estimate=event.estimate)
            case ev.LimitLowered():
                limit_history = self.limit_history.lowered(
                    event.limits, event.bounds, event.ceiling_db_spl
                )
                return replace(between, limit_history=limit_history, estimate=event.estimate)
            case ev.Revised():
                return between._revised(event)
            case ev.Extended() if self.may_extend:
                return replace(between, checking=None) if self.checking else now
            case ev.CheckBegan() if not self.checking:
                return replace(between, checking=event.finding)
            case ev.Finished(result=result):
                return replace(
                    between, state=State.FINISHED, result=result, estimate=result.estimate
                )
            case ev.Abandoned():
                return replace(between, state=State.ABANDONED)
        raise ProtocolError(f"{event.event} cannot follow {self.events[-1].event}")

    def _revised(self, event: ev.Revised) -> Self:
        setup = revised(self.setup, compared=AidSetup.of(self.setup).with_start(event.start))
        now = replace(
            self,
            setup=setup,
            conditions=event.conditions,
            delivery=setup.compared.delivery(setup.material, event.conditions),
            estimate=event.estimate,
            start_heard=self.start_heard and event.start == self.setup.compared.start,
        )
        if not event.restarts_check:
            return now
        kept = tuple(each for each in self.answered_trials if each.trial.role is not Role.CHECK)
        undone = (*self.undone, *self.asked(Role.CHECK))
        return replace(now, checking=None, answered_trials=kept, undone=undone)

    @property
    def notes(self) -> str:
        return self.noted.text if self.noted else ""

    @property
    def goals_left(self) -> tuple[Goal, ...]:
        """Give the goals that are to follow this one. Abandoning a session ends its visit."""
        visit, ended = self.setup.visit, self.state is State.ABANDONED or self.logged(ev.VisitEnded)
        return visit.later_goals if visit and not ended else ()

    @property
    def limits(self) -> Limits:
        return self.limit_history.in_force

    @property
    def presses_after_result(self) -> list[ev.TooLoud]:
        """List the presses of "Too loud" that were made in trying the result, and still stand."""
        later = self.since(ev.Finished) if self.result else ()
        return [press for press in self.limit_history.presses if press in later]

    @property
    def calibrated(self) -> bool:
        return self.conditions.headroom.calibration is not None

    @property
    def calibration(self) -> Calibration | None:
        """Give the calibration that was last in use, if there was one."""
        return self.calibration_at(self.events[-1])

    def calibration_at(self, event: ev.Event) -> Calibration | None:
        until = dropwhile(lambda each: each is not event, reversed(self.events))
        level = next((each for each in until if isinstance(each, ev.LevelSet)), None)
        return (level or self.conditions.headroom).calibration

    def still_to_hear_s(self, option: int) -> float:
        """Say how much more of an option must be heard before the pair may be answered."""
        plays = [play for play in self.plays if play.option == option]
        if any(play.whole for play in plays):
            return 0
        heard_s = sum(play.stretch.heard_s for play in plays)
        return max(UNLOCK_S - heard_s, 0)

    @property
    def unheard(self) -> list[int]:
        """List the pending trial's options that have not yet been heard for long enough."""
        options = range(len(self.pending.options) if self.pending else 0)
        return [option for option in options if self.still_to_hear_s(option)]

    @property
    def heard(self) -> bool:
        """Say whether a trial is pending and has been heard, so that it may be answered."""
        return self.pending is not None and not self.unheard

    @property
    def may_undo(self) -> bool:
        answered = self.asked(Role.CHECK) if self.checking else self.answered_trials
        return self.state is State.OPEN and bool(answered)

    @property
    def may_extend(self) -> bool:
        """The check runs only once, so there is no way back after its first answer."""
        answered = (*self.answered_trials, *self.undone)
        checked = any(each.trial.role is Role.CHECK for each in answered)
        return self.state is State.OPEN and not (checked or self.setup.to_check)

    @property
    def extra_pairs_due(self) -> int:
        asked_for = sum(event.pairs for event in self.logged(ev.Extended))
        return asked_for - sum(each.trial.extra for each in self.answered_trials)

    @property
    def learned(self) -> list[AnsweredTrial]:
        return [each for each in self.answered_trials if each.trial.teaches]

    @cached_property
    def answers(self) -> list[AnsweredPair]:
        """List the answers that the model may learn from."""
        return self.as_heard(self.learned)

    @property
    def best_fit(self) -> Fit:
        """Give the result's fit or, until there is one, the estimate's."""
        return self.result.fit if self.result else self.delivery.fit(self.estimate.setting)

    @property
    def estimates(self) -> list[Estimate]:
        """List the estimate before any answer, and then the one after each that teaches."""
        return [self.started.estimate, *(each.answered.estimate for each in self.learned)]

    @property
    def check_score(self) -> Score:
        checks = self.asked(Role.CHECK)
        wins, ties = sum(c.as_expected for c in checks), sum(c.choice is None for c in checks)
        either_way = bool(self.setup.to_check and self.setup.compared.findings_only)
        return Score(wins=wins, ties=ties, losses=len(checks) - wins - ties, either_way=either_way)

    @property
    def dose(self) -> float:
        """Give this session's dose in the ear that got more. Without a calibration, give 0."""
        plays = self.logged(ev.Played) if self.calibrated else []
        return max(sum(play.readings[ear].dose for play in plays) for ear in Ear)

    def as_heard(self, trials: Sequence[AnsweredTrial]) -> list[AnsweredPair]:
        """List the answers, with their options as delivered, as changes to the present start."""
        heard = []
        for _, (first, *others) in groupby(trials, lambda each: id(each.delivery)):
            options = [option for each in (first, *others) for option in each.trial.options]
            earlier = first.delivery if isinstance(first.delivery, Delivery) else None
            heard += self.delivery.as_heard(options, earlier)
        pairs = zip(heard[::2], heard[1::2], strict=True)
        return [AnsweredPair(pair, each.answer) for pair, each in zip(pairs, trials, strict=True)]

    def asked(self, role: Role) -> list[AnsweredTrial]:
        return [each for each in self.answered_trials if each.trial.role is role]

    def logged(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    def since(self, *kinds: type[ev.Event]) -> tuple[ev.Event, ...]:
        """Give the events after the last one of these kinds, or all events if there is none."""
        places = [place for place, event in enumerate(self.events) if isinstance(event, kinds)]
        return self.events[max(places, default=-1) + 1 :]

    def _offers(self, option: int) -> bool:
        return self.pending is not None and option in range(len(self.pending.options))
