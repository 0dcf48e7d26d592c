"""In this step the audiogram is typed, clicked on the chart, or opened from a file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from tuner.errors import InputError
from tuner.gui.common.fields import Choices
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Button, Card, Label, Notice, Scroll, column, panel, row
from tuner.gui.plots.plot import AudiogramChart
from tuner.gui.steps.audiogram.grid import AudiogramGrid, AudiogramHistory
from tuner.gui.steps.audiogram.opening import AudiogramOpener
from tuner.hearing.audiology.audiogram import Ear, Measure, Threshold
from tuner.hearing.audiology.cautions import cautions
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.audiology.transducers import Transducer
from tuner.readers.audiograms.listing import ImportedAudiogram
from tuner.reports.charts.audiogram import CAPTION
from tuner.storage.patient import Hearing
from tuner.validation import revised

_TABS = {Measure.AIR: "Air", Measure.BONE: "Bone", Measure.DISCOMFORT: "Discomfort"}
_FIRST_TYPED_HZ = 250
_NOTATION = "Leave untested ones blank. For no response type NR, or NR 100. For masked, 45 M."


class AudiogramStep(QWidget):
    fit_opened = Signal()
    """This says that a file has given the gains of the patient's aids too."""

    def __init__(self, current: OpenPatient, notice: Notice) -> None:
        super().__init__(acceptDrops=True)
        self._current = current
        self._notice = notice
        self.opener = AudiogramOpener(self, current, notice, self._take, self.fit_opened.emit)
        self.measures = {
            measure: Button(text, partial(self._choose_measure, measure), "tab")
            for measure, text in _TABS.items()
        }
        self._history = AudiogramHistory(current)
        self._grid = AudiogramGrid(current, self._history, notice)
        self.cells = self._grid.cells
        labels = {mode.value: mode.title() for mode in EarMode}
        self.modes = {
            ear: Choices(f"The {ear} ear is", labels, partial(self._choose_mode, ear))
            for ear in Ear
        }
        transducers = {each.value: each.label for each in Transducer}
        self.transducer = Choices("Audiometer’s transducer", transducers, self._choose_transducer)
        self.intolerant = QCheckBox("Finds everyday sounds too loud")
        self.chart = AudiogramChart()
        self.marking = {ear: QRadioButton(ear.title()) for ear in Ear}
        self.no_response = QCheckBox("No response")
        self.open_file = Button("Open a file…", self.opener.ask, keys="Ctrl+O")
        self.undo = Button("Undo", self._undo, keys="Ctrl+Z")
        self._history.can_undo.connect(self.undo.setEnabled)
        self._heading = Label(role="heading")
        self.cautions = Notice()
        self._lay_out()
        self.discard_typing()
        self.setFocusProxy(self.cells[Ear.RIGHT, _FIRST_TYPED_HZ])

        current.changed.connect(self._show)
        self.chart.picked.connect(self._mark)
        self.intolerant.clicked.connect(self._choose_intolerant)

    def commit(self) -> None:
        """Raises ``InputError`` if a cell is mistyped."""
        self._grid.commit()

    def discard_typing(self) -> None:
        """Make ready for another patient, with nothing half typed and nothing to undo."""
        self._history.forget()
        self.marking[Ear.RIGHT].setChecked(True)
        self.no_response.setChecked(False)
        self._grid.switch_to(Measure.AIR)
        self._show_measure()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        first, *others = event.mimeData().urls()
        with self._notice.catching():
            if others:
                raise InputError("Several files were dropped: drop only this patient’s audiogram")
            self.opener.load(Path(first.toLocalFile()))

    def _lay_out(self) -> None:
        line = self._grid.rowCount()
        self._grid.addWidget(Label("Ear is", "muted"), line, 0, Qt.AlignmentFlag.AlignRight)
        for place, modes in enumerate(self.modes.values(), start=1):
            self._grid.addWidget(modes, line, place)
        # A caution under the chart would move it between two clicks.
        remarks = Scroll()
        remarks.setWidget(panel(column(self.cautions, None)))
        remarks.setMinimumHeight(1)
        typed = Card(
            row(*self.measures.values(), None, Label("dB HL", "muted"), spacing=2),
            self._grid,
            Label(_NOTATION, "caption", wrap=True),
            (remarks, 1),
        )
        typed.setFixedWidth(390)
        self.chart.setAcceptDrops(False)
        clicked = Card(
            row(
                self._heading,
                *self.marking.values(),
                self.no_response,
                None,
                self.undo,
                self.open_file,
            ),
            (self.chart, 1),
            Label(CAPTION, "caption", wrap=True),
            Label("Click a mark again to remove it. Drop a file here to open it.", "caption"),
            row(Label("Measured with", "muted"), self.transducer, None, self.intolerant),
        )
        self.setLayout(column(row(typed, (clicked, 1))))

    def _take(self, imported: ImportedAudiogram) -> None:
        hearing = self._current.hearing
        modes = {} if imported.audiogram.thresholds else hearing.chosen_modes
        with self._notice.catching():
            self._grid.switch_to(Measure.AIR)
            self._show_measure()
            audiogram = imported.applied_to(hearing.audiogram)
            self._history.change(audiogram=audiogram, chosen_modes=modes)

    def _undo(self) -> None:
        with self._notice.catching():
            self._grid.switch_to(self._grid.measure)
            self._history.undo()

    def _mark(self, frequency_hz: int, level_db_hl: int) -> None:
        ear = next(ear for ear, button in self.marking.items() if button.isChecked())
        point = Threshold.checked(ear, frequency_hz, level_db_hl, self.no_response.isChecked())
        again = point == self._grid.stored(ear, frequency_hz)
        with self._notice.catching():
            self._grid.put(ear, frequency_hz, None if again else point)

    def _choose_measure(self, measure: Measure) -> None:
        with self._notice.catching():
            self.commit()
            self._grid.switch_to(measure)
        self._show_measure()

    def _choose_mode(self, ear: Ear, mode: str) -> None:
        with self._notice.catching():
            chosen = self._current.hearing.chosen_modes | {ear: EarMode(mode)}
            self._current.change(chosen_modes=chosen)

    def _choose_transducer(self, name: str) -> None:
        with self._notice.catching():
            self._history.change(
                audiogram=revised(self._current.hearing.audiogram, transducer=name)
            )

    def _choose_intolerant(self, intolerant: bool) -> None:
        with self._notice.catching():
            self._current.change(intolerant=intolerant)

    def _show_measure(self) -> None:
        self._heading.setText(f"Click to mark {self._grid.measure.label.lower()}")
        for measure, tab in self.measures.items():
            tab.setChecked(measure is self._grid.measure)

    def _show(self, hearing: Hearing) -> None:
        self.chart.show_audiogram(hearing.audiogram)
        self.cautions.say("\n".join(cautions(hearing.audiogram)))
        self.transducer.select(hearing.audiogram.transducer)
        self.intolerant.setChecked(hearing.intolerant)
        for ear, modes in self.modes.items():
            modes.select(hearing.mode(ear))
