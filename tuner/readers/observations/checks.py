"""Checks that hold whatever a table's headings and layout are."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np
from scipy.stats import rankdata

from tuner.arrays import Floats, Integers
from tuner.readers.observations.headings import (
    DIVIDES,
    NAMING,
    is_bookkeeping,
    is_doubtful,
    is_lab_table,
    matches,
)
from tuner.readers.observations.table import Observations, follows, grouped
from tuner.readers.tables.rows import number

_MOST_COUNTED = 200_000
_NEARLY, _EXACTLY = 0.98, 0.9999
_FEWEST_COMPARED = 8


def check_unmerged(
    table: Observations, unused: Sequence[str], role: str, heading: str, keys: Sequence[Hashable]
) -> None:
    """Ask before taking rows for one person's, or one trial's, if an unused column parts them.

    It does if it is such as a site or a block, or if it is a trait of most people but not of all.
    """
    if is_lab_table(table.headings):
        return
    groups = [places for places in grouped(keys).values() if len(places) > 1]
    for column in unused:
        cells, divides = table.cells(column), matches(DIVIDES[role], column)
        if not divides and (role != "subject" or is_bookkeeping(column) or is_doubtful(column)):
            continue
        values = [{cells[place].casefold() for place in places} for places in groups]
        mixed = [
            places for places, each in zip(groups, values, strict=True) if len(each - {""}) > 1
        ]
        traits = Counter(min(each) for each in values if len(each) == 1)
        is_trait = len(traits) > 1 and traits.total() > 2 * len(mixed) and all(cells)
        if mixed and (divides or is_trait):
            raise table.fault(
                mixed[0][0],
                f"the rows of {heading} {table.cells(heading)[mixed[0][0]][:40]!r} differ in "
                f"{column}, which is not used: keep them apart with --column "
                f"{role}={column},{heading} or join them with --column ignored={column}",
            )


def may_count(table: Observations, heading: str) -> bool:
    """Tell whether a column's numbers could count answers, and do not count off the rows."""
    if is_bookkeeping(heading) or is_doubtful(heading) or matches(NAMING, heading):
        return False
    values = [value for value in map(number, table.cells(heading)) if value is not None]
    steps = [second - first for first, second in pairwise(values) if second != first]
    return bool(steps) and (len(steps) < 3 or 3 * steps.count(1) < 2 * len(steps))


def check_uncounted(
    table: Observations, unused: Sequence[str], results: Sequence[tuple[str, str, str]]
) -> None:
    """Ask if most results (person, winner, loser) are as common as their reverse, as in a tally."""
    times = Counter(results)
    even = sum(n == times[person, loser, winner] for (person, winner, loser), n in times.items())
    if len(times) > 2 and 3 * even >= 2 * len(times):
        for heading in (each for each in unused if may_count(table, each)):
            raise table.refusal(
                f"the rows cancel out, and differ in {heading}, which is not used",
                f"--column count={heading} if it counts answers, or --column ignored={heading}",
            )


def counts(table: Observations, heading: str | None) -> Integers:
    """Say how many times each row's answer was given."""
    if not heading:
        return np.ones(len(table.rows), int)
    values = table.numbers(heading)
    for place in np.flatnonzero((values < 0) | (values % 1 > 0)):
        raise table.fault(place, f"{heading} must be a count of answers, but is {values[place]:g}")
    if values.sum() > _MOST_COUNTED:
        cause = f"{heading} counts over {_MOST_COUNTED:,} answers, which is too many"
        raise table.refusal(cause, f"--column ignored={heading} if it is not a count")
    return values.astype(int)


def off_scale(ratings: Floats) -> list[float]:
    """List the values that lie far off the scale of the others, such as −99 for "no answer".

    The values nearest the middle are trusted, and each further one is judged against those so far.
    A value from 0 up to the next power of ten is never doubted.
    """
    values = np.unique(ratings).tolist()
    codes = [v for v in values if re.fullmatch("-?9+", f"{v:g}") or (v == -1 and values[-1] >= 5)]
    others = sorted(set(values) - set(codes))
    if len(others) < 2:
        return []
    middle = np.median(others)
    others.sort(key=lambda value: abs(value - middle))
    trusted = max(3, len(others) - 3, int(0.95 * len(others)))
    low, high, far = min(others[:trusted]), max(others[:trusted]), []
    for value in others[trusted:] + sorted(codes, key=abs):
        gap, top = max(low - value, value - high), 10 ** np.ceil(np.log10(max(high, -low)))
        if value in codes:
            is_far = 3 * gap >= high - low or (value < 0 <= low and high > 10)
        else:
            is_far = gap > high - low and not -10 < value < 0
        if is_far and not 0 <= value <= top:
            far.append(value)
        else:
            low, high = min(low, value), max(high, value)
    return far


def is_copy(feature: Floats, answers: Floats, people: Sequence[str], *, alone: bool) -> bool:
    """Tell whether a feature is nearly the answer itself, or nearly so within each person.

    A few levels that were set by design are no copy of a finer answer. Nor is a feature that stands
    ``alone`` to explain the answers, unless it is exact.
    """
    pooled = np.column_stack([feature, answers])
    levels, grades = (len(set(column)) for column in pooled.T)
    if len(pooled) < _FEWEST_COMPARED or grades < 2 or levels < min(grades, 4):
        return False
    if grades == 2 and 4 * levels <= len(pooled) and follows(answers, feature):
        return True
    own = [pooled[places] for places in grouped(people).values()]
    ranks = np.vstack([rankdata(each, axis=0) - (len(each) + 1) / 2 for each in own])
    ranked = not alone and len(pooled) >= 3 * len(own) and ranks.any(axis=0).all()
    alike = (abs(np.corrcoef(each.T)[0, 1]) for each in ([pooled, ranks] if ranked else [pooled]))
    return bool(max(alike) > (_EXACTLY if alone else _NEARLY))
