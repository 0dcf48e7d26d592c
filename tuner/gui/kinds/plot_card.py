"""A card that holds one of a session's plots, whatever its kind."""

from tuner.gui.common.widgets import Card, Label, Pages, row
from tuner.gui.kinds.registry import widgets_of
from tuner.gui.plots.session_plot import SessionPlot
from tuner.hearing.audiology.fit import Fit
from tuner.learning.estimate import Favourites
from tuner.session.state import Session


class PlotCard(Pages):
    """A card that makes each plot when it is first needed, which keeps the launch quick."""

    def __init__(self, place: int) -> None:
        super().__init__()
        self._place = place
        self.plot: SessionPlot | None = None
        self._made: dict[type[SessionPlot], tuple[SessionPlot, Card]] = {}

    def show_session(self, session: Session, favourites: Favourites) -> None:
        wanted = widgets_of(session).plots[self._place]
        if wanted not in self._made:
            plot = wanted()
            heading = row(Label(plot.TITLE, "heading"), None, *plot.tools, spacing=4)
            card = Card(heading, (plot, 1), Label(plot.CAPTION, "caption", wrap=True))
            self._made[wanted] = (plot, card)
            self.addWidget(card)
        plot, card = self._made[wanted]
        self.setCurrentWidget(card)
        self.plot = plot
        plot.show_session(session, favourites)

    def show_adjustment(self, adjustment: Fit | None) -> None:
        if self.plot:
            self.plot.show_adjustment(adjustment)
