"""Starts Qt, for the app, the demo, or a PDF alone."""

import os
import signal
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from tuner.audio.playback.portaudio import DevicePlayer
from tuner.blas import one_blas_thread
from tuner.bundled import resource
from tuner.errors import StoreError, TunerError
from tuner.gui.common import dialogs, theme
from tuner.gui.common.file_dialogs import Files
from tuner.gui.pages.patients.backup_bar import choose_backup, restored
from tuner.gui.paper.pdf import report_pdf
from tuner.gui.shell.demo import AnyPlayer, Demo
from tuner.gui.shell.demo_offer import DemoOffer
from tuner.gui.shell.error_handler import error_handler
from tuner.gui.shell.heap import share_one_heap
from tuner.gui.shell.main_window import MainWindow
from tuner.reports.printed.plain_words import HomeWords
from tuner.reports.visit import VisitReport
from tuner.simulation.demo_clinic import open_demo_clinic
from tuner.storage import backups
from tuner.storage.faults import DamagedError
from tuner.storage.lock import only_instance
from tuner.storage.own_files import data_folder
from tuner.storage.store import FILE_NAME, Store

_CANNOT_START = "Tuner cannot start"
_SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def run_app(folder: Path | None) -> int:
    folder = data_folder(folder)
    with ExitStack() as held:
        try:
            held.enter_context(only_instance(folder))
            store = held.enter_context(_open_store(folder))
            backups.remove_drafts(folder)
        except StoreError as error:
            _tell_desktop_user(error)
            raise
        app = _application()
        window = MainWindow(store, DevicePlayer())
        DemoOffer(window)
        return _run(app, window, folder)


def run_demo() -> int:
    app = _application()
    with tempfile.TemporaryDirectory() as scratch, open_demo_clinic(Path(scratch)) as store:
        window = MainWindow(store, AnyPlayer())
        Demo(window, store)
        return _run(app, window, store.folder)


def report_pdf_offscreen(visit: VisitReport, words: HomeWords) -> bytes:
    # Only X11 and Wayland can lack a screen, and on Windows the offscreen platform has no fonts.
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    _ = QApplication.instance() or QApplication(["tuner", *platform])
    return report_pdf(visit, words)


def _run(app: QApplication, window: MainWindow, folder: Path) -> int:
    # The limit is the whole process's, so two threads that each set and restored it would race.
    with error_handler(window, folder), one_blas_thread():
        window.showMaximized()
        return app.exec()


def _has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, _SCREEN_VARIABLES))


def _application() -> QApplication:
    share_one_heap()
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
    while True:
        try:
            return Store(folder)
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
        _restore(folder)


def _restore(folder: Path) -> None:
    if backup := choose_backup(Files(None)):
        try:
            job = partial(backups.restore, folder / FILE_NAME, backup)
            kept = dialogs.wait_for(None, "Restoring the backup…", job)
        except TunerError as error:
            dialogs.tell(None, "Nothing was restored", f"{error}.")
        else:
            dialogs.tell(None, "The records are back", restored(backup, kept))


def _tell_desktop_user(error: StoreError) -> None:
    """Show the message in a dialog, since someone who clicked an icon has no terminal."""
    has_terminal = sys.stderr and sys.stderr.isatty()
    already_told = isinstance(error, DamagedError)
    if not (has_terminal or already_told) and _can_ask():
        dialogs.tell(None, _CANNOT_START, f"{error}.")
