"""Read choices that have a row for each trial, and columns for each option."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.readers.observations.answers import NO, OPTION_WORD, bare, option_names, outcomes, plain
from tuner.readers.observations.checks import check_uncounted, counts, may_count
from tuner.readers.observations.headings import is_bookkeeping, is_usual, matches
from tuner.readers.observations.layout import NO_ANSWER, OWN, Layout, Presented
from tuner.readers.observations.long import MOST_OPTIONS
from tuner.readers.observations.sifting import NOT_TRIALS, Account
from tuner.readers.observations.table import Attributes, Observations, follows, listing
from tuner.readers.tables.headers import key

_SIDES = "left|l|first|top|middle|centre|center|second|third|right|r"
"""These labels are listed in the order of the options that they stand for."""
_WEB_MUSHRA = {"reference": "choice_reference", "non_reference": "choice_non_reference"}
_RANKED = {"winner": "winner", "loser": "loser"}
_QUESTION = "q|question"
_FAMILIES = (r"\d\d?", "[a-k]", _SIDES)
_LABEL = "(?P<option>{})"
_USUAL = (
    rf"(?:{OPTION_WORD}_?)?{_LABEL}(?:_(?P<attribute>.+))?",
    rf"(?P<attribute>.+?)(?:_{OPTION_WORD})?(?:_|(?<=[a-z])(?=\d)){_LABEL}",
)
"""An option's label comes before the attribute, as in ``A_gain``, or after it, as in ``gain1``."""
_NAMED = (f"(?P<attribute>.+?)_{_LABEL}", f"{_LABEL}_(?P<attribute>.+)")
"""Any other label is one word, as in ``cost.car``, or is one of the answers."""


def find_options(table: Observations, layout: Layout) -> Layout:
    """Add any columns of options, by their usual labels or by those that the answers use."""
    found = _attributes(table, layout)
    spellings = {key(option): option for each in found.values() for option in each}
    if not 2 <= len(spellings) <= MOST_OPTIONS:
        return layout
    attributes = {a: {spellings[key(o)]: h for o, h in each.items()} for a, each in found.items()}
    return replace(layout, options=_in_order(list(spellings.values())), attributes=attributes)


def propose_wide(table: Observations, layout: Layout) -> Layout:
    """Find the counts. The answer may also be the winner's own column, or each option's wins."""
    attributes = dict(layout.attributes)
    if layout.options[0] == "winner":
        layout = layout.having(chosen=attributes[OWN]["winner"])
    if "chosen" not in layout.roles and (
        counted := [a for a in attributes if is_usual("count", a)]
    ):
        wins = ",".join(
            h
            for _, h in sorted(
                attributes.pop(counted[0]).items(), key=lambda each: layout.options.index(each[0])
            )
        )
        layout = layout.having(chosen=wins, count=wins)
    layout = layout.settled(table, "count", lambda heading: may_count(table, heading))
    return replace(layout, is_plain=False, attributes=attributes)


def present_wide(table: Observations, layout: Layout, account: Account) -> Presented:
    table = account.sift(table, table.blank_in(layout.option_headings), NOT_TRIALS)
    table, chosen = _answered(table, layout)
    options = layout.options
    answers = np.where(np.isnan(chosen[:, None]), np.nan, chosen[:, None] == range(len(options)))
    absent = np.column_stack([_is_absent(table, layout, option) for option in options])
    for row in np.flatnonzero((np.sum(~absent, axis=1) < 2) | np.any(absent & (answers == 1), 1)):
        raise table.fault(row, f"option {listing(list(compress(options, absent[row])))} is missing")
    described = {a: each for a, each in layout.attributes.items() if not is_usual("available", a)}
    described |= {h: dict.fromkeys(options, h) for r, h in layout.roles.items() if r == "subject"}
    trials = np.repeat(np.arange(len(chosen)), len(options))
    presented = Presented(table.unfolded(options, described, "option"), trials, answers.ravel())
    return presented.take(np.flatnonzero(~absent))


