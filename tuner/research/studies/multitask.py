"""Compares separate, pooled and mixture regression of ratings by their held-out error."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tuner.arrays import Floats, Integers
from tuner.blas import one_blas_thread
from tuner.errors import InputError
from tuner.research.ratings.model import RatingModel, Ratings, fit_each_method
from tuner.research.studies.findings import Findings, mean_and_error, standard_error
from tuner.simulation.parallel import in_parallel

_CENTRE_LENGTH = 2.0
_SCATTER_LENGTH = 0.3
_OFFSET_SD = 1.0
_NOISE_SDS = (0.5, 1.5)


@dataclass(frozen=True, eq=False)
class SimulatedRaters:
    weights: Floats
    """Each rater has a row of true weights: (people, features)."""
    offsets: Floats
    noise_sds: Floats

    @classmethod
    def draw(cls, features: int, people: int, clusters: int, rng: np.random.Generator) -> Self:
        """Draws the raters. With two clusters, they alternate between opposite centres."""
        centre = rng.standard_normal(features)
        centre *= _CENTRE_LENGTH / np.linalg.norm(centre)
        signs = np.where(np.arange(people) % clusters, -1, 1)
        scatter = rng.normal(0, _SCATTER_LENGTH / np.sqrt(features), (people, features))
        offsets, noise_sds = rng.normal(0, _OFFSET_SD, people), rng.uniform(*_NOISE_SDS, people)
        return cls(signs[:, None] * centre + scatter, offsets, noise_sds)

    def rate(self, count: int, rng: np.random.Generator) -> Ratings:
        """Returns ``count`` ratings from each rater, each of a new random item."""
        person = np.repeat(np.arange(len(self.weights)), count)
        features = rng.standard_normal(self.weights[person].shape)
        expected = self.offsets[person] + (features * self.weights[person]).sum(axis=1)
        return Ratings(features, rng.normal(expected, self.noise_sds[person]), person)


class Design(NamedTuple):
    features: int
    people: int
    clusters: int
    sizes: tuple[int, ...]
    """The study is repeated with each person giving each of these numbers of ratings."""


DESIGNS = (
    *(Design(1, 5, clusters, (2, 3, 6, 9, 20)) for clusters in (1, 2)),
    *(Design(50, 25, clusters, (5, 10, 20, 40, 80)) for clusters in (1, 2)),
    Design(5, 100, 2, (2, 3, 5, 10, 20)),
)
"""The first four designs have few people. The last has enough to learn their types well."""
_TYPES = (1, 2, 5, 10)
_METHODS = ("Separate", "Pooled (K = 1)", *(f"K = {types}" for types in _TYPES[1:]))
_COLUMNS = ("Ratings each", *_METHODS, *(f"Pooled less {name}" for name in _METHODS[2:]))
_SEEDS = 3
_TEST_RATINGS = 200
_FOLDS = 10
_FILE_SIZES = (1, 2, 3, 5, 10, 20, 40)


def run(rated: Ratings | None, source: str, seed: int) -> Findings:
    """Runs the study on these ratings, or on simulated ones if ``rated`` is ``None``."""
    return on_simulated(DESIGNS, seed) if rated is None else _on_file(rated, source, seed)


def on_simulated(designs: Sequence[Design], seed: int) -> Findings:
    runs = list(product(designs, range(seed, seed + _SEEDS)))
    outcomes = in_parallel(_simulate, runs, "Multi-task regression")
    figure = Figure(figsize=(4 * len(designs), 3.6), layout="constrained")
    rows = []
    for index, design in enumerate(designs):
        errors = np.array(outcomes[index * _SEEDS : (index + 1) * _SEEDS])
        rows += [[*design[:3], *row] for row in _rows(design.sizes, errors)]
        axes = figure.add_subplot(1, len(designs), index + 1)
        _plot(axes, design.sizes, errors)
        axes.set_title(f"D = {design.features}, T = {design.people}, clusters: {design.clusters}")
    return Findings(
        f"Simulated raters. Errors are mean squared, held out, and averaged over {_SEEDS} seeds.",
        ("D", "T", "Clusters", *_COLUMNS),
        rows,
        {"multitask": figure, "multitask-lines": _lines(seed)},
    )


def _simulate(run: tuple[Design, int]) -> Floats:
    """Returns the mean squared test error for one design and seed: (sizes, methods)."""
    design, seed = run
    rng = np.random.default_rng(seed)
    raters = SimulatedRaters.draw(design.features, design.people, design.clusters, rng)
    test = raters.rate(_TEST_RATINGS, rng)
    with one_blas_thread():
        fits = (fit_each_method(raters.rate(size, rng), _TYPES, seed) for size in design.sizes)
        return np.array([[_errors(model, test).mean() for model in models] for models in fits])


def _on_file(rated: Ratings, source: str, seed: int) -> Findings:
    counts = np.bincount(rated.person)
    scored = np.random.default_rng(seed).permutation(np.flatnonzero(counts > 1))
    if len(scored) < 2:
        raise InputError(f"{source}: this study needs two people with two or more ratings each")
    sizes = [size for size in _FILE_SIZES if size <= np.median(counts[scored] // 2)]
    folds = np.array_split(scored, min(_FOLDS, len(scored)))
    measure = partial(_held_out, rated=rated, sizes=sizes, seed=seed)
    errors = np.concatenate(in_parallel(measure, folds, "Multi-task regression"))
    figure = Figure(figsize=(6, 4), layout="constrained")
    _plot(figure.add_subplot(), sizes, errors)
    return Findings(
        f"{source}: mean squared test error of {len(scored)} held-out people.",
        _COLUMNS,
        _rows(sizes, errors),
        {"multitask": figure},
    )


def _held_out(people: Integers, rated: Ratings, sizes: Sequence[int], seed: int) -> Floats:
    """Returns these people's errors under a prior fitted to the others: (people, sizes, methods).

    Half of a person's ratings are scored, and up to ``size`` of the rest are learned from.
    """
    rng = np.random.default_rng([seed, *people])
    errors = np.zeros((len(people), len(sizes), len(_METHODS)))
    with one_blas_thread():
        others = rated[np.flatnonzero(~np.isin(rated.person, people))]
        models = fit_each_method(others, _TYPES, seed)
        for _ in range(_SEEDS):
            rows = [rng.permutation(np.flatnonzero(rated.person == who)) for who in people]
            test = rated[np.concatenate([own[len(own) // 2 :] for own in rows])]
            for at, size in enumerate(sizes):
                heard = rated[np.concatenate([own[: min(size, len(own) // 2)] for own in rows])]
                errors[:, at] += np.transpose(
                    [_errors(m.for_newcomers(heard), test) for m in models]
                )
    return errors / _SEEDS


def _errors(model: RatingModel, test: Ratings) -> Floats:
    """Returns each person's mean squared error on the test ratings."""
    squares = (model.predict(test.features, test.person) - test.ratings) ** 2
    return np.asarray(np.bincount(test.person, squares) / np.bincount(test.person))


