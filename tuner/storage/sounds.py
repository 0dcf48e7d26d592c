"""A patient's own sounds. They are kept as the library's are, under a kind for that patient."""

from collections.abc import Mapping
from threading import Event

from tuner.errors import StoreError
from tuner.storage import library, strict, tombstones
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
            sql.execute("DELETE FROM deletions WHERE mark = ?", _mark(_kind(patient_id), body))

    def remove(self, patient_id: int, name: str, stop: Event | None = None) -> None:
        """Remove a sound, and erase those of its clips that no session uses."""
        kind = _kind(patient_id)
        with self._database.transaction() as sql:
            if body := self._entries.bodies(kind).get(name):
                sql.execute("INSERT OR IGNORE INTO deletions VALUES (?)", _mark(kind, body))
            self._entries.remove(kind, name)
        self._database.scrub(stop)


def forget(sql: sqlite3.Connection, patient_id: int) -> None:
    sql.execute("DELETE FROM entries WHERE kind = ?", (_kind(patient_id),))


def forget_removed(sql: sqlite3.Connection, deletions: set[str]) -> int:
    """Delete from a restored store the sounds that were removed since, and count them."""
    rows = sql.execute("SELECT id, kind, body FROM entries").fetchall()
    removed = [(entry,) for entry, kind, body in rows if deletions.issuperset(_mark(kind, body))]
    sql.executemany("DELETE FROM entries WHERE id = ?", removed)
    library.drop_unused_clips(sql)
    return len(removed)


def _mark(kind: str, body: str) -> list[str]:
    """The body names the clips by their hashes, so the mark fits no other recording."""
    return list(tombstones.marks([f"{kind} {body}"]))


def _kind(patient_id: int) -> str:
    """A store never gives a patient's id to another, even after a deletion."""
    return f"sound of patient {patient_id}"
