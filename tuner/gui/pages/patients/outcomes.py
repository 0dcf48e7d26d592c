"""Says in a few words, and one colour, how a visit or one of its goals came out."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from PySide6.QtGui import QIcon

from tuner.app.history import SafeguardsReader
from tuner.app.kinds import visit_report
from tuner.errors import TunerError
from tuner.gui.common import theme
from tuner.reports.concerns import Tone
from tuner.session.state import State
from tuner.session.verdict import Verdict
from tuner.storage.store import Store
from tuner.storage.summaries import SessionSummary, VisitSummary


class Outcome(NamedTuple):
    text: str
    tone: Tone

    @property
    def icon(self) -> QIcon:
        return theme.swatch(getattr(theme.current(), self.tone))


Judged = Mapping[str, Outcome]
"""These are the outcomes of finished sessions, by id, as today's record judges them."""


def judged(store: Store, visits: Sequence[VisitSummary]) -> Judged:
    """A visit that cannot be read has none. Opening it names the fault."""
    outcomes, safeguards = {}, SafeguardsReader(store)
    for visit in (each for each in visits if each.finished):
        with suppress(TunerError):
            records = store.visit(visit.sessions[0].session)
            for report in visit_report(records, safeguards.of_session(records[0])).reports:
                outcomes[report.record.id] = Outcome(report.verdict_title, report.tone)
    return outcomes


def of_goal(session: SessionSummary, results: Judged) -> Outcome:
    if session.verdict:
        return results.get(session.session, Outcome("Cannot be read", Tone.HARM))
    if session.state is State.OPEN:
        return Outcome("Unfinished", Tone.DOUBT)
    return Outcome("Abandoned", Tone.NEUTRAL)


def of_visit(visit: VisitSummary, results: Judged) -> Outcome:
    text, tone = _of_goals(visit, results)
    return Outcome(f"{text} (simulated)" if visit.sessions[0].simulated else text, tone)


def of_patient(store: Store, visits: Sequence[VisitSummary]) -> Outcome:
    """Give the last visit's outcome, and say first if an earlier one was left unfinished."""
    text, tone = last = of_visit(visits[-1], judged(store, visits[-1:]))
    if visits[-1].unfinished or not any(each.unfinished for each in visits):
        return last
    return Outcome(f"Earlier visit unfinished · {text}", tone if tone is Tone.HARM else Tone.DOUBT)


def _of_goals(visit: VisitSummary, results: Judged) -> Outcome:
    outcomes = [of_goal(each, results) for each in visit.finished or visit.sessions]
    if harm := next((each for each in outcomes if each.tone is Tone.HARM), None):
        return Outcome(f"Unfinished · {harm.text}", Tone.HARM) if visit.unfinished else harm
    if visit.unfinished and visit.goals > 1:
        return Outcome(f"Unfinished: {len(visit.finished)} of {visit.goals} done", Tone.DOUBT)
    if visit.goals == 1:
        return outcomes[0]
    confirmed = sum(each.verdict is Verdict.CONFIRMED for each in visit.sessions)
    tones = {each.tone for each in outcomes}
    tone = next(each for each in (Tone.CHANGE, Tone.DOUBT, Tone.NEUTRAL) if each in tones)
    return Outcome(f"{confirmed} of {visit.goals} confirmed", tone)
