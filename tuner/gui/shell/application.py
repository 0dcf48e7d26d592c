"""Starts Qt, for the app, the demo, or a PDF alone."""

import ctypes
import os
import platform
import signal
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from tuner.audio.playback.player import Player
from tuner.audio.playback.portaudio import DevicePlayer
from tuner.blas import one_blas_thread
from tuner.bundled import resource
from tuner.errors import StoreError, TunerError
from tuner.gui.common import dialogs, passphrase_dialogs, theme
from tuner.gui.common.dialogs import Files
from tuner.gui.pages.patients.backup_bar import choose_backup, passphrase_of, restored
from tuner.gui.shell.demo import AnyPlayer, Demo, DemoOffer
from tuner.gui.shell.error_handler import error_handler
from tuner.gui.shell.main_window import MainWindow
from tuner.simulation.demo_clinic import open_demo_clinic
from tuner.storage import backups, keychain, passphrases
from tuner.storage.connection import is_locked, is_plain
from tuner.storage.database import only_instance
from tuner.storage.faults import DamagedError
from tuner.storage.own_files import data_folder
from tuner.storage.store import FILE_NAME, Store

_CANNOT_START = "Tuner cannot start"
_SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_M_ARENA_MAX = -8
_TURN_S = 0.0005
"""A busy worker keeps the GUI thread waiting this long after a call to Qt. It is usually 5 ms."""


def run_app(folder: Path | None) -> int:
    folder = data_folder(folder)
    with ExitStack() as held:
        try:
            held.enter_context(only_instance(folder))
            backups.remove_drafts(folder)
            store = held.enter_context(_open_store(folder))
        except StoreError as error:
            _tell_desktop_user(error)
            raise
        app = _application()
        with theme.styled_afterwards(app):
            window = _clinic_window(store, DevicePlayer())
        return _run(app, window, folder)


def run_demo() -> int:
    app = _application()
    with tempfile.TemporaryDirectory() as scratch, open_demo_clinic(Path(scratch)) as store:
        window = MainWindow(store, AnyPlayer())
        Demo(window, store)
        return _run(app, window, store.folder)


def _clinic_window(store: Store, player: Player) -> MainWindow:
    window = MainWindow(store, player)
    DemoOffer(window)
    welcome, bar = window.patients.welcome, window.patients.backups
    welcome.passphrase_asked.connect(bar.passphrase.click)
    bar.locked.connect(welcome.show_lock)
    bar.announce_lock()
    return window


def _run(app: QApplication, window: MainWindow, folder: Path) -> int:
    # The limit is the whole process's, so two threads that each set and restored it would race.
    with error_handler(window, folder), one_blas_thread():
        window.showMaximized()
        return app.exec()


def _has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, _SCREEN_VARIABLES))


def _application() -> QApplication:
    share_one_heap()
    sys.setswitchinterval(_TURN_S)
    if not _has_screen():
        raise TunerError("There is no screen for the window: use a desktop, or `tuner simulate`")
    # Every event is already on the disk, so Ctrl-C may end the program at once.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    app = QApplication(["tuner"])
    app.setApplicationName("Tuner")
    app.setDesktopFileName("tuner")
    app.setWindowIcon(QIcon(str(resource("icon.png"))))
    theme.follow_system(app)
    return app


def _can_ask() -> bool:
    return _has_screen() and _application().platformName() != "offscreen"


def _open_store(folder: Path) -> Store:
    """Open the store, and offer to restore a backup for as long as it is too damaged to open."""
    passphrase = _passphrase(folder)
    while True:
        try:
            return Store(folder, passphrase)
        except DamagedError as error:
            text = (
                f"{error}.\n\nIf you have no backup, quit and move that file to a safe place. "
                "Tuner then starts with no patients."
            )
            if not (
                _can_ask()
                and dialogs.confirm(None, _CANNOT_START, text, "Restore a backup…", "Quit")
            ):
                raise
        passphrase = _restore(folder, passphrase)


def _passphrase(folder: Path) -> str | None:
    """Give what opens a locked store: the environment's, the keyring's, or else the user's."""
    store = folder / FILE_NAME
    if not is_locked(store):
        return None
    known = passphrases.from_environment() or keychain.recall(folder)
    if not _can_ask():
        return known
    typed = passphrase_dialogs.ask(None, store, "The records are locked", known, may_remember=True)
    if typed.remember:
        passphrase_dialogs.update_keyring(None, folder, typed)
    return typed.passphrase


def _restore(folder: Path, passphrase: str | None) -> str | None:
    """Offer a restore, and return the store's passphrase afterwards."""
    store = folder / FILE_NAME
    if backup := choose_backup(Files(None)):
        try:
            of_backup = passphrase_of(None, backup, passphrase)
            # A store that is too damaged to show whether it was locked takes the backup's lock.
            of_store = None if is_plain(store) else passphrase or of_backup
            job = partial(
                backups.restore,
                store,
                backup,
                store_passphrase=of_store,
                backup_passphrase=of_backup,
            )
            done = dialogs.wait_for(None, "Restoring the backup…", job)
        except TunerError as error:
            dialogs.tell(None, "Nothing was restored", f"{error}.")
        else:
            text = f"{restored(backup, done.kept)}\n\n{done.carried}".strip()
            dialogs.tell(None, "The records are back", text)
            return of_store
    return passphrase


def _tell_desktop_user(error: StoreError) -> None:
    """Show the message in a dialog, since someone who clicked an icon has no terminal."""
    has_terminal = sys.stderr and sys.stderr.isatty()
    already_told = isinstance(error, DamagedError)
    if not (has_terminal or already_told) and _can_ask():
        dialogs.tell(None, _CANNOT_START, f"{error}.")


def share_one_heap() -> None:
    """Keep the app's memory in one heap. Call this before any thread starts.

    glibc gives each thread a heap of its own, and each would keep the memory of the largest sound
    that was ever rendered in it.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
