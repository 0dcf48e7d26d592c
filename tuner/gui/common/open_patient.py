"""The patient whose page is open. A change is stored before the screens hear of it."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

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
