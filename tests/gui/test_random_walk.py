"""A seeded user who presses anything. WALK_ACTIONS and WALK_SEED make a longer or another walk."""

import os
import random
from collections import Counter
from threading import Event

import pytest
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from tests.app.helpers import calibrate, hear, hearing
from tests.gui.driving import gives_the_check_away
from tests.gui.held_player import HeldPlayer
from tests.reports.visits import RESULTS, stored_visit
from tuner.app.history import visit_now
from tuner.app.kinds import description_of
from tuner.app.library.catalogue import example_recordings
from tuner.app.station.settings import Station
from tuner.audio.playback.player import Playback
from tuner.gui.pages.appointment import Step
from tuner.gui.plots.plot import AudiogramChart
from tuner.session import events as ev
from tuner.simulation.patients import HEARING
from tuner.storage.store import Store

ACTIONS = int(os.environ.get("WALK_ACTIONS", "300"))
SEED = int(os.environ.get("WALK_SEED", "0"))
BETWEEN_AUDITS, AFTER_WELCOME = 30, 15
CONTROLS = (
    QAbstractButton,
    QLineEdit,
    QPlainTextEdit,
    QComboBox,
    QAbstractSpinBox,
    QAbstractItemView,
    QTabBar,
    AudiogramChart,
)
TEXTS = ("P-1", "P-2", "<b>=1+1", "", "30", "45", "95", "NR", "999")
LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


class BriefPlayer(HeldPlayer):
    """Each sound lasts for a few of the walk's actions, and now and then drops out."""

    def __init__(self):
        super().__init__()
        self.whole, self._rng = 0, random.Random(SEED)

    def play(self, mix, stop, progress):
        self.connect(None)
        if stop.wait(0.012):
            return Playback.STOPPED
        if self._rng.random() < 0.03:
            return Playback.DROPOUT
        hear(mix)
        self.whole += 1
        return Playback.COMPLETE


def name_of(control):
    """A name that outlasts a relaunch, and says where it is. A table's cells share one name."""
    if isinstance(control.parent(), QAbstractSpinBox):
        control = control.parent()
    owner = control.parent()
    while type(owner).__module__.startswith(("PySide6", "tuner.gui.common")) and owner.parent():
        owner = owner.parent()
    text = control.text() if isinstance(control, QAbstractButton) else ""
    words = control.accessibleName() or text or type(control).__name__
    is_cell = isinstance(control, QLineEdit) and " hz" in words.lower()
    return f"{type(owner).__name__}: {'a cell' if is_cell else words}"


def leaks(app):
    listen = app.page.listen
    checking = app.view and app.view.session.checking and listen.isVisible()
    return bool(checking and gives_the_check_away(listen))


