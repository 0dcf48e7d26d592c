"""This module learns a device's population from earlier patients' answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from tuner.blas import one_blas_thread
from tuner.devices.device import Device
from tuner.errors import InputError, naming
from tuner.inference.hierarchy.choice_em import ChoiceEM, ChoiceFit
from tuner.inference.hierarchy.hyperpriors import PseudoPeople
from tuner.inference.hierarchy.listener_types import MOST_TYPES
from tuner.inference.mixture import Mixture
from tuner.inference.trials import Trials
from tuner.learning.learner import read_answers
from tuner.learning.model import Model
from tuner.learning.population.listener_types import first_guess
from tuner.learning.population.prior import Population
from tuner.learning.population.starter import starter_population

_VAGUE_PEOPLE = 5
"""The vague hyperprior counts as this many people.

With fewer, one patient who never contradicts themselves drives the weights ever higher.
"""
_GUESSED_PEOPLE = 60
_ROUNDS = 4
"""More rounds of EM, or less weight on the first guess, make the intervals too narrow."""
_STARTER_PEOPLE = 5
"""The starter keeps the share that it would have if it were this many of the people."""
_STARTER_PEOPLE_EACH = 1 / 3
"""The starter keeps a quarter or more, as the next patient may be like nobody so far."""
_PEOPLE_PER_TYPE = 10
_USUAL_TYPES = 3


TypeCount = int | Literal["auto"]
FitTypes = Callable[[Model, Sequence[Trials], TypeCount], ChoiceFit]
"""Such a function learns some listener types from people's answers, on a model's features."""


@one_blas_thread()
def fit_population(
    device: Device, answers: Iterable[Sequence[object]], types: TypeCount | None = None
) -> Population:
    """Learn a prior and a committee for ``Learner`` from these people's answers.

    ``answers`` has one entry a person, as ``Learner.answers`` gives it. ``types`` is how many
    listener types to look for: by default one for every ten people, up to three, and with
    ``"auto"`` as many as predict held-out people best. Those that hold nobody are dropped.
    """
    if not isinstance(device, Device):
        raise TypeError(f"device must come from load_device, but is {device!r}")
    if types not in (None, "auto", *range(1, MOST_TYPES + 1)):
        raise InputError(f"types must be 1 to {MOST_TYPES} or 'auto', but is {types!r}")
    starter = Model(starter_population(device))
    people = []
    for place, listed in enumerate(answers):
        with naming(f"answers[{place}]"):
            people.append(starter.trials(read_answers(device, listed)))
    return pooled(partial(fit_from_ideals, device), starter, list(filter(len, people)), types)


@one_blas_thread()
def pooled(
    fit_types: FitTypes, model: Model, people: Sequence[Trials], types: TypeCount | None = None
) -> Population:
    """Add listener types learned from these people to a starter or an imported population."""
    base = model.population
    if not people:
        return base
    count = types or max(min(len(people) // _PEOPLE_PER_TYPE, _USUAL_TYPES), 1)
    fit = fit_types(model, people, count)
    everyone = len(people) + base.people
    learned = [(float(len(people)), fit.prior)]
    if base.learned_types:
        learned.append((base.people, base.prior.select_types(slice(base.learned_types))))
    starter_people = max(_STARTER_PEOPLE, everyone * _STARTER_PEOPLE_EACH)
    return replace(
        base,
        prior=Mixture.joined([*learned, (starter_people, base.broad)]),
        members=fit.posteriors.mean,
        people=everyone,
        learned_types=len(fit.prior.shares) + base.learned_types,
    )


def fit_from_weights(model: Model, people: Sequence[Trials], types: TypeCount) -> ChoiceFit:
    """Learn the types by EM on the weights alone, which suits a few given features."""
    return _vague_em(model).fit(people, None if types == "auto" else int(types)).fit


def fit_from_ideals(
    device: Device, model: Model, people: Sequence[Trials], types: TypeCount
) -> ChoiceFit:
    """Guess the types from where the people's ideal settings lie, and refine them by EM."""
    em = _vague_em(model)
    count = em.choose_types(people) if types == "auto" else int(types)
    guess = first_guess(device, model, people, count)
    guessed = PseudoPeople(guess.means, guess.covariances, _GUESSED_PEOPLE * guess.shares)
    return replace(em, hyperprior=guessed).refine(people, guess, _ROUNDS)


def _vague_em(model: Model) -> ChoiceEM:
    prior = model.population.prior
    return ChoiceEM(PseudoPeople(prior.mean, prior.covariance, _VAGUE_PEOPLE), model.approximation)
