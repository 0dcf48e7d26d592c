"""Measures how alike the criteria rank trials, as in figure 3 of Birlutiu & Heskes."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import rankdata

from tuner.arrays import Floats
from tuner.inference.criteria import CRITERIA
from tuner.research.studies.findings import Findings, mean_and_error
from tuner.research.studies.replay import Replay, ReplayStudy

_REFERENCE = "d-optimal-exact"
_ANSWERS = 10
_COLUMNS = 5


def run(study: ReplayStudy, criteria: Sequence[str] = tuple(CRITERIA)) -> Findings:
    names = [_REFERENCE, *(name for name in criteria if name != _REFERENCE)]
    answers = min(_ANSWERS, study.pool_size // 2)
    by_person = study.measure_by_quarter(
        partial(_ranks, criteria=names, answers=answers), "Ranking trials"
    )
    correlations = np.array(
        [np.mean(list(map(_correlations_with_first, each)), axis=0) for each in by_person]
    )
    rows = [[name, mean_and_error(correlations[:, i], 2)] for i, name in enumerate(names)][1:]
    header = ["Criterion", f"Spearman correlation with {_REFERENCE} after {answers} answers"]

    ranks = by_person[0][0]
    lines = max(-(-len(rows) // _COLUMNS), 1)
    figure = Figure(figsize=(2.6 * _COLUMNS, 2.7 * lines), layout="constrained")
    figure.suptitle("One person’s trials, ranked by each criterion")
    for index, (name, rho) in enumerate(
        zip(names[1:], _correlations_with_first(ranks)[1:], strict=True), 1
    ):
        axes = figure.add_subplot(lines, _COLUMNS, index)
        axes.scatter(ranks[0], ranks[index], s=8)
        axes.set(xlabel=_REFERENCE, ylabel=name, title=f"Spearman {rho:.2f}")
    return Findings(study.source, header, rows, {"criteria": figure})


def _ranks(replay: Replay, criteria: Sequence[str], answers: int) -> Floats:
    """Returns each criterion's ranking of the pool after random answers: (criteria, trials)."""
    *_, posterior = replay.posteriors("random", answers)
    return np.array([rankdata(replay.scorer(name)(posterior)) for name in criteria])


def _correlations_with_first(ranks: Floats) -> Floats:
    """Returns each row's correlation with the first, or zero for a row that is all ties."""
    centred = ranks - ranks.mean(axis=1, keepdims=True)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    return np.asarray(unit @ unit[0])
