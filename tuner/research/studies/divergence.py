"""Compares the factored approximations that forward and reverse KL give for one small table."""

import numpy as np
from matplotlib.figure import Figure

from tuner.arrays import Floats
from tuner.research.approximation.divergence import (
    forward_minimum,
    kl,
    marginals,
    outer_product,
    reverse_minima,
)
from tuner.research.studies.findings import Findings

MACKAY_TABLE = np.array([[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 2, 0], [0, 0, 0, 2]]) / 8
"""The table is from MacKay, "Information Theory, Inference, and Learning Algorithms".

It is that book's exercise 33.7. Its rows are y and its columns are x.
"""
_SOURCE = "A made-up table, from MacKay’s exercise 33.7. Nothing here was measured on listeners."
_HEADER = ("Approximation", "q(x)", "q(y)", "Forward KL(p‖q)", "Reverse KL(q‖p)")


def run() -> Findings:
    minima = {"Forward minimum": forward_minimum(MACKAY_TABLE)}
    for place, q in enumerate(reverse_minima(MACKAY_TABLE), start=1):
        minima[f"Reverse minimum {place}"] = q
    compared = {"Product of marginals": outer_product(marginals(MACKAY_TABLE)), **minima}
    rows = [
        [
            name,
            *(" ".join(f"{share:.2f}" for share in factor) for factor in reversed(marginals(q))),
            f"{kl(MACKAY_TABLE, q):.4f}",
            f"{kl(q, MACKAY_TABLE):.4f}",
        ]
        for name, q in compared.items()
    ]
    figure = _draw({"p(x, y)": MACKAY_TABLE} | minima)
    return Findings(_SOURCE, _HEADER, rows, {"divergence": figure})


def _draw(tables: dict[str, Floats]) -> Figure:
    figure = Figure(figsize=(2.6 * len(tables), 2.9), layout="constrained")
    for axes, (name, table) in zip(figure.subplots(1, len(tables)), tables.items(), strict=True):
        axes.imshow(table, cmap="Blues", vmin=0, vmax=0.5)
        for (y, x), share in np.ndenumerate(table):
            colour = "white" if share > 0.3 else "black"
            axes.text(x, y, f"{share:.3g}", ha="center", va="center", size=8, color=colour)
        axes.set_xticks(range(table.shape[1]), [str(x + 1) for x in range(table.shape[1])])
        axes.set_yticks(range(table.shape[0]), [str(y + 1) for y in range(table.shape[0])])
        axes.set(title=name, xlabel="x", ylabel="y")
    return figure
