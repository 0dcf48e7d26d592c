"""The free choice of what is compared, on which sound, and with which question."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from tuner.app.library.catalogue import Library
from tuner.app.planning import equally_loud
from tuner.devices.device import Device
from tuner.devices.recording_set import RecordingSet
from tuner.gui.common.fields import Choices, Number, form
from tuner.gui.common.widgets import Button, Label, Pages, column, panel, row
from tuner.gui.kinds.widgets import WIDGETS, SubjectChoices
from tuner.hearing.audiology.gain_table import INPUT_LEVELS_DB_SPL
from tuner.session.material import USUAL_INPUT_DB_SPL
from tuner.session.setup import Setup
from tuner.storage.patient import Hearing
from tuner.validation import revised

_CRITERIA = {
    "committee": "By the committee (recommended)",
    "fixed-committee": "By a fixed committee, as published (slower)",
    "best-setting": "To narrow the best setting, with no committee",
}


class CustomForm(QWidget):
    changed = Signal()

    def __init__(self, library: Library, preview: Callable[[], None]) -> None:
        super().__init__()
        self._library = library
        self._subjects: list[Device | RecordingSet] = []
        self._choices = {kind: widgets.choices() for kind, widgets in WIDGETS.items()}
        self._pages = Pages(*self._choices.values())
        self.subject = Choices("Device", {}, self._picked).shrinkable()
        self.level = Number(
            "Input level", "dB SPL", INPUT_LEVELS_DB_SPL[0], INPUT_LEVELS_DB_SPL[-1]
        )
        self.level.show_value(USUAL_INPUT_DB_SPL)
        self.question = Choices("Question", {}, lambda _: self.changed.emit()).shrinkable()
        self.criterion = Choices("Pairs (advanced)", _CRITERIA).shrinkable()
        self.population = Label(role="caption", wrap=True)
        self.preview = Button("Preview, softly", preview)
        self.match_loudness = QCheckBox("Make them equally loud")
        self._for_recordings = panel(column(form(self.match_loudness)))
        asked = form(self.question, self.criterion)
        fields = form(self.subject, self.level), self._pages, self._for_recordings, asked
        self.setLayout(column(*fields, row((self.population, 1), self.preview), None, spacing=6))
        self.match_loudness.clicked.connect(self.changed)
        self.level.valueChanged.connect(self.changed)
        for choices in self._choices.values():
            choices.changed.connect(self.changed)

    @property
    def choices(self) -> SubjectChoices:
        return self._choices[type(self._chosen)]

    def offer(self, language: str) -> None:
        """Offer what the library now holds, with the questions that this language has."""
        library = self._library
        devices, sets = library.devices(), library.recording_sets()
        self._subjects = [*devices.values(), *sets.values()]
        # A device stays chosen when another version takes its place.
        keys = [*devices, *(each.identity for each in sets.values())]
        self.subject.offer({k: each.title for k, each in zip(keys, self._subjects, strict=True)})
        self.question.offer({each: each for each in library.wording(language).questions})
        self._show_choices()

    def setup(self, hearing: Hearing) -> Setup:
        setup = self.choices.setup(hearing)
        if isinstance(self._chosen, RecordingSet) and self.match_loudness.isChecked():
            setup = equally_loud(setup)
        material = revised(setup.material, input_db_spl=self.level.value())
        return revised(
            setup, material=material, question=self.question.key, criterion=self.criterion.key
        )

    @property
    def _chosen(self) -> Device | RecordingSet:
        return self._subjects[self.subject.currentIndex()]

    def _picked(self, _: str) -> None:
        self._show_choices()
        self.changed.emit()

    def _show_choices(self) -> None:
        self.choices.offer(self._chosen, self._library)
        self._pages.setCurrentWidget(self.choices)
        self._for_recordings.setVisible(isinstance(self._chosen, RecordingSet))
