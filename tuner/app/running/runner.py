"""The runner offers the actions of a session, for the windows and the commands alike.

Each action blocks until its sounds are over, and falls silent when its ``stop`` is set. One that
does not apply at that moment does nothing.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Self

from tuner.app.planning import SessionPlan
from tuner.app.running.playlists import LevelPlaylist, LevelSearch, StartPlaylist, TrialPlaylist
from tuner.app.running.sitting import Sitting
from tuner.app.running.view import SessionView, Stage
from tuner.app.station.audio_output import AudioOutput
from tuner.app.station.settings import Station
from tuner.audio.playback.player import Player
from tuner.audio.playback.route import Destination
from tuner.errors import InputError, TunerError
from tuner.learning.answers import Answer
from tuner.learning.learner import MODEL_VERSION
from tuner.learning.search import Search
from tuner.session import events as ev
from tuner.session import protocol
from tuner.session.limits import changes, too_loud
from tuner.session.setup import Setup
from tuner.session.state import Session, State
from tuner.session.verdict import Ending
from tuner.session.visits import next_goal
from tuner.storage.patient import Patient
from tuner.storage.store import Store, StoredSession
from tuner.validation import revised

_TOO_LOUD_STEPS = -2
_NO_NEXT = "The next goal could not be prepared"
_START_TOO_LOUD = (
    "The starting fit is too loud for this patient. Ask them: go on softer if that is offered, "
    "or reverse the press if it was a mistake"
)


class Runner:
    def __init__(self, store: Store, stored: StoredSession, audio_output: AudioOutput) -> None:
        self._store, self._audio_output = store, audio_output
        self.observer: Callable[[SessionView], None] = lambda view: None
        """This is called with each new view, on the thread of the action."""
        self._sitting = Sitting(store, stored, audio_output, lambda view: self.observer(view))
        self._trial = TrialPlaylist(self._sitting)
        self._level_search: LevelSearch | None = None
        self._introduced = False
        self._sitting.amend(softer_db=self._softer_db())

    @classmethod
    def start(
        cls,
        store: Store,
        patient: Patient,
        setup: Setup,
        player: Player,
        station: Path | None = None,
    ) -> Self:
        """Start a session. Store nothing unless it can be heard.

        ``station`` is the folder of the station's settings, if it is not the store's.
        """
        audio_output = AudioOutput(player, station or store.folder)
        plans = SessionPlan.of_each_goal(store, patient, setup, audio_output)
        for later in plans[1:]:
            later.require_possible()
        return cls(store, plans[0].begin(store), audio_output)

    @classmethod
    def reopen(
        cls, store: Store, session_id: str, player: Player, station: Path | None = None
    ) -> Self:
        """Reopen this session's visit where it stopped, which may be between two goals."""
        stored_sessions = store.visit(session_id)
        audio_output = AudioOutput(player, station or store.folder)
        last = stored_sessions[-1].session
        if last.state is State.OPEN:
            return cls(store, stored_sessions[-1], audio_output)
        if not last.goals_left:
            raise InputError(f"The session is {last.state}: start a new one")
        setup = next_goal.next_setup(
            [each.session for each in stored_sessions], stored_sessions[0].id
        )
        ceiling_db_spl = Station.load(audio_output.folder).ceiling_db_spl
        setup = changes.with_ceiling_now(setup, last, ceiling_db_spl)
        plan = SessionPlan.of(store, store.patient_of(session_id), setup, audio_output)
        plan.require_possible()
        return cls(store, plan.begin(store), audio_output)

    def next_goal(self) -> Self | None:
        """After a result, give the runner of the goal that follows, which opens with a rest."""
        if not self.view.between_goals:
            return None
        try:
            player, station = self._audio_output.player, self._audio_output.folder
            following = self.reopen(self._store, self.view.stored.id, player, station)
        except Exception as error:
            self._sitting.show(problem=str(error) if isinstance(error, TunerError) else _NO_NEXT)
            raise
        if self._introduced:
            following._introduced = True
            following._sitting.amend(stage=Stage.BREAK)
        return following

    @property
    def view(self) -> SessionView:
        return self._sitting.view

    @property
    def session(self) -> Session:
        return self.view.session

    @property
    def level_set_on(self) -> Destination | None:
        """Give the output on which this runner set the session's latest level, if it did."""
        presenter = self._sitting.presenter
        return presenter.connection.destination if presenter and self._sitting.level else None

    def go_on(self, stop: Event) -> None:
        """Begin, or end a pause. The level is set anew after reopening, and on each new output."""
        if self.view.stage not in (Stage.PAUSED, Stage.INTRODUCTION, Stage.BREAK):
            return
        with self._acting():
            connection = self._sitting.connect()
            self._sitting.check().require_dose_left()
            self._introduced |= self.view.stage is Stage.INTRODUCTION
            if not self._introduced:
                self._sitting.show(stage=Stage.INTRODUCTION, problem="")
            elif self.view.stage is Stage.PAUSED and self.view.before_later_goal:
                self._sitting.show(stage=Stage.BREAK, problem="")
            elif self._sitting.level and self.session.start_heard:
                self._advance(stop)
            elif not connection.calibration:
                self._level_search = search = LevelSearch(self._sitting.stimuli, self.session.setup)
                self._sitting.show(
                    stage=Stage.LEVEL, level_dbfs=None, level_heard=False, problem=""
                )
                while self._try_level(+1, stop) and not search.at_highest:
                    pass
            elif changes.start_too_loud(self.session, self._search):
                self._begin(stop)
            else:
                self._sitting.show(stage=Stage.LEVEL, level_heard=False, problem="")
                self._try_level(0, stop)

    def change_level(self, steps: int, stop: Event) -> None:
        """Play the start again. Only a level that is found by ear can be changed."""
        if self.view.stage is Stage.LEVEL:
            with self._acting():
                self._try_level(steps, stop)

    def accept_level(self, stop: Event) -> None:
        if self.view.may_accept_level:
            with self._acting():
                self._begin(stop)

    def go_on_softer(self, stop: Event) -> None:
        """Take gain off a start that is too loud, and let the patient hear it."""
        if self.view.stage is Stage.PAUSED:
            with self._acting():
                safeguards = self._sitting.follow_limit()
                if cut_db := self._softer_db():
                    self._sitting.revise(too_loud.softer_start(self.session, cut_db), safeguards)
            self.go_on(stop)

    def listen(self, option: int, stop: Event) -> None:
        """Play one option, then any that has yet to be heard."""
        if self.view.stage is Stage.PAIRS:
            with self._acting():
                self._play(option, stop)

    def switch(self, option: int) -> bool:
        """Switch a pair that is playing, and say whether there was one. Any thread may call it."""
        presenter = self._sitting.presenter
        return bool(self.view.stage is Stage.PAIRS and presenter and presenter.switch(option))

    def answer(self, turn: int, answer: Answer, stop: Event) -> None:
        trial = self.session.pending
        if trial and self.view.may_answer and turn == self.view.turn:
            with self._acting():
                response_s = self._trial.response_s
                self._sitting.commit(
                    protocol.answered(self.session, self._search, trial, answer, response_s)
                )
                self._advance(stop)

    def undo(self, turn: int, stop: Event) -> None:
        """Take back the last answer. A paused session stays paused, and plays nothing."""
        if self.view.may_undo and turn == self.view.turn:
            with self._acting():
                self._sitting.commit(protocol.undone(self.session, self._search))
                if self.view.stage is Stage.PAIRS:
                    self._advance(stop)
                else:
                    self._sitting.begin_turn()

    def too_loud(self, stop: Event) -> None:
        """Rule out the sound. The next pair waits until the patient asks for it."""
        if self.view.stage is Stage.LEVEL and not self.session.calibrated:
            self.change_level(_TOO_LOUD_STEPS, stop)
        elif self.view.stage is not Stage.DONE:
            with self._acting():
                was_too_loud = changes.start_too_loud(self.session, self._search)
                if press := too_loud.press(self.session, self._sitting.stimuli.forecast):
                    estimate = self._search.after(self.session.answers, press.limits).estimate
                    self._sitting.change_limit(revised(press, estimate=estimate))
                    self._sitting.follow_limit()
                    if not was_too_loud and changes.start_too_loud(self.session, self._search):
                        raise TunerError(_START_TOO_LOUD)
                    protocol.require_room(self.session, self._search)
                    if self.view.stage is Stage.PAIRS:
                        self._present()

    def reverse_too_loud(self, press: ev.TooLoud) -> None:
        """Take back this press, if it is still the latest, and pause."""
        session = self.session
        if self.view.stage is not Stage.DONE and session.limit_history.presses[-1:] == (press,):
            with self._acting():
                # A level that was found by ear under the lower limit does not cover the higher.
                if not session.calibrated and press not in session.since(ev.LevelSet):
                    self._sitting.level = None
                self._sitting.change_limit(changes.reversal(session, self._search))
                safeguards = self._sitting.follow_limit()
                then = Session.replay(session.events[: session.events.index(press)])
                if (start := then.setup.compared.start) != self.session.setup.compared.start:
                    within = safeguards.fitting_range(then.setup.compared.worn)
                    self._sitting.revise(within.brought_in(start), safeguards)
                self._sitting.show(stage=Stage.PAUSED, problem="")

    def pause(self) -> None:
        if self.view.stage is not Stage.DONE:
            self._sitting.close_stream()
            self._sitting.show(stage=Stage.PAUSED)

    def finish(self, stop: Event) -> None:
        """Go straight to the blind check; or, once that has begun, end without the rest of it."""
        if self.view.stage is not Stage.DONE:
            with self._acting():
                self._sitting.follow_limit()
                self._sitting.take(protocol.move_on(self.session, self._search, Ending.AUDIOLOGIST))
                if self.view.stage is Stage.PAIRS:
                    self._advance(stop)
            if self.view.stage is not Stage.INTRODUCTION:
                self.go_on(stop)

    def ask_for_more(self, stop: Event) -> None:
        """Add some pairs to those that the model wants, until the blind check has an answer."""
        if self.session.may_extend:
            with self._acting():
                self._sitting.commit(ev.Extended(pairs=protocol.EXTRA_PAIRS))
                if self.view.stage is Stage.PAIRS:
                    self._advance(stop)

    def end_visit(self) -> None:
        """Drop the later goals, and this one too if it follows another and has no answer."""
        if self.view.may_drop_goal:
            with self._acting():
                self._sitting.commit(ev.Abandoned())
                self._sitting.amend(stage=Stage.DONE, problem="")
        elif self.session.goals_left:
            with self._acting():
                self._sitting.commit(ev.VisitEnded())

    def note_unblinded(self) -> None:
        if self.view.stage is not Stage.DONE and not self.session.logged(ev.Unblinded):
            with self._acting():
                self._sitting.commit(ev.Unblinded())

    @contextmanager
    def _acting(self) -> Iterator[None]:
        """Run an action. A failure pauses the session, so no answer is taken until it is fixed."""
        self._sitting.amend(busy=True)
        try:
            yield
        except Exception as error:
            problem = str(error) if isinstance(error, TunerError) else ""
            self._sitting.amend(stage=Stage.PAUSED, problem=problem)
            raise
        finally:
            if self.view.stage not in (Stage.LEVEL, Stage.PAIRS):
                self._sitting.close_stream()
            self._sitting.show(busy=False, sounding=None, softer_db=self._softer_db())

    @property
    def _search(self) -> Search:
        return self._sitting.search

    def _softer_db(self) -> int | None:
        if self.session.state is State.OPEN and changes.start_too_loud(self.session, self._search):
            return too_loud.softer_by_db(self.session, self._sitting.stimuli.forecast)
        return None

    def _try_level(self, steps: int, stop: Event) -> bool:
        """Play the start, perhaps some steps from the last level. Say whether it was heard."""
        presenter, search = self._sitting.presenter, self._level_search
        assert presenter
        if search is None:
            start = StartPlaylist(self._sitting)
            heard = presenter.present(start, 0, stop)
            self._sitting.show(level_heard=heard or self.view.level_heard)
            return heard
        highest_dbfs = self._sitting.highest_level_dbfs(self._sitting.check())
        passage = search.step(steps, self.session.limits, highest_dbfs)
        self._sitting.show(level_dbfs=search.level_dbfs, level_heard=search.level_dbfs is not None)
        heard = presenter.present(LevelPlaylist(self._sitting, passage), 0, stop)
        if heard:
            search.note_heard()
            self._sitting.show(level_dbfs=search.level_dbfs, level_heard=True)
        return heard and not stop.is_set()

    def _begin(self, stop: Event) -> None:
        """Set the level, from the calibration or as it was found by ear, and go on to the pairs."""
        assert self._sitting.presenter
        connection, limits = self._sitting.presenter.connection, self.session.limits
        if connection.calibration:
            output = connection.calibration.output(limits)
        else:
            assert self._level_search
            assert self.view.level_dbfs is not None
            output = self._level_search.output(self.view.level_dbfs, limits)
        level = ev.LevelSet(
            output_name=connection.output_name,
            output=output,
            calibration=connection.calibration,
            level_dbfs=self.view.level_dbfs,
            model_version=MODEL_VERSION,
        )
        self._sitting.commit(level)
        self._sitting.level = level
        self._advance(stop)

    def _advance(self, stop: Event) -> None:
        self._present()
        if self.view.stage is Stage.PAIRS:
            self._play(0, stop)

    def _present(self) -> None:
        self._sitting.follow_limit()
        self._sitting.take_next()

    def _play(self, option: int, stop: Event) -> None:
        presenter, turn = self._sitting.presenter, self.view.turn
        assert presenter
        presenter.present(self._trial, option, stop)
        if self.view.turn != turn:  # The limit has just fallen, and the trial was dropped.
            self._advance(stop)
