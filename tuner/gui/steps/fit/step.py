"""The step that shows and changes the starting fit of each ear."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tuner.app.station.settings import Station
from tuner.errors import InputError
from tuner.gui.common.fields import Choices
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Button, Label, Notice, column, row
from tuner.gui.steps.fit.ear_card import EarCard
from tuner.gui.steps.fit.present_gains import PresentGainsDialog
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.coupling import Coupling
from tuner.hearing.audiology.prescriptions import RULES
from tuner.hearing.audiology.present_gains import Cell, completed, ears_with_medium_only
from tuner.reports import starting_fit
from tuner.reports.charts import gain, speech_map
from tuner.validation import revised

_RATIOS = {"1": "None (linear)", "1.5": "1.5:1", "2": "2:1", "3": "3:1"}
_SII_LOSSES = (0.05, 0.10, 0.15, 0.20)
_CAPTIONS = {
    "Speech map": (
        f"{speech_map.CAPTION} The limit is for a calibrated output, before any “Too loud”."
    ),
    "Gain": gain.FIT_CAPTION,
}


class FitStep(QWidget):
    def __init__(self, current: OpenPatient, notice: Notice, station_folder: Path) -> None:
        super().__init__()
        self._station_folder = station_folder
        self._current = current
        self._notice = notice
        rules = {name: rule.label for name, rule in RULES.items()}
        self.rule = Choices("Prescription", rules, lambda name: self._change(rule=name, ratio=None))
        self.ratio = Choices("Compression", _RATIOS, lambda text: self._change(ratio=float(text)))
        self.ratio.setPlaceholderText("The rule’s own")
        self.present = Button("Enter present gains…", self._ask_for_gains)
        self.forget = Button("Remove present gains", lambda: self._take_gains({}))
        self.ears = {ear: EarCard(ear, partial(self._choose_coupling, ear)) for ear in Ear}
        self.chart = Choices("Chart", {name: name for name in _CAPTIONS}, self._show_chart)
        losses = {f"{each:.2f}": f"{each:.2f}" for each in _SII_LOSSES}
        self.sii_loss = Choices(
            "Most loss of audibility", losses, lambda text: self._change(most_sii_loss=float(text))
        )
        self._reference = Label(role="muted", wrap=True)
        self._caption = Label(role="caption", wrap=True)
        self._assumed = Notice("muted")
        choices = row(
            Label("Prescription"),
            self.rule,
            Label("Compression"),
            self.ratio,
            Label("Chart"),
            self.chart,
            None,
            self.forget,
            self.present,
        )
        cards = row(*((card, 1) for card in self.ears.values()))
        allowance = row(
            Label("A result may lower audibility (SII) by up to"),
            self.sii_loss,
            (self._reference, 1),
        )
        self.setLayout(
            column(choices, (cards, 1), self._caption, self._assumed, allowance, spacing=6)
        )
        self._show_chart(self.chart.key)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _ask_for_gains(self) -> None:
        dialog = PresentGainsDialog(self, self._current, self._take_gains)
        dialog.rejected.connect(self._show)  # A session's audiogram may have been taken.
        dialog.open()

    def _take_gains(self, gains_db: dict[Cell, float]) -> None:
        tables, medium_only = completed(gains_db), ears_with_medium_only(gains_db)
        self._change(fittings=self._current.hearing.measured(tables, medium_only).fittings)

    def _choose_coupling(self, ear: Ear, coupling: Coupling) -> None:
        self._change(chosen_couplings=self._current.hearing.chosen_couplings | {ear: coupling})

    def _show_chart(self, name: str) -> None:
        self._caption.setText(_CAPTIONS[name])
        for card in self.ears.values():
            card.charts.setCurrentIndex(self.chart.currentIndex())

    def _change(self, **hearing: object) -> None:
        """Apply a change, unless it would leave the patient with no starting fit."""
        with self._notice.catching():
            revised(self._current.hearing, **hearing).starting_fit()
            self._current.change(**hearing)
        self._show()

    def _show(self) -> None:
        hearing = self._current.hearing
        compresses = any(hearing.takes_compression(ear) for ear in Ear)
        ratio = hearing.present_ratio if compresses else hearing.prescription.ratio
        self.rule.select(hearing.rule)
        self.sii_loss.select(f"{hearing.most_sii_loss:.2f}")
        try:
            self._reference.setText(starting_fit.reference(hearing))
        except InputError as error:  # An ear may keep an applied result and lose its thresholds.
            self._reference.setText(f"against a reference, but there is none. {error}.")
        self.ratio.select(f"{ratio or 0:g}")
        self.rule.setEnabled(hearing.is_prescribed)
        self.ratio.setEnabled(compresses or (hearing.is_prescribed and ratio is not None))
        self.present.setText(f"{'Edit' if hearing.present_gains else 'Enter'} present gains…")
        self.forget.setVisible(bool(hearing.present_gains))
        self._assumed.say(" ".join(hearing.audiogram.assumptions()))
        station = self._station()
        for card in self.ears.values():
            card.show_hearing(hearing, station)

    def _station(self) -> Station:
        """Unreadable settings must not leave another patient's fit on the screen."""
        try:
            return Station.load(self._station_folder)
        except InputError:
            return Station()  # The next step, which needs them, names the fault.
