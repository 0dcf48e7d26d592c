"""The buttons that play a finished session's start, result and adjustment to the patient."""

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tuner.app.running.tryout import Playing, Tried, Tryout
from tuner.gui.common import dialogs
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Label, column, row
from tuner.hearing.dsp.output_stage import NOTICEABLE_LIMITING_DB
from tuner.reports import status
from tuner.session.events import TooLoud, Variant
from tuner.storage.store import StoredSession

_LABELS = {Tried.START: "Starting fit", Tried.RESULT: "Result", Tried.ADJUSTMENT: "Adjusted"}
_IDLE = "For the patient’s ears: it plays at the session’s level."
_SOFT = "Playing softly: the level found by ear no longer holds."


class ListeningBar(QWidget):
    changed = Signal(StoredSession)
    """This signal carries the session after a sound has ended, or after its limit has changed."""

    _session_id: str
    _tryout: Tryout

    def __init__(self, controller: SessionController, adjustment: Callable[[], Variant]) -> None:
        super().__init__()
        self._controller, self._adjustment = controller, adjustment
        self._tried: Tried | None = None
        """This is what is playing, or is about to."""
        self._job: object = None
        self._presses: list[TooLoud] = []
        self._idle = _IDLE
        self.play = {
            tried: Button(f"▶ {label}", partial(self._listen, tried), "play")
            for tried, label in _LABELS.items()
        }
        self.too_loud = Button("Too loud", self._press_too_loud)
        self.reverse = Button("Reverse it…", self._reverse)
        self.stop = Button("Stop", controller.silence, "stop")
        self.status = Label(role="caption", wrap=True)
        for tried, button in self.play.items():
            button.setAccessibleName(f"Play: {_LABELS[tried]}")
        heading = row(
            Label("Try it", "heading"), None, self.reverse, self.too_loud, self.stop, spacing=4
        )
        self.setLayout(column(heading, row(*self.play.values(), spacing=4), self.status, spacing=4))
        controller.silenced.connect(self._fall_silent)

    def begin(self, stored: StoredSession) -> None:
        self._session_id, self._tried = stored.id, None

    def show_record(self, stored: StoredSession) -> None:
        self._presses = stored.session.presses_after_result
        self._idle = status.last_press(stored.session) if self._presses else _IDLE
        self.reverse.setVisible(bool(self._presses))
        if self._tried is None:
            self._fall_silent()

    def play_again(self) -> None:
        """Take up a running sound where it is, with the adjustment as it is now."""
        if self._tried is not None:
            self._start(self._tried, after=self._tryout)

    def _listen(self, tried: Tried) -> None:
        if self._tried is not None and self._tryout.switch(tried):
            self._mark(tried)
        else:
            self._start(tried)

    def _start(self, tried: Tried, after: Tryout | None = None) -> None:
        """Each sound has a new tryout, because the level found by ear may have lapsed since."""
        self._tryout = tryout = self._controller.tryout(self._session_id)
        adjustment, post = self._adjustment(), self._controller.post

        def job(stop: Event) -> None:
            place = after.place_frames if after else 0
            try:
                tryout.play(
                    tried, adjustment, stop, lambda now: post(partial(show, now, stop)), place
                )
            finally:
                post(partial(end, tryout.stored))

        def end(stored: StoredSession) -> None:
            if self._job is job:
                self._fall_silent()
                self.changed.emit(stored)

        def show(playing: Playing, stop: Event) -> None:
            if not stop.is_set():
                self._mark(playing.tried)
                self.status.setText(self._described(playing))

        self._job = job
        self._mark(tried)
        self._controller.work(job)

    @staticmethod
    def _described(playing: Playing) -> str:
        limited_db = max(reading.limited_db for reading in playing.sound.readings.values())
        text = _SOFT if playing.soft else "Playing at the session’s level."
        if limited_db >= NOTICEABLE_LIMITING_DB:
            text += f" The limit takes up to {limited_db:.0f} dB off."
        return text

    def _mark(self, tried: Tried | None) -> None:
        self._tried = tried
        for each, button in self.play.items():
            button.setChecked(each is tried)

    def _fall_silent(self) -> None:
        self._mark(None)
        self.status.setText(self._idle)

    def _press_too_loud(self) -> None:
        tryout = self._controller.tryout(self._session_id)
        self._controller.silence()
        self._controller.work(lambda _: tryout.too_loud(), self.changed.emit)

    def _reverse(self) -> None:
        tryout, press = self._controller.tryout(self._session_id), self._presses[-1]
        self._controller.silence()
        text = "Do this only if it was pressed by mistake. The limit goes back to what it was."
        if dialogs.confirm(self, "Reverse “Too loud”?", text, "Reverse", role="stop"):
            self._controller.work(lambda _: tryout.reverse_too_loud(press), self.changed.emit)
