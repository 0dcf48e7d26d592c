"""What became of a visit's changes: whether they were programmed, and how the patient has fared."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from pydantic import AwareDatetime, BaseModel, Field

from tuner.hearing.audiology.fit import Fit
from tuner.session import events as ev
from tuner.session.state import Session
from tuner.session.visits.recommendation import is_complaint, recommendation, standing_fit
from tuner.storage import strict
from tuner.storage.binding import sqlite3
from tuner.storage.fittings import Fitting, Origin, standing

_LEAST_DB = 1
"""A smaller change gives nothing to programme."""


class Programmed(StrEnum):
    YES = "yes"
    NO = "no"
    OTHERWISE = "otherwise"
    """The aids were set to something else, or to a part of the change."""


class Outcome(StrEnum):
    BETTER = "better"
    SAME = "same"
    WORSE = "worse"


class FollowUp(BaseModel, frozen=True):
    """A correction is another row, and a visit's latest row stands."""

    at: AwareDatetime = Field(default_factory=lambda: datetime.now().astimezone())
    programmed: Programmed
    outcome: Outcome | None = None


class Change(NamedTuple):
    """A visit recommends this fit for one programme. The session is the last that bears on it."""

    session_id: str
    worn: Fit
    fit: Fit


def programme_of(session: Session) -> str | None:
    """Name the programme that a session's own fit is for. ``None`` is the everyday one."""
    place = session.setup.visit
    is_own = standing_fit(session) and not is_complaint(session)
    return place.goal.name if place and is_own else None


@dataclass(frozen=True)
class FollowedVisit:
    sessions: dict[str, Session]
    """These are by id, in their order."""
    fittings: Sequence[Fitting]
    """These are all of the patient's."""
    follow_up: FollowUp | None

    @property
    def id(self) -> str:
        return next(iter(self.sessions))

    @property
    def began(self) -> datetime:
        return self.sessions[self.id].started.at

    @cached_property
    def changes(self) -> dict[str | None, Change]:
        """Give what the visit recommends, by programme, whatever today's range says of it."""
        changes, visit = {}, list(self.sessions.values())
        for session_id, session in self.sessions.items():
            if standing_fit(session) and (advised := recommendation(session, visit)).fit:
                changes[programme_of(session)] = Change(session_id, advised.worn, advised.fit)
        return {
            name: each
            for name, each in changes.items()
            if each.fit.apart_db(each.worn) >= _LEAST_DB
        }

    @property
    def own_fittings(self) -> list[Fitting]:
        return [each for each in standing(self.fittings) if each.visit == self.id]

    @cached_property
    def programmed(self) -> Programmed | None:
        """Give ``None`` until the audiologist has spoken of the changes as they now are.

        Recording every one of them says so too, as does entering the gains that are worn.
        """
        if not self.changes:
            return None
        changed_at = max(
            event.at
            for session in self.sessions.values()
            for event in session.events
            if isinstance(event, ev.Adjusted)
            or (isinstance(event, ev.Finished) and standing_fit(session))
        )
        said, own = self.follow_up, self.own_fittings
        if said and (said.at < changed_at or any(each.at > said.at for each in own)):
            said = None
        if said and said.programmed is not Programmed.YES:
            return said.programmed
        if all(map(self._is_recorded, self.changes)):
            return Programmed.YES
        entered = (Origin.MEASURED, Origin.PRESCRIPTION)
        since = any(each.origin in entered and each.at > changed_at for each in self.fittings)
        return Programmed.OTHERWISE if since else None

    @property
    def outcome(self) -> Outcome | None:
        said = self.follow_up
        return said.outcome if said and said.programmed is self.programmed else None

    def _is_recorded(self, programme: str | None) -> bool:
        fit = self.changes[programme].fit
        own = [each for each in self.own_fittings if (each.made_for or each.programme) == programme]
        return bool(own) and (
            own[-1].features == fit.features
            and all(fit.tables.get(ear) == table for ear, table in own[-1].as_advised.items())
        )


def latest(sql: sqlite3.Connection, visit: str) -> FollowUp | None:
    rows = sql.execute(
        "SELECT body FROM follow_ups WHERE visit = ? ORDER BY id DESC LIMIT 1", (visit,)
    )
    return next((strict.read_model(FollowUp, body) for (body,) in rows), None)


def add(sql: sqlite3.Connection, visit: str, follow_up: FollowUp) -> None:
    sql.execute(
        "INSERT INTO follow_ups (visit, body) VALUES (?, ?)", (visit, follow_up.model_dump_json())
    )
