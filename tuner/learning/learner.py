"""``Learner`` is the public way to find one patient's preferred setting."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from typing import Annotated, Any

import numpy as np
from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError

from tuner.arrays import Floats
from tuner.devices.device import Device, Setting
from tuner.devices.options import Value
from tuner.errors import InputError, first_fault, naming
from tuner.inference import criteria
from tuner.learning.answers import Answer, AnsweredPair, Strength
from tuner.learning.estimate import Estimate
from tuner.learning.model import Model
from tuner.learning.population.prior import Population
from tuner.learning.population.trends import MOST_TRAITS, Traits
from tuner.learning.settings.search import SettingsSearch
from tuner.learning.strategy import DEFAULT_CRITERION

MODEL_VERSION = 3
"""Raise this whenever the same seed and answers would give another estimate or another pair."""

CRITERIA = tuple(criteria.CRITERIA)

_MOST_CANDIDATES = 1000
_SETTINGS = TypeAdapter(list[dict[str, FiniteFloat | str]])
_TRAITS = TypeAdapter(dict[str, Annotated[float, Field(ge=-1e9, le=1e9)]])
_ROWS = TypeAdapter(list[dict[str, Any]])
_OPTIONS = TypeAdapter(tuple[dict[str, FiniteFloat | str], dict[str, FiniteFloat | str]])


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

    With ``candidates``, the pairs and the estimate come from that list of settings alone.
    ``answers`` are earlier ones to begin with, and ``traits`` are facts about this listener that
    the population may have learned to go by.
    """

    def __init__(
        self,
        device: Device,
        population: Population | None = None,
        criterion: str = DEFAULT_CRITERION,
        seed: int = 0,
        candidates: Iterable[Mapping[str, Value]] | None = None,
        answers: Iterable[Any] | None = None,
        traits: Traits | None = None,
    ) -> None:
        if not isinstance(device, Device):
            raise TypeError(f"device must come from load_device, but is {device!r}")
        if not isinstance(population, Population | None):
            raise TypeError(f"population must be a Population or None, but is {population!r}")
        if not _is_integer(seed) or seed < 0:
            raise InputError(f"seed must be a whole number from 0 up, but is {seed!r}")
        with naming("traits"):
            traits = read_traits({} if traits is None else traits)
            model = Model(population.given(traits)) if population else None
        with naming("candidates"):
            listed = None if candidates is None else _read_candidates(device, candidates)
        with naming("answers"):
            self._answers = [] if answers is None else read_answers(device, answers)
        self._search = SettingsSearch(device, model, criterion, int(seed), listed=listed)
        self._state = self._search.after(self._answers)

    def ask(self) -> Question:
        """Give the trial to present next. It stays the same until an answer is told."""
        return Question(tuple(map(dict, self._state.next_options)))

    def tell(
        self,
        trial: Question | Sequence[Mapping[str, Value]],
        choice: int | None,
        strength: str | None = None,
    ) -> None:
        """Learn an answer: an option's index, or None for no preference.

        ``trial`` is the one now asked, or any two settings. ``strength`` is "slight" or "strong".
        Without it the choice is plain, which is neither.
        """
        if not isinstance(trial, Question | tuple | list):
            raise TypeError(f"trial must come from ask, or be two settings, but is {trial!r}")
        if isinstance(trial, Question) and trial != self.ask():
            raise InputError(
                "this is not the trial now asked: it was changed, or is already answered. "
                "Call ask again"
            )
        with naming("trial"):
            given = trial.options if isinstance(trial, Question) else trial
            options = tuple(_read_settings(self._search.device, given))
            if len(options) != 2:
                raise InputError(f"needs two settings, but has {len(options)}")
        if choice is not None and not (_is_integer(choice) and 0 <= choice < len(options)):
            raise InputError(f"choice must be 0, 1 or None for no preference, but is {choice!r}")
        if strength not in (None, *Strength) or (strength and choice is None):
            raise InputError(
                "strength must be 'slight', 'strong' or None, and None where there is no "
                f"preference, but is {strength!r}"
            )
        said = Answer(preferred=None if choice is None else int(choice), strength=strength)
        answer = AnsweredPair(options, said)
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


def read_traits(traits: object) -> Traits:
    try:
        checked = _TRAITS.validate_python(traits)
    except ValidationError as error:
        raise InputError(f"must map names to numbers ({first_fault(error)})") from error
    if len(checked) > MOST_TRAITS:
        raise InputError(f"may be {MOST_TRAITS} at most, but there are {len(checked)}")
    return checked


def _read_settings(device: Device, settings: object) -> list[Setting]:
    try:
        checked = _SETTINGS.validate_python(settings)
    except ValidationError as error:
        raise InputError(f"must be a list of settings ({first_fault(error)})") from error
    for setting, control in product(checked, device.controls):
        device.vector(setting)
        control.value(setting[control.name])
    return checked


def _read_candidates(device: Device, candidates: object) -> Floats:
    vectors = dict.fromkeys(tuple(device.vector(e)) for e in _read_settings(device, candidates))
    if not 2 <= len(vectors) <= _MOST_CANDIDATES:
        raise InputError(f"needs 2 to {_MOST_CANDIDATES} different settings: it has {len(vectors)}")
    return np.array(list(vectors))


def _is_integer(value: object) -> bool:
    """Say whether this is an integer. ``True`` is not, since it could mean "the first one"."""
    return isinstance(value, Integral) and not isinstance(value, bool)
