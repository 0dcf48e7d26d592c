"""The four cards that the audiologist watches while the patient listens."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from tuner.app.running.runner import Runner
from tuner.app.running.view import SessionView, Stage
from tuner.gui.common import dialogs
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Bar, Button, Label, Notice, Pages, column, panel, row
from tuner.gui.kinds.plot_card import PlotCard
from tuner.gui.steps.listen.cards import BlindCheckCard, NowPanel, inattention
from tuner.hearing.audiology.audiogram import Ear
from tuner.reports import status
from tuner.session.progress import Progress, typical_minutes
from tuner.session.protocol import EXTRA_PAIRS
from tuner.session.state import State
from tuner.session.trial import Role

_FLOOR_DBFS = -70
_BAR_WIDTH, _READING_WIDTH = 70, 80


class ListenStep(QWidget):
    def __init__(self, controller: SessionController) -> None:
        super().__init__()
        self._controller = controller
        self._drawn: tuple[str, int] | None = None
        self.status = Label(role="heading", wrap=True)
        self._meters = Meters()
        self.more = Button(f"Ask {EXTRA_PAIRS} more", lambda: controller.act(Runner.ask_for_more))
        self.finish = Button("Finish now", controller.finish)
        self.too_loud = Button("Too loud", controller.too_loud)
        self.pause = Button("Pause", controller.pause)
        self.go_on = Button("Continue", controller.go_on, "primary")
        self.stop = Button("Stop", controller.silence, "stop")
        self.limit = Label(role="muted", wrap=True)
        self.press = Label(role="harm", wrap=True)
        self.reverse = Button("Reverse it…", self._reverse)
        self.softer = Button("", controller.go_on_softer, "primary")
        self._pressed = panel(row((self.press, 1), self.reverse))
        self._pressed.hide()
        self.inattention = Notice()
        self.goal = Label(role="heading")
        self.later = Label(role="muted", wrap=True)
        self.end_visit = Button("", self._end_visit)
        self._visit = panel(row(self.goal, (self.later, 1), self.end_visit))
        self._visit.hide()
        self.plots = [PlotCard(place) for place in range(3)]
        self.now = NowPanel(controller)
        self.check = BlindCheckCard(controller)

        self.softer.hide()
        onward = (self.pause, self.go_on, self.softer)
        buttons = (self.more, self.finish, self.too_loud, *onward, self.stop)
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        for index, card in enumerate([*self.plots, self.now]):
            line, place = divmod(index, 2)
            grid.addWidget(card, line, place)
            grid.setRowStretch(line, 1)
            grid.setColumnStretch(place, 1)
        heading = column(self.status, self.limit, spacing=0)
        top = row((heading, 1), self._meters, *buttons)
        self._cards = Pages(panel(grid), self.check)
        self.setLayout(column(top, self._visit, self._pressed, self.inattention, (self._cards, 1)))
        controller.changed.connect(self._show)

    def _reverse(self) -> None:
        if (view := self._controller.view) and (presses := view.session.limit_history.presses):
            self._controller.pause()
            text = (
                "Do this only if it was pressed by mistake. The limit goes back to what it was "
                "before the press, and the report records both."
            )
            if dialogs.confirm(self, "Reverse “Too loud”?", text, "Reverse", role="stop"):
                self._controller.act(lambda runner, _: runner.reverse_too_loud(presses[-1]))

    def _end_visit(self) -> None:
        """Pause first, because the question would keep the patient from their own Stop button."""
        if view := self._controller.view:
            self._controller.pause()
            dropped = [view.session.setup.title] * view.may_drop_goal
            dropped += [goal.title for goal in view.session.goals_left]
            text = f"The visit will go without: {'; '.join(dropped)}. Every answer is kept."
            action = self.end_visit.text().removesuffix("…")
            if dialogs.confirm(self, f"{action}?", text, action):
                self._controller.end_visit()

    def _show_visit(self, view: SessionView) -> None:
        session, progress = view.session, Progress.of(view.session)
        later = session.goals_left
        place = f" {progress.goal} of {progress.goals}" * (progress.goals > 1)
        self.goal.setText(f"Goal{place}: {session.setup.title}")
        titles = "; ".join(goal.title for goal in later)
        self.later.setText(f"Then, for about {typical_minutes(later)} min: {titles}" * bool(later))
        self._visit.setVisible(session.setup.visit is not None)
        self.end_visit.setText("End the visit…" if view.may_drop_goal else "End after this goal…")
        self.end_visit.setVisible(view.may_drop_goal or bool(later))
        self.end_visit.setEnabled(not session.result)
        under_way = session.state is State.OPEN and not view.before_later_goal
        for button in (self.finish, self.too_loud):
            button.setEnabled(under_way)

    def _show(self, view: SessionView) -> None:
        self._show_visit(view)
        session = view.session
        facts = (
            session.setup.material.label,
            status.limit_now(session),
            status.extra_pairs(session),
        )
        self.limit.setText(" · ".join(filter(None, facts)))
        self.more.setEnabled(view.session.may_extend)
        self.press.setText(status.last_press(view.session))
        self._pressed.setVisible(bool(self.press.text()) and view.stage is not Stage.DONE)
        self.inattention.say(inattention(session))
        self.status.setText(_doing(view))
        self.pause.setVisible(self._controller.running)
        self._offer_way_on(view)
        self.finish.setText("End the check" if view.session.checking else "Finish now")
        self._show_cards(view)

    def _offer_way_on(self, view: SessionView) -> None:
        """A start that is too loud is not offered again: the one way on is then a softer start."""
        wanted = self.softer if view.softer_db else self.go_on
        self.softer.setText(f"{view.softer_db} dB softer, and go on")
        paused = view.stage is Stage.PAUSED
        just_paused = paused and not wanted.isVisible()
        # Beside the patient's panel there is no room for these as well as the longer button.
        for button in (self.more, self.too_loud):
            button.setVisible(not (paused and view.softer_db))
        for button in (self.go_on, self.softer):
            button.setVisible(paused and button is wanted)
        if just_paused:
            wanted.setFocus()

    def _show_cards(self, view: SessionView) -> None:
        """The blind check hides all that could tell the result from the start, even the levels."""
        blind = view.session.checking is not None
        self._cards.setCurrentIndex(blind)
        self._meters.setVisible(not blind and view.stage is not Stage.PAUSED)
        if blind:
            self.check.show_view(view)
            return
        self._meters.show_view(view)
        self.now.show_view(view)
        if self._drawn != (view.stored.id, view.turn):
            self._drawn = (view.stored.id, view.turn)
            for plot in self.plots:
                plot.show_session(view.session, view.favourites)


def _doing(view: SessionView) -> str:
    match view.stage:
        case Stage.PAUSED:
            return "Paused"
        case Stage.LEVEL if view.session.calibrated:
            return "Hearing the starting fit"
        case Stage.LEVEL:
            return "Finding a comfortable level"
        case Stage.INTRODUCTION:
            return "Reading the introduction"
        case Stage.BREAK if view.session.result:
            return "Preparing the next goal"
        case Stage.BREAK if view.before_later_goal:
            return "The patient is resting"
        case Stage.BREAK:
            return "A break is offered"
        case Stage.PAIRS if view.session.checking:
            return f"Blind check, pair {len(view.session.asked(Role.CHECK)) + 1}"
        case Stage.PAIRS:
            progress = Progress.of(view.session)
            return f"Pair {progress.answered + 1}, about {progress.minutes_to_go} min to go"
        case Stage.DONE:
            return "Finished"


class Meters(QWidget):
    """Shows the level of the sound that is playing in each ear."""

    def __init__(self) -> None:
        super().__init__()
        self._bars = {ear: Bar(f"Level in the {ear} ear", _FLOOR_DBFS, 0) for ear in Ear}
        self._levels = {ear: Label(role="caption") for ear in Ear}
        for ear in Ear:
            self._levels[ear].setAlignment(Qt.AlignmentFlag.AlignRight)
            self._bars[ear].setFixedWidth(_BAR_WIDTH)
        rows = (row(self._levels[ear], self._bars[ear], spacing=4) for ear in Ear)
        self.setLayout(column(None, *rows, None, spacing=0))

    def show_view(self, view: SessionView) -> None:
        calibrated = view.session.calibrated
        for ear, bar in self._bars.items():
            reading = view.sounding.readings[ear] if view.sounding else None
            bar.setValue(max(round(reading.loudest_dbfs), _FLOOR_DBFS) if reading else _FLOOR_DBFS)
            known = reading and calibrated and reading.loudest_db_spl > 0
            level = f"{reading.loudest_db_spl:.0f} dB SPL " if reading and known else ""
            self._levels[ear].setText(f"{level}{ear[0].upper()}")
            self._levels[ear].setMinimumWidth(_READING_WIDTH * calibrated)
