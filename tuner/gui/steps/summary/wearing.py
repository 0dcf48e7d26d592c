"""This card shows the fit of each programme, and compares any two that the patient has had."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from tuner.gui.common.fields import Choices
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Button, Card, Label, column, panel, row
from tuner.gui.plots.plot import Plot
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.reports import starting_fit
from tuner.reports.aid.features import in_use
from tuner.reports.charts import speech_map
from tuner.reports.description import MappedEar


class WearingCard(Card):
    changed = Signal()
    comparison_asked = Signal(object, object)

    def __init__(self, current: OpenPatient) -> None:
        super().__init__()
        self._current = current
        self._fits: list[Fit] = []
        self.programmes = Choices("Programme", {}, lambda _: self._show_programme()).shrinkable()
        self.aid, self.features = Label(role="muted", wrap=True), Label(wrap=True)
        self.maps = {ear: Plot() for ear in Ear}
        self._ears = {
            ear: panel(column(Label(f"{ear.title()} ear", ear), (plot, 1), spacing=0))
            for ear, plot in self.maps.items()
        }
        self.first, self.second = (
            Choices(name, {}, lambda _: self._draw()).shrinkable()
            for name in ("Earlier fit", "Later fit")
        )
        self.compare = Button(
            "Compare blind", lambda: self.comparison_asked.emit(*self._chosen_fits)
        )
        self._earlier = panel(
            row(Label("Earlier fits"), (self.first, 1), (self.second, 1), self.compare, spacing=6)
        )
        self.add(
            row(Label("Wearing", "heading"), (self.programmes, 1)),
            self.aid,
            self.features,
            (row(*((each, 1) for each in self._ears.values())), 1),
            Label(speech_map.CAPTION, "caption", wrap=True),
            self._earlier,
        )

    @property
    def programme(self) -> str | None:
        return self.programmes.currentData() or None

    def show_hearing(self, changed: Sequence[str | None] = (), prefer_them: bool = True) -> None:
        """Show the programme that was last changed once it has a fit, or keep the choice."""
        hearing, title = self._current.hearing, self._current.programme_title
        names = [None, *hearing.programmes]
        prefer_them |= len(names) != self.programmes.count()
        labels = {
            name or "": f"{title(name)}: {starting_fit.origin(hearing.fits(name)[-1][0])}"
            for name in names
        }
        self.programmes.offer(labels)
        if prefer_them:
            self.programmes.select(next((each for each in changed if each in names), None) or "")
        listed = f" · Programmes: {', '.join(map(title, names))}" * (len(names) > 1)
        self.aid.setText(starting_fit.aid(hearing) + listed)
        self._show_programme()

    @property
    def _chosen_fits(self) -> tuple[Fit, Fit]:
        return self._fits[int(self.first.key)], self._fits[int(self.second.key)]

    def _show_programme(self) -> None:
        fits = self._current.hearing.fits(self.programme)
        self._fits = [fit for _, fit in fits]
        labels = {
            str(place): f"{place + 1}. {starting_fit.origin(fitting)}"
            for place, (fitting, _) in enumerate(fits)
        }
        for choices, place in ((self.first, max(len(fits) - 2, 0)), (self.second, len(fits) - 1)):
            choices.offer(labels)
            choices.select(str(place))
        self._earlier.setVisible(len(fits) > 1)
        self._draw()
        self.changed.emit()

    def _draw(self) -> None:
        hearing, (first, second) = self._current.hearing, self._chosen_fits
        features = in_use(second.features)
        self.features.setText(f"With {features}.")
        self.features.setVisible(bool(features))
        self.compare.setEnabled(first is not second)
        names = [f"Fit {each.currentIndex() + 1}" for each in (self.first, self.second)]
        for ear, plot in self.maps.items():
            self._ears[ear].setVisible(ear in second.tables)
            if ear in second.tables:
                mapped = MappedEar(
                    ear,
                    first,
                    None if first is second else second,
                    None,
                    targets=hearing.present_targets,
                )
                plot.show_chart(speech_map.speech_map_chart(hearing.audiogram, mapped, *names))
