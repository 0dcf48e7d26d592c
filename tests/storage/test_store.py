import os
from contextlib import closing
from dataclasses import replace

import pytest

from tests.storage.spoiling import die_making_a_store, killed
from tuner.errors import InputError, StoreError
from tuner.session import events as ev
from tuner.simulation.patients import HEARING
from tuner.storage.binding import sqlite3
from tuner.storage.store import FILE_NAME, Store


def execute(folder, statement):
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection, connection:
        connection.execute(statement)


@pytest.fixture
def record(store, finished_record):
    return store.start(store.add_patient("P-1"), finished_record.session.started)


def test_a_patient_is_kept_under_a_unique_code(store):
    patient = replace(store.add_patient(" Ü'; -- "), hearing=HEARING)
    store.save_patient(patient)
    store.add_patient("p-2")
    with pytest.raises(InputError, match="already"):
        store.add_patient("P-2")
    with Store(store.folder) as again:
        assert (again.codes(), again.patient("Ü'; --")) == (["p-2", "Ü'; --"], patient)


@pytest.mark.parametrize("code", [" ", "a\nb", "x" * 41])
def test_a_code_is_one_short_line(store, code):
    with pytest.raises(InputError, match="one line"):
        store.add_patient(code)


def test_the_list_follows_the_events(store, record, finished_record):
    session = finished_record.session
    for event in session.events[1 : session.events.index(session.learned[0].answered) + 1]:
        record = store.append(record, event)
    assert [(each.state, each.answers) for each in store.summaries()] == [("open", 1)]
    store.append(store.append(record, ev.Undone(estimate=session.estimates[0])), ev.Abandoned())
    assert [(each.state, each.answers) for each in store.summaries()] == [("abandoned", 0)]
    assert store.summaries(store.add_patient("P-2")) == []


def test_two_programs_cannot_both_continue_a_session(store, record):
    with Store(store.folder) as other:
        continued = other.append(record, ev.Unblinded())
    with pytest.raises(StoreError, match="another Tuner"):
        store.append(record, ev.Abandoned())
    assert store.stored_session(record.id) == continued


def test_a_damaged_event_is_a_plain_message(store, record):
    execute(store.folder, "UPDATE events SET body = '{'")
    with pytest.raises(StoreError, match="damaged"):
        store.stored_session(record.id)


def test_a_folder_that_cannot_be_made_names_the_remedy(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match=r"cannot be written.*--data"):
        Store(tmp_path / "file" / "data")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / FILE_NAME).write_text("text" * 100), "damaged"),
        (lambda folder: execute(folder, "CREATE TABLE theirs (x)"), "another program"),
        (lambda folder: execute(folder, "PRAGMA user_version = 99"), "newer Tuner"),
    ],
)
def test_a_file_that_is_not_our_store_is_left_as_it_was(tmp_path, spoil, message):
    spoil(tmp_path)
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(StoreError, match=message):
        Store(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


@pytest.mark.parametrize("size", [0, 1, 100])
def test_a_store_cut_short_is_not_taken_for_a_new_one(tmp_path, size):
    with Store(tmp_path) as store:
        store.add_patient("P-1")
    os.truncate(tmp_path / FILE_NAME, size)
    (log := tmp_path / f"{FILE_NAME}-wal").write_text("The latest changes")
    with pytest.raises(StoreError, match="damaged"):
        Store(tmp_path)
    assert ((tmp_path / FILE_NAME).stat().st_size, log.exists()) == (size, True)


def test_a_store_whose_making_was_killed_opens_as_new(tmp_path):
    killed(die_making_a_store, tmp_path)
    assert (tmp_path / FILE_NAME).stat().st_size == 0
    with Store(tmp_path) as store:
        assert store.codes() == []
