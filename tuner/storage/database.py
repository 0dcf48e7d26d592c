"""The connection to the SQLite file, set up so that a crash loses no finished transaction."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path, PureWindowsPath

from tuner.errors import StoreError
from tuner.storage import seals
from tuner.storage.binding import sqlite3
from tuner.storage.connection import connect, interruptible, is_locked, vacuum
from tuner.storage.faults import IN_USE, DamagedError, cause, explained
from tuner.storage.own_files import LOCK
from tuner.storage.upgrades import upgrade

_SMALLEST_STORE_BYTES = 512


def create_private(path: Path) -> None:
    """Create the file and its folder if they are missing, with access for their owner only."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(
            f"The data folder {path.parent} cannot be written ({error.strerror}): "
            "check its permissions, or choose another with --data"
        ) from error


class Database:
    """A connection that threads may share. Once a transaction has ended, it is on the disk."""

    def __init__(self, path: Path, passphrase: str | None = None) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = _connect(path, passphrase)
        self.passphrase = passphrase if is_locked(path) else None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Commit the block's statements together, or roll them back if it raises."""
        with self._lock, explained(self.path):
            self._connection = self._connection or _connect(self.path, self.passphrase)
            with self._connection:
                yield self._connection

    def scrub(self, stop: threading.Event | None) -> None:
        """Leave no trace of deleted rows, or raise ``StoreError``.

        ``secure_delete`` zeroes a row, but misses the copies that SQLite left when it moved the
        row between pages, and those in the write-ahead log.
        """
        with self.transaction() as sql:
            try:
                with _without_log(sql), interruptible(sql, stop):
                    vacuum(sql)
            finally:
                blocked, *_ = sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if blocked:
            raise StoreError(f"{self.path} {IN_USE}")

    @contextmanager
    def released(self) -> Iterator[None]:
        """Let go of the file, so that it can be replaced, and then open it again."""
        with self._lock:
            self.close()
            self._connection = None
            try:
                yield
            finally:
                # A key is slow to derive, so this is not left to the thread that next reads.
                with suppress(StoreError):
                    self._connection = _connect(self.path, self.passphrase)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()


def _connect(path: Path, passphrase: str | None) -> sqlite3.Connection:
    # SQLite takes an empty file for a new database. A marker stands beside the store while it is
    # being made, so that one which was cut to nothing can be told from one which was never filled.
    being_made = path.with_name(f"{path.name}-new")
    with explained(path), ExitStack() as on_failure:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises in a forbidden folder.)
            create_private(being_made)
            create_private(path)
        elif not being_made.exists() and path.stat().st_size < _SMALLEST_STORE_BYTES:
            raise DamagedError(path)
        connection = connect(path, passphrase)
        on_failure.callback(connection.close)
        connection.executescript(
            "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;"
        )
        upgrade(connection, path, passphrase, keep_copy=True)
        seals.remove(connection)  # Someone may have put a backup in the store's place by hand.
        being_made.unlink(missing_ok=True)
        journal_mode = "DELETE" if _is_on_windows_share(path) else "WAL"
        connection.executescript(f"PRAGMA journal_mode = {journal_mode}; PRAGMA foreign_keys = ON;")
        on_failure.pop_all()
    connection.row_factory = sqlite3.Row
    return connection


@contextmanager
def _without_log(sql: sqlite3.Connection) -> Iterator[None]:
    """Use a rollback journal within the block, unless another program has the store open.

    SQLite searches the whole write-ahead log for each page that it writes, so the time to rewrite
    the store through the log grows with the square of its size. Either journal survives a crash.
    """
    (usual,) = sql.execute("PRAGMA journal_mode").fetchone()
    with suppress(sqlite3.OperationalError):
        sql.executescript("PRAGMA journal_mode = DELETE")
    try:
        yield
    finally:
        with suppress(sqlite3.OperationalError):
            sql.executescript(f"PRAGMA journal_mode = {usual}")


def _is_on_windows_share(path: Path) -> bool:
    """A write-ahead log needs shared memory, which two computers cannot have.

    The real path of a file on a mapped drive begins with its server's name.
    """
    return PureWindowsPath(os.path.realpath(path)).drive.startswith("\\\\")


@contextmanager
def only_instance(folder: Path) -> Iterator[None]:
    """Keep a second window from opening the store. Commands work on, as they take no lock.

    This holds SQLite's lock on an empty file, which the system frees however the process ends.
    """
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
