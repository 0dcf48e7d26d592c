"""Checks a passphrase, and locks, unlocks or changes the lock of a store."""

import os
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Event

from tuner.errors import StoreError, require_not_cancelled
from tuner.storage import backups, connection, own_files, schema
from tuner.storage.drafts import replacing
from tuner.storage.faults import DamagedError, PassphraseError, explained


def from_environment() -> str | None:
    return os.environ.get(connection.PASSPHRASE_VARIABLE) or None


def is_refused(path: Path, passphrase: str | None) -> bool:
    """Return whether the file needs another passphrase. Any other fault is met on opening it."""
    try:
        with explained(path):
            if connection.is_locked(path):
                connection.connect_to_read(path, passphrase).close()
    except StoreError as error:
        return isinstance(error, PassphraseError)
    return False


def change(store: Path, old: str | None, new: str | None, stop: Event | None = None) -> None:
    """Write a closed store anew, locked with the new passphrase, or plain if there is none.

    Until one rename the store is as it was. Every older copy in its folder has gone by then.
    """
    backups.remove_drafts(store.parent)
    with explained(store), ExitStack() as held:
        source = held.enter_context(closing(connection.connect(store, old)))
        # No log may be left to be played into the new file.
        source.execute("PRAGMA journal_mode = DELETE").fetchall()
        connection.hold_alone(source)
        with replacing(store) as draft:
            with connection.interruptible(source, stop):
                if not schema.has_intact_pages(source):
                    raise DamagedError(store)
                connection.export(source, draft, new)
            with closing(connection.connect(draft, new)) as copy:
                if not (schema.is_ours(copy) and schema.has_intact_pages(copy)):
                    raise DamagedError(store)
            require_not_cancelled(stop)
            own_files.remove_kept_copies(store.parent)
            # Windows cannot replace an open file, which also keeps other programs from losing work.
            if sys.platform == "win32":
                source.close()
