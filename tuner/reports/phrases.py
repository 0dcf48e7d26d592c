"""Puts results into words, which are the same on the screen as in the report."""

import datetime
from collections.abc import Iterable, Mapping, Sequence

from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limits
from tuner.hearing.safety.calibration import OLD_AFTER_DAYS, Calibration
from tuner.hearing.safety.ear_range import Edge
from tuner.hearing.safety.fitting_range import HIGHEST_RATIO, MOST_RISE_DB
from tuner.hearing.safety.headroom import Bound
from tuner.learning.population.topic import Topic
from tuner.session import events as ev
from tuner.session.consistency import Consistency
from tuner.session.setup import PopulationOrigin, Untuned
from tuner.session.state import Session
from tuner.session.verdict import Ending, Result, Verdict

VERDICT_TITLES = {
    Verdict.TOO_LOUD: "The starting fit is too loud",
    Verdict.TOO_FEW: "Too few answers",
    Verdict.INCONSISTENT: "Inconsistent answers",
    Verdict.CONFIRMED: "Confirmed",
    Verdict.KEEP_START: "Keep the starting fit",
    Verdict.UNCONFIRMED: "Unconfirmed",
}
ENDINGS = {
    Ending.SETTLED: "The estimate settled",
    Ending.PAIR_LIMIT: "The limit on pairs was reached",
    Ending.AUDIOLOGIST: "The audiologist ended the session",
    Ending.NO_ROOM: "The limit fell so far that nothing was left to compare",
    Ending.NO_RANGE: "The fitting range left nothing to compare",
    Ending.NO_PAIR: "No pair was left that sounded different and stayed under the limit",
    Ending.DOSE: "A week’s dose of sound was reached",
}
UNTUNED = {
    Untuned.INAUDIBLE: "not tunable: this patient cannot hear it at any setting",
    Untuned.COUPLING: "not tunable: an aid with this coupling cannot change it enough to be heard",
    Untuned.NO_EFFECT: "not tunable: it does nothing to this sound",
    Untuned.ONE_AID: "not tunable: it needs an aid in each ear",
    Untuned.LOWERED: "not tuned: this patient cannot hear it with the sounds played so much lower",
    Untuned.TONE_ALONE: "not tuned: it keeps each sound as loud as the start",
}
_EDGES = {
    Edge.UNAIDED: "an ear is no longer aided",
    Edge.OUTPUT: "speech would be too loud",
    Edge.RISE: f"gain would be over {MOST_RISE_DB} dB above the reference",
    Edge.COMPRESSION: f"compression would be over {HIGHEST_RATIO}:1 or under 1:1",
    Edge.AUDIBILITY: "too little of speech would be audible",
    Edge.COUPLING: "the coupling cannot deliver it",
}
DO_NOT_FIT = "Do not fit this"
_BOUNDS = {
    Bound.CEILING: "the station’s ceiling",
    Bound.RAISED_CEILING: "a ceiling raised for this patient",
    Bound.MEASURED: "measured discomfort",
    Bound.ESTIMATED: "estimated discomfort",
    Bound.TOO_LOUD: "after “Too loud”",
    Bound.OUTPUT: "the most that this output can play cleanly",
}
UNCALIBRATED = "Uncalibrated: the listening level was set by ear, so no sound level is known."
CHANGE_UNCALIBRATED = (
    "Not heard at its real level: the output was not calibrated. Check it in the ear."
)
LEVEL_ONLY = (
    "The calibration is level only: the earphones’ response is not corrected to the free field, "
    "so rely on the changes, not on the absolute gains."
)
SYSTEM_VOLUME = (
    "Leave the system volume alone once the level is set: turning it up defeats the limit."
)
SIMULATED = "Simulated listener: no person gave these answers."
UNBLINDED = "Possibly unblinded: the audiologist’s plots were on the patient’s screen."
DISCLAIMER = (
    "The result is a preference in one sitting, not a measure of speech understanding. Tuner is "
    "not a certified medical device."
)
LEVEL_NAMES = {50: "Soft, 50 dB", 65: "Medium, 65 dB", 80: "Loud, 80 dB"}


