"""Says in a few words, and one colour, how a visit or one of its goals came out."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from threading import Event
from typing import NamedTuple

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QIcon

from tuner.app.history import SafeguardsReader
from tuner.app.kinds import visit_report
from tuner.errors import TunerError
from tuner.gui.common import theme
from tuner.gui.common.background import Background
from tuner.reports.concerns import Tone
from tuner.session.state import State
from tuner.session.verdict import Verdict
from tuner.storage.store import Store
from tuner.storage.summaries import SessionSummary, VisitSummary


class Standing(NamedTuple):
    text: str
    tone: Tone

    @property
    def icon(self) -> QIcon:
        return theme.swatch(getattr(theme.current(), self.tone))


Judged = Mapping[str, Standing]
"""These are the outcomes of finished sessions, by id, as today's record judges them."""
_Visits = tuple[str, ...]
"""Each visit is named by the id of its first session."""
_WAITING = Standing("Checking…", Tone.NEUTRAL)
_AFTER_DRAWING_MS = 100
"""Judging waits this long, so that it takes no time from drawing the list."""


class Judge(Background):
    """Judges results on a thread of its own, because that replays all of a patient's sessions."""

    judged = Signal()

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._known: dict[_Visits, Judged] = {}
        self._waiting: list[_Visits] = []

    @property
    def busy(self) -> bool:
        return any(_WAITING in each.values() for each in self._known.values())

    def results(self, visits: Sequence[VisitSummary]) -> Judged:
        """Give the outcomes at once. Until ``judged`` is emitted, they may only say to wait."""
        wanted = tuple(each.sessions[0].session for each in visits if each.finished)
        if wanted and wanted not in self._known:
            self._known[wanted] = {s.session: _WAITING for each in visits for s in each.finished}
            self._waiting.append(wanted)
            job = partial(self._judge_latest, self._known, self._waiting)
            QTimer.singleShot(_AFTER_DRAWING_MS, self, partial(self.work, job))
        return self._known.get(wanted, {})

    def forget(self) -> None:
        """Drop what is known and what is on its way, since a record may have changed."""
        self._known, self._waiting = {}, []

    def close(self) -> None:
        self.forget()
        super().close()

    def _judge_latest(self, known: dict[_Visits, Judged], waiting: list[_Visits], _: Event) -> None:
        """The latest request goes first, so that lines which have scrolled away hold up none."""
        if waiting is self._waiting:
            visits = waiting.pop()
            known[visits] = _judged(self._store, visits)
            self.post(partial(self._announce, known))

    def _announce(self, known: dict[_Visits, Judged]) -> None:
        if known is self._known:
            self.judged.emit()


def _judged(store: Store, visits: _Visits) -> Judged:
    """A visit that cannot be read has no outcomes. Opening it names the fault."""
    outcomes = {}
    with suppress(TunerError):
        safeguards = SafeguardsReader(store).of_patient(store.patient_of(visits[0]))
        for visit in visits:
            with suppress(TunerError):
                for report in visit_report(store.visit(visit), safeguards).reports:
                    outcomes[report.stored.id] = Standing(report.verdict_title, report.tone)
    return outcomes


def of_goal(session: SessionSummary, results: Judged) -> Standing:
    if session.verdict:
        return results.get(session.session, Standing("Cannot be read", Tone.HARM))
    if session.state is State.OPEN:
        return Standing("Unfinished", Tone.DOUBT)
    return Standing("Abandoned", Tone.NEUTRAL)


def of_visit(visit: VisitSummary, results: Judged) -> Standing:
    text, tone = _of_goals(visit, results)
    return Standing(f"{text} (simulated)" if visit.sessions[0].simulated else text, tone)


def of_patient(visits: Sequence[VisitSummary], results: Judged) -> Standing:
    """Give the last visit's outcome, and say first if an earlier one was left unfinished."""
    text, tone = last = of_visit(visits[-1], results)
    if visits[-1].unfinished or not any(each.unfinished for each in visits):
        return last
    return Standing(f"Earlier visit unfinished · {text}", tone if tone is Tone.HARM else Tone.DOUBT)


def _of_goals(visit: VisitSummary, results: Judged) -> Standing:
    outcomes = [of_goal(each, results) for each in visit.finished or visit.sessions]
    if _WAITING in outcomes:
        return _WAITING
    if harm := next((each for each in outcomes if each.tone is Tone.HARM), None):
        return Standing(f"Unfinished · {harm.text}", Tone.HARM) if visit.unfinished else harm
    if visit.unfinished and visit.goals > 1:
        return Standing(f"Unfinished: {len(visit.finished)} of {visit.goals} done", Tone.DOUBT)
    if visit.goals == 1:
        return outcomes[0]
    confirmed = sum(each.verdict is Verdict.CONFIRMED for each in visit.sessions)
    tones = {each.tone for each in outcomes}
    tone = next(each for each in (Tone.CHANGE, Tone.DOUBT, Tone.NEUTRAL) if each in tones)
    return Standing(f"{confirmed} of {visit.goals} confirmed", tone)
