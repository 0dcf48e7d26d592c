"""Compares a learned prior with a flat one, as in figure 1 of Birlutiu & Heskes."""

from copy import deepcopy
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from tuner.arrays import Floats
from tuner.research.choices.model import flat_prior
from tuner.research.studies.findings import Findings, mean_and_error, plot_mean
from tuner.research.studies.replay import Replay, ReplayStudy

_MOST_ANSWERS = 20
_REPORTED = (1, 2, 5, 10, 20)
_HEADER = (
    "Answers",
    *(f"{mark}, {prior}" for mark in ("Accuracy (%)", "Log-loss") for prior in ("flat", "learned")),
    "Log-loss, flat less learned",
)


def run(study: ReplayStudy) -> Findings:
    answers = min(_MOST_ANSWERS, study.pool_size)
    measured = study.measure(partial(_compare, answers=answers), "Learned and flat priors")
    flat_right, right, flat_loss, loss, differ, right_where_differ = np.moveaxis(measured, -1, 0)
    rows = [
        [
            count,
            *(mean_and_error(100 * each[:, count], 1) for each in (flat_right, right)),
            *(mean_and_error(each[:, count], 3) for each in (flat_loss, loss, flat_loss - loss)),
        ]
        for count in _REPORTED
        if count <= answers
    ]

    figure = Figure(figsize=(12, 3.6), layout="constrained")
    better, differing, losses = figure.subplots(1, 3)
    share = right_where_differ.sum(axis=0) / np.maximum(differ.sum(axis=0), 1e-12)
    better.plot(range(1, answers + 1), 100 * share[1:])
    better.axhline(50, color="grey", linestyle=":")
    better.set_ylabel("Learned prior right, where they differ (%)")
    plot_mean(differing, 100 * differ[:, 1:], first=1)
    differing.set_ylabel("Predictions that differ (%)")
    plot_mean(losses, flat_loss, "flat prior")
    plot_mean(losses, loss, "learned prior")
    losses.set_ylabel("Held-out log-loss")
    losses.legend()
    for axes in figure.axes:
        axes.set_xlabel("Random answers")
        axes.locator_params("x", integer=True)
    return Findings(study.source, _HEADER, rows, {"prior": figure})


def _compare(learned: Replay, answers: int) -> Floats:
    """Gives both priors the same random answers, and scores them: (answers + 1, measures)."""
    flat = replace(learned, prior=flat_prior(learned.members.shape[1]), rng=deepcopy(learned.rng))
    truth, measures = learned.test.outcomes, []
    for posteriors in zip(*(r.posteriors("random", answers) for r in (flat, learned)), strict=True):
        (flat_guess, flat_loss), (guess, loss) = map(learned.evaluate, posteriors)
        differ, right = guess != flat_guess, guess == truth
        measures.append([flat_guess == truth, right, flat_loss, loss, differ, right & differ])
    return np.asarray(np.mean(measures, axis=-1))