def _rows(sizes: Sequence[int], errors: Floats) -> list[list[object]]:
    """Formats errors (repeats, sizes, methods) as rows, to about three significant figures."""
    decimals = int(np.clip(2 - np.floor(np.log10(errors.mean() or 1)), 0, 12))
    columns = np.concatenate([errors, errors[..., 1:2] - errors[..., 2:]], axis=-1)
    return [
        [size, *(mean_and_error(column, decimals) for column in columns[:, at].T)]
        for at, size in enumerate(sizes)
    ]


def _plot(axes: Axes, sizes: Sequence[int], errors: Floats) -> None:
    for name, each in zip(_METHODS, np.moveaxis(errors, -1, 0), strict=True):
        axes.errorbar(sizes, each.mean(axis=0), standard_error(each), label=name, capsize=2)
    axes.set(xlabel="Ratings each", ylabel="Mean squared test error", xscale="log")
    axes.set_xticks(sizes, [str(size) for size in sizes])
    axes.minorticks_off()
    axes.legend()


def _lines(seed: int) -> Figure:
    """Draws the true and fitted regression lines of five people in two clusters."""
    rng = np.random.default_rng(seed)
    raters, sizes, ends = SimulatedRaters.draw(1, 5, 2, rng), (3, 6, 9), np.array([-2.5, 2.5])
    figure = Figure(figsize=(10, 8), layout="constrained")
    for size, panels in zip(sizes, figure.subplots(3, 3, sharex=True, sharey=True), strict=True):
        data = raters.rate(size, rng)
        models = fit_each_method(data, _TYPES[:2], seed)
        for axes, model, name in zip(panels, models, _METHODS, strict=False):
            for who, (slope, offset) in enumerate(zip(raters.weights, raters.offsets, strict=True)):
                own, colour = data.person == who, f"C{who}"
                axes.plot(data.features[own], data.ratings[own], ".", color=colour)
                axes.plot(ends, offset + slope * ends, ":", color=colour)
                axes.plot(ends, model.predict(ends[:, None], np.full(2, who)), color=colour)
            axes.set_title(f"{name}, {size} ratings each")
    figure.supxlabel("Feature (dotted lines are the truth)")
    figure.supylabel("Rating")
    return figure
