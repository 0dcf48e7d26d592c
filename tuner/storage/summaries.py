"""Lists show sessions and visits from these summaries, without replaying any events."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import AwareDatetime, BaseModel

from tuner.session.state import State
from tuner.session.verdict import Verdict
from tuner.storage.binding import sqlite3
from tuner.storage.patient import Patient


class SessionSummary(BaseModel, frozen=True):
    """This is a session as a list shows it."""

    session: str
    patient: str
    started: AwareDatetime
    sound: str
    simulated: bool
    state: State
    answers: int
    verdict: Verdict | None
    visit: str
    """This is the id of the first session of its visit."""
    goal: str
    """This is the goal's title, or the sound's if the session has no goal."""
    goals_left: int


@dataclass(frozen=True)
class VisitSummary:
    sessions: tuple[SessionSummary, ...]

    @property
    def finished(self) -> list[SessionSummary]:
        return [each for each in self.sessions if each.state is State.FINISHED]

    @property
    def goals(self) -> int:
        """Count the goals that were begun, and those that are still to come."""
        return len(self.sessions) + self.sessions[-1].goals_left

    @property
    def unfinished(self) -> bool:
        last = self.sessions[-1]
        return last.state is State.OPEN or last.goals_left > 0


def read(sql: sqlite3.Connection, patient: Patient | None) -> list[SessionSummary]:
    whose, arguments = ("WHERE patients.id = ?", [patient.id]) if patient else ("", [])
    rows = sql.execute(
        "SELECT sessions.id AS session, code AS patient, started, sound, simulated, state, "
        "answers, verdict, visit, goal, goals_left "
        f"FROM sessions JOIN patients ON patients.id = sessions.patient {whose} "
        "ORDER BY sessions.rowid",
        arguments,
    )
    return [SessionSummary.model_validate(dict(row)) for row in rows]


def by_visit(sessions: Iterable[SessionSummary]) -> list[VisitSummary]:
    visits: dict[str, list[SessionSummary]] = {}
    for each in sessions:
        visits.setdefault(each.visit, []).append(each)
    return [VisitSummary(tuple(each)) for each in visits.values()]
