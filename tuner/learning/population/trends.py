"""Trends say how a population's ideal setting moves with what is known of a listener."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from tuner.arrays import Floats
from tuner.errors import InputError
from tuner.inference.hierarchy.regression import shrunken_slopes
from tuner.learning.answers import AnsweredPair

Traits = Mapping[str, float]
"""These are facts about a listener that are known before any answer, by name."""

MOST_TRAITS = 20
_Number = Annotated[float, Field(ge=-1e12, le=1e12)]
_FEWEST_PEOPLE = 5


class Person(NamedTuple):
    """This is what a population learns from, of one earlier listener."""

    answers: Sequence[AnsweredPair]
    traits: Traits


class Trend(BaseModel, frozen=True, extra="forbid"):
    mean: _Number
    sd: Annotated[_Number, Field(gt=0)]
    """These two describe the trait among the population."""
    slopes: tuple[_Number, ...]
    """Each control's ideal moves this far for each standard deviation of the trait."""
    standard_errors: tuple[_Number, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.slopes) != len(self.standard_errors):
            raise ValueError("a trend needs a standard error for each slope")
        return self

    def offset(self, value: float) -> Floats:
        """Say how far the ideal moves. A trend is not followed far past the people who show it."""
        sds = np.clip((value - self.mean) / self.sd, -2.5, 2.5)
        return np.asarray(sds * np.array(self.slopes))


def offset(trends: Mapping[str, Trend], traits: Traits) -> Floats | float:
    """Say how far this listener's ideal lies from the usual. A trait left out counts as average."""
    if trends and (unknown := traits.keys() - trends.keys()):
        raise InputError(f"the population has no trait {min(unknown)!r}. Use {', '.join(trends)}")
    return sum(trend.offset(traits[name]) for name, trend in trends.items() if name in traits)


def learned_trends(
    ideals: Floats, ideal_sds: Floats, likelihoods: Floats, people: Sequence[Traits]
) -> dict[str, Trend]:
    """Learn the trends from each person's likelihood (people, n) at ``ideals`` (n, controls).

    The ideals are given as distances from where they are expected to lie.
    """
    names = list(dict.fromkeys(name for traits in people for name in traits))
    if not names or len(people) < _FEWEST_PEOPLE:
        return {}
    values = np.array([[traits.get(name, np.nan) for name in names] for traits in people], float)
    means, sds = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    sds[sds <= 1e-9 * np.abs(means)] = 1
    found = shrunken_slopes(ideals / ideal_sds, likelihoods, np.nan_to_num((values - means) / sds))
    return {
        name: Trend(mean=mean, sd=sd, slopes=slopes, standard_errors=errors)
        for name, mean, sd, slopes, errors in zip(
            names,
            means,
            sds,
            found.means * ideal_sds,
            found.standard_errors * ideal_sds,
            strict=True,
        )
    }
