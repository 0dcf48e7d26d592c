"""In these dialogs the gains that are worn, or their targets, are typed, pasted or opened."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QLineEdit, QWidget

from tuner.errors import InputError
from tuner.gui.common.dialogs import Files
from tuner.gui.common.fields import Choices
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Button, Card, Label, Notice, column, mark, row
from tuner.gui.steps.fit.gain_files import GainsOpener
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, MEDIUM_DB_SPL
from tuner.hearing.audiology.present_gains import (
    CELLS,
    Cell,
    by_cell,
    completed,
    compressed,
    ears_with_medium_only,
    in_cells,
    insertion_gain_db,
    reading_db,
    resembles_a_response,
)
from tuner.hearing.audiology.quantities import Quantity
from tuner.hearing.audiology.targets import TargetRule, Targets
from tuner.readers.audiograms.listing import ImportedAudiogram
from tuner.readers.gains.pasted import pasted_gains
from tuner.readers.gains.readings import ImportedGains, parse_gain_db
from tuner.reports import phrases
from tuner.storage.patient import Hearing
from tuner.validation import revised

_WANTED = (
    "Give real-ear values for speech at 50, 65 and 80 dB SPL, and not coupler gain. "
    "Type them, paste them from a spreadsheet, or open a file."
)
_NEAR = 2 ** (1 / 12)
"""An analyser's frequencies lie within this ratio of the table's."""
_VERY_HIGH = "Few aids give this much gain. If the numbers are in dB SPL, choose aided response."
_OUTDATED = (
    "An ear’s thresholds have changed, so its targets are not drawn. Enter new ones, or use these "
    "if they still hold."
)
_AS_GIVEN = "Only the targets that you give are drawn. The 65 dB row alone is enough."
_BLANKS = (
    "Grey numbers fill your blanks: interpolated between your gains, and held past them. "
    "With only the 65 dB row, the chosen compression ({:g}:1) gives the others. "
    "An ear left empty keeps its prescription."
)


class _GainsDialog(QDialog):
    def __init__(
        self, parent: QWidget, current: OpenPatient, title: str, are_targets: bool
    ) -> None:
        super().__init__(parent)
        self._current, hearing = current, current.hearing
        labels = {each.value: f"{each[0].upper()}{each[1:]}, in {each.unit}" for each in Quantity}
        self.quantity = Choices(
            "The numbers are", labels, lambda name: self._table.read_as(Quantity(name))
        )
        self._table = GainCells(
            Quantity(self.quantity.key), None if are_targets else hearing.present_ratio
        )
        self.assumption = Notice("")
        self.notice, self.doubt = Notice(), Notice()
        self.are_gains = QCheckBox("They really are gains")
        self.are_gains.hide()
        self._opener = GainsOpener(
            self, current, self.notice, self._fill, self._take_audiogram, are_targets
        )
        self.cells = self._table.cells
        self.open_file = Button("Open a file…", self._ask_for_file)
        self.paste = Button("Paste", self._paste)
        self.clear = Button("Clear", lambda: self._table.fill(dict.fromkeys(CELLS)))
        self.use = Button("Use", self._use, "primary")
        # Clicking Paste leaves the focus on the cell where the numbers are to go.
        self.paste.setFocusPolicy(Qt.FocusPolicy.TabFocus)

        self._choices = row(Label("The numbers are"), self.quantity, None)
        self.same = self._table.same
        layout = column(
            Label(title, "heading"),
            Label(_WANTED, "muted", wrap=True),
            self._choices,
            self.assumption,
            self.notice,
            row((self.doubt, 1), self.are_gains),
            self._table,
            Label(
                _AS_GIVEN if are_targets else _BLANKS.format(hearing.present_ratio),
                "caption",
                wrap=True,
            ),
            row(
                self.open_file,
                self.paste,
                self.clear,
                *self.same.values(),
                None,
                Button("Cancel", self.reject),
                self.use,
            ),
            margin=14,
        )
        # The dialog grows with its messages, which would otherwise squash the cells.
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.use.setDefault(True)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._table.changed.connect(self._remark)
        self._table.paste_asked.connect(self._paste)
        self.are_gains.toggled.connect(self._remark)

    def _remark(self) -> None:
        is_in_doubt = self._table.look_like_levels
        self.doubt.say(_VERY_HIGH * is_in_doubt)
        self.are_gains.setVisible(is_in_doubt)
        self.use.setEnabled(self.are_gains.isChecked() or not is_in_doubt)
        self.assumption.say(self._table.quantity.assumption)

    def _paste(self) -> None:
        with self.notice.catching():
            text = QGuiApplication.clipboard().text()
            paste = pasted_gains(text, self._table.selected, self._table.quantity)
            self._table.fill(paste.changes, paste.names_quantity)
            self.are_gains.setChecked(False)
            left_out = [f"Left out: {'; '.join(paste.skipped)}."] if paste.skipped else []
            if remarks := [*paste.cautions, *left_out]:
                self.notice.say(" ".join(remarks))

    def _ask_for_file(self) -> None:
        kinds = "Gain tables and Verifit sessions (*.csv *.tsv *.txt *.xlsx *.xml)"
        if path := Files(self).to_open(f"Open {self.windowTitle().lower()}", kinds):
            with self.notice.catching():
                self._opener.load(path, self._table.quantity, replaces=not self._table.is_empty)

    def _fill(self, read: ImportedGains) -> None:
        self.are_gains.setChecked(False)
        with self.notice.catching():
            self._table.fill(
                dict.fromkeys(CELLS) | self._in_cells(read.gains_db), read.names_quantity
            )

    def _in_cells(self, gains_db: Mapping[Cell, float]) -> dict[Cell, float]:
        return in_cells(gains_db)

    def _take_audiogram(self, read: ImportedAudiogram) -> None:
        with self.notice.catching():
            self._current.change(
                audiogram=read.applied_to(self._current.hearing.audiogram), chosen_modes={}
            )

    def _use(self) -> None:
        with self.notice.catching():
            self._take(self._table.gains_db())
            self.accept()

    def _take(self, gains_db: dict[Cell, float]) -> None:
        raise NotImplementedError


class PresentGainsDialog(_GainsDialog):
    def __init__(
        self,
        parent: QWidget,
        current: OpenPatient,
        shown: Hearing,
        take: Callable[[dict[Cell, float], Targets | None], object],
    ) -> None:
        super().__init__(parent, current, "Present gains", are_targets=False)
        self._give = take
        self._targets_db: dict[Cell, float] = {}
        """These came in the same file as the gains."""
        self._taken_for: Quantity | None = None
        """If that file named no quantity, its targets follow the user's choice as its gains do."""
        given_db = {
            cell: gain_db
            for cell, gain_db in by_cell(shown.present_gains).items()
            if cell.input_db_spl == MEDIUM_DB_SPL or not shown.takes_compression(cell.ear)
        }
        self._table.fill(given_db, known=True)

    def _fill(self, read: ImportedGains) -> None:
        super()._fill(read)
        self._targets_db = read.targets_db
        self._taken_for = None if read.names_quantity else self._table.quantity

    def _take(self, gains_db: dict[Cell, float]) -> None:
        targets_db, chosen = self._targets_db if gains_db else {}, self._table.quantity
        if self._taken_for:
            targets_db = {
                cell: insertion_gain_db(reading_db(target_db, cell, self._taken_for), cell, chosen)
                for cell, target_db in targets_db.items()
            }
        self._give(gains_db, Targets.of(targets_db) if targets_db else None)


