"""This step recalls the last change, asks what became of it, and shows what is worn now."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from threading import Event

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from tuner.app import follow_up
from tuner.app.history import PastVisit, course
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Card, Label, Notice, Scroll, column, panel, row
from tuner.gui.steps.summary.wearing import WearingCard
from tuner.reports import starting_fit
from tuner.storage.follow_ups import Outcome, Programmed
from tuner.storage.patient import Patient
from tuner.storage.store import Store

_QUESTION_WIDTH = 150
_NOTES_HEIGHT = 80
_FATES = {
    Programmed.YES: "programmed",
    Programmed.NO: "not programmed",
    Programmed.OTHERWISE: "programmed otherwise",
}


class Question(QWidget):
    """A button stays down only once its answer is on record."""

    def __init__(self, text: str, answers: Iterable[str], say: Callable[[str], object]) -> None:
        super().__init__()
        self._said: str | None = None
        self.buttons = {
            each: Button(each.capitalize(), partial(self._press, say, each), "play")
            for each in answers
        }
        label = Label(text)
        label.setMinimumWidth(_QUESTION_WIDTH)
        self.setLayout(row(label, *((each, 1) for each in self.buttons.values()), spacing=6))

    def show_answer(self, said: str | None) -> None:
        self._said = said
        for answer, button in self.buttons.items():
            button.setChecked(answer == said)

    def _press(self, say: Callable[[str], object], answer: str) -> None:
        self.show_answer(self._said)
        say(answer)


class SummaryStep(QWidget):
    changed = Signal()
    otherwise_asked = Signal()

    def __init__(
        self, store: Store, current: OpenPatient, controller: SessionController, notice: Notice
    ) -> None:
        super().__init__()
        self._store, self._current = store, current
        self._controller, self._notice = controller, notice
        self._asked: PastVisit | None = None
        self.is_settled = False
        """This says that the audiologist has said which fit is worn."""
        self.heading, self.changes = Label(role="heading"), Label(wrap=True)
        self.doubt, self.other_visits = Notice(), Label(role="muted", wrap=True)
        self.all_day = Question("Is it worn all day?", ("yes", "no"), self._say_all_day)
        self.programmed = Question("Was it programmed?", Programmed, self._press_programmed)
        self.outcome = Question("How has it been?", Outcome, self._say_outcome)
        self.notes = QPlainTextEdit(placeholderText="Notes on this patient", tabChangesFocus=True)
        self.notes.setAccessibleName("Notes on this patient")
        self.notes.setFixedHeight(_NOTES_HEIGHT)
        self.wearing = WearingCard(current)

        questions = (self.doubt, self.all_day, self.programmed, self.outcome)
        story = Scroll()
        story.setWidget(panel(column(self.changes, *questions, self.other_visits, None)))
        last_time = Card(self.heading, (story, 1), self.notes)
        self.setLayout(row((last_time, 2), (self.wearing, 3)))

        self.notes.textChanged.connect(self._save_notes)
        self.wearing.changed.connect(self.changed)
        self.forget()

    def forget(self) -> None:
        """Show nothing of the record until it has been read again."""
        self._asked, self.is_settled = None, False
        self.heading.setText("Reading the record…")
        self.changes.clear()
        self.other_visits.clear()
        for part in (self.doubt, self.all_day, self.programmed, self.outcome):
            part.hide()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.read()

    def read(self) -> None:
        self.forget()
        with QSignalBlocker(self.notes):
            self.notes.setPlainText(self._current.hearing.notes)
        self.wearing.show_hearing()
        self.changed.emit()
        self._work(partial(self._stored, self._current.patient))

    @property
    def asked(self) -> str | None:
        """Give the id of the visit whose changes are shown."""
        return self._asked.id if self._asked else None

    @property
    def changed_programmes(self) -> Sequence[str | None]:
        return self._asked.programmes if self._asked else ()

    def _stored(self, patient: Patient) -> Patient:
        return self._store.patient(patient.code) or patient

    def _press_programmed(self, answer: str) -> None:
        if answer == Programmed.OTHERWISE:
            self.otherwise_asked.emit()
        elif self.asked:
            self._work(
                partial(follow_up.say_programmed, self._store, self.asked, Programmed(answer))
            )

    def _say_outcome(self, answer: str) -> None:
        if self.asked:
            self._work(partial(follow_up.say_outcome, self._store, self.asked, Outcome(answer)))

    def _say_all_day(self, answer: str) -> None:
        patient = self._current.patient
        self._work(partial(follow_up.say_worn_all_day, self._store, patient, answer == "yes"))

    def _save_notes(self) -> None:
        with self._notice.catching():
            self._current.change(notes=self.notes.toPlainText())

    def _work(self, action: Callable[[], Patient]) -> None:
        def job(_: Event) -> tuple[Patient, list[PastVisit]]:
            patient = action()
            return patient, course(self._store, patient)

        self._controller.work(job, lambda read: self._show(*read))

    def _show(self, patient: Patient, visits: Sequence[PastVisit]) -> None:
        if patient.id != self._current.patient.id:
            return
        self._controller.patient_saved.emit(self._stored(patient))
        if not self.isVisible():
            return
        is_new = self._asked is None
        self._asked = asked = next((each for each in reversed(visits) if each.changes), None)
        shown = asked or (visits[-1] if visits else None)
        if shown:
            when = "Last time" if shown is visits[-1] else "Last change"
            self.heading.setText(f"{when}, {starting_fit.day(shown.date)}")
            self.changes.setText("\n\n".join(shown.changes) or _in_brief(shown))
        else:
            self.heading.setText("No visits yet")
        others = [each for each in reversed(visits) if each is not shown]
        self.other_visits.setText(
            "".join(f"\n{starting_fit.day(each.date)}: {_in_brief(each)}" for each in others)
        )
        self._ask(asked)
        self.wearing.show_hearing(self.changed_programmes, prefer_them=is_new)
        self.changed.emit()

    def _ask(self, visit: PastVisit | None) -> None:
        doubted = self._current.hearing.in_doubt
        title = doubted and self._current.programme_title(doubted.made_for)
        self.doubt.say(f"The fit for “{title}” is on record as the everyday fit." if title else "")
        self.all_day.setVisible(doubted is not None)
        for question in (self.programmed, self.outcome):
            question.setVisible(visit is not None and not doubted)
        if visit:
            self.programmed.show_answer(visit.programmed)
            self.outcome.show_answer(visit.outcome)
            self.outcome.setEnabled(visit.programmed not in (None, Programmed.NO))
        self.is_settled = not doubted and (visit is None or visit.programmed is not None)


def _in_brief(visit: PastVisit) -> str:
    fate = _FATES[visit.programmed] if visit.programmed else "change advised"
    words = [fate, *filter(None, [visit.outcome])] if visit.changes else ["no change"]
    return f"{'; '.join(visit.goals)} ({', '.join(['unfinished'] * visit.unfinished + words)})"
