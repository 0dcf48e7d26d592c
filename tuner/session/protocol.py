"""The protocol says which event of a session comes next. It does no input or output."""

from itertools import chain

from tuner.devices.options import Pair
from tuner.errors import TunerError
from tuner.learning.answers import Answer, AnsweredPair
from tuner.learning.estimate import Estimate
from tuner.learning.search import Search, SearchState
from tuner.session import consistency, excerpts, schedule
from tuner.session import events as ev
from tuner.session.limits import exposure
from tuner.session.limits.changes import check_spoiled, start_too_loud
from tuner.session.state import Session
from tuner.session.trial import Role, Trial
from tuner.session.verdict import WINS_NEEDED, Ending, Finding, Score
from tuner.validation import revised

MOST_PAIRS = 40
"""A session asks at most this many learning trials, unless the audiologist asks for more."""
EXTRA_PAIRS = 5

NextEvent = ev.Presented | ev.Rested | ev.CheckBegan | ev.Finished


def search_state(session: Session, search: Search) -> SearchState:
    return search.after(session.answers, session.limits)


def next_step(session: Session, search: Search) -> NextEvent:
    """Give the next event. A trial depends only on the seed, limits and surviving answers."""
    if no_room(session, search):
        return move_on(session, search, Ending.AUDIOLOGIST)
    if session.pending:
        return ev.Presented(trial=session.pending)
    if session.setup.to_check and not session.checking:
        return move_on(session, search, Ending.SETTLED)
    state = search_state(session, search)
    ending = session.checking.ending if session.checking else _reason_to_stop(session, state)

    def as_played(trial: Trial) -> Pair:
        first, second = map(session.delivery.with_volume, trial.options)
        return first, second

    def offers(trial: Trial) -> bool:
        return search.offers(as_played(trial), trial.excerpt, session.limits)

    trial = schedule.next_trial(session, state, ending is not None, offers)
    if trial is None:
        return move_on(session, search, ending or Ending.NO_PAIR)
    if trial.role is not Role.CHECK:
        trial = revised(trial, options=as_played(trial))
    return ev.Rested(reason="time") if exposure.break_due(session) else ev.Presented(trial=trial)


def _reason_to_stop(session: Session, state: SearchState) -> Ending | None:
    if state.settled:
        return Ending.SETTLED
    return (
        Ending.PAIR_LIMIT
        if len(session.learned) >= (session.setup.most_pairs or MOST_PAIRS)
        else None
    )


def no_room(session: Session, search: Search) -> bool:
    """Say whether the limit or the fitting range leaves no pair that may be asked."""
    if session.checking:
        return check_spoiled(session)
    state, given = search_state(session, search), session.setup.to_check
    pair = (given.setting, state.start) if given else state.pair
    return pair is None or not all(search.allows(option, session.limits) for option in pair)


def limit_fell(session: Session) -> bool:
    """Say whether the limit is lower than it began. If not, only the range can leave no room."""
    return (
        bool(session.limit_history.presses) or session.limits != session.conditions.headroom.limits
    )


def move_on(session: Session, search: Search, ending: Ending) -> ev.CheckBegan | ev.Finished:
    """End the learning and begin the blind check, or finish if there is nothing left to check."""
    if session.checking:
        return finished(session, search, ending)
    if no_room(session, search):
        return finished(session, search, Ending.NO_ROOM if limit_fell(session) else Ending.NO_RANGE)
    finding = _finding(session, search, ending)
    if finding.distinct:
        return ev.CheckBegan(finding=finding)
    return finished(session, search, ending)


def finished(session: Session, search: Search, ending: Ending) -> ev.Finished:
    if session.checking and not check_spoiled(session):
        finding, check = session.checking, session.check_score
    else:
        finding, check = _finding(session, search, ending), Score()
    result = finding.judged(
        check,
        answers=len(session.learned),
        attention=consistency.attention(session, search_state(session, search)),
        start_too_loud=start_too_loud(session, search),
    )
    return ev.Finished(result=result)


def answered(
    session: Session, search: Search, trial: Trial, answer: Answer, response_s: float = 0
) -> ev.Answered:
    estimate = session.estimate
    if trial.teaches:
        heard = tuple(session.delivery.as_heard(trial.options))
        answers = [*session.answers, AnsweredPair(heard, answer)]
        estimate = search.after(answers, session.limits).estimate
    return ev.Answered(answer=answer, estimate=estimate, response_s=response_s)


def undone(session: Session, search: Search) -> ev.Undone:
    answers = session.answers
    taught = session.answered_trials[-1].trial.teaches
    kept = answers[:-1] if taught else answers
    return ev.Undone(estimate=search.after(kept, session.limits).estimate)


def _finding(session: Session, search: Search, ending: Ending) -> Finding:
    final, given = search_state(session, search), session.setup.to_check
    count = len(session.setup.material.excerpts)
    played_on = {excerpts.for_check(index, count) for index in range(WINS_NEEDED[0])}

    def can_be_checked(estimate: Estimate) -> bool:
        pair = estimate.setting, final.start
        return all(search.offers(pair, excerpt, session.limits) for excerpt in played_on)

    best = given or final.estimate
    spares = () if given else final.spare_estimates()
    moved = (given or session.setup.most_pairs) and best.setting != final.start
    checked = filter(can_be_checked, chain([best], spares) if moved or final.distinct else ())
    estimate = (found := next(checked, None)) or best
    return Finding(
        estimate=estimate,
        fit=session.delivery.fit(estimate.setting),
        edges=session.delivery.edges(estimate.setting),
        cloud=[session.setup.compared.subject.vector(given.setting).tolist()]
        if given
        else final.favourites.cloud.round(2).tolist(),
        start=final.start,
        distinct=found is not None,
        bounded=final.bounded or estimate is not best,
        ending=ending,
    )


def require_room(session: Session, search: Search) -> None:
    """Raise if no pair is left, so that the audiologist can reverse a mistaken "Too loud"."""
    if limit_fell(session) and no_room(session, search):
        reverse = ", or reverse “Too loud” if it was pressed by mistake"
        raise TunerError(
            "The limit leaves nothing more to compare. Finish the session"
            + (reverse if session.limit_history.presses else "")
        )
