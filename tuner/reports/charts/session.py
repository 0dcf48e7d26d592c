"""What the charts of a session share, whatever it compares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tuner.hearing.audiology.fit import Fit
from tuner.learning.estimate import Favourites
from tuner.reports.charts.chart import Axis, Chart
from tuner.session.state import Session

_FEWEST_ANSWERS_SHOWN = 25


@dataclass(frozen=True)
class Charted:
    """A session, and what the audiologist has asked to see of it."""

    session: Session
    favourites: Favourites
    adjustment: Fit | None = None
    picked: Mapping[str, str] = field(default_factory=dict)
    """These are the choices made from a chart's menus, by each menu's name."""


SessionChart = Callable[[Charted], Chart]


def answers_axis(session: Session) -> Axis:
    return Axis.of_numbers("Answers", 0, max(_FEWEST_ANSWERS_SHOWN, len(session.learned) + 5), 5)