class TargetsDialog(_GainsDialog):
    def __init__(
        self, parent: QWidget, current: OpenPatient, take: Callable[[Targets | None], object]
    ) -> None:
        super().__init__(parent, current, "Targets", are_targets=True)
        self._give = take
        self.rule = Choices("Rule", {each: each for each in get_args(TargetRule)})
        self._choices.insertLayout(0, row(Label("Rule"), self.rule))
        if known := current.hearing.targets:
            self.rule.select(known.rule)
            self._table.fill(self._in_cells(known.by_cell), known=True)
            if known != current.hearing.present_targets:
                self.notice.say(_OUTDATED)

    def _in_cells(self, gains_db: Mapping[Cell, float]) -> dict[Cell, float]:
        """Interpolate between the targets that were given, and invent none beyond them."""
        spans: dict[tuple[Ear, int], list[int]] = {}
        for ear, level, frequency_hz in gains_db:
            spans.setdefault((ear, level), []).append(frequency_hz)
        return {
            cell: gain_db
            for cell, gain_db in in_cells(gains_db).items()
            if min(spans[cell[:2]]) / _NEAR <= cell.frequency_hz <= max(spans[cell[:2]]) * _NEAR
        }

    def _take(self, gains_db: dict[Cell, float]) -> None:
        self._give(revised(Targets.of(gains_db), rule=self.rule.key) if gains_db else None)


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

    def __init__(self, quantity: Quantity, ratio: float | None) -> None:
        """With no compression ratio, the blanks stay blank."""
        super().__init__()
        self.quantity, self._ratio = quantity, ratio
        # These insertion gains are certain, so choosing another quantity converts their cells.
        # Any other number stays as it was entered, and the choice says what it is.
        self._known_db: dict[Cell, float] = {}
        self.cells = {cell: _GainCell(cell) for cell in CELLS}
        self.same = {
            ear: Button(f"{ear.title()}: same as the other ear", partial(self._copy_to, ear))
            for ear in Ear
        }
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
        """Say whether the rows that were entered as gains are high enough to be in dB SPL."""
        with suppress(InputError):
            gains_db = self.gains_db()
            rows = {cell[:2] for cell in gains_db if cell not in self._known_db}
            unsure_db = {cell: db for cell, db in gains_db.items() if cell[:2] in rows}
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

    def _copy_to(self, ear: Ear) -> None:
        """The text is copied as it stands, so a mistyped number stays marked."""
        for cell in (each for each in CELLS if each.ear is not ear):
            copy = cell._replace(ear=ear)
            self.cells[copy].setText(self.cells[cell].text())
            self._known_db.pop(copy, None)
            if cell in self._known_db:
                self._known_db[copy] = self._known_db[cell]
        self._show_blanks()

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
            if ratio := self._ratio:
                tables = completed(typed := self.gains_db())
                tables |= {e: compressed(tables[e], ratio) for e in ears_with_medium_only(typed)}
        for ear, button in self.same.items():
            button.setEnabled(
                any(f.text() for cell, f in self.cells.items() if cell.ear is not ear)
            )
        filled_db = {c: reading_db(db, c, self.quantity) for c, db in by_cell(tables).items()}
        for cell, field in self.cells.items():
            field.setPlaceholderText(phrases.plain(filled_db[cell], 1) if cell in filled_db else "")
            mark(field, "invalid", self._is_mistyped(cell))
        self.changed.emit()