class Walk:
    def __init__(self, launch, player):
        self._launch, self._rng = launch, random.Random(SEED)
        self.player, self.app = player, launch(player)
        self.leaks = 0
        self._left, self._depth, self._loop = 0, 0, QEventLoop()
        self.seen, self.used = set(), set()

    def take(self, actions):
        """From timers, since an action may open a dialog, and return only once that is closed."""
        self._left = actions
        self._step_until(lambda: True)
        # A job that is still on its way may open one too.
        drained = Event()
        self.app.window.controller.work(lambda _: None, lambda _: drained.set())
        self._step_until(drained.is_set)

    def _step_until(self, done):
        self._done = done
        QTimer.singleShot(0, self._step)
        self._loop.exec()

    def relaunch(self):
        self.app.window.close()
        self.app = self._launch(self.player)

    def leave_welcome(self):
        """The welcome goes with the first patient, so each way out of it is taken before that."""
        welcome = self.app.window.patients.welcome
        self.used.update(map(name_of, (welcome.demo, welcome.calibrate)))
        self.app.click(welcome.calibrate)
        self.app.click(self.app.window.tabs[self.app.window.patients])
        self.app.click(welcome.demo)
        self.take(AFTER_WELCOME)
        if demo := self.app.demo.window:
            demo.close()

    def begin_session(self, code, goals, calibrated):
        """Left to chance, few walks would get this far."""
        store = self.app.store
        calibrate(store, "test output") if calibrated else Station().save(store.folder)
        self.app.window.research.setChecked(True)
        self.app.open_goals(store.add_patient(code, HEARING))
        self.app.queue(*goals)
        self.app.click(self.app.page.next)
        self.app.until(lambda: self.app.window.controller.running or self.app.window.notice.text())

    def answer_first_pair(self):
        """On a busy machine, a whole walk might otherwise pass without a pair."""
        self.player.fault = ""
        self.app.accept_level()
        self.app.answer(0)

    def open_severe_loss(self, code):
        """The remedies for too little headroom are offered only to such a patient."""
        calibrate(self.app.store, "test output")
        self.app.window.research.setChecked(True)
        self.app.open_goals(self.app.store.add_patient(code, hearing("N6")))
        self.app.drain()

    def open_result(self, code):
        """Few walks would confirm a result either, so this visit has two, and a goal to come."""
        self.app.window.controller.forget()
        self.app.drain()
        self.app.booth.hide()
        results = {name: RESULTS[name] for name in ("balance", "quiet")}
        *_, last = stored_visit(self.app.store, HeldPlayer(), results, ["music"], code)
        self.app.window.open_patient(self.app.store.patient(code))
        self.app.page.show_result(last.id)

    def go_where_least_is_tried(self):
        """Of the pages and the steps before listening, go to the one with most unused controls."""
        window = self.app.window
        pages = [
            window.tabs[window.patients],
            window.tabs[window.population],
            window.tabs[window.library],
            window.tabs[window.station],
        ]
        steps = [[window.tabs[window.patient], tab] for tab in self.app.page.tabs[: Step.LISTEN]]

        def untried_after(route):
            for button in route:
                if button.isVisible():
                    button.click()
            return len(set(map(name_of, self._controls([window]))) - self.used)

        untried_after(max([*([each] for each in pages), *steps], key=untried_after))

    def _step(self):
        above = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if self._left <= 0 and not above and not self._depth:
            self._loop.quit() if self._done() else QTimer.singleShot(3, self._step)
            return
        QTimer.singleShot(self._rng.choice((0, 3, 10)), self._step)
        busy = self.app.page.cancel.isVisible() or (self.app.view and self.app.view.busy)
        if busy and self._rng.random() < 0.9:
            return
        self._left -= 1
        self._depth += 1
        try:
            self._act(above)
            self.leaks += leaks(self.app)
        finally:
            self._depth -= 1

    def _act(self, above):
        app, rng = self.app, self._rng
        if isinstance(above, QMenu) and rng.random() < 0.8:
            action = rng.choice([each for each in above.actions() if each.isVisible()])
            self.used.add(action.text())
            QTest.mouseClick(above, LEFT, pos=above.actionGeometry(action).center())
        elif above and (rng.random() < 0.15 or above is QApplication.activePopupWidget()):
            QTest.keyClick(above, rng.choice((Key.Key_Escape, Key.Key_Down, Key.Key_Return)))
        elif not above and rng.random() < 0.03:
            rng.choice((app.booth.close, app.window.controller.silence, self._toggle_output))()
        elif controls := self._controls([above] if above else self._windows()):
            self.seen.update(map(name_of, controls))
            self._use(*rng.choices(controls, list(map(self._weight, controls))))

    def _windows(self):
        return [self.app.demo.window] if self.app.demo.window else [self.app.window, self.app.booth]

    def _toggle_output(self):
        self.player.fault = "Unplugged"
        QTimer.singleShot(100, lambda: setattr(self.player, "fault", ""))

    def _controls(self, windows):
        found = (each for window in windows for each in window.findChildren(QWidget))
        return [c for c in found if isinstance(c, CONTROLS) and c.isVisible() and c.isEnabled()]

    def _weight(self, control):
        """Mostly onwards, or the walk would never get to a result."""
        window = self.app.window
        listen = self.app.page.listen
        step = next((each for each in (listen, self.app.page.result) if each.isVisible()), None)
        inside = step and (step.isAncestorOf(control) or self.app.booth.isAncestorOf(control))
        if step and not inside and control.window() is window:
            return 0.2
        if name_of(control) not in self.used:
            return 40
        if isinstance(control, QTabBar):
            return 6
        if control in (self.app.booth.too_loud, listen.too_loud, listen.finish):
            return 0.3
        if control in (*self.app.booth.listen, listen.go_on):
            return 20
        if control in (
            window.tabs[window.patients],
            window.tabs[window.patient],
            window.patients.record.open,
        ):
            return 4
        return 20 if control.property("role") == "primary" else 1

    def _use(self, control):
        rng = self._rng
        self.used.add(name_of(control))
        if isinstance(control, QTabBar):
            tab = rng.choice([i for i in range(control.count()) if control.isTabVisible(i)])
            QTest.mouseClick(control, LEFT, pos=control.tabRect(tab).center())
        elif isinstance(control, QLineEdit | QPlainTextEdit):
            control.selectAll()
            QTest.keyClicks(control, rng.choice(TEXTS))
            QTest.keyClick(control, Key.Key_Return)
        elif isinstance(control, AudiogramChart):
            place = QPoint(rng.randrange(control.width()), rng.randrange(control.height()))
            QTest.mouseClick(control, LEFT, pos=place)
        elif isinstance(control, QAbstractButton):
            corner = control.rect().center()
            corner.setX(8)
            rng.choices((QTest.mouseClick, QTest.mouseDClick), (4, 1))[0](control, LEFT, pos=corner)
        else:
            QTest.keyClick(control, rng.choice((Key.Key_Up, Key.Key_Down)))


