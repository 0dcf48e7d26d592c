"""Leave out the rows that hold no observation, and keep an account of what was done."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from tuner.readers.observations.headings import is_usual, spelled
from tuner.readers.observations.table import MISSING, Observations
from tuner.readers.tables.rows import number

NOT_TRIALS = "rows that are not trials"
_MOST_SUBHEADINGS = 3
_TOTALS = {"total", "subtotal", "mean"}
"""Among items or conditions, only these mark a total. One may really be called "average"."""
_SUMMARY = re.compile(
    r"((.+ )?(totals?|subtotal|means?|average)( .+)?|"
    r"median|sum|overall|avg|gesamt|summe|mittelwert):?"
)
_STATISTIC = re.compile(r"(sd|std|st\.? ?dev|se|sem|min|max|all|n|count)[.:]?")
"""These may be a person's name or initials, unless they head a single row."""


@dataclass
class Account:
    """This counts what was left out, by reason, and says in sentences what was assumed."""

    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    is_simulated: bool = False

    def sift(self, table: Observations, unwanted: Iterable[bool], reason: str) -> Observations:
        kept = table.take(np.flatnonzero(~np.fromiter(unwanted, bool)))
        self.left_out += {reason: len(table.rows) - len(kept.rows)}
        return kept


def subheadings(table: Observations) -> list[bool]:
    """Mark the further rows of a header, such as a survey's questions or a row of units.

    Such a row has no number, and none of its cells occurs again in its column.
    """

    def heads(place: int) -> bool:
        said = {h: c for h in table.headings if (c := table.cells(h)[place]).lower() not in MISSING}
        if any(number(c) is not None or table.cells(h).count(c) > 1 for h, c in said.items()):
            return False
        repeats = any(spelled(h) == spelled(c) or c.startswith("{") for h, c in said.items())
        return repeats or any(map(table.is_numeric, said))

    first = list(map(heads, range(min(_MOST_SUBHEADINGS, len(table.rows) - 2))))
    return list(np.arange(len(table.rows)) < [*first, False].index(False))


def totals(table: Observations, people: Sequence[str]) -> list[bool]:
    # A row that stands alone and names no item is a total, in whatever language.
    items = table.cells("item") if table.has("item") and any(table.cells("item")) else people
    itemless = {name for name, item in zip(people, items, strict=True) if not item}
    summaries = {
        name
        for name, rows in Counter(people).items()
        if is_summary(name)
        or (rows == 1 and (name in itemless or _STATISTIC.fullmatch(name.casefold())))
    }
    marks = [
        name in summaries if name else any(map(is_summary, row.cells))
        for name, row in zip(people, table.rows, strict=True)
    ]
    for heading in table.headings:
        if is_usual("trial", heading) or is_usual("condition", heading):
            cells = zip(marks, table.cells(heading), strict=True)
            marks = [total or cell.casefold() in _TOTALS for total, cell in cells]
    return marks


def from_plugin(table: Observations, plugin: str) -> list[bool]:
    """Mark the rows that this plugin of jsPsych saved."""
    kinds = table.cells("trial_type") if table.has("trial_type") else []
    return [kind.casefold().endswith(plugin) for kind in kinds]


def is_summary(text: str) -> bool:
    return _SUMMARY.fullmatch(text.casefold()[:100]) is not None
