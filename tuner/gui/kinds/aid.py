"""The widgets that choose the sound for a simulated aid, and set its controls by hand."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout

from tuner.app.library.catalogue import Library
from tuner.app.planning import aid_setup, for_findings_only
from tuner.audio.stimuli.sounds import SNR_RANGE_DB, USUAL_SNR_DB, Sound, SoundKind
from tuner.devices.device import Device
from tuner.gui.common.fields import Choices, Number, form
from tuner.gui.common.widgets import Label
from tuner.gui.kinds.editors import OptionEditor, SubjectChoices
from tuner.hearing.audiology.audiogram import Ear
from tuner.session.events import Variant
from tuner.session.setup import AidSetup, Setup
from tuner.session.state import Session
from tuner.storage.patient import Hearing

_EDITORS_ACROSS = 3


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
    """Each aided ear has a row of controls. While the ears are linked, the rows move together."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        compared = AidSetup.of(session.setup)
        ears = [ear for ear in Ear if ear in compared.start.tables]
        self.controls: dict[Ear, dict[str, Number]] = {ear: {} for ear in ears}
        self.linked = QCheckBox("Link", self)
        self.linked.setAccessibleName("Adjust both ears alike")
        self.linked.setToolTip(self.linked.accessibleName())
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(10)
        grid.addWidget(self.linked, 0, 0)
        self.linked.setVisible(len(ears) > 1)
        for index, each in enumerate(compared.device.controls):
            block, place = divmod(index, _EDITORS_ACROSS)
            top = block * (len(ears) + 1)
            grid.addWidget(Label(each.label, "caption", wrap=True), top, place + 1)
            grid.setColumnStretch(place + 1, 1)
            for line, ear in enumerate(ears, top + 1):
                name = f"{each.label}, {ear} ear"
                number = Number(name, each.unit, each.minimum, each.maximum, each.step)
                number.valueChanged.connect(partial(self._move, each.name))
                self.controls[ear][each.name] = number
                grid.addWidget(number, line, place + 1)
                if not place:
                    grid.addWidget(Label(ear.capitalize(), ear), line, 0)

    def variant(self) -> Variant:
        settings = {
            ear: {name: number.value() for name, number in numbers.items()}
            for ear, numbers in self.controls.items()
        }
        first = next(iter(settings.values()))
        return Variant(option=first, by_ear={e: s for e, s in settings.items() if s != first})

    def show_variant(self, variant: Variant) -> None:
        self.linked.setChecked(not variant.by_ear)
        for ear, numbers in self.controls.items():
            for name, number in numbers.items():
                number.show_value(variant.in_ear(ear)[name])

    def _move(self, name: str, value: float) -> None:
        if self.linked.isChecked():
            for numbers in self.controls.values():
                numbers[name].show_value(value)
        self.moved.emit()
