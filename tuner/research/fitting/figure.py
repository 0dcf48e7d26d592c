"""Draws a fit's weights."""

import io

import numpy as np
from matplotlib.figure import Figure

from tuner.research.fitting.fitted import Answers, Fitted

_MOST_DOTS = 500


def weights_figure(fitted: Fitted[Answers], file_format: str) -> bytes:
    """Draws each mean with its interval, over a dot for each person in their type's colour."""
    estimates, effect = fitted.estimates, fitted.effect
    who = "Simulated listeners" if fitted.table.account.is_simulated else "People"
    count, rng = len(estimates.features), np.random.default_rng(0)
    figure = Figure(figsize=(7, 1.6 + 0.36 * count), layout="constrained")
    axes = figure.subplots()
    axes.axvline(0, color="grey", linewidth=0.8)
    shown = rng.permutation(len(estimates.people))[:_MOST_DOTS]
    types = estimates.memberships[shown].argmax(axis=1)
    for index in np.unique(types):
        weights = estimates.personal_weights[shown[types == index]]
        rows = np.arange(count) + rng.uniform(-0.28, 0.28, (len(weights), 1))
        label = f"{who} of type {index + 1}" if len(estimates.types) > 1 else who
        axes.scatter(weights, rows, s=12, alpha=0.45, linewidths=0, label=label)
    means, highs = (
        np.array([each[key] for each in estimates.weights.values()], dtype=float)
        for key in ("mean", "high")
    )
    label = "Mean, with its 95% interval"
    axes.errorbar(means, range(count), xerr=highs - means, fmt="Dk", ms=4, capsize=3, label=label)
    names = [
        name if np.isfinite(mean) else f"{name} (cannot be known)"
        for name, mean in zip(estimates.features, means, strict=True)
    ]
    axes.set_yticks(range(count), names, parse_math=False)
    axes.set(ylim=(count - 0.5, -0.5), xlabel=f"The {effect} that one unit of the feature adds")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format, dpi=150)
    return picture.getvalue()
