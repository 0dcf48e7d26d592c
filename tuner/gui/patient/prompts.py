"""Chooses what the patient reads at each moment of a session."""

from typing import NamedTuple

from tuner.app.running.view import SessionView, Stage
from tuner.session import events as ev
from tuner.session.progress import Progress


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
