"""The labels and buttons of the patient's window, whose text is wrapped and sized to fit."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QStyle, QStyleOptionButton, QWidget

from tuner.app.library.wording import Wording
from tuner.gui.common import theme
from tuner.gui.common.widgets import Button, Label
from tuner.gui.patient import fitted_text, symbols
from tuner.gui.patient.keys import press_by_keys
from tuner.learning.answers import Answer, Strength
from tuner.session.trial import OPTION_NAMES

_IGNORED = QSizePolicy.Policy.Ignored
_SYMBOL_PX = 44
_LETTER_PT = 96
# A place is a row, a column and the number of columns spanned, from "A, much" to "B, much".
_IN_A_ROW = ((0, 0, 1), (0, 1, 1), (0, 2, 1), (0, 3, 1), (0, 4, 1))
_STACKED = ((0, 0, 1), (1, 0, 1), (2, 0, 2), (1, 1, 1), (0, 1, 1))


class Caption:
    """This is the text of one label or button, with the size that is wanted for it."""

    def __init__(self, room: Callable[[], QRect], bold: bool) -> None:
        self.text = ""
        self.room = room
        self.bold = bold
        self.wanted_pt = fitted_text.SMALLEST_PT
        self.peers: Sequence[Caption] = (self,)

    @property
    def size_pt(self) -> int:
        return min(peer._fitting_pt() for peer in self.peers)

    def draw(self, painter: QPainter, colour: str) -> None:
        fitted_text.draw(painter, self.text, self.room(), self.size_pt, self.bold, colour)

    def _fitting_pt(self) -> int:
        room = self.room()
        return fitted_text.fitting_pt(
            self.text, room.width(), room.height(), self.wanted_pt, self.bold
        )


class PatientLabel(Label):
    def __init__(self, *, bold: bool = False) -> None:
        super().__init__()
        self.caption = Caption(self.rect, bold)
        self.setSizePolicy(_IGNORED, _IGNORED)

    def say(self, text: str) -> None:
        self.caption.text = text
        self.setText(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.caption.draw(painter, theme.current().text)


class PatientButton(Button):
    def __init__(
        self,
        action: Callable[[], None],
        role: str,
        keys: tuple[str, ...],
        symbol: symbols.Symbol | None = None,
    ) -> None:
        super().__init__("", action, role)
        self.caption = Caption(self._text_room, bold=False)
        self.symbol = symbol
        self.setSizePolicy(_IGNORED, _IGNORED)
        # A click leaves no frame behind, which might suggest the same answer next time.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        press_by_keys(self, keys)

    def say(self, text: str) -> None:
        self.caption.text = text
        self.setText(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        with QPainter(self) as painter:
            self.style().drawControl(
                QStyle.ControlElement.CE_PushButtonBevel, option, painter, self
            )
            colour = _ink(self)
            self.caption.draw(painter, colour)
            self._draw_symbol(painter, colour)

    def _text_room(self) -> QRect:
        return self.rect().adjusted(9 + (_SYMBOL_PX + 8) * bool(self.symbol), 5, -9, -5)

    def _draw_symbol(self, painter: QPainter, colour: str) -> None:
        if self.symbol:
            square = QRect(14, (self.height() - _SYMBOL_PX) // 2, _SYMBOL_PX, _SYMBOL_PX)
            symbols.draw(painter, self.symbol, square, colour)


class OptionButton(PatientButton):
    """This button plays A or B. It shows a large letter, and a loudspeaker while it plays."""

    def __init__(self, name: str, action: Callable[[], None], keys: tuple[str, ...]) -> None:
        super().__init__(action, "", keys)
        self.name = name

    def _text_room(self) -> QRect:
        return self.rect().adjusted(11, self.height() * 11 // 20, -11, -10)

    def _draw_symbol(self, painter: QPainter, colour: str) -> None:
        side = min(self.height() * 11 // 20 - 6, self.width() // 3)
        letter = QRect((self.width() - side) // 2, self.height() * 11 // 20 - side, side, side)
        size_pt = fitted_text.fitting_pt(self.name, side, side, _LETTER_PT, True)
        fitted_text.draw(painter, self.name, letter, size_pt, True, colour)
        if self.symbol:
            inset = side // 6
            beside = letter.translated(side - inset, 0).adjusted(inset, inset, -inset, -inset)
            symbols.draw(painter, self.symbol, beside, colour)


def match_sizes(buttons: Sequence[PatientButton]) -> None:
    """Draw these buttons' texts at one size, so that none stands out from the others."""
    for button in buttons:
        button.caption.peers = [each.caption for each in buttons]


def _ink(button: QWidget) -> str:
    """Give the colour of text on the background that the style sheet gives this button."""
    colours = theme.current()
    if not button.isEnabled():
        return colours.muted
    inks = {"primary": colours.on_accent, "stop": colours.on_danger, "caution": colours.on_caution}
    return inks.get(button.property("role"), colours.text)


class AnswerButtons(QWidget):
    """There are five answers with a strength, or three without."""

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
