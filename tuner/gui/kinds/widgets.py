"""The widgets of each kind of thing compared. No other widget knows one kind from another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from tuner.app.library.catalogue import Library
from tuner.app.planning import aid_setup, for_findings_only, recordings_setup
from tuner.audio.stimuli.sounds import SNR_RANGE_DB, USUAL_SNR_DB, Sound, SoundKind
from tuner.devices.control import Control
from tuner.devices.device import Device
from tuner.devices.options import Value
from tuner.devices.recording_set import RecordingSet, index_of, option_of
from tuner.gui.common.fields import Choices, Number, Stepped, form
from tuner.gui.common.widgets import Label, column
from tuner.hearing.audiology.audiogram import Ear
from tuner.reports.charts.chances import chance_chart, chance_course_chart, wins_chart
from tuner.reports.charts.estimate import likeliest_chart, result_chart, uncertainty_chart
from tuner.reports.charts.session import SessionChart
from tuner.session.events import Variant
from tuner.session.setup import AidSetup, RecordingsSetup, Setup
from tuner.session.state import Session
from tuner.storage.patient import Hearing

_EDITORS_ACROSS = 3


class SubjectChoices(QWidget):
    """The choices that remain once a device or a recording set has been picked."""

    changed = Signal()

    def offer(self, subject: Any, library: Library) -> None:
        raise NotImplementedError

    def setup(self, hearing: Hearing) -> Setup:
        raise NotImplementedError


class OptionEditor(QWidget):
    """A widget in which the audiologist sets an option by hand."""

    moved = Signal()

    def variant(self) -> Variant:
        raise NotImplementedError

    def show_variant(self, variant: Variant) -> None:
        raise NotImplementedError


class AidChoices(SubjectChoices):
    def __init__(self) -> None:
        super().__init__()
        self._device: Device | None = None
        self._sounds: dict[str, Sound] = {}
        self.sound = Choices("Sound", {}, self._picked).shrinkable()
        self.noise = Choices("Background", {}, self._picked).shrinkable()
        self.snr = Number("Signal to noise", "dB", *SNR_RANGE_DB)
        self.snr.show_value(USUAL_SNR_DB)
        self.findings_only = QCheckBox("Ignore the fitting range (no advice)")
        self.findings_only.setToolTip("For research. It gives findings, which cannot be applied.")
        fields = form(self.sound, self.noise, self.snr)
        fields.addWidget(self.findings_only, fields.rowCount(), 1)
        self.setLayout(fields)
        self.findings_only.clicked.connect(self.changed)
        self.snr.valueChanged.connect(self.changed)

    def offer(self, subject: Device, library: Library) -> None:
        self._device, self._sounds = subject, library.sounds()
        noises = [name for name, each in self._sounds.items() if each.kind is SoundKind.NOISE]
        self.sound.offer({name: name for name in self._sounds if name not in noises})
        self.noise.offer({"": "None"} | {name: name for name in noises})
        self.snr.setEnabled(bool(self.noise.key))

    def setup(self, hearing: Hearing) -> Setup:
        sound, noise = self._sounds[self.sound.key], self._sounds.get(self.noise.key)
        setup = aid_setup(hearing, self._device, sound.material(noise, self.snr.value()))
        return for_findings_only(setup) if self.findings_only.isChecked() else setup

    def _picked(self, _: str) -> None:
        self.snr.setEnabled(bool(self.noise.key))
        self.changed.emit()


class SettingEditor(OptionEditor):
    """Each aided ear has a row of the controls that change gain. The others are for both ears."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        compared = AidSetup.of(session.setup)
        self._names, controls = compared.device.names, compared.device.controls
        ears = [ear for ear in Ear if ear in compared.start.tables]
        self.controls: dict[Ear, dict[str, Number]] = {ear: {} for ear in ears}
        self.shared: dict[str, Number | Choices] = {}
        self.linked = QCheckBox("Link", self)
        self.linked.setAccessibleName("Adjust both ears alike")
        self.linked.setToolTip(self.linked.accessibleName())
        shaped = [each for each in controls if each.shape]
        self.linked.setVisible(len(ears) > 1 and bool(shaped))
        others = [each for each in controls if not each.shape]
        self.setLayout(column(self._for_each_ear(shaped), self._for_both_ears(others), spacing=4))

    def _for_each_ear(self, controls: Sequence[Control]) -> QGridLayout:
        grid = _editor_grid()
        grid.addWidget(self.linked, 0, 0)
        for index, each in enumerate(controls):
            block, place = divmod(index, _EDITORS_ACROSS)
            top = block * (len(self.controls) + 1)
            grid.addWidget(Label(each.label, "caption", wrap=True), top, place + 1)
            grid.setColumnStretch(place + 1, 1)
            for line, ear in enumerate(self.controls, top + 1):
                self.controls[ear][each.name] = number = _number(each, f"{each.label}, {ear} ear")
                number.valueChanged.connect(partial(self._move, each.name))
                grid.addWidget(number, line, place + 1)
                if not place:
                    grid.addWidget(Label(ear.capitalize(), ear), line, 0)
        return grid

    def _for_both_ears(self, controls: Sequence[Control]) -> QGridLayout:
        grid = _editor_grid()
        for index, each in enumerate(controls):
            field: Number | Choices
            if each.choices:
                labels = {choice: choice for choice in each.choices}
                field = Choices(each.label, labels, lambda _: self.moved.emit()).shrinkable()
            else:
                field = _number(each, each.label)
                field.valueChanged.connect(self.moved)
            self.shared[each.name] = field
            block, place = divmod(index, _EDITORS_ACROSS)
            grid.addWidget(Label(each.label, "caption", wrap=True), 2 * block, place)
            grid.addWidget(field, 2 * block + 1, place)
            grid.setColumnStretch(place, 1)
        return grid

    def variant(self) -> Variant:
        settings = {
            ear: {name: _value((self.shared | own)[name]) for name in self._names}
            for ear, own in self.controls.items()
        }
        first = next(iter(settings.values()))
        return Variant(option=first, by_ear={e: s for e, s in settings.items() if s != first})

    def show_variant(self, variant: Variant) -> None:
        self.linked.setChecked(not variant.by_ear)
        for ear, own in self.controls.items():
            for name, field in (self.shared | own).items():
                value = variant.in_ear(ear)[name]
                if isinstance(field, Choices):
                    field.select(str(value))
                else:
                    field.show_value(float(value))

    def _move(self, name: str, value: float) -> None:
        if self.linked.isChecked():
            for numbers in self.controls.values():
                numbers[name].show_value(value)
        self.moved.emit()


