"""The cells that hold present gains, as whichever quantity is chosen."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from tuner.errors import InputError
from tuner.gui.common.widgets import Card, Label, column, mark
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.hearing.audiology.present_gains import (
    CELLS,
    Cell,
    by_cell,
    completed,
    compressed,
    ears_with_medium_only,
    reading_db,
    resembles_a_response,
)
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.gains.readings import parse_gain_db
from tuner.reports import phrases


class _GainCell(QLineEdit):
    pasted = Signal()

    def __init__(self, cell: Cell) -> None:
        super().__init__(maxLength=12, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setFixedWidth(72)
        self.setAccessibleName(str(cell).capitalize())
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.pasted.emit()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.focusNextChild()
        else:
            super().keyPressEvent(event)


class GainCells(QWidget):
    changed = Signal()
    paste_asked = Signal()

    def __init__(self, quantity: Quantity, ratio: float) -> None:
        super().__init__()
        self.quantity, self._ratio = quantity, ratio
        # These insertion gains are certain, so choosing another quantity converts their cells.
        # Any other number stays as it was entered, and the choice says what it is.
        self._known_db: dict[Cell, float] = {}
        self.cells = {cell: _GainCell(cell) for cell in CELLS}
        self.setLayout(column(*(Card(self._grid(ear)) for ear in Ear)))
        for cell, field in self.cells.items():
            field.pasted.connect(self.paste_asked)
            field.textEdited.connect(partial(self._edited, cell))

    @property
    def selected(self) -> Cell:
        focused = self.window().focusWidget()
        return next((cell for cell, field in self.cells.items() if field is focused), CELLS[0])

    @property
    def is_empty(self) -> bool:
        return not any(field.text() for field in self.cells.values())

    @property
    def look_like_levels(self) -> bool:
        """Say whether numbers that were entered as gains are high enough to be in dB SPL."""
        with suppress(InputError):
            unsure_db = {c: db for c, db in self.gains_db().items() if c not in self._known_db}
            return self.quantity is not Quantity.AIDED_RESPONSE and resembles_a_response(unsure_db)
        return False

    def gains_db(self) -> dict[Cell, float]:
        """Give the filled cells as insertion gains. Raises ``InputError`` if one is mistyped."""
        return {cell: gain_db for cell in CELLS if (gain_db := self._gain_db(cell)) is not None}

    def read_as(self, quantity: Quantity) -> None:
        self.quantity = quantity
        self.fill(dict(self._known_db), known=True)

    def fill(self, gains_db: Mapping[Cell, float | None], known: bool = False) -> None:
        """Show insertion gains as the chosen quantity."""
        for cell, gain_db in gains_db.items():
            self._known_db.pop(cell, None)
            self.cells[cell].clear()
            if gain_db is not None:
                self.cells[cell].setText(phrases.plain(reading_db(gain_db, cell, self.quantity)))
                if known:
                    self._known_db[cell] = gain_db
        self._show_blanks()

    def _grid(self, ear: Ear) -> QGridLayout:
        grid = QGridLayout()
        grid.addWidget(Label(f"{ear.title()} ear", ear), 0, 0)
        for place, frequency_hz in enumerate(FREQUENCIES_HZ, start=1):
            heading = Label(f"{frequency_hz} Hz", "muted")
            grid.addWidget(heading, 0, place, Qt.AlignmentFlag.AlignCenter)
        for line, level in enumerate(INPUT_LEVELS_DB_SPL, start=1):
            grid.addWidget(Label(phrases.LEVEL_NAMES[level], "muted"), line, 0)
            for place, frequency_hz in enumerate(FREQUENCIES_HZ, start=1):
                grid.addWidget(self.cells[Cell(ear, level, frequency_hz)], line, place)
        return grid

    def _gain_db(self, cell: Cell) -> float | None:
        if cell in self._known_db:
            return self._known_db[cell]
        return parse_gain_db(self.cells[cell].text(), cell, self.quantity)

    def _is_mistyped(self, cell: Cell) -> bool:
        with suppress(InputError):
            self._gain_db(cell)
            return False
        return True

    def _edited(self, cell: Cell, _text: str) -> None:
        self._known_db.pop(cell, None)
        self._show_blanks()

    def _show_blanks(self) -> None:
        """Show in grey what would fill each blank, and mark each cell that is mistyped."""
        tables = {}
        with suppress(InputError):
            typed = self.gains_db()
            tables = completed(typed)
            tables |= {e: compressed(tables[e], self._ratio) for e in ears_with_medium_only(typed)}
        filled_db = {c: reading_db(db, c, self.quantity) for c, db in by_cell(tables).items()}
        for cell, field in self.cells.items():
            field.setPlaceholderText(phrases.plain(filled_db[cell], 1) if cell in filled_db else "")
            mark(field, "invalid", self._is_mistyped(cell))
        self.changed.emit()
