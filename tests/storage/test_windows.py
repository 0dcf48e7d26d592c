"""What Windows does differently with files, with stand-ins that also work on other systems."""

import os
import shutil
import sys
from contextlib import closing, nullcontext
from pathlib import Path

import pytest

from tests.app.helpers import visit_report
from tests.storage.spoiling import execute
from tuner.app.exporting import formats
from tuner.storage import backups
from tuner.storage.binding import sqlite3
from tuner.storage.drafts import replacing
from tuner.storage.store import FILE_NAME, Store


@pytest.fixture
def on_a_share(monkeypatch, tmp_path):
    """A data folder on a mapped drive, whose store's real path names a server."""
    folder, realpath = tmp_path / "mapped", os.path.realpath
    shared = {folder / FILE_NAME: rf"\\server\clinic\{FILE_NAME}"}
    monkeypatch.setattr(
        os.path, "realpath", lambda path, **how: shared.get(path) or realpath(path, **how)
    )
    return folder


def test_the_data_folder_is_made_with_the_one_mode_that_windows_honours(tmp_path, monkeypatch):
    modes, mkdir = {}, Path.mkdir

    def note(folder, mode=0o777, **options):
        modes.setdefault(folder, mode)
        mkdir(folder, mode, **options)

    monkeypatch.setattr(Path, "mkdir", note)
    with Store(tmp_path / "data") as store:
        store.add_patient("P-1")
        assert modes == {store.folder: 0o700}
        if sys.platform != "win32":
            paths = (store.folder, *store.folder.iterdir())
            assert {path.stat().st_mode & 0o077 for path in paths} == {0}


def test_a_file_that_ends_in_control_z_is_written_whole(tmp_path):
    """One locked store in 256 ends so. Only Windows can fail this."""
    with replacing(tmp_path / "file") as draft:
        draft.write_bytes(b"last\x1a")
    assert (tmp_path / "file").read_bytes() == b"last\x1a"


def test_only_the_equalizer_apo_export_takes_its_folders_permissions(
    store, finished_record, private_files, tmp_path
):
    known = formats(None, store.library_store)
    for name in ("apo", "openmha", "gains", "json"):
        known[name].write(tmp_path / name, visit_report([finished_record]))
    assert {path.name for path in private_files()} == {"openmha", "gains", "json"}
    assert b"GraphicEQ" in (tmp_path / "apo").read_bytes()


def test_a_store_moved_to_a_share_gives_up_its_write_ahead_log(store, on_a_share, tmp_path):
    store.add_patient("P-1")
    assert execute(store.folder / FILE_NAME, "PRAGMA journal_mode") == [("wal",)]
    with Store(shutil.copytree(store.folder, on_a_share)) as shared:
        shared.add_patient("P-2")
        assert [path.name for path in on_a_share.iterdir()] == [FILE_NAME]
        shared.back_up(tmp_path / "backup")
        shared.delete_patient(shared.patient("P-1"))
        assert b"P-1" not in (on_a_share / FILE_NAME).read_bytes()
        shared.add_patient("P-3")
        shared.restore(tmp_path / "backup")
        assert shared.codes() == ["P-2"]
    assert execute(on_a_share / FILE_NAME, "PRAGMA journal_mode") == [("delete",)]


def test_the_journal_of_a_crash_on_a_share_is_not_played_into_a_restored_store(
    on_a_share, tmp_path
):
    with Store(on_a_share) as store:
        store.add_patient("EARLIER")
        store.back_up(tmp_path / "backup")
        store.add_patient("LATER")
    with closing(sqlite3.connect(on_a_share / FILE_NAME)) as sql:
        sql.execute("UPDATE patients SET code = 'UNFINISHED'")
        sql.execute("CREATE TABLE large AS SELECT zeroblob(5000000)")
        crashed = shutil.copytree(on_a_share, tmp_path / "crashed")
    # This check would roll the journal back first, unless the store were too damaged for that.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(backups, "_held", lambda *_: nullcontext())
        kept = backups.restore(crashed / FILE_NAME, tmp_path / "backup").kept
    with Store(crashed) as restored:
        assert restored.codes() == ["EARLIER"]
    assert execute(kept, "SELECT code FROM patients ORDER BY id") == [("EARLIER",), ("LATER",)]
