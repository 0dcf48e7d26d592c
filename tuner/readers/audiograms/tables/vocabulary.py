"""These are the words that audiogram tables use, and what they mean.

No list of words is ever complete, so the user is asked about any text that has others.
"""

import re
from dataclasses import replace
from functools import lru_cache

from tuner.hearing.audiology.audiogram import Measure
from tuner.readers.tables.mapping import Meaning
from tuner.readers.tables.notation import (
    BOTH_EARS,
    EAR_HEADINGS,
    FREQUENCY_HEADINGS,
    ear_word,
    words,
)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _reasons(words_for: dict[str, str]) -> dict[str, str]:
    return {word: f"it holds {what}" for what, names in words_for.items() for word in names.split()}


MEASURES = {
    **dict.fromkeys(word_set("ac air luftleitung aérienne"), Measure.AIR),
    **dict.fromkeys(word_set("bc bone mastoid kl knochenleitung osseuse ósea"), Measure.BONE),
    **dict.fromkeys(
        word_set("ucl ucls ull ulls ldl ldls uncomfortable discomfort inconfort unbehaglichkeit"),
        Measure.DISCOMFORT,
    ),
}
OTHER_TESTS = _reasons(
    {
        "aided levels, not unaided thresholds": "aided aufblähkurve",
        "levels in dB SPL, not in dB HL": "spl dbspl",
        "levels that are not in dB HL": "nhl dbnhl ehl dbehl dba dbfs dbsl",
        "sound-field levels, not those of one ear": "soundfield freefield freifeld",
        "comfortable levels, not thresholds": "mcl mcls comfortable",
        "acoustic reflexes, not thresholds": "reflex reflexes stapedius stapedial",
        "the results of another test": "abr assr oae dpoae teoae recd",
        "gains, not thresholds": "gain gains reig reag rear",
    }
)
"""These words mark levels as something else wherever they stand. Each has its reason."""
OTHER_LABELS = _reasons(
    {
        "sound-field levels, not those of one ear": "field ff sf loudspeaker speaker",
        "levels of masking noise, not thresholds": "masking masker noise",
        "tympanometry, not thresholds": "tymp tympanometry tympanogram tpp",
        "the results of another test": "speech srt wrs mtx art ipsi contra tinnitus ten",
        "averages, not thresholds": "average avg mean total sum",
        "differences between levels, not thresholds": "abg shift",
        "a retest, and the first test is read": "retest",
        "a level that was not obtained": "untested dnt cnt vibrotactile",
    }
)
"""These words do the same in a label, but a title may use them in passing.

For example, ``Speech and Hearing Clinic`` does not announce a speech test.
"""

EAR = EAR_HEADINGS | {"earside", "ears", "oído", "oido"}
LEVEL = word_set(
    "threshold thresholds thr thresh level levels value hl db dbhl htl hörschwelle schwelle pegel "
    "seuil seuils umbral"
)
ORDINARY = word_set(
    "threshold thresholds htl audiogram audiometry unaided tone puretone pta ac air"
)
"""These words stand for ordinary thresholds, as against any other test."""
_VAGUE = word_set(
    "in at of by the is d b free most results sound acoustic conductor oscillator output"
)
"""These words may accompany a label, but do not make a label by themselves."""
TEST = word_set("test measure measurement curve conduction pathway")
SETUP = word_set("type transducer condition mode method unit units kind label")
CODE = word_set("subject patient id code listener person participant client mrn seqn")
NAME = word_set("name surname firstname lastname vorname nachname nom")
WHEN = word_set("date visit datum")
REMARKS = word_set("note notes comment comments remark remarks bemerkung")
BACKGROUND = word_set(
    "tester examiner audiologist operator clinician initials clinic site institute university "
    "hospital address city state province group user history diagnosis occupation birth dob sex "
    "complaint symptom symptoms"
)
PERSONAL = CODE | NAME | WHEN | BACKGROUND
YES = word_set("1 1.0 true yes y x on ja oui wahr vrai *")
NO = word_set("0 0.0 false no n off nein non falsch faux none")
FINDINGS = word_set(
    "normal mild moderate moderately severe profound sensorineural conductive mixed snhl loss flat "
    "sloping baseline initial annual diagnostic screening manual automatic standard quiet pre post "
    "better worse poorer rechtes linkes hughson westlake modified ascending sennheiser etymotic "
    "radioear telephonics"
)
"""A column such as ``type`` may use these words to describe an ordinary audiogram."""
_FILLER = _VAGUE | word_set(
    "hearing loudness o x red blue masked unmasked unaided noresponse heard audiogram audiogramm "
    "audiometry audiometric audio pure tone tones puretone pt pta tonal warble pulsed insert "
    "inserts phone phones earphone earphones headphone headphones insertphone supra aural "
    "circumaural tdh hda dd er vibrator stimulus"
)
_KNOWN = frozenset().union(
    MEASURES, OTHER_TESTS, OTHER_LABELS, EAR, BOTH_EARS, FREQUENCY_HEADINGS, LEVEL, TEST, SETUP
)
_PHRASES = {
    r"\ba[./]c\b": "ac",
    r"\bb[./]c\b": "bc",
    r"\b(u\.c|u\.l|l\.d)\.l\b": "ucl",
    r"(?<![a-z])(no[ _-]?resp(onse)?|not[ _-]?heard|nr|limit[ _]reached)(?![a-z])": "noresponse",
    r"left (and|&) right|right (and|&) left": "both",
    r"\bdb sl\b": "dbsl",
    r"(?<!dis)comfort levels?": "comfortable",
    r"(did|could)?[ _]?not[ _]?(test(ed)?|measur(ed|able)|obtained)": "untested",
    r"(sound|free)[ _-]field": "soundfield",
    r"\b(not|un|non)[ _-]masked|(without|no) masking": "unmasked",
    r"\bwith masking": "masked",
    r"\b(not|un|non)[ _-]aided|without (hearing )?aids?": "unaided",
    r"\bwith (hearing )?(aids?|implants?|ci)\b": "aided",
    r"\b(hearing )?aids? (on|in|worn)\W*$|\b(cochlear implant|ci)(?= thresholds)": "aided",
    r"air[ -]bone gaps?": "abg",
    r"(?<=threshold) shifts?( from baseline)?": "shift",
    r"tinnitus (pitch |loudness )?match\w*": "tinnitus",
    r"\bAU(?= ucl)|(?<=ucl )AU\b": "both",
    r"noise[ -]induced": "loss",
    r"sound pressure|20 ?[uµμ]pa": "spl",
    r"\bdb ?\(a\)": "dba",
    r"unbehaglichkeits\w+|u-schwelle|(loudness )?tolerance": "ucl",
    r"\bb-?[78]1\b": "bone",
    r"\ber-?\d[a-c]\b": "insert",
    r"pta[ _]?\d(?![\d.,]| ?k)": "average",
}
_SIDE = "(right|left|re|le|r|l)?"
_JOINED = re.compile(f"{_SIDE}(ac|bc|air|bone|ucl|ull|ldl|mcl|htl|thr|hl|ear){_SIDE}(k|k?hz)?")


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """Return the words of a text. A phrase becomes one word, and ``UCLL`` becomes two."""
    for phrase, word in _PHRASES.items():
        text = re.sub(phrase, f" {word} ", text, flags=re.IGNORECASE)
    found: set[str] = set()
    for word in words(text):
        joined = None if word in _KNOWN else _JOINED.fullmatch(word)
        found.update(filter(None, joined.groups()) if joined else [word])
    return frozenset(found)


