"""The table of all sessions, as ``tuner fit`` reads it back."""

import csv
from threading import Event

import numpy as np
import pytest

from tests.release.conftest import old_data, old_store, release  # noqa: F401 (They are fixtures.)
from tuner.app.exporting import export_table
from tuner.errors import CancelledError, InputError
from tuner.readers.observations.answers import NO_PREFERENCE
from tuner.readers.observations.choices import ChoiceTable

CODES = ["=1+1", "-7", "7", "7.0", "007", "Total", "NA", 'a, "b"; Ö']


def copy_session(store, code, record):
    started, *later = record.session.events
    copy = store.start(store.patient(code) or store.add_patient(code), started)
    for event in later:
        copy = store.append(copy, event)


def outcomes(record):
    trials = record.session.answered_trials
    return [NO_PREFERENCE if each.choice is None else each.choice for each in trials]


def test_codes_answers_and_settings_survive(store, finished_record, tmp_path):
    for code in [*CODES, "7"]:
        copy_session(store, code, finished_record)
    assert export_table(store, tmp_path / "all.csv") == 9
    table = ChoiceTable.read(tmp_path / "all.csv")
    names = finished_record.session.setup.compared.device.names
    assert table.features == [f"{name}{power}" for name in names for power in ("", "_squared")]
    assert (list(table.people), table.left_out) == (CODES, {})
    assert table.people["7"].outcomes.tolist() == outcomes(finished_record) * 2
    session = finished_record.session
    played = [session.delivery.as_heard(each.trial.options) for each in session.answered_trials]
    settings = np.array([[[option[name] for name in names] for option in pair] for pair in played])
    assert np.array_equal(table.people["Total"].options[..., ::2], settings)
    assert np.allclose(table.people["Total"].options[..., 1::2], settings**2, rtol=1e-9)
    assert "Simulated listeners among the people: 8" in table.layout
    assert "\n=" not in (tmp_path / "all.csv").read_text("utf-8")


def test_the_releases_devices_and_recordings_share_one_table(old_store, tmp_path):  # noqa: F811
    export_table(old_store, tmp_path / "all.csv")
    table, expected = ChoiceTable.read(tmp_path / "all.csv"), {}
    records = [old_store.record(each.session) for each in old_store.summaries()]
    for record in records:
        expected.setdefault(record.patient, []).extend(outcomes(record))
    assert {code: trials.outcomes.tolist() for code, trials in table.people.items()} == {
        code: each for code, each in expected.items() if each
    }
    assert {record.session.setup.compared.kind for record in records} == {"aid", "recordings"}
    assert any(record.session.undone for record in records)
    for trials in table.people.values():
        assert np.diff(trials.options, axis=1).any(axis=2).all(), "every pair's options differ"
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        assert {row["format"] for row in csv.DictReader(file)} == {"1"}


def test_nothing_is_written_without_answers_or_once_cancelled(store, finished_record, tmp_path):
    store.start(store.add_patient("P-1"), finished_record.session.started)
    with pytest.raises(InputError, match="No session has an answer"):
        export_table(store, tmp_path / "all.csv")
    copy_session(store, "P-1", finished_record)
    (stop := Event()).set()
    with pytest.raises(CancelledError):
        export_table(store, tmp_path / "all.csv", stop)
    assert not (tmp_path / "all.csv").exists()
