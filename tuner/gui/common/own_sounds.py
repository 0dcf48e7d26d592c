"""The open patient's own voices and places, which can be a goal's talker and its noise."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from tuner.app import voices
from tuner.audio.stimuli.sounds import Sound, SoundKind
from tuner.gui.common import dialogs
from tuner.gui.common.fields import Choices
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.recording_dialog import RecordingDialog
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Label, Notice, column, panel, row
from tuner.session.visits.goal import Goal
from tuner.storage.store import Store

_USUAL = {"": "The goal’s own"}
_WHOSE = "Ask before you record anyone. It is kept for this patient alone, and deleted with them."
_REMOVAL = "A session that used it keeps its copy until the patient is deleted."


class OwnSounds(QWidget):
    """This is one button until the patient has a sound. A choice lasts until another is opened."""

    changed = Signal()

    def __init__(self, store: Store, current: OpenPatient, controller: SessionController) -> None:
        super().__init__()
        self._store, self._current, self._controller = store, current, controller
        self._sounds: dict[str, Sound] = {}
        self._patient_id = current.patient.id
        self.talker = Choices("Talker", _USUAL, lambda _: self.changed.emit()).shrinkable()
        self.noise = Choices("Noise", _USUAL, lambda _: self.changed.emit()).shrinkable()
        self._choices = {SoundKind.SPEECH: self.talker, SoundKind.NOISE: self.noise}
        self.add = Button("Add a voice or a place…", self._add)
        self.remove = QPushButton("Remove")
        self._removals = QMenu(self)
        self.remove.setMenu(self._removals)
        self.notice = Notice()
        self._chosen = panel(
            row(
                Label("Talker", "muted"), (self.talker, 1), Label("Noise", "muted"), (self.noise, 1)
            )
        )
        buttons = row(self.add, self.remove, None)
        self.setLayout(column(self._chosen, buttons, self.notice, spacing=6))
        current.changed.connect(self._offer)
        self._offer()

    def applied(self, goal: Goal) -> Goal:
        """Give the goal with the chosen talker and noise."""
        talker, noise = (self._sounds.get(each.key) for each in (self.talker, self.noise))
        return voices.with_sounds(goal, talker, noise)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._offer()

    def _offer(self) -> None:
        patient, self._sounds = self._current.patient, {}
        with self.notice.catching():
            self._sounds = voices.sounds_of(self._store, patient)
        for kind, choices in self._choices.items():
            if patient.id != self._patient_id:
                choices.select("")
            choices.offer(_USUAL | {n: n for n, each in self._sounds.items() if each.kind is kind})
        self._patient_id = patient.id
        self._removals.clear()
        for name in self._sounds:
            self._removals.addAction(name.replace("&", "&&"), partial(self._remove, name))
        self._chosen.setVisible(bool(self._sounds))
        self.remove.setVisible(bool(self._sounds))

    def _add(self) -> None:
        keep = partial(voices.keep, self._store, self._current.patient)
        name = RecordingDialog(self, self._controller, self._sounds, keep).ask(_WHOSE)
        self._offer()
        if sound := self._sounds.get(name or ""):
            self._choices[sound.kind].select(sound.label)
            self.changed.emit()

    def _remove(self, name: str) -> None:
        self._controller.silence()
        if dialogs.confirm(self, f"Remove {name}?", _REMOVAL, "Remove"):
            remove = partial(self._store.patient_sounds.remove, self._patient_id, name)
            with self.notice.catching():
                try:
                    dialogs.wait_for(self, "Removing…", remove)
                finally:
                    self._offer()
                    self.changed.emit()
