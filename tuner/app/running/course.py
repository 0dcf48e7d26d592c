"""The course takes the protocol's steps, and shows each as a stage of the session."""

from tuner.app import planning
from tuner.app.running import guard
from tuner.app.running.journal import Journal
from tuner.app.running.view import Stage
from tuner.app.safeguards import Safeguards
from tuner.app.stimuli import stimuli_of
from tuner.audio.stimuli.protocol import Stimuli
from tuner.errors import TunerError
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.safety.fitting_range import SAME_DB
from tuner.learning.search import Search
from tuner.session import events as ev
from tuner.session import protocol
from tuner.session.limits import changes
from tuner.session.state import Session
from tuner.storage.store import Store
from tuner.validation import revised

_HALF_DOSE = "The patient has had half of a week’s safe dose of sound. Finish, or go on briefly"


def prepared(store: Store, session: Session) -> tuple[Stimuli, Search]:
    """Give the sounds and the search for a session as it now stands."""
    stimuli = stimuli_of(session.setup, store.library_store)
    digest = session.started.population.digest
    fitted = store.populations.cached(digest) if digest else None
    return stimuli, planning.search(stimuli, session.setup, session.conditions, fitted)


class Course:
    def __init__(self, store: Store, journal: Journal, stimuli: Stimuli, search: Search) -> None:
        self._store, self._journal = store, journal
        self.stimuli, self.search = stimuli, search

    def take_next(self) -> None:
        guard.require_room(self._journal.session, self.search)
        step = protocol.next_step(self._journal.session, self.search)
        self.take(step)
        if isinstance(step, ev.CheckBegan):
            self.take_next()

    def take(self, step: protocol.NextEvent) -> None:
        journal = self._journal
        journal.commit(step)
        match step:
            case ev.Presented():
                self.begin_turn()
                journal.show(stage=Stage.PAIRS, problem="")
            case ev.Rested(reason="time"):
                journal.show(stage=Stage.BREAK, turn=journal.view.turn + 1)
            case ev.Rested():
                raise TunerError(_HALF_DOSE)
            case ev.Finished():
                journal.show(stage=Stage.DONE, problem="")

    def change_limit(self, event: ev.TooLoud | ev.TooLoudReversed | ev.LimitLowered) -> None:
        self._journal.commit(event)
        self.begin_turn()

    def follow_range(self, safeguards: Safeguards) -> None:
        """Bring the session into the fitting range that the record now sets.

        A start that the patient has refused stays as it is, until the audiologist has asked them.
        """
        stored, compared = self._journal.view.stored, self._journal.session.setup.compared
        if compared.findings_only or not safeguards.is_still_worn(compared.worn, stored.visit):
            return
        within = safeguards.fitting_range(compared.worn)
        if within != stored.session.conditions.fitting_range:
            refused = within.refuses(compared.start)
            self.revise(
                compared.start if refused else within.brought_in(compared.start), safeguards
            )

    def revise(self, start: Fit, safeguards: Safeguards) -> None:
        """Go on from this start. A blind check begins again if either of its fits has changed."""
        session = self._journal.session
        conditions = planning.for_advice(
            session.conditions, self.stimuli, session.setup, safeguards
        )
        draft = ev.Revised(
            start=start, conditions=conditions, estimate=session.estimate, restarts_check=False
        )
        after = session.after(draft)
        stimuli, search = prepared(self._store, after)
        restarts = bool(session.checking) and start != session.setup.compared.start
        if (finding := session.checking) and not changes.check_spoiled(session):
            within, held = conditions.fitting_range, after.delivery.fit(finding.estimate.setting)
            outside = bool(within and within.passed(finding.fit))
            restarts |= outside or held.apart_db(finding.fit) >= SAME_DB
        estimate = protocol.search_state(after, search).estimate
        self._journal.commit(revised(draft, estimate=estimate, restarts_check=restarts))
        self.stimuli, self.search = stimuli, search
        self.begin_turn()

    def begin_turn(self) -> None:
        """Bring the plots up to date, and refuse any press that was meant for the turn before."""
        favourites = protocol.search_state(self._journal.session, self.search).favourites
        self._journal.amend(turn=self._journal.view.turn + 1, favourites=favourites)
