"""The lock that keeps a second window from opening the same store.

Commands do not take the lock, so they work while the app is open.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tuner.errors import StoreError
from tuner.storage.binding import sqlite3
from tuner.storage.connection import connect
from tuner.storage.database import create_private
from tuner.storage.faults import cause
from tuner.storage.own_files import LOCK


@contextmanager
def only_instance(folder: Path) -> Iterator[None]:
    """Hold SQLite's lock on an empty file. The system frees it however the process ends."""
    path = folder / LOCK
    create_private(path)
    with ExitStack() as held:
        try:
            connection = held.enter_context(closing(connect(path, waits=False)))
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
        except sqlite3.DatabaseError as error:
            if cause(error) == sqlite3.SQLITE_BUSY:
                raise StoreError(
                    f"Tuner is already open on the records in {folder}: "
                    "use that window, or close it first"
                ) from error
            raise StoreError(
                f"{path} cannot be locked: it holds no records, so delete it and start again"
            ) from error
        yield
