"""Measures how soon each way of choosing pairs finds a simulated patient's best setting."""

from collections.abc import Sequence

from matplotlib.colors import TABLEAU_COLORS
from matplotlib.figure import Figure

from tuner.devices.device import DEFAULT_DEVICE, load_device
from tuner.inference.criteria.baselines import random
from tuner.inference.criteria.committee import committee
from tuner.learning.settings.candidates import pairs_anywhere
from tuner.learning.strategy import Strategy
from tuner.research.studies.findings import Findings, mean_and_error, plot_mean
from tuner.simulation.cohort import CohortRun, tuner_method

_REPORTED_EVERY = 10
_ABLATIONS = {
    "random, pairs anywhere": Strategy(random, pairs_anywhere),
    "committee, no shortlist": Strategy(committee, shortlist=None),
}
"""Beside `random` and `best-setting`, these show what each part of `committee` is worth."""


def run(criteria: Sequence[str], *, listeners: int, answers: int, seed: int) -> Findings:
    strategies = {name: Strategy.named(name) for name in criteria}
    if "committee" in criteria:
        strategies |= _ABLATIONS
    panel = CohortRun(load_device(DEFAULT_DEVICE), range(seed, seed + listeners), answers)
    errors = {name: panel.run(tuner_method(each), name).error for name, each in strategies.items()}

    reported = [*range(_REPORTED_EVERY, answers, _REPORTED_EVERY), answers]
    first = criteria[0]
    header = [
        "Pairs chosen by",
        *(f"Error after {count} (dB)" for count in reported),
        f"Less that of {first}, after {answers}",
    ]
    rows = [
        [
            name,
            *(mean_and_error(error[:, count], 2) for count in reported),
            mean_and_error((error - errors[first])[:, answers], 2),
        ]
        for name, error in errors.items()
    ]
    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    axes.set_prop_cycle(color=list(TABLEAU_COLORS)[:6] * 2, linestyle=["-"] * 6 + ["--"] * 6)
    for name, error in errors.items():
        plot_mean(axes, error, name)
    axes.set(xlabel="Answers", ylabel="Error of the estimate (dB)")
    axes.locator_params("x", integer=True)
    figure.legend(loc="outside right upper")
    source = f"{listeners} simulated listeners of the benchmark cohort"
    return Findings(source, header, rows, {"tuning": figure})
