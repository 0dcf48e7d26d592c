"""``Learner`` is the public way to find one patient's preferred setting."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from tuner.devices.device import Device, Setting
from tuner.errors import InputError, first_fault
from tuner.inference import criteria
from tuner.learning.answers import Answer, AnsweredPair, Strength
from tuner.learning.estimate import Estimate
from tuner.learning.model import Model
from tuner.learning.population.prior import Population
from tuner.learning.settings.search import SettingsSearch
from tuner.learning.strategy import DEFAULT_CRITERION

MODEL_VERSION = 2
"""Raise this whenever the same seed and answers would give another estimate or another pair."""

CRITERIA = tuple(criteria.CRITERIA)

_ROWS = TypeAdapter(list[dict[str, Any]])
_OPTIONS = TypeAdapter(tuple[dict[str, FiniteFloat], dict[str, FiniteFloat]])


@dataclass(frozen=True)
class Question:
    """A question is a trial to put to the patient."""

    options: tuple[Setting, ...]
    """These are the settings to compare, in the order in which to play them."""


class Learner:
    """A learner finds which setting of a device one patient prefers, from pairs that it chooses.

    ``population`` is what earlier patients have taught; without one, a simulated starter is made
    from the device's file. ``criterion`` names the rule that picks each pair. The same seed and
    answers always give the same trials and estimates.
    """

    def __init__(
        self,
        device: Device,
        population: Population | None = None,
        criterion: str = DEFAULT_CRITERION,
        seed: int = 0,
    ) -> None:
        if not isinstance(device, Device):
            raise TypeError(f"device must come from load_device, but is {device!r}")
        if not isinstance(population, Population | None):
            raise TypeError(f"population must be a Population or None, but is {population!r}")
        if not _is_integer(seed) or seed < 0:
            raise InputError(f"seed must be a whole number from 0 up, but is {seed!r}")
        model = Model(population) if population else None
        self._search = SettingsSearch(device, model, criterion, int(seed))
        self._answers: list[AnsweredPair] = []
        self._state = self._search.after([])

    def ask(self) -> Question:
        """Give the trial to present next. It stays the same until an answer is told."""
        return Question(tuple(map(dict, self._state.next_options)))

    def tell(self, trial: Question, choice: int | None, strength: str | None = None) -> None:
        """Learn the answer to the trial now asked: an option's index, or None for no preference.

        ``strength`` is "slight" or "strong". Without it the choice is plain, which is neither.
        """
        if not isinstance(trial, Question):
            raise TypeError(f"trial must come from ask, but is {trial!r}")
        if trial != self.ask():
            raise InputError(
                "this is not the trial now asked: it was changed, or is already answered. "
                "Call ask again"
            )
        if choice is not None and not (_is_integer(choice) and 0 <= choice < len(trial.options)):
            raise InputError(f"choice must be 0, 1 or None for no preference, but is {choice!r}")
        if strength not in (None, *Strength) or (strength and choice is None):
            raise InputError(
                "strength must be 'slight', 'strong' or None, and None where there is no "
                f"preference, but is {strength!r}"
            )
        said = Answer(preferred=None if choice is None else int(choice), strength=strength)
        answer = AnsweredPair(self._state.next_options, said)
        self._state = self._search.after([*self._answers, answer])
        self._answers.append(answer)

    def estimate(self) -> Estimate:
        """Give the best setting so far, with a 90% credible interval for each control."""
        return self._state.estimate.model_copy(deep=True)

    @property
    def settled(self) -> bool:
        """Say whether another answer is no longer worth its time. It takes four at least."""
        return self._state.settled

    @property
    def answers(self) -> list[dict[str, Any]]:
        """List each trial's options and the choice made, in order, ready for ``json.dump``."""
        return [
            {"options": [dict(option) for option in options], "choice": answer.preferred}
            | ({"strength": answer.strength.value} if answer.strength else {})
            for options, answer in self._answers
        ]


def read_answers(device: Device, listed: Iterable[Any]) -> list[AnsweredPair]:
    """Check one person's ``Learner.answers``, which may have been through JSON."""
    try:
        rows = _ROWS.validate_python(listed)
        answers = [
            AnsweredPair(
                _OPTIONS.validate_python(row["options"]),
                Answer(preferred=row["choice"], strength=row.get("strength")),
            )
            for row in rows
        ]
    except KeyError as error:
        raise InputError(f"is not one person's Learner.answers: {error} is missing") from error
    except ValidationError as error:
        fault = first_fault(error).replace("preferred", "choice")
        raise InputError(f"is not one person's Learner.answers: {fault}") from error
    for each in answers:
        for option in each.options:
            device.vector(option)
    return answers


def _is_integer(value: object) -> bool:
    """Say whether this is an integer. ``True`` is not, since it could mean "the first one"."""
    return isinstance(value, Integral) and not isinstance(value, bool)
