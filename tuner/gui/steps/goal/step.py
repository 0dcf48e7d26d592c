"""The step that asks what the visit is for, and shows what each goal would be like."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tuner.app.library.catalogue import Library
from tuner.app.planning import SessionPlan, visit_setup
from tuner.app.preview import preview
from tuner.errors import InputError
from tuner.gui.common import agreement, dialogs
from tuner.gui.common.now_playing import NowPlaying
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.own_sounds import OwnSounds
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Card, Label, Notice, Pages, Scroll, column, row
from tuner.gui.steps.goal.before_starting import BeforeStarting
from tuner.gui.steps.goal.custom import CustomForm
from tuner.gui.steps.goal.goals import GoalQueue, GoalToggles
from tuner.gui.steps.goal.levels import LevelsCard
from tuner.reports import phrases
from tuner.session.limits.binding import Press
from tuner.session.progress import typical_minutes
from tuner.session.setup import Setup
from tuner.session.visits.goal import MOST_GOALS, Goal
from tuner.storage.store import Store
from tuner.validation import revised

_TOGGLES_WIDTH = 550
_CUSTOM = ""
"""A custom session's plan is kept under this name, which no goal can have."""


class GoalStep(QWidget):
    custom: CustomForm

    def __init__(
        self, store: Store, current: OpenPatient, controller: SessionController, notice: Notice
    ) -> None:
        super().__init__()
        self._store, self._library = store, Library(store.library_store)
        self._current, self._controller, self._notice = current, controller, notice
        self._research = False
        self._own_goals: dict[str, Goal] = {}
        """These were made from the patient's record, and are not in the Library."""
        self._wanted: list[str] = []
        self._plans: dict[str, SessionPlan] = {}
        """These are kept by the goal's name, until anything that they depend on changes."""
        self._planned: dict[str, Sequence[Goal]] = {}
        self.toggles = GoalToggles()
        self.heading = Label(role="heading", wrap=True)
        self.to_custom = Button("Custom session", lambda: self.toggles.choose({}))
        self.playing = NowPlaying(controller)
        self.queue = GoalQueue(lambda goal: self._preview([goal]), self.toggles.choose_ear)
        self.sounds = OwnSounds(store, current, controller)
        self._custom_place = Scroll()
        self._chosen = Pages(self._custom_place, self.queue)
        self.levels = LevelsCard()
        self.before = BeforeStarting(
            self._library.languages, current, controller.audio_output, notice
        )

        self.toggles.setFixedWidth(_TOGGLES_WIDTH)
        heading = row((self.heading, 1), self.to_custom, self.playing)
        visit = Card(heading, (self._chosen, 1), self.sounds)
        self.levels.setFixedWidth(_TOGGLES_WIDTH)
        choosing = column((self.toggles, 1), self.levels)
        self.setLayout(row(choosing, (column((visit, 1), self.before), 1)))

        current.changed.connect(self._forget_plans)
        self.toggles.changed.connect(self._look_ahead)
        self.toggles.changed.connect(self._drop_unchosen, Qt.ConnectionType.QueuedConnection)
        self.sounds.changed.connect(self._look_ahead)
        self.before.needs.changed.connect(self._offer)
        self.levels.changed.connect(self._plan_again)
        self.levels.clearing_asked.connect(self._clear_too_loud)
        self.levels.review_asked.connect(self._review_code)
        self.forget_choices()

    def setup(self) -> Setup:
        return self._setup_for(self._goals)

    def choose(self, goals: Sequence[Goal]) -> None:
        """Queue these goals in place of any others. They need not be in the Library."""
        self._own_goals = {goal.name: goal.for_ear(None) for goal in goals}
        self._offer()
        self.toggles.choose({goal.name: goal.ear for goal in goals})

    def show_research(self, shown: bool) -> None:
        """With research shown, a visit with no goal is a custom session."""
        self._research = shown
        if self.isVisible():
            self._look_ahead()

    def forget_choices(self) -> None:
        """Make ready for another patient. The form is made anew, so that no field can be missed."""
        self.toggles.forget()
        self.custom = CustomForm(self._library, partial(self._preview, []))
        self.custom.changed.connect(self._plan_again)
        self._custom_place.setWidget(self.custom)
        self._forget_plans()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._offer()

    @property
    def _goals(self) -> list[Goal]:
        return list(map(self.sounds.applied, self.toggles.queue))

    def _drop_unchosen(self) -> None:
        """A goal from outside the Library may have taken the place of a programme's own."""
        queued = {goal.name for goal in self.toggles.queue}
        if not queued >= self._own_goals.keys():
            self._own_goals = {n: goal for n, goal in self._own_goals.items() if n in queued}
            self._offer()

    def _offer(self) -> None:
        self.sounds.offer()
        with self._notice.catching():
            self.toggles.offer(self._library.goals() | self._own_goals)
            self.custom.offer(
                self._library.languages.resolve(self._current.patient.screen.language)
            )
            self.before.show_patient()
            self._plan_again()

    def _setup_for(self, goals: Sequence[Goal]) -> Setup:
        if not (goals or self._research):
            raise InputError("Choose what the visit is for")
        hearing = self._current.hearing
        return revised(
            visit_setup(hearing, goals) if goals else self.custom.setup(hearing),
            language=self.before.needs.language.key,
            graded=self._current.patient.screen.graded,
            clinician=self.before.clinician.text().strip(),
            precautions=self.levels.precautions(hearing.intolerant),
        )

    def _forget_plans(self) -> None:
        self._plans, self._own_goals = {}, {}
        self.levels.forget()

    def _plan_again(self) -> None:
        self._plans = {}
        self._look_ahead()

    def _look_ahead(self) -> None:
        goals = self._goals
        sessions = {goal.name: [goal] for goal in goals}
        if custom := self._research and not goals:
            sessions = {_CUSTOM: []}
        if any(self._planned.get(name, each) != each for name, each in sessions.items()):
            self._plans = {}
        self._planned |= sessions
        self._wanted = list(sessions)
        self.heading.setText(
            "Custom session, unless you choose a goal" if custom else _heading(goals)
        )
        self._chosen.setCurrentWidget(self._custom_place if custom else self.queue)
        self.to_custom.setVisible(self._research and not custom)
        self.levels.setVisible(bool(sessions))
        self.sounds.show_for(goals)
        with self._notice.catching():
            self.queue.show_goals(goals, len(self._current.hearing.starting_fit().tables) > 1)
            self._show_plans()
            for name, each in sessions.items():
                self._plan(name, self._setup_for(each))

    def _plan(self, name: str, setup: Setup) -> None:
        plans, patient = self._plans, self._current.patient

        def job(_: Event) -> SessionPlan | None:
            if plans is not self._plans or name in plans or name not in self._wanted:
                return None
            return SessionPlan.of(self._store, patient, setup, self._controller.audio_output)

        def keep(plan: SessionPlan | None) -> None:
            if plan and plans is self._plans:
                plans[name] = plan
                self._show_plans()

        self._controller.work(job, keep)

    def _show_plans(self) -> None:
        plans = {name: self._plans[name] for name in self._wanted if name in self._plans}
        for name, plan in plans.items():
            if name == _CUSTOM:
                origin = phrases.population(plan.training_set.origin, False)
                self.custom.population.setText(f"Population: {origin}.")
            else:
                self.queue.rows[name].show_plan(plan)
        if len(plans) < len(self._wanted):
            self.levels.show_waiting()
        elif plans:
            self.levels.show_plans(list(plans.values()))

    def _preview(self, goals: Sequence[Goal]) -> None:
        with self._notice.catching():
            setup, patient = self._setup_for(goals), self._current.patient
            audio_output = self._controller.audio_output
            self.playing.play(partial(preview, setup, audio_output, self._store, patient))

    def _review_code(self, device_file: Path | None) -> None:
        ask = partial(dialogs.Files(self).to_open, "Find the device file", "TOML files (*.toml)")
        if path := device_file or ask():
            with self._notice.catching():
                agreement.add_device(self, self._library, path)
            self._offer()

    def _clear_too_loud(self, presses: tuple[Press, ...]) -> None:
        text = "New sessions may then play sounds as loud as the one that this patient refused."
        if dialogs.confirm(self, "Clear the limit from “Too loud”?", text, "Clear", role="stop"):
            cleared = (*self._current.hearing.cleared_presses, *(each.name for each in presses))
            with self._notice.catching():
                self._current.change(cleared_presses=cleared)
                self._look_ahead()


def _heading(goals: Sequence[Goal]) -> str:
    if not goals:
        return "Choose one goal or more"
    count = phrases.counted(len(goals), "goal")
    if len(goals) > MOST_GOALS:
        return f"This visit has {count}, and {MOST_GOALS} is the most"
    return f"{count}, about {typical_minutes(goals)} min of listening"