@lru_cache(maxsize=4096)
def unknown_terms(text: str) -> frozenset[str]:
    return frozenset(word for word in terms(text) - _KNOWN - _FILLER if not ear_word(word))


def is_plain(text: str) -> bool:
    """Tell whether every word is known, as in ``Right ear, bone (dB HL)``."""
    return not unknown_terms(text)


def is_understood(label: str) -> bool:
    """Tell whether a label or a title is enough to say what kind of levels it stands for."""
    is_known = terms(label) - _VAGUE - {"vibrator"} and unknown_terms(label) <= FINDINGS
    return bool(is_known or meaning_in(label).left_out)


@lru_cache(maxsize=4096)
def meaning_in(text: str) -> Meaning:
    """Return what the known words of a text say, and pass over any others."""
    said = terms(text)
    ears = {ear for word in said if (ear := ear_word(word))}
    measures = {MEASURES[word] for word in said & MEASURES.keys()}
    if Measure.DISCOMFORT in measures:
        measures.discard(Measure.AIR)
    reasons = [each[w] for each in (OTHER_TESTS, OTHER_LABELS) for w in sorted(said & each.keys())]
    if "loudness" in said and Measure.DISCOMFORT not in measures:
        reasons.append("it holds judgements of loudness, not thresholds")
    if len(measures) > 1:
        reasons.append("it names more than one test")
    return Meaning(
        ear=ears.pop() if len(ears) == 1 else None,
        measure=measures.pop() if len(measures) == 1 else "",
        masked="masked" in said,
        no_response="noresponse" in said,
        left_out=next(iter(reasons), ""),
    )


def says_something(text: str) -> bool:
    return meaning_in(text) != Meaning()


@lru_cache(maxsize=4096)
def combined(own: Meaning, wider: Meaning) -> Meaning:
    """Fill in one meaning from a wider one.

    Discomfort takes precedence, since a column headed ``air`` may hold a row of UCLs.
    """
    both, measures = own.within(wider), {own.measure, wider.measure}
    if {Measure.BONE, Measure.DISCOMFORT} <= measures:
        return replace(both, left_out="it is marked as both bone and discomfort", unknown="")
    # A reason that no answer can lift comes before one that an answer can.
    if reasons := [each for each in (own, wider) if each.left_out]:
        first = min(reasons, key=lambda each: bool(each.unknown))
        both = replace(both, left_out=first.left_out, unknown=first.unknown)
    return replace(both, measure=Measure.DISCOMFORT) if Measure.DISCOMFORT in measures else both


def in_doubt(text: str, unknown: str = "") -> Meaning:
    """Leave out the levels under a text until the user says what it, or a part of it, means."""
    reason = f"{text[:40]!r} is not understood as air, bone or discomfort levels"
    return replace(meaning_in(text), left_out=reason, unknown=unknown or text)
