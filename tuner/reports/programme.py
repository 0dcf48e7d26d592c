"""What to change in one programme. The screen, the PDF and the exports all carry this answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from tuner.reports.concerns import Tone
from tuner.reports.description import Table
from tuner.reports.report import Report

EVERY, EVERY_OTHER = "All programmes", "All other programmes"
_MOST_SENTENCES = 2
_LOWER = "Lower the starting fit. This session cannot say by how much."


@dataclass(frozen=True)
class ProgrammeAnswer:
    usual_name: str
    reports: Sequence[Report]
    """These are the programme's own report, or those of all the complaints."""
    same_as: "ProgrammeAnswer | None" = None
    """This is the complaints' answer, if the programme has nothing of its own to add to it."""

    @property
    def given_name(self) -> str:
        return next((each.noted.programme for each in self.reports if each.noted.programme), "")

    @property
    def name(self) -> str:
        return self.given_name or self.usual_name

    @property
    def what_to_change(self) -> list[str]:
        if self.same_as:
            return self.same_as.what_to_change
        description = self.reports[0].description
        if description.objection:
            return [description.objection]
        too_loud = any(each.start_too_loud for each in self.reports)
        said = (each.description for each in self.reports)
        remarks = [line for each in said for line in (*each.findings, *each.optional)]
        return description.changes or ([_LOWER] if too_loud else remarks or ["No change to make."])

    @property
    def table(self) -> Table | None:
        """Among other programmes, the change is shown as this grid and the ``remarks``."""
        return None if self.same_as else self.reports[0].description.change_table

    @property
    def needs_table(self) -> bool:
        """Say whether the change is a grid even alone, for its ratios or its many sentences."""
        table = self.table
        return bool(table and (table.checks or len(self.what_to_change) > _MOST_SENTENCES))

    @property
    def remarks(self) -> list[str]:
        if self.same_as:
            return [f"The same as “{self.same_as.name}”."]
        if table := self.table:
            return [table.note] * bool(table.note)
        return self.what_to_change

    @property
    def tone(self) -> Tone:
        reports = [*self.reports, *(self.same_as.reports if self.same_as else ())]
        return min((each.change_tone for each in reports), key=list(Tone).index)

    @property
    def overridden(self) -> bool:
        return any(each.session.override for each in self.reports)

    @property
    def terms(self) -> list[str]:
        """Say whose choice the change is, and on what terms it holds."""
        verb = "is" if len(self.reports) == 1 else "includes"
        by_hand = f"This {verb} the audiologist’s override, and the verdict is not about it."
        terms = (term for each in self.reports for term in each.description.terms)
        return [*[by_hand] * self.overridden, *dict.fromkeys(terms)]
