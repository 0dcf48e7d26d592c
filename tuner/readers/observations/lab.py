"""Choose the rows of Tuner's own tables that belong in one fit."""

import numpy as np

from tuner.arrays import Floats
from tuner.errors import InputError
from tuner.readers.observations.features import Features
from tuner.readers.observations.headings import is_lab_table
from tuner.readers.observations.layout import Layout
from tuner.readers.observations.sifting import Account
from tuner.readers.observations.table import Observations, grouped, listing
from tuner.readers.tables.headers import key

_NO_GOAL = "none"


def of_goals(table: Observations, layout: Layout, account: Account) -> Observations:
    """Keep the goals that the user named, if any."""
    if "goal" not in layout.roles:
        return table
    goals, names = _goals(table), {key(name.strip()) for name in layout.roles["goal"].split(",")}
    if unknown := names.difference(goals):
        raise InputError(f"has no goal {min(unknown)!r}: choose from {listing(sorted({*goals}))}")
    return account.sift(table, (goal not in names for goal in goals), "rows of other goals")


def of_one_kind(table: Observations, account: Account) -> Observations:
    """Leave out the simulated listeners if there are real ones, and otherwise say what they are."""
    kinds = list(map(str.casefold, table.cells("listener"))) if table.has("listener") else []
    if "real" in kinds:
        simulated = (kind == "simulated" for kind in kinds)
        return account.sift(table, simulated, "rows of simulated listeners")
    if "simulated" in kinds:
        account.is_simulated = True
        account.notes.append("All these listeners are simulated.")
    return table


def check_one_goal(table: Observations, layout: Layout, coding: Features, values: Floats) -> None:
    """Ask before one weight stands for several goals, since each has its own question."""
    is_open = "goal" not in layout.roles and "goal" in map(key, layout.free(table))
    if not (is_open and is_lab_table(table.headings)):
        return
    rows = grouped(_goals(table))
    uses = np.sum([values[places].any(axis=0) for places in rows.values()], axis=0)
    for place in np.flatnonzero(uses > 1):
        raise InputError(
            f"has the goals {listing(list(rows))}, which may want different settings of "
            f"{coding.names[place]}: choose with --column goal={next(iter(rows))}, or pool them "
            "with --column ignored=goal"
        )


def _goals(table: Observations) -> list[str]:
    cells = table.cells("goal")
    names = {cell: key(cell) or _NO_GOAL for cell in set(cells)}
    return [names[cell] for cell in cells]
