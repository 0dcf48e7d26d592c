"""A view is an immutable snapshot of a running session, and is all that the screens are told."""

from dataclasses import dataclass
from enum import Enum, auto

from tuner.app.library.wording import Wording
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import LevelReading
from tuner.learning.estimate import Favourites
from tuner.session import events as ev
from tuner.session.state import Session, State
from tuner.session.visits.next_goal import goes_on_by_itself
from tuner.storage.store import StoredSession


class Stage(Enum):
    PAUSED = auto()
    INTRODUCTION = auto()
    """The patient reads what to do. No sound plays until they are ready."""
    LEVEL = auto()
    """The patient hears the start. Without a calibration, they find a comfortable level for it."""
    PAIRS = auto()
    BREAK = auto()
    DONE = auto()


@dataclass(frozen=True)
class Sounding:
    """This is the sound now playing. Its option is ``None`` while the level is being found."""

    option: int | None
    readings: dict[Ear, LevelReading]


@dataclass(frozen=True)
class SessionView:
    stored: StoredSession
    stage: Stage
    wording: Wording
    favourites: Favourites
    turn: int = 0
    """This counts presentations. An answer quotes it, so that it cannot land on a later pair."""
    level_dbfs: float | None = None
    """While the level is being found, this is the level that was heard."""
    level_heard: bool = False
    """This says whether the start has been heard at a level that may be accepted."""
    softer_db: int | None = None
    """If the start is too loud, this much less gain would let the session go on."""
    weekly_dose: float = 0
    sounding: Sounding | None = None
    busy: bool = False
    """This says whether more sound will follow by itself."""
    problem: str = ""

    @property
    def session(self) -> Session:
        return self.stored.session

    @property
    def between_goals(self) -> bool:
        """Say whether this session is over, and the next goal's is about to take its place."""
        return self.stage is Stage.DONE and goes_on_by_itself(self.session) and not self.problem

    @property
    def later_goal(self) -> bool:
        return bool((visit := self.session.setup.visit) and visit.place)

    @property
    def before_later_goal(self) -> bool:
        """Say whether an earlier goal is over, and the patient has yet to begin this one."""
        waiting = self.stage in (Stage.BREAK, Stage.PAUSED)
        return waiting and self.later_goal and not self.session.logged(ev.LevelSet)

    @property
    def may_drop_goal(self) -> bool:
        """Say whether ending the visit now would drop this goal too, as it has no answer."""
        return (
            self.later_goal
            and self.session.state is State.OPEN
            and not self.session.answered_trials
        )

    @property
    def may_answer(self) -> bool:
        return self.stage is Stage.PAIRS and self.session.heard

    @property
    def may_undo(self) -> bool:
        return self.stage in (Stage.PAIRS, Stage.PAUSED) and self.session.may_undo

    @property
    def may_accept_level(self) -> bool:
        return self.stage is Stage.LEVEL and self.level_heard
