"""The open patient's own voices and places, which can be a goal's talker and its noise."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from tuner.app import voices
from tuner.app.library.catalogue import Library
from tuner.app.library.wording import ENGLISH, needs_talker, spoken
from tuner.audio.stimuli.sounds import Sound, SoundKind
from tuner.gui.common import dialogs
from tuner.gui.common.fields import Choices
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.recording_dialog import RecordingDialog
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Label, Notice, column, panel, row
from tuner.session.visits.goal import Goal
from tuner.storage.own_files import kept_copies_warning
from tuner.storage.store import Store

_USUAL = {"": "The goal’s own"}
_WHOSE = "Ask before you record anyone. It is kept for this patient alone, and deleted with them."
_REMOVAL = "A session that used it keeps its answers, but can no longer be played or resumed."


class OwnSounds(QWidget):
    """This is one button until the patient has a sound. A choice lasts until another is opened."""

    changed = Signal()

    def __init__(self, store: Store, current: OpenPatient, controller: SessionController) -> None:
        super().__init__()
        self._store, self._current, self._controller = store, current, controller
        self._sounds: dict[str, Sound] = {}
        self._patient_id = current.patient.id
        self._language = ENGLISH
        self._music: set[tuple[str, ...]] = set()
        self._usual: Sound | None = None
        self.talker = Choices("Talker", _USUAL, lambda _: self.changed.emit()).shrinkable()
        self.noise = Choices("Noise", _USUAL, lambda _: self.changed.emit()).shrinkable()
        self._choices = {SoundKind.SPEECH: self.talker, SoundKind.NOISE: self.noise}
        self.add = Button("Add a voice or a place…", self._add)
        self.remove = QPushButton("Remove")
        self._removals = QMenu(self)
        self.remove.setMenu(self._removals)
        self.notice, self.suggestion = Notice(), Notice("caption")
        self._chosen = panel(
            row(
                Label("Talker", "muted"), (self.talker, 1), Label("Noise", "muted"), (self.noise, 1)
            )
        )
        buttons = row(self.add, self.remove, None)
        self.setLayout(column(self.suggestion, self._chosen, buttons, self.notice, spacing=6))
        current.changed.connect(self.offer)
        self.offer()

    def applied(self, goal: Goal) -> Goal:
        """Give the goal with the chosen noise, and the chosen talker or else the language's."""
        talker = self._talker if self._is_spoken(goal) else None
        return voices.with_sounds(goal, talker, self._sounds.get(self.noise.key))

    def show_for(self, goals: Sequence[Goal]) -> None:
        """Suggest a talker if one of these goals would be heard in a foreign language."""
        is_spoken = any(map(self._is_spoken, goals))
        lacking = is_spoken and needs_talker(self._language) and not self._talker
        line = f"The talker speaks English. Record one for {spoken(self._language)} in the Library."
        self.suggestion.say(line * lacking)
        self.setVisible(bool(goals))

    def _is_spoken(self, goal: Goal) -> bool:
        """A clinic's goal may give its music a type of any name."""
        return voices.has_talker(goal.material) and goal.material.excerpts not in self._music

    @property
    def _talker(self) -> Sound | None:
        return self._sounds.get(self.talker.key, self._usual)

    def offer(self) -> None:
        patient, self._sounds, self._usual = self._current.patient, {}, None
        library = Library(self._store.library_store)
        with self.notice.catching():
            self._sounds = voices.sounds_of(self._store, patient)
            self._language = library.languages.resolve(patient.screen.language)
            self._music = {s.clips for s in library.sounds().values() if s.kind is SoundKind.MUSIC}
            self._usual = voices.usual_talker(library, patient)
        for kind, choices in self._choices.items():
            if patient.id != self._patient_id:
                choices.select("")
            usual = {"": self._usual.label} if self._usual and choices is self.talker else _USUAL
            choices.offer(usual | {n: n for n, each in self._sounds.items() if each.kind is kind})
        self._patient_id = patient.id
        self._removals.clear()
        for name in self._sounds:
            self._removals.addAction(name.replace("&", "&&"), partial(self._remove, name))
        self._chosen.setVisible(bool(self._sounds))
        self.remove.setVisible(bool(self._sounds))

    def _add(self) -> None:
        keep = partial(voices.keep, self._store, self._current.patient)
        name = RecordingDialog(self, self._controller, self._sounds, keep).ask(_WHOSE)
        self.offer()
        if sound := self._sounds.get(name or ""):
            self._choices[sound.kind].select(sound.label)
            self.changed.emit()

    def _remove(self, name: str) -> None:
        self._controller.silence()
        warning = _REMOVAL + kept_copies_warning(self._store.folder)
        if dialogs.confirm(self, f"Remove {name}?", warning, "Remove"):
            remove = partial(self._store.remove_sound, self._patient_id, name)
            with self.notice.catching():
                try:
                    dialogs.wait_for(self, "Removing…", remove)
                finally:
                    self.offer()
                    self.changed.emit()
