"""One patient's page, which leads through the steps of an appointment."""

from contextlib import suppress
from enum import IntEnum
from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from tuner.app import voices
from tuner.app.between import between_goal, comparison_setup
from tuner.app.follow_up import say_programmed
from tuner.app.library.catalogue import Library
from tuner.app.running.view import SessionView, Stage
from tuner.errors import InputError, TunerError
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Bar, Button, Label, Notice, Pages, column, panel, row
from tuner.gui.steps.audiogram.step import AudiogramStep
from tuner.gui.steps.fit.step import FitStep
from tuner.gui.steps.goal.step import GoalStep
from tuner.gui.steps.listen.step import ListenStep
from tuner.gui.steps.result.step import ResultStep
from tuner.gui.steps.summary.step import SummaryStep
from tuner.hearing.audiology.fit import Fit
from tuner.session.setup import Setup
from tuner.session.visits.goal import Goal
from tuner.storage.fittings import Fitting
from tuner.storage.follow_ups import Programmed
from tuner.storage.patient import Patient
from tuner.storage.store import Store
from tuner.storage.summaries import by_visit
from tuner.validation import revised


class Step(IntEnum):
    AUDIOGRAM = 0
    FIT = 1
    SUMMARY = 2
    GOAL = 3
    LISTEN = 4
    RESULT = 5


_TITLES = ("Audiogram", "Fit", "Summary", "Goal", "Listen", "Result")
_ONWARD = {
    Step.AUDIOGRAM: "Next: fit",
    Step.FIT: "Next: goal",
    Step.SUMMARY: "Choose a goal",
    Step.GOAL: "Start listening",
}
_PREPARING = "Preparing the sounds…"


