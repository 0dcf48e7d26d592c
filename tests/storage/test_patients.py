import random
from contextlib import closing

import pytest

from tests.storage.spoiling import execute
from tuner.errors import InputError, StoreError
from tuner.storage import connection
from tuner.storage.binding import sqlite3
from tuner.storage.store import FILE_NAME, Store

CODES = ["p-1", "P-10", "ÖST-1", "Straße", "50%", "a_b", "a\\b", "ΟΔΟΣ"]


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("", CODES[::-1]),
        (" P-1 ", ["p-1", "P-10"]),
        ("öst", ["ÖST-1"]),
        ("o\N{COMBINING DIAERESIS}st", ["ÖST-1"]),
        ("STRASSE", ["Straße"]),
        ("δος", ["ΟΔΟΣ"]),
        ("%", ["50%"]),
        ("_", ["a_b"]),
        ("\\", ["a\\b"]),
        ("'", []),
    ],
)
def test_a_search_is_for_plain_text_in_any_letter_case(store, typed, found):
    for code in CODES:
        store.add_patient(code)
    assert store.codes(typed) == found


def test_a_new_code_keeps_the_sessions_and_cannot_be_anothers(store, enrol):
    record = enrol("P-1")
    store.add_patient("Ö")
    with pytest.raises(InputError, match="already"):
        store.rename_patient(store.patient("P-1"), "ö")
    store.rename_patient(store.patient("P-1"), "p-1")
    renamed = store.rename_patient(store.patient("P-1"), " A/12 ")
    assert (store.patient("a/12"), store.codes("P")) == (renamed, [])
    assert store.stored_session(record.id).patient == "A/12"


def test_deletion_leaves_no_byte_of_the_patient(store, enrol, events):
    kept = store.add_patient("STAYS")
    record = enrol("First-Code")
    patient = store.rename_patient(store.patient("First-Code"), "Second-Code")
    traces = [b"First-Code", b"Second-Code", b"second-code", record.id.encode()]
    traces += [event.model_dump_json().encode()[:36] for event in events]
    assert all(trace in bytes_in(store.folder) for trace in traces[:5])
    store.delete_patient(patient)
    left = bytes_in(store.folder)
    assert [trace for trace in traces if trace in left] == []
    assert (store.patient("STAYS"), store.summaries()) == (kept, [])


def test_deletion_removes_the_copies_that_upgrades_and_restores_kept(store, tmp_path):
    patient = store.add_patient("Secret-Code")
    store.back_up(tmp_path / "backup")
    kept = store.restore(tmp_path / "backup").kept
    damaged = b"noise" + kept.read_bytes()
    for name in (f"{kept.name}-wal", f"{kept.name}-journal", "tuner-before-version-2.sqlite"):
        (store.folder / name).write_bytes(damaged)
    (theirs := store.folder / f"{kept.name}.txt").write_text("A note")
    store.delete_patient(patient)
    assert (b"Secret-Code" in bytes_in(store.folder), theirs.exists()) == (False, True)


def test_deletion_reaches_rows_that_have_moved_between_pages(store):
    draw = random.Random(40)  # With secure_delete alone, the 69th code survives in SQLite 3.40.
    patients = [store.add_patient(draw.randbytes(draw.randint(8, 20)).hex()) for _ in range(300)]
    for patient in draw.sample(patients, 200)[:80]:
        store.delete_patient(patient)
        assert patient.code.encode() not in bytes_in(store.folder)


def test_a_deletion_rewrites_the_store_outside_its_log_and_then_logs_again(store, enrol):
    enrol("P-1")
    logged = set()

    class Spy:
        def is_set(self):
            logged.add((store.folder / f"{FILE_NAME}-wal").exists())

    store.delete_patient(store.patient("P-1"), Spy())
    assert logged == {False}
    assert execute(store.folder / FILE_NAME, "PRAGMA journal_mode") == [("wal",)]


def test_a_deletion_leaves_no_trace_while_another_program_has_the_store_open(store):
    patient = store.add_patient("Secret-Code")
    with Store(store.folder) as other:
        assert other.codes() == ["Secret-Code"]
        store.delete_patient(patient)
        assert (b"Secret-Code" in bytes_in(store.folder), other.codes()) == (False, [])


def test_deletion_says_when_a_reader_keeps_traces_alive(tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_S", 0)
    with Store(tmp_path) as store, closing(sqlite3.connect(tmp_path / FILE_NAME)) as reader:
        patient = store.add_patient("P-1")
        reader.executescript("BEGIN; SELECT * FROM patients;")
        with pytest.raises(StoreError, match=r"P-1 is deleted, but traces.*another program"):
            store.delete_patient(patient)
        assert store.codes() == []


def test_nothing_is_saved_for_a_deleted_patient(store, events):
    patient = store.add_patient("P-1")
    record = store.start(patient, events[0])
    store.delete_patient(patient)
    store.add_patient("P-1")
    for write in (
        lambda: store.append(record, events[1]),
        lambda: store.start(patient, events[0]),
        lambda: store.save_patient(patient),
        lambda: store.rename_patient(patient, "P-2"),
    ):
        with pytest.raises(StoreError, match="has been deleted"):
            write()
    assert (store.codes(), store.summaries()) == (["P-1"], [])
