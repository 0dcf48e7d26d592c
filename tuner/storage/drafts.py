"""The one way in which Tuner writes a file: as a draft, which then takes the file's place."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT_PREFIX = "tuner-unfinished-"
"""A draft's folder is not hidden, so that anyone can see what a crash has left behind."""

_CANNOT_SYNC_FOLDERS = (errno.EACCES, errno.EINVAL, errno.ENOTSUP)


@contextmanager
def replacing(target: Path, *, for_services: bool = False) -> Iterator[Path]:
    """Give an empty private file to write and close, then put it on the disk as the target.

    After a failure or a power cut, the target is either the older file or the whole new one.

    Windows ignores a file's mode. There the file keeps the permissions of the folder in which it
    was drafted, and Python makes a folder private for mode 0o700 alone. With ``for_services`` the
    file gets the permissions of the target's folder instead, so that a Windows service can read it.
    """
    scratch = target.parent / f"{DRAFT_PREFIX}{secrets.token_hex(4)}"
    scratch.mkdir(mode=0o755 if for_services else 0o700)
    try:
        draft = scratch / "draft"
        draft.touch(mode=0o600)
        yield draft
        _sync(draft, os.O_RDWR)
        draft.replace(target)
    finally:
        shutil.rmtree(scratch)
    try:
        _sync(target.parent, os.O_RDONLY)
    except OSError as error:
        # Windows and some network drives have no way to sync a folder.
        if error.errno not in _CANNOT_SYNC_FOLDERS:
            raise


def _sync(path: Path, access: int) -> None:
    # Windows would open it as text, and cut off a last byte of 0x1A.
    descriptor = os.open(path, access | getattr(os, "O_BINARY", 0))
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
