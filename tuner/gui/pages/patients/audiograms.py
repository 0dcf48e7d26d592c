"""A patient's audiograms, each dated by the visits that began from it."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tuner.gui.common.fields import Choices
from tuner.gui.common.widgets import Label, Notice, column
from tuner.gui.plots.audiogram import AudiogramChart
from tuner.hearing.audiology.audiogram import Audiogram
from tuner.storage.patient import Patient
from tuner.storage.store import Store
from tuner.storage.summaries import VisitSummary


class DatedAudiograms(QWidget):
    """They are read only while they are in view, because that replays a session of each visit."""

    def __init__(self, store: Store, notice: Notice) -> None:
        super().__init__()
        self._store, self._notice = store, notice
        self._patient: Patient | None = None
        self._visits: Sequence[VisitSummary] = ()
        self.dated: list[tuple[str, Audiogram]] = []
        self.dates = Choices("Audiogram", {}, lambda _: self._draw())
        self.chart = AudiogramChart()
        caption = Label(AudiogramChart.CAPTION, "caption", wrap=True)
        self.setLayout(column(self.dates, (self.chart, 1), caption, margin=6, spacing=4))

    def show_patient(self, patient: Patient | None, visits: Sequence[VisitSummary]) -> None:
        self._patient, self._visits = patient, visits
        self._offer([])
        if patient and self.isVisible():
            self._offer(_newest_first(self._store, patient, visits))

    def showEvent(self, event: QShowEvent) -> None:
        if self._patient:
            with self._notice.catching():
                self.show_patient(self._patient, self._visits)

    def _offer(self, dated: list[tuple[str, Audiogram]]) -> None:
        self.dated = dated
        self.dates.offer({str(place): label for place, (label, _) in enumerate(dated)})
        self._draw()

    def _draw(self) -> None:
        shown = self.dated[self.dates.currentIndex()][1] if self.dated else Audiogram()
        self.chart.show_audiogram(shown)


def _newest_first(
    store: Store, patient: Patient, visits: Sequence[VisitSummary]
) -> list[tuple[str, Audiogram]]:
    sessions = (store.stored_session(visit.sessions[0].session).session for visit in visits)
    dated = []
    for audiogram, alike in groupby(sessions, lambda each: each.setup.compared.audiogram):
        first, *later = sorted({each.started.at.date() for each in alike})
        when = f"from {first} to {later[-1]}" if later else f"on {first}"
        dated.append((f"Used {when}", audiogram))
    if not dated or dated[-1][1] != patient.hearing.audiogram:
        dated.append(("Not yet used in a visit", patient.hearing.audiogram))
    label, present = dated.pop()
    return [(f"{label} (the present audiogram)", present), *reversed(dated)]
