"""The fields in which a value is picked or typed, and the form that lays them out."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QGridLayout, QWidget

from tuner.gui.common.widgets import Label

_FORM_LABEL_WIDTH = 130


class Choices(QComboBox):
    """A drop-down list that reports only what the user picks."""

    def __init__(
        self, name: str, labels: Mapping[str, str], picked: Callable[[str], object] | None = None
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.offer(labels)
        if picked:
            self.activated.connect(lambda: picked(self.key))

    def offer(self, labels: Mapping[str, str]) -> None:
        """Replace the choices, and keep the selected one if it is still among them."""
        chosen = self.key
        self.clear()
        for key, text in labels.items():
            self.addItem(text, str(key))
        if chosen in labels:
            self.select(chosen)

    def shrinkable(self) -> Self:
        """Let long labels be cut short, so that they cannot widen the window."""
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        return self

    @property
    def key(self) -> str:
        return str(self.currentData())

    def select(self, key: str) -> None:
        self.setCurrentIndex(self.findData(str(key)))


class Number(QDoubleSpinBox):
    """A number field that reports a value once the user has finished typing or stepped to it."""

    def __init__(
        self, name: str, unit: str, lowest: float, highest: float, step: float = 1
    ) -> None:
        super().__init__(suffix=f" {unit}")
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)
        self.setDecimals(len(f"{step:g}".partition(".")[2]))
        self.setRange(lowest, highest)
        self.setSingleStep(step)

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self):
            self.setValue(value)


class Stepped(Number):
    """A number field whose steps go through a list of values, which need not be evenly spaced."""

    def __init__(self, name: str, unit: str, values: Sequence[float]) -> None:
        self._values = values
        super().__init__(name, unit, 0, 0)
        texts = (np.format_float_positional(each, trim="-") for each in values)
        self.setDecimals(max(len(text.partition(".")[2]) for text in texts))
        self.setRange(values[0], values[-1])

    def stepBy(self, steps: int) -> None:
        self.interpretText()
        if steps > 0:
            place = min(bisect_right(self._values, self.value()) - 1 + steps, len(self._values) - 1)
        else:
            place = max(bisect_left(self._values, self.value()) + steps, 0)
        self.setValue(self._values[place])
        self.selectAll()

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        if self.decimals():
            return text.rstrip(self.locale().zeroDigit()).removesuffix(self.locale().decimalPoint())
        return text


class ConsentBox(QCheckBox):
    def __init__(self) -> None:
        super().__init__("The patient consents to sharing their answers, under a pseudonym")
        self.setToolTip("Their answers join the clinic’s population, and may be exported for study")


def form(*fields: QWidget) -> QGridLayout:
    """Lay out each field beside its accessible name. A check box shows its own text instead."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setColumnStretch(1, 1)
    grid.setColumnMinimumWidth(0, _FORM_LABEL_WIDTH)
    for line, field in enumerate(fields):
        grid.addWidget(Label(field.accessibleName(), "muted"), line, 0)
        grid.addWidget(field, line, 1)
    return grid
