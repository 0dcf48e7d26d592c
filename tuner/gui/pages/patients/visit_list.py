"""One patient's visits, the newest first. A visit of several goals has a line for each."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from tuner.gui.pages.patients import outcomes
from tuner.reports import phrases
from tuner.storage.summaries import SessionSummary, VisitSummary

_GOAL, _OUTCOME = 1, 3


class VisitList(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.visits: list[VisitSummary] = []
        self.setAccessibleName("Visits")
        self.setProperty("role", "list")
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIndentation(0)
        self.setHeaderLabels(["Date", "Goal", "Answers", "Outcome"])
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(_GOAL, QHeaderView.ResizeMode.Stretch)

    @property
    def selected(self) -> VisitSummary | None:
        index = self.currentIndex()
        place = (index.parent() if index.parent().isValid() else index).row()
        return self.visits[place] if 0 <= place < len(self.visits) else None

    @property
    def selected_result(self) -> SessionSummary | None:
        """Give the selected goal's session if it has a result, or else its visit's last result."""
        visit, index = self.selected, self.currentIndex()
        if not (visit and visit.finished):
            return None
        if index.parent().isValid() and visit.sessions[index.row()] in visit.finished:
            return visit.sessions[index.row()]
        return visit.finished[-1]

    def show_visits(self, oldest_first: Sequence[VisitSummary], results: outcomes.Judged) -> None:
        self.clear()
        self.visits = list(reversed(oldest_first))
        for visit in self.visits:
            first, several = visit.sessions[0], visit.goals > 1
            line = _line(
                f"{first.started:%Y-%m-%d}",
                phrases.counted(visit.goals, "goal") if several else first.goal,
                sum(each.answers for each in visit.sessions),
                outcomes.of_visit(visit, results),
            )
            for each in visit.sessions if several else ():
                line.addChild(_line("", each.goal, each.answers, outcomes.of_goal(each, results)))
            self.addTopLevelItem(line)
        self.expandAll()
        self.setCurrentIndex(self.model().index(0, 0))


def _line(started: str, goal: str, answers: int, outcome: outcomes.Outcome) -> QTreeWidgetItem:
    item = QTreeWidgetItem([started, goal, str(answers), outcome.text])
    item.setIcon(_OUTCOME, outcome.icon)
    return item
