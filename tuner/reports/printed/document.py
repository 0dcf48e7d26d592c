"""The printed report of a visit, as sections of HTML in which the user's text is escaped."""

from collections.abc import Iterator, Mapping

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tuner.bundled import resource
from tuner.reports.printed.plain_words import HomeWords
from tuner.reports.printed.take_home import take_home
from tuner.reports.visit import VisitReport


class Document:
    """Each section begins on a new page. ``figures`` holds each session's charts, by its id."""

    def __init__(self, visit: VisitReport, colours: object, figures: Mapping[str, object]) -> None:
        self._visit, self._figures = visit, figures
        self._templates = Environment(
            loader=FileSystemLoader(resource("report")), autoescape=True, undefined=StrictUndefined
        )
        self._shared = {
            "visit": visit,
            "reports": visit.reports,
            "several": visit.has_several_goals,
            "colours": colours,
        }

    def sections(self) -> Iterator[str]:
        """Give the audiologist's sections, in order."""
        visit, figures = self._visit, self._figures
        yield self._section(
            "summary",
            header=_header(visit),
            disclaimers=dict.fromkeys(each.disclaimer for each in visit.reports),
            drawn=figures[visit.reports[0].stored.id],
        )
        for each in visit.programmes if visit.has_several_goals else ():
            if each.table:
                yield self._section(
                    "gains", programme=each, drawn=figures[each.reports[0].stored.id]
                )
        for report in visit.reports:
            yield self._section("evidence", report=report, drawn=figures[report.stored.id])

    def patients_page(self, words: HomeWords) -> str:
        return self._section("take-home", take_home=take_home(self._visit, words), words=words)

    def _section(self, name: str, **content: object) -> str:
        return self._templates.get_template(f"{name}.html").render(self._shared | content)


def _header(visit: VisitReport) -> list[tuple[str, str]]:
    """Give the facts that head the report. What several sessions share is said once."""
    reports = visit.reports
    facts = {
        "Patient": [each.stored.patient for each in reports],
        "Date": [f"{reports[0].session.started.at:%Y-%m-%d %H:%M}"],
        "Clinician": [each.setup.clinician for each in reports],
        "Hearing aid": [each.noted.aid for each in reports],
        "Programme": [each.noted.programme for each in reports],
        "Reason for the visit": [each.noted.reason for each in reports],
    }
    if visit.has_several_goals:
        del facts["Programme"]
    return [
        (name, "; ".join(dict.fromkeys(filter(None, values))) or "–")
        for name, values in facts.items()
    ]
