"""A patient's own sounds. They are kept as the library's are, under a kind for that patient."""

from collections.abc import Mapping
from threading import Event

from tuner.errors import StoreError
from tuner.storage import library, strict
from tuner.storage.binding import sqlite3
from tuner.storage.database import Database


class PatientSounds:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._entries = library.LibraryStore(database)

    def of(self, patient_id: int, model: type[strict.Model]) -> dict[str, strict.Model]:
        return self._entries.entries(_kind(patient_id), model)

    def put(self, patient_id: int, name: str, body: str, clips: Mapping[str, bytes]) -> None:
        with self._database.transaction() as sql:
            if not sql.execute("SELECT 1 FROM patients WHERE id = ?", (patient_id,)).fetchone():
                raise StoreError("This patient has been deleted, so the recording was not kept")
            self._entries.put(_kind(patient_id), name, body, clips)

    def remove(self, patient_id: int, name: str, stop: Event | None = None) -> None:
        """Remove a sound, and erase those of its clips that no session uses."""
        self._entries.remove(_kind(patient_id), name)
        self._database.scrub(stop)


def forget(sql: sqlite3.Connection, patient_id: int) -> None:
    sql.execute("DELETE FROM entries WHERE kind = ?", (_kind(patient_id),))


def _kind(patient_id: int) -> str:
    """A store never gives a patient's id to another, even after a deletion."""
    return f"sound of patient {patient_id}"
