"""What the report of a whole visit says. A session with no goal is a visit of one."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from tuner.reports import phrases
from tuner.reports.concerns import Concern, Tone, calibration_mark, doubt, remark
from tuner.reports.description import Description
from tuner.reports.programme import EVERY, EVERY_OTHER, ProgrammeAnswer
from tuner.reports.report import Report
from tuner.session.state import State
from tuner.session.visits.recommendation import has_own_fit, is_complaint
from tuner.storage.store import StoredSession

_EVERYDAY = "Everyday"
"""Programmes that have a fit of their own no longer follow the complaints' change."""
_NOT_ADDED = "Each change is in dB, from the visit’s starting fit. Do not add them up."


class Described(NamedTuple):
    stored: StoredSession
    description: Description


def _alone(report: Report) -> bool:
    """Say whether a programme has its own fit, or a start whose loudness only it can speak of."""
    too_loud = report.start_too_loud and not report.description.objection
    return too_loud or has_own_fit(report.session)


class VisitReport:
    def __init__(self, sessions: Sequence[Described], chosen: str) -> None:
        """``chosen`` is the id of the session that is meant where only one can be shown."""
        self.sessions = sessions
        self.stored, self.description = next(each for each in sessions if each.stored.id == chosen)

    @property
    def has_several_goals(self) -> bool:
        visit = self.sessions[-1].stored.session.setup.visit
        return bool(visit and (visit.later_goals or visit.place))

    @cached_property
    def reports(self) -> list[Report]:
        """Give the report of each goal that has a result. There must be one."""
        Report.require_result(self.sessions[0].stored)
        return [Report(*each) for each in self.sessions if each.stored.session.result]

    @property
    def report(self) -> Report:
        Report.require_result(self.stored)
        return next(each for each in self.reports if each.stored.id == self.stored.id)

    @cached_property
    def programmes(self) -> list[ProgrammeAnswer]:
        """Give one answer for each programme, and one that all the complaints share."""
        complaints = [each for each in self.reports if is_complaint(each.session)]
        by_goal: dict[str | None, list[Report]] = {}
        for each in (each for each in self.reports if each not in complaints):
            # A blind check that was asked for afterwards speaks for its programme.
            place = each.setup.visit
            by_goal.setdefault(place.goal.name if place else None, []).insert(0, each)
        apart = any(latest.stands for latest, *_ in by_goal.values())
        first = self.reports[0].setup.visit
        name = _EVERYDAY if first and first.everyday else EVERY_OTHER if apart else EVERY
        shared = ProgrammeAnswer(name, complaints)
        followed = shared if complaints and shared.tone is not Tone.NEUTRAL else None
        own = [
            ProgrammeAnswer(
                rs[-1].setup.title, rs, None if rs[0].stands or _alone(rs[0]) else followed
            )
            for rs in by_goal.values()
        ]
        if not complaints:
            return own
        return [*own, shared] if apart else [shared, *own]

    def programme_of(self, stored: StoredSession) -> ProgrammeAnswer:
        Report.require_result(stored)
        return next(p for p in self.programmes if any(r.stored.id == stored.id for r in p.reports))

    @property
    def programme(self) -> ProgrammeAnswer:
        return self.programme_of(self.stored)

    @property
    def shared_terms(self) -> list[str]:
        """Give the terms that hold for every programme, so that they can be said once."""
        first, *others = (each.terms for each in self.programmes)
        shared = [term for term in first if all(term in each for each in others)]
        return [*[_NOT_ADDED] * self.has_several_goals, *shared]

    def own_terms(self, programme: ProgrammeAnswer) -> list[str]:
        return [term for term in programme.terms if term not in self.shared_terms]

    @property
    def unfinished(self) -> bool:
        last = self.sessions[-1].stored.session
        return last.state is State.OPEN or bool(last.goals_left)

    @property
    def goals_without_result(self) -> list[str]:
        last = self.sessions[-1].stored.session
        later = last.setup.visit.later_goals if last.setup.visit else ()
        return [*[last.setup.title] * (last.result is None), *(goal.title for goal in later)]

    @property
    def left_out(self) -> Concern | None:
        if not (goals := "; ".join(self.goals_without_result)):
            return None
        if self.unfinished:
            return doubt(f"The visit is not finished. Still to do: {goals}.")
        return remark(f"The visit was ended with no result for: {goals}.")

    @cached_property
    def concerns(self) -> list[Concern]:
        """Rank the visit's warnings. One that is not true of every goal names its own."""
        goals: dict[Concern, list[str]] = {}
        for report in self.reports:
            for each in report.concerns:
                goals.setdefault(each, []).append(report.setup.title)
        if phrases.CHANGE_UNCALIBRATED in self.shared_terms:
            goals.pop(doubt(phrases.UNCALIBRATED), None)
        named = [
            each
            if len(titles) >= len(self.reports)
            else Concern(each.tone, f"{'; '.join(titles)}: {each.text}")
            for each, titles in goals.items()
        ]
        return sorted(named, key=Concern.rank)

    @property
    def footer(self) -> str:
        """Give the line that identifies a page if it is parted from the rest."""
        first = self.reports[0]
        if not self.has_several_goals:
            return first.footer
        marks = dict.fromkeys(calibration_mark(each.session) for each in self.reports)
        simulated = ["simulated listener"] * first.setup.simulated
        return " · ".join([first.stored.patient, f"visit {first.stored.id}", *simulated, *marks])
