"""Shows the present estimate, the pair on offer and how the patient is doing."""

from PySide6.QtWidgets import QGridLayout

from tuner.app.kinds import description_of
from tuner.app.running.view import SessionView
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.theme import SERIES_COLOURS
from tuner.gui.common.widgets import Button, Card, Label, mark, row
from tuner.gui.steps.listen.facts import Facts
from tuner.reports import phrases, status
from tuner.session.consistency import Consistency
from tuner.session.state import Session

_ROOMY_LINES = 4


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
        lines = [(Label(), Label(role="figure"), Label(role="muted")) for _ in SERIES_COLOURS]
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
        for index, labels in enumerate(self.lines):
            for label in labels:
                label.setVisible(index < len(shown))
        for (name, value, interval), line in zip(self.lines, shown, strict=False):
            name.setText(phrases.shortened(line.label, 24))
            value.setText(line.value)
            mark(value, "crowded", crowded)
            interval.setText(line.detail)
        self._facts.show_facts(
            [
                *status.this_pair(session, description),
                *status.so_far(session, view.weekly_dose),
                *[status.guided_by(session, view.favourites)] * (not crowded),
            ]
        )
        self.undo.setEnabled(view.may_undo)
