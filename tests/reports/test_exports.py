import csv
import json
from dataclasses import replace

import pytest

from tests.app.helpers import visit_report
from tuner.app.exporting import formats
from tuner.readers.gains.file import read_gains
from tuner.session import events as ev
from tuner.session.state import Session


def export(name, record):
    return formats(None, None)[name].content(visit_report([record]))


def test_the_json_holds_the_whole_session(finished_record):
    content = json.loads(export("json", finished_record))
    replayed = Session.replay(map(ev.EVENT.validate_python, content["events"]))
    assert replayed == finished_record.session
    assert (content["calibration"], content["simulated"]) == ("uncalibrated", True)


def test_the_results_gain_is_the_start_plus_the_setting(finished_record):
    content = json.loads(export("json", finished_record))
    volume, bass, treble = content["setting"].values()
    start, result = (content["gain_db"][name]["left"] for name in ("start", "result"))
    changes_db = [result[hz]["65"] - start[hz]["65"] for hz in ("250", "1500", "6000")]
    assert changes_db == pytest.approx([volume + bass, volume, volume + treble])


def test_the_csv_has_a_row_for_each_answer_and_runs_no_formula(finished_record):
    text = export("csv", replace(finished_record, patient="=1+1")).decode("utf-8-sig")
    rows = csv.DictReader(text.splitlines())
    for row, each in zip(rows, finished_record.session.answered_trials, strict=True):
        first, second = each.trial.options
        assert (float(row["a_bass"]), float(row["b_treble"])) == (first["bass"], second["treble"])
        heard, _ = finished_record.session.delivery.as_heard([first, second])
        assert float(row["as_heard_a_bass"]) == heard["bass"]
        assert row["answer"] == {0: "A", 1: "B", None: "no difference"}[each.choice]
        assert (row["patient"], row["calibration"]) == ("'=1+1", "uncalibrated")


@pytest.mark.parametrize("code", ["x;=2+2", "a;b;c|d|@e"])
def test_the_gains_are_read_back_whatever_separators_the_code_holds(
    finished_record, tmp_path, code
):
    read = []
    for patient in ("P-1", code):
        (tmp_path / "g.csv").write_bytes(export("gains", replace(finished_record, patient=patient)))
        read.append(read_gains(tmp_path / "g.csv"))
    assert read[0] == read[1]
