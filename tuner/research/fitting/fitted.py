"""What a fit of choices and a fit of ratings both offer. docs/interface.md explains the keys."""

from abc import ABC, abstractmethod
from copy import deepcopy
from dataclasses import dataclass
from typing import ClassVar, Generic, NotRequired, TypedDict, TypeVar

from tuner.arrays import Floats
from tuner.readers.observations.responses import Responses
from tuner.readers.tables.grid import Source
from tuner.research.fitting.estimates import Estimates, ListenerType, Weight, known

Answers = TypeVar("Answers", bound=Responses)
HeldOut = dict[str, float]


class FitStatistics(TypedDict):
    """These are the summary's entries that depend on the kind of answer."""

    left_out: dict[str, int]
    trials: int
    ties: NotRequired[int]
    mean_rating: NotRequired[float]
    noise_sd: NotRequired[float]
    log_likelihood: float
    converged: bool


class Summary(FitStatistics):
    people: int
    weights: dict[str, Weight]
    types: list[ListenerType]
    unused: list[str]
    notes: list[str]


class Person(TypedDict):
    subject: str
    type: int
    type_probability: float
    weights: dict[str, float | None]


@dataclass(frozen=True, eq=False, repr=False)
class Fitted(ABC, Generic[Answers]):
    """Only ``summary``, ``by_person``, ``predict`` and ``score`` are public."""

    answer: ClassVar[str]
    """This is the word for one answer, and ``effect`` is the word for what a weight adds to."""
    effect: ClassVar[str]

    table: Answers
    estimates: Estimates
    statistics: FitStatistics

    def summary(self) -> Summary:
        """Returns the weights, how well the model fitted, and what was read, ready for JSON."""
        return {
            "people": len(self.estimates.people),
            **deepcopy(self.statistics),
            "weights": self.estimates.weights,
            "types": self.estimates.types,
            "unused": list(self.table.unused),
            "notes": [*self.estimates.notes(), *self.table.account.notes],
        }

    def by_person(self) -> list[Person]:
        """Returns each person's likeliest type, counted from 1, and their mean weights."""
        found = self.estimates
        return [
            {
                "subject": name,
                "type": int(chances.argmax()) + 1,
                "type_probability": float(chances.max()),
                "weights": dict(zip(found.features, map(known, weights), strict=True)),
            }
            for name, chances, weights in zip(
                found.people, found.memberships, found.personal_weights, strict=True
            )
        ]

    def predict(self, new: Source) -> Floats:
        """Returns a prediction for each row of a path or a data frame, or NaN if it has none.

        A subject who was fitted gets their own, and anyone else gets the population's.
        """
        return self.predictions(self.table.read_alike(new))

    def score(self, new: Source) -> HeldOut | None:
        """Scores the predictions against the answers in ``new``, if it holds any."""
        return self.held_out(self.table.read_alike(new))

    @abstractmethod
    def predictions(self, asked: Answers) -> Floats:
        """Returns what ``predict`` does, for a table that has been read."""

    @abstractmethod
    def held_out(self, asked: Answers) -> HeldOut | None:
        """Scores the predictions against the table's answers, if it holds any."""
