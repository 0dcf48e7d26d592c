"""A card that holds one of a session's charts, whatever its kind."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tuner.gui.common.fields import Choices
from tuner.gui.common.widgets import Card, Label, row
from tuner.gui.kinds.widgets import widgets_of
from tuner.gui.plots.plot import Plot
from tuner.hearing.audiology.fit import Fit
from tuner.learning.estimate import Favourites
from tuner.reports.charts.chart import Menu
from tuner.reports.charts.session import Charted
from tuner.session.state import Session


class PlotCard(Card):
    def __init__(self, place: int) -> None:
        super().__init__()
        self._place = place
        self._charted: Charted | None = None
        self.plot = Plot()
        self.menus: dict[str, Choices] = {}
        self._title, self._caption = Label(role="heading"), Label(role="caption", wrap=True)
        self._heading = row(self._title, None, spacing=4)
        self.add(self._heading, (self.plot, 1), self._caption)

    def show_session(self, session: Session, favourites: Favourites) -> None:
        """Choices last through one session, and an adjustment lasts until another is kept."""
        charted, before = Charted(session, favourites, _kept(session)), self._charted
        if before and before.session.started.at == session.started.at:
            charted = replace(charted, picked=before.picked)
            if _kept(before.session) == _kept(session):
                charted = replace(charted, adjustment=before.adjustment)
        self._show(charted)

    def show_adjustment(self, adjustment: Fit | None) -> None:
        """Draw an adjustment as it is being made, in place of the one that was kept."""
        if self._charted:
            self._show(replace(self._charted, adjustment=adjustment))

    def _pick(self, menu: str, key: str) -> None:
        if self._charted:
            self._show(replace(self._charted, picked={**self._charted.picked, menu: key}))

    def _show(self, charted: Charted) -> None:
        self._charted, chart = charted, widgets_of(charted.session).charts[self._place](charted)
        if not self.plot.chart or self.plot.chart.menus != chart.menus:
            self._offer(chart.menus)
        self._title.setText(chart.title)
        self._caption.setText(chart.caption)
        self.plot.show_chart(chart)

    def _offer(self, menus: Sequence[Menu]) -> None:
        for menu in menus:
            if menu.name not in self.menus:
                self.menus[menu.name] = new = Choices(menu.name, {}, partial(self._pick, menu.name))
                new.setSizeAdjustPolicy(Choices.SizeAdjustPolicy.AdjustToContents)
                self._heading.addWidget(new)
            self.menus[menu.name].offer(menu.labels)
            self.menus[menu.name].select(menu.chosen)
        for name, choices in self.menus.items():
            choices.setVisible(any(menu.name == name for menu in menus))


def _kept(session: Session) -> Fit | None:
    return session.override.fit if session.override else None