@pytest.fixture
def any_file(monkeypatch, tmp_path, audiograms):
    rng, saved = random.Random(SEED), tmp_path / "saved"
    fitting = {"Audiograms": audiograms / "long.csv", "Tables": example_recordings()}

    def to_open(parent, title, folder, kinds):
        return str(fitting.get(kinds.split()[0]) or rng.choice((saved, __file__, ""))), ""

    monkeypatch.setattr(QFileDialog, "getOpenFileName", to_open)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([__file__], ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(saved), ""))


def audit(app):
    """The store replays to what the screen shows."""
    app.drain()
    if app.view and app.page.listen.isVisible():
        stored = app.store.stored_session(app.view.stored.id).session
        assert stored.events[: len(app.view.session.events)] == app.view.session.events
        shown = [value.text() for _, value, _ in app.page.listen.now.lines if value.isVisible()]
        assert stored.checking or shown == [line.value for line in description_of(stored).lines][:6]
    if app.page.result.turn.isVisible():
        record = app.page.result.report.stored
        assert app.store.stored_session(record.id).session.events == record.session.events
        for each in visit_now(app.store, record.id).programmes:
            assert all(line in app.result_text for line in each.remarks)


@pytest.mark.usefixtures("any_file")
@pytest.mark.styled
def test_no_crash_no_hang_and_no_answer_without_its_sounds(launch, monkeypatch):
    player, append = BriefPlayer(), Store.append
    committed, heard_per_answer = Counter(), []

    def watched(store, record, event):
        if store is not walk.app.store:  # The demo has its own records, and its own player.
            return append(store, record, event)
        committed[event.event] += 1
        if isinstance(event, ev.Presented):
            player.whole = 0
        if isinstance(event, ev.Answered):
            heard_per_answer.append(player.whole)
        return append(store, record, event)

    monkeypatch.setattr(Store, "append", watched)
    walk = Walk(launch, player)
    walk.leave_welcome()
    for stretch in range(ACTIONS // BETWEEN_AUDITS):
        if stretch % 10 == 9:
            walk.relaunch()
        if stretch % 4 == 0 and not walk.app.window.controller.running:
            goals = () if stretch % 8 else ("balance", "sharp")
            walk.begin_session(f"Walker {stretch}", goals, calibrated=stretch % 12 != 4)
            if not heard_per_answer:
                walk.answer_first_pair()
        if stretch % 8 == 3 and not walk.app.window.controller.running:
            walk.open_severe_loss(f"Walker {stretch}")
        elif stretch % 8 == 6:
            walk.open_result(f"Walker {stretch}")
        elif not walk.app.window.controller.running:
            walk.go_where_least_is_tried()
        walk.take(BETWEEN_AUDITS)
        audit(walk.app)
    print(
        dict(committed),
        f"Used {len(walk.used)}, but not:",
        *sorted(walk.seen - walk.used),
        sep="\n",
    )
    assert not walk.leaks
    assert min(heard_per_answer) >= 2
