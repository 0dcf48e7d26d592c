"""Adds a device, after showing any code that it would run and asking for agreement."""

from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tuner.app.library.catalogue import Library
from tuner.app.station.agreements import DeviceFile
from tuner.gui.common import dialogs
from tuner.gui.common.widgets import Button, row

_CODE_SIZE = (860, 380)


def add_device(parent: QWidget, library: Library, path: Path) -> None:
    file = dialogs.wait_for(parent, "Reading the device…", lambda _: library.read_device(path))
    if file.code is None or _agrees(parent, file):
        dialogs.wait_for(parent, "Adding the device…", lambda _: library.add_device(file))


def _agrees(parent: QWidget, file: DeviceFile) -> bool:
    """Enter and Escape both refuse, so that a slip runs nothing."""
    dialog = dialogs.Dialog(parent, "Run this device’s code?")
    warning = dialog.paragraph(
        "It can do anything that you can on this computer, such as read patients’ records. "
        "Agree only if you trust its author."
    )
    code = QPlainTextEdit(file.text, readOnly=True, tabChangesFocus=True)
    code.setAccessibleName("The code")
    family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    code.setStyleSheet(f"font-family: '{family}'; font-size: 10pt")
    code.setFixedSize(*_CODE_SIZE)
    refuse = Button("Cancel", dialog.reject)
    with dialog.holding(
        warning, code, row(None, refuse, Button("Agree", dialog.accept, "primary"))
    ):
        refuse.setFocus()
        return bool(dialog.exec())
