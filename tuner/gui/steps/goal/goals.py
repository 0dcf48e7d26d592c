"""A visit's goals: the buttons that choose them, and the queue that they make."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from tuner.app.planning import SessionPlan
from tuner.errors import TunerError
from tuner.gui.common.fields import Choices
from tuner.gui.common.widgets import Button, Card, Label, Notice, Scroll, column, panel, row
from tuner.hearing.audiology.audiogram import Ear
from tuner.reports import phrases
from tuner.session.visits.goal import Goal, GoalKind

_COLUMNS = {GoalKind.COMPLAINT: ("Complaints", 35), GoalKind.PROGRAMME: ("Programmes", 26)}
"""Each column has a heading, and room for so many letters."""
_EARS = {"": "Both ears"} | {ear: f"{ear.title()} ear" for ear in Ear}


class GoalToggles(Card):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._goals: Mapping[str, Goal] = {}
        self._chosen: dict[str, Ear | None] = {}
        self.buttons: dict[str, Button] = {}
        self._scroll = Scroll()
        self.add(Label("What is the visit for?", "heading"), (self._scroll, 1))

    @property
    def queue(self) -> list[Goal]:
        """Complaints come first, because a confirmed one changes the start of each programme."""
        chosen = (self._goals[name].for_ear(ear) for name, ear in self._chosen.items())
        return sorted(chosen, key=lambda goal: goal.kind is GoalKind.PROGRAMME)

    def offer(self, goals: Mapping[str, Goal]) -> None:
        if goals != self._goals:
            self._chosen = {n: e for n, e in self._chosen.items() if goals.get(n) == self._goals[n]}
            self._goals = goals
            self._lay_out()
        self._mark()

    def choose(self, ears: Mapping[str, Ear | None]) -> None:
        """Queue the goals with these names, each for one ear or for both."""
        self._chosen = dict(ears)
        self._mark()
        self.changed.emit()

    def choose_ear(self, name: str, ear: Ear | None) -> None:
        self.choose(self._chosen | {name: ear})

    def forget(self) -> None:
        self._chosen.clear()
        self._mark()

    def _lay_out(self) -> None:
        self.buttons, columns = {}, []
        for kind, (heading, letters) in _COLUMNS.items():
            buttons = {
                n: self._button(g, letters) for n, g in self._goals.items() if g.kind is kind
            }
            parts = column(Label(heading, "muted"), *buttons.values(), None, spacing=4)
            columns.append((parts, letters))
            self.buttons |= buttons
        self._scroll.setWidget(panel(row(*columns)))

    def _button(self, goal: Goal, letters: int) -> Button:
        toggle = partial(self._toggle, goal.name)
        button = Button(phrases.shortened(goal.title, letters), toggle, "goal")
        button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        button.setAccessibleName(goal.title)
        return button

    def _toggle(self, name: str) -> None:
        others = {each: ear for each, ear in self._chosen.items() if each != name}
        self.choose(others if name in self._chosen else others | {name: None})

    def _mark(self) -> None:
        for name, button in self.buttons.items():
            button.setChecked(name in self._chosen)


class QueuedGoal(QWidget):
    """Says what one goal plays, and why it cannot run if it cannot."""

    def __init__(
        self, goal: Goal, preview: Callable[[Goal], None], pick_ear: Callable[[Ear | None], None]
    ) -> None:
        super().__init__()
        self.goal = goal
        self.refusal = Notice()
        self.ears = Choices(f"Ears: {goal.title}", _EARS, lambda k: pick_ear(Ear(k) if k else None))
        self.ears.select(goal.ear or "")
        self.preview = Button("Preview", partial(preview, goal))
        self.preview.setAccessibleName(f"Preview, softly: {goal.title}")
        self.facts = Label(_facts(goal), "muted", wrap=True)
        heading = row((Label(goal.title, "heading", wrap=True), 1), self.ears, self.preview)
        self.setLayout(column(heading, self.facts, self.refusal, spacing=2))

    def show_plan(self, plan: SessionPlan) -> None:
        if not isinstance(plan.conditions, TunerError):
            self.facts.setText(_facts(self.goal, plan.conditions.untuned))
        try:
            plan.require_possible()
        except TunerError as error:
            self.refusal.say(f"{error}.".removeprefix(f"{plan.setup.title}: "))


def _facts(goal: Goal, untuned: Container[str] = ()) -> str:
    tuned = [each.label.lower() for each in goal.device.controls if each.name not in untuned]
    scene = f"{goal.material.label} at {goal.material.input_db_spl:g} dB SPL"
    return f"{scene}. Tunes {', '.join(tuned) or 'nothing'}. {goal.remark}"


class GoalQueue(Scroll):
    def __init__(
        self, preview: Callable[[Goal], None], pick_ear: Callable[[str, Ear | None], None]
    ) -> None:
        super().__init__()
        self._preview, self._pick_ear = preview, pick_ear
        self.rows: dict[str, QueuedGoal] = {}

    def show_goals(self, goals: Sequence[Goal], both_aided: bool) -> None:
        focused = [name for name, each in self.rows.items() if each.ears.hasFocus()]
        self.rows = {
            goal.name: QueuedGoal(goal, self._preview, partial(self._pick_ear, goal.name))
            for goal in goals
        }
        # A list of ears that asked for this is still handling its own event.
        if before := self.takeWidget():
            before.setParent(self)
            before.deleteLater()
        self.setWidget(panel(column(*self.rows.values(), None, spacing=12)))
        for name, each in self.rows.items():
            each.ears.setVisible(each.goal.has_ears and (both_aided or bool(each.goal.ear)))
            if name in focused:
                each.ears.setFocus()
