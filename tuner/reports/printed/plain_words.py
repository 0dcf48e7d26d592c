"""The words of the page that the patient takes home, and a change in gain put in those words."""

from collections.abc import Iterator, Mapping

import numpy as np
from pydantic import BaseModel

from tuner.arrays import Floats
from tuner.hearing.audiology.audibility import Speech
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.features import Features
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.hearing.safety.speech_output import long_term_gain_db, loudest_speech_db_spl
from tuner.reports.aid.features import strength
from tuner.reports.aid.what_to_change import Changes

_WORTH_SAYING_DB = 2
_PITCHES = np.digitize(FREQUENCIES_HZ, [1000, 3000])
"""This sorts the frequencies into low, middle and high."""
_CONSONANTS = np.array(FREQUENCIES_HZ) >= 2000
_COSTLY_SII, _COSTLY_DB = 0.02, 3


class HomeWords(BaseModel, frozen=True):
    questions: dict[str, str]
    home_goals: dict[str, str]
    """Each key is a goal's title, and its value is what the patient reads in its place."""
    home_title: str
    home_compared: str
    home_pairs: str
    home_preferred: str
    home_new: str
    home_present: str
    home_unclear: str
    home_too_loud: str
    home_changes: str
    home_no_change: str
    home_to_check: str
    home_by_hand: str
    home_every: str
    home_every_other: str
    home_both: str
    home_right: str
    home_left: str
    home_all_louder: str
    home_all_softer: str
    home_low_louder: str
    home_low_softer: str
    home_middle_louder: str
    home_middle_softer: str
    home_high_louder: str
    home_high_softer: str
    home_soft_louder: str
    home_soft_softer: str
    home_loud_louder: str
    home_loud_softer: str
    home_more_even: str
    home_less_even: str
    home_small: str
    home_noise_off: str
    home_noise_mild: str
    home_noise_medium: str
    home_noise_strong: str
    home_directional: str
    home_omni: str
    home_slow: str
    home_fast: str
    home_dome_closed: str
    home_dome_open: str
    home_ask_about_noise: str
    home_costs: str
    home_cost_consonants: str
    home_cost_soft_voices: str
    home_cost_background: str
    home_cost_loud: str
    home_cost_behind: str
    home_chosen: str
    home_come_back: str

    def asking(self, question: str) -> str:
        """Give the words that put a session's question to the patient."""
        return self.questions.get(question, question)


def plain_changes(changes: Changes, words: HomeWords) -> list[str]:
    """Say what each aid will sound like. What is true of both aids is said once."""
    said = {
        ear: [f"• {each}" for each in list(_effects(change_db, words)) or [words.home_small]]
        for ear, change_db in changes.items()
        if change_db.any()
    }
    return _by_aid(said, words)


def _by_aid(said: Mapping[Ear, list[str]], words: HomeWords) -> list[str]:
    both = [line for line in said.get(Ear.RIGHT, ()) if line in said.get(Ear.LEFT, ())]
    aids = {words.home_both: both} | {
        aid: [line for line in said.get(ear, ()) if line not in both]
        for ear, aid in ((Ear.RIGHT, words.home_right), (Ear.LEFT, words.home_left))
    }
    return [line for aid, lines in aids.items() if lines for line in (aid, *lines)]


def plain_features(worn: Features, features: Features, words: HomeWords) -> list[str]:
    said = {
        "off": words.home_noise_off,
        "mild": words.home_noise_mild,
        "medium": words.home_noise_medium,
        "strong": words.home_noise_strong,
        "directional": words.home_directional,
        "omni": words.home_omni,
        "slow": words.home_slow,
        "fast": words.home_fast,
        "closed": words.home_dome_closed,
        "as worn": words.home_dome_open,
    }
    values = features.unlike(worn).values()
    return [f"• {said[each if isinstance(each, str) else strength(each)]}" for each in values]


def plain_costs(audiogram: Audiogram, worn: Fit, fit: Fit, words: HomeWords) -> list[str]:
    """Say what is given up. The aids are named only if the changed ones differ in that."""
    said = {
        ear: [
            f"• {each}"
            for each in _costs(audiogram, ear, table.array, fit.tables[ear].array, words)
        ]
        for ear, table in worn.tables.items()
        if table != fit.tables[ear]
    }
    distinct = set(map(tuple, said.values()))
    lines = list(*distinct) if len(distinct) == 1 else _by_aid(said, words)
    if fit.features.unlike(worn.features).get("microphone") == "directional":
        lines.insert(0, f"• {words.home_cost_behind}")
    return [words.home_costs, *lines] if lines else []


def _costs(
    audiogram: Audiogram, ear: Ear, before_db: Floats, after_db: Floats, words: HomeWords
) -> Iterator[str]:
    """A cut to what was not audible anyway costs nothing."""
    soft, medium = (Speech(audiogram, level).index for level in INPUT_LEVELS_DB_SPL[:2])
    treble_db = np.where(_CONSONANTS, after_db, before_db)
    rest_db = np.where(_CONSONANTS, before_db, after_db)
    if max(each(ear, before_db) - each(ear, treble_db) for each in (soft, medium)) >= _COSTLY_SII:
        yield words.home_cost_consonants
    if min(soft(ear, before_db) - soft(ear, db) for db in (rest_db, after_db)) >= _COSTLY_SII:
        yield words.home_cost_soft_voices
    if (long_term_gain_db(after_db) - long_term_gain_db(before_db))[0].round(1) >= _COSTLY_DB:
        yield words.home_cost_background
    if (loudest_speech_db_spl(after_db) - loudest_speech_db_spl(before_db))[-1].round(
        1
    ) >= _COSTLY_DB:
        yield words.home_cost_loud


def _effects(change_db: Floats, words: HomeWords) -> Iterator[str]:
    """Describe medium sounds by pitch. A flat change that spares some level is told by level."""
    soft_db, medium_db, loud_db = (
        np.bincount(_PITCHES, row_db) / np.bincount(_PITCHES) for row_db in change_db
    )
    flat = np.ptp(medium_db) < _WORTH_SAYING_DB
    if flat and np.abs([soft_db, medium_db, loud_db]).max(axis=1).min() < _WORTH_SAYING_DB:
        effects = [
            (max(soft_db, key=abs), words.home_soft_louder, words.home_soft_softer),
            (max(loud_db, key=abs), words.home_loud_louder, words.home_loud_softer),
        ]
    else:
        by_pitch = [
            (medium_db[0], words.home_low_louder, words.home_low_softer),
            (medium_db[1], words.home_middle_louder, words.home_middle_softer),
            (medium_db[2], words.home_high_louder, words.home_high_softer),
        ]
        overall = (medium_db.mean(), words.home_all_louder, words.home_all_softer)
        evenness = ((soft_db - loud_db).mean(), words.home_more_even, words.home_less_even)
        effects = [overall, evenness] if flat else [*by_pitch, evenness]
    for size_db, more, less in effects:
        if abs(size_db) >= _WORTH_SAYING_DB:
            yield more if size_db > 0 else less