def signed(value: float) -> str:
    """Write a number with its sign, as in ``+3``, ``−2.5`` or ``0``."""
    rounded = round(value, 6)
    return ("+" if rounded > 0 else "") + plain(rounded)


def plain(value: float, decimals: int | None = None) -> str:
    # Halves always round up, so that a start and its change add up to the result as printed.
    text = f"{value:zg}" if decimals is None else f"{value + 1e-9:z.{decimals}f}"
    return text.replace("-", "−")


def chance(probability: float) -> str:
    """Write a probability, but never as a certainty, which no number of answers can give."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def people(count: int, simulated: bool) -> str:
    return counted(count, "simulated patient" if simulated else "real patient")


def population(origin: PopulationOrigin, simulated: bool) -> str:
    parts = [
        f"{people(count, simulated)} {where}"
        for count, where in (
            (origin.members, "of this clinic"),
            (origin.imported_people, "imported"),
        )
        if count
    ]
    if not parts:
        return "The simulated starter alone: no earlier patients"
    return f"{' and '.join(parts)}, with the simulated starter"


def topic(about: Topic) -> str:
    parts = [about.subject.title, about.sound_type, about.question]
    return " · ".join(["Simulated"] * about.simulated + parts)


def in_sentence(label: str) -> str:
    """Adapt a name for use inside a sentence: ``Bass`` becomes ``bass``, and ``250 Hz`` stays."""
    return label.lower() if label[1:].islower() else label


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def shortened(name: str, longest: int) -> str:
    """Shorten a name by cutting out its middle, since names often differ only at their ends."""
    half = longest // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[1 - half :]}"


def audibility_condition(input_db_spl: float, snr_db: float | None = None) -> str:
    """Give the condition that a Speech Intelligibility Index holds for, to follow its value."""
    noise = "in quiet" if snr_db is None else f"in its noise, at {signed(snr_db)} dB SNR"
    return f"for speech at {input_db_spl:g} dB SPL {noise}"


def frequency_label(frequency_hz: float) -> str:
    return f"{frequency_hz / 1000:g}k" if frequency_hz >= 1000 else f"{frequency_hz:g}"


def verdict(result: Result) -> str:
    check = result.check
    if result.verdict is Verdict.TOO_LOUD:
        return (
            "The starting fit passes this patient’s limit. Do not keep it as it is: find out why, "
            "lower it, and start a new session."
        )
    if result.ending is Ending.NO_RANGE:
        return "The fitting range leaves this goal no change that could be heard."
    if result.verdict is Verdict.TOO_FEW:
        return "The session ended too early to show a preference, so do not fit this result."
    if result.verdict is Verdict.INCONSISTENT:
        return "The patient’s answers could not be told from guesses, so do not fit this result."
    if result.verdict is Verdict.CONFIRMED:
        return (
            f"In a blind check the patient preferred the result to the start in {check.wins} of "
            f"{check.pairs} pairs."
        )
    if result.verdict is Verdict.UNCONFIRMED and result.favours_start(check):
        return "The answers were too unsteady to show a preference, even for the starting fit."
    if result.is_optional:
        return "The answers support a small change from the start, which is optional."
    if not result.distinct:
        return "The patient’s preference is too close to the starting fit to be told apart."
    if result.verdict is Verdict.KEEP_START:
        return "In a blind check the patient chose the start more often than the result."
    shown = "the blind check did not show" if check.pairs else "no blind check has shown"
    return f"The answers point to this result, but {shown} that it is preferred to the start."


def edges(passed: Iterable[Edge]) -> str:
    return ", and ".join(_EDGES[each] for each in passed)


def unreal_level(sessions: Sequence[Session]) -> list[str]:
    """Say so if any of these sessions was not heard at its real level."""
    if not all(each.calibrated for each in sessions):
        return [CHANGE_UNCALIBRATED]
    used = (level.calibration for each in sessions for level in each.logged(ev.LevelSet))
    if any(each and each.looks_reversed for each in used):
        return ["Not heard at its real level: the calibration’s corrections look reversed."]
    if lowered_db := max((each.conditions.headroom.lowered_db for each in sessions), default=0):
        return [f"Not heard at its real level, but {lowered_db:g} dB lower. Check it in the ear."]
    return []


def check_score(result: Result) -> str:
    check = result.check
    if not check.pairs:
        return "Not run"
    cut_short = ", then cut short" * result.check_cut_short
    return (
        f"Result {check.wins}, start {check.losses}, no preference {check.ties}{cut_short} "
        f"(confirming takes {result.check_rule})"
    )


def dose(share: float) -> str:
    return f"{'Under 1%' if share < 0.01 else f'{share:.0%}'} of the weekly allowance"


def attention(consistency: Consistency) -> str:
    """Say how the checks of attention went. With none, there is nothing to say."""
    obvious = consistency.obvious
    return f"Obvious pairs right {sum(obvious)} of {len(obvious)}" if obvious else ""


def sides(consistency: Consistency) -> str:
    counts = f"A {consistency.first}, B {consistency.second}, no preference {consistency.ties}"
    leaning = "A" if consistency.first > consistency.second else "B"
    lean = f" (leans to {leaning})" if consistency.side_biased else ""
    seconds = consistency.median_response_s
    return counts + lean + ("" if seconds is None else f"; about {seconds:.1f} s each")


def levels(levels_db_spl: Mapping[Ear, float]) -> str:
    """Write levels as ``74 dB SPL``, or as ``right 74, left 80 dB SPL`` if the ears differ."""
    texts = {ear: f"{level:.0f}" for ear, level in levels_db_spl.items()}
    if len(texts) == len(Ear) and len(set(texts.values())) == 1:
        return f"{texts[Ear.RIGHT]} dB SPL"
    return ", ".join(f"{ear} {text}" for ear, text in texts.items()) + " dB SPL"


def limits(now: Limits, bounds: Mapping[Ear, Bound]) -> str:
    """Describe each listening ear's limit on a calibrated output, and what sets it."""
    by_bound: dict[Bound, dict[Ear, float]] = {}
    for ear, bound in bounds.items():
        by_bound.setdefault(bound, {})[ear] = now[ear].loudest_db_spl
    return "; ".join(f"{levels(each)} ({_BOUNDS[bound]})" for bound, each in by_bound.items())


def session_limit(session: Session) -> str:
    """Describe the limit in force, and also the session's first limit if it has since fallen."""
    first, now, bounds = session.conditions.headroom, session.limits, session.limit_history.bounds
    fallen_db = max(first.limits[ear].loudest_db_spl - now[ear].loudest_db_spl for ear in bounds)
    if not session.calibrated:
        later = f", then lowered by {fallen_db:.0f} dB after “Too loud”" * (fallen_db >= 0.5)
        return f"6 dB above the start’s loudest moment{later}. The system volume defeats it"
    text = limits(now, bounds)
    earlier = f". It began at: {limits(first.limits, first.bounds)}" * (fallen_db > 0)
    return text[0].upper() + text[1:] + earlier


def calibration(made: Calibration, on: datetime.date) -> str:
    kind = "Level only" if made.level_only else "Free-field equivalent"
    days = made.age_days(on)
    age = "made today" if days == 0 else f"{counted(days, 'day')} old"
    due = ": due again" * (days > OLD_AFTER_DAYS)
    return (
        f"{kind}, {made.date} ({age}{due}). {made.earphone} on {made.coupler}, "
        f"system volume {made.system_volume}"
    )
