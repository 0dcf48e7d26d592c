"""Stores and backups of version 1, as the release wrote them, go through the upgrades."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.storage.spoiling import (
    die_copying_for_an_upgrade,
    die_in_an_upgrade,
    execute,
    files_limited_to,
    killed,
    overwrite_table,
)
from tuner.errors import StoreError
from tuner.storage import upgrades
from tuner.storage.own_files import kept_copies
from tuner.storage.store import FILE_NAME, Store


@pytest.fixture
def old(release, tmp_path):
    return shutil.copytree(release / "data", tmp_path / "old") / FILE_NAME


def contents(path):
    with closing(sqlite3.connect(path)) as sql:
        return sql.execute("PRAGMA user_version").fetchone()[0], list(sql.iterdump())


def mark_codes(sql):
    """A step that would show if it ran twice."""
    for patient, code in sql.execute("SELECT id, code FROM patients").fetchall():
        sql.execute("UPDATE patients SET code = ? WHERE id = ?", (f"{code}!", patient))


def marks(store):
    return {code.count("!") for code in store.codes()}


def add_steps(patch, *steps):
    patch.setattr(upgrades, "STEPS", (*upgrades.STEPS, *steps))


def test_an_upgrade_runs_once_and_first_keeps_a_private_copy(old, monkeypatch, private_files):
    before = contents(old)
    add_steps(monkeypatch, mark_codes)
    for _ in range(2):
        with Store(old.parent) as store:
            assert marks(store) == {1}
    (copy,) = kept_copies(old.parent)
    assert (before[0], contents(old)[0]) == (1, len(upgrades.STEPS))
    assert contents(copy) == before
    assert copy in private_files()


def test_a_new_store_has_no_copy(store):
    assert kept_copies(store.folder) == []


def test_a_backup_of_version_1_and_the_kept_copy_restore_through_the_upgrades(
    release, old, monkeypatch
):
    backup = release / "backup.sqlite"
    before = backup.read_bytes()
    add_steps(monkeypatch, mark_codes)
    with Store(old.parent) as store:
        sessions = store.summaries()
        for source in (backup, *kept_copies(store.folder)):
            store.add_patient("LATER")
            store.restore(source)
            assert (marks(store), store.summaries()) == ({1}, sessions)
    assert backup.read_bytes() == before


def test_a_store_of_version_1_can_be_locked_and_its_backup_restored_into_it(
    release, old, quick_keys
):
    with Store(old.parent) as store:
        sessions = store.summaries()
        store.change_passphrase("a passphrase")
        assert (store.summaries(), kept_copies(store.folder)) == (sessions, [])
        store.restore(release / "backup.sqlite")
        assert store.summaries() == sessions
        assert not any(b"CREATE TABLE" in path.read_bytes() for path in old.parent.iterdir())


@pytest.mark.parametrize("dying", [die_copying_for_an_upgrade, die_in_an_upgrade])
@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_killed_upgrade_leaves_the_store_as_it_was_and_runs_again(
    old, monkeypatch, dying, journal
):
    execute(old, f"PRAGMA journal_mode = {journal}")
    before = contents(old)
    killed(dying, old.parent)
    add_steps(monkeypatch, mark_codes)
    assert contents(old) == before
    with Store(old.parent) as store:
        assert marks(store) == {1}
    assert all(contents(copy) == before for copy in kept_copies(old.parent))


def test_nothing_is_upgraded_without_room_for_the_copy(old):
    before = contents(old)
    with files_limited_to(100_000), pytest.raises(StoreError, match="space"):
        Store(old.parent)
    assert (contents(old), kept_copies(old.parent)) == (before, [])


def test_damage_in_one_table_does_not_stop_the_upgrade(old):
    overwrite_table(old, "members")
    with Store(old.parent) as store:
        assert store.summaries()
