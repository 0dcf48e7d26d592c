"""The steps that bring an older store up to date. The version covers the stored JSON too."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from tuner.errors import StoreError
from tuner.storage import own_files, schema, version_3
from tuner.storage.binding import sqlite3
from tuner.storage.connection import connect, is_locked
from tuner.storage.drafts import replacing


def _create_tables(sql: sqlite3.Connection) -> None:
    for statement in schema.FIRST_TABLES.split(";"):
        sql.execute(statement)


def _to_version_2(sql: sqlite3.Connection) -> None:
    """Make each session a visit of one. The JSON only gains events, and fields with defaults."""
    for statement in (
        "ALTER TABLE sessions ADD visit TEXT NOT NULL DEFAULT ''",  # The id of its first session.
        "ALTER TABLE sessions ADD place INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE sessions ADD goal TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE sessions ADD goals_left INTEGER NOT NULL DEFAULT 0",
        "UPDATE sessions SET visit = id, goal = sound",
        "CREATE UNIQUE INDEX sessions_by_visit ON sessions (visit, place)",
    ):
        sql.execute(statement)


STEPS: tuple[Callable[[sqlite3.Connection], None], ...] = (
    _create_tables,
    _to_version_2,
    version_3.upgrade,
)
"""Step n takes a store from version n to n + 1.

A step works on plain rows and JSON, because today's models may not read an older form. It must not
commit, so it cannot use ``executescript``. Foreign keys are not enforced while it runs.
"""


def current_version() -> int:
    return len(STEPS)


def upgrade(
    connection: sqlite3.Connection, path: Path, passphrase: str | None = None, *, keep_copy: bool
) -> None:
    """Run every step that is due in one transaction, so that a crash leaves the store as it was."""
    if _version(connection, path) == current_version():
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Another Tuner may have upgraded the store while this one waited for the lock.
        version = _version(connection, path)
        if keep_copy and 0 < version < current_version():
            kept = path.with_name(f"{own_files.BEFORE_UPGRADE}{current_version()}.sqlite")
            _copy(path, kept, passphrase if is_locked(path) else None)
        for step in STEPS[version:]:
            step(connection)
        connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {current_version()}")


def _version(connection: sqlite3.Connection, path: Path) -> int:
    """Return the store's version, and refuse another program's database or a newer store."""
    version, tables = connection.execute(
        "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
    ).fetchone()
    if tables and not schema.is_ours(connection):
        raise StoreError(f"{path} is another program's database: choose another data folder")
    if version > current_version():
        raise StoreError(f"{path} was written by a newer Tuner: update Tuner to open it")
    return int(version)


def _copy(store: Path, target: Path, passphrase: str | None) -> None:
    """Copy the store page by page, so that damage in one table does not stop the upgrade."""
    with (
        replacing(target) as draft,
        closing(connect(store, passphrase)) as source,
        closing(connect(draft, passphrase)) as copy,
    ):
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
