import pytest

from tests.cli.conftest import tuner  # noqa: F401 (It is a fixture.)


@pytest.fixture
def events(finished_record):
    return finished_record.session.events


@pytest.fixture
def enrol(store, events):
    """Adds a patient with a whole session, and returns its record."""

    def add(code):
        record = store.start(store.add_patient(code), events[0])
        for event in events[1:]:
            record = store.append(record, event)
        return record

    return add
