"""Backup and restore. Each copy is drafted and checked beside its target, then renamed onto it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from threading import Event

from tuner.errors import InputError, StoreError, require_not_cancelled
from tuner.storage import connection, own_files, populations, schema, seals
from tuner.storage.binding import sqlite3
from tuner.storage.carrying import Carried, carry
from tuner.storage.drafts import DRAFT_PREFIX, replacing
from tuner.storage.faults import IN_USE, DamagedError, cause, explained
from tuner.storage.upgrades import upgrade

_FIRST_WITH_PSEUDONYMS = 3
_HIDDEN_DRAFT_PREFIX = ".tuner-draft-"
"""Tuner 0.1.0 gave its drafts this name, and a crash may have left some."""


@dataclass(frozen=True)
class Restored:
    kept: Path
    """The replaced store is now here."""
    carried: Carried


def suggested_name() -> str:
    """Return a file name for a backup made today."""
    return f"tuner-backup-{datetime.now().astimezone():%Y-%m-%d}.sqlite"


def back_up(
    store: Path,
    path: Path,
    stop: Event | None = None,
    *,
    store_passphrase: str | None = None,
    backup_passphrase: str | None = None,
) -> None:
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
                with explained(path):
                    with (
                        closing(connection.connect(store, store_passphrase)) as source,
                        connection.interruptible(source, stop),
                    ):
                        connection.export(source, draft, backup_passphrase)
                    with closing(connection.connect(draft, backup_passphrase)) as copy:
                        _check(copy, path, stop)
                        with connection.interruptible(copy, stop):
                            seals.add(copy)
            except DamagedError as error:
                raise DamagedError(store) from error


def restore(
    store: Path,
    backup: Path,
    stop: Event | None = None,
    *,
    store_passphrase: str | None = None,
    backup_passphrase: str | None = None,
) -> Restored:
    """Replace a closed store, even a damaged one, with a backup.

    The store keeps its own passphrase, or its lack of one. The replaced store is kept, and
    whatever in it protects a patient is carried over before the backup takes its place.
    """
    _check_header(store, backup)
    with explained(store), replacing(store) as draft, ExitStack() as on_failure:
        with _blaming(backup, store):
            _draft_from(backup, backup_passphrase, draft, store_passphrase, stop)
        with (
            _held(store, store_passphrase) as old,
            _blaming(backup, store),
            closing(connection.connect(draft, store_passphrase)) as new,
        ):
            is_older = new.execute("PRAGMA user_version").fetchone()[0] < _FIRST_WITH_PSEUDONYMS
            _check(new, backup, stop)
            with connection.interruptible(old or new, stop), connection.interruptible(new, stop):
                carried = carry(old, new, is_older=is_older)
            new.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        kept = _name_for_replaced(store.parent)
        for part in (kept, *connection.journals(kept)):
            on_failure.callback(part.unlink, missing_ok=True)
        _copy(store, kept)
        require_not_cancelled(stop)
        on_failure.pop_all()
        for journal in connection.journals(store):
            journal.unlink(missing_ok=True)
    return Restored(kept, carried)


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
        if connection.is_plain(backup) or connection.is_locked(backup):
            return
        if backup.is_file():
            backup.open("rb").close()  # This raises the reason why it could not be read, if any.
    except OSError as error:
        raise InputError(f"{backup} cannot be read ({error.strerror}): check the path") from error
    raise InputError(f"{backup} is not a Tuner backup, or is damaged: choose another file")


@contextmanager
def _blaming(backup: Path, store: Path) -> Iterator[None]:
    """Put any damage down to the backup, and any other fault to the store's disk."""
    try:
        with explained(store):
            yield
    except DamagedError as error:
        raise InputError(f"{backup} is damaged: choose another backup") from error


def _draft_from(
    backup: Path,
    its_passphrase: str | None,
    draft: Path,
    passphrase: str | None,
    stop: Event | None,
) -> None:
    """Copy the backup under the store's passphrase, so that a locked store gets no plain draft."""
    if not passphrase and connection.is_plain(backup):
        _copy(backup, draft)
        return
    with (
        closing(connection.connect_to_read(backup, its_passphrase)) as source,
        connection.interruptible(source, stop),
    ):
        if not schema.has_intact_pages(source):
            raise DamagedError(backup)
        connection.export(source, draft, passphrase)


def _check(draft: sqlite3.Connection, name: Path, stop: Event | None) -> None:
    """Check that the draft is an undamaged store, and merge its write-ahead log into it."""
    with connection.interruptible(draft, stop):
        if not schema.is_ours(draft):
            raise InputError(f"{name} is not a Tuner backup: choose another file")
        if seals.is_broken(draft):
            raise DamagedError(name)
        seals.remove(draft)
        upgrade(draft, name, keep_copy=False)
        with draft:
            populations.drop_broken(draft)
        if not schema.is_intact(draft):
            raise DamagedError(name)
        draft.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _held(store: Path, passphrase: str | None) -> Iterator[sqlite3.Connection | None]:
    """Open the store that is to be replaced, or give ``None`` if it is too damaged to open.

    It is refused if another program has it open, which would go on writing to the old file.
    """
    with ExitStack() as held:
        try:
            old = held.enter_context(closing(connection.connect(store, passphrase)))
            old.execute("PRAGMA writable_schema = ON")  # A file that was cut short then opens.
            connection.hold_alone(old)
        except (sqlite3.DatabaseError, UnicodeDecodeError, DamagedError) as error:
            if cause(error) == sqlite3.SQLITE_BUSY:
                raise StoreError(f"{store} {IN_USE}") from error
        else:
            yield old
            return
    yield None


def _name_for_replaced(folder: Path) -> Path:
    today = f"{datetime.now().astimezone():%Y-%m-%d}"
    names = (folder / f"{own_files.REPLACED}{today}-{number}.sqlite" for number in count(1))
    return next(name for name in names if not name.exists())


def _copy(source: Path, target: Path) -> None:
    """Copy a database byte for byte, with any journal that a crash has left."""
    for part, copy in (
        (source, target),
        *zip(connection.journals(source), connection.journals(target), strict=True),
    ):
        if part.exists():
            with replacing(copy) as draft:
                shutil.copyfile(part, draft)
