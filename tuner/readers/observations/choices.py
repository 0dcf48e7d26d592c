"""Read a table of choices, in any of the layouts in which researchers save them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats, Integers
from tuner.inference.trials import Trials
from tuner.readers.observations.answers import NO_PREFERENCE, side_named
from tuner.readers.observations.layout import VALUE_ROLES, Layout, Presented
from tuner.readers.observations.long import looks_long, present_long, propose_long
from tuner.readers.observations.responses import Responses
from tuner.readers.observations.sifting import Account
from tuner.readers.observations.table import Observations, grouped
from tuner.readers.observations.wide import find_options, present_wide, propose_wide


class ChoiceTable(Responses):
    PLAIN = ("subject", "trial", "chosen")
    ROLES = (*PLAIN, "option", "condition", "first", "second", "count", "ignored", *VALUE_ROLES)
    UNANSWERED = "trials with no answer"

    @classmethod
    def _unfold(
        cls, table: Observations, layout: Layout, account: Account, like: Self | None
    ) -> tuple[Layout, Presented]:
        # A column for each side, such as ``A_wins`` and ``B_wins``, belongs to that option.
        if sum(bool(side_named(each)) for each in layout.candidates(table, "chosen")) < 2:
            layout = layout.settled(table, "chosen")
        if like and all(map(table.has, like.mapping.option_headings or like.coding.columns)):
            layout = replace(
                layout, options=like.mapping.options, attributes=like.mapping.attributes
            )
        elif "first" in layout.roles or not looks_long(table, layout):
            layout = find_options(table, layout)
        if layout.options:
            layout = propose_wide(table, layout)
            return layout, present_wide(table, layout, account)
        layout = propose_long(table, layout)
        if not like:
            layout.need(table, "chosen")
        return layout, present_long(table, layout, account)

    @cached_property
    def people(self) -> dict[str, Trials]:
        """An outcome is the index of the chosen option, or ``NO_PREFERENCE``."""
        people = {}
        for subject, rows in self._rows.items():
            chosen = (self.presented.answers[rows] == 1) & (rows >= 0)
            outcomes = np.where(chosen.any(axis=1), chosen.argmax(axis=1), NO_PREFERENCE)
            people[subject] = Trials(self.values[rows], np.where(rows < 0, -np.inf, 0), outcomes)
        return people

    @cached_property
    def answered(self) -> dict[str, NDArray[np.bool_]]:
        return {s: np.isfinite(self.presented.answers[r[:, 0]]) for s, r in self._rows.items()}

    def by_row(self, probabilities: Mapping[str, Floats]) -> Floats:
        """Align each person's probabilities (trials, options) with the source's rows."""
        predictions = np.empty(len(self.subjects))
        for subject, rows in self._rows.items():
            predictions[rows[rows >= 0]] = probabilities[subject][rows >= 0]
        return self.aligned(predictions)

    @cached_property
    def _rows(self) -> dict[str, Integers]:
        """Place each person's options (trials, options) among those presented. Padding is −1."""
        _, firsts, sizes = np.unique(self.presented.trials, return_index=True, return_counts=True)
        rows = {}
        for subject, own in grouped(self.subjects[first] for first in firsts).items():
            slots = np.arange(sizes[own].max())
            rows[subject] = np.where(slots < sizes[own, None], firsts[own, None] + slots, -1)
        return rows
