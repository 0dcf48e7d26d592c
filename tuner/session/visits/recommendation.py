"""The one fit for each of the patient's programmes that a visit stands behind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tuner.hearing.audiology.fit import Fit
from tuner.hearing.dsp.output_stage import NOTICEABLE_LIMITING_DB
from tuner.hearing.safety.fitting_range import SAME_DB
from tuner.session import events as ev
from tuner.session.setup import AidSetup
from tuner.session.state import Session
from tuner.session.verdict import Verdict
from tuner.session.visits.goal import GoalKind
from tuner.validation import revised


def standing_fit(session: Session) -> Fit | None:
    """Give the audiologist's override, or a confirmed result, or a start that had to be moved."""
    compared, result = session.setup.compared, session.result
    if not (result and isinstance(compared, AidSetup)) or compared.findings_only:
        return None
    if session.override:
        return session.override.fit and compared.whole(session.override.fit)
    if result.verdict is Verdict.CONFIRMED:
        return compared.whole(result.fit)
    bore_it = session.start_heard and result.verdict is not Verdict.TOO_LOUD
    return compared.whole(compared.start) if compared.moved_from and bore_it else None


@dataclass(frozen=True)
class Recommendation:
    """This is what a visit recommends for one programme, before today's record has judged it."""

    worn: Fit
    fit: Fit | None
    """With ``None``, the patient keeps the fit that they came with."""
    sessions: tuple[Session, ...]
    """These are the programme's own session, or all the complaints' sessions."""
    heard: bool = True
    """This is false for an override that was not tried, or changes never played together."""
    follows_complaints: bool = True
    """This is false for a programme that did not start from the complaints' fit as it is now."""


def is_complaint(session: Session) -> bool:
    return bool(session.setup.visit and session.setup.visit.goal.kind is GoalKind.COMPLAINT)


def has_own_fit(session: Session) -> bool:
    """Say whether the session is for a programme that does not follow the everyday fit."""
    return bool(session.setup.visit and session.setup.visit.goal.own_fit)


def recommendation(session: Session, visit: Sequence[Session]) -> Recommendation:
    """Give the recommendation that one of a visit's sessions bears on.

    The complaints share one, which serves every programme that has no result of its own. A
    programme's result stands as it was heard. Adding a later complaint's change to it could correct
    the same fault twice.
    """
    if session.setup.compared.findings_only:
        return Recommendation(session.setup.compared.worn, None, (session,))
    if has_own_fit(session):
        worn = session.setup.compared.worn
        return Recommendation(worn, standing_fit(session), (session,), _was_tried(session))
    shared = of_complaints(visit)
    if is_complaint(session):
        return shared
    if own := standing_fit(session):
        follows = _began_from(session) == (shared.fit or shared.worn)
        return Recommendation(shared.worn, own, (session,), _was_tried(session), follows)
    return replace(shared, sessions=(session,))


def is_checked_later(session: Session, visit: Sequence[Session]) -> bool:
    """Say whether a later session has checked this one's result, and so speaks for it."""
    return any(
        each.result and each.setup.to_check is not None and each.setup.to_check == session.estimate
        for each in visit
        if each is not session
    )


def of_complaints(visit: Sequence[Session]) -> Recommendation:
    """Each complaint starts from the one before, unless an override has since changed that one."""
    first, complaints = visit[0].setup, tuple(filter(is_complaint, visit))
    worn = (first.visit and first.visit.everyday) or first.compared.worn
    fit, heard = worn if has_own_fit(visit[0]) else _began_from(visit[0]), True
    for session in complaints:
        if own := standing_fit(session):
            start = _began_from(session)
            change_db = {ear: own.tables[ear].array - t.array for ear, t in start.tables.items()}
            features = fit.features.with_controls(own.features.unlike(start.features))
            added = revised(fit.changed(change_db), features=features)
            fit, heard = (own, _was_tried(session)) if fit == start else (added, False)
    changed = fit != worn or any(map(standing_fit, complaints))
    return Recommendation(worn, fit if changed else None, complaints, heard)


def _began_from(session: Session) -> Fit:
    compared = AidSetup.of(session.setup)
    return compared.whole(compared.moved_from or compared.start)


def _was_tried(session: Session) -> bool:
    """Say whether the patient has heard the session's override, if it has one, unlimited."""
    if not (session.result and session.override and (fit := session.override.fit)):
        return True
    heard = [session.result.fit] if session.result.check.pairs else []
    offered: Sequence[Fit] = ()
    for event in session.since(ev.Finished):
        if isinstance(event, ev.Offered):
            offered = event.fits
        elif isinstance(event, ev.Played) and event.stretch.heard_s:
            limited_db = max(reading.limited_db for reading in event.readings.values())
            heard += [offered[event.option]] * (limited_db < NOTICEABLE_LIMITING_DB)
    return any(fit.apart_db(each) < SAME_DB for each in heard)
