"""Choose the rows of Tuner's own tables that belong in one fit."""

from tuner.errors import InputError
from tuner.readers.observations.headings import is_lab_table
from tuner.readers.observations.layout import Layout
from tuner.readers.observations.sifting import Account
from tuner.readers.observations.table import Observations, listing
from tuner.readers.tables.headers import key

_NO_GOAL = "none"


def of_goals(table: Observations, layout: Layout, account: Account) -> Observations:
    """Keep the goals that the user named, or else say which are pooled."""
    if "goal" not in layout.roles:
        is_open = is_lab_table(table.headings) and "goal" in map(key, layout.free(table))
        if is_open and len(pooled := sorted({*_goals(table)})) > 1:
            account.notes.append(
                f"The goals {listing(pooled)} are pooled. --column goal={pooled[0]} keeps one."
            )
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


def _goals(table: Observations) -> list[str]:
    cells = table.cells("goal")
    names = {cell: key(cell) or _NO_GOAL for cell in set(cells)}
    return [names[cell] for cell in cells]
