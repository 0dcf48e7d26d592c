"""A locked store, its backups, and the copies beside it."""

import hashlib
import hmac
import os
import random
import shutil
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from tests.storage.spoiling import (
    CAN_FORK,
    KILL,
    KILLED,
    die_rewriting,
    files_limited_to,
    overwrite_table,
    started,
)
from tuner.errors import CancelledError, InputError, StoreError
from tuner.readers.files import write_bytes
from tuner.storage import backups, connection, drafts, own_files, passphrases, upgrades
from tuner.storage.faults import DamagedError, PassphraseError
from tuner.storage.store import FILE_NAME, Store

CODE = "Secret-Code"
OLD, NEW = "l'été; --\" 1", "another passphrase"
CHANGES = [(None, NEW), (OLD, NEW), (OLD, None)]


def plain_copies(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if CODE.encode() in path.read_bytes()]


def dump(store):
    with store._database.transaction() as sql:
        tables = [
            name for (name,) in sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        tables += ["pragma_user_version", "pragma_application_id"]
        rows = {name: [*map(tuple, sql.execute(f"SELECT * FROM {name}"))] for name in tables}
        return rows, {text for (text,) in sql.execute("SELECT sql FROM sqlite_master")}


@pytest.fixture
def locked(quick_keys, store, enrol):
    enrol(CODE)
    store.change_passphrase(OLD)
    return store


@pytest.fixture
def closed(quick_keys, tmp_path, events):
    """Makes a folder with a store and a kept copy, and a plain backup outside it."""

    def make(passphrase):
        with Store(tmp_path / "closed") as store:
            store.start(store.add_patient(CODE), events[0])
            store.back_up(tmp_path / "backup")
            store.change_passphrase(passphrase)
            store.restore(tmp_path / "backup")
            return store.folder, dump(store)

    return make


def test_locking_leaves_no_plain_copy_and_unlocking_gives_every_row_back(
    quick_keys, store, enrol, tmp_path, private_files
):
    enrol(CODE)
    store.delete_patient(store.add_patient("the highest id"))
    store.back_up(tmp_path / "backup")
    kept = store.restore(tmp_path / "backup").kept
    shutil.copy(kept, f"{kept}-wal")
    shutil.copy(kept, store.folder / "tuner-before-version-2.sqlite")
    (draft := store.folder / f"{drafts.DRAFT_PREFIX}1").mkdir()
    shutil.copy(kept, draft)
    before = dump(store)
    assert len(plain_copies(store.folder)) == 5
    for passphrase in (OLD, NEW, None):
        store.change_passphrase(passphrase)
        assert plain_copies(store.folder) == ([] if passphrase else [FILE_NAME])
        assert store.folder / FILE_NAME in private_files()
        with Store(store.folder, passphrase) as again:
            assert dump(again) == dump(store) == before


def test_work_in_a_locked_store_leaves_nothing_plain(locked, tmp_path, monkeypatch):
    locked.add_patient(f"{CODE}-2")
    locked.back_up(tmp_path / "backup")
    locked.restore(tmp_path / "backup")
    monkeypatch.setattr(upgrades, "STEPS", (*upgrades.STEPS, lambda sql: None))
    with Store(locked.folder, OLD) as upgraded:
        assert (len(own_files.kept_copies(locked.folder)), plain_copies(tmp_path)) == (2, [])
        assert not any(passphrases.is_refused(p, OLD) for p in own_files.kept_copies(locked.folder))
        upgraded.delete_patient(upgraded.patient(CODE))
        assert (upgraded.codes(), plain_copies(tmp_path)) == ([f"{CODE}-2"], [])


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's list of open files")
def test_the_temporary_file_of_a_deletion_is_locked_too(locked):
    seen = set()

    class Spy:
        def is_set(self):
            for link in Path("/proc/self/fd").iterdir():
                with suppress(OSError):
                    if "etilqs" in str(link.readlink()) and (content := link.read_bytes()):
                        seen.add(CODE.encode() in content)

    with locked._database.transaction() as sql:
        sql.execute("PRAGMA cache_size = 5")
        sql.executemany("INSERT INTO clips VALUES (?, ?)", [(n, CODE * 500) for n in range(100)])
    locked._database.scrub(Spy())
    assert seen == {False}


@pytest.mark.parametrize(("typed", "said"), [(None, "is locked"), (NEW, "is wrong")])
def test_a_wrong_passphrase_is_called_that_and_changes_nothing(closed, typed, said, capfd):
    folder, _ = closed(OLD)
    before = (folder / FILE_NAME).read_bytes()
    with pytest.raises(PassphraseError, match=said):
        Store(folder, typed)
    with pytest.raises(PassphraseError, match=said):
        backups.restore(folder / FILE_NAME, folder.parent / "backup", store_passphrase=typed)
    assert ((folder / FILE_NAME).read_bytes(), capfd.readouterr().err) == (before, "")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: content[:2000],
        lambda content: content[:5000],
        lambda content: b"noise" + content[5:],
        lambda content: content[:100] + b"noise" + content[105:],
    ],
)
def test_damage_to_a_locked_store_is_called_that_and_a_restore_leaves_it_locked(closed, spoil):
    folder, before = closed(OLD)
    (folder / FILE_NAME).write_bytes(spoil((folder / FILE_NAME).read_bytes()))
    with pytest.raises(DamagedError):
        Store(folder, OLD)
    backups.restore(folder / FILE_NAME, folder.parent / "backup", store_passphrase=OLD)
    with Store(folder, OLD) as store:
        assert (dump(store), plain_copies(folder)) == (before, [])


