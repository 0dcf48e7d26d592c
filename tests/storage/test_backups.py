import shutil

import pytest

from tests.storage.spoiling import (
    die_backing_up,
    execute,
    files_limited_to,
    killed,
    overwrite_table,
)
from tuner.errors import InputError, StoreError, TunerError
from tuner.storage import backups, connection, own_files
from tuner.storage.store import FILE_NAME, Store


@pytest.fixture
def record(enrol):
    return enrol("EARLIER")


@pytest.fixture
def backup(store, record, tmp_path):
    path = tmp_path / "Ö's backup #1 100%.sqlite"
    store.back_up(path)
    store.add_patient("LATER")
    return path


def test_a_backup_is_one_private_file(private_files, backup):
    assert {path.name for path in backup.parent.iterdir()} == {"data", backup.name}
    assert backup in private_files()


def test_a_restore_brings_the_records_back_and_can_be_undone(store, record, backup, private_files):
    (store.folder / "station.json").write_text("{}")
    before = backup.read_bytes()
    kept = store.restore(backup).kept
    assert (store.codes(), store.stored_session(record.id)) == (["EARLIER"], record)
    kept_next = store.restore(kept).kept
    assert store.codes() == ["LATER", "EARLIER"]
    assert own_files.kept_copies(store.folder) == [kept, kept_next]
    assert {store.folder / FILE_NAME, kept, kept_next} <= private_files()
    assert (backup.read_bytes(), (store.folder / "station.json").read_text()) == (before, "{}")


def unsealed(statement):
    """Spoil a backup that has no digest, as a kept copy and an earlier release's have none."""
    return lambda path: [execute(path, each) for each in ("DROP TABLE seal", statement)]


def swapped(old, new):
    return lambda path: path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "cannot be read"),
        (lambda path: path.write_bytes(b""), "not a Tuner backup"),
        (lambda path: path.write_text("text" * 100), "not a Tuner backup"),
        (lambda path: execute(path, "PRAGMA application_id = 7"), "not a Tuner backup"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer Tuner"),
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "damaged"),
        (lambda path: overwrite_table(path, "sessions_by_patient"), "damaged"),
        (unsealed("UPDATE events SET body = '{' WHERE number = 9"), "damaged"),
        (unsealed("DELETE FROM patients"), "damaged"),
        (unsealed("DROP TABLE events"), "damaged"),
        (swapped(b'"most_sii_loss":0.1', b'"most_sii_loss":0.2'), "damaged"),
        (swapped(b"randomblob(6)", b"randomblob(1)"), "damaged"),
        (lambda path: execute(path, "DELETE FROM events WHERE number > 9"), "damaged"),
    ],
)
def test_a_bad_backup_is_refused_by_name_and_changes_nothing(store, backup, spoil, message):
    spoil(backup)
    with pytest.raises(TunerError, match=message) as refusal:
        store.restore(backup)
    assert str(refusal.value).startswith(str(backup))
    assert store.codes() == ["LATER", "EARLIER"]
    assert all(path.name.startswith(FILE_NAME) for path in store.folder.iterdir())


def test_a_store_damaged_in_a_crash_is_restored_and_what_its_log_held_is_kept(
    store, backup, tmp_path
):
    folder = shutil.copytree(store.folder, tmp_path / "crashed")
    (folder / FILE_NAME).write_bytes(b"noise" * 1000)
    kept = backups.restore(folder / FILE_NAME, backup).kept
    assert any(b"LATER" in path.read_bytes() for path in folder.glob(f"{kept.name}*"))
    with Store(folder) as restored:
        assert restored.codes() == ["EARLIER"]


def test_a_backup_that_became_a_store_by_hand_is_not_held_to_its_digest(backup, tmp_path):
    (folder := tmp_path / "by hand").mkdir()
    shutil.copy(backup, folder / FILE_NAME)
    with Store(folder) as store:
        store.add_patient("LATEST")
        store.restore(store.restore(backup).kept)
        assert store.codes() == ["LATEST", "EARLIER"]


