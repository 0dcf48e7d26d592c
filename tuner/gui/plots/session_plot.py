"""A chart of one session, which may have drop-down lists of its own."""

from typing import ClassVar

from tuner.gui.common.fields import Choices
from tuner.gui.plots.base import Plot
from tuner.hearing.audiology.fit import Fit
from tuner.learning.estimate import Favourites
from tuner.session.state import Session

_FEWEST_ANSWERS_SHOWN = 25


class SessionPlot(Plot):
    TITLE: ClassVar[str]

    def __init__(self, paper: bool = False) -> None:
        super().__init__(self.TITLE, paper)
        self.tools: list[Choices] = []
        self.adjustment: Fit | None = None
        self._shown: tuple[Session, Favourites] | None = None

    def show_session(self, session: Session, favourites: Favourites) -> None:
        if self._shown is None or self._shown[0].started.at != session.started.at:
            self.begin(session)
        if self._shown is None or _kept(self._shown[0]) != _kept(session):
            self.adjustment = session.override.fit if session.override else None
        self._shown = (session, favourites)
        self.draw(session, favourites)

    def show_adjustment(self, adjustment: Fit | None) -> None:
        """Draw an adjustment as it is being made, in place of the one that was kept."""
        self.adjustment = adjustment
        self._draw_again("")

    def begin(self, session: Session) -> None:
        """Set up what stays the same throughout a session."""

    def draw(self, session: Session, favourites: Favourites) -> None:
        raise NotImplementedError

    def tool(self, name: str) -> Choices:
        choices = Choices(name, {}, self._draw_again)
        choices.setSizeAdjustPolicy(Choices.SizeAdjustPolicy.AdjustToContents)
        self.tools.append(choices)
        self.destroyed.connect(choices.deleteLater)  # On paper, nothing else owns it.
        return choices

    def span_answers(self, session: Session) -> int:
        """Set up the axis that counts answers, and return the value at which it ends."""
        last = max(_FEWEST_ANSWERS_SHOWN, len(session.learned) + 5)
        self.span("bottom", "Answers", 0, last, 5)
        return last

    def _draw_again(self, _: str) -> None:
        if self._shown:
            self.draw(*self._shown)


def _kept(session: Session) -> object:
    """Give a value that changes with the session, and with the adjustment that is kept in it."""
    return session.started.at, session.override and session.override.fit
