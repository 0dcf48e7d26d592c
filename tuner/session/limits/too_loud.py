"""What a press of "Too loud" rules out, and how much softer a start must then be."""

from dataclasses import dataclass
from itertools import dropwhile, takewhile

import numpy as np

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.dsp.level_forecast import LevelForecast
from tuner.hearing.dsp.output_stage import ROUNDING_DB, Limit, strictest
from tuner.hearing.safety.ear_range import Edge
from tuner.hearing.safety.fitting_range import TOO_LOUD_STEP_DB, Refusal
from tuner.session import events as ev
from tuner.session.setup import AidSetup
from tuner.session.state import Session

_LEAST_STEP_DB = 1
_MOST_SOFTER_DB = 20


@dataclass(frozen=True)
class _Sound:
    refusal: Refusal
    is_start: bool
    levels_db_spl: dict[Ear, float]


def press(session: Session, start: LevelForecast) -> ev.TooLoud | None:
    """Give the press, with the estimate as it was, or ``None`` if it can mean no sound.

    The limit goes under the sound. It stays high enough for the start, unless that was the sound:
    the fitting range rules out what was raised.
    """
    sounds = _meant(session)
    if not sounds:
        return None
    raised = [each for each in sounds if each.refusal.is_raised]
    refused = raised or [max(sounds, key=lambda each: max(each.levels_db_spl.values()))]
    ears, lowered_db = session.conditions.headroom.bounds, session.conditions.headroom.lowered_db
    loudest_db_spl = {ear: max(each.levels_db_spl[ear] for each in refused) for ear in ears}
    on_start = refused[0].is_start
    steps_db = _steps_db(session, start) if on_start else dict.fromkeys(ears, TOO_LOUD_STEP_DB)
    limits = {ear: Limit.at(loudest_db_spl[ear] - steps_db[ear]) for ear in ears}
    start_db_spl = {ear: start.loudest_db_spl[ear] - lowered_db for ear in ears}
    louder = any(loudest_db_spl[ear] > start_db_spl[ear] + 2 * ROUNDING_DB for ear in ears)
    if not on_start and (louder or session.conditions.fitting_range):
        limits = {
            ear: Limit(
                loudest_db_spl=max(limit.loudest_db_spl, start_db_spl[ear]),
                peak_db_spl=max(limit.peak_db_spl, start.peak_db_spl[ear] - lowered_db),
            )
            for ear, limit in limits.items()
        }
    # A start that is too loud at a level found by ear says nothing of the real aid.
    of_gain = isinstance(session.setup.compared, AidSetup) and (session.calibrated or not on_start)
    return ev.TooLoud(
        limits=strictest(session.limits, session.limits | limits),
        refusals=[each.refusal for each in refused] if of_gain else [],
        estimate=session.estimate,
    )


def softer_by_db(session: Session, start: LevelForecast) -> int | None:
    """Give the least cut in gain that brings the start under the limit at its real level."""
    for cut_db in range(TOO_LOUD_STEP_DB, _MOST_SOFTER_DB + 1) if _may_soften(session) else ():
        levels_db_spl = _after_cut(session, start, cut_db)
        limits_db_spl = {ear: session.limits[ear].loudest_db_spl for ear in levels_db_spl}
        if all(db <= limits_db_spl[ear] + ROUNDING_DB / 2 for ear, db in levels_db_spl.items()):
            return cut_db
    return None


def softer_start(session: Session, cut_db: int) -> Fit:
    """Give the start with less gain, or raise ``InputError`` if the fitting range forbids it."""
    softer = session.setup.compared.start.changed(dict.fromkeys(Ear, np.array(-cut_db)))
    within = session.conditions.fitting_range
    if within and Edge.AUDIBILITY in within.passed(softer):
        raise InputError(
            f"{cut_db} dB less gain would cost more audibility than this patient is allowed "
            f"({within.most_sii_loss:.2f}): allow more on the Starting fit step, or finish"
        )
    return within.brought_in(softer) if within else softer


def _may_soften(session: Session) -> bool:
    return session.calibrated and isinstance(session.setup.compared, AidSetup)


def _meant(session: Session) -> list[_Sound]:
    """Give the sound that was cut short, or else those of the last trial.

    Outside a trial one sound plays at a time, so the press means the last. Nothing is meant that
    was played before the last press, its reversal or the result.
    """
    recent = session.since(ev.TooLoud, ev.TooLoudReversed, ev.Finished)
    backwards = list(dropwhile(lambda event: not isinstance(event, ev.Played), recent[::-1]))
    together = takewhile(lambda event: not isinstance(event, ev.Presented | ev.Offered), backwards)
    plays = [event for event in together if isinstance(event, ev.Played)]
    if not plays:
        return []
    before = session.events[: next(i for i, each in enumerate(session.events) if each is plays[0])]
    source = next(each for each in before[::-1] if isinstance(each, ev.Presented | ev.Offered))
    if isinstance(source, ev.Offered):
        options, fits = [each.option for each in source.variants], list(source.fits)
    else:
        options = list(source.trial.options)
        fits = list(map(session.delivery.fit, options))
    of_a_trial = isinstance(source, ev.Presented)
    compared, input_db_spl = session.setup.compared, session.setup.material.input_db_spl
    return [
        _Sound(
            Refusal(
                tables=fits[play.option].tables,
                start=compared.start.tables,
                input_db_spl=input_db_spl,
            ),
            compared.is_start(options[play.option], fits[play.option]),
            play.stretch.option_db_spl,
        )
        for play in (plays if of_a_trial and plays[0].stretch.to_end else plays[:1])
    ]


def _steps_db(session: Session, start: LevelForecast) -> dict[Ear, float]:
    """Give how far the limit goes under the start: as far as one step less gain takes the sound.

    That is less than a step where sound comes in through a vent.
    """
    softer_db_spl = _after_cut(session, start, TOO_LOUD_STEP_DB)
    steps_db = {ear: start.loudest_db_spl[ear] - db for ear, db in softer_db_spl.items()}
    if _may_soften(session) and max(steps_db.values()) >= _LEAST_STEP_DB:
        return steps_db
    return dict.fromkeys(steps_db, TOO_LOUD_STEP_DB)


def _after_cut(session: Session, start: LevelForecast, cut_db: float) -> dict[Ear, float]:
    fit = session.setup.compared.start
    changes_db = {e: (fit.delivered_db(e, -cut_db) - t.array)[None] for e, t in fit.tables.items()}
    aided = {ear: level.item() for ear, level in start.loudest_after(changes_db).items()}
    return {ear: start.loudest_db_spl[ear] for ear in fit.listening} | aided
