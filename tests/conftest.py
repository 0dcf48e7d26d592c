"""Fixtures that tests of several packages share."""

import gc
import os
import shutil
import sys
import tarfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import pytest
from hypothesis import settings

from tests.remembering import fresh_search, remember_across_tests
from tests.storage.spoiling import derive_keys_in
from tuner.app.running.runner import Runner
from tuner.audio.playback.player import SilentPlayer
from tuner.blas import one_blas_thread
from tuner.simulation.patients import SimulatedPatient
from tuner.storage.store import Store

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# No test, and no program that a test starts, may use the developer's passphrase or keyring.
os.environ.pop("TUNER_PASSPHRASE", None)
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
settings.register_profile("tuner", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("tuner")


def pytest_collection_modifyitems(items):
    """The tests of audio mostly wait, so they come first, while mypy has a use for their core.

    Those of storage come next, because they fork, which is slow once a worker has grown.
    """
    places = {"audio": 0, "storage": 1}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))


def pytest_collection_finish():
    """What has been imported stays for good, so the garbage collector need not search it."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(scope="session", autouse=True)
def _worked_out_once():
    with pytest.MonkeyPatch.context() as patch:
        remember_across_tests(patch)
        yield


@pytest.fixture
def searches_made_anew(monkeypatch):
    """This serves a test of whether the same answers lead to the same place a second time."""
    monkeypatch.setattr("tuner.app.planning.search", fresh_search)


@pytest.fixture(scope="session", autouse=True)
def _small_matrices_on_one_thread():
    with one_blas_thread():
        yield


@pytest.fixture(scope="session", autouse=True)
def _fonts_offscreen_on_windows(tmp_path_factory):
    """There, Qt's offscreen platform has no fonts. It gets the one that it finds on Linux."""
    if sys.platform == "win32":
        from matplotlib import get_data_path

        os.environ["QT_QPA_FONTDIR"] = folder = str(tmp_path_factory.mktemp("fonts"))
        for name in ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique"):
            shutil.copy(Path(get_data_path(), "fonts", "ttf", f"{name}.ttf"), folder)


@pytest.fixture(scope="session")
def styled_app(qapp):
    """Qt may crash if its style changes once plots have been drawn, so all drawing uses this."""
    from tuner.gui.common import theme

    theme.follow_system(qapp)


@pytest.fixture
def store(tmp_path):
    """It does not wait for the disk at each commit, which only a power cut could reveal."""
    with Store(tmp_path / "data") as opened:
        with opened._database.transaction() as sql:
            sql.execute("PRAGMA synchronous = OFF")
        yield opened


@pytest.fixture
def quick_keys():
    """A key takes a fifth of a second to derive, on purpose, but not in a test that uses this."""
    usual = derive_keys_in(2)
    yield
    derive_keys_in(usual)


@pytest.fixture
def private_files(monkeypatch):
    """Gives a function that returns the files, drafted from now on, that only their owner can read.

    On Windows a file is private if it was drafted in a folder that was made with mode 0o700. That
    is required on every system, and a private mode is required too wherever files have modes.
    """
    folders, files, mkdir, replace = set(), set(), Path.mkdir, Path.replace

    def note_folder(folder, mode=0o777, *arguments, **options):
        mkdir(folder, mode, *arguments, **options)
        folders.update([folder] if mode == 0o700 else [])

    def note_file(draft, target):
        (files.add if draft.parent in folders else files.discard)(target)
        return replace(draft, target)

    def has_private_mode(file):
        return file.exists() and (sys.platform == "win32" or not file.stat().st_mode & 0o077)

    monkeypatch.setattr(Path, "mkdir", note_folder)
    monkeypatch.setattr(Path, "replace", note_file)
    return lambda: set(filter(has_private_mode, files))


@pytest.fixture
def symbolic_links(tmp_path):
    """Windows lets only some users make them, and Wine only pretends to."""
    link = tmp_path / "probe"
    with suppress(OSError):
        link.symlink_to("nowhere")
    if not link.is_symlink():
        pytest.skip("symbolic links cannot be made here")
    link.unlink()


@pytest.fixture(scope="session")
def audiograms():
    """A folder with one audiogram in each layout."""
    return Path(__file__).parent / "readers" / "audiograms"


@pytest.fixture(scope="session")
def simulated_patient():
    return lambda seed=0: SimulatedPatient.of("typical", seed, clip_s=0.3)


@pytest.fixture
def short_simulated_sounds(monkeypatch):
    for name in ("of", "on_visit"):
        short = partial(getattr(SimulatedPatient, name), clip_s=0.3)
        monkeypatch.setattr(SimulatedPatient, name, short)


@pytest.fixture(scope="session")
def finished_record(tmp_path_factory, simulated_patient):
    """A whole session, which settled."""
    patient = simulated_patient()
    with Store(tmp_path_factory.mktemp("finished")) as opened:
        runner = Runner.start(opened, patient.enrol(opened), patient.setup, SilentPlayer())
        patient.sit(runner)
        return opened.stored_session(runner.view.stored.id)


def unpacked(commit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(Path(__file__).parent / "release" / f"{commit}.tar.xz") as archive:
        # Debian 12's Python has no filters yet, and later ones warn if none is named.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The first release's folder, which tests only read."""
    return unpacked("5017c7b", tmp_path_factory)


@pytest.fixture(scope="session")
def second_release(tmp_path_factory):
    """The second release's folder, which tests only read."""
    return unpacked("20d5979", tmp_path_factory)


@pytest.fixture
def old_data(release, tmp_path):
    """A copy of the release's data folder."""
    return shutil.copytree(release / "data", tmp_path / "old")


@cache
def upgraded(release):
    """A copy of a release's data folder that has been opened once, which takes a while."""
    with Store(shutil.copytree(release / "data", release / "upgraded")) as opened:
        return opened.folder


@pytest.fixture
def old_store(release, tmp_path):
    with Store(shutil.copytree(upgraded(release), tmp_path / "upgraded")) as opened:
        yield opened


@pytest.fixture
def second_store(second_release, tmp_path):
    with Store(shutil.copytree(upgraded(second_release), tmp_path / "upgraded")) as opened:
        yield opened
