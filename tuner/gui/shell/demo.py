"""A tour of one visit, with a simulated listener in the patient's chair."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from PySide6.QtCore import QObject, QTimer

from tuner.app.library.catalogue import bundled_goals
from tuner.app.running.runner import Runner
from tuner.app.running.view import SessionView
from tuner.audio.playback.mix import Mix
from tuner.audio.playback.player import Playback, Player, SilentPlayer
from tuner.audio.playback.portaudio import DevicePlayer
from tuner.audio.playback.route import Destination, Route
from tuner.errors import AudioError
from tuner.gui.common.widgets import Button, Label
from tuner.gui.pages.appointment import Step
from tuner.gui.shell.error_handler import error_handler
from tuner.gui.shell.main_window import MainWindow
from tuner.hearing.audiology.coupling import Coupling
from tuner.simulation.demo_clinic import open_demo_clinic
from tuner.simulation.patients import SimulatedPatient, coupled
from tuner.storage.store import Store

_SEED = 604
"""This listener was picked to show an ordinary visit, so their result is no evidence.

They confirm more bass and less treble, as their complaint suggests, and both blind checks run.
The manual's pictures use a calibrated output, on which the same listener meets other pairs.
"""
GOALS = ("sharp", "restaurant")
CLIP_S = 0.25
_STEP_MS = 2000
_THINKING_MS = 80


def demo_patient(clip_s: float | None) -> SimulatedPatient:
    goals = [bundled_goals()[name] for name in GOALS]
    return SimulatedPatient.on_visit("two-type", _SEED, goals, clip_s, coupled(Coupling.VENTED))


class AnyPlayer:
    """A player that uses the audio device if there is one, and is silent otherwise."""

    worn = False

    def __init__(self) -> None:
        self._player: Player = SilentPlayer(real_time=True)

    def outputs(self) -> list[str]:
        return self._player.outputs()

    def connect(self, wanted: str | None) -> str:
        self.abort()
        device = DevicePlayer()
        try:
            name = device.connect(wanted)
        except AudioError:
            self._player = SilentPlayer(real_time=True)
            return self._player.connect(wanted)
        self._player = device
        return name

    def route(self) -> Route | None:
        return self._player.route()

    def destination(self) -> Destination:
        return self._player.destination()

    def play(self, mix: Mix, stop: Event, progress: Callable[[], None]) -> Playback:
        return self._player.play(mix, stop, progress)

    def abort(self) -> None:
        self._player.abort()

    def rest(self, seconds: float, stop: Event) -> None:
        self._player.rest(seconds / 3, stop)


class Demo(QObject):
    """Runs the tour. Stop halts it as it does any session, and a Listen button resumes it."""

    def __init__(self, window: MainWindow, store: Store, step_ms: int = _STEP_MS) -> None:
        super().__init__(window)
        self._window = window
        self._step_ms = step_ms
        self._patient = demo_patient(CLIP_S)
        self._next: Callable[[], None] = self._turn_page
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(lambda: self._next())
        window.setWindowTitle("Tuner demo: a simulated listener, with the sounds cut short")
        self.leave = Button("Leave demo", window.close)
        window.menu.addWidget(Label("This is the demo. Nothing here is kept.", "badge", wrap=True))
        window.menu.addWidget(self.leave)
        window.open_patient(self._patient.enrol(store), Step.AUDIOGRAM)
        window.patient.side_by_side.setChecked(True)
        window.controller.changed.connect(self._react)
        window.controller.silenced.connect(self._timer.stop)
        window.closed.connect(self._timer.stop)
        self._later(2 * step_ms, self._turn_page)

    def _later(self, delay_ms: int, action: Callable[[], None]) -> None:
        self._next = action
        self._timer.start(delay_ms)

    def _turn_page(self) -> None:
        page = self._window.patient
        if not page.isVisible():
            self._later(self._step_ms, self._turn_page)
        elif page.step < Step.GOAL:
            page.go_to(Step.FIT if page.step is Step.AUDIOGRAM else Step.GOAL)
            self._later(self._step_ms, self._turn_page)
        elif page.step is Step.GOAL:
            page.goal.toggles.choose(dict.fromkeys(GOALS))
            self._later(2 * self._step_ms, self._start)

    def _start(self) -> None:
        if (page := self._window.patient).goal.isVisible():
            page.start(self._patient.setup)

    def _react(self, view: SessionView) -> None:
        controller = self._window.controller
        action = self._patient.reaction(view) if view.session.setup.simulated else None
        if action is Runner.go_on:
            self._later(self._step_ms, controller.ready)
        elif action:
            self._later(_THINKING_MS, partial(controller.respond, action))
        else:
            self._timer.stop()


class DemoOffer(QObject):
    """Shows the demo in place of the clinic's window, when the welcome asks for it.

    This demo has a scratch store and no output, since someone may be wearing the earphones.
    Only one of the two windows is ever shown, so that Escape and Stop cannot reach the wrong one.
    """

    def __init__(self, clinic: MainWindow) -> None:
        super().__init__(clinic)
        self._clinic = clinic
        self._held = ExitStack()
        self.window: MainWindow | None = None
        clinic.patients.welcome.demo_asked.connect(self._begin)

    def _begin(self) -> None:
        with ExitStack() as held:
            scratch = Path(held.enter_context(TemporaryDirectory()))
            store = held.enter_context(open_demo_clinic(scratch))
            self.window = window = MainWindow(store, SilentPlayer(real_time=True))
            held.callback(window.deleteLater)
            held.callback(window.hide)  # Its pages read the store as they are hidden.
            held.enter_context(error_handler(window, scratch))
            Demo(window, store)
            self._held = held.pop_all()
        window.closed.connect(self._end)
        window.setGeometry(self._clinic.geometry())
        window.setWindowState(self._clinic.windowState())
        window.show()
        self._clinic.hide()

    def _end(self) -> None:
        self._clinic.show()
        self.window = None
        self._held.close()
