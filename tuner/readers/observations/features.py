"""Choose and read the features. Conditions become indicators."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tuner.arrays import Floats
from tuner.readers.observations.checks import is_copy
from tuner.readers.observations.headings import (
    CONDITION,
    LAB_LABELS,
    NAMING,
    USUAL,
    is_bookkeeping,
    is_doubtful,
    is_lab_table,
    is_lab_value,
    is_usual,
    matches,
)
from tuner.readers.observations.layout import Layout, Presented
from tuner.readers.observations.sifting import Account
from tuner.readers.observations.table import MISSING, Observations, folded, follows, label
from tuner.readers.tables.headers import key
from tuner.readers.tables.rows import number

MOST_FEATURES = 200
_MOST_COMPARED = 5_000
_ROW_NAMES = ("X", "...1")
"""R gives these headings to the row numbers of a file that it has read and saved again."""
_LABELS = "name|description|notes?|trial_type"


@dataclass(frozen=True)
class Features:
    columns: dict[str, list[str] | None]
    """This maps each heading to its conditions, or to ``None`` if it holds numbers."""

    @classmethod
    def named(cls, table: Observations, headings: Sequence[str], condition: str | None) -> Self:
        """Take these columns. The ``condition`` holds names even if they are numbers."""
        columns: dict[str, list[str] | None] = {}
        for name, heading in {key(heading): heading for heading in headings}.items():
            is_amount = table.is_numeric(heading) and name != key(condition or "")
            columns[heading] = None if is_amount else _levels(table, heading)
        features = cls(columns)
        if not 0 < len(features.names) <= MOST_FEATURES:
            cause = f"has {len(features.names) or 'no'} features, and needs 1 to {MOST_FEATURES}"
            raise table.refusal(cause, "--features")
        return features

    @cached_property
    def names(self) -> list[str]:
        """Name an indicator by its condition alone, unless that is a number or is not unique."""
        uses = Counter(key(name) for h, levels in self.columns.items() for name in levels or [h])
        names = []
        for heading, levels in self.columns.items():
            if levels and any(uses[key(each)] > 1 or number(each) is not None for each in levels):
                names += [f"{heading}={level}" for level in levels]
            else:
                names += levels or [heading]
        return names

    @property
    def sentence(self) -> str:
        """End a sentence about the layout, by saying where the conditions are."""
        headings = [heading for heading, levels in self.columns.items() if levels]
        return f"; the conditions are in {' and '.join(headings)}." if headings else "."

    def values(self, table: Observations) -> Floats:
        """Return the features of each row, as (rows, features)."""
        return np.column_stack(
            [
                table.numbers(heading) if levels is None else _indicators(table, heading, levels)
                for heading, levels in self.columns.items()
            ]
        )


def _levels(table: Observations, heading: str) -> list[str]:
    """List a column's conditions in the order met. The first spelling stands for the others."""
    spellings: dict[str, str] = {}
    for level in map(label, dict.fromkeys(table.texts(heading))):
        spellings.setdefault(folded(level), level)
    return list(spellings.values())


def _indicators(table: Observations, heading: str, levels: Sequence[str]) -> Floats:
    places = {folded(level): place for place, level in enumerate(levels)}
    found = [folded(level) for level in table.labels(heading)]
    for level in dict.fromkeys(found):
        if level in MISSING or level not in places:
            row = found.index(level)
            fault = "is missing" if level in MISSING else "is not in the data that were fitted"
            raise table.fault(row, f"the {heading} {table.cells(heading)[row][:40]!r} {fault}")
    return np.eye(len(levels))[[places[level] for level in found]]


def default_features(presented: Presented, layout: Layout, account: Account) -> Features:
    """Take the columns that describe each row's option or item."""
    table = presented.table
    if is_lab_table(table.headings):
        labels = [*LAB_LABELS, *filter(is_lab_value, table.headings)]
        return Features.named(table, table.numeric_columns(other_than=labels), None)
    groups = presented.trials.tolist() if "chosen" in layout.roles else layout.people(table)
    numbers, texts, condition = _describing(table, layout, groups)
    others = (h for h in layout.free(table) if key(h) not in ("item", "trial", "option"))
    alone = sum(not follows(table.cells(heading), groups) for heading in others) < 2
    sample = presented.take(np.arange(len(table.rows))[:_MOST_COMPARED])
    for heading in numbers:
        _check_describes(sample, layout, heading, alone)
        if _is_numbered(table, heading) or matches(CONDITION, heading):
            account.notes.append(
                f"The numbers in {heading} are read as amounts. If they name conditions, give "
                f"--column condition={heading}."
            )
    if condition and "condition" not in layout.roles and table.is_numeric(condition):
        account.notes.append(
            f"The numbers in {condition} are read as names. If they are amounts, name it in "
            "--features."
        )
    return Features.named(table, [*numbers, *texts, *filter(None, [condition])], condition)


