"""The small pieces that every screen is made of."""

import html
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QMouseEvent, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from tuner.errors import TunerError

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A part is a widget or a layout, perhaps with its stretch. ``None`` is space that stretches."""


class Label(QLabel):
    """A label that shows plain text. Qt would otherwise take a code such as ``<b>Ö`` for markup."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setProperty("role", role)
        self._heights: dict[int, int] = {}
        self._measured: tuple[object, ...] = ()

    def heightForWidth(self, width: int) -> int:
        """Nested layouts ask this many times at each change, and Qt sets the text anew for each."""
        shown = (
            self.text(),
            self.wordWrap(),
            self.font(),
            self.contentsMargins(),
            self.minimumSize(),
        )
        if shown != self._measured:
            self._heights, self._measured = {}, shown
        if width not in self._heights:
            self._heights[width] = super().heightForWidth(width)
        return self._heights[width]


class Button(QPushButton):
    """A button on which a double click counts once."""

    def __init__(
        self, text: str, action: Callable[[], object], role: str = "", keys: str = ""
    ) -> None:
        super().__init__(autoDefault=True)
        self.setCheckable(role in ("tab", "goal", "play"))
        self.setText(text)
        self.setProperty("role", role)
        self.clicked.connect(lambda: action())
        if keys:
            self.setToolTip(keys)
            QShortcut(QKeySequence(keys), self).activated.connect(self.click)

    def setText(self, text: str) -> None:
        """Show the text as it is. Qt would otherwise take an ampersand for a shortcut's mark."""
        super().setText(text.replace("&", "&&"))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()


class Bullets(Label):
    def __init__(self) -> None:
        super().__init__(wrap=True)
        self.setTextFormat(Qt.TextFormat.RichText)

    def list_out(self, lines: Sequence[str]) -> None:
        rows = "".join(f"<tr><td>•</td><td>{html.escape(line)}</td></tr>" for line in lines)
        self.setText(f'<table cellspacing="4">{rows}</table>')
        self.setVisible(bool(lines))


class Bar(QProgressBar):
    def __init__(self, name: str, lowest: int = 0, highest: int = 100) -> None:
        super().__init__(minimum=lowest, maximum=highest, textVisible=False)
        self.setAccessibleName(name)


class Card(QFrame):
    def __init__(self, *parts: Part) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._box = column(*parts, margin=12, spacing=6)
        self.setLayout(self._box)

    def add(self, *parts: Part) -> None:
        _filled(self._box, parts, margin=12, spacing=6)


class Pages(QStackedWidget):
    """Shows one page at a time. Hidden pages do not affect the window's smallest size."""

    def __init__(self, *pages: QWidget) -> None:
        super().__init__()
        for page in pages:
            self.addWidget(page)
        self.currentChanged.connect(self._size_by_current)
        self._size_by_current()

    def _size_by_current(self) -> None:
        for index in range(self.count()):
            shown = index == self.currentIndex()
            policy = QSizePolicy.Policy.Preferred if shown else QSizePolicy.Policy.Ignored
            if page := self.widget(index):
                page.setSizePolicy(policy, policy)


class Scroll(QScrollArea):
    """Shows one widget, which scrolls if it is too tall. A new one deletes the one before."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setProperty("role", "plain")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def setWidget(self, widget: QWidget) -> None:
        super().setWidget(widget)
        widget.setAutoFillBackground(False)


class Notice(Label):
    """A message, which by default is a warning. With nothing to say it is hidden."""

    def __init__(self, role: str = "warning") -> None:
        super().__init__(role=role, wrap=True)
        self.hide()

    def say(self, message: str) -> None:
        self.setText(message)
        self.setVisible(bool(message))

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Show why the action inside was refused, or clear the message if it was not."""
        self.say("")
        try:
            yield
        except TunerError as error:
            self.say(f"{error}.")


def mark(widget: QWidget, name: str, value: bool) -> None:
    """Set a property that the style sheet selects on."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def row(*parts: Part, spacing: int = 10) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, 0, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 10) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def table(rows: Sequence[Sequence[str]]) -> QGridLayout:
    """Lay out numbers, with their headings in the first row and the first column."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(3)
    for line, cells in enumerate(rows):
        for place, text in enumerate(cells):
            side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
            grid.addWidget(Label(text, "" if line and place else "muted"), line, place, side)
    return grid


def panel(layout: QLayout) -> QWidget:
    """Wrap a layout in a widget, so that it can be hidden or disabled as a whole."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _filled(box: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> QBoxLayout:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box