def _editor_grid() -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(4)
    grid.setHorizontalSpacing(10)
    return grid


def _number(control: Control, name: str) -> Number:
    return Stepped(name, control.unit, list(map(float, control.values)))


def _value(field: Number | Choices) -> Value:
    return field.key if isinstance(field, Choices) else field.value()


def _names(recordings: RecordingSet) -> dict[str, str]:
    return {each.name: each.name for each in recordings.candidates}


class RecordingChoices(SubjectChoices):
    _recordings: RecordingSet

    def __init__(self) -> None:
        super().__init__()
        self.present = Choices("Present candidate", {}, lambda _: self.changed.emit()).shrinkable()
        self.amplified = QCheckBox("Play them through the starting fit")
        self.amplified.setChecked(True)
        self.setLayout(column(form(self.present, self.amplified), None))
        self.amplified.clicked.connect(self.changed)

    def offer(self, subject: RecordingSet, library: Library) -> None:
        self._recordings = subject
        self.present.offer(_names(subject))

    def setup(self, hearing: Hearing) -> Setup:
        present, amplified = self.present.currentIndex(), self.amplified.isChecked()
        return recordings_setup(hearing, self._recordings, present, amplified)


class CandidateEditor(OptionEditor):
    def __init__(self, session: Session) -> None:
        super().__init__()
        names = _names(RecordingsSetup.of(session.setup).subject)
        self.candidate = Choices("Candidate, by hand", names, lambda _: self.moved.emit())
        self.candidate.shrinkable()
        self.setLayout(column(self.candidate))

    def variant(self) -> Variant:
        return Variant(option=option_of(self.candidate.currentIndex()))

    def show_variant(self, variant: Variant) -> None:
        self.candidate.setCurrentIndex(index_of(variant.option))


@dataclass(frozen=True)
class KindWidgets:
    choices: Callable[[], SubjectChoices]
    charts: tuple[SessionChart, SessionChart, SessionChart]
    """These charts show the result, how its uncertainty shrank, and what it rests on."""
    editor: Callable[[Session], OptionEditor]


WIDGETS: dict[type, KindWidgets] = {
    Device: KindWidgets(
        AidChoices, (result_chart, uncertainty_chart, likeliest_chart), SettingEditor
    ),
    RecordingSet: KindWidgets(
        RecordingChoices, (chance_chart, chance_course_chart, wins_chart), CandidateEditor
    ),
}


def widgets_of(session: Session) -> KindWidgets:
    return WIDGETS[type(session.setup.compared.subject)]
