"""Shows variational Bayes for a Gaussian converging, beside the exact posterior."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy import stats

from tuner.arrays import Floats
from tuner.research.approximation.variational import (
    Gamma,
    MeanField,
    NormalGamma,
    lower_bound,
    variational_steps,
)
from tuner.research.studies.findings import Findings

_COUNT = 5
_SOURCE = f"Simulated: {_COUNT} Gaussian values, scaled to a mean of 1 and a scatter of 1."
_PRIOR = NormalGamma(0.0, 0.1, Gamma(1.0, 0.1))
_GUESS = MeanField(0.2, 0.04, Gamma(12.0, 1.2))
_HEADER = ("Step", "Mean of μ", "SD of μ", "Mean of λ", "SD of λ", "Lower bound")
_COLOURS = {"exact": "tab:green", "factorised": "tab:blue"}


def run(seed: int) -> Findings:
    """Runs the study. The values' mean and scatter are fixed, so the seed changes no result."""
    values = np.random.default_rng(seed).standard_normal(_COUNT)
    values = 1 + (values - values.mean()) / (values.std() * np.sqrt(_COUNT))
    steps = variational_steps(values, _PRIOR, _GUESS)
    exact, evidence = _PRIOR.posterior(values), _PRIOR.log_evidence(values)
    bounds = [lower_bound(values, _PRIOR, q) for q in steps]
    shown = {"First guess": 0, "After updating q(μ)": 1, "After updating q(λ)": 2, "Converged": -1}

    variance = float(exact.precision.rate / (exact.strength * (exact.precision.shape - 1)))
    moments = MeanField(exact.mean, variance, exact.precision)
    rows = [_row(name, steps[step], bounds[step]) for name, step in shown.items()]
    rows.append(_row("Exact, with the log evidence", moments, evidence))

    figure = Figure(figsize=(15, 3.2), layout="constrained")
    *panels, rising = figure.subplots(1, len(shown) + 1)
    for axes, (name, step) in zip(panels, shown.items(), strict=True):
        _contours(axes, exact, steps[step])
        axes.set(title=name, xlabel="Mean μ", ylabel="Precision λ")
    panels[-1].legend([Line2D([], [], color=colour) for colour in _COLOURS.values()], _COLOURS)
    rising.plot(range(1, len(bounds)), bounds[1:], marker=".", label="lower bound")
    rising.axhline(evidence, color=_COLOURS["exact"], linestyle=":", label="log evidence")
    rising.set(xlabel="Updates", ylabel="Nats")
    rising.legend()
    return Findings(_SOURCE, _HEADER, rows, {"variational": figure})


def _row(name: str, q: MeanField, bound: float) -> list[str]:
    spread = np.sqrt(q.precision.shape) / q.precision.rate
    numbers = q.mean, np.sqrt(q.variance), q.precision.mean, spread, bound
    return [name, *(f"{number:.4f}" for number in numbers)]


def _contours(axes: Axes, exact: NormalGamma, q: MeanField) -> None:
    means, precisions = np.meshgrid(np.linspace(-0.4, 2, 150), np.linspace(0.01, 18, 150))

    def density(mean: float, variance: Floats | float, precision: Gamma) -> Floats:
        of_precision = stats.gamma.pdf(precisions, precision.shape, scale=1 / precision.rate)
        return np.asarray(stats.norm.pdf(means, mean, np.sqrt(variance)) * of_precision)

    densities = (
        density(exact.mean, 1 / (exact.strength * precisions), exact.precision),
        density(q.mean, q.variance, q.precision),
    )
    for each, colour in zip(densities, _COLOURS.values(), strict=True):
        axes.contour(means, precisions, each / each.max(), [0.1, 0.3, 0.6, 0.9], colors=colour)
