"""Work out which option each answer stands for, where a trial is one row."""

import re
from collections.abc import Sequence

from tuner.errors import InputError
from tuner.readers.observations.headings import ASKS_OF_ONE, SIDES, USUAL, matches, spelled
from tuner.readers.observations.layout import NO_ANSWER, Layout
from tuner.readers.observations.sifting import from_plugin
from tuner.readers.observations.table import Observations, listing
from tuner.readers.tables.rows import number

NO_PREFERENCE = -1
_UNKNOWN = -2
YES = {"1", "true", "t", "yes", "y", "x", "wahr"}
NO = {"0", "false", "f", "no", "n", "falsch"}
HALF = {"0.5"}
TIES = {"tie", "tied", "draw", "same", "equal", "=", "undecided", "indifferent", "neither", "both"}
TIES |= {"no preference", "no difference", "no_preference", "no_difference"}
OPTION_WORD = "(?:choice|option|opt|alternative|alt|condition|stimulus|stim|model|sound|arrow)"
_SYNONYMS = (("a", "left", "first", "l"), ("b", "right", "second", "r"))
_KEYS = ("f j", "z m", "d k", "q p", "e i", "leftarrow rightarrow", "37 39", "70 74")
"""The first of each pair is the left-hand key. Up to version 6, jsPsych saved keys as numbers."""

_Codes = dict[str, int]


def plain(answer: str) -> str:
    """Give an answer one spelling. PsychoPy may write a key as ``['left']``."""
    answer = re.sub(r"""^\[['"](.*)['"]\]$""", r"\1", answer)
    return answer.casefold() if (value := number(answer)) is None else f"{value:.15g}"


def bare(answer: str) -> str:
    """Strip an answer such as ``choice2`` or ``ArrowLeft`` down to the option's label."""
    return re.sub(rf"^{OPTION_WORD}_?(?=.)", "", re.sub(r"(?<=\w)\W+(?=\w)", "_", answer))


def side_named(heading: str) -> str | None:
    """Return the option that a heading such as ``is_A_selected`` asks about."""
    if not matches(ASKS_OF_ONE, heading):
        return None
    return next(word for word in spelled(heading).split("_") if re.fullmatch(SIDES, word))


def outcomes(table: Observations, layout: Layout) -> list[int | None]:
    """Return the place of each row's chosen option, ``NO_PREFERENCE``, or ``None`` for no answer.

    An answer is an option's label or number, or the name that the option has in that row. All the
    readings that fit every row must agree.
    """
    heading, names = layout.roles["chosen"], option_names(layout)
    texts = table.texts(heading)
    spellings = {text: plain(text) for text in set(texts)}
    answers = [spellings[text] for text in texts]
    said = set(answers) - NO_ANSWER - TIES
    told = _told(layout, said)
    codings = [told] if told is not None else _codings(table, heading, layout.options, said)
    readings = [[_read(answer, coding) for answer in answers] for coding in codings]
    if names and told is None:
        by_heading = _places(list(map(plain, names)))
        readings.append([_read(answer, by_heading) for answer in answers])
        rows = zip(answers, zip(*map(table.texts, names), strict=True), strict=True)
        readings.append([_read(answer, _places(list(map(plain, row)))) for answer, row in rows])
    whole = [reading for reading in readings if _UNKNOWN not in reading]
    if whole and ("first" in layout.roles or all(reading == whole[0] for reading in whole)):
        return whole[-1]
    if whole and names:
        raise table.refusal(
            f"it is not clear whether {heading} gives the condition's name or its place",
            "--column codes=…,… for the place, or --column first=HEADING --column second=HEADING "
            "for the name",
        )
    best = min(readings, key=lambda reading: reading.count(_UNKNOWN))
    row, options = 0 if whole else best.index(_UNKNOWN), " and ".join(layout.options)
    grades = sorted(value for value in map(number, said) if value is not None)
    graded = ""
    if len(layout.options) == 2 and len(grades) > 3:
        ends = f"{grades[0]:g},{grades[-1]:g}"
        graded = f"If they are graded, give the ends in that order, as in --column scale={ends}. "
    raise table.fault(
        row,
        f"{heading} is {texts[row][:40]!r}, and it is not clear which option that means: give the "
        f"answers that mean {options}, in that order, and then any that means a tie, with "
        f"--column codes=…,… {graded}The answers are {listing(sorted(filter(None, spellings)))}. "
        f"The headings are {listing(table.headings)}",
    )


