"""The table of all sessions, as ``tuner fit`` reads it back."""

import csv
import io
import re
from dataclasses import replace
from datetime import timedelta
from threading import Event

import numpy as np
import pytest

from tuner.app.exporting import export_results, export_table
from tuner.errors import CancelledError, InputError
from tuner.hearing.audiology.coupling import Coupling
from tuner.readers.observations.answers import NO_PREFERENCE
from tuner.readers.observations.choices import ChoiceTable
from tuner.readers.tables.writing import csv_bytes
from tuner.session import events as ev
from tuner.storage.store import Store
from tuner.validation import revised

CODES = ["=1+1", "-7", "7", "7.0", "007", "Total", "NA", 'a, "b"; Ö', "x;=2+2", 'x; "@y|-z']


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
    assert export_table(store, tmp_path / "all.csv", identified=True).endswith(": 11.")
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
    assert table.account.is_simulated
    assert "\n=" not in (tmp_path / "all.csv").read_text("utf-8")


def test_the_releases_devices_and_recordings_share_one_table(old_store, tmp_path):
    export_table(old_store, tmp_path / "all.csv", identified=True)
    table, expected = ChoiceTable.read(tmp_path / "all.csv"), {}
    records = [old_store.stored_session(each.session) for each in old_store.summaries()]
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
        rows = list(csv.DictReader(file))
    assert {(row["format"], None in row, None in row.values()) for row in rows} == {("1", 0, 0)}
    assert not [name for name in table.features if name.startswith("as_")]

    export_results(old_store, tmp_path / "results.csv", identified=True)
    results = {row["session"]: row for row in rows_of(tmp_path / "results.csv")}
    assert results.keys() == {record.id for record in records}
    for record in records:
        row, result = results[record.id], record.session.result
        of_recordings = record.session.setup.compared.kind == "recordings"
        assert bool(row["verdict"]) == bool(result)
        assert bool(row["candidate"]) == bool(result and of_recordings)


def test_a_cut_that_an_open_dome_lets_back_in_is_set_but_not_heard(
    store, finished_record, tmp_path
):
    started, *later = finished_record.session.events
    compared = started.setup.compared
    domes = revised(compared.start, couplings=dict.fromkeys(compared.start.tables, Coupling.OPEN))
    started = revised(
        started, setup=revised(started.setup, compared=revised(compared, start=domes))
    )
    session = replace(finished_record.session, events=(started, *later))
    copy_session(store, "P-1", replace(finished_record, session=session))
    rows, _ = exported_rows(store, tmp_path / "t")
    as_set = [option["bass"] for each in session.answered_trials for option in each.trial.options]
    assert [float(row["as_set_bass"]) for row in rows] == as_set
    assert min(float(row["as_heard_bass"]) for row in rows) > min(as_set) + 3
    assert [row["as_heard_bass"] for row in rows] == [row["bass"] for row in rows]


def test_nothing_is_written_without_answers_or_once_cancelled(store, finished_record, tmp_path):
    store.start(store.add_patient("P-1"), finished_record.session.started)
    with pytest.raises(InputError, match="No session has an answer"):
        export_table(store, tmp_path / "all.csv")
    copy_session(store, "P-1", finished_record)
    (stop := Event()).set()
    with pytest.raises(CancelledError):
        export_table(store, tmp_path / "all.csv", stop)
    assert not (tmp_path / "all.csv").exists()


def as_real(record, **material):
    started, *later = record.session.events
    setup = revised(
        started.setup, simulated=False, material=revised(started.setup.material, **material)
    )
    events = (revised(started, setup=setup), *later)
    return replace(record, session=replace(record.session, events=events))


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def exported_rows(store, path):
    said = export_table(store, path)
    return rows_of(path), said


