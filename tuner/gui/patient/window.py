"""What the patient sees. It never shows a setting, a plot or another patient."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy

from tuner.app.library.wording import Wording
from tuner.app.running.view import SessionView, Stage
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Bar, column, mark, panel, row
from tuner.gui.patient import symbols
from tuner.gui.patient.widgets import (
    AnswerButtons,
    OptionButton,
    PatientButton,
    PatientLabel,
    match_sizes,
)
from tuner.session import events as ev
from tuner.session.progress import Progress
from tuner.session.trial import OPTION_NAMES
from tuner.storage.patient import TextSize

CHORD = "Ctrl+Shift+P"
TEXT_PT = {TextSize.NORMAL: 22, TextSize.LARGE: 28, TextSize.LARGEST: 34}
_HEADING_EXTRA_PT = 4
_SAFETY_HEIGHT = 76
_UNDO_HEIGHT = 46
_WAY_OUT_HEIGHT = 36


class PatientWindow(QFrame):
    """The patient's buttons. On a numeric keypad, A's keys are on the left and B's on the right.

    The patient is told to press A or B to listen, so those letters play a sound and never answer.
    """

    closed = Signal()

    def __init__(self, controller: SessionController) -> None:
        super().__init__()
        self.setObjectName("patient")
        self.question = PatientLabel(bold=True)
        self.hint, self.introduction, self.way_out = PatientLabel(), PatientLabel(), PatientLabel()
        self.listen = [
            OptionButton(name, partial(controller.listen, index), (key, name, f"Shift+{name}"))
            for index, (name, key) in enumerate(zip(OPTION_NAMES, "46", strict=True))
        ]
        self.answers = AnswerButtons(controller.answer)
        self.undo = PatientButton(controller.undo, "", ("Backspace",))
        self.too_loud = PatientButton(controller.too_loud, "caution", ("8", "L"), symbols.turn_down)
        self.stop = PatientButton(controller.silence, "stop", ("0",), symbols.stop)
        self.ready = PatientButton(controller.ready, "primary", ("Enter", "Return"))
        self.softer = PatientButton(partial(controller.change_level, -1), "", ("-",))
        self.louder = PatientButton(partial(controller.change_level, +1), "", ("+",))
        self.again = PatientButton(partial(controller.change_level, 0), "", ("*",))
        self.comfortable = PatientButton(controller.accept_level, "primary", ("5",))
        self.progress = Bar("")
        match_sizes(self.listen)
        match_sizes((self.softer, self.louder))
        self._lay_out()
        self.set_text_size(TextSize.NORMAL)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        controller.changed.connect(self.show_view)

    def make_narrow(self, narrow: bool) -> None:
        """Stack the answers and the footer, so that the window fits beside the plots."""
        direction = QBoxLayout.Direction
        self.answers.make_narrow(narrow)
        self._pair_rows.setStretchFactor(self.answers, 8 if narrow else 4)
        self._footer_row.setDirection(direction.TopToBottom if narrow else direction.LeftToRight)
        self._footer.setFixedHeight(_SAFETY_HEIGHT + (_UNDO_HEIGHT + 10 if narrow else 14))
        self._footer_row.setSpacing(10 if narrow else 40)
        self._gap.setFixedHeight(0 if narrow else 30)

    def set_text_size(self, size: TextSize) -> None:
        for button in self.findChildren(PatientButton):
            button.caption.wanted_pt = TEXT_PT[size]
        self.hint.caption.wanted_pt = self.introduction.caption.wanted_pt = TEXT_PT[size]
        self.question.caption.wanted_pt = TEXT_PT[size] + _HEADING_EXTRA_PT
        self.update()

    def show_view(self, view: SessionView) -> None:
        stage, wording = view.stage, view.wording
        self._reword(wording)
        self.answers.offer(wording, view.session.setup.graded)
        heading, hint = prompt(view)
        self.question.say(heading)
        self.hint.say(hint)
        self.hint.setVisible(bool(hint))
        if self.focusWidget() in self.answers.buttons and not view.may_answer:
            self.setFocus()
        self.introduction.setVisible(stage is Stage.INTRODUCTION)
        self._pairs.setVisible(stage is Stage.PAIRS)
        self._level.setVisible(stage is Stage.LEVEL)
        self.ready.setVisible(
            stage in (Stage.INTRODUCTION, Stage.BREAK) and not view.session.result
        )
        self._footer.setVisible(stage in (Stage.LEVEL, Stage.PAIRS))
        for index, button in enumerate(self.listen):
            lit = view.sounding is not None and view.sounding.option == index
            button.symbol = symbols.playing if lit else None
            button.say((wording.playing if lit else wording.listen).format(option=button.name))
            mark(button, "lit", lit)
        self.answers.setEnabled(view.may_answer)
        self.undo.setVisible(stage is Stage.PAIRS)
        self.undo.setEnabled(view.may_undo)
        for step in (self.softer, self.louder):
            step.setVisible(not view.session.calibrated)
        self.again.setVisible(view.session.calibrated)
        self.comfortable.setEnabled(view.may_accept_level)
        self.progress.setValue(Progress.of(view.session).percent)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
        super().closeEvent(event)

    def _lay_out(self) -> None:
        listening = row(*((button, 1) for button in self.listen), spacing=14)
        self._pair_rows = column((listening, 6), self.answers, spacing=16)
        self._pairs = panel(self._pair_rows)
        stepping = row((self.softer, 1), (self.again, 1), (self.louder, 1), spacing=14)
        self._level = panel(column((stepping, 1), (self.comfortable, 1), spacing=16))
        self.undo.setMinimumHeight(_UNDO_HEIGHT)
        for button in (self.too_loud, self.stop):
            button.setMinimumHeight(_SAFETY_HEIGHT)
        self._footer_row = row(
            (row((self.undo, 1), (self.progress, 1), spacing=14), 1),
            (row((self.too_loud, 1), (self.stop, 1), spacing=14), 1),
        )
        self._footer = panel(self._footer_row)
        self._gap = panel(row())
        self.way_out.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.way_out.setFixedHeight(_WAY_OUT_HEIGHT)
        parts = ((self.introduction, 18), (self._pairs, 18), (self._level, 18), (self.ready, 4))
        top = ((self.question, 4), (self.hint, 4))
        bottom = (self._gap, self._footer, self.way_out)
        self.setLayout(column(*top, *parts, *bottom, margin=14, spacing=6))
        self.make_narrow(False)

    def _reword(self, wording: Wording) -> None:
        self.introduction.say(wording.introduction)
        self.undo.say(wording.undo)
        self.stop.say(wording.stop)
        self.too_loud.say(wording.too_loud)
        self.ready.say(wording.ready)
        self.softer.say(wording.softer)
        self.louder.say(wording.louder)
        self.again.say(wording.listen_again)
        self.comfortable.say(wording.comfortable)
        self.way_out.say(wording.way_out.format(keys=CHORD))
        self.progress.setAccessibleName(wording.progress)


class Prompt(NamedTuple):
    heading: str
    hint: str = ""


def prompt(view: SessionView) -> Prompt:
    words = view.wording
    question = words.asking(view.session.setup.question)
    match view.stage:
        case Stage.PAUSED:
            return Prompt(words.problem if view.problem else words.waiting)
        case Stage.INTRODUCTION:
            return Prompt(question)
        case Stage.LEVEL if view.session.calibrated:
            return Prompt(words.level_question)
        case Stage.LEVEL:
            hint = words.hint_level if view.busy else words.hint_level_stopped
            return Prompt(words.level_question, hint)
        case Stage.PAIRS:
            return Prompt(question, _hint_for_pair(view))
        case Stage.BREAK if view.session.result:
            return Prompt(words.waiting)
        case Stage.BREAK if view.before_later_goal:
            progress = Progress.of(view.session)
            part = words.next_part.format(part=progress.goal, parts=progress.goals)
            return Prompt(f"{words.take_a_break}\n{part}", f"{words.next_question}\n{question}")
        case Stage.BREAK:
            return Prompt(words.take_a_break, words.hint_break)
        case Stage.DONE:
            return Prompt(words.done)


def _hint_for_pair(view: SessionView) -> str:
    """Say what to do next. Every role of trial must look alike."""
    words = view.wording
    if view.may_answer:
        return words.hint_answer
    if view.busy:
        return words.hint_listening
    in_silence = view.session.since(ev.Played, ev.TooLoudReversed)
    if any(isinstance(event, ev.TooLoud) for event in in_silence):
        return f"{words.hint_lowered} {words.hint_stopped}"
    return words.hint_stopped
