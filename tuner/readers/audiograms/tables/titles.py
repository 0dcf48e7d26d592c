"""Tell what a title says about the levels below it from what it mentions in passing."""

import re
from dataclasses import replace

from tuner.hearing.audiology.audiogram import Measure
from tuner.readers.audiograms.tables import vocabulary
from tuner.readers.audiograms.tables.paperwork import is_paperwork
from tuner.readers.audiograms.tables.vocabulary import (
    NO,
    YES,
    is_plain,
    is_understood,
    meaning_in,
    terms,
)
from tuner.readers.tables.mapping import Meaning, Role

IN_SPL = vocabulary.OTHER_TESTS["spl"]
_NEGATIONS = {"no", "not", "untested", "without"}
_ASIDES = _NEGATIONS | vocabulary.REMARKS | {"page", "of", "sep"}
_EVERYDAY_USES = re.compile(
    r"\b(bc|kl|(mr|mrs|ms|miss|dr)\.? bone|bone[ -]anchored|mastoid (surgery|cavity)"
    r"|ucl(?=.*(institute|university|hospital))"
    r"|(reports?|complains?|finds|feels)\b.{0,40}(discomfort|uncomfortable))\b",
    re.IGNORECASE,
)
"""The names of tests also turn up in addresses, initials, surnames and case histories."""
_ABOUT_A_TEST = {*vocabulary.LEVEL, *vocabulary.TEST, "masked", "right", "left", "both"}
_ABOUT_THE_TABLE = re.compile(r"(?i)\b(levels|values|thresholds|these)( below| above)? (are|in)\b")
_ANOTHER_LEVEL = re.compile(
    r"(?i)((?<![\d-])(?<!to )\d\d+ ?db|from (db ?)?spl"
    r"|^(?!.*(threshold|audiogram|levels|values)).*(calibrat|ambient|noise|speech))"
)
_OTHER_UNITS = re.compile(r"(?i)\bdb ?\(?(spl|a)\b\)?|\bspl\b")


def title_meaning(cells: list[str]) -> Meaning:
    """Read a title, which is free text or pairs of a key and a value (``Conduction,bone``)."""
    parts = [part.strip()[:200] for cell in cells for part in cell.split(":") if part.strip()]
    kept: list[str] = []
    for before, part, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False):
        if _is_test_key(before) and terms(part) and not _names_test(part):
            return replace(vocabulary.in_doubt(part), role=Role.TITLE)
        if terms(part) == {"masking"} and after:
            kept.append("masked" * (after.lower() in YES))
        elif terms(before) & vocabulary.REMARKS and not _is_about_levels(part):
            kept.extend(terms(_without_other_levels(part)) & {"spl", "dbspl"})
        elif not (is_personal(before) or is_personal(part) or _is_finding(part, after)):
            kept.append(part * (part.lower() not in YES | NO))
    clauses = [each for part in kept for each in re.split(r"(?i)[,;]| - |\((?!a\))", part)]
    affirmed = [_without_other_levels(each) for each in clauses if not terms(each) & _NEGATIONS]
    if not is_plain(" ".join(affirmed)) and not any(map(_is_test_key, kept)):
        affirmed = list(map(_without_everyday_uses, affirmed))
    meaning = _free_text_meaning(" ".join(affirmed))
    said = [_without_other_levels(part) for part in kept if terms(part) - _ASIDES]
    unknown = "" if meaning.left_out or all(map(_is_clear, said)) else ", ".join(said)
    # Aided levels and discomfort are also measured by air, so that word alone settles nothing.
    if unknown and meaning.measure == Measure.AIR and not is_paperwork(unknown):
        meaning = replace(meaning, measure="")
    return replace(meaning, role=Role.TITLE, unknown="" if meaning.measure else unknown)


def _is_clear(part: str) -> bool:
    """A word such as ``speech`` or ``loudness`` may be said in passing, or may name the test."""
    is_denied = is_plain(part) and terms(part) & _NEGATIONS
    return bool(is_denied) or (is_understood(part) and not meaning_in(part).left_out)


def is_personal(key: str) -> bool:
    """Tell whether a cell such as ``Patient name`` announces a fact that is not a level."""
    words = terms(key) - {"of", "number"}
    is_known = words <= vocabulary.PERSONAL or words == {"test", "date"}
    return bool(words) and is_known and not re.search(r"\d", key)


def _is_test_key(part: str) -> bool:
    """Tell whether a part such as ``Test`` announces that the next one names the test."""
    keys = vocabulary.TEST | {"unit", "units"}
    return bool(terms(part) & keys) and terms(part) <= keys | {"type"} and not part[-1].isdigit()


def _names_test(value: str) -> bool:
    is_ordinary = terms(value) & (vocabulary.ORDINARY | {"hearing", "hl"})
    return bool(is_ordinary) or vocabulary.says_something(value) or is_understood(value)


def _is_finding(key: str, value: str) -> bool:
    """Tell whether a pair such as ``Aided: no`` or ``SRT: 25`` is a finding, not a title."""
    if value.lower() in NO | {"present", "absent", "normal"} or terms(value) == {"untested"}:
        return True
    if meaning_in(key).left_out and re.fullmatch("[ABC][sd]?", value):  # A tympanogram has a type.
        return True
    return is_plain(key) and bool(re.fullmatch(r"(?i)\d\d?[05]|\d+ ?db.*", value))


def _is_about_levels(text: str) -> bool:
    return (is_plain(text) and terms(text) != {"bc"}) or bool(_ABOUT_THE_TABLE.search(text))


def _without_other_levels(clause: str) -> str:
    """Drop a unit that is not the table's, as in ``speech at 65 dB SPL``."""
    if _OTHER_UNITS.search(clause) and _ANOTHER_LEVEL.search(clause):
        return re.sub(r"(?i)speech|noise", "", _OTHER_UNITS.sub("", clause))
    return clause


def _without_everyday_uses(clause: str) -> str:
    is_about_test = _is_about_levels(clause) or terms(clause) & _ABOUT_A_TEST
    return clause if is_about_test else _EVERYDAY_USES.sub("", clause)


def _free_text_meaning(text: str) -> Meaning:
    words, stated = terms(text), replace(meaning_in(text), no_response=False)
    if is_plain(text) and not words & {"ac", "air", "noresponse"}:
        return stated
    ear = stated.ear if is_plain(text) or re.search(r"(?i)\b(right|left) ear", text) else None
    reason = stated.left_out if words & vocabulary.OTHER_TESTS.keys() else ""
    # "Thresholds and UCL" lists what is below, and "NR = no response, BC = bone" is a key.
    if _lists_thresholds(text) or text.count("=") > 1:
        return Meaning(ear=ear, left_out=IN_SPL if words & {"spl", "dbspl"} else "")
    return replace(stated, ear=ear, masked=stated.masked and is_plain(text), left_out=reason)


def _lists_thresholds(text: str) -> bool:
    """Tell whether ordinary thresholds are one of several things that a title lists."""
    items = re.split(r"(?i)\b(?:and|with(?! (?:hearing|aid|impl|mask))|including)\b|[&+]", text)
    return len(items) > 1 and any(
        terms(item) & (vocabulary.ORDINARY - {"audiometry"})
        and meaning_in(item).measure in ("", Measure.AIR)
        and not meaning_in(item).left_out
        for item in items
    )
