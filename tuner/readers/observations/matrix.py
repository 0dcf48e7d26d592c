"""Read a matrix that counts how often each condition was preferred to each other."""

from collections.abc import Mapping

import numpy as np

from tuner.errors import InputError
from tuner.readers.observations.headings import is_usual
from tuner.readers.observations.sifting import Account, is_summary
from tuner.readers.observations.table import Observations, label
from tuner.readers.tables.headers import key
from tuner.readers.tables.rows import Row, number

_ROLES = {"first": "row", "second": "column", "chosen": "row", "count": "count"}
_MOST_LEADING = 4
_WAY = (
    "Each cell is read as the times that its row was preferred to its column. For the reverse, "
    "give --column chosen=column."
)


def listed_matrix(
    table: Observations, given: Mapping[str, str], account: Account
) -> tuple[Observations, Mapping[str, str]]:
    """Give each cell a row, if a column's labels are also headings and the diagonal is empty."""
    header = table.header
    for column, corner in enumerate(header.cells[:_MOST_LEADING]):
        places = {key(label(name)): c for c, name in enumerate(header.cells) if c > column and name}
        names_winner = is_usual("chosen", corner) and key(corner) != "winner"
        if names_winner or not any(key(label(row[column])) in places for row in table.rows[:2]):
            continue
        rows = [row for row in table.rows if not is_summary(row[column])]
        own = [places.get(key(label(row[column])), 0) for row in rows]
        diagonal = {number(row[c]) or 0 for row, c in zip(rows, own, strict=True) if c}
        named = sorted(set(own) - {0})
        if len(named) < 2 or diagonal != {0} or 2 * own.count(0) > len(own):
            continue
        if not all(own):
            stray = rows[own.index(0)]
            raise InputError(f"line {stray.line}: the matrix has no column {stray[column][:40]!r}")
        kept = [
            c for c, h in enumerate(header.cells) if c not in (column, *named) and not is_summary(h)
        ]
        cells = [
            Row(row.line, [*(row[c] for c in kept), header[first], header[second], row[second]])
            for row, first in zip(rows, own, strict=True)
            for second in named
            if second != first
        ]
        headings = Row(header.line, [*(header[c] for c in kept), "row", "column", "count"])
        account.notes += [_WAY] * ("chosen" not in given)
        return Observations(headings, cells, np.arange(len(cells))), {**_ROLES, **given}
    return table, given
