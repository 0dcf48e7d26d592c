"""The card that says how many pairs and minutes the population saves."""

from collections.abc import Sequence

from tuner.gui.common.widgets import Card, Label
from tuner.gui.plots.plot import Plot
from tuner.learning.population.savings import Rehearsal, Savings
from tuner.reports import savings as words
from tuner.reports.charts.population import SAVINGS_CAPTION, savings_chart


class SavingsCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.headline, self.evidence = Label(role="figure", wrap=True), Label(wrap=True)
        self.plot = Plot()
        self._caption = Label(SAVINGS_CAPTION, "caption", wrap=True)
        self.add(Label("What the clinic gains", "heading"), self.headline, self.evidence)
        self.add((self.plot, 1000), self._caption, None)

    def show_progress(self, so_far: Sequence[Rehearsal]) -> None:
        evidence = f"Simulating sessions with and without this population: {len(so_far)} done."
        self._show("Estimating…", evidence, so_far, plotted=True)

    def show_savings(self, rehearsals: Sequence[Rehearsal], simulated: bool) -> None:
        if not rehearsals:
            self._show("Too early to say", words.TOO_FEW, (), plotted=False)
            return
        savings = Savings.of(rehearsals)
        evidence = words.evidence(savings, simulated)
        self._show(words.headline(savings), evidence, rehearsals, plotted=True)

    def _show(
        self, headline: str, evidence: str, rehearsals: Sequence[Rehearsal], *, plotted: bool
    ) -> None:
        self.headline.setText(headline)
        self.evidence.setText(evidence)
        self.plot.show_chart(savings_chart(rehearsals))
        for part in (self.plot, self._caption):
            part.setVisible(plotted)
