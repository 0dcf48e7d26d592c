"""What a study gives back, and how it is written to a folder."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from tuner.arrays import Floats
from tuner.readers.tables.writing import csv_bytes


@dataclass(frozen=True)
class Findings:
    source: str
    """This says what the data were. Simulated data are called simulated."""
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    figures: dict[str, Figure]
    """The table is saved under the first figure's name."""

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Yields each file's name and content. Every file states the source of the data."""
        rows = ([*row, f"Data: {self.source}"] for row in self.rows)
        yield f"{next(iter(self.figures))}.csv", csv_bytes([[*self.header, "Source"], *rows])
        for name, figure in self.figures.items():
            note = figure.text(0, -0.01, self.source, size=8, va="top", parse_math=False, wrap=True)
            picture = io.BytesIO()
            figure.savefig(picture, format="png", dpi=150, bbox_inches="tight")
            note.remove()
            yield f"{name}.png", picture.getvalue()


def standard_error(values: ArrayLike) -> Floats:
    """Returns the standard error of the mean along the first axis."""
    values = np.asarray(values, dtype=float)
    return np.asarray(values.std(axis=0, ddof=min(len(values) - 1, 1)) / np.sqrt(len(values)))


def mean_and_error(values: ArrayLike, decimals: int) -> str:
    mean = np.asarray(values, dtype=float).mean()
    return f"{mean:.{decimals}f} ± {standard_error(values):.{decimals}f}"


def plot_mean(axes: Axes, curves: ArrayLike, label: str = "", first: int = 0) -> None:
    """Plots the mean of the curves (people, steps), in a band of one standard error."""
    mean, error = np.asarray(curves).mean(axis=0), standard_error(curves)
    steps = first + np.arange(len(mean))
    (line,) = axes.plot(steps, mean, label=label)
    axes.fill_between(steps, mean - error, mean + error, color=line.get_color(), alpha=0.2, lw=0)
