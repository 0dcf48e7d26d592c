"""The step that shows and changes the aids that the patient wears, and each ear's fit."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from tuner.app.station.settings import Station
from tuner.errors import InputError
from tuner.gui.common.fields import Choices
from tuner.gui.common.layout_chooser import LayoutChooser
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Button, Label, Notice, column, row
from tuner.gui.steps.fit.ear_card import EarCard
from tuner.gui.steps.fit.present_gains import PresentGainsDialog, TargetsDialog
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.coupling import Coupling
from tuner.hearing.audiology.prescriptions import RULES
from tuner.hearing.audiology.present_gains import Cell, completed, ears_with_medium_only
from tuner.hearing.audiology.targets import Targets
from tuner.reports import starting_fit
from tuner.reports.aid.features import value_text
from tuner.reports.charts import gain, speech_map
from tuner.storage.patient import Hearing
from tuner.storage.store import Store
from tuner.validation import revised

_RATIOS = {"1": "None (linear)", "1.5": "1.5:1", "2": "2:1", "3": "3:1"}
_SII_LOSSES = (0.05, 0.10, 0.15, 0.20)
_LONGEST_AID = 60
_FEATURES: dict[str, tuple[str, tuple[float | str, ...]]] = {
    "noise_reduction_db": ("Noise reduction", (0, 3, 6, 9, 12)),
    "microphone": ("Microphone", ("omni", "directional")),
    "speed": ("Speed", ("fast", "slow")),
}
_CAPTIONS = {
    "Speech map": (
        f"{speech_map.CAPTION} The limit is for a calibrated output, before any “Too loud”."
    ),
    "Gain": gain.FIT_CAPTION,
}


class FitStep(QWidget):
    def __init__(
        self, store: Store, current: OpenPatient, notice: Notice, station_folder: Path
    ) -> None:
        super().__init__()
        self._station_folder = station_folder
        self._current = current
        self._notice = notice
        self.aid = QLineEdit(placeholderText="The aid’s make and model", maxLength=_LONGEST_AID)
        self.aid.setAccessibleName("The aid’s make and model")
        self.aid.textEdited.connect(self._name_aid)
        self.programmes = Choices("Programme", {}, lambda _: self._show()).shrinkable()
        self.programmes.setMinimumContentsLength(12)
        self.features = {
            name: Choices(label, {}, partial(self._choose_feature, name))
            for name, (label, _) in _FEATURES.items()
        }
        self.fitting_program = LayoutChooser(current, store)
        self.targets = Button("Targets…", self._ask_for_targets)
        rules = {name: rule.label for name, rule in RULES.items()}
        self.rule = Choices("Prescription", rules, lambda name: self._change(rule=name, ratio=None))
        self.ratio = Choices("Compression", _RATIOS, lambda text: self._change(ratio=float(text)))
        self.ratio.setPlaceholderText("The rule’s own")
        self.present = Button("Enter present gains…", self._ask_for_gains)
        self.forget = Button("Remove present gains", self._forget_gains)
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
            *(
                part
                for each in self.features.values()
                for part in (Label(each.accessibleName()), each)
            ),
            None,
            spacing=6,
        )
        aids = row(
            self.programmes,
            (self.aid, 2),
            (self.fitting_program, 3),
            self.targets,
            self.present,
        )
        cards = row(*((card, 1) for card in self.ears.values()))
        allowance = row(
            Label("A result may lower audibility (SII) by up to"),
            self.sii_loss,
            (self._reference, 1),
            self.forget,
            self.chart,
        )
        self.setLayout(
            column(aids, choices, (cards, 1), self._caption, self._assumed, allowance, spacing=6)
        )
        self._show_chart(self.chart.key)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.aid.setText(self._current.hearing.aid)
            self.show_programmes([])

    def show_programmes(self, changed: Sequence[str | None]) -> None:
        """Offer the programmes with a fit of their own, and these, of which the first is shown."""
        names = dict.fromkeys([None, *self._current.hearing.programmes, *changed])
        self.programmes.offer({name or "": self._current.programme_title(name) for name in names})
        self.programmes.select(next(iter(changed), None) or "")
        self.programmes.setVisible(len(names) > 1)
        self._show()

    @property
    def _shown(self) -> Hearing:
        return self._current.hearing.in_programme(self.programmes.key or None)

    def _name_aid(self, text: str) -> None:
        with self._notice.catching():
            self._current.change(aid=text.strip())

    def _ask_for_gains(self) -> None:
        dialog = PresentGainsDialog(self, self._current, self._shown, self._take_gains)
        dialog.rejected.connect(self._show)  # A session's audiogram may have been taken.
        dialog.open()

    def _ask_for_targets(self) -> None:
        TargetsDialog(self, self._current, self._take_targets).open()

    def _take_targets(self, targets: Targets | None) -> None:
        self._change(targets=targets and targets.given_for(self._current.hearing.audiogram))

    def _take_gains(self, gains_db: dict[Cell, float], targets: Targets | None) -> None:
        self._record(self._shown.measured(completed(gains_db), ears_with_medium_only(gains_db)))
        if targets:
            self._take_targets(targets)

    def _forget_gains(self) -> None:
        hearing, name = self._current.hearing, self.programmes.key
        left = hearing.without_programme(name) if name else hearing.measured({})
        self._change(fittings=left.fittings)

    def _choose_feature(self, name: str, value: str) -> None:
        self._record(self._shown.with_features(**{name: value}))

    def _record(self, edited: Hearing) -> None:
        """Record an edit of the programme that is shown."""
        hearing, name = self._current.hearing, self.programmes.key
        if name and edited.starting_fit() != hearing.starting_fit(name):
            self._change(fittings=hearing.with_programme(name, edited.starting_fit()).fittings)
        elif not name:
            self._change(fittings=edited.fittings)

    def _choose_coupling(self, ear: Ear, coupling: Coupling) -> None:
        hearing = self._current.hearing
        if (
            coupling is Coupling.OPEN
            and (opened := hearing.with_features(dome="as worn")) != hearing
        ):
            worn = {each: hearing.coupling(each) for each in Ear}
            hearing = revised(opened, chosen_couplings=worn)
        couplings = hearing.chosen_couplings | {ear: coupling}
        self._change(chosen_couplings=couplings, fittings=hearing.fittings)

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
        hearing, name = self._shown, self.programmes.key
        for field, value in hearing.starting_fit().features:
            if (choices := self.features.get(field)) is not None:
                values = {_key(each): value_text(each) for each in (*_FEATURES[field][1], value)}
                choices.offer(values)
                choices.select(_key(value))
        compresses = any(hearing.takes_compression(ear) for ear in Ear)
        ratio = hearing.present_ratio if compresses else hearing.prescription.ratio
        self.rule.select(hearing.rule)
        self.sii_loss.select(f"{hearing.most_sii_loss:.2f}")
        try:
            self._reference.setText(starting_fit.reference(self._current.hearing))
        except InputError as error:  # An ear may keep an applied result and lose its thresholds.
            self._reference.setText(f"against a reference, but there is none. {error}.")
        self.ratio.select(f"{ratio or 0:g}")
        self.rule.setEnabled(hearing.is_prescribed)
        self.ratio.setEnabled(compresses or (hearing.is_prescribed and ratio is not None))
        self.present.setText(f"{'Edit' if hearing.present_gains else 'Enter'} present gains…")
        self.forget.setText("Use the everyday fit" if name else "Back to the prescription")
        self.forget.setVisible(name in hearing.programmes if name else bool(hearing.present_gains))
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


def _key(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:g}"