def test_an_accent_may_be_typed_either_way_and_a_line_break_is_refused(locked):
    with Store(locked.folder, OLD.replace("é", "e\N{COMBINING ACUTE ACCENT}")) as again:
        assert again.codes() == [CODE]
    with pytest.raises(InputError, match="line break"):
        Store(locked.folder, f"{OLD}\r")


@pytest.mark.parametrize("of_store", [None, OLD])
@pytest.mark.parametrize("of_backup", [None, OLD, NEW])
def test_a_restore_keeps_the_stores_own_lock(closed, tmp_path, of_store, of_backup):
    folder, before = closed(None)
    backup = tmp_path / "stick" / "Ö's #1 100%"
    backup.parent.mkdir()
    with Store(folder) as store:
        store.back_up(backup, passphrase=of_backup)
        content = backup.read_bytes()
        assert (CODE.encode() in content) == (not of_backup)
        store.change_passphrase(of_store)
        store.add_patient("LATER")
        if of_backup not in (None, of_store):
            with pytest.raises(PassphraseError, match="100%"):
                store.restore(backup)
        store.restore(backup, passphrase=of_backup)
        assert (dump(store), bool(plain_copies(folder))) == (before, not of_store)
    assert [path.read_bytes() for path in backup.parent.iterdir()] == [content]


def test_a_damaged_locked_backup_is_refused_as_damaged(locked, tmp_path):
    locked.back_up(backup := tmp_path / "backup")
    content = backup.read_bytes()
    for place in (100, 5000, len(content) - 9):
        backup.write_bytes(content[:place] + b"noise" + content[place + 5 :])
        with pytest.raises(InputError, match="backup is damaged"):
            locked.restore(backup)


def test_no_export_replaces_a_locked_store_or_backup(locked, tmp_path):
    for _ in range(2):
        locked.back_up(tmp_path / "backup")
    (tmp_path / "store").hardlink_to(locked.folder / FILE_NAME)
    for name in ("backup", "store"):
        with pytest.raises(InputError, match="own files"):
            write_bytes(tmp_path / name, b"{}")


