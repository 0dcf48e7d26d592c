"""Connects the windows to the runner, which works on another thread."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Event

from PySide6.QtCore import Signal

from tuner.app.running.runner import Runner
from tuner.app.running.tryout import Tryout
from tuner.app.running.view import SessionView, Stage
from tuner.app.station.audio_output import AudioOutput
from tuner.audio.playback.player import Player
from tuner.audio.processors.pool import POOL
from tuner.gui.common.background import Background
from tuner.learning.answers import Answer
from tuner.session.setup import Setup
from tuner.storage.patient import Patient
from tuner.storage.store import Store


class SessionController(Background):
    """Calls the runner without waiting. Outcomes arrive as ``changed`` or ``failed``."""

    changed = Signal(SessionView)
    silenced = Signal()
    patient_saved = Signal(Patient)
    """This signal carries a patient whose record was changed from one of their results."""

    def __init__(self, store: Store, player: Player) -> None:
        super().__init__()
        self.view: SessionView | None = None
        self.side_by_side = False
        self._store = store
        self._player = player
        self.audio_output = AudioOutput(player, store.folder)
        self._runner: Runner | None = None
        self._spent_turn: int | None = None
        self._said_ready = False
        self._opening: object = None

    @property
    def running(self) -> bool:
        """Say whether the patient is in the middle of listening."""
        return self.view is not None and self.view.stage not in (Stage.PAUSED, Stage.DONE)

    def set_side_by_side(self, chosen: bool) -> None:
        """Note whether the patient will see the plots. It is logged when the session next runs."""
        self.side_by_side = chosen

    def start(self, patient: Patient, setup: Setup) -> None:
        self._open(lambda: Runner.start(self._store, patient, setup, self._player))
        self.go_on()

    def reopen(self, session_id: str) -> None:
        """Reopen a session paused, because the patient may not be wearing the earphones yet."""
        self._open(lambda: Runner.reopen(self._store, session_id, self._player))

    def tryout(self, session_id: str) -> Tryout:
        """Give a finished session's tryout, with its level if that was set in this run."""
        runner = self._runner
        level_set_on = (
            runner.level_set_on if runner and runner.view.stored.id == session_id else None
        )
        return Tryout(self._store, session_id, self.audio_output, level_set_on)

    def act(self, action: Callable[[Runner, Event], None]) -> None:
        def job(stop: Event) -> None:
            if runner := self._runner:
                action(runner, stop)
                if following := runner.next_goal():
                    self._runner, following.observer = following, runner.observer
                    following.observer(following.view)

        self.work(job)

    def respond(self, action: Callable[[Runner, Event], None]) -> None:
        """Pass on the patient's response, once in each turn.

        A second press before the screen changes would silence the next pair.
        """
        if self.view and self._spent_turn != self.view.turn:
            self._spent_turn = self.view.turn
            self.act(action)

    def ready(self) -> None:
        """Pass on that the patient is ready, once after each introduction or rest."""
        if self.view and not self.view.between_goals and not self._said_ready:
            self._said_ready = True
            self.go_on()

    def go_on(self) -> None:
        self._note_unblinded()
        self.act(Runner.go_on)

    def go_on_softer(self) -> None:
        self._note_unblinded()
        self.act(Runner.go_on_softer)

    def pause(self) -> None:
        self._cut_off()
        self.act(lambda runner, _: runner.pause())

    def finish(self) -> None:
        """Finish the goal on the screen. A second press must not finish the one that follows."""
        if self.view and not self.view.before_later_goal:
            self._note_unblinded()
            self._act_on_shown(Runner.finish)

    def end_visit(self) -> None:
        self.act(lambda runner, _: runner.end_visit())

    def too_loud(self) -> None:
        self._cut_off()
        self.act(Runner.too_loud)

    def change_level(self, steps: int) -> None:
        self.act(lambda runner, stop: runner.change_level(steps, stop))

    def accept_level(self) -> None:
        self.respond(Runner.accept_level)

    def listen(self, option: int) -> None:
        """Switch to an option at once, or start it if nothing is playing."""
        playing = self._runner
        if not (playing and playing.switch(option)):
            self.act(lambda runner, stop: runner.listen(option, stop))

    def answer(self, answer: Answer) -> None:
        if view := self.view:
            self.respond(lambda runner, stop: runner.answer(view.turn, answer, stop))

    def undo(self) -> None:
        if (view := self.view) and view.may_undo:
            self.respond(lambda runner, stop: runner.undo(view.turn, stop))

    def silence(self) -> None:
        self._cut_off()
        self.silenced.emit()

    def close(self) -> None:
        self._cut_off()
        super().close()
        POOL.close()

    def forget(self) -> None:
        """Let go of the session, whose record has been changed or deleted."""
        self._open(None)

    def _cut_off(self) -> None:
        """Stop the jobs and abort the stream. A new job alone would let the buffer play out.

        Those jobs wait no longer for a processor, which may have hung.
        """
        super().silence()
        self._player.abort()
        if not self._closed:
            POOL.begin_stop()
            self.work(lambda _: POOL.end_stop())

    def _note_unblinded(self) -> None:
        if self.side_by_side:
            self._act_on_shown(lambda runner, _: runner.note_unblinded())

    def _act_on_shown(self, action: Callable[[Runner, Event], None]) -> None:
        """Act, unless the next goal has by then taken the place of the one on the screen."""
        shown = self.view

        def if_still_shown(runner: Runner, stop: Event) -> None:
            if shown is None or shown.stored.id == runner.view.stored.id:
                action(runner, stop)

        self.act(if_still_shown)

    def _open(self, make: Callable[[], Runner] | None) -> None:
        def job(_: Event) -> None:
            self._runner = None
            self._player.abort()
            if make:
                self._runner = runner = make()
                runner.observer = lambda view: self.post(partial(show, view))
                runner.observer(runner.view)

        def show(view: SessionView) -> None:
            """Show the view, unless another session was opened while it was on its way."""
            if self._opening is job:
                self._receive(view)

        self.view, self._opening, self._spent_turn = None, job, None
        self.work(job)

    def _receive(self, view: SessionView) -> None:
        if view.between_goals:
            view = replace(view, stage=Stage.BREAK, busy=True)
        if self.view is None or self.view.stage is not view.stage:
            self._spent_turn, self._said_ready = None, False
        self.view = view
        self.changed.emit(view)
