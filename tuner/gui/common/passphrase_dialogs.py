"""The dialogs that ask for a file's passphrase, and for a new one."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from tuner.errors import CancelledError, InputError
from tuner.gui.common.dialogs import Dialog, tell, wait_for
from tuner.gui.common.widgets import Button, Label, Notice, Part, column, row
from tuner.storage import keychain
from tuner.storage.passphrases import is_refused

_SHORTEST = 8
_CANNOT_RECOVER = "A lost passphrase cannot be recovered, and nor can what it locks. Keep it safe."


@dataclass(frozen=True)
class Typed:
    passphrase: str | None
    remember: bool = False


class _Form(Dialog):
    def __init__(self, parent: QWidget | None, heading: str, *, may_remember: bool) -> None:
        super().__init__(parent, heading)
        self.notice = Notice()
        self.notice.setParent(self)
        self.remember = QCheckBox("Remember it in this computer’s keyring", self)
        self.remember.setVisible(may_remember)
        self.lines: list[QLineEdit] = []

    def field(self, name: str) -> Part:
        line = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        line.setAccessibleName(name)
        self.lines.append(line)
        return column(Label(name, "muted"), line, spacing=4)

    def run(self, parts: list[Part], buttons: list[Button]) -> Typed:
        """Show the form, whose last button is the one that Enter presses."""
        with self.holding(*parts, self.remember, self.notice, row(None, *buttons)):
            order = [*self.lines, self.remember, *buttons]
            for before, after in pairwise(order):
                self.setTabOrder(before, after)
            buttons[-1].setDefault(True)
            self.lines[0].setFocus()
            if not self.exec():
                raise CancelledError
            return Typed(self.lines[0].text() or None, self.remember.isChecked())


def ask(
    parent: QWidget | None,
    path: Path,
    heading: str,
    known: str | None,
    *,
    may_remember: bool = False,
) -> Typed:
    """Find what opens the file, asking only if ``known`` does not, or raise ``CancelledError``."""
    typed, complaint = Typed(known), ""
    while _is_refused(parent, path, typed.passphrase):
        form = _Form(parent, heading, may_remember=may_remember)
        form.notice.say(complaint)
        form.remember.setChecked(typed.remember)
        buttons = [Button("Cancel", form.reject), Button("Open", form.accept, "primary")]
        typed = form.run([form.field("Passphrase")], buttons)
        complaint = "That passphrase is wrong. Check Caps Lock, and try again."
    return typed


def _is_refused(parent: QWidget | None, path: Path, passphrase: str | None) -> bool:
    return wait_for(parent, "Opening…", lambda _: is_refused(path, passphrase))


def choose(
    parent: QWidget,
    heading: str,
    text: str,
    action: str,
    without: str = "",
    *,
    may_remember: bool = False,
) -> Typed:
    """Ask twice for a new passphrase, or raise ``CancelledError``. ``without`` declines one."""
    form = _Form(parent, heading, may_remember=may_remember)
    parts = [
        form.paragraph(f"{text}\n\n{_CANNOT_RECOVER}"),
        form.field(f"New passphrase, of at least {_SHORTEST} characters"),
        form.field("The same again"),
    ]
    first, second = form.lines

    def accept() -> None:
        with form.notice.catching():
            if len(first.text().strip()) < _SHORTEST:
                raise InputError(f"Use at least {_SHORTEST} characters, such as a few words")
            if not second.text():
                second.setFocus()
            elif first.text() != second.text():
                raise InputError("The two differ: type them again")
            else:
                form.accept()

    def decline() -> None:
        first.clear()
        form.accept()

    buttons = [Button(without, decline)] if without else []
    buttons += [Button("Cancel", form.reject), Button(action, accept, "primary")]
    return form.run(parts, buttons)


def update_keyring(parent: QWidget | None, folder: Path, typed: Typed) -> None:
    """Leave this passphrase in the keyring if that was asked for, and otherwise none."""
    wanted = typed.passphrase if typed.remember else None
    if not wait_for(parent, "Updating the keyring…", lambda _: keychain.keep(folder, wanted)):
        text = "This computer’s keyring did not take it, so Tuner will ask for it at each start."
        tell(parent, "The passphrase is not remembered", text)
