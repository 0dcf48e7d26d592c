"""The cards that say how a session stands, while it learns and during the blind check."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from tuner.app.kinds import description_of
from tuner.app.running.view import SessionView
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.theme import SERIES_COLOURS
from tuner.gui.common.widgets import Button, Card, Label, column, mark, panel, row
from tuner.reports import phrases, status
from tuner.reports.status import Fact
from tuner.session.consistency import Consistency
from tuner.session.state import Session

_ROOMY_LINES, _ROOMY_LETTERS = 4, 9
_TEXT_WIDTH = 520
_EXPLANATION = (
    "The patient is comparing the result with the starting fit. The plots, the levels and the "
    "score are hidden until the check ends, so that neither of you can tell which is which."
)


def inattention(session: Session) -> str:
    """Say what to do about missed obvious pairs, or nothing if there is no need."""
    if session.result or not Consistency.of(session).missed_twice:
        return ""
    return (
        "The patient has missed two obvious pairs. Pause, and check that they understand the task. "
        "They may only have an unusual taste."
    )


class NowPanel(Card):
    def __init__(self, controller: SessionController) -> None:
        lines = [
            (Label(), Label(role="figure"), Label(role="muted", wrap=True)) for _ in SERIES_COLOURS
        ]
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(0)
        for line, labels in enumerate(lines):
            for place, label in enumerate(labels):
                grid.addWidget(label, line, place)
        grid.setColumnStretch(2, 1)
        super().__init__()
        self.lines, self._facts = lines, Facts()
        self.undo = Button("Undo the last answer", controller.undo)
        self.add(row(Label("Best so far", "heading"), None, self.undo), grid, self._facts, None)

    def show_view(self, view: SessionView) -> None:
        session = view.session
        description = description_of(session)
        shown = description.lines
        crowded = len(shown) > _ROOMY_LINES
        wordy = any(len(line.value) > _ROOMY_LETTERS for line in shown)
        for index, labels in enumerate(self.lines):
            for label in labels:
                label.setVisible(index < len(shown))
        for (name, value, interval), line in zip(self.lines, shown, strict=False):
            name.setText(phrases.shortened(line.label, 24))
            value.setText(phrases.shortened(line.value, 16))
            mark(value, "crowded", crowded or wordy)
            interval.setText(line.detail)
        self._facts.show_facts(
            [
                *status.this_pair(session, description),
                *status.so_far(session, view.weekly_dose),
                *[status.guided_by(session, view.favourites)] * (not crowded),
            ]
        )
        self.undo.setEnabled(view.may_undo)


class BlindCheckCard(Card):
    """Takes the place of the plots and the estimate."""

    def __init__(self, controller: SessionController) -> None:
        super().__init__()
        self._facts = Facts()
        self.undo = Button("Undo the last answer", controller.undo)
        title, explanation = Label("Blind check", "title"), Label(_EXPLANATION, wrap=True)
        text = panel(column(title, explanation, self._facts, row(self.undo, None), spacing=16))
        text.setFixedWidth(_TEXT_WIDTH)
        self.add(None, row(None, text, None), None)

    def show_view(self, view: SessionView) -> None:
        self._facts.show_facts(status.so_far(view.session, view.weekly_dose))
        self.undo.setEnabled(view.may_undo)


class Facts(QWidget):
    """A short list of named facts, which is rewritten in place."""

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[Label, Label]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(14)
        self._grid.setVerticalSpacing(2)
        self._grid.setColumnStretch(1, 1)

    def show_facts(self, facts: Sequence[Fact]) -> None:
        while len(self._rows) < len(facts):
            self._add_row()
        for labels, fact in zip_longest(self._rows, facts):
            for label, text in zip(labels, fact or ("", ""), strict=True):
                label.setText(text)
                label.setVisible(bool(text))

    def _add_row(self) -> None:
        labels = Label(role="muted"), Label(wrap=True)
        for place, label in enumerate(labels):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(label, len(self._rows), place)
        self._rows.append(labels)
