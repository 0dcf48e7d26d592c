"""The mapping of a table of choices or ratings, which says what each of its columns is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from tuner.arrays import Floats, Integers
from tuner.errors import InputError
from tuner.readers.observations.headings import USUAL, is_usual, matches
from tuner.readers.observations.table import MISSING, Attributes, Observations
from tuner.readers.tables.headers import key
from tuner.readers.tables.rows import number

VALUE_ROLES = ("codes", "scale", "goal")
"""These roles name no heading. They say what the answers mean, or which of them to take."""
OWN = "condition"
"""This is the attribute of a heading that is only an option's label, such as ``left``."""
NO_ANSWER = MISSING | {"none", "[]", "timeout", "time-out", "time out", "timed out", "missing"}
NO_ANSWER |= {"no response", "no answer", "unanswered", "skipped"}
_GO_ON = {"space", "return", "enter"}
"""A column that holds only these keys belongs to a screen of instructions."""

Fits = Callable[[str], bool]


@dataclass(frozen=True)
class Layout:
    """This begins as the user's word, and Tuner proposes the rest around it."""

    roles: Mapping[str, str]
    is_plain: bool
    """In Tuner's own layout, every other column of numbers is meant as a feature."""
    options: Sequence[str] = ()
    """These are the labels of the options or conditions that have columns of their own."""
    attributes: Attributes = field(default_factory=dict)
    persons: Mapping[str, str] = field(default_factory=dict)
    """This gives the person that each cell in the subject's column stands for."""

    @property
    def option_headings(self) -> list[str]:
        return [heading for each in self.attributes.values() for heading in each.values()]

    @property
    def scale(self) -> tuple[float, float] | None:
        if "scale" not in self.roles:
            return None
        match [number(end.strip()) for end in self.roles["scale"].split(",")]:
            case [float(first), float(last)] if first != last:
                return first, last
        raise InputError("--column scale needs the numbers at its two ends, as in scale=1,7")

    def free(self, table: Observations, *but_for: str) -> list[str]:
        """List the headings that play no role, other than perhaps these."""
        names = [name for role, name in self.roles.items() if role not in VALUE_ROLES + but_for]
        taken = {key(part) for name in names + self.option_headings for part in table.parts(name)}
        return [heading for heading in table.headings if key(heading) not in taken]

    def unused(self, table: Observations, features: Iterable[str]) -> list[str]:
        used = {key(name) for name in (*features, "trial", "option", "item", "prediction")}
        idle = [
            heading
            for attribute, each in self.attributes.items()
            if key(attribute) not in used and not is_usual("available", attribute)
            for heading in each.values()
        ]
        return [h for h in self.free(table) + idle if key(h) not in used]

    def candidates(self, table: Observations, role: str, fits: Fits = bool) -> list[str]:
        """Return the headings that are likeliest to play a role, among those that it ``fits``."""
        if role in self.roles:
            return [self.roles[role]]
        # The subject is also the trial if each person chose once, and an option may be a condition.
        free = self.free(table, "subject", "option")
        tiers = ([h for h in free if matches(pattern, h) and fits(h)] for pattern in USUAL[role])
        # Columns that hold the same cells are no choice: PsychoPy saves an answer twice.
        found = {tuple(table.cells(each)): each for each in reversed(next(filter(None, tiers), []))}
        telling = {c: h for c, h in found.items() if set(map(str.casefold, c)) - NO_ANSWER - _GO_ON}
        return sorted((telling or found).values(), key=free.index)

    def find(self, table: Observations, role: str, fits: Fits = bool) -> str | None:
        found = self.candidates(table, role, fits)
        if len(found) > 1:
            cause = f"{' or '.join(found)} could be the {role} column"
            raise table.refusal(cause, f"--column {role}=HEADING")
        return next(iter(found), None)

    def settled(self, table: Observations, role: str, fits: Fits = bool) -> Self:
        """Add the role, if the table has a column for it."""
        heading = self.find(table, role, fits)
        return self.having(**{role: heading}) if heading else self

    def having(self, **roles: str) -> Self:
        return replace(self, roles={**self.roles, **roles})

    def need(self, table: Observations, role: str) -> str:
        if role not in self.roles:
            raise table.refusal(f"has no {role} column", f"--column {role}=HEADING")
        return self.roles[role]

    def people(self, table: Observations) -> list[str]:
        """Name the person in each row. A table that names none is one pooled listener's."""
        if "subject" not in self.roles:
            return ["everyone"] * len(table.rows)
        return [self.persons[cell] for cell in table.cells(self.roles["subject"])]


class Presented(NamedTuple):
    """Every layout comes down to this: a row for each option offered, or for each item rated."""

    table: Observations
    trials: Integers
    """The rows of one trial are together, and share a number. Each rating is a trial."""
    answers: Floats
    """This is the rating, or 1 for a chosen option and 0 for another. No answer is NaN."""

    def take(self, rows: Integers) -> "Presented":
        return Presented(self.table.take(rows), self.trials[rows], self.answers[rows])
