"""The printed report of a visit, as sections of HTML in which the user's text is escaped."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tuner.bundled import resource
from tuner.reports.charts.audiogram import audiogram_chart
from tuner.reports.charts.chart import Chart
from tuner.reports.charts.speech_map import drawn_audiogram, speech_maps
from tuner.reports.concerns import Tone
from tuner.reports.description import Table
from tuner.reports.printed.plain_words import HomeWords
from tuner.reports.programme import EVERY, EVERY_OTHER, ProgrammeAnswer
from tuner.reports.report import Report
from tuner.reports.visit import VisitReport
from tuner.session.verdict import Verdict
from tuner.session.visits.recommendation import is_complaint

T = TypeVar("T")


@dataclass(frozen=True)
class Background:
    """This is what the patient's record adds to the report of one visit."""

    aid: str = ""
    history: Table | None = None


class Document:
    """Each section begins on a new page."""

    def __init__(self, visit: VisitReport, colours: object, background: Background) -> None:
        self._visit, self._background = visit, background
        self._audiogram = {"audiogram": audiogram_chart(drawn_audiogram(visit.reports[0]))}
        self.charts = dict(self._audiogram)
        """The sections call for a picture of each of these, by its name."""
        for programme in visit.programmes:
            self.charts |= _maps(programme.reports[0])
        self._templates = Environment(
            loader=FileSystemLoader(resource("report")), autoescape=True, undefined=StrictUndefined
        )
        self._shared = {
            "visit": visit,
            "reports": visit.reports,
            "several": visit.has_several_goals,
            "colours": colours,
        }

    def first_page(self, *, with_maps: bool) -> str:
        """Give all that is needed to program the aids. The maps are of the most used programme."""
        visit = self._visit
        changed = [each for each in visit.programmes if each.table] or visit.programmes
        mapped = next((p for p in changed if is_complaint(p.reports[0].session)), changed[0])
        return self._section(
            "summary",
            header=_header(visit, self._background.aid),
            disclaimers=dict.fromkeys(each.disclaimer for each in visit.reports),
            history=self._background.history,
            mapped=mapped,
            maps=_maps(mapped.reports[0]) if with_maps else {},
        )

    def patients_page(self, words: HomeWords) -> str:
        return self._section("take-home", take_home=take_home(self._visit, words), words=words)

    def appendix(self) -> Iterator[str]:
        visit = self._visit
        for each in visit.programmes if visit.has_several_goals else ():
            if each.table:
                yield self._section("gains", programme=each, maps=_maps(each.reports[0]))
        for report in visit.reports:
            yield self._section("evidence", report=report, audiogram=self._audiogram)

    def _section(self, name: str, **content: object) -> str:
        return self._templates.get_template(f"{name}.html").render(self._shared | content)


def _maps(report: Report) -> dict[str, Chart]:
    return {f"{ear}-{report.stored.id}": chart for ear, chart in speech_maps(report).items()}


def _header(visit: VisitReport, aid: str) -> list[tuple[str, str]]:
    """Give the facts that head the report. What several sessions share is said once."""
    reports = visit.reports
    facts = {
        "Patient": [each.stored.patient for each in reports],
        "Date": [f"{reports[0].session.started.at:%Y-%m-%d %H:%M}"],
        "Clinician": [each.setup.clinician for each in reports],
        "Hearing aid": [each.noted.aid for each in reports if each.noted.aid] or [aid],
        "Starting fit": [reports[0].description.start_text],
        "Programme": [each.noted.programme for each in reports],
        "Reason for the visit": [each.noted.reason for each in reports],
    }
    if visit.has_several_goals:
        del facts["Programme"]
    return [
        (name, "; ".join(dict.fromkeys(filter(None, values))))
        for name, values in facts.items()
        if any(values)
    ]


@dataclass(frozen=True)
class TakeHome:
    """This is what the patient reads. Each entry comes with its heading, which may be empty."""

    questions: list[str]
    preferred: list[tuple[str, str]]
    changes: list[tuple[str, tuple[str, ...]]]


def take_home(visit: VisitReport, words: HomeWords) -> TakeHome:
    names = words.home_goals | {EVERY: words.home_every, EVERY_OTHER: words.home_every_other}

    def heading(given: str, usual: str) -> str:
        """A goal's title may go on to name an ear, which the changes say in their own words."""
        known = names.get(usual) or names.get(usual.partition(", ")[0], usual)
        return given or (known if visit.has_several_goals else "")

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
    return [(", ".join(dict.fromkeys(each)), said) for said, each in headings.items()]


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