def option_names(layout: Layout) -> list[str]:
    """Return a heading for each option that holds its name in each trial, if there are any."""
    whole = {a: each for a, each in layout.attributes.items() if len(each) == len(layout.options)}
    own = [a for pattern in USUAL["condition"] for a in whole if matches(pattern, a)]
    return [whole[a][option] for a in (own or list(whole))[:1] for option in layout.options]


def _told(layout: Layout, answers: set[str]) -> _Codes | None:
    """Return what the user said that the answers mean, if they did."""
    count = len(layout.options)
    if scale := layout.scale:
        if count != 2:
            raise InputError("--column scale takes pairs only")
        first, last = scale
        shares = {a: (v - first) / (last - first) for a in answers if (v := number(a)) is not None}
        return {
            a: NO_PREFERENCE if s == 0.5 else round(s) for a, s in shares.items() if 0 <= s <= 1
        }
    if "codes" not in layout.roles:
        return None
    groups = [group.split("|") for group in layout.roles["codes"].split(",")]
    places = enumerate(groups)
    codes = {plain(c.strip()): p if p < count else NO_PREFERENCE for p, cs in places for c in cs}
    if len(codes) != sum(map(len, groups)) or len(groups) - count not in (0, 1):
        raise InputError(f"--column codes needs different answers for {listing(layout.options)}")
    return codes


def _read(answer: str, coding: _Codes) -> int | None:
    if (place := coding.get(answer, coding.get(bare(answer)))) is not None:
        return place
    return None if answer in NO_ANSWER else NO_PREFERENCE if answer in TIES else _UNKNOWN


def _places(codes: Sequence[str]) -> _Codes:
    return {code: place for place, code in enumerate(codes) if code}


def _codings(
    table: Observations, heading: str, options: Sequence[str], answers: set[str]
) -> list[_Codes]:
    """List the ways in which this column may stand for the options."""
    count, labels = len(options), [option.casefold() for option in options]
    codings = [_places(labels)]
    sides = {word: place for place, words in enumerate(_SYNONYMS) for word in words}
    ordered = all(len(each) == 1 or each.isdigit() or each in sides for each in labels)
    if count == 2:
        if labels[0] == "reference":
            return [{"correct": 0, "incorrect": 1}, *codings]
        if named := side_named(heading):
            place = (sides | {"1": 0, "2": 1} | _places(labels))[named]
            marks = dict.fromkeys(YES, place) | dict.fromkeys(NO, 1 - place)
            return [marks | dict.fromkeys(HALF, NO_PREFERENCE)]
        if labels in (["left", "right"], ["l", "r"]):
            codings += map(
                _places, [*map(str.split, _KEYS), ("left", "right"), ("l", "r"), ("a", "b")]
            )
        elif ordered:
            codings += map(_places, [("a", "b"), ("left", "right"), ("first", "second")])
    if ordered:
        from_zero = _places([str(n) for n in range(count)])
        if any(from_plugin(table, "button-response")) and answers <= set(from_zero):
            return [from_zero]  # jsPsych counts its buttons from 0.
        if count > 2 and answers == set(from_zero):
            codings.append(from_zero)
        if answers != {"1"}:  # Answers that are all 1 may as well count from 0, or mean "yes".
            codings.append(_places([str(n + 1) for n in range(count)]))
    return codings
