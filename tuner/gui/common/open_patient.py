"""The patient whose page is open. A change is stored before the screens hear of it."""

from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from tuner.app.library.catalogue import Library
from tuner.errors import TunerError
from tuner.storage.patient import Hearing, Patient
from tuner.storage.store import Store
from tuner.validation import revised


class OpenPatient(QObject):
    changed = Signal(Hearing)
    consent_changed = Signal()
    screen_changed = Signal()

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.library_store = store.library_store
        self.patient = Patient(id=0, code="", hearing=Hearing())

    @property
    def hearing(self) -> Hearing:
        return self.patient.hearing

    def programme_title(self, name: str | None) -> str:
        """A programme keeps its name if its goal has left the library."""
        with suppress(TunerError):
            return Library(self.library_store).goal(name).title if name else "Everyday"
        return str(name)

    def open(self, patient: Patient) -> None:
        self.patient = patient
        self.changed.emit(patient.hearing)
        self.screen_changed.emit()

    def change(self, **hearing: object) -> None:
        self._save(replace(self.patient, hearing=revised(self.hearing, **hearing)))
        self.changed.emit(self.hearing)

    def change_screen(self, **needs: object) -> None:
        self._save(replace(self.patient, screen=revised(self.patient.screen, **needs)))
        self.screen_changed.emit()

    def set_consent(self, consents: bool) -> None:
        self.patient = self._store.set_consent(self.patient, consents)
        self.consent_changed.emit()

    def _save(self, patient: Patient) -> None:
        self._store.save_patient(patient)
        self.patient = patient
