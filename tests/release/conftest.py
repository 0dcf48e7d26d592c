import json
import shutil
import tarfile
from pathlib import Path

import pytest

from tuner.storage.store import Store


def unpacked(commit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(Path(__file__).with_name(f"{commit}.tar.xz")) as archive:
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


@pytest.fixture(scope="session")
def facts(release):
    return json.loads((release / "facts.json").read_text("utf-8"))


@pytest.fixture
def old_data(release, tmp_path):
    """A copy of the release's data folder."""
    return shutil.copytree(release / "data", tmp_path / "old")


@pytest.fixture
def old_store(old_data):
    with Store(old_data) as opened:
        yield opened
