"""No output takes the place of one of Tuner's own files."""

import subprocess
import sys

import pytest

from tuner.app import log
from tuner.app.station import settings
from tuner.bundled import resource
from tuner.errors import InputError
from tuner.readers.files import write_bytes
from tuner.storage import own_files
from tuner.storage.database import only_instance
from tuner.storage.store import FILE_NAME, Store

NAMES = [
    *(FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm", f"{FILE_NAME}-journal", "TUNER.SQLITE"),
    *(settings.FILE_NAME, log.FILE_NAME, f"{log.FILE_NAME}.1", own_files.LOCK),
    *("tuner-replaced-2026-01-01-1.sqlite", "tuner-before-version-2.sqlite"),
]


@pytest.fixture(params=["export", "backup"])
def write(request, tmp_path):
    """A writer that knows nothing of the store which it is aimed at."""
    with Store(tmp_path / "another") as another:
        yield another.back_up if request.param == "backup" else lambda to: write_bytes(to, b"{}")


def test_an_own_name_is_refused(store, write):
    for name in NAMES:
        with pytest.raises(InputError, match="own files"):
            write(store.folder / name)


@pytest.mark.usefixtures("symbolic_links")
def test_an_own_name_is_refused_through_links(store, write, tmp_path):
    settings.Station().save(store.folder)
    before = {path: path.stat().st_ino for path in store.folder.iterdir()}
    (tmp_path / "folder").symlink_to(store.folder)
    for number, name in enumerate(NAMES):
        (link := tmp_path / f"link-{number}").symlink_to(store.folder / name)
        for path in (tmp_path / "folder" / name, link):
            with pytest.raises(InputError, match="own files"):
                write(path)
    assert {path: path.stat().st_ino for path in store.folder.iterdir()} == before


def test_a_store_backup_or_station_file_is_known_under_any_name(store, tmp_path):
    settings.Station().save(store.folder)
    store.back_up(tmp_path / "backup")
    (tmp_path / "store").hardlink_to(store.folder / FILE_NAME)
    (tmp_path / "station").hardlink_to(store.folder / settings.FILE_NAME)
    for name in ("backup", "store", "station"):
        with pytest.raises(InputError, match="own files"):
            write_bytes(tmp_path / name, b"{}")
    for name in ("store", "station"):
        with pytest.raises(InputError, match="own files"):
            store.back_up(tmp_path / name)


def test_a_hard_link_never_changes_the_file_under_its_other_name(store, write, tmp_path):
    (own := store.folder / log.FILE_NAME).write_text("Tuner opened")
    (tmp_path / "link").hardlink_to(own)
    write(tmp_path / "link")
    assert own.read_text() == "Tuner opened"


def test_a_bundled_file_is_refused():
    with pytest.raises(InputError, match="own files"):
        own_files.output_target(resource("devices", "hearing-aid.toml"), b"")


def test_other_names_and_other_folders_are_free(store, write, tmp_path):
    for path in (store.folder / "tuner.pdf", tmp_path / "settings.json", tmp_path / "tuner.log"):
        write(path)
        write(path)
        assert path.stat().st_size


def test_the_station_still_saves_itself(store):
    for ceiling_db_spl in (80, 90):
        settings.Station(ceiling_db_spl=ceiling_db_spl).save(store.folder)
    assert settings.Station.load(store.folder).ceiling_db_spl == 90


def test_a_refusal_does_not_drop_the_apps_lock(store):
    second_app = "import sys, pathlib, tuner.storage.database as lock\n"
    second_app += "with lock.only_instance(pathlib.Path(sys.argv[1])): pass"
    with only_instance(store.folder):
        with pytest.raises(InputError, match="own files"):
            write_bytes(store.folder / own_files.LOCK, b"{}")
        done = subprocess.run([sys.executable, "-c", second_app, store.folder], capture_output=True)
    assert b"already open" in done.stderr
