"""Measures how many random answers a chosen one is worth, as in figure 2 of Birlutiu & Heskes."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from tuner.arrays import Floats, Integers
from tuner.research.studies.findings import Findings, mean_and_error, plot_mean
from tuner.research.studies.replay import Replay, ReplayStudy

USUAL_CRITERIA = ("committee", "fixed-committee", "d-optimal", "hard-to-predict")
_MOST_CHOSEN, _MOST_RANDOM = 10, 40
_RANDOM_ORDERS = 3
_RESAMPLES = 300
_MEASURES = ("log-loss", "accuracy")
_HEADER = (
    *("Criterion", "Answers", "Log-loss", "Accuracy (%)"),
    *(f"Random answers to match its {measure}" for measure in _MEASURES),
)


def run(study: ReplayStudy, criteria: Sequence[str] = USUAL_CRITERIA) -> Findings:
    most = min(_MOST_RANDOM, study.pool_size)
    chosen = min(_MOST_CHOSEN, most)
    names = [name for name in criteria if name != "random"]
    measurement = partial(_curves, criteria=names, chosen=chosen, most=most)
    measured = study.measure(measurement, "Chosen and random answers")
    by_chance = measured[:, : most + 1]
    curves = dict(
        zip(names, np.split(measured[:, most + 1 :], max(len(names), 1), 1), strict=False)
    )

    resamples = np.random.default_rng(study.seed).integers(
        len(measured), size=(_RESAMPLES, len(measured))
    )
    rows = [
        [
            name,
            count,
            mean_and_error(curve[:, count, 0], 3),
            mean_and_error(100 * (1 - curve[:, count, 1]), 1),
            *(
                _random_equivalent(by_chance[..., m], curve[:, count, m], resamples)
                for m in range(2)
            ),
        ]
        for name, curve in {**curves, "random": by_chance}.items()
        for count in sorted({min(5, chosen), chosen})
    ]
    figure = _figure(curves, by_chance, chosen)
    return Findings(study.source, _HEADER, rows, {"speedup": figure})


def answers_to_match(losses: Floats, target: float) -> float:
    """Returns the interpolated number of answers at which the losses first fall to the target.

    The result is infinite if they never do.
    """
    reached = np.flatnonzero(losses <= target)
    if not len(reached):
        return np.inf
    if (at := int(reached[0])) == 0:
        return 0
    return float(at - (target - losses[at]) / (losses[at - 1] - losses[at]))


def _curves(replay: Replay, criteria: Sequence[str], chosen: int, most: int) -> Floats:
    """Returns the log-loss and the error rate after each answer: (steps, 2).

    The curve for random trials comes first, and each criterion's curve follows it.
    """

    def curve(criterion: str, answers: int) -> Floats:
        evaluated = map(replay.evaluate, replay.posteriors(criterion, answers))
        return np.asarray(
            np.mean([(loss, guess != replay.test.outcomes) for guess, loss in evaluated], -1)
        )

    by_chance = np.mean([curve("random", most) for _ in range(_RANDOM_ORDERS)], axis=0)
    return np.concatenate([by_chance, *(curve(name, chosen) for name in criteria)])


def _random_equivalent(by_chance: Floats, reached: Floats, resamples: Integers) -> str:
    """Formats how many random answers reach the same loss, with a bootstrap standard error."""
    most = by_chance.shape[1] - 1
    worth = answers_to_match(by_chance.mean(axis=0), reached.mean() + 1e-12)
    if worth > most:
        return f"over {most}"
    again = [
        answers_to_match(by_chance[at].mean(0), reached[at].mean() + 1e-12) for at in resamples
    ]
    return f"{worth:.1f} ± {np.minimum(again, most).std():.1f}"


def _figure(curves: dict[str, Floats], by_chance: Floats, chosen: int) -> Figure:
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    *matching, losses = figure.subplots(1, 3)
    for index, (axes, measure) in enumerate(zip(matching, _MEASURES, strict=True)):
        random_curve = by_chance[..., index].mean(axis=0)
        for curve in curves.values():
            targets = curve[:, 1:, index].mean(axis=0)
            axes.plot(
                range(1, chosen + 1), [answers_to_match(random_curve, t) for t in targets], "o-"
            )
        axes.axline((0, 0), slope=1, color="grey", linestyle=":")
        axes.set(xlabel="Chosen answers", ylabel=f"Random answers for the same {measure}")
    for name, curve in {**curves, "random": by_chance}.items():
        plot_mean(losses, curve[..., 0], name)
    losses.set(xlabel="Answers", ylabel="Held-out log-loss")
    losses.legend()
    return figure
