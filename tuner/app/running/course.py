"""The course takes the protocol's steps, and shows each as a stage of the session."""

from tuner.app.running import guard
from tuner.app.running.journal import Journal
from tuner.app.running.view import Stage
from tuner.errors import TunerError
from tuner.learning.search import Search
from tuner.session import events as ev
from tuner.session import protocol

_HALF_DOSE = "The patient has had half of a week’s safe dose of sound. Finish, or go on briefly"


class Course:
    def __init__(self, journal: Journal, search: Search) -> None:
        self._journal = journal
        self.search = search

    def take_next(self) -> None:
        guard.require_room(self._journal.session, self.search)
        step = protocol.next_step(self._journal.session, self.search)
        self.take(step)
        if isinstance(step, ev.CheckBegan):
            self.take_next()

    def take(self, step: protocol.Step) -> None:
        journal = self._journal
        journal.commit(step)
        match step:
            case ev.Presented():
                self.begin_turn()
                journal.show(stage=Stage.PAIRS, problem="")
            case ev.Rested(reason="time"):
                journal.show(stage=Stage.BREAK, turn=journal.view.turn + 1)
            case ev.Rested():
                raise TunerError(_HALF_DOSE)
            case ev.Finished():
                journal.show(stage=Stage.DONE, problem="")

    def change_limit(self, event: ev.TooLoud | ev.TooLoudReversed | ev.LimitLowered) -> None:
        self._journal.commit(event)
        self.begin_turn()

    def begin_turn(self) -> None:
        """Bring the plots up to date, and refuse any press that was meant for the turn before."""
        favourites = protocol.search_state(self._journal.session, self.search).favourites
        self._journal.amend(turn=self._journal.view.turn + 1, favourites=favourites)
