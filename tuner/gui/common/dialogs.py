"""The modal dialogs. They always show their text as plain text, never as markup."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QLineEdit, QWidget

from tuner.gui.common.widgets import Bar, Button, Label, Notice, Part, column, row

T = TypeVar("T")
_WIDTH = 480
_ANY = ";;All files (*)"


class Dialog(QDialog):
    def __init__(self, parent: QWidget | None, heading: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tuner")
        self.setAccessibleName(heading)
        self._heading = Label(heading, "heading", wrap=True)
        self._heading.setFixedWidth(_WIDTH)

    @contextmanager
    def holding(self, *parts: Part) -> Iterator[None]:
        layout = column(self._heading, *parts, margin=18, spacing=12)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        try:
            yield
        finally:
            self.deleteLater()

    def paragraph(self, text: str) -> Label:
        self.setAccessibleDescription(text)
        return Label(text, wrap=True)


class _Busy(Dialog):
    ended = Signal()

    def __init__(self, parent: QWidget | None, heading: str) -> None:
        super().__init__(parent, heading)
        self.stop = Event()
        self.cancel = Button("Cancel", self.reject)

    def reject(self) -> None:
        """Ask the job to stop. The dialog closes only once the job has ended."""
        self.stop.set()
        self.cancel.setText("Cancelling…")


def tell(parent: QWidget | None, heading: str, text: str) -> None:
    dialog = Dialog(parent, heading)
    with dialog.holding(dialog.paragraph(text), row(None, Button("OK", dialog.accept, "primary"))):
        dialog.exec()


def confirm(
    parent: QWidget | None,
    heading: str,
    text: str,
    action: str,
    refusal: str = "Cancel",
    role: str = "primary",
) -> bool:
    """Ask for confirmation. Enter and Escape both refuse, so that a slip does nothing."""
    dialog = Dialog(parent, heading)
    refuse = Button(refusal, dialog.reject)
    buttons = row(None, refuse, Button(action, dialog.accept, role))
    with dialog.holding(dialog.paragraph(text), buttons):
        refuse.setFocus()
        return bool(dialog.exec())


def edit_line(
    parent: QWidget, heading: str, name: str, text: str, save: Callable[[str], object]
) -> bool:
    """Ask for a line of text. If ``save`` refuses it, the dialog stays open and says why."""
    dialog, line, notice = Dialog(parent, heading), QLineEdit(text), Notice()
    line.setAccessibleName(name)
    line.selectAll()

    def try_to_save() -> None:
        with notice.catching():
            save(line.text())
            dialog.accept()

    accept = Button("Save", try_to_save, "primary")
    buttons = row(None, Button("Cancel", dialog.reject), accept)
    with dialog.holding(Label(name, "muted"), line, notice, buttons):
        accept.setDefault(True)
        return bool(dialog.exec())


def wait_for(parent: QWidget | None, doing: str, job: Callable[[Event], T]) -> T:
    """Run the job on another thread behind a busy indicator, and pass on its result or error."""
    dialog = _Busy(parent, doing)
    dialog.ended.connect(dialog.accept, Qt.ConnectionType.QueuedConnection)
    parts = Bar(doing, highest=0), row(None, dialog.cancel)
    with dialog.holding(*parts), ThreadPoolExecutor(max_workers=1) as thread:
        outcome = thread.submit(job, dialog.stop)
        outcome.add_done_callback(lambda _: dialog.ended.emit())
        dialog.exec()
    return outcome.result()


class Files:
    def __init__(self, parent: QWidget | None) -> None:
        self._parent = parent
        self._folder = Path.home()

    def to_open(self, title: str, kinds: str) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self._parent, title, str(self._folder), kinds + _ANY)
        return self._remembered(name)

    def several_to_open(self, title: str, kinds: str) -> list[Path]:
        names, _ = QFileDialog.getOpenFileNames(
            self._parent, title, str(self._folder), kinds + _ANY
        )
        return sorted(filter(None, map(self._remembered, names)))

    def to_save(self, title: str, suggested: str) -> Path | None:
        path = self._folder / suggested
        name, _ = QFileDialog.getSaveFileName(self._parent, title, str(path), f"*{path.suffix}")
        return self._remembered(name)

    def _remembered(self, name: str) -> Path | None:
        if not name:
            return None
        self._folder = Path(name).parent
        return Path(name)
