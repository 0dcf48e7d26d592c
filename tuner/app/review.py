"""The audiologist can adjust a result by hand, add notes, and record it as programmed."""

from dataclasses import replace

from tuner.app.history import SafeguardsReader, visit_now
from tuner.app.safeguards import Safeguards
from tuner.errors import InputError
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.present_gains import by_cell, insertion_gain_db
from tuner.hearing.audiology.quantities import Quantity
from tuner.hearing.safety.ear_range import Edge
from tuner.reports.aid.description import AidDescription
from tuner.session import events as ev
from tuner.session.state import Session, State
from tuner.session.visits.recommendation import is_complaint
from tuner.storage.fittings import Fitting, Origin, latest, latest_features
from tuner.storage.follow_ups import programme_of
from tuner.storage.patient import Hearing, Patient
from tuner.storage.store import Store, StoredSession
from tuner.validation import revised


def result(session: Session) -> ev.Variant:
    return ev.Variant(option=session.estimate.setting)


def kept_variant(session: Session) -> ev.Variant:
    """Give the adjustment that was kept, or else the result."""
    return (session.override and session.override.variant) or result(session)


def adjusted_fit(session: Session, variant: ev.Variant, safeguards: Safeguards) -> Fit:
    """Give the fit for the audiologist's own setting, held within today's fitting range."""
    setup, conditions = session.setup, session.conditions
    within = safeguards.fitting_range(setup.compared.worn)
    if not (setup.compared.findings_only or Edge.UNAIDED in within.passed(setup.compared.start)):
        conditions = revised(conditions, fitting_range=within)
    return setup.compared.delivery(setup.material, conditions).fit(variant.option, variant.by_ear)


def adjust(store: Store, session_id: str, variant: ev.Variant | None) -> StoredSession:
    """Keep the audiologist's own choice beside the result.

    ``None`` withdraws it, and with it any fitting that it has become.
    """
    stored = store.stored_session(session_id)
    if variant is None:
        return store.append(stored, ev.Adjusted(option=None, fit=None))
    fit = adjusted_fit(stored.session, variant, SafeguardsReader(store).of_session(stored))
    return store.append(stored, ev.Adjusted(option=variant.option, by_ear=variant.by_ear, fit=fit))


def apply(store: Store, session_id: str) -> Patient:
    """Record that the fit of this session's programme has been programmed into the aids."""
    store.save_patient(patient := with_fit(store, store.patient_of(session_id), session_id))
    return patient


def with_fit(store: Store, patient: Patient, session_id: str) -> Patient:
    """Give the patient with the fit of this session's programme, if today's record allows it.

    They get the gains themselves and not a change, so doing it twice is the same as once.
    """
    visit = visit_now(store, session_id)
    description = AidDescription.of(visit.report.description)
    if description.objection:
        raise InputError(description.objection.removesuffix("."))
    fit, programme = description.recommendation.fit, programme_of(visit.stored.session)
    if fit is None:
        raise InputError("This session recommends no change: keep an adjustment first")
    for cell, gain_db in by_cell(fit.tables).items():
        insertion_gain_db(gain_db, cell, Quantity.INSERTION_GAIN)  # It refuses the impossible.
    visits = {each.visit for each in latest(patient.hearing.fittings, programme).values()}
    if is_present(fit, patient.hearing, programme) and visits == {visit.stored.visit}:
        return patient
    is_own = visit.report.stands and not is_complaint(visit.stored.session)
    sources = [visit.stored] if is_own else [r.stored for r in visit.reports]
    overrides = [
        each.id
        for each in sources
        if each.session.override and (is_own or is_complaint(each.session))
    ]
    typed = description.programmed.tables
    fitting = Fitting(
        origin=Origin.OVERRIDE if overrides else Origin.SESSION,
        gains=typed,
        advised={} if typed == fit.tables else fit.tables,
        features=fit.features,
        programme=programme,
        visit=visit.stored.visit,
        overrides=overrides,
    )
    # New gains could otherwise change the coupling that is suggested.
    couplings = fit.couplings | patient.hearing.chosen_couplings
    hearing = revised(patient.hearing.fitted(fitting), chosen_couplings=couplings)
    return replace(patient, hearing=hearing)


def is_present(fit: Fit, hearing: Hearing, programme: str | None) -> bool:
    gains = {ear: each.as_advised[ear] for ear, each in latest(hearing.fittings, programme).items()}
    has_gains = all(gains.get(ear) == table for ear, table in fit.tables.items())
    return has_gains and fit.features == latest_features(hearing.fittings, programme)


def note(store: Store, session_id: str, noted: ev.Noted) -> StoredSession:
    """Store the notes, unless the session already has them."""
    stored = store.stored_session(session_id)
    kept = stored.session.noted or ev.Noted(text="")
    same = kept.model_dump(exclude={"at"}) == noted.model_dump(exclude={"at"})
    return stored if same else store.append(stored, noted)


def close_visit(store: Store, session_id: str) -> StoredSession:
    """End the visit, with any goal that is under way, and give its last session."""
    last = store.visit(session_id)[-1]
    if last.session.state is State.OPEN:
        return store.append(last, ev.Abandoned())
    return store.append(last, ev.VisitEnded()) if last.session.goals_left else last
