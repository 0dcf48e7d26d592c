"""The page that shows the population learned from the clinic's earlier patients."""

from collections.abc import Sequence
from functools import partial
from threading import Event

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from tuner.app.population import clinic
from tuner.app.population.summary import PopulationSummary
from tuner.gui.common import dialogs
from tuner.gui.common.background import Background
from tuner.gui.common.dialogs import Files
from tuner.gui.common.fields import Choices
from tuner.gui.common.widgets import Bar, Bullets, Button, Card, Label, Notice, column, panel, row
from tuner.gui.plots.plot import Plot
from tuner.learning.population.savings import Rehearsal, Savings
from tuner.learning.population.topic import Topic
from tuner.readers.files import write_bytes
from tuner.reports import phrases
from tuner.reports.charts.population import (
    SAVINGS_CAPTION,
    TOO_FEW_FOR_SAVINGS,
    TYPES_CAPTION,
    savings_chart,
    savings_evidence,
    savings_headline,
    types_chart,
)
from tuner.storage.store import Store

_PURPOSE = (
    "Tuner learns what this clinic’s patients tend to prefer, so that the next one may need fewer "
    "pairs. Each device, type of sound and question is learned separately."
)
_HOW_TO_JOIN = (
    "Calibrate the station.",
    "Ask the patient, and tick their consent on the Goal step or on the Patients page.",
    "Finish their session. It joins if their answers were consistent.",
    "Or press Import, to begin from a file that another clinic has exported.",
)
_NOBODY = "No real patients yet: sessions start from simulated listeners."


class PopulationPage(QWidget):
    def __init__(self, store: Store, background: Background, notice: Notice) -> None:
        super().__init__()
        self._store = store
        self._background = background
        self._notice = notice
        self._files = Files(self)
        self._topics: dict[str, Topic] = {}
        self._asked: Topic | None = None
        self._rehearsed: dict[str, list[Rehearsal]] = {}
        """These take many seconds, so they are kept by their training set's digest."""
        self.topic = Choices("Population", {}, lambda _: self._look()).shrinkable()
        self.export = Button("Export…", self._export)
        self.import_ = Button("Import…", self._import)
        self.remove = Button("Remove the import", self._remove_import)
        self.summary = Label(wrap=True)
        self.status = Label(role="muted")
        self._busy = Bar("Fitting the population", highest=0)
        self._types, self.savings = Plot(), SavingsCard()

        caption = Label(TYPES_CAPTION, "caption", wrap=True)
        types = Card(Label("What they prefer", "heading"), (self._types, 1), caption)
        self._plots = panel(row((self.savings, 1), (types, 1)))
        steps = Bullets()
        steps.list_out(_HOW_TO_JOIN)
        self._how_to_join = Card(Label("How a patient joins", "heading"), steps)
        title = Label("Population", "title")
        self.setLayout(
            column(
                row(title, (self.status, 1), self.remove, self.import_, self.export),
                Label(_PURPOSE, "muted", wrap=True),
                self.topic,
                self.summary,
                self._how_to_join,
                (self._plots, 1000),
                None,
                self._busy,
            )
        )
        background.failed.connect(self._busy.hide)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.status.clear()
            self._list()

    def hideEvent(self, event: QHideEvent) -> None:
        """The simulation would slow the other pages."""
        if not (event.spontaneous() or self._busy.isHidden()):
            self._background.silence()

    def _list(self, chosen: Topic | None = None) -> None:
        with self._notice.catching():
            self._topics = {each.key: each for each in self._store.populations.topics()}
        self.topic.offer({key: phrases.topic(each) for key, each in self._topics.items()})
        if chosen:
            self.topic.select(chosen.key)
        self.topic.setVisible(bool(self._topics))
        self._look()

    def _look(self) -> None:
        self._asked = topic = self._topics.get(self.topic.key)
        self.summary.setText("Fitting…" if topic else _NOBODY)
        self._busy.setVisible(topic is not None)
        self.export.setEnabled(topic is not None)
        for part in (self._plots, self.remove):
            part.hide()
        self._how_to_join.setVisible(topic is None)
        if topic:
            self._background.work(partial(self._study, topic), partial(self._show_savings, topic))

    def _study(self, topic: Topic, stop: Event) -> list[Rehearsal]:
        training_set, post = clinic.TrainingSet.of(self._store, topic), self._background.post
        post(partial(self._show_summary, PopulationSummary.of(self._store, training_set)))
        if training_set.digest not in self._rehearsed:
            so_far: list[Rehearsal] = []
            for each in training_set.rehearsals(stop):
                so_far = [*so_far, each]
                post(partial(self._show_progress, topic, so_far))
            self._rehearsed[training_set.digest] = so_far
        return self._rehearsed[training_set.digest]

    def _show_summary(self, summary: PopulationSummary | None) -> None:
        if summary and summary.topic is self._asked:
            self.summary.setText(summary.summary)
            self._types.show_chart(
                types_chart(
                    summary.topic.subject,
                    summary.types,
                    summary.shares,
                    summary.members,
                    summary.nearest_types,
                )
            )
            self.savings.show_progress([])
            self._plots.show()
            self.remove.setVisible(summary.origin.imported_people > 0)

    def _show_progress(self, topic: Topic, so_far: list[Rehearsal]) -> None:
        if topic is self._asked:
            self.savings.show_progress(so_far)

    def _show_savings(self, topic: Topic, rehearsals: list[Rehearsal]) -> None:
        if topic is self._asked:
            self._busy.hide()
            self.savings.show_savings(rehearsals, topic.simulated)

    def _export(self) -> None:
        if topic := self._asked:
            with self._notice.catching():
                job = partial(clinic.exported, self._store, topic)
                content = dialogs.wait_for(self, "Preparing the population…", job)
                if path := self._files.to_save("Export the population", "tuner-population.json"):
                    write_bytes(path, content)
                    self.status.setText(f"Saved {path.name}")

    def _import(self) -> None:
        if path := self._files.to_open("Import a population", "Populations (*.json)"):
            with self._notice.catching():
                job = partial(clinic.import_population, self._store, path)
                self._list(dialogs.wait_for(self, "Importing the population…", job))
                self.status.setText(f"Imported {path.name}")

    def _remove_import(self) -> None:
        if topic := self._asked:
            with self._notice.catching():
                self._store.populations.set_imported(topic, None)
                self._list()


class SavingsCard(Card):
    """Says how many pairs and minutes the population saves."""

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
            self._show("Too early to say", TOO_FEW_FOR_SAVINGS, (), plotted=False)
            return
        savings = Savings.of(rehearsals)
        evidence = savings_evidence(savings, simulated)
        self._show(savings_headline(savings), evidence, rehearsals, plotted=True)

    def _show(
        self, headline: str, evidence: str, rehearsals: Sequence[Rehearsal], *, plotted: bool
    ) -> None:
        self.headline.setText(headline)
        self.evidence.setText(evidence)
        self.plot.show_chart(savings_chart(rehearsals))
        for part in (self.plot, self._caption):
            part.setVisible(plotted)
