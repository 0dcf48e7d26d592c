"""Backup and restore. Each copy is drafted and checked beside its target, then renamed onto it."""

import os
import shutil
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from threading import Event

from tuner.errors import InputError, StoreError, require_not_cancelled
from tuner.storage import database, own_files, populations, schema
from tuner.storage.binding import sqlite3
from tuner.storage.drafts import DRAFT_PREFIX, replacing
from tuner.storage.faults import IN_USE, DamagedError, cause, explained
from tuner.storage.upgrades import upgrade

_SQLITE_HEADER = b"SQLite format 3\0"
_HIDDEN_DRAFT_PREFIX = ".tuner-draft-"
"""Tuner 0.1.0 gave its drafts this name, and a crash may have left some."""


def suggested_name() -> str:
    """Return a file name for a backup made today."""
    return f"tuner-backup-{datetime.now().astimezone():%Y-%m-%d}.sqlite"


def back_up(store: Path, path: Path, stop: Event | None = None) -> None:
    """Copy the store, which may be in use. A failure leaves an older file at the path whole."""
    with explained(path):
        if Path(os.path.realpath(path)).parent.samefile(store.parent):
            raise InputError(
                f"A backup in {store.parent} would be lost with the records: choose another folder"
            )
        target = own_files.backup_target(path, store)
        remove_drafts(store.parent)
        with ExitStack() as last, replacing(target) as draft:
            last.callback(_record_draft_location(draft, store.parent).unlink, missing_ok=True)
            try:
                with (
                    explained(path),
                    closing(sqlite3.connect(store)) as source,
                    database.interruptible(source, stop),
                ):
                    source.execute("VACUUM INTO ?", (str(draft),))
                    _check(draft, path, stop)
            except DamagedError as error:
                raise DamagedError(store) from error


def restore(store: Path, backup: Path, stop: Event | None = None) -> Path:
    """Replace a closed store, even a damaged one, with a backup.

    The replaced store is kept, and its new path is returned.
    """
    _check_header(store, backup)
    with explained(store), replacing(store) as draft, ExitStack() as on_failure:
        _copy(backup, draft)
        try:
            with explained(store):
                _check(draft, backup, stop)
        except DamagedError as error:
            raise InputError(f"{backup} is damaged: choose another backup") from error
        _check_unused(store)
        kept = _name_for_replaced(store.parent)
        for part in (kept, *_journals(kept)):
            on_failure.callback(part.unlink, missing_ok=True)
        _copy(store, kept)
        require_not_cancelled(stop)
        on_failure.pop_all()
        for journal in _journals(store):
            journal.unlink(missing_ok=True)
    return kept


def remove_drafts(folder: Path) -> None:
    """Remove the copies of the records that a killed backup, restore or upgrade left behind."""
    with explained(folder):
        for prefix in (DRAFT_PREFIX, _HIDDEN_DRAFT_PREFIX):
            for stale in folder.glob(f"{prefix}*"):
                shutil.rmtree(stale)
    for note in folder.glob(f"{own_files.BACKUP_NOTE}*"):
        # The note stays for another try if the backup's drive is unplugged or cannot be written.
        with suppress(OSError):
            stale = Path(os.fsdecode(note.read_bytes()))
            if stale.name.startswith(DRAFT_PREFIX) and stale in stale.parent.iterdir():
                shutil.rmtree(stale)
            note.unlink()


def _record_draft_location(draft: Path, folder: Path) -> Path:
    """Write down in the data folder where a backup's draft is, before any record is in it."""
    note = folder / f"{own_files.BACKUP_NOTE}{draft.parent.name.removeprefix(DRAFT_PREFIX)}"
    with replacing(note) as text:
        text.write_bytes(os.fsencode(draft.parent))
    return note


def _check_header(store: Path, backup: Path) -> None:
    """Refuse a file that is plainly not a backup, before time is spent on copying it."""
    try:
        if backup.samefile(store):
            raise InputError(f"{backup} is the store that is in use: choose a backup")
        if backup.is_file():
            with backup.open("rb") as file:
                if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
                    return
    except OSError as error:
        raise InputError(f"{backup} cannot be read ({error.strerror}): check the path") from error
    raise InputError(f"{backup} is not a Tuner backup, or is damaged: choose another file")


def _check(draft: Path, name: Path, stop: Event | None) -> None:
    """Check that the draft opens as an undamaged store, and merge its write-ahead log into it."""
    with closing(sqlite3.connect(draft)) as connection, database.interruptible(connection, stop):
        if not schema.is_ours(connection):
            raise InputError(f"{name} is not a Tuner backup: choose another file")
        upgrade(connection, name, keep_copy=False)
        with connection:
            populations.drop_broken(connection)
        if not schema.is_intact(connection):
            raise DamagedError(name)
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _check_unused(store: Path) -> None:
    """Refuse a store that another program has open, which would go on writing to the old file."""
    with closing(sqlite3.connect(store, database.PATIENCE_S)) as connection:
        try:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;")
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if cause(error) == sqlite3.SQLITE_BUSY:
                raise StoreError(f"{store} {IN_USE}") from error


def _name_for_replaced(folder: Path) -> Path:
    today = f"{datetime.now().astimezone():%Y-%m-%d}"
    names = (folder / f"{own_files.REPLACED}{today}-{number}.sqlite" for number in count(1))
    return next(name for name in names if not name.exists())


def _copy(source: Path, target: Path) -> None:
    """Copy a database byte for byte, with any journal that a crash has left."""
    for part, copy in ((source, target), *zip(_journals(source), _journals(target), strict=True)):
        if part.exists():
            with replacing(copy) as draft:
                shutil.copyfile(part, draft)


def _journals(path: Path) -> list[Path]:
    """Return the paths of the write-ahead log and of the rollback journal."""
    return [path.with_name(f"{path.name}-{kind}") for kind in ("wal", "journal")]