class AppointmentPage(QWidget):
    def __init__(self, store: Store, controller: SessionController, notice: Notice) -> None:
        super().__init__()
        self._store = store
        self._controller = controller
        self._notice = notice
        self._awaiting_session = False
        self._otherwise: tuple[str, tuple[Fitting, ...]] | None = None
        """The button "Otherwise" was pressed for this visit, when these were the fittings."""
        self.current = OpenPatient(store)
        self.code = Label(role="title")
        self.tabs = [
            Button(title, partial(self.go_to, Step(i)), "tab") for i, title in enumerate(_TITLES)
        ]
        self.audiogram = AudiogramStep(self.current, notice)
        self.fit = FitStep(store, self.current, notice, controller.audio_output.folder)
        self.summary = SummaryStep(store, self.current, controller, notice)
        self.goal = GoalStep(store, self.current, controller, notice)
        self.listen = ListenStep(controller)
        self.result = ResultStep(store, controller)
        self.side_by_side = QCheckBox("Show the patient’s buttons beside the plots (not blind)")
        self.next = Button("", self._go_on, "primary", "Ctrl+Return")
        self.between = Button("Between the old fit and the new", self._start_between)
        self.resume_visit = Button("Resume the unfinished visit", self._resume_visit)
        self.cancel = Button("Cancel", self.cancel_preparing)
        self._preparing = panel(row(Label(_PREPARING), Bar(_PREPARING, highest=0), self.cancel))

        self._steps = Pages(
            self.audiogram, self.fit, self.summary, self.goal, self.listen, self.result
        )
        self._tab_bar = panel(
            row(
                *self.tabs[: Step.SUMMARY],
                Label("|", "muted"),
                *self.tabs[Step.SUMMARY :],
                spacing=2,
            )
        )
        onward = (self._preparing, self.resume_visit, self.between, self.next)
        self._footer = panel(row(self.side_by_side, None, *onward))
        self.setLayout(column(row(self.code, None, self._tab_bar), (self._steps, 1), self._footer))

        self.audiogram.fit_opened.connect(partial(self.go_to, Step.FIT))
        self.summary.changed.connect(lambda: self._show(self.step))
        self.summary.otherwise_asked.connect(self._ask_what_is_worn)
        self.summary.wearing.comparison_asked.connect(self._compare)
        self.result.resume_asked.connect(self.resume)
        self.result.check_asked.connect(self.start)
        self.result.unfinished.ended.connect(lambda: self._show(self.step))
        controller.changed.connect(self._follow)
        controller.failed.connect(self._give_up_waiting)
        controller.patient_saved.connect(self._take_saved)

    @property
    def step(self) -> Step:
        return Step(self._steps.currentIndex())

    def open(self, patient: Patient, step: Step | None = None) -> None:
        """Open a patient, with no choice left from the last, at the first step that they need."""
        self.cancel_preparing()
        self._otherwise = None
        self._show(Step.AUDIOGRAM)
        self.summary.forget()
        self.audiogram.discard_typing()
        self.goal.forget_choices()
        self.side_by_side.setChecked(False)
        self.current.open(patient)
        self.code.setText(patient.code)
        self.result.forget()
        self._show(self._first_step() if step is None else step)

    def go_to(self, step: Step) -> None:
        self._controller.silence()
        with self._notice.catching():
            self._settle_otherwise()
            if step in (Step.FIT, Step.SUMMARY, Step.GOAL):
                self.audiogram.commit()
                self.current.hearing.starting_fit()
            if step is Step.GOAL and not self._is_worn_known():
                step = Step.SUMMARY
                self._notice.say("First say which fit the patient wears.")
            self._steps.setCurrentIndex(step)
        self._show(self.step)

    def start(self, setup: Setup) -> None:
        self._controller.start(self.current.patient, setup)
        self._wait_for_session()

    def resume(self, session_id: str) -> None:
        self._controller.reopen(session_id)
        self._wait_for_session()

    def show_result(self, session_id: str) -> None:
        self.result.open(session_id)
        self._show(Step.RESULT)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.cancel_preparing()
            with suppress(TunerError):  # The summary then asks again.
                self._settle_otherwise()

    def cancel_preparing(self) -> None:
        """Cancel a session that is still being prepared, so that it cannot start by itself."""
        if self._awaiting_session:
            self._controller.forget()
            self._give_up_waiting()

    def _go_on(self) -> None:
        if self.step is Step.GOAL:
            with self._notice.catching():
                self.start(self.goal.setup())
        elif self._otherwise:
            with self._notice.catching():
                self._settle_otherwise(confirmed=True)
                self._show(Step.SUMMARY)
        else:
            self.go_to(Step.FIT if self.step is Step.AUDIOGRAM else Step.GOAL)

    def _first_step(self) -> Step:
        try:
            self.current.hearing.starting_fit()
        except InputError:
            return Step.AUDIOGRAM
        with suppress(TunerError):  # The summary names the fault.
            if not self._store.event_counts(self.current.patient):
                return Step.GOAL
        return Step.SUMMARY

    def _is_worn_known(self) -> bool:
        try:
            self._store.require_worn_known(self.current.patient)
        except InputError:
            return False
        return True

    def _ask_what_is_worn(self) -> None:
        visit = self.summary.asked
        self.go_to(Step.FIT)
        if visit and self.step is Step.FIT:
            self._otherwise = visit, self.current.hearing.fittings
            self.fit.show_programmes(self.summary.changed_programmes)
            self._show(Step.FIT)

    def _settle_otherwise(self, confirmed: bool = False) -> None:
        """Leaving the fit with no change and no word takes back a press of "Otherwise"."""
        asked, self._otherwise = self._otherwise, None
        if asked and (confirmed or asked[1] != self.current.hearing.fittings):
            say_programmed(self._store, asked[0], Programmed.OTHERWISE)

    def _between_goal(self) -> Goal | None:
        with suppress(InputError):
            return between_goal(self.current.hearing, self.summary.wearing.programme)
        return None

    def _start_between(self) -> None:
        goal = self._between_goal()
        self.go_to(Step.GOAL)
        if goal and self.step is Step.GOAL:
            self.goal.choose([goal])
            self._go_on()

    def _compare(self, first: Fit, second: Fit) -> None:
        with self._notice.catching():
            self._store.require_worn_known(self.current.patient)
            setup = comparison_setup(self.current.hearing, first, second)
            needs = self.current.patient.screen
            talker = voices.usual_talker(Library(self._store.library_store), self.current.patient)
            scene = voices.scene_with(setup.material, talker)
            self.start(revised(setup, material=scene, language=needs.language, graded=needs.graded))

    def _take_saved(self, patient: Patient) -> None:
        if patient.id == self.current.patient.id and patient != self.current.patient:
            self.current.open(patient)

    def _unfinished(self) -> str | None:
        """Give the session at which the patient's last visit stopped, if it can go on."""
        with suppress(TunerError):  # Starting a visit would name the fault.
            visits = by_visit(self._store.summaries(self.current.patient))
            if visits and visits[-1].unfinished:
                return visits[-1].sessions[-1].session
        return None

    def _resume_visit(self) -> None:
        session_id, view = self._unfinished(), self._controller.view
        if view and view.stored.id == session_id and view.stage is not Stage.DONE:
            self.go_to(Step.LISTEN)
        elif session_id:
            self.resume(session_id)

    def _wait_for_session(self) -> None:
        self._awaiting_session = True
        self._show(self.step)

    def _give_up_waiting(self) -> None:
        self._awaiting_session = False
        self._show(self.step)

    def _follow(self, view: SessionView) -> None:
        arrived, self._awaiting_session = self._awaiting_session, False
        if view.stage is Stage.DONE and self.step is Step.LISTEN:
            self.show_result(view.stored.id)
        else:
            if arrived:
                self.result.forget()
            self._show(Step.LISTEN if arrived else self.step)

    def _show(self, step: Step) -> None:
        view, waiting = self._controller.view, self._awaiting_session
        self._steps.setCurrentIndex(step)
        for index, tab in enumerate(self.tabs):
            tab.setChecked(index == step)
        self.tabs[Step.LISTEN].setEnabled(
            view is not None
            and view.stored.patient == self.current.patient.code
            and view.stage is not Stage.DONE
        )
        self.tabs[Step.RESULT].setEnabled(bool(self.result.session_id))
        self._tab_bar.setVisible(not self._controller.running)
        self._footer.setVisible(
            step < Step.LISTEN or (step is Step.LISTEN and not self._controller.running)
        )
        self.side_by_side.setVisible(step in (Step.GOAL, Step.LISTEN))
        self.next.setVisible(step < Step.LISTEN and not waiting)
        may_go = step is not Step.SUMMARY or self.summary.is_settled
        has_line = step is Step.SUMMARY and may_go and self._between_goal() is not None
        onward = "This is what they wear" if self._otherwise else _ONWARD[min(step, Step.GOAL)]
        self.next.setText("Something else" if has_line else onward)
        self.next.setEnabled(may_go)
        self.between.setVisible(has_line and not waiting)
        may_resume = step in (Step.SUMMARY, Step.GOAL) and not waiting
        self.resume_visit.setVisible(may_resume and bool(self._unfinished()))
        self._preparing.setVisible(waiting)
        for part in (self._steps, self._tab_bar, self.side_by_side):
            part.setEnabled(not waiting)
