"""A visit's goals: the buttons that choose them, and the queue that they make."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from tuner.app.planning import SessionPlan
from tuner.errors import TunerError
from tuner.gui.common.widgets import Button, Card, Label, Notice, Scroll, column, panel, row
from tuner.reports import phrases
from tuner.session.progress import typical_minutes
from tuner.session.visits.goal import Goal, GoalKind

_HEADINGS = {GoalKind.COMPLAINT: "Complaints", GoalKind.PROGRAMME: "Programmes"}
_ACROSS = {GoalKind.COMPLAINT: 1, GoalKind.PROGRAMME: 2}
_LETTERS_ACROSS = 28


class GoalToggles(Card):
    """With no goal chosen, the session is a custom one."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._goals: Mapping[str, Goal] = {}
        self._chosen: list[str] = []
        self.buttons: dict[str, Button] = {}
        self.custom = Button("Custom", partial(self.choose, ()), "goal")
        self._scroll = Scroll()
        self.add(Label("What is the visit for?", "heading"), (self._scroll, 1), self.custom)

    @property
    def queue(self) -> list[Goal]:
        """Complaints come first, because a confirmed one changes the start of each programme."""
        chosen = (self._goals[name] for name in self._chosen)
        return sorted(chosen, key=lambda goal: goal.kind is GoalKind.PROGRAMME)

    def offer(self, goals: Mapping[str, Goal]) -> None:
        if goals != self._goals:
            self._goals = goals
            self._chosen = [name for name in self._chosen if name in goals]
            self._lay_out()
        self._mark()

    def choose(self, names: Sequence[str]) -> None:
        self._chosen = list(names)
        self._mark()
        self.changed.emit()

    def forget(self) -> None:
        self._chosen.clear()
        self._mark()

    def _lay_out(self) -> None:
        self.buttons, parts = {}, column(spacing=4)
        for kind, heading in _HEADINGS.items():
            grid, across = QGridLayout(), _ACROSS[kind]
            of_kind = (goal for goal in self._goals.values() if goal.kind is kind)
            for index, goal in enumerate(of_kind):
                title = phrases.shortened(goal.title, _LETTERS_ACROSS // across)
                button = Button(title, partial(self._toggle, goal.name), "goal")
                button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                button.setAccessibleName(goal.title)
                grid.addWidget(button, *divmod(index, across))
                self.buttons[goal.name] = button
            parts.addWidget(Label(heading, "muted"))
            parts.addLayout(grid)
            parts.addSpacing(6)
        self._scroll.setWidget(panel(column(parts, None)))

    def _toggle(self, name: str) -> None:
        others = [each for each in self._chosen if each != name]
        self.choose(others if name in self._chosen else [*others, name])

    def _mark(self) -> None:
        self.custom.setChecked(not self._chosen)
        for name, button in self.buttons.items():
            button.setChecked(name in self._chosen)


class QueuedGoal(QWidget):
    """Says what one goal plays, and whether it can run."""

    def __init__(self, place: int, goal: Goal, preview: Callable[[Goal], None]) -> None:
        super().__init__()
        self._goal = goal
        self.title = Label(f"{place + 1}. {goal.title}", "heading", wrap=True)
        self.state = Label("Checking…", "muted")
        self.refusal = Notice()
        self.preview = Button("Preview", partial(preview, goal))
        self.preview.setAccessibleName(f"Preview, softly: {goal.title}")
        controls = ", ".join(control.label.lower() for control in goal.device.controls)
        scene = f"{goal.material.label} at {goal.material.input_db_spl:g} dB SPL"
        self.facts = Label(f"{scene}. Tunes {controls}.\n“{goal.question}”", "muted", wrap=True)
        remarks = [Label(goal.remark, "caption", wrap=True)] if goal.remark else []
        heading = row((self.title, 1), self.state, self.preview)
        self.setLayout(column(heading, self.facts, *remarks, self.refusal, spacing=2))

    def show_plan(self, plan: SessionPlan) -> None:
        try:
            plan.require_possible()
        except TunerError as error:
            self.state.setText("Cannot run")
            self.refusal.say(f"{error}.".removeprefix(f"{self._goal.title}: "))

        else:
            self.state.setText(f"Ready, about {typical_minutes([self._goal])} min")


class GoalQueue(Scroll):
    def __init__(self, preview: Callable[[Goal], None]) -> None:
        super().__init__()
        self._preview = preview
        self.rows: dict[str, QueuedGoal] = {}

    def show_goals(self, goals: Sequence[Goal]) -> None:
        self.rows = {
            goal.name: QueuedGoal(place, goal, self._preview) for place, goal in enumerate(goals)
        }
        self.setWidget(panel(column(*self.rows.values(), None, spacing=12)))
