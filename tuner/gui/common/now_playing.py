"""Says what is sounding outside a session, beside the button that stops it."""

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtWidgets import QWidget

from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Notice, row


class NowPlaying(QWidget):
    def __init__(self, controller: SessionController) -> None:
        super().__init__()
        self._controller = controller
        self.sign = Notice("playing")
        self.sign.setWordWrap(False)
        self.stop = Button("Stop", controller.silence, "stop")
        self.setLayout(row(self.sign, self.stop, spacing=6))

    def play(self, job: Callable[[Event], object], words: str = "Playing") -> None:
        """Run a job that plays a sound, and show these words for as long as it runs."""

        def signed(stop: Event) -> None:
            self._controller.post(partial(self.sign.say, words))
            try:
                job(stop)
            finally:
                self._controller.post(partial(self.sign.say, ""))

        self._controller.work(signed)
