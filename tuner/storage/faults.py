"""The translation of SQLite's failures into plain messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from tuner.errors import CancelledError, DiskError, StoreError
from tuner.session.state import ProtocolError
from tuner.storage.binding import sqlite3

IN_USE = "is in use by another program: close that and try again"
_UNWRITABLE = "cannot be written: check its permissions, or choose another folder"
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot grow because the disk is full: free some space and try again",
    sqlite3.SQLITE_BUSY: IN_USE,
    sqlite3.SQLITE_IOERR: "cannot be read or written: check the disk and its free space",
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
}
_CODES = {
    "database or disk is full": sqlite3.SQLITE_FULL,
    "database is locked": sqlite3.SQLITE_BUSY,
    "disk I/O error": sqlite3.SQLITE_IOERR,
    "interrupted": sqlite3.SQLITE_INTERRUPT,
}
"""When a whole database is copied, the binding passes on SQLite's message, but not its code."""
_UNKNOWN_VALUE_ERRORS = {"extra_forbidden", "union_tag_invalid", "enum", "literal_error"}
"""Pydantic's names for a field, a kind of event or a word that the models do not have."""


class DamagedError(StoreError):
    """A store is damaged, and the remedy is to restore a backup."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged: restore a backup, which keeps the damaged file")


class PassphraseError(StoreError):
    """A store or a backup is locked, and its passphrase is missing or wrong."""


def cause(error: Exception) -> int:
    """Return SQLite's primary result code for the error, or 0 if it has none."""
    return _CODES.get(str(error)) or int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure to read or write this file into a ``StoreError`` that names it."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except OSError as error:
        raise DiskError(
            f"{path} cannot be written ({error.strerror}): "
            "check the folder's permissions and the disk's free space"
        ) from error
    except ValidationError as error:
        if unknown := [fault for fault in error.errors() if fault["type"] in _UNKNOWN_VALUE_ERRORS]:
            key = ".".join(map(str, unknown[0]["loc"])) or "a kind of event"
            raise StoreError(
                f"{path} holds something that this Tuner does not understand ({key}), "
                "probably from a newer one: update Tuner to read it"
            ) from error
        raise DamagedError(path) from error
    # SQLite quotes a damaged schema in its message, which Python then fails to decode.
    except (sqlite3.DatabaseError, UnicodeDecodeError, ProtocolError) as error:
        if cause(error) == sqlite3.SQLITE_INTERRUPT:
            raise CancelledError from error
        if cause(error) == sqlite3.SQLITE_CONSTRAINT:
            raise StoreError(
                f"{path} was changed by another Tuner: open the patient again"
            ) from error
        if cause(error) in _CAUSES:
            raise DiskError(f"{path} {_CAUSES[cause(error)]}") from error
        raise DamagedError(path) from error
