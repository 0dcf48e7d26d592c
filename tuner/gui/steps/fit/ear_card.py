"""This card shows one ear's starting fit: its coupling, its chart and its gains."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QStackedWidget

from tuner.app.station.settings import Station
from tuner.gui.common.fields import Choices
from tuner.gui.common.widgets import Card, Label, column, panel, row
from tuner.gui.plots.plot import Plot
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.coupling import Coupling
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.hearing.safety import discomfort
from tuner.hearing.safety.fitting_range import ZERO_HL_DB_SPL
from tuner.reports import phrases, starting_fit
from tuner.reports.charts.gain import fit_chart
from tuner.reports.charts.speech_map import speech_map_chart
from tuner.reports.description import MappedEar
from tuner.storage.patient import Hearing

_NAMES_WIDTH = 140


class EarCard(Card):
    def __init__(self, ear: Ear, choose_coupling: Callable[[Coupling], object]) -> None:
        super().__init__()
        self._ear = ear
        self.source, self._unaided = Label(role="muted"), Label(role="muted")
        self._unaided.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.coupling = Choices(
            f"Coupling of the {ear} ear", {}, lambda name: choose_coupling(Coupling(name))
        )
        self.coupling.setSizeAdjustPolicy(Choices.SizeAdjustPolicy.AdjustToContents)
        self.coupling.setPlaceholderText("None chosen")
        self.held, self.audibility = Label(wrap=True), Label(role="muted", wrap=True)
        self.speech_map, self._gain_plot = Plot(), Plot()
        self.charts = QStackedWidget()
        self.charts.addWidget(self.speech_map)
        self.charts.addWidget(self._gain_plot)
        self.cells = [[Label() for _ in FREQUENCIES_HZ] for _ in INPUT_LEVELS_DB_SPL]
        self._aided = panel(
            column(
                row(Label("Coupling"), self.coupling, (self.held, 1)),
                (self.charts, 1),
                self.audibility,
                self._table(),
                spacing=4,
            )
        )
        heading = row(Label(f"{ear.title()} ear", ear), None, self.source)
        self.add(heading, (self._aided, 1), (self._unaided, 1))

    def show_hearing(self, hearing: Hearing, station: Station) -> None:
        ear, fit = self._ear, hearing.starting_fit()
        table = fit.tables.get(ear)
        self.source.setText(starting_fit.source(hearing, ear) if table else "")
        self._aided.setVisible(table is not None)
        self._unaided.setVisible(table is None)
        self._unaided.setText(f"This ear is {fit.modes[ear]}, so it is not tuned.")
        if table is None:
            return
        suggested = hearing.suggested_coupling(ear)
        self.coupling.offer(
            {
                each.value: f"{label} (suggested)" if each is suggested else label
                for each, label in starting_fit.COUPLINGS.items()
            }
        )
        self.coupling.select(hearing.coupling(ear) or "")
        self.held.setText(starting_fit.held(hearing.held_db(ear)))
        self.audibility.setText(starting_fit.audibility(hearing.audiogram, ear, table))
        calibration = station.calibration(station.output_name or "")
        zero_db_spl = calibration.zero_hl_db_spl if calibration else ZERO_HL_DB_SPL
        limit_db_spl = min(
            station.ceiling_db_spl, discomfort.limit_db_spl(hearing.audiogram, ear, zero_db_spl)
        )
        mapped = MappedEar(
            ear, fit, None, limit_db_spl - zero_db_spl, targets=hearing.present_targets
        )
        self.speech_map.show_chart(speech_map_chart(hearing.audiogram, mapped))
        self._gain_plot.show_chart(fit_chart(fit, ear))
        for labels, gains_db in zip(self.cells, table.gain_db, strict=True):
            for label, gain_db in zip(labels, gains_db, strict=True):
                label.setText(phrases.plain(gain_db, 1))

    def _table(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setColumnMinimumWidth(0, _NAMES_WIDTH)
        headings = [Label(phrases.frequency_label(hz), "muted") for hz in FREQUENCIES_HZ]
        headings[0].setText(f"{FREQUENCIES_HZ[0]} Hz")
        names = ["Insertion gain (dB)", *phrases.LEVEL_NAMES.values()]
        for line, (name, labels) in enumerate(zip(names, [headings, *self.cells], strict=True)):
            grid.addWidget(Label(name, "muted"), line, 0)
            for place, label in enumerate(labels, start=1):
                grid.addWidget(label, line, place, Qt.AlignmentFlag.AlignRight)
        return grid
