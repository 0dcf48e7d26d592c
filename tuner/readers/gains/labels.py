"""Tell from the words in a table of gains what it holds, for which ear and input level."""

import re
from functools import lru_cache

from tuner.hearing.audiology.audiogram import LOWEST_HZ, Ear
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.gains.readings import measure_of
from tuner.readers.tables.notation import (
    BOTH_EARS,
    EAR_HEADINGS,
    FREQUENCY_HEADINGS,
    ear_word,
    words,
)
from tuner.readers.tables.rows import number

INPUT_HEADINGS = {"input", "level", "spl", "pegel"}
GAIN_HEADINGS = {"gain", "reig", "ig", "reag", "rear", "response"}
COUPLER = r"\w*couplers?|kuppler\w*|coupleur|cc|ccm|simulator|test ?box"
TARGETS = r"targets?|prescribed|ziel\w*|cibles?"
MEASURED = r"measured|actual|achieved|worn"
OWNERS = r"patient|name|client|subject|id|date|visit|program\w*|goal"
"""These words say whose gains follow, or which of their fits."""
_INPUTS_DB_SPL = {"soft": 50, "medium": 65, "moderate": 65, "average": 65, "loud": 80}
_BESIDE_AN_EAR = {
    *(EAR_HEADINGS | FREQUENCY_HEADINGS | INPUT_HEADINGS | GAIN_HEADINGS | set(_INPUTS_DB_SPL)),
    *(
        "insertion",
        "gains",
        "g",
        "db",
        "dbspl",
        "hearing",
        "aid",
        "aided",
        "speech",
        "in",
        "at",
        "for",
    ),
}
_IN_A_HEADING = {*_BESIDE_AN_EAR, "real", "open", "ists", "signal", "value"}
_LONGEST_ABBREVIATION = 2
_COUPLER_MODEL = re.compile(r"\bHA-[12]\b|\b(2|0[.,]4) ?cm3\b")
_RELATIVE_TO = re.compile(r"(dB|[Gg]ain) re\b")
_INPUT_IN_PROSE = re.compile(
    r"(?i)\b(at|for|input|speech|ists)\W*\d\d ?db|db( ?spl)? (input|speech)"
)
_NAMES = {
    Quantity.AIDED_GAIN: r"\w*reag|aided gain|in situ",
    Quantity.AIDED_RESPONSE: (
        r"\w*rear(?! mic)|(^|(aided|real ear|right|left) )response|real ear spl|speech ?map\w*"
    ),
    Quantity.INSERTION_GAIN: r"insertion|reig|ig",
}
_OTHER = (
    r"mpo|[os]spl|re[uo][gr]|recd|unaided|db ?hl|thresholds?|ucls?|ratios?|total"
    r"|functional gain|gain (changes?|differences?)"
)


@lru_cache(maxsize=4096)
def says(names: str, text: str) -> bool:
    return bool(re.search(rf"\b({names})\b", " ".join(words(_COUPLER_MODEL.sub("coupler", text)))))


def quantities_in(text: str) -> list[Quantity]:
    return [quantity for quantity, names in _NAMES.items() if says(names, text)]


def quantity_in(text: str) -> Quantity | None:
    """Give the quantity that a text names, if it names one and nothing else."""
    named = quantities_in(text)
    return named[0] if len(named) == 1 and not names_something_else(text) else None


def measure_in(text: str) -> str:
    return measure_of(quantity_in(text), says(TARGETS, text))


def names_something_else(text: str) -> bool:
    """Tell whether a text is about numbers that say nothing of gain, such as the aid's MPO."""
    if says(_NAMES[Quantity.INSERTION_GAIN], text):
        return False
    is_output = says("output", text) and not says(_NAMES[Quantity.AIDED_RESPONSE], text)
    return is_output or says(_OTHER, text)