def test_a_store_is_not_replaced_under_another_program(store, backup, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_S", 0)
    with Store(store.folder), pytest.raises(StoreError, match="in use by another"):
        store.restore(backup)
    assert store.codes() == ["LATER", "EARLIER"]


def test_the_store_is_not_its_own_backup(store, record):
    with pytest.raises(InputError, match="another folder"):
        store.back_up(store.folder / FILE_NAME)
    with pytest.raises(InputError, match="in use"):
        store.restore(store.folder / FILE_NAME)
    assert store.stored_session(record.id) == record


def test_a_damaged_store_does_not_overwrite_a_good_backup(store, backup):
    before = backup.read_bytes()
    execute(store.folder / FILE_NAME, "UPDATE events SET body = '{'")
    with pytest.raises(StoreError, match=f"{FILE_NAME} is damaged"):
        store.back_up(backup)
    assert backup.read_bytes() == before


@pytest.mark.parametrize("action", [Store.back_up, Store.restore])
def test_a_full_disk_spares_the_store_and_the_backup(store, backup, action):
    before = backup.read_bytes()
    with files_limited_to(len(before) // 2), pytest.raises(StoreError, match="space"):
        action(store, backup)
    assert (store.codes(), backup.read_bytes()) == (["LATER", "EARLIER"], before)
    assert not list(backup.parent.rglob("tuner-unfinished-*"))


@pytest.mark.parametrize(
    "spoil",
    [
        "UPDATE patients SET hearing = '{'",
        "INSERT INTO topics VALUES ('key', '{', NULL)",
        "INSERT INTO topics VALUES ('key', '{}', '{')",
        "INSERT INTO topics VALUES ('key', '{}', NULL); DELETE FROM lessons;"
        "INSERT INTO lessons SELECT id, 'key', '[' FROM sessions",
        "INSERT INTO entries VALUES (1, 'sound', 'name', '{')",
        "INSERT INTO populations VALUES ('held', '{'); UPDATE sessions SET population = 'held'",
        "INSERT INTO populations VALUES ('held', '{}'); UPDATE sessions SET population = 'held';"
        "INSERT INTO members VALUES ('held', 1, '[')",
    ],
)
def test_broken_json_in_any_table_fails_a_backup_and_a_restore(store, backup, spoil):
    execute(backup, "DROP TABLE seal")
    for statement in spoil.split(";"):
        execute(store.folder / FILE_NAME, statement)
        execute(backup, statement)
    for action in (store.back_up, store.restore):
        with pytest.raises(TunerError, match="is damaged"):
            action(backup)


def test_a_broken_fit_that_no_session_holds_is_left_out_of_a_backup(store, backup):
    execute(store.folder / FILE_NAME, "INSERT INTO populations VALUES ('bad', '{'), ('good', '{}')")
    execute(store.folder / FILE_NAME, "INSERT INTO members VALUES ('bad', 1, '[]')")
    store.back_up(backup)
    assert execute(backup, "SELECT digest FROM populations") == [("good",)]


@pytest.mark.parametrize("later", ["start", "backup", "deletion"])
def test_what_a_killed_backup_leaves_is_in_sight_and_is_removed(tmp_path, later):
    data, drive = tmp_path / "data", tmp_path / "drive"
    drive.mkdir()
    with Store(data) as store:
        patient = store.add_patient("P-1")
    killed(die_backing_up, data, drive / "backup")
    (draft,) = drive.glob("tuner-unfinished-*/draft")
    assert b"P-1" in draft.read_bytes()

    unplugged = drive.rename(tmp_path / "unplugged")
    backups.remove_drafts(data)
    unplugged.rename(drive)
    with Store(data) as store:
        {
            "start": lambda: backups.remove_drafts(data),
            "backup": lambda: store.back_up(tmp_path / "elsewhere"),
            "deletion": lambda: store.delete_patient(patient),
        }[later]()
    assert [*drive.iterdir(), *data.iterdir()] == [data / FILE_NAME]
