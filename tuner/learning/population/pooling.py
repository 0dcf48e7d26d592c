"""This module learns a device's population from earlier patients' answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from tuner.blas import one_blas_thread
from tuner.devices.device import Device
from tuner.errors import InputError, naming
from tuner.inference.hierarchy.choice_em import ChoiceEM, ChoiceFit, EStep
from tuner.inference.hierarchy.hyperpriors import PseudoPeople
from tuner.inference.hierarchy.listener_types import MOST_TYPES
from tuner.inference.mixture import Mixture
from tuner.learning.learner import read_answers, read_traits
from tuner.learning.model import Model
from tuner.learning.population.listener_types import first_guess, trends
from tuner.learning.population.prior import Population
from tuner.learning.population.prior_listeners import smooth_covariance
from tuner.learning.population.starter import starter_population
from tuner.learning.population.trends import Person, Traits, Trend
from tuner.learning.settings.noise import Believed

_VAGUE_PEOPLE = 5
"""The vague hyperprior counts as this many people.

With fewer, one patient who never contradicts themselves drives the weights ever higher.
"""
_SMOOTH_SDS = (0.7, 1.4, 2.8)
"""The answers choose how large the smooth likes and dislikes are, from these sizes."""
_MEAN_PEOPLE = 6
"""The first guess counts as this many people for the mean utility, so real answers shape that."""
_GUESSED_PEOPLE = 60
_ROUNDS = 4
"""More rounds of EM, or less weight on the guessed covariance, make intervals too narrow."""
_STARTER_PEOPLE = 5
"""The starter keeps the share that it would have if it were this many of the people."""
_STARTER_PEOPLE_EACH = 1 / 3
"""The starter keeps a quarter or more, as the next patient may be like nobody so far."""
_PEOPLE_PER_TYPE = 10
_USUAL_TYPES = 3


TypeCount = int | Literal["auto"]
FitTypes = Callable[[Model, Sequence[Person], TypeCount], tuple[ChoiceFit, Mapping[str, Trend]]]
"""Such a function learns some listener types, and any trends, on a model's features."""


@one_blas_thread()
def fit_population(
    device: Device,
    answers: Iterable[Sequence[object]],
    types: TypeCount | None = None,
    traits: Iterable[Traits] | None = None,
) -> Population:
    """Learn a prior and a committee for ``Learner`` from these people's answers.

    ``answers`` has one entry a person, as ``Learner.answers`` gives it. ``types`` is how many
    listener types to look for: by default one for every ten people, up to three, and with
    ``"auto"`` as many as predict held-out people best. Those that hold nobody are dropped.
    ``traits`` has one entry a person too, from which the population learns how ideals vary.
    """
    if not isinstance(device, Device):
        raise TypeError(f"device must come from load_device, but is {device!r}")
    if types not in (None, "auto", *range(1, MOST_TYPES + 1)):
        raise InputError(f"types must be 1 to {MOST_TYPES} or 'auto', but is {types!r}")
    everyone = list(answers)
    known = [{}] * len(everyone) if traits is None else list(traits)
    if len(known) != len(everyone):
        raise InputError(f"traits has {len(known)} entries, but answers has {len(everyone)}")
    people = []
    for place, (listed, own) in enumerate(zip(everyone, known, strict=True)):
        with naming(f"answers[{place}]"):
            said = read_answers(device, listed)
        with naming(f"traits[{place}]"):
            people += [Person(said, read_traits(own))] * bool(said)
    return pooled(
        partial(fit_from_ideals, device), Model(starter_population(device)), people, types
    )


@one_blas_thread()
def pooled(
    fit_types: FitTypes, model: Model, people: Sequence[Person], types: TypeCount | None = None
) -> Population:
    """Add listener types learned from these people to a starter or an imported population."""
    base = model.population
    if not people:
        return base
    count = types or max(min(len(people) // _PEOPLE_PER_TYPE, _USUAL_TYPES), 1)
    fit, found = fit_types(model, people, count)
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
        trends=found,
        learned_types=len(fit.prior.shares) + base.learned_types,
    )


def fit_from_weights(
    model: Model, people: Sequence[Person], types: TypeCount
) -> tuple[ChoiceFit, Mapping[str, Trend]]:
    """Learn the types by EM on the weights alone, which suits a few given features."""
    trials = [model.trials(each.answers) for each in people]
    return _vague_em(model).fit(trials, None if types == "auto" else int(types)).fit, {}


def fit_from_ideals(
    device: Device, model: Model, people: Sequence[Person], types: TypeCount
) -> tuple[ChoiceFit, Mapping[str, Trend]]:
    """Learn the trends, guess the types from where the ideals then lie, and refine them by EM.

    An imported population's types are relative to its own trends, so those are kept.
    """
    base = model.population
    if not base.trends:
        plain = [model.trials(each.answers) for each in people]
        base = replace(base, trends=trends(device, model, plain, [each.traits for each in people]))
    trials = [
        Believed.of(replace(model, population=base.given(traits)), device, answers).trials
        for answers, traits in people
    ]
    em = _vague_em(model)
    count = em.choose_types(trials) if types == "auto" else int(types)
    guess = first_guess(device, model, trials, count)
    smooth, e_step = smooth_covariance(device, base.basis), EStep(trials, model.approximation)
    guess = max(
        (replace(guess, covariances=guess.covariances + sd**2 * smooth) for sd in _SMOOTH_SDS),
        key=lambda each: e_step(each).log_evidence.sum(),
    )
    guessed = PseudoPeople(
        guess.means, guess.covariances, _GUESSED_PEOPLE * guess.shares, _MEAN_PEOPLE
    )
    return replace(em, hyperprior=guessed).refine(trials, guess, _ROUNDS), base.trends


def _vague_em(model: Model) -> ChoiceEM:
    prior = model.population.prior
    return ChoiceEM(PseudoPeople(prior.mean, prior.covariance, _VAGUE_PEOPLE), model.approximation)