def _answered(table: Observations, layout: Layout) -> tuple[Observations, Floats]:
    """Give each row once for each answer that it counts, with the option that was chosen."""
    answer, count = layout.roles.get("chosen"), layout.roles.get("count")
    if not answer:
        return table, np.full(len(table.rows), np.nan)
    if answer == count:
        wins = np.column_stack([counts(table, each) for each in table.parts(answer)])
        rows, slots = np.repeat(np.argwhere(wins), wins[wins > 0], axis=0).T
        return table.take(rows), slots
    chosen, names = np.array(outcomes(table, layout), float), option_names(layout)
    if not count and len(names) == 2:
        pairs = zip(layout.people(table), *map(table.cells, names), chosen, strict=True)
        results = [(p, b, a) if slot else (p, a, b) for p, a, b, slot in pairs if slot >= 0]
        check_uncounted(table, layout.free(table), results)
    rows = np.repeat(np.arange(len(chosen)), counts(table, count))
    return table.take(rows), chosen[rows]


def _is_absent(table: Observations, layout: Layout, option: str) -> NDArray[np.bool_]:
    """Mark the trials in which an option was not offered."""
    own = {a: each[option] for a, each in layout.attributes.items() if option in each}
    offers = (table.texts(heading) for a, heading in own.items() if is_usual("available", a))
    closed = ([plain(cell) in NO for cell in cells] for cells in offers)
    return np.asarray(np.any([table.blank_in(own.values()), *closed], axis=0))


def _attributes(table: Observations, layout: Layout) -> Attributes:
    if "first" in layout.roles or "second" in layout.roles:
        return {OWN: {side: layout.need(table, side) for side in ("first", "second")}}
    for pair in (_WEB_MUSHRA, _RANKED):
        if all(map(table.has, pair.values())):
            return {OWN: pair}
    headings, answer, people = layout.free(table), layout.roles.get("chosen"), layout.people(table)
    said = {bare(plain(text)) for text in set(table.cells(answer))} if answer else set()

    def answered(attributes: Attributes) -> Attributes:
        return {a: each for a, each in attributes.items() if said & set(map(key, each))}

    def of_trials(attributes: Attributes) -> bool:
        """Tell the options' columns from a questionnaire's, which are the same in every trial."""
        columns = (table.cells(h) for each in attributes.values() for h in each.values())
        return not all(follows(column, people) for column in columns)

    found = [each for family in _FAMILIES if (each := _split(headings, _USUAL, family))]
    found = list(filter(of_trials, found)) or found
    words = [re.escape(word) for word in sorted(said)[:MOST_OPTIONS] if "_" in word]
    named = [_split(headings, [style], "|".join([*words, "[^_]+"])) for style in _NAMED]
    by_name = [] if all(map(str.isdecimal, said - NO_ANSWER)) else list(map(answered, named))
    found = list(filter(answered, found)) or list(filter(None, by_name)) or found
    found = found or [_repeated(named[0])]
    if len(found) > 1:
        rivals = (listing(list(next(iter(each.values())).values())) for each in found)
        cause = f"the options could be in {' or in '.join(rivals)}"
        raise table.refusal(cause, "--column first=HEADING --column second=HEADING")
    return found[0]


def _split(headings: Sequence[str], styles: Sequence[str], labels: str) -> Attributes:
    """Split headings into an attribute and an option, and keep what several options share."""
    attributes: Attributes = {}
    spellings: dict[str, str] = {}
    for heading in headings:
        words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z](?:[a-z]|$))", "_", heading[:100]).strip("_")
        for style in styles:
            if match := re.fullmatch(style.format(labels), words, re.IGNORECASE):
                attribute = match["attribute"] or "name"
                attribute = OWN if key(attribute) in ("id", "name") else attribute
                if matches(_QUESTION, attribute) and match["option"].isdecimal():
                    continue
                if is_usual("condition", attribute) or not is_bookkeeping(attribute):
                    attribute = spellings.setdefault(key(attribute), attribute)
                    attributes.setdefault(attribute, {}).setdefault(match["option"], heading)
    return {attribute: each for attribute, each in attributes.items() if len(each) > 1}


def _repeated(attributes: Attributes) -> Attributes:
    """Keep the attributes that share at least two of their options with another attribute."""
    return {
        attribute: each
        for attribute, each in attributes.items()
        if any(len(each.keys() & other) > 1 for other in attributes.values() if other is not each)
    }


def _in_order(options: list[str]) -> list[str]:
    """Sort the usual labels, since a table may put B before A. Others keep the table's order."""
    sides = _SIDES.split("|")
    if all(key(option) in sides for option in options):
        return sorted(options, key=lambda option: sides.index(key(option)))
    if all(option.isdecimal() or len(option) == 1 for option in options):
        return sorted(options, key=lambda option: key(option).zfill(2))
    return options
