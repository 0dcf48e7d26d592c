"""One patient's visits, the newest first. A visit of several goals has a line for each."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from tuner.gui.pages.patients import outcomes
from tuner.reports import phrases
from tuner.storage.summaries import SessionSummary, VisitSummary

_GOAL, _OUTCOME = 1, 3


class VisitList(QTreeWidget):
    def __init__(self, judge: outcomes.Judge) -> None:
        super().__init__()
        self._judge = judge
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
        judge.judged.connect(self._show_outcomes)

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

    def show_visits(self, oldest_first: Sequence[VisitSummary]) -> None:
        self.clear()
        self.visits = list(reversed(oldest_first))
        for visit in self.visits:
            first, several = visit.sessions[0], visit.goals > 1
            goal = phrases.counted(visit.goals, "goal") if several else first.goal
            answers = sum(each.answers for each in visit.sessions)
            line = QTreeWidgetItem([f"{first.started:%Y-%m-%d}", goal, str(answers)])
            for each in visit.sessions if several else ():
                line.addChild(QTreeWidgetItem(["", each.goal, str(each.answers)]))
            self.addTopLevelItem(line)
        self._show_outcomes()
        self.expandAll()
        self.setCurrentIndex(self.model().index(0, 0))

    def _show_outcomes(self) -> None:
        results = self._judge.results(self.visits)
        for place, visit in enumerate(self.visits):
            if line := self.topLevelItem(place):
                _mark(line, outcomes.of_visit(visit, results))
                for index, session in enumerate(visit.sessions):
                    if child := line.child(index):
                        _mark(child, outcomes.of_goal(session, results))


def _mark(line: QTreeWidgetItem, outcome: outcomes.Standing) -> None:
    line.setText(_OUTCOME, outcome.text)
    line.setIcon(_OUTCOME, outcome.icon)
