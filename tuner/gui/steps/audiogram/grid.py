"""An audiogram is typed into these cells, one kind of curve at a time."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QGridLayout, QLineEdit

from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Label, Notice, mark
from tuner.hearing.audiology.audiogram import AUDIOMETRIC_HZ, Ear, Measure, Threshold
from tuner.readers.tables.notation import parse_threshold, threshold_text


class AudiogramHistory(QObject):
    """This keeps the changes to the open patient's audiogram, so that they can be undone."""

    can_undo = Signal(bool)

    def __init__(self, current: OpenPatient) -> None:
        super().__init__()
        self._current = current
        self._earlier: list[dict[str, object]] = []

    def change(self, **hearing: object) -> None:
        before = {name: getattr(self._current.hearing, name) for name in hearing}
        if before != hearing:
            self._current.change(**hearing)
            self._earlier.append(before)
            self.can_undo.emit(True)

    def undo(self) -> None:
        self._current.change(**self._earlier[-1])
        self._earlier.pop()
        self.can_undo.emit(bool(self._earlier))

    def forget(self) -> None:
        """One patient's thresholds must never be put back into another's record."""
        self._earlier.clear()
        self.can_undo.emit(False)


class _ThresholdCell(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """Leave Ctrl+Z to the audiogram's Undo, unless something is being typed here."""
        is_undo = isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo)
        if is_undo and not self.isModified():
            event.ignore()
            return False
        return super().event(event)


class AudiogramGrid(QGridLayout):
    def __init__(self, current: OpenPatient, history: AudiogramHistory, notice: Notice) -> None:
        super().__init__()
        self._current = current
        self._history = history
        self._notice = notice
        self.measure = Measure.AIR
        self.cells: dict[tuple[Ear, int], QLineEdit] = {}

        self.setVerticalSpacing(3)
        for line, frequency_hz in enumerate(AUDIOMETRIC_HZ, start=1):
            label = Label(f"{frequency_hz} Hz", "muted")
            self.addWidget(label, line, 0, Qt.AlignmentFlag.AlignRight)
        for place, ear in enumerate(Ear, start=1):
            self.addWidget(Label(ear.title(), ear), 0, place, Qt.AlignmentFlag.AlignCenter)
            for line, frequency_hz in enumerate(AUDIOMETRIC_HZ, start=1):
                self.addWidget(self._cell(ear, frequency_hz), line, place)

        current.changed.connect(self._show)

    def commit(self) -> None:
        """Take in every cell, so that nothing mistyped is passed over. Raises ``InputError``."""
        for ear, frequency_hz in self.cells:
            self._take(ear, frequency_hz)

    def switch_to(self, measure: Measure) -> None:
        """Show these curves, in place of anything that was typed but not taken in."""
        self.measure = measure
        for cell in self.cells.values():
            mark(cell, "invalid", False)
        self._show()

    def stored(self, ear: Ear, frequency_hz: int) -> Threshold | None:
        return self._current.hearing.audiogram.at(ear, frequency_hz, self.measure)

    def put(self, ear: Ear, frequency_hz: int, point: Threshold | None) -> None:
        rest = self._current.hearing.audiogram.without(ear, frequency_hz, self.measure)
        if cell := self.cells.get((ear, frequency_hz)):
            mark(cell, "invalid", False)
        self._history.change(audiogram=rest.including(point, self.measure) if point else rest)

    def _cell(self, ear: Ear, frequency_hz: int) -> QLineEdit:
        cell = self.cells[ear, frequency_hz] = _ThresholdCell(maxLength=12)
        cell.setProperty("role", "cell")
        cell.setAcceptDrops(False)
        cell.setAlignment(Qt.AlignmentFlag.AlignCenter)
        cell.editingFinished.connect(partial(self._typed, ear, frequency_hz))
        cell.returnPressed.connect(cell.focusNextChild)
        return cell

    def _typed(self, ear: Ear, frequency_hz: int) -> None:
        with self._notice.catching():
            self._take(ear, frequency_hz)

    def _take(self, ear: Ear, frequency_hz: int) -> None:
        cell = self.cells[ear, frequency_hz]
        if cell.text() != threshold_text(self.stored(ear, frequency_hz)):
            mark(cell, "invalid", True)
            self.put(ear, frequency_hz, parse_threshold(cell.text(), ear, frequency_hz))
        mark(cell, "invalid", False)
        cell.setModified(False)

    def _show(self) -> None:
        for (ear, frequency_hz), cell in self.cells.items():
            cell.setAccessibleName(
                f"{self.measure.label}: {ear} ear at {frequency_hz} Hz, in dB HL"
            )
            text = threshold_text(self.stored(ear, frequency_hz))
            if not cell.property("invalid") and cell.text() != text:
                cell.setText(text)
