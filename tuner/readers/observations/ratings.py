"""Read a table of ratings, which has a row for each, or a column for each condition."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Self

import numpy as np

from tuner.arrays import Floats, Integers
from tuner.readers.observations.checks import counts, off_scale
from tuner.readers.observations.headings import (
    NAMING,
    is_bookkeeping,
    is_doubtful,
    is_usual,
    matches,
)
from tuner.readers.observations.layout import NO_ANSWER, OWN, Layout, Presented
from tuner.readers.observations.responses import Responses
from tuner.readers.observations.sifting import NOT_TRIALS, Account, from_plugin, is_summary
from tuner.readers.observations.table import Observations, follows, grouped, listing


class RatingTable(Responses):
    PLAIN = ("subject", "rating")
    ROLES = (*PLAIN, "condition", "count", "ignored", "scale")
    UNANSWERED = "missing ratings"

    @classmethod
    def _unfold(
        cls, table: Observations, layout: Layout, account: Account, like: Self | None
    ) -> tuple[Layout, Presented]:
        layout = _propose(table, layout, like.mapping if like else None)
        # The buttons of jsPsych's other screens also give numbers.
        if any(sliders := from_plugin(table, "slider-response")):
            table = account.sift(table, (not each for each in sliders), NOT_TRIALS)
        times = counts(table, layout.roles.get("count"))
        table = table.take(np.repeat(np.arange(len(times)), times))
        columns = [_ratings(table, h) for h in layout.options or [layout.roles.get("rating", "")]]
        ratings = np.column_stack(columns).ravel()
        if layout.options:
            others = filterfalse(is_summary, layout.free(table, "subject"))
            shared = {heading: dict.fromkeys(layout.options, heading) for heading in others}
            table = table.unfolded(layout.options, shared, OWN)
        if scale := layout.scale:
            off = (ratings < min(scale)) | (ratings > max(scale))
        else:
            known = np.concatenate([ratings, like.ratings if like else []])
            off = np.isin(ratings, off_scale(known[np.isfinite(known)]))
        if off.any():
            places = [f"{ratings[i]:g} on line {table.rows[i].line}" for i in np.flatnonzero(off)]
            account.notes.append(
                f"Ratings that lie off the scale are taken as missing: {listing(places)}. "
                "--column scale=LOW,HIGH says what the scale is."
            )
        return layout, Presented(table, np.arange(len(ratings)), np.where(off, np.nan, ratings))

    @property
    def ratings(self) -> Floats:
        return self.presented.answers

    @property
    def people(self) -> list[str]:
        return list(dict.fromkeys(self.subjects))

    def places_among(self, people: Sequence[str]) -> Integers:
        """Return the index of each row's subject among these people, or −1 if they are absent."""
        places = {name: place for place, name in enumerate(people)}
        return np.array([places.get(subject, -1) for subject in self.subjects])


def _propose(table: Observations, layout: Layout, like: Layout | None) -> Layout:
    found = layout.candidates(table, "rating")
    if like and like.options and all(map(table.has, like.options)):
        conditions = like.options
    elif len(found) == 1:
        conditions = table.parts(found[0])
    else:
        conditions = [] if like else _conditions(table, layout)
    if len(conditions) < 2:
        return layout.settled(table, "rating")
    layout = layout.having(rating=",".join(conditions), condition=OWN)
    attributes = {OWN: {heading: heading for heading in conditions}}
    return replace(layout, is_plain=False, options=conditions, attributes=attributes)


def _ratings(table: Observations, heading: str) -> Floats:
    ratings = np.full(len(table.rows), np.nan)
    if heading:
        rated = np.flatnonzero([text.casefold() not in NO_ANSWER for text in table.texts(heading)])
        ratings[rated] = table.take(rated).numbers(heading)
    return ratings


def _conditions(table: Observations, layout: Layout) -> list[str]:
    """Take each column of numbers for a condition's ratings, if nothing else is as likely.

    They must share a scale, and no other column may say what was rated. A column that has the same
    values for everyone was set by design.
    """
    layout.need(table, "subject")
    people = layout.people(table)
    own = grouped(people).values()
    repeated = len(own) < len(people)

    def is_aside(heading: str) -> bool:
        cells = table.cells(heading)
        is_trait = matches("age", heading) or (repeated and follows(cells, people))
        is_counter = is_bookkeeping(heading) or is_doubtful(heading) or is_usual("trial", heading)
        return is_summary(heading) or is_counter or (is_trait and len(set(cells)) > 1)

    free = list(filterfalse(is_aside, layout.free(table)))
    found = [h for h in free if table.is_numeric(h) and not matches(NAMING, h)]
    if len(found) < 2:
        return []
    columns = [_ratings(table, heading) for heading in found]
    far = off_scale(np.concatenate([each[np.isfinite(each)] for each in columns]))
    tops = {np.ceil(np.log10(max(1, *abs(c[np.isfinite(c) & ~np.isin(c, far)])))) for c in columns}
    designed = any(len({np.sort(c[places]).tobytes() for places in own}) == 1 for c in columns)
    labelled = not all(follows(table.cells(h), people) for h in free if h not in found)
    if len(tops) > 1 or designed or labelled or (repeated and len(found) == 2):
        raise table.refusal(
            "has no one column that is plainly the rating",
            f"--column rating=HEADING, or --column rating={','.join(found)[:200]} if each holds a "
            "condition's ratings",
        )
    return found