def _describing(
    table: Observations, layout: Layout, groups: Sequence[Hashable]
) -> tuple[list[str], list[str], str | None]:
    """Choose the columns of amounts, those of text, and the one that names the conditions.

    The rows of one trial, or one person's ratings, share a value in ``groups``.
    """
    free = [h for h in layout.free(table, "option") if not (layout.options and h == "option")]
    condition, of_choices = layout.roles.get("condition"), "chosen" in layout.roles

    def varies(heading: str) -> bool:
        return heading in free and not follows(table.cells(heading), groups)

    def adds_to(features: list[str], heading: str) -> bool:
        return not follows(table.cells(heading), zip(*map(table.cells, features), strict=True))

    described = [h for h in free if _may_describe(table, h, groups if of_choices else None)]
    numbers = [h for h in table.numeric_columns() if h in described]
    if not layout.is_plain:
        numbers = [h for h in numbers if varies(h) and not matches(NAMING, h)]
    numbered = (h for h in numbers if is_usual("condition", h) and _is_numbered(table, h))
    if condition := condition or next(filter(varies, numbered), None):
        numbers = [h for h in numbers if h != condition]
    texts = [h for h in described if _is_attribute(table, h) and varies(h)]

    if any(map(varies, numbers)) or (of_choices and layout.options and texts):
        if layout.is_plain:
            return numbers, [], condition
        texts = [h for h in texts if of_choices and (layout.options or adds_to(numbers, h))]
        systems = layout.candidates(table, "condition", lambda h: matches(CONDITION, h))
        crossed = (h for h in systems if adds_to(numbers + texts, h))
        return numbers, texts, condition or next(crossed, None)
    if condition:
        return numbers, [], condition
    # A column that never varies for one person is more likely their group.
    condition = layout.find(table, "condition", varies)
    if texts and (not condition or matches(USUAL["condition"][-1], condition)):
        return numbers, texts, None
    if not (condition or numbers):
        condition = layout.roles.get("option") or layout.find(table, "condition", free.__contains__)
    return numbers, [], condition


def _check_describes(presented: Presented, layout: Layout, heading: str, alone: bool) -> None:
    """Ask before fitting a column that is not the item's, and may be the answer or its count."""
    table = presented.table
    if _of_item(table, heading):
        return
    if "rating" in layout.roles and is_usual("count", heading):
        cause = f"{heading} may count how often each rating was given"
        raise table.refusal(cause, f"--column count={heading}, or else --features")
    if is_copy(table.numbers(heading), presented.answers, layout.people(table), alone=alone):
        cause = f"{heading} is nearly the answer itself, so it is not fitted unless it is named"
        raise table.refusal(cause, f"--features, or --column ignored={heading}")


def _may_describe(table: Observations, heading: str, trials: Sequence[Hashable] | None) -> bool:
    """Tell a description of what was judged from a response time, an identifier or a counter."""
    if heading in _ROW_NAMES and heading == table.headings[0] and table.is_numeric(heading):
        return not np.all(np.diff(table.numbers(heading)) >= 1)
    if is_doubtful(heading) and not is_bookkeeping(heading):
        return not follows(table.cells(heading), trials) if trials else _of_item(table, heading)
    return not is_bookkeeping(heading)


def _of_item(table: Observations, heading: str) -> bool:
    """Tell whether a column has one value for each item or condition."""
    items = (table.cells(h) for h in table.headings if is_usual("condition", h) and h != heading)
    return any(len(set(each)) < len(each) and follows(table.cells(heading), each) for each in items)


def _is_attribute(table: Observations, heading: str) -> bool:
    """Tell whether a column has text in every row, and is not one of names or notes."""
    return (
        not (is_usual("condition", heading) or matches(f"{NAMING}|{_LABELS}", heading))
        and not table.is_numeric(heading)
        and MISSING.isdisjoint(map(str.casefold, set(table.cells(heading))))
    )


def _is_numbered(table: Observations, heading: str) -> bool:
    """Tell whether a column counts three things or more, from 0 or from 1."""
    values = set(map(number, set(table.cells(heading))))
    return len(values) > 2 and any(values == set(range(n, n + len(values))) for n in (0, 1))
