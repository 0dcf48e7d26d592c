"""Show what was read from a file and what was left out, before it replaces anything."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import TypeVar

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListView,
    QMenu,
    QPushButton,
    QScrollArea,
    QWidget,
)

from tuner.errors import InputError, require_not_cancelled
from tuner.gui.common.dialogs import wait_for
from tuner.gui.common.file_cells import FileCells
from tuner.gui.common.widgets import Bullets, Button, Card, Label, Notice, column, panel, row, table
from tuner.readers.choosing import Names, resembling
from tuner.readers.tables.mapped_file import MappedFile
from tuner.readers.tables.mapping import NO_CORRECTIONS, Corrections, MappedSection, Role

T = TypeVar("T")

_MOST_NOTES = 100
_WIDTHS, _MOST_HEIGHT = (860, 1200), 660
_FRAME_HEIGHT = 140
_FLAG_HINT = re.compile(r" \(--[^()]*\)")
_HOW = "Press the label of any row or column to change it, or a number that means “not tested”."
_RECALLED = (
    "This is read with the corrections that you made to an earlier file with these headings."
)


@dataclass(frozen=True)
class Preview:
    source: str
    rows: Sequence[Sequence[str]]
    """These are the numbers that were read, with a header first."""
    key: str
    effect: str
    """This says what using the file does to the numbers that are there now."""
    skipped: Sequence[str] = ()
    cautions: Sequence[str] = ()
    lines: Sequence[tuple[str, int]] = ()
    """If a table holds several people's rows, these are the sheets and lines that were read."""


Offer = tuple[Preview, Callable[[], object] | None]
"""This is a preview with the action that uses the file, which a refused file lacks."""


class FilePreview(QDialog):
    def __init__(
        self, parent: QWidget, preview: Preview, take: Callable[[], object] | None
    ) -> None:
        super().__init__(parent)
        self.use = Button("Use", self.accept, "primary")
        self.cancel = Button("Cancel", self.reject)
        self._heading, self._effect = Label(role="heading", wrap=True), Label(wrap=True)
        self._read = QScrollArea(widgetResizable=True)
        self._read.setProperty("role", "plain")
        self._read.setAccessibleName("What was read")
        self._buttons = row(None, self.cancel, self.use)
        self._parts = column(self._heading, (self._read, 1), self._effect, self._buttons, margin=14)
        self.setLayout(self._parts)
        self._present(preview, take)
        self.use.setDefault(True)
        self.use.setFocus()
        self.setWindowTitle("Use this file?")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.accepted.connect(lambda: self._take and self._take())

    def offer(self, replaces: bool) -> None:
        """A file that would replace nothing, and needs no remark, is used at once."""
        if replaces or self._needs_a_look() or not self._take:
            self.open()
        else:
            self.deleteLater()
            self._take()

    def _needs_a_look(self) -> bool:
        return bool(self.preview.skipped or self.preview.cautions)

    def _present(self, preview: Preview, take: Callable[[], object] | None) -> None:
        self.preview, self._take = preview, take
        self._heading.setText(f"Read from {preview.source}")
        self._effect.setText(preview.effect)
        self.use.setEnabled(take is not None)
        numbers = [Card(table(preview.rows), Label(preview.key, "caption"))] if preview.rows else []
        notes = [*_notes("Check", preview.cautions), *_notes("Left out", preview.skipped)]
        content = panel(column(*numbers, *notes, None, spacing=6))
        self._read.setWidget(content)
        width = min(max([_WIDTHS[0], *(n.sizeHint().width() + 30 for n in numbers)]), _WIDTHS[1])
        height = max(content.heightForWidth(width - 20), content.minimumSizeHint().height()) + 8
        self._read.setMinimumWidth(width)
        if not self.isVisible():
            self.resize(width, min(height + _FRAME_HEIGHT, _MOST_HEIGHT))


