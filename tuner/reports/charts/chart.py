"""What a chart is made of. Places are in the units of its axes, and sizes are in pixels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Self

import numpy as np

from tuner.arrays import Floats
from tuner.reports.charts.symbols import Symbol
from tuner.reports.phrases import frequency_label, plain

Series = Sequence[float] | Floats

_MOST_TICKS = 7
_MARGIN_SHARE = 0.02
_MARGIN_OCTAVES = 0.3


class Ink(StrEnum):
    """The name of a colour, which the theme supplies. Each ear has the ink of its own name."""

    RIGHT = auto()
    LEFT = auto()
    TEXT = auto()
    MUTED = auto()
    TEAL = auto()
    ORANGE = auto()
    PURPLE = auto()
    GREEN = auto()
    PINK = auto()
    GREY = auto()


SERIES_INKS = (Ink.TEAL, Ink.ORANGE, Ink.PURPLE, Ink.GREEN, Ink.PINK, Ink.GREY)
DASHED, DOTTED, DASH_DOTTED = (4, 3), (0.2, 2), (5, 2, 0.2, 2)
"""Each gives the lengths of a line's dashes and gaps, in widths of the line."""


@dataclass(frozen=True)
class Axis:
    title: str
    first: float
    """This value lies at the left, or at the bottom."""
    last: float
    ticks: Mapping[float, str]
    """Where there is no room for every label, the earlier ones are kept."""
    logarithmic: bool = False

    @classmethod
    def of_numbers(cls, title: str, first: float, last: float, step: float = 0) -> Self:
        """Put a tick at each multiple of the step, which is a round number unless it is given."""
        margin = _MARGIN_SHARE * (last - first)
        low, high = sorted((first - margin, last + margin))
        step = step or _round_step(abs(last - first))
        counts = sorted(range(int(np.ceil(low / step)), int(high // step) + 1), key=lambda n: n % 2)
        ticks = {n * step: plain(n * step) for n in counts}
        return cls(title, first - margin, last + margin, ticks)

    @classmethod
    def of_names(cls, names: Sequence[str], backwards: bool = False) -> Self:
        """Put the names at 0, 1, 2 and so on."""
        first, last = sorted((-0.5, len(names) - 0.5), reverse=backwards)
        return cls("", first, last, dict(enumerate(names)))

    @classmethod
    def of_frequencies(cls, shown_hz: Sequence[int], between_hz: Sequence[int] = ()) -> Self:
        """Span the frequencies, with a tick at each octave and at these places between them."""
        first, last = min(shown_hz) / 2**_MARGIN_OCTAVES, max(shown_hz) * 2**_MARGIN_OCTAVES
        ticks_hz = (*(125 << octave for octave in range(8)), *between_hz)
        ticks = {float(hz): frequency_label(hz) for hz in ticks_hz if first < hz < last}
        return cls("Frequency (Hz)", first, last, ticks, logarithmic=True)

    def shares(self, values: Series) -> Floats:
        """Give each value's place, from 0 at the first end to 1 at the last."""
        scaled = np.array([self.first, self.last, *values], dtype=float)
        scaled = np.log2(scaled) if self.logarithmic else scaled
        return np.asarray((scaled[2:] - scaled[0]) / (scaled[1] - scaled[0]))


@dataclass(frozen=True)
class Curve:
    """Points joined by a line. One point makes a mark, and none only an entry in the key."""

    x: Series
    y: Series
    ink: Ink
    width: float = 2
    """With a width of 0, the key shows the symbol alone."""
    dashes: Sequence[float] = ()
    symbol: Symbol = ()
    name: str = ""
    """A curve with a name is listed in the key."""
    labels: Sequence[str] = ()
    """These are written beside its points."""
    opacity: float = 1


@dataclass(frozen=True)
class Area:
    """The space between two curves, which makes a band or a bar."""

    x: Series
    low: Series
    high: Series
    ink: Ink
    opacity: float = 0.15

    @classmethod
    def bar(cls, left: float, right: float, low: float, high: float, ink: Ink) -> Self:
        return cls((left, right), (low, low), (high, high), ink, opacity=1)


@dataclass(frozen=True)
class Cloud:
    """A grid of cells that fills a rectangle, between two values of each axis."""

    x: Series
    y: Series
    opacities: Floats
    """The shape is (across, upwards)."""
    ink: Ink


@dataclass(frozen=True)
class Note:
    """Text that is centred under or over a place. Like a tick's label, it gives way to others."""

    x: float
    y: float
    text: str
    lines_down: float


@dataclass(frozen=True)
class Menu:
    """A choice of what a chart shows, which the screen offers beside it."""

    name: str
    labels: Mapping[str, str]
    chosen: str


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    across: Axis
    upwards: Axis
    curves: Sequence[Curve] = ()
    areas: Sequence[Area] = ()
    cloud: Cloud | None = None
    menus: Sequence[Menu] = ()
    notes: Sequence[Note] = ()

    @property
    def key(self) -> list[Curve]:
        return [curve for curve in self.curves if curve.name]


def _round_step(extent: float) -> float:
    least = extent / _MOST_TICKS
    power = 10 ** np.floor(np.log10(least))
    return float(next(power * each for each in (1, 2, 5, 10) if power * each >= least))
