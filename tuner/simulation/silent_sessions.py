"""Runs whole sessions through the protocol, with no sound and no store."""

import math

from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import LevelReading
from tuner.learning.search import Search
from tuner.session import events as ev
from tuner.session import protocol
from tuner.session.state import Session
from tuner.session.verdict import Ending
from tuner.simulation.listeners import Listener

_NOTHING = LevelReading(loudest_db_spl=0, loudest_dbfs=-300, peak_dbfs=-300, limited_db=0, dose=0)

_HEARD = ev.Stretch(from_s=0, heard_s=0, to_end=True, option_db_spl=dict.fromkeys(Ear, 0))


def sit_silently(
    session: Session, search: Search, listener: Listener, most_answers: float = math.inf
) -> Session:
    """Have a simulated listener answer a session to its end, and return the finished session.

    After ``most_answers``, the audiologist goes straight to the blind check.
    """
    readings = dict.fromkeys(Ear, _NOTHING)
    while session.result is None:
        if session.checking or len(session.learned) < most_answers:
            session = session.after(protocol.next_step(session, search))
        else:
            session = session.after(protocol.move_on(session, search, Ending.AUDIOLOGIST))
        if trial := session.pending:
            for option in range(len(trial.options)):
                played = ev.Played(
                    option=option, whole=True, seconds=0, readings=readings, stretch=_HEARD
                )
                session = session.after(played)
            answer = listener.choose(tuple(session.delivery.as_heard(trial.options)))
            session = session.after(protocol.answered(session, search, trial, answer))
    return session
