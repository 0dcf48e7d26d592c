"""Show a table's own cells, with a label for each row and column that the user can change."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QMenu, QTableWidget, QTableWidgetItem

from tuner.gui.common import theme
from tuner.hearing.audiology.audiogram import AUDIOMETRIC_HZ, Ear
from tuner.readers.tables.mapped_file import MappedFile
from tuner.readers.tables.mapping import Corrections, MappedSection, Meaning, Role
from tuner.readers.tables.rows import Row

_MOST_ROWS, _MOST_LETTERS = 200, 40
_INPUTS_DB_SPL = range(40, 95, 5)
_ROW_ROLES = (Role.VALUES, Role.HEADER, Role.TITLE, Role.IGNORED)
_ROLE_NAMES = {Role.MEASURE: "Test", Role.FLAG: "Yes or no", Role.UNKNOWN: "Not understood"}


class FileCells(QTableWidget):
    def __init__(
        self,
        measures: Mapping[str, str],
        roles: Sequence[Role],
        correct: Callable[[Corrections], object],
    ) -> None:
        super().__init__()
        self._measures, self._roles, self._correct = measures, roles, correct
        self._menus: dict[tuple[int, int], Callable[[], None]] = {}
        self._facts: dict[str, tuple[str, Mapping[Any, str]]] = {
            "Of which ear": ("ear", {ear: ear.title() for ear in Ear}),
            "What was measured": ("measure", measures),
            "At which frequency": ("frequency_hz", {hz: f"{hz} Hz" for hz in AUDIOMETRIC_HZ}),
        }
        if Role.INPUT in roles:
            levels = {level: f"{level} dB SPL" for level in _INPUTS_DB_SPL}
            self._facts["At which input"] = ("input_db_spl", levels)
        else:
            self._facts["Masking"] = ("masked", {True: "Masked", False: "Unmasked"})
        self.menu = QMenu(self)
        self.setAccessibleName("The file’s cells")
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.horizontalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.cellClicked.connect(self._open_menu)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter opens a cell's menu, and must not also press the dialog's default button."""
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open_menu(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)

    def show_file(self, file: MappedFile, lines: Sequence[tuple[str, int]]) -> None:
        """Show all that is not a row of values, and of those only these lines, if any are given."""
        self.setRowCount(0)
        self._menus.clear()
        wanted = set(lines)
        for table in file.mapping:
            section = table.section
            for row in (*section.titles, *section.stack, *section.body):
                is_others = table.rows[row.line].role is Role.VALUES and wanted
                if self.rowCount() < _MOST_ROWS and (
                    not is_others or (section.sheet, row.line) in wanted
                ):
                    if [row] == section.stack[:1]:
                        self._add_column_labels(table, file.corrections)
                    self._add_row(table, row, file.corrections)
        self.resizeColumnsToContents()

    def _add_column_labels(self, table: MappedSection, said: Corrections) -> None:
        self._begin_row(table.section.sheet[:_MOST_LETTERS], len(table.columns))
        for index, meaning in enumerate(table.columns):
            change = partial(said.with_column, table.section.header, index)
            self._label(index + 1, meaning, (Role.VALUES, *self._roles, Role.IGNORED), change)

    def _add_row(self, table: MappedSection, row: Row, said: Corrections) -> None:
        own, colours = table.rows[row.line], theme.current()
        self._begin_row(str(row.line), len(row.cells))

        def change(meaning: Meaning) -> Corrections:
            is_title = bool({own.role, meaning.role} & {Role.TITLE, Role.HEADER})
            return said.with_row(table.section.sheet, row, meaning, is_title)

        self._label(0, own, _ROW_ROLES, change)
        for index, cell in enumerate(row.cells):
            column = table.columns[index] if index < len(table.columns) else Meaning(Role.UNKNOWN)
            item, colour = self._put(index + 1, cell), colours.card
            if own.role is Role.VALUES and column.role is Role.VALUES and cell:
                colour = colours.doubt if own.left_out or column.left_out else colours.tint
                if table.is_untested(cell):
                    item.setText(f"{item.text()} (not tested)")
                    colour = colours.card
                self._menus[item.row(), index + 1] = partial(self._fill_untested, cell, said)
            elif (
                own.role in (Role.VALUES, Role.HEADER) and column.role is not Role.IGNORED and cell
            ):
                colour = colours.doubt if column.role is Role.UNKNOWN else colours.neutral
            item.setBackground(
                QColor(colours.doubt if own.role is Role.TITLE and own.unknown and cell else colour)
            )
        if (
            own.role is Role.TITLE
            and sum(map(bool, row.cells)) == 1
            and row[0]
            and table.columns[1:]
        ):
            self.setSpan(self.rowCount() - 1, 1, 1, len(table.columns))

    def _begin_row(self, name: str, width: int) -> None:
        self.setColumnCount(max(self.columnCount(), width + 1))
        self.insertRow(self.rowCount())
        self.setVerticalHeaderItem(self.rowCount() - 1, QTableWidgetItem(name))

    def _put(self, place: int, text: str) -> QTableWidgetItem:
        item = QTableWidgetItem(" ".join(text[:_MOST_LETTERS].split()))
        self.setItem(self.rowCount() - 1, place, item)
        return item

    def _label(
        self,
        place: int,
        meaning: Meaning,
        roles: Sequence[Role],
        change: Callable[[Meaning], Corrections],
    ) -> None:
        facts = [
            meaning.ear and meaning.ear.title(),
            self._measures.get(meaning.measure),
            meaning.frequency_hz and f"{meaning.frequency_hz} Hz",
            meaning.input_db_spl and f"{meaning.input_db_spl} dB SPL",
            meaning.masked and "Masked",
        ]
        said = [str(fact) for fact in facts if fact]
        if meaning.role is not Role.VALUES or not said:
            said.insert(0, _name(meaning.role))
        if meaning.role is Role.VALUES and meaning.left_out:
            said = ["Not read"]
        item = self._put(place, "")
        item.setText(f"{', '.join(said)} ▾")
        item.setForeground(
            QColor(theme.EAR_COLOURS[meaning.ear] if meaning.ear else theme.current().accent)
        )
        self._menus[item.row(), place] = partial(self._fill_meanings, meaning, roles, change)

    def _open_menu(self, line: int, place: int) -> None:
        if fill := self._menus.get((line, place)):
            self.menu.clear()
            fill()
            corner = self.visualRect(self.model().index(line, place)).bottomLeft()
            self.menu.popup(self.viewport().mapToGlobal(corner))

    def _fill_untested(self, cell: str, said: Corrections) -> None:
        text = f"“{cell[:_MOST_LETTERS]}” means not tested"
        self._add_choice(self.menu, text, cell in said.untested, said.with_untested(cell))

    def _fill_meanings(
        self, meaning: Meaning, roles: Sequence[Role], change: Callable[[Meaning], Corrections]
    ) -> None:
        for role in roles:
            said = meaning if role is meaning.role else Meaning(role)
            self._add_choice(self.menu, _name(role), role is meaning.role, change(said))
        self.menu.addSeparator()
        role = meaning.role if meaning.role in (Role.TITLE, Role.HEADER) else Role.VALUES
        for title, (field, texts) in self._facts.items():
            menu = self.menu.addMenu(title)
            for value, text in texts.items():
                said = replace(meaning, role=role, **{field: value})
                self._add_choice(menu, text, value == getattr(meaning, field), change(said))

    def _add_choice(self, menu: QMenu, text: str, is_so: bool, corrections: Corrections) -> None:
        action = menu.addAction(text.replace("&", "&&"))
        action.setCheckable(True)
        action.setChecked(is_so)
        action.triggered.connect(
            lambda: self._correct(corrections), Qt.ConnectionType.QueuedConnection
        )


def _name(role: Role) -> str:
    return _ROLE_NAMES.get(role, role.title())
