"""The audiologist says what became of a visit's changes, and the clinic counts the outcomes."""

from collections import Counter, defaultdict
from dataclasses import replace
from threading import Event

from tuner.app import review
from tuner.errors import InputError, require_not_cancelled
from tuner.session.verdict import Verdict
from tuner.storage.fittings import Fitting, Origin
from tuner.storage.follow_ups import FollowedVisit, FollowUp, Outcome, Programmed
from tuner.storage.patient import Patient
from tuner.storage.store import Store
from tuner.storage.summaries import by_visit
from tuner.validation import revised

NOT_REPORTED, NOT_PROGRAMMED = "not yet reported", "not programmed"
COUNTED = (*Outcome, NOT_REPORTED, NOT_PROGRAMMED)


def say_programmed(store: Store, visit_id: str, answer: Programmed) -> Patient:
    """Yes records every change, or none if today's range refuses one. No takes them all back."""
    visit, patient = store.followed(visit_id), store.patient_of(visit_id)
    if answer is visit.programmed:
        return patient
    if answer is Programmed.YES:
        for change in visit.changes.values():
            patient = review.with_fit(store, patient, change.session_id)
    elif answer is Programmed.NO and visit.own_fittings:
        withdrawal = Fitting(origin=Origin.WITHDRAWAL, visit=visit.id)
        patient = replace(patient, hearing=patient.hearing.fitted(withdrawal))
    store.save_patient(patient, (visit.id, FollowUp(programmed=answer)))
    return patient


def say_outcome(store: Store, visit_id: str, outcome: Outcome) -> Patient:
    visit, patient = store.followed(visit_id), store.patient_of(visit_id)
    if visit.programmed in (None, Programmed.NO):
        raise InputError("Only a change that was programmed has an outcome")
    store.save_patient(patient, (visit.id, FollowUp(programmed=visit.programmed, outcome=outcome)))
    return patient


def say_worn_all_day(store: Store, patient: Patient, all_day: bool) -> Patient:
    """Give a programme its fit, which an earlier release took for the everyday one."""
    patient = store.patient(patient.code) or patient
    hearing = patient.hearing
    if doubted := hearing.in_doubt:
        hearing = hearing.fitted(Fitting(origin=Origin.WITHDRAWAL, visit=doubted.visit))
        for programme in (*[None] * all_day, doubted.made_for):
            hearing = hearing.fitted(revised(doubted, programme=programme, made_for=None))
    store.save_patient(patient := replace(patient, hearing=hearing))
    return patient


def outcome_of(visit: FollowedVisit, session_id: str) -> str:
    """Say what became of a session's confirmed change, as one of ``COUNTED``.

    The text is empty if the session has no such change, or the audiologist put their own in its
    place. The patient gives one outcome for a visit, and each of its changes shares it.
    """
    session = visit.sessions[session_id]
    confirmed = session.result and session.result.verdict is Verdict.CONFIRMED
    if not confirmed or session.override or session.setup.compared.findings_only:
        return ""
    if visit.programmed in (Programmed.NO, Programmed.OTHERWISE):
        return NOT_PROGRAMMED
    return visit.outcome or NOT_REPORTED


def clinic_outcomes(
    store: Store, stop: Event | None = None
) -> dict[tuple[bool, str], Counter[str]]:
    """Count the outcomes by whether the listener was simulated, and by the goal's title."""
    counts: dict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
    for listed in by_visit(store.summaries()):
        if any(each.verdict is Verdict.CONFIRMED for each in listed.sessions):
            require_not_cancelled(stop)
            visit = store.followed(listed.sessions[0].session)
            for session_id, session in visit.sessions.items():
                if outcome := outcome_of(visit, session_id):
                    place = session.setup.visit
                    title = place.goal.title if place else "No goal"
                    counts[session.setup.simulated, title][outcome] += 1
    return dict(sorted(counts.items()))