def test_a_result_has_its_setting_its_check_and_the_time_without_breaks(
    store, finished_record, tmp_path
):
    session, noted = finished_record.session, ev.Noted(text="")
    began, events = session.started.at, [*session.events, noted]
    timed = [
        revised(event, at=began + timedelta(seconds=place, days=place > 5))
        for place, event in enumerate(events)
    ]
    for code, kept in (("=1+1", timed), ("P-2", timed[:1])):
        copy_session(store, code, replace(finished_record, session=replace(session, events=kept)))
    export_results(store, tmp_path / "r", identified=True)
    done, begun = sorted(rows_of(tmp_path / "r"), key=lambda row: row["patient"])

    estimate, check = session.result.estimate, session.result.check
    treble = [float(done[f"treble_{part}"]) for part in ("setting", "low", "high")]
    assert treble == [estimate.setting["treble"], *estimate.interval["treble"]]
    assert (done["patient"], done["verdict"]) == ("'=1+1", session.result.verdict)
    assert (int(done["check_wins"]), int(done["check_losses"])) == (check.wins, check.losses)
    assert int(done["pairs"]) == len(session.logged(ev.Answered))
    assert float(done["seconds"]) == len(session.events) - 2
    assert (begun["state"], begun["pairs"], begun["treble_setting"]) == ("open", "0", "")


def test_by_default_only_those_who_consent_are_written_and_nothing_leads_to_them(
    store, finished_record, tmp_path
):
    real, path = as_real(finished_record, label="Mrs Jones’s son", noise="f" * 64), tmp_path / "t"
    for code in ("AGREES", "REFUSES", "WITHDREW", "AGREES"):
        copy_session(store, code, real)
    with pytest.raises(InputError, match="has consented"):
        export_table(store, path)
    copy_session(store, "ROBOT", finished_record)
    for code, consents in (("AGREES", True), ("WITHDREW", True), ("WITHDREW", False)):
        store.set_consent(store.patient(code), consents)
    rows, said = exported_rows(store, path)

    assert said.endswith(": 3. Patients left out because they have not consented to sharing: 2.")
    people = {(row["subject"], row["listener"]) for row in rows}
    assert sorted(listener for _, listener in people) == ["real", "simulated"]
    assert len({row["session"] for row in rows}) == 3
    subjects = [row["subject"] for row in rows]
    assert subjects == sorted(subjects)
    assert [(code, "real") in people for code in ChoiceTable.read(path).people] == [True]
    day = f"{finished_record.session.started.at:%Y-%m-%d}"
    clues = [*store.codes(), *(each.session for each in store.summaries()), "Jones", day]
    assert [clue for clue in clues if clue in path.read_text("utf-8")] == []

    assert export_results(store, path) == said
    assert [row["session"] for row in rows_of(path)] == [*dict.fromkeys(r["session"] for r in rows)]
    assert [clue for clue in clues if clue in path.read_text("utf-8")] == []


def test_a_pseudonym_outlasts_a_new_code_and_does_not_come_from_the_code(
    store, finished_record, tmp_path
):
    copy_session(store, "P-1", finished_record)
    first, _ = exported_rows(store, tmp_path / "t")
    store.rename_patient(store.patient("P-1"), "P-2")
    assert exported_rows(store, tmp_path / "t")[0] == first
    with Store(tmp_path / "other") as other:
        copy_session(other, "P-1", finished_record)
        assert exported_rows(other, tmp_path / "t")[0][0]["subject"] != first[0]["subject"]


@pytest.mark.parametrize("separator", ",;\t|")
def test_no_text_is_a_formula_whatever_the_list_separator(separator):
    texts = [
        f"{before}{gap}{sign}2+2"
        for before in ("", "x;", "x,", "x\t", "x|", "x\n", "x\r", '";', "-1;")
        for gap in ("", " ", '"', '""')
        for sign in "=+-@"
    ]
    written = csv_bytes([text, "a", text] for text in texts).decode("utf-8-sig")
    rows = csv.reader(io.StringIO(written, newline=""), delimiter=separator)
    assert [cell for row in rows for cell in row if re.match(r"\s*[=+@-]", cell)] == []


def test_figures_and_plain_words_are_written_as_they_are():
    cells = ["-1.5", "-2e-07", "+0.03 ± 0.01", "-inf", "P-1", "a - b", -3]
    assert csv_bytes([cells], "utf-8").decode().strip() == ",".join(map(str, cells))
