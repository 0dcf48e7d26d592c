"""A patient's own sounds. They are kept as the library's are, under a kind for that patient."""

from collections.abc import Mapping

from tuner.errors import StoreError
from tuner.storage import library, strict, tombstones
from tuner.storage.binding import sqlite3
from tuner.storage.database import Database

_KIND = "sound of patient "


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


def erase(sql: sqlite3.Connection, patient_id: int, name: str) -> None:
    """Delete a sound, and leave the mark that keeps a restore from bringing it back."""
    kind = _kind(patient_id)
    rows = sql.execute("SELECT id, body FROM entries WHERE kind = ? AND name = ?", (kind, name))
    for entry, body in rows.fetchall():
        sql.execute("INSERT OR IGNORE INTO deletions VALUES (?)", _mark(kind, body))
        _delete(sql, entry, kind)


def forget(sql: sqlite3.Connection, patient_id: int) -> None:
    sql.execute("DELETE FROM entries WHERE kind = ?", (_kind(patient_id),))


def forget_removed(sql: sqlite3.Connection, deletions: set[str]) -> int:
    """Delete from a restored store the sounds that were removed since, and count them."""
    rows = sql.execute("SELECT id, kind, body FROM entries").fetchall()
    removed = [(entry, kind) for entry, kind, body in rows if deletions >= {*_mark(kind, body)}]
    for entry, kind in removed:
        _delete(sql, entry, kind)
    return len(removed)


def _delete(sql: sqlite3.Connection, entry: int, kind: str) -> None:
    """Delete an entry with its clips, which that patient's sessions then hold no longer."""
    sql.execute(
        "DELETE FROM uses WHERE clip IN (SELECT clip FROM uses WHERE entry = ?) "
        "AND session IN (SELECT id FROM sessions WHERE patient = ?)",
        (entry, kind.removeprefix(_KIND)),
    )
    sql.execute("DELETE FROM entries WHERE id = ?", (entry,))
    library.drop_unused_clips(sql)


def _mark(kind: str, body: str) -> list[str]:
    """The body names the clips by their hashes, so the mark fits no other recording."""
    return list(tombstones.marks([f"{kind} {body}"]))


def _kind(patient_id: int) -> str:
    """A store never gives a patient's id to another, even after a deletion."""
    return f"{_KIND}{patient_id}"
