"""The one function that opens a database, whether it is plain or locked with a passphrase.

A locked file is in SQLCipher 4's usual format, which begins with 16 bytes of salt. Tuner begins
the salt with a mark, so that a locked file can be told from a damaged one without its passphrase.
"""

import os
import secrets
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from tuner.errors import InputError
from tuner.storage.binding import sqlite3
from tuner.storage.faults import DamagedError, PassphraseError, cause

PATIENCE_S = 5.0
"""How long to wait for another program to let go of the store."""
PASSPHRASE_VARIABLE = "TUNER_PASSPHRASE"

_PLAIN_HEADER = b"SQLite format 3\0"
_LOCKED_MARK = b"TUNR"
_LOCKED_PAGE_BYTES = 4096
_STEPS_BETWEEN_STOP_CHECKS = 100


def connect(
    path: Path, passphrase: str | None = None, *, waits: bool = True, untouched: bool = False
) -> sqlite3.Connection:
    """Open a database. The passphrase opens a locked file and locks an empty one, which is slow.

    A plain file stays plain. An ``untouched`` file is only read, with no lock and no journal.
    """
    first_bytes = header(path)
    locked = first_bytes.startswith(_LOCKED_MARK)
    if locked and not passphrase:
        raise PassphraseError(f"{path} is locked: give its passphrase in {PASSPHRASE_VARIABLE}")
    with ExitStack() as on_failure:
        connection = on_failure.enter_context(closing(_opened(path, waits, untouched)))
        if passphrase and first_bytes != _PLAIN_HEADER:
            quoted = _key(passphrase).replace("'", "''")
            connection.execute(f"PRAGMA key = '{quoted}'")
            _set_salt(connection, "main", first_bytes if locked else _new_salt())
        if locked:
            _require_right_key(connection, path)
        on_failure.pop_all()
    return connection


def connect_to_read(path: Path, passphrase: str | None) -> sqlite3.Connection:
    """Open a file without changing it, unless a journal beside it holds part of its content."""
    return connect(path, passphrase, untouched=not any(map(Path.exists, journals(path))))


def header(path: Path) -> bytes:
    """Return the file's first 16 bytes, which mean nothing if it is shorter or cannot be read."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises in a forbidden folder.)
        return b""
    # Only SQLite may open it: closing the file in any other way drops this process's locks on it.
    try:
        with closing(_opened(path, waits=False, untouched=True)) as connection:
            connection.execute("PRAGMA key = 'never derived'")
            return bytes.fromhex(connection.execute("PRAGMA cipher_salt").fetchone()[0])
    except sqlite3.DatabaseError:
        return b""


def is_locked(path: Path) -> bool:
    return header(path).startswith(_LOCKED_MARK)


def is_plain(path: Path) -> bool:
    return header(path) == _PLAIN_HEADER


def journals(path: Path) -> list[Path]:
    """Return the paths of the write-ahead log and of the rollback journal."""
    return [path.with_name(f"{path.name}-{kind}") for kind in ("wal", "journal")]


def export(source: sqlite3.Connection, empty: Path, passphrase: str | None) -> None:
    """Copy the database as it is at one moment into an empty file, locked with this passphrase."""
    source.execute("ATTACH ? AS copy KEY ?", (str(empty), _key(passphrase or "")))
    try:
        if passphrase:
            _set_salt(source, "copy", _new_salt())
        with source:
            source.execute("BEGIN")
            source.execute("SELECT sqlcipher_export('copy')").fetchall()
            for name in ("application_id", "user_version"):
                (value,) = source.execute(f"PRAGMA main.{name}").fetchone()
                source.execute(f"PRAGMA copy.{name} = {value}")
    finally:
        source.execute("DETACH copy")


def vacuum(connection: sqlite3.Connection) -> None:
    """Write the database anew, without any copy of a deleted row."""
    try:
        # The whole store need not fit in memory, since this temporary file is locked as the store
        # is. Those of other statements would be plain.
        connection.executescript("PRAGMA temp_store = FILE; VACUUM;")
    finally:
        connection.execute("PRAGMA temp_store = MEMORY")


def hold_alone(connection: sqlite3.Connection) -> None:
    """Keep other programs out until the connection closes, or fail if one has the file open."""
    connection.executescript("PRAGMA main.locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")


@contextmanager
def interruptible(connection: sqlite3.Connection, stop: threading.Event | None) -> Iterator[None]:
    """Make any statement within the block fail and roll back once ``stop`` is set."""
    connection.set_progress_handler(stop.is_set if stop else None, _STEPS_BETWEEN_STOP_CHECKS)
    try:
        yield
    finally:
        connection.set_progress_handler(None, 0)


def _opened(path: Path, waits: bool, untouched: bool) -> sqlite3.Connection:
    # SQLite refuses the URI that names a network folder's server, so the path is quoted whole.
    address = f"file:{quote(os.fsencode(path))}?mode=ro&immutable=1" if untouched else path
    patience_s = PATIENCE_S if waits else 0
    connection = sqlite3.connect(address, patience_s, check_same_thread=False, uri=untouched)
    # SQLCipher would print each page that it cannot read on standard error.
    connection.execute("PRAGMA cipher_log_level = NONE")
    return connection


def _key(passphrase: str) -> str:
    """Give a passphrase one spelling for every way to type an accent."""
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in passphrase):
        raise InputError("The passphrase holds a line break or another character that is not text")
    return unicodedata.normalize("NFC", passphrase)


def _new_salt() -> bytes:
    return _LOCKED_MARK + secrets.token_bytes(len(_PLAIN_HEADER) - len(_LOCKED_MARK))


def _set_salt(connection: sqlite3.Connection, name: str, salt: bytes) -> None:
    connection.execute(f"PRAGMA {name}.cipher_salt = \"x'{salt.hex()}'\"")


def _require_right_key(connection: sqlite3.Connection, path: Path) -> None:
    """A wrong key fails on every page, where damage spares some."""
    try:
        connection.execute("PRAGMA schema_version").fetchall()
    except sqlite3.DatabaseError as error:
        if cause(error) != sqlite3.SQLITE_NOTADB:
            raise
        failures = connection.execute("PRAGMA cipher_integrity_check").fetchall()
        pages, cut_short = divmod(path.stat().st_size, _LOCKED_PAGE_BYTES)
        if len(failures) < pages or (cut_short and not pages):
            raise DamagedError(path) from error
        raise PassphraseError(
            f"The passphrase for {path} is wrong: give the right one in {PASSPHRASE_VARIABLE}"
        ) from error
