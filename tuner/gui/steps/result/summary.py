"""Shows each programme's verdict and change, with the visit's warnings."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout

from tuner.gui.common.widgets import Button, Label, Scroll, column, panel, row
from tuner.reports.concerns import Tone
from tuner.reports.description import Table
from tuner.reports.programme import ProgrammeAnswer
from tuner.reports.report import Report
from tuner.reports.visit import VisitReport

_GAP, _CLOSE_GAP, _ROOMY_COLUMNS = 12, 5, 12
_Part = Label | QLayout


class Banner(QFrame):
    """A banner is a panel in the colour of a tone."""

    def __init__(self, tone: Tone, *parts: _Part) -> None:
        super().__init__()
        self.setProperty("tone", tone.value)
        self.setLayout(column(*parts, margin=9, spacing=3))
        for label in (each for each in parts if isinstance(each, Label)):
            label.setWordWrap(True)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)


class Summary(Scroll):
    """All that is red shares one banner, and while there is one, nothing is green."""

    check_asked = Signal(Report)

    def __init__(self) -> None:
        super().__init__()
        # An aid may have more bands than fit, and none of them may be cut off.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    def show_visit(self, visit: VisitReport) -> None:
        red = list(self._harms(visit))
        banners = [Banner(Tone.HARM, *red)] if red else []
        for each in (each for each in visit.programmes if each.tone is not Tone.HARM):
            reports = [report for report in each.reports if report.tone is not Tone.HARM]
            tone = each.tone
            if tone is Tone.NEUTRAL and any(report.tone is Tone.DOUBT for report in reports):
                tone = Tone.DOUBT
            if tone is Tone.CHANGE and red:
                tone = Tone.DOUBT
            banners.append(Banner(tone, *self._programme(visit, each, reports)))
        doubts = [each for each in _reservations(visit.reports) if each in visit.shared_terms]
        terms = [each for each in visit.shared_terms if each not in doubts]
        if doubts := doubts + _warnings(visit, Tone.DOUBT):
            # Under several programmes, the doubts could be out of sight.
            place = len(banners) if len(visit.programmes) == 1 else int(bool(red))
            banners.insert(place, Banner(Tone.DOUBT, *map(Label, doubts)))
        small = Label(" ".join([*terms, *_warnings(visit, Tone.NEUTRAL)]), "caption", wrap=True)
        self.setWidget(panel(column(*banners, small, None, spacing=6)))

    def _harms(self, visit: VisitReport) -> Iterator[_Part]:
        for each in visit.programmes:
            if each.tone is Tone.HARM:
                yield from self._programme(visit, each, each.reports)
            else:
                harmful = (report for report in each.reports if report.tone is Tone.HARM)
                yield from (part for report in harmful for part in _verdict(visit, report))
        yield from map(Label, _warnings(visit, Tone.HARM))

    def _programme(
        self, visit: VisitReport, programme: ProgrammeAnswer, reports: Sequence[Report]
    ) -> Iterator[_Part]:
        yield Label(programme.name, "figure")
        for report in reports:
            yield from _verdict(visit, report)
        table = programme.table
        if table and (programme.needs_table or visit.has_several_goals):
            yield table_grid(table, strong=True)
            lines = programme.remarks
        else:
            lines = programme.remarks if programme.same_as else programme.what_to_change
        said = list(map(_objection, reports))
        yield from (Label(line, "heading") for line in lines if line not in said)
        terms, doubts = visit.own_terms(programme), _reservations(programme.reports)
        yield from (Label(each) for each in terms if each in doubts)
        if small := " ".join(each for each in terms if each not in doubts):
            yield Label(small, "caption")
        for report in reports:
            if report.description.optional and not visit.unfinished:
                text = "Check the optional change blind"
                text += f": {report.setup.title}" * (len(reports) > 1)
                yield row(Button(text, partial(self.check_asked.emit, report)), None)


def _verdict(visit: VisitReport, report: Report) -> list[Label]:
    named = report.setup.title != visit.programme_of(report.stored).name
    title = f"{report.setup.title}: " * named + (_objection(report) or report.verdict_title)
    return [Label(title, "heading"), Label(report.verdict)]


def _objection(report: Report) -> str:
    return report.description.objection * report.is_ruled_out


def _warnings(visit: VisitReport, tone: Tone) -> list[str]:
    return [each.text for each in visit.concerns if each.tone is tone]


def _reservations(reports: Sequence[Report]) -> list[str]:
    """List the terms that say why a change is amber. They must not be lost in the small print."""
    return list(dict.fromkeys(text for each in reports for text in each.description.reservations))


def table_grid(table: Table, strong: bool = False) -> QGridLayout:
    """Lay out a table. If it is ``strong``, each figure but 0 stands out."""
    grid = QGridLayout()
    grid.setVerticalSpacing(1)
    grid.setHorizontalSpacing(_CLOSE_GAP if len(table.header) > _ROOMY_COLUMNS else _GAP)
    typed = len(table.rows) - table.checks
    for line, cells in enumerate([table.header, *table.rows]):
        for place, text in enumerate(cells):
            figure, prose = place >= table.labels, bool(place and not table.header)
            quiet = not (line and place) or (strong and text == "0") or line > typed
            label = Label(text, "muted" if quiet else "heading" * (strong and figure), wrap=prose)
            side = Qt.AlignmentFlag.AlignRight if figure else Qt.AlignmentFlag.AlignLeft
            label.setAlignment(side | Qt.AlignmentFlag.AlignTop)
            grid.addWidget(label, line, place)
            grid.setColumnStretch(place, figure or prose)
    return grid
