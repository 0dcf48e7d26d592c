"""The form that calibrates an output against a sound level meter."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from tuner.gui.common.fields import Choices
from tuner.gui.common.widgets import Button, Card, Label, column, row
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.transducers import Transducer
from tuner.hearing.safety.calibration import REFERENCE_HZ, TONE_DBFS, TONES_HZ, Calibration
from tuner.readers.calibration_form import EQUIPMENT, CalibrationForm

_EXAMPLES = {"earphone": "TDH 39", "coupler": "IEC 60318-1", "system_volume": "100%"}
_PREPARE = (
    "1. Nobody may be wearing the earphones. Turn off the system’s sound enhancements, and set its "
    "volume to a value that you can find again."
)
_NAME = "2. Say what you are measuring."
_MEASURE = (
    f"3. Put each earphone on the coupler, play its tone (−{-TONE_DBFS} dBFS), and type what the "
    "sound level meter reads."
)
_CORRECTIONS = (
    "Type the corrections as the maker prints them: free field less coupler, usually negative. "
    "Without them the calibration is “level only”."
)
_MODELS = {each.value: each.label for each in Transducer} | {"": "Another"}


class CalibrationCard(Card):
    def __init__(self, play: Callable[[Ear, int], None], save: Callable[[], None]) -> None:
        super().__init__()
        self.model = Choices("Earphone model", _MODELS, self._choose_model)
        self.model.setPlaceholderText("Choose the earphones")
        self.equipment = {key: _field(label, 60) for key, label in EQUIPMENT.items()}
        self.readings = {
            ear: {hz: _field(f"{ear.title()} ear at {hz} Hz, in dB SPL") for hz in TONES_HZ}
            for ear in Ear
        }
        self.free_field = {
            hz: _field(f"Free-field correction at {hz} Hz, in dB") for hz in TONES_HZ
        }
        self.tones = {
            ear: {hz: Button("Play", partial(play, ear, hz)) for hz in TONES_HZ} for ear in Ear
        }
        self.per_frequency = QCheckBox("Each frequency")
        self.save = Button("Save calibration", save, "primary")
        self._other_tones: list[QWidget] = []
        self._corrections: list[QWidget] = [Label(_CORRECTIONS, "caption", wrap=True)]
        for key, field in self.equipment.items():
            field.setPlaceholderText(f"Such as {_EXAMPLES[key]}")

        self.add(
            row(Label("Calibrate", "heading"), None, self.per_frequency),
            Label(_PREPARE, wrap=True),
            row(Label(_NAME), self.model, None),
            row(
                *(
                    column(Label(text, "muted"), self.equipment[key], spacing=2)
                    for key, text in EQUIPMENT.items()
                )
            ),
            Label(_MEASURE, wrap=True),
            self._grid(),
            self._corrections[0],
            row(None, self.save),
        )
        self.per_frequency.toggled.connect(self._show_fields)
        self.equipment["earphone"].textChanged.connect(self._show_fields)
        self.begin_from(None)

    def form(self) -> CalibrationForm:
        shown = TONES_HZ if self.per_frequency.isChecked() else ()
        return CalibrationForm(
            equipment={key: field.text() for key, field in self.equipment.items()},
            readings={
                ear: {hz: fields[hz].text() for hz in (REFERENCE_HZ, *shown)}
                for ear, fields in self.readings.items()
            },
            free_field={hz: self.free_field[hz].text() for hz in shown},
        )

    def begin_from(self, last: Calibration | None) -> None:
        """Fill in the form but for the readings. Old ones would pass for a new calibration."""
        for key, field in self.equipment.items():
            field.setText(getattr(last, key, ""))
        known_db = last.free_field_db if last and not last.looks_reversed else {}
        for hz, field in self.free_field.items():
            field.setText(f"{0 - known_db[hz]:g}" if hz in known_db else "")
            for ear in Ear:
                self.readings[ear][hz].clear()
        self.model.select(Transducer.named(last.earphone) or "" if last else "none")
        self._show_fields()

    def _choose_model(self, key: str) -> None:
        self.equipment["coupler"].clear()
        self.equipment["earphone"].setText(Transducer(key).label if key else "")
        self._show_fields()
        for field in self.free_field.values():
            field.clear()

    def _grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        corrections = Label("Free field less coupler (dB)", "muted")
        grid.addWidget(corrections, 0, 5)
        self._corrections += [corrections, *self.free_field.values()]
        for place, ear in enumerate(Ear):
            grid.addWidget(Label(f"{ear.title()} (dB SPL)", ear), 0, 1 + 2 * place, 1, 2)
        for line, hz in enumerate(TONES_HZ, start=1):
            cells: list[QWidget] = [Label(f"{hz} Hz", "muted")]
            for ear in Ear:
                self.tones[ear][hz].setAccessibleName(f"Play {hz} Hz in the {ear} ear")
                cells += [self.tones[ear][hz], self.readings[ear][hz]]
            for place, cell in enumerate([*cells, self.free_field[hz]]):
                grid.addWidget(cell, line, place)
            self._other_tones += cells * (hz != REFERENCE_HZ)
        return grid

    def _show_fields(self) -> None:
        """A known earphone's corrections are Tuner's to supply, and hold only on its coupler."""
        each_frequency = self.per_frequency.isChecked()
        model = Transducer.named(self.equipment["earphone"].text())
        self.equipment["coupler"].setReadOnly(model is not None)
        if model:
            self.equipment["coupler"].setText(model.coupler)
        for widget in self._other_tones:
            widget.setVisible(each_frequency)
        for widget in self._corrections:
            widget.setVisible(each_frequency and model is None)


def _field(name: str, longest: int = 12) -> QLineEdit:
    field = QLineEdit(maxLength=longest)
    field.setAccessibleName(name)
    return field
