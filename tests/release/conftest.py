import json

import pytest

from tests.cli.conftest import tuner  # noqa: F401 (It is a fixture.)


@pytest.fixture(scope="session")
def facts(release):
    return json.loads((release / "facts.json").read_text("utf-8"))
