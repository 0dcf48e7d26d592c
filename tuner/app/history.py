"""This module reads what a patient's earlier sessions mean for the present one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

from tuner.app.kinds import visit_report
from tuner.app.library.catalogue import Library
from tuner.app.safeguards import Safeguards
from tuner.hearing.audiology.layout import Layout
from tuner.hearing.safety.handles import fitted_handles
from tuner.reports.aid.features import feature_instructions
from tuner.reports.aid.what_to_change import instructions
from tuner.reports.side_by_side import MOST_VISITS
from tuner.reports.visit import VisitReport
from tuner.session.state import State
from tuner.session.visits.recommendation import standing_fit
from tuner.storage.follow_ups import FollowedVisit, Outcome, Programmed, programme_of
from tuner.storage.patient import Patient
from tuner.storage.store import Store, StoredSession
from tuner.storage.summaries import by_visit


class SafeguardsReader:
    """This reads a patient's safeguards before each sound. It replays only changed sessions."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored_sessions: dict[str, StoredSession] = {}

    def of_patient(self, patient: Patient, running: str = "") -> Safeguards:
        self._store.save_unsaved()
        hearing = (self._store.patient(patient.code) or patient).hearing
        counts = self._store.event_counts(patient)
        sessions = {each: self._latest(each, count) for each, count in counts.items()}
        self._stored_sessions = sessions  # Those of any other patient are let go.
        return Safeguards.of(hearing, list(sessions.values()), running)

    def of_session(self, stored: StoredSession) -> Safeguards:
        self._stored_sessions[stored.id] = stored
        return self.of_patient(self._store.patient_of(stored.id), stored.id)

    def _latest(self, session_id: str, events: int) -> StoredSession:
        known = self._stored_sessions.get(session_id)
        if known is None or len(known.session.events) != events:
            return self._store.stored_session(session_id)
        return known


def visit_now(store: Store, session_id: str) -> VisitReport:
    """Report on this session's visit, as the patient's record judges it today."""
    safeguards = SafeguardsReader(store).of_patient(store.patient_of(session_id))
    layouts = Library(store.library_store).layouts()
    return visit_report(store.visit(session_id), safeguards, session_id, layouts)


@dataclass(frozen=True)
class PastVisit:
    id: str
    date: date
    goals: list[str]
    """These are the titles of the goals that were begun."""
    changes: list[str]
    """Each text names its goals and says what they changed. A visit with no change has none."""
    programmed: Programmed | None
    outcome: Outcome | None
    programmes: Sequence[str | None] = ()
    """It changed these. ``None`` is the everyday one."""
    unfinished: bool = False


def course(store: Store, patient: Patient) -> list[PastVisit]:
    """List the patient's visits, the oldest first."""
    safeguards = SafeguardsReader(store).of_patient(patient)
    layout = Library(store.library_store).layouts().get(safeguards.hearing.layout or "")
    listed = by_visit(store.summaries(patient))
    visits = ((store.followed(each.sessions[0].session), each.unfinished) for each in listed)
    return [
        PastVisit(
            each.id,
            each.began.date(),
            [session.setup.title for session in each.sessions.values()],
            list(_in_words(each, safeguards, layout)),
            each.programmed,
            each.outcome,
            list(each.changes),
            is_unfinished,
        )
        for each, is_unfinished in visits
    ]


def _in_words(visit: FollowedVisit, safeguards: Safeguards, layout: Layout | None) -> Iterator[str]:
    """Say what was advised, even if today's record would no longer advise it."""
    for programme, (_, worn, fit) in visit.changes.items():
        titles = dict.fromkeys(
            each.setup.visit.goal.title if each.setup.visit else each.setup.title
            for each in visit.sessions.values()
            if standing_fit(each) and programme_of(each) == programme
        )
        within = safeguards.fitting_range(worn)
        handles = layout and fitted_handles(layout, within, worn, fit)
        lines = instructions(handles.changes_db, handles.layout) if handles else []
        lines = lines or instructions(within.whole_changes_db(worn, fit))
        lines += feature_instructions(worn.features, fit.features)
        yield "\n".join([f"{'; '.join(titles)}:", *(lines or ["Under 1 dB."])])


def comparable(store: Store, stored: StoredSession) -> list[StoredSession]:
    """List this result and the latest of other visits on the same device, the oldest first."""
    patient, identity = store.patient(stored.patient), stored.session.setup.topic.subject.identity
    finished = (
        store.stored_session(each.session)
        for each in reversed(store.summaries(patient) if patient else [])
        if each.state is State.FINISHED and each.visit != stored.visit
    )
    others = (each for each in finished if each.session.setup.topic.subject.identity == identity)
    return sorted([stored, *islice(others, MOST_VISITS - 1)], key=lambda r: r.session.started.at)
