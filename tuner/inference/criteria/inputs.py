"""What a criterion is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tuner.arrays import Floats
from tuner.inference.criteria.vote import Vote, update_members
from tuner.inference.likelihoods import PairModel
from tuner.inference.mixture import Mixture


@dataclass(frozen=True, eq=False)
class CriterionInputs:
    """Everything that a criterion may use about the subject, who is the person being asked."""

    model: PairModel
    prior: Mixture
    posterior: Mixture
    members: Floats
    """The committee has a row of weights for each member: (members, features)."""
    draws: Floats
    """These weights are drawn from the posterior: (draws, features)."""
    optima: Floats
    """Each draw has a best setting, in units that make errors comparable: (draws, dimensions)."""
    shortlist: int | None = None
    """``committee`` picks among this many trials, the ones that ``best_setting`` ranks highest."""
    fixed_vote: Vote | None = None
    """If the candidates never change, the members' vote is computed once and given here."""
    graded: bool = False
    """This says whether the subject's answers to pairs tell the strength of their preference."""
    gap_scales: Floats | None = None
    """Noise shrinks each candidate pair's gap by this factor under each draw: (n, draws)."""
    by_utility: bool = False
    """This says that ``optima`` holds instead the utility of each option that may be the result."""

    def among(self, options: Floats) -> Self:
        """Give the inputs for a search that must end on one of these (options, features).

        Listed options differ in more than their controls, so what counts is how well one is liked.
        """
        utilities = self.draws @ options.T
        contenders = utilities[:, np.unique(utilities.argmax(axis=1))]
        return replace(self, optima=contenders, by_utility=True, shortlist=self.shortlist and 1)

    @cached_property
    def updated_members(self) -> Floats:
        """The members, moved as if each had given the subject's answers: (members, features)."""
        return update_members(self.members, self.prior, self.posterior)


Criterion = Callable[[Floats, CriterionInputs, np.random.Generator], Floats]
"""A criterion takes candidates (n, options, features) and returns their scores (n)."""
