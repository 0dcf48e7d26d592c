"""The warnings that go with a result, ranked so that possible harm is read first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from tuner.hearing.audiology.cautions import cautions
from tuner.hearing.dsp.output_stage import NOTICEABLE_LIMITING_DB
from tuner.hearing.safety.calibration import OLD_AFTER_DAYS
from tuner.reports import phrases
from tuner.session import events as ev
from tuner.session.consistency import Consistency
from tuner.session.limits import changes
from tuner.session.state import Session
from tuner.session.trial import Role
from tuner.session.verdict import Ending, Result


class Tone(StrEnum):
    """Each tone names a colour in the theme. They are listed from the most pressing."""

    HARM = "harm"
    DOUBT = "doubt"
    CHANGE = "change"
    NEUTRAL = "neutral"


@dataclass(frozen=True)
class Concern:
    tone: Tone
    text: str

    def rank(self) -> int:
        return list(Tone).index(self.tone)


def harm(text: str) -> Concern:
    """This bears on the patient's ears or health."""
    return Concern(Tone.HARM, text)


def doubt(text: str) -> Concern:
    """This bears on how far the result can be trusted."""
    return Concern(Tone.DOUBT, text)


def remark(text: str) -> Concern:
    """This is for the record, and calls for no action."""
    return Concern(Tone.NEUTRAL, text)


def ranked(session: Session, result: Result, of_kind: Iterable[Concern]) -> list[Concern]:
    found = [
        *map(doubt, cautions(session.setup.compared.audiogram)),
        *_of_answers(session, result),
        *_of_levels(session, result),
        *of_kind,
    ]
    return sorted(found, key=Concern.rank)


def calibration_mark(session: Session) -> str:
    """Return the calibration status that holds for every sound played. Each export carries it."""
    first = session.conditions.headroom.calibration
    used = [first, *(level.calibration for level in session.logged(ev.LevelSet))]
    if first is None:
        return "uncalibrated"
    return "level only" if any(each and each.level_only for each in used) else "calibrated"


def _of_answers(session: Session, result: Result) -> Iterator[Concern]:
    if session.setup.simulated:
        yield doubt(phrases.SIMULATED)
    if not session.learned:
        yield doubt("No pair was answered: this is only the starting guess.")
    if session.logged(ev.Unblinded):
        yield doubt(phrases.UNBLINDED)
    models = [level.model_version for level in session.logged(ev.LevelSet)]
    if max(models, default=0) > session.started.model_version:
        yield remark(f"The session was resumed under model {max(models)}.")
    if Consistency.of(session).side_biased:
        yield doubt("The patient chose one side more often than chance explains.")
    if changes.check_spoiled(session):
        yield doubt("A lower limit ended the blind check, and its answers do not count.")
    if result.check.pairs and _check_repeated_an_excerpt(session):
        yield remark("There were too few excerpts to give each pair of the blind check a new one.")


def _check_repeated_an_excerpt(session: Session) -> bool:
    plays = Counter(each.trial.excerpt for each in session.answered_trials)
    return any(plays[each.trial.excerpt] > 1 for each in session.asked(Role.CHECK))


def _of_levels(session: Session, result: Result) -> Iterator[Concern]:
    headroom = session.conditions.headroom
    if session.presses_after_result:
        yield doubt("“Too loud” was pressed while trying the result.")
    if result.ending is Ending.NO_ROOM:
        yield harm("The limit left no two options to compare: use none of them.")
    elif result.bounded:
        yield doubt("The result lies against the limit: a louder one might have been preferred.")
    if presses := len(session.limit_history.presses):
        yield doubt(f"“Too loud” was pressed {phrases.times(presses)}.")
    if raised_db_spl := headroom.calibration and session.setup.precautions.raised_ceiling_db_spl:
        yield doubt(f"The ceiling was raised to {raised_db_spl:g} dB SPL for this patient.")
    if session.limit_history.standing != headroom.limits:
        yield doubt(
            "The limit fell during the session, after a change to the record or the station."
        )
    if not headroom.calibration:
        yield doubt(phrases.UNCALIBRATED)
    elif headroom.calibration.age_days(session.started.at.date()) > OLD_AFTER_DAYS:
        yield doubt("The calibration was over a year old.")
    if calibration_mark(session) == "level only":
        yield remark(phrases.LEVEL_ONLY)
    if headroom.lowered_db:
        yield doubt(f"To leave headroom, all sounds were played {headroom.lowered_db:g} dB lower.")
    if reversals := len(session.logged(ev.TooLoudReversed)):
        yield doubt(
            f"The audiologist reversed “Too loud” {phrases.times(reversals)}, as a mistake."
        )
    if limited := sum(
        any(reading.limited_db >= NOTICEABLE_LIMITING_DB for reading in play.readings.values())
        for play in session.logged(ev.Played)
        if play.stretch.from_s == 0
    ):
        yield remark(f"The limiter took 1 dB or more off {limited} of the sounds played.")
