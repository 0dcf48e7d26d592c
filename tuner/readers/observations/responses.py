"""Read choices or ratings in one pass: the grid, a proposed layout, and then checked values."""

import gc
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np

from tuner.arrays import Floats
from tuner.errors import InputError, naming
from tuner.readers.observations.checks import check_unmerged
from tuner.readers.observations.features import Features, default_features
from tuner.readers.observations.headings import is_lab_table, is_usual
from tuner.readers.observations.lab import of_goals, of_one_kind
from tuner.readers.observations.layout import VALUE_ROLES, Layout, Presented
from tuner.readers.observations.matrix import listed_matrix
from tuner.readers.observations.sifting import NOT_TRIALS, Account, subheadings, totals
from tuner.readers.observations.table import Observations, folded, in_words, label, listing
from tuner.readers.tables.grid import Source
from tuner.readers.tables.headers import key
from tuner.readers.tables.rows import number
from tuner.readers.tables.writing import unmarked

_WORDS = {"subject": "person", "trial": "trial", "option": "option", "chosen": "choice"}
_WORDS |= {"rating": "rating", "count": "count"}
_SURE = 10_000
"""A heading that plays a role counts for more than any number of others."""


def name_of(source: Source) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "The data frame"


@dataclass(frozen=True, eq=False)
class Responses(ABC):
    """This is what a table of choices and one of ratings have in common."""

    ROLES: ClassVar[tuple[str, ...]]
    PLAIN: ClassVar[tuple[str, ...]]
    """These are the headings of Tuner's own layout. The last is the answer's."""
    UNANSWERED: ClassVar[str]

    source: Observations
    given: Mapping[str, str]
    mapping: Layout
    coding: Features
    presented: Presented
    """A table to predict keeps the trials that have no answer."""
    values: Floats
    """These are the features of what was presented: (rows, features)."""
    unused: list[str]
    account: Account

    @classmethod
    def read(
        cls,
        source: Source,
        features: Sequence[str] | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> Self:
        """Read the answers. ``columns`` gives the heading for any role that is not recognised."""
        given = {key(role): heading for role, heading in (columns or {}).items()}
        with _reading(source):
            if unknown := [role for role in given if role not in cls.ROLES]:
                roles = listing(cls.ROLES)
                raise InputError(f"--column has no role {unknown[0]!r}: choose from {roles}")
            return cls._read(source, given, features, None)

    def read_alike(self, source: Source) -> Self:
        """Read a table to predict. It has the same features, and needs no answers."""
        subject = {role: name for role, name in self.mapping.roles.items() if role == "subject"}
        with _reading(source):
            return self._read(source, {**self.given, **subject}, None, self)

    @classmethod
    def _read(
        cls,
        source: Source,
        given: Mapping[str, str],
        named: Sequence[str] | None,
        like: Self | None,
    ) -> Self:
        account, answer = Account(), cls.PLAIN[-1]
        whole, roles = Observations.likeliest(source, partial(_score, cls.PLAIN, given)), given
        if answer == "chosen":
            whole, roles = listed_matrix(whole, given, account)
        layout = Layout(_among(whole, roles, strict=not like), all(map(whole.has, cls.PLAIN)))
        table = account.sift(whole, subheadings(whole), "rows of headings")
        if not like or table.has("goal"):
            table = of_goals(table, layout, account)
        table = of_one_kind(table, account)
        layout = _with_people(table, layout, like.subjects if like else [], account)
        if not is_lab_table(table.headings):
            table = account.sift(table, totals(table, layout.people(table)), "total rows")
        layout, presented = cls._unfold(table, layout, account, like)

        kept = presented.take(np.flatnonzero(np.isfinite(presented.answers)))
        if like:
            coding = like.coding
        elif not kept.table.rows:
            raise InputError(f"has no answers in the column {layout.need(table, answer)}")
        elif named:
            coding = Features.named(kept.table, named, layout.roles.get("condition"))
        else:
            coding = default_features(kept, layout, account)
        presented = _without_screens(presented, coding, account)
        kept = presented if like else kept
        if not kept.table.rows:
            raise InputError("has no rows with features")
        account.left_out += {cls.UNANSWERED: len(set(presented.trials) - set(kept.trials))}
        unused = layout.unused(table, coding.columns)
        is_pooled = "subject" not in given if like else "count" in layout.roles and not unused
        if "subject" in layout.roles or not is_pooled:
            kept.table.labels(subject := layout.need(table, "subject"))
            check_unmerged(table, unused, "subject", subject, layout.people(table))
        values = coding.values(kept.table)
        return cls(whole, given, layout, coding, kept, values, unused, account)

    @classmethod
    @abstractmethod
    def _unfold(
        cls, table: Observations, layout: Layout, account: Account, like: Self | None
    ) -> tuple[Layout, Presented]:
        """Propose the other roles, and read by them. A table stays ``like`` another if it can."""

    @property
    def layout(self) -> str:
        """Say how the table was read."""
        roles, headings = self.mapping.roles, self.mapping.option_headings
        parts = [f"the {word} in {roles[role]}" for role, word in _WORDS.items() if role in roles]
        if headings:
            return f"Each row compares {listing(headings)}; it has {in_words(parts)}."
        row = "a rating" if "rating" in roles else "an option"
        return f"Each row is {row}, with {in_words(parts)}{self.coding.sentence}"

    @cached_property
    def subjects(self) -> list[str]:
        """Name the person in each row that was presented."""
        return self.mapping.people(self.presented.table)

    @property
    def features(self) -> list[str]:
        return self.coding.names

    @property
    def left_out(self) -> dict[str, int]:
        return dict(self.account.left_out)

    def aligned(self, predictions: Floats) -> Floats:
        """Align a prediction for each row that was presented with the source's rows.

        The result is (rows, options) if options have columns of their own, and otherwise (rows,).
        What was left out is NaN.
        """
        rows, options = len(self.source.rows), len(self.mapping.options)
        aligned = np.full((rows, options) if options else rows, np.nan)
        aligned.flat[self.presented.table.places] = predictions
        return aligned

    def with_predictions(self, aligned: Floats) -> bytes:
        """Write the source as CSV, with predictions that are aligned with its rows."""
        added = {f"prediction_{o}": aligned[:, i] for i, o in enumerate(self.mapping.options)}
        if len(added) == 2 and "chosen" in self.ROLES:
            added["prediction"] = aligned[:, 0]
        return self.source.with_columns(added or {"prediction": aligned})


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    """Name the source in any refusal. Rows hold no cycles, so the search for them is paused."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        with naming(name_of(source)):
            yield
    finally:
        if collecting:
            gc.enable()


def _score(roles: Sequence[str], given: Mapping[str, str], cells: list[str]) -> int:
    """Score a row as the header. Failing any role, it is the first that fills the table's width."""
    found = sum(
        any(is_usual(role, c) or key(c) == key(given.get(role, role)) for c in cells)
        for role in roles
    )
    if found > any(number(cell) is not None for cell in cells):
        return found * _SURE
    return 1 + sum(map(bool, cells[1:]))


def _among(table: Observations, given: Mapping[str, str], *, strict: bool) -> dict[str, str]:
    """Check the user's headings. Unless ``strict``, one that the table lacks is passed over."""
    spellings, roles = {key(heading): heading for heading in table.headings}, {}
    for role, heading in given.items():
        if role in (*VALUE_ROLES, "condition") or table.has(heading):
            roles[role] = spellings.get(key(heading), heading)
        elif strict:
            cause = f"has no column {heading!r} for the {role}"
            raise table.refusal(cause, f"--column {role}=HEADING")
    return roles


def _with_people(table: Observations, layout: Layout, known: list[str], account: Account) -> Layout:
    """Find the people. Letter case does not tell two apart, except in Tuner's own codes."""

    def may_be_people(heading: str) -> bool:
        """An ``id`` may number the rows, and only webMUSHRA's ``name`` is sure to be a person's."""
        if key(heading) == "id":
            return len(set(table.cells(heading))) < max(len(table.rows), 2)
        return key(heading) != "name" or table.has("session_test_id")

    layout = layout.settled(table, "subject", may_be_people)
    cells = dict.fromkeys(table.cells(layout.roles["subject"]) if "subject" in layout.roles else ())
    if is_lab_table(table.headings):
        return replace(layout, persons={cell: unmarked(cell) for cell in cells})
    spellings = {folded(key(name)): name for name in known}
    persons = {cell: spellings.setdefault(folded(key(label(cell))), label(cell)) for cell in cells}
    if joined := [f"{c} is {person}" for c, person in persons.items() if label(c) != person]:
        account.notes.append(f"A code may be typed in several ways: {listing(joined)}.")
    return replace(layout, persons=persons)


def _without_screens(presented: Presented, coding: Features, account: Account) -> Presented:
    """Leave out what has neither an answer nor any feature, such as a screen of instructions."""
    blank = np.isnan(presented.answers)
    blank[blank] = presented.table.take(np.flatnonzero(blank)).blank_in(coding.columns)
    real = np.isin(presented.trials, presented.trials[~blank])
    account.left_out += {NOT_TRIALS: int(np.sum(~real))}
    return presented.take(np.flatnonzero(real))
