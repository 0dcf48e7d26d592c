"""Tuner's own files, and the rule that no output may take the place of one."""

import json
import os
import sys
from contextlib import closing
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

from platformdirs import user_data_path

from tuner.bundled import resource
from tuner.errors import InputError
from tuner.storage import schema
from tuner.storage.binding import sqlite3
from tuner.storage.connection import connect, is_locked

STORE = "tuner.sqlite"
LOCK = "tuner.lock"
REPLACED = "tuner-replaced-"
BEFORE_UPGRADE = "tuner-before-version-"
BACKUP_NOTE = "tuner.backing-up-"

_STATION = "station.json"
_STATION_MOST_BYTES = 2**20
_COPIES = (f"{BEFORE_UPGRADE}*.sqlite", f"{REPLACED}*.sqlite")
_NAMES = (STORE, f"{STORE}-*", LOCK, _STATION, "tuner.log", "tuner.log.1", f"{BACKUP_NOTE}*")
_PATTERNS = (*_NAMES, *(f"{copy}*" for copy in _COPIES))


def data_folder(chosen: Path | None) -> Path:
    """Return the chosen folder, or else the system's usual folder for Tuner's data."""
    return chosen or user_data_path("tuner", appauthor=False)


def kept_copies(folder: Path) -> list[Path]:
    """Return the copies of the store that upgrades and restores have set aside."""
    return [path for pattern in _COPIES for path in sorted(folder.glob(pattern))]


def kept_copies_warning(folder: Path) -> str:
    """Give a paragraph for a dialog whose action deletes the kept copies, if there are any."""
    names = ", ".join(path.name for path in kept_copies(folder))
    return names and (
        "\n\nThis also deletes the copies of all the records that were kept before an upgrade or a "
        f"restore: {names}. If you still need one, first move it out of {folder}."
    )


def remove_kept_copies(folder: Path) -> None:
    """Remove those copies, with their journals."""
    for pattern, ending in product(_COPIES, ("-wal", "-shm", "-journal", "")):
        for path in folder.glob(f"{pattern}{ending}"):
            path.unlink()


def output_target(path: Path, content: bytes) -> Path:
    """Return the real path at which to write this content, or refuse one of Tuner's own files.

    A station file may be replaced, but only by another station file.
    """
    target = _ordinary_file(path)
    if path.name == _STATION and _is_station(content):
        return target
    if _is_reserved_path(path) or _is_store(target) or _holds_station(target):
        raise _refusal(path)
    return target


def backup_target(path: Path, store: Path) -> Path:
    """Return the real path at which to write a backup, or refuse one of Tuner's own files.

    An older backup may be replaced.
    """
    target = _ordinary_file(path)
    is_the_store = target.exists() and target.samefile(store)
    if is_the_store or _is_reserved_path(path) or _holds_station(target):
        raise _refusal(path)
    return target


def _refusal(path: Path) -> InputError:
    return InputError(f"{path}: is one of Tuner’s own files: choose another name or folder")


def _ordinary_file(path: Path) -> Path:
    """Follow links and refuse a pipe or a device, because replacing one would destroy it."""
    # On Windows, what follows a colon names a hidden stream inside a file.
    is_stream = sys.platform == "win32" and ":" in path.name
    if is_stream or (path.exists() and not path.is_file()):
        raise InputError(f"{path}: is not an ordinary file: give a file's name")
    return Path(os.path.realpath(path))


def _is_reserved_path(path: Path) -> bool:
    """Return whether the path is a bundled file, or one of Tuner's names in any data folder."""
    target = Path(os.path.realpath(path))
    return target.is_relative_to(resource().resolve()) or any(
        fnmatchcase(place.name.casefold(), pattern) and _is_data_folder(place.parent)
        for place in (path, target)
        for pattern in _PATTERNS
    )


def _is_data_folder(folder: Path) -> bool:
    is_default = folder == Path(os.path.realpath(data_folder(None)))
    return is_default or any((folder / name).exists() for name in (STORE, LOCK))


def _is_store(target: Path) -> bool:
    """Return whether the file is a store or a backup, whatever its name."""
    if is_locked(target):
        return True
    try:
        with closing(connect(target, untouched=True)) as connection:
            return schema.is_ours(connection)
    except sqlite3.DatabaseError:
        return False


def _holds_station(target: Path) -> bool:
    is_small = target.exists() and 0 < target.stat().st_size <= _STATION_MOST_BYTES
    return is_small and _is_station(target.read_bytes())


def _is_station(content: bytes) -> bool:
    """Return whether the content is JSON with the keys that every station file has."""
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError):
        return False
    return isinstance(parsed, dict) and parsed.keys() >= {"format", "calibrations"}
