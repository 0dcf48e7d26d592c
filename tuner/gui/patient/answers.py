"""The patient's answers: five with a strength, or three without."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from tuner.app.library.wording import Wording
from tuner.gui.patient.widgets import PatientButton, match_sizes
from tuner.learning.answers import Answer, Strength
from tuner.session.trial import OPTION_NAMES

# A place is a row, a column and the number of columns spanned, from "A, much" to "B, much".
_IN_A_ROW = ((0, 0, 1), (0, 1, 1), (0, 2, 1), (0, 3, 1), (0, 4, 1))
_STACKED = ((0, 0, 1), (1, 0, 1), (2, 0, 2), (1, 1, 1), (0, 1, 1))


class AnswerButtons(QWidget):
    def __init__(self, give: Callable[[Answer], None]) -> None:
        super().__init__()
        self._give = give
        self._graded, self._narrow = True, False
        much_a = self._button(partial(self._prefer, 0, Strength.STRONG), "7")
        a = self._button(partial(self._prefer, 0, Strength.SLIGHT), "1")
        self.tie = self._button(partial(give, Answer(preferred=None)), "2", "N")
        b = self._button(partial(self._prefer, 1, Strength.SLIGHT), "3")
        much_b = self._button(partial(self._prefer, 1, Strength.STRONG), "9")
        self.prefer = (a, b)
        """These say "a little" among five answers, and are a plain choice among three."""
        self.prefer_much = (much_a, much_b)
        self.buttons = (much_a, a, self.tie, b, much_b)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)
        self._arrange()

    def make_narrow(self, narrow: bool) -> None:
        self._narrow = narrow
        self._arrange()

    def offer(self, wording: Wording, graded: bool) -> None:
        for name, button, much in zip(OPTION_NAMES, self.prefer, self.prefer_much, strict=True):
            button.say((wording.prefer_a_little if graded else wording.prefer).format(option=name))
            much.say(wording.prefer_much.format(option=name))
        self.tie.say(wording.no_difference)
        if graded != self._graded:
            self._graded = graded
            self._arrange()

    def _button(self, action: Callable[[], None], *keys: str) -> PatientButton:
        button = PatientButton(action, "primary", keys)
        button.setParent(self)
        return button

    def _prefer(self, option: int, strength: Strength) -> None:
        self._give(Answer(preferred=option, strength=strength if self._graded else None))

    def _arrange(self) -> None:
        shown = self.buttons if self._graded else self.buttons[1:-1]
        places = _STACKED if self._narrow else _IN_A_ROW
        for button, (line, place, span) in zip(self.buttons, places, strict=True):
            self._grid.removeWidget(button)
            self._grid.addWidget(button, line, place, 1, span)
            button.setVisible(button in shown)
        match_sizes(shown)
