"""Shows the verdict, what to change and the warnings, in that order."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QWidget

from tuner.gui.common.widgets import Label, column, panel
from tuner.reports.concerns import Concern, Tone
from tuner.reports.description import Table
from tuner.reports.programme import ProgrammeAnswer
from tuner.reports.report import Report
from tuner.reports.visit import VisitReport

_MOST_WARNINGS = 2
"""This many fit under the answer on a small screen, and the rest have a tab."""
_LABEL_WIDTHS = (70, 105)


class Banner(QFrame):
    """A banner is a panel in the colour of a tone."""

    def __init__(self, tone: Tone, *parts: Label | QLayout, margin: int = 6) -> None:
        super().__init__()
        self.setProperty("tone", tone.value)
        box = column(*parts, spacing=1)
        box.setContentsMargins(10, margin, 10, margin)
        self.setLayout(box)
        for label in (each for each in parts if isinstance(each, Label)):
            label.setWordWrap(True)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)


def warning_banners(concerns: Iterable[Concern]) -> list[Banner]:
    return [Banner(each.tone, Label(each.text), margin=3) for each in concerns]


def reservations(reports: Iterable[Report]) -> list[str]:
    """List the terms that say why a change is amber. They must not be lost in the small print."""
    return list(dict.fromkeys(text for each in reports for text in each.description.reservations))


class AnswerPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.leaves_out_warnings = False
        self._content = QWidget()
        self._slot = column(self._content)
        self.setLayout(self._slot)

    def show_visit(self, visit: VisitReport) -> None:
        report = visit.report
        verdict = Banner(report.tone, Label(report.verdict_title, "figure"), Label(report.verdict))
        change = _found(report) if visit.has_several_goals else _change(visit.programme)
        harms = sum(each.tone is Tone.HARM for each in report.concerns)
        shown = report.concerns[: max(harms, _MOST_WARNINGS)]
        self.leaves_out_warnings = len(shown) < len(report.concerns)
        content = panel(column(verdict, change, *warning_banners(shown), spacing=3))
        self._slot.replaceWidget(self._content, content)
        self._content.setParent(None)
        self._content = content


def _change(programme: ProgrammeAnswer) -> Banner:
    grid = [change_grid(programme.table)] if programme.table and programme.needs_table else []
    lines = programme.remarks if grid else programme.what_to_change
    doubts = reservations(programme.reports)
    terms = " ".join(each for each in programme.terms if each not in doubts)
    return Banner(
        programme.tone,
        Label(f"What to change: {programme.name}", "muted"),
        *grid,
        *(Label(line, "heading") for line in lines),
        *map(Label, doubts),
        *([Label(terms, "caption")] if terms else []),
    )


def _found(report: Report) -> Banner:
    """Among several goals, what to change has a page of its own. This is one goal's share."""
    found = ", ".join(f"{line.label} {line.value}" for line in report.description.lines)
    what = (
        "As heard, from this goal’s start" if report.stands else "Best estimate, not to be fitted"
    )
    kept = " The audiologist’s override is used in its place." * bool(report.session.override)
    share = Label(f"{what}: {found}.{kept}")
    if objection := report.description.objection:
        return Banner(Tone.HARM, Label(objection, "heading"), share)
    doubts = reservations([report]) if report.stands else []
    return Banner(Tone.DOUBT if doubts else Tone.NEUTRAL, share, *map(Label, doubts))


def change_grid(table: Table) -> QGridLayout:
    """Lay out a change in gain, so that the cells to be changed stand out."""
    grid = QGridLayout()
    grid.setSpacing(0)
    for line, cells in enumerate([table.header, *table.rows]):
        for place, text in enumerate(cells):
            figure = place >= table.labels
            label = Label(text, "muted" if not line or text == "0" else "heading" * figure)
            if figure or not line:
                label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            grid.addWidget(label, line, place)
            grid.setColumnStretch(place, figure)
    for place, width in enumerate(_LABEL_WIDTHS):
        grid.setColumnMinimumWidth(place, width)
    return grid
