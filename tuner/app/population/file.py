"""A population is exported and cached in this form, which leaves out its members."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from tuner.app.kinds import kind_of
from tuner.arrays import Floats
from tuner.errors import InputError, first_fault
from tuner.inference.mixture import Mixture
from tuner.learning.features import ListedBasis, SurfaceBasis
from tuner.learning.population.prior import Population
from tuner.learning.population.topic import Topic
from tuner.learning.population.trends import MOST_TRAITS, Trend
from tuner.storage import strict

MOST_MB = 20
MOST_TYPES = 40
_Number = Annotated[float, Field(ge=-1e6, le=1e6)]
_Matrix = list[list[_Number]]


class _Surfaces(BaseModel, extra="forbid"):
    ideals: _Matrix
    jnds_per_unit: list[_Matrix]
    indifference: list[Annotated[float, Field(ge=0, le=1)]]
    loadings: _Matrix


_BASIS: TypeAdapter[_Surfaces | _Matrix] = TypeAdapter(_Surfaces | _Matrix)


class PopulationFile(BaseModel, extra="forbid"):
    format: Literal[1, 2, 3]
    """Format 2 allows a device of that format, and format 3 adds the trends too."""
    topic: Topic
    people: Annotated[int, Field(ge=1, le=10**6)]
    learned_types: Annotated[int, Field(ge=1)]
    shares: Annotated[list[Annotated[float, Field(gt=0, le=1)]], Field(max_length=MOST_TYPES)]
    means: _Matrix
    covariances: list[_Matrix]
    basis: _Surfaces | _Matrix
    """The weights refer to these features, which come from simulated listeners or a set's table."""
    trends: Annotated[dict[str, Trend], Field(max_length=MOST_TRAITS)] = {}

    @classmethod
    def of(cls, topic: Topic, population: Population) -> "PopulationFile":
        prior, basis = population.prior, population.basis
        assert isinstance(basis, SurfaceBasis | ListedBasis)
        return cls.model_construct(
            format=3,
            topic=topic,
            people=population.people,
            learned_types=population.learned_types,
            shares=prior.shares.tolist(),
            means=prior.means.tolist(),
            covariances=prior.covariances.tolist(),
            basis=_BASIS.validate_python(basis.as_lists()),
            trends=dict(population.trends),
        )

    @classmethod
    def read(cls, content: bytes | str) -> Self:
        try:
            return strict.read_model(cls, content)
        except ValidationError as error:
            raise InputError(
                f"is not a population, or is from a newer Tuner ({first_fault(error)})"
            ) from error

    def population(self, members: Floats | None = None) -> Population:
        means = np.array(self.means)
        basis = kind_of(self.topic.subject).stored_basis(self.basis)
        return Population(
            self.topic.subject,
            basis,
            Mixture(np.array(self.shares), means, np.array(self.covariances)),
            np.reshape([] if members is None else members, (-1, means.shape[-1])),
            self.people,
            self.learned_types,
            self.trends,
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        """Check the file by using it, so that a damaged one fails here and not in a session."""
        try:
            population = self.population()
            prior, types = population.prior, len(self.shares)
            kind_of(self.topic.subject).profiles(self.topic.subject, population, prior.means)
            usable = prior.factors.shape == (types, *prior.means.shape[1:] * 2)
        except (ValueError, IndexError, KeyError, TypeError):
            usable = False
        usable &= all(len(e.slopes) == self.topic.subject.size for e in self.trends.values())
        if not (usable and self.learned_types < types == len(self.means)):
            raise ValueError("its numbers do not fit together")
        if not np.isclose(sum(self.shares), 1):
            raise ValueError("its shares do not add up to 1")
        return self