class TablePreview(FilePreview):
    """This also shows a table's own cells, and lets the user say what they are."""

    def __init__(
        self,
        parent: QWidget,
        source: str,
        file: MappedFile,
        read: Callable[[list[MappedSection]], Offer],
        measures: Mapping[str, str],
        roles: Sequence[Role],
    ) -> None:
        self._source, self._file, self._read_mapping = source, file, read
        super().__init__(parent, *wait_for_file(parent, partial(self._attempt, file)))
        self.cells = FileCells(measures, roles, self._correct)
        self.notice = Notice()
        self.forget = Button("Undo corrections", partial(self._correct, NO_CORRECTIONS))
        self.question, self.answers = Label(role="warning", wrap=True), QMenu(self)
        for measure, text in measures.items():
            self.answers.addAction(text, partial(self._answer, measure))
        answer = QPushButton("What was measured?", autoDefault=False)
        answer.setMenu(self.answers)
        self._asking = panel(row((self.question, 1), answer))
        cells = column(
            self.notice, (self.cells, 1), Label(_HOW, "caption"), self._asking, spacing=6
        )
        self._parts.insertLayout(1, cells, 1)
        self.resize(self.width(), _MOST_HEIGHT)
        self._buttons.insertWidget(0, self.forget)
        self._show()
        self.notice.say(_RECALLED * (file.mapping != file.uncorrected))

    def accept(self) -> None:
        with self.notice.catching():
            self._file.remember()
            super().accept()

    def _needs_a_look(self) -> bool:
        return super()._needs_a_look() or bool(self.notice.text()) or not self.use.isEnabled()

    def _attempt(self, file: MappedFile) -> Offer:
        if any(file.unknown().values()):
            return Preview(self._source, [], "", "Say what was measured, to see the levels."), None
        try:
            return self._read_mapping(file.mapping)
        except InputError as error:
            return Preview(self._source, [], "", "", (), [f"This cannot be used: {error}."]), None

    def _correct(self, corrections: Corrections) -> None:
        def reread() -> tuple[MappedFile, Offer]:
            file = self._file.corrected(corrections)
            return file, self._attempt(file)

        with self.notice.catching():
            self._file, offer = wait_for_file(self, reread)
            self._present(*offer)
        self._show()

    def _show(self) -> None:
        file, unknown = self._file, self._file.unknown()
        self.cells.show_file(file, self.preview.lines)
        self.forget.setVisible(file.corrections != NO_CORRECTIONS)
        self._asked = max(unknown, key=lambda text: unknown[text], default="")
        self.question.setText(f"“{self._asked[:80]}” is not understood.")
        self._asking.setVisible(bool(unknown))
        self.use.setEnabled(self._take is not None and not any(unknown.values()))

    def _answer(self, measure: str) -> None:
        self._correct(self._file.corrections.with_answer(self._asked, measure))


class WhichOne(QDialog):
    """This asks which of a file's audiograms or sets of gains to open."""

    def __init__(
        self, parent: QWidget, what: str, names: Names, take: Callable[[str], object]
    ) -> None:
        super().__init__(parent)
        self._parent, self._names, self._take = parent, names, take
        self._labels = QStringListModel(self)
        self.search = QLineEdit(placeholderText="Search by code, name or date")
        self.search.setAccessibleName(f"Search the file’s {what}")
        self.choices = QListView(uniformItemSizes=True)
        self.choices.setAccessibleName(f"The file’s {what}")
        self.choices.setProperty("role", "list")
        self.choices.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.choices.setModel(self._labels)
        self.use = Button("Open", self._choose, "primary")
        self.use.setDefault(True)
        self._count = Label(role="muted")

        heading = Label(f"This file holds several {what}. Which one?", "heading")
        buttons = row(self._count, None, Button("Cancel", self.reject), self.use)
        self.setLayout(column(heading, self.search, (self.choices, 1), buttons, margin=14))
        self.setWindowTitle("Choose one")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(460, 440)

        self.search.textChanged.connect(self._show)
        self.choices.selectionModel().selectionChanged.connect(self._allow)
        self.choices.doubleClicked.connect(self._choose)
        self._show("")

    def _show(self, typed: str) -> None:
        shown = resembling(self._names, typed)
        self._labels.setStringList(shown)
        self._count.setText(f"{len(shown)} of {len(self._names)}")
        if len(shown) == 1:
            self.choices.setCurrentIndex(self._labels.index(0))
        self._allow()

    def _allow(self) -> None:
        self.use.setEnabled(self.choices.selectionModel().hasSelection())

    def _choose(self) -> None:
        # Taking waits in an event loop, which would delete the dialog while it is still in use.
        take = partial(self._take, self.choices.currentIndex().data())
        QTimer.singleShot(0, self._parent, take)
        self.accept()


def wait_for_file(parent: QWidget, read: Callable[[], T]) -> T:
    """Read on another thread, since a large workbook takes seconds. Cancel drops the result."""

    def job(stop: Event) -> T:
        result = read()
        require_not_cancelled(stop)
        return result

    return wait_for(parent, "Reading the file…", job)


def _notes(heading: str, notes: Sequence[str]) -> list[QWidget]:
    if not notes:
        return []
    more = [f"… and {len(notes) - _MOST_NOTES} more"] if len(notes) > _MOST_NOTES else []
    bullets = Bullets()
    bullets.setProperty("role", "warning")
    widgets: list[QWidget] = [Label(heading, "heading"), panel(column(bullets))]
    bullets.list_out([*(_FLAG_HINT.sub("", note) for note in notes[:_MOST_NOTES]), *more])
    return widgets