def test_a_change_that_cannot_be_made_leaves_the_store_and_its_copies(closed, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_S", 0)
    folder, before = closed(None)
    (stop := threading.Event()).set()
    with Store(folder) as store:
        with Store(folder), pytest.raises(StoreError, match="in use by another"):
            store.change_passphrase(NEW)
        with pytest.raises(CancelledError):
            store.change_passphrase(NEW, stop)
        with files_limited_to(40_000), pytest.raises(StoreError, match="space"):
            store.change_passphrase(NEW)
        assert (store.passphrase, dump(store)) == (None, before)
        overwrite_table(folder / FILE_NAME, "sessions_by_patient")
        with pytest.raises(DamagedError):
            store.change_passphrase(NEW)
    assert len(own_files.kept_copies(folder)) == len(list(folder.iterdir())) - 1 == 1


def test_the_store_follows_its_file_if_the_disk_fails_after_the_change(locked, monkeypatch):
    def fail_on_folders(path, _):
        if path.is_dir():
            raise OSError(5, "Input/output error")

    monkeypatch.setattr(drafts, "_sync", fail_on_folders)
    with pytest.raises(StoreError, match="Input/output"):
        locked.change_passphrase(NEW)
    assert (locked.passphrase, locked.codes()) == (NEW, [CODE])


def survivor(folder, old, new, before):
    """Return the passphrase that opens the whole store after a kill."""
    passphrase = None
    if connection.is_locked(folder / FILE_NAME):
        (passphrase,) = (
            each for each in {old, new} if not passphrases.is_refused(folder / FILE_NAME, each)
        )
    if passphrase and new:
        assert plain_copies(folder) == []
    backups.remove_drafts(folder)
    with Store(folder, passphrase) as store:
        assert dump(store) == before
    assert not (passphrase and plain_copies(folder))
    return passphrase


@pytest.mark.parametrize(("old", "new"), [*CHANGES, (OLD, OLD)])
def test_a_kill_at_each_step_leaves_the_whole_store_under_one_passphrase(
    closed, tmp_path, old, new
):
    """With the same passphrase, the work is to restore a plain backup."""
    original, before = closed(old)
    backup, survivors = tmp_path / "backup" if old == new else None, []
    for moment in count(step=1 if CAN_FORK else 11):
        folder = shutil.copytree(original, tmp_path / str(moment))
        child = started(die_rewriting, folder, old, new, moment, backup)
        child.join()
        survivors.append(survivor(folder, old, new, before))
        if child.exitcode != KILLED:
            break
    assert (child.exitcode, survivors[0], survivors[-1], moment > 10) == (0, old, new, True)


@pytest.mark.skipif(not CAN_FORK, reason="starting a process would take most of the time")
@pytest.mark.parametrize(("old", "new"), CHANGES)
def test_a_kill_between_the_steps_does_too(closed, tmp_path, old, new):
    original, before = closed(old)
    draw = random.Random(0)
    for kill in range(10):
        folder = shutil.copytree(original, tmp_path / str(kill))
        child = started(die_rewriting, folder, old, new, None)
        time.sleep(draw.uniform(0, 0.05))
        os.kill(child.pid, KILL)
        child.join()
        assert survivor(folder, old, new, before) in (old, new)


def test_the_environment_locks_a_new_store_in_sqlciphers_own_format(tmp_path, monkeypatch, tuner):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TUNER_PASSPHRASE", NEW)
    with Store(tmp_path) as store:
        store.add_patient(CODE)
    assert tuner("sessions --json --data .").stdout.strip() == "[]"
    monkeypatch.setenv("TUNER_PASSPHRASE", OLD)
    refused = tuner("sessions --data .")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "is wrong" in refused.stderr

    # This is the first page's signature, as SQLCipher 4's design gives it.
    page = (tmp_path / FILE_NAME).read_bytes()[:4096]
    key = hashlib.pbkdf2_hmac("sha512", NEW.encode(), page[:16], 256_000, 32)
    signing = hashlib.pbkdf2_hmac("sha512", key, bytes(b ^ 0x3A for b in page[:16]), 2, 32)
    assert hmac.digest(signing, page[16:-64] + (1).to_bytes(4, "little"), "sha512") == page[-64:]


def test_the_environment_leaves_a_plain_store_plain(store, monkeypatch, tmp_path):
    store.add_patient(CODE)
    monkeypatch.setenv("TUNER_PASSPHRASE", NEW)
    with Store(store.folder) as again:
        assert (again.passphrase, again.codes()) == (None, [CODE])
