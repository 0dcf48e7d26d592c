"""The audiologist picks the aid's fitting program, or describes one that is not listed yet."""

import re
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from tuner.app.library.catalogue import Library
from tuner.errors import InputError
from tuner.gui.common.dialogs import Dialog, confirm
from tuner.gui.common.fields import Choices, form
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Button, Label, Notice, row
from tuner.hearing.audiology.layout import (
    LONGEST_NAME,
    STEPS_DB,
    TABLE_LAYOUT,
    Layout,
    bundled_layouts,
)
from tuner.storage.store import Store
from tuner.validation import validated

_HELP = (
    "Copy these from the gain table in the maker’s software. Put spaces between the numbers, and "
    "give a single level if one handle moves them all."
)


class LayoutChooser(QWidget):
    def __init__(self, current: OpenPatient, store: Store) -> None:
        super().__init__()
        self._current, self._library = current, Library(store.library_store)
        self._layouts: dict[str, Layout] = {}
        self.choices = Choices("Fitting program", {}, self._choose).shrinkable()
        self.choices.setToolTip("Changes are given in this program’s bands, levels and steps")
        self.describe = Button("Describe…", self._describe)
        self.setLayout(row(Label("Fitting program", "muted"), (self.choices, 1), self.describe))
        current.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        self._layouts = self._library.layouts()
        self.choices.offer({"": "Not given"} | {name: name for name in self._layouts})
        chosen = self._current.hearing.layout or ""
        self.choices.select(chosen if chosen in self._layouts else "")

    def _choose(self, name: str) -> None:
        self._current.change(layout=name or None)

    def _describe(self) -> None:
        LayoutDialog(self, self._layouts.get(self.choices.key), self._keep, self._delete).ask()

    def _delete(self) -> None:
        self._library.remove_layout(self.choices.key)
        self._choose("")

    def _keep(self, layout: Layout) -> None:
        if layout.name in self._layouts and layout.name != self.choices.key:
            raise InputError(f"“{layout.name}” is listed already: choose it, or another name")
        self._library.add_layout(layout)
        self._choose(layout.name)


class LayoutDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        shown: Layout | None,
        keep: Callable[[Layout], object],
        delete: Callable[[], object],
    ) -> None:
        super().__init__(parent, "Describe a fitting program")
        self._keep, self._delete, self.notice = keep, delete, Notice()
        self._own_name = shown.name if shown and shown.name not in bundled_layouts() else ""
        shown = shown or TABLE_LAYOUT
        self.name = _line("Name", self._own_name)
        self.name.setMaxLength(LONGEST_NAME)
        self.bands = _line("Bands (Hz)", " ".join(map(str, shown.frequencies_hz)))
        self.levels = _line("Input levels (dB SPL)", " ".join(map(str, shown.levels_db_spl)))
        self.step = Choices("Step", {f"{each:g}": f"{each:g} dB" for each in STEPS_DB})
        self.step.select(f"{shown.step_db:g}")
        self.save = Button("Save", self._save, "primary")
        self.delete = Button("Delete…", self._confirm_deletion)

    def ask(self) -> None:
        fields = form(self.name, self.bands, self.levels, self.step)
        buttons = row(self.delete, None, Button("Cancel", self.reject), self.save)
        with self.holding(self.paragraph(_HELP), fields, self.notice, buttons):
            self.delete.setVisible(bool(self._own_name))
            self.save.setDefault(True)
            self.exec()

    def _confirm_deletion(self) -> None:
        text = "Every patient who has it gets their changes in Tuner’s own bands from now on."
        if confirm(self, f"Delete “{self._own_name}”?", text, "Delete", role="stop"):
            with self.notice.catching():
                self._delete()
                self.accept()

    def _save(self) -> None:
        with self.notice.catching():
            layout = validated(
                Layout,
                name=self.name.text().strip(),
                frequencies_hz=_numbers(self.bands.text()),
                levels_db_spl=_numbers(self.levels.text()),
                step_db=float(self.step.key),
            )
            self._keep(layout)
            self.accept()


def _line(name: str, text: str) -> QLineEdit:
    line = QLineEdit(text)
    line.setAccessibleName(name)
    return line


def _numbers(text: str) -> list[int]:
    """Read a list such as ``250, 500 Hz, 1k, 1.5 kHz`` or ``G50/G80``.

    A comma with a digit on each side may be a decimal mark, so it does not part two numbers.
    """
    text = re.sub(r"\s*(hz|db|spl)", " ", re.sub(r"\s+k", "k", text.lower()))
    numbers = []
    for word in filter(None, re.split(r"[\s;/]+|,(?!\d)|(?<!\d),", text)):
        if found := re.fullmatch(r"(\d{1,2}(?:[.,]\d+)?)k", word):
            numbers.append(round(1000 * float(found[1].replace(",", "."))))
        elif found := re.fullmatch(r"g?(\d{1,5})", word):
            numbers.append(int(found[1]))
        else:
            raise InputError(f"“{word[:20]}” is not clear: write numbers as in 500 1k 1.5k 2000")
    return numbers
