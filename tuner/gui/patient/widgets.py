"""The labels and buttons of the patient's window, whose text is wrapped and sized to fit.

The window's parts get their room from the layout alone, so a longer text never moves a button.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPainter,
    QPaintEvent,
    QPalette,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextOption,
)
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QStyle, QStyleOptionButton, QWidget

from tuner.app.library.wording import Wording
from tuner.gui.common import theme
from tuner.gui.common.widgets import Button, Label
from tuner.gui.patient import symbols
from tuner.gui.patient.keys import press_by_keys
from tuner.learning.answers import Answer, Strength
from tuner.session.trial import OPTION_NAMES

_IGNORED = QSizePolicy.Policy.Ignored
_SYMBOL_PX = 44
_LETTER_PT = 96
# A place is a row, a column and the number of columns spanned, from "A, much" to "B, much".
_IN_A_ROW = ((0, 0, 1), (0, 1, 1), (0, 2, 1), (0, 3, 1), (0, 4, 1))
_STACKED = ((0, 0, 1), (1, 0, 1), (2, 0, 2), (1, 1, 1), (0, 1, 1))
SMALLEST_PT = 20
_LAST_RESORT_PT = 4
_Wrap = QTextOption.WrapMode


class Caption:
    """This is the text of one label or button, with the size that is wanted for it."""

    def __init__(self, room: Callable[[], QRect], bold: bool) -> None:
        self.text = ""
        self.room = room
        self.bold = bold
        self.wanted_pt = SMALLEST_PT
        self.peers: Sequence[Caption] = (self,)

    @property
    def size_pt(self) -> int:
        return min(peer._fitting_pt() for peer in self.peers)

    def draw(self, painter: QPainter, colour: str) -> None:
        _draw_text(painter, self.text, self.room(), self.size_pt, self.bold, colour)

    def _fitting_pt(self) -> int:
        room = self.room()
        return _largest_pt(self.text, room.width(), room.height(), self.wanted_pt, self.bold)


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
        size_pt = _largest_pt(self.name, side, side, _LETTER_PT, True)
        _draw_text(painter, self.name, letter, size_pt, True, colour)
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


@lru_cache(maxsize=512)
def _largest_pt(text: str, width: int, height: int, wanted_pt: int, bold: bool) -> int:
    """Give the largest size, up to the wanted one, at which the text fits.

    A word is only broken once the size is down to ``SMALLEST_PT``. A text that is too long even
    then is made smaller still, because a small word is better than a missing one.
    """
    for size_pt in range(wanted_pt, _LAST_RESORT_PT, -1):
        wrap = _Wrap.WordWrap if size_pt > SMALLEST_PT else _Wrap.WrapAtWordBoundaryOrAnywhere
        needed = _typeset(text, width, size_pt, bold, wrap).size()
        if needed.width() <= width and needed.height() <= height:
            return size_pt
    return _LAST_RESORT_PT


def _draw_text(
    painter: QPainter, text: str, room: QRect, size_pt: int, bold: bool, colour: str
) -> None:
    """Draw the text in the middle of its room."""
    document = _typeset(text, room.width(), size_pt, bold, _Wrap.WrapAtWordBoundaryOrAnywhere)
    context = QAbstractTextDocumentLayout.PaintContext()
    palette = QPalette()
    palette.setColor(QPalette.ColorRole.Text, QColor(colour))
    context.palette = palette
    painter.save()
    painter.translate(room.left(), room.top() + (room.height() - document.size().height()) / 2)
    document.documentLayout().draw(painter, context)
    painter.restore()


def _typeset(text: str, width: int, size_pt: int, bold: bool, wrap: _Wrap) -> QTextDocument:
    font = QFont()
    font.setPointSize(size_pt)
    font.setBold(bold)
    option = QTextOption(Qt.AlignmentFlag.AlignHCenter)
    option.setWrapMode(wrap)
    document = QTextDocument()
    document.setDefaultFont(font)
    document.setDefaultTextOption(option)
    document.setDocumentMargin(0)
    document.setPlainText(text)
    paragraph = QTextBlockFormat()
    paragraph.setTopMargin(size_pt / 3)
    cursor = QTextCursor(document)
    while cursor.movePosition(QTextCursor.MoveOperation.NextBlock):
        cursor.mergeBlockFormat(paragraph)
    document.setTextWidth(width)
    return document
