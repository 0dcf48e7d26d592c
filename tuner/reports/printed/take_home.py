"""What the page that the patient takes home says."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from tuner.reports.concerns import Tone
from tuner.reports.printed.plain_words import HomeWords
from tuner.reports.programme import EVERY, EVERY_OTHER, ProgrammeAnswer
from tuner.reports.report import Report
from tuner.reports.visit import VisitReport
from tuner.session.verdict import Verdict

T = TypeVar("T")


@dataclass(frozen=True)
class TakeHome:
    """This is what the patient reads. Each entry comes with its heading, which may be empty."""

    questions: list[str]
    preferred: list[tuple[str, str]]
    changes: list[tuple[str, tuple[str, ...]]]


def take_home(visit: VisitReport, words: HomeWords) -> TakeHome:
    names = words.home_goals | {EVERY: words.home_every, EVERY_OTHER: words.home_every_other}

    def heading(given: str, usual: str) -> str:
        return given or (names.get(usual, usual) if visit.has_several_goals else "")

    reports = visit.reports
    programmes = [p for p in visit.programmes if not p.same_as or p.tone is not p.same_as.tone]
    return TakeHome(
        list(dict.fromkeys(words.asking(each.setup.question) for each in reports)),
        _said_once(
            (heading(r.noted.programme, r.setup.title), _preferred(r, words)) for r in reports
        ),
        _said_once((heading(p.given_name, p.usual_name), _changes(p, words)) for p in programmes),
    )


def _said_once(entries: Iterable[tuple[str, T]]) -> list[tuple[str, T]]:
    """Put the entries that say the same under one heading."""
    headings: dict[T, list[str]] = {}
    for heading, said in entries:
        headings.setdefault(said, []).append(heading)
    return [(", ".join(each), said) for said, each in headings.items()]


def _preferred(report: Report, words: HomeWords) -> str:
    softened = report.start_moved and report.session.limit_history.presses
    if report.start_too_loud or (softened and report.result.verdict is not Verdict.CONFIRMED):
        return words.home_too_loud
    outcomes = {Verdict.CONFIRMED: words.home_new, Verdict.KEEP_START: words.home_present}
    return outcomes.get(report.result.verdict, words.home_unclear)


def _changes(programme: ProgrammeAnswer, words: HomeWords) -> tuple[str, ...]:
    changes = programme.reports[0].description.plain_changes(words)
    if changes and programme.overridden:
        changes.insert(0, words.home_by_hand)
    if programme.tone is Tone.HARM or programme.reports[0].description.reservations:
        changes.append(words.home_to_check)
    return tuple(changes) or (words.home_no_change,)
