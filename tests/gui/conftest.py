from contextlib import nullcontext

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.app.helpers import shortened, shortened_goal
from tests.gui.driving import Driver
from tests.gui.held_player import HeldPlayer
from tuner.gui.common import theme
from tuner.gui.steps.goal.goals import GoalToggles
from tuner.gui.steps.goal.step import GoalStep


@pytest.fixture(scope="session", autouse=True)
def _styled(styled_app):
    pass


@pytest.fixture(autouse=True)
def _short_seeded_sessions(monkeypatch):
    chosen = GoalStep._setup_for
    monkeypatch.setattr(GoalStep, "_setup_for", lambda *both: shortened(chosen(*both), seed=3))
    queue = GoalToggles.queue.fget
    short = property(lambda toggles: list(map(shortened_goal, queue(toggles))))
    monkeypatch.setattr(GoalToggles, "queue", short)


@pytest.fixture
def pick_file(monkeypatch):
    """Makes the next file dialogs return this path."""

    def pick(path):
        for dialog in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_, **__: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(path)], ""))

    return pick


@pytest.fixture
def is_styled(qapp, request):
    """Styling and painting take much of a window's time, so only a marked test has them."""
    is_marked = bool(request.node.get_closest_marker("styled"))
    with nullcontext() if is_marked else theme.styled_afterwards(qapp):
        yield is_marked


@pytest.fixture
def launch(qtbot, store, is_styled):
    """Opens the app on one scratch store, as often as a test likes."""
    drivers = []

    def open_window(player=None, research=True):
        drivers.append(driver := Driver(qtbot, store, player or HeldPlayer(), research))
        for window in (driver.window, driver.booth):
            window.setUpdatesEnabled(is_styled)
        return driver

    yield open_window
    for driver in drivers:
        driver.window.close()
    for window in QApplication.topLevelWidgets():
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def app(launch):
    return launch()
