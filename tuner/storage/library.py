"""The store's own copies of what a clinic has added: devices, recordings, sounds and wording."""

from collections.abc import Iterable, Mapping

from tuner.errors import InputError
from tuner.storage import strict
from tuner.storage.binding import sqlite3
from tuner.storage.database import Database
from tuner.storage.faults import explained


class LibraryStore:
    """The library's entries, each with a kind and a name, and the audio clips that they use."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.folder = database.path.parent

    def put(self, kind: str, name: str, body: str, clips: Mapping[str, bytes]) -> None:
        """Add an entry with its clips, in place of any of the same kind and name."""
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM entries WHERE kind = ? AND name = ?", (kind, name))
            entry = sql.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?)", (kind, name, body))
            sql.executemany("INSERT OR IGNORE INTO clips VALUES (?, ?)", clips.items())
            uses = [(clip, entry.lastrowid) for clip in clips]
            sql.executemany("INSERT INTO uses VALUES (?, ?, NULL)", uses)
            drop_unused_clips(sql)

    def remove(self, kind: str, name: str) -> None:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM entries WHERE kind = ? AND name = ?", (kind, name))
            drop_unused_clips(sql)

    def bodies(self, kind: str) -> dict[str, str]:
        """Return the stored text of each entry of this kind, by name and with the oldest first."""
        with self._database.transaction() as sql:
            rows = sql.execute("SELECT name, body FROM entries WHERE kind = ? ORDER BY id", (kind,))
            return dict(rows.fetchall())

    def entries(self, kind: str, model: type[strict.Model]) -> dict[str, strict.Model]:
        """Return the parsed entries of a kind that is kept as JSON, by name and oldest first."""
        bodies = self.bodies(kind)
        with explained(self._database.path):
            return {name: strict.read_model(model, body) for name, body in bodies.items()}

    def clip(self, clip: str) -> bytes:
        """Return the FLAC data of the clip that has this hash."""
        with self._database.transaction() as sql:
            row = sql.execute("SELECT flac FROM clips WHERE hash = ?", (clip,)).fetchone()
        if row is None:
            raise InputError("This session’s sound is no longer there: start a new one")
        return bytes(row[0])


def hold_clips(sql: sqlite3.Connection, session_id: str, clips: Iterable[str]) -> None:
    """Record that a session uses these clips, so that they outlast their library entry."""
    sql.executemany(
        "INSERT INTO uses SELECT hash, NULL, ? FROM clips WHERE hash = ?",
        [(session_id, clip) for clip in clips],
    )


def drop_unused_clips(sql: sqlite3.Connection) -> None:
    """Delete the clips that no entry and no session uses."""
    sql.execute("DELETE FROM clips WHERE hash NOT IN (SELECT clip FROM uses)")
