import json

import pytest


@pytest.fixture(scope="session")
def facts(release):
    return json.loads((release / "facts.json").read_text("utf-8"))