def unknown_words(text: str) -> list[str]:
    """Give the words that a heading of gains would not have, such as the first of ``Visit 2``."""
    others = (word for word in words(text) if not (ear_word(word) or word in _IN_A_HEADING))
    return [word for word in others if not says(f"{TARGETS}|{MEASURED}", word)]


def input_in(cell: str) -> int | None:
    """Read an input level such as ``65``, ``G65``, ``65 dB SPL`` or ``medium``."""
    if found := re.findall(r"\d+(?:[.,]\d+)?", cell):
        value = number(found[0]) if len(found) == 1 else None
        return int(value) if value and value.is_integer() and 20 < value < LOWEST_HZ else None
    return next((_INPUTS_DB_SPL[word] for word in words(cell) if word in _INPUTS_DB_SPL), None)


def input_in_title(title: str) -> int | None:
    """The level in ``REAR at 65 dB`` is an input level, and that in ``PTA 55 dB`` is not."""
    if not unknown_words(title):
        return input_in(title)
    found = re.findall(r"(?i)\b\d\d ?db", title)
    is_input = len(found) == 1 and (quantities_in(title) or _INPUT_IN_PROSE.search(title))
    return input_in(found[0]) if is_input else None


def ear_labelled(label: str) -> Ear | None:
    """Return the ear in a label such as ``R`` or ``Left G65``. ``as worn`` names no ear."""
    spelled = words(_RELATIVE_TO.sub(" ", label))
    ears = {ear_word(word) for word in spelled if word not in _BESIDE_AN_EAR}
    return ears.pop() if len(ears) == 1 else None


def ear_in_cell(cell: str) -> Ear | None:
    """Return the ear in a heading or a column of ears, where other words may accompany it."""
    ears = ears_mentioned(cell)
    return ear_labelled(cell) or (ears.pop() if len(ears) == 1 else None)


def ear_after(title: str, ear: Ear | None) -> Ear | None:
    """Return the ear of the rows under a title or a note, given the ear of those above it.

    A title changes the ear only if it plainly names one. A remark that mentions the other ear may
    or may not be a title, so the ear is then unknown until it is named again.
    """
    spelled, mentioned = words(title), ears_mentioned(title)
    is_relative = re.search(r"(?i)\b(other|opposite|second) (ear|side|aid)\b", title)
    if BOTH_EARS & set(spelled) or len(mentioned) > 1 or (is_relative and not mentioned):
        return None
    if (labelled := ear_labelled(title)) and not re.search(r"\b(re|as)\b\W*\w", title):
        return labelled
    for side in mentioned:
        parts = [part for part in re.split(r"[,:;()/-]", title) if ear_labelled(part) is side]
        if any(title.startswith(part) or EAR_HEADINGS & set(words(part)) for part in parts):
            return side
        if ear is None and (parts or f"{side} ear" in " ".join(spelled)):
            return side
    opening = re.match(r"\s*([A-Z]{1,2})\b", title)
    abbreviated = {ear_word(opening[1].lower())} if opening else set()
    return None if (mentioned | abbreviated) - {ear, None} else ear


def ears_mentioned(text: str) -> set[Ear]:
    """Return the ears that are named in full. Abbreviations may be words or initials."""
    spelled = (word for word in words(text) if len(word) > _LONGEST_ABBREVIATION)
    return {ear for word in spelled if (ear := ear_word(word))}


def shows_an_ear(heading: str, cell: str) -> bool:
    """Under a heading such as ``Tester``, AS is someone's initials."""
    about_ears = not unknown_words(heading) or EAR_HEADINGS & set(words(heading))
    is_plain = about_ears or ears_mentioned(cell) or cell.upper() in ("R", "L")
    return bool(is_plain and ear_labelled(cell))


def is_label(cell: str) -> bool:
    """Tell whether a cell says only what Tuner takes from it, as ``Left REAR`` and ``soft`` do."""
    return says(TARGETS, cell) or not (unknown_words(cell) or re.search(r"\d", cell))
