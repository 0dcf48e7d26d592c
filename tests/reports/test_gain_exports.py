"""Each export of a result is read back, and holds the gains that the report gives."""

import csv
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from tests.app.helpers import adjusted, visit_report
from tests.measuring import TABLE_HZ, third_octaves_db
from tests.reports.typing_in import typed_in
from tuner.app.exporting import formats
from tuner.hearing.audiology.present_gains import completed
from tuner.readers.gains.file import read_gains
from tuner.session.verdict import Verdict

FORMATS = formats(lambda record: b"", library_store=None)
OVERRIDE = {"volume": -2, "bass": 5, "treble": -4}


def export(record, name):
    return FORMATS[name].content(visit_report([record]))


def reported_db(record, fit):
    """(left and right, levels, frequencies)"""
    by_ear = json.loads(export(record, "json"))["gain_db"][fit]
    return np.array(
        [[[*row.values()] for row in by_ear[ear].values()] for ear in ("left", "right")]
    ).mT


@pytest.fixture(params=["result", "override", "ears apart"])
def final(request, finished_record):
    """A record, and the gains to give its patient."""
    session = finished_record.session
    result = session.result.model_copy(update={"verdict": Verdict.CONFIRMED})
    session = replace(session, result=result)
    if request.param != "result":
        by_ear = {"left": OVERRIDE | {"treble": 2}} if request.param == "ears apart" else {}
        session = adjusted(session, OVERRIDE, **by_ear)
    record = replace(finished_record, session=session)
    return record, reported_db(record, "recommended")


def test_the_exports_state_the_change_that_leads_to_their_gains(final):
    record, wanted_db = final
    lines = json.loads(export(record, "json"))["what_to_change"]
    typed_db = typed_in(lines)
    change_db = wanted_db - reported_db(record, "start")
    assert np.abs(change_db).max() >= 1
    assert np.abs([typed_db["left"], typed_db["right"]] - change_db).max() <= 0.51
    for name in ("apo", "openmha"):
        comments = " ".join(export(record, name).decode().replace("#", "").split())
        assert " ".join(lines) in comments
        assert "NOT RECOMMENDED" not in comments


def test_a_result_that_was_not_confirmed_is_marked_in_each_export(finished_record):
    session = finished_record.session
    result = session.result.model_copy(update={"verdict": Verdict.UNCONFIRMED})
    record = replace(finished_record, session=replace(session, result=result))
    assert (reported_db(record, "recommended") == reported_db(record, "start")).all()
    rows = csv.DictReader(export(record, "gains").decode("utf-8-sig").splitlines())
    assert {row["recommended"] for row in rows} == {"start"}
    for name in ("apo", "openmha"):
        assert b"NOT RECOMMENDED" in export(record, name)
        assert b"No change to make" in export(record, name)


def test_the_gain_table_opens_as_the_next_starting_fit(final, tmp_path):
    record, wanted_db = final
    (tmp_path / "gains.csv").write_bytes(export(record, "gains"))
    tables = completed(read_gains(tmp_path / "gains.csv").gains_db)
    assert np.allclose([tables[ear].array for ear in ("left", "right")], wanted_db)


def test_equalizer_apo_has_the_gain_for_65_db_under_one_preamp(final):
    record, wanted_db = final
    text = export(record, "apo").decode()
    (preamp_db,) = re.findall(r"^Preamp: (-?\d+\.\d+) dB$", text, re.M)
    curves = dict(re.findall(r"^Channel: ([LR])\nGraphicEQ: (.*)$", text, re.M))
    points = np.array([[p.split() for p in curves[side].split(";")] for side in "LR"], dtype=float)
    assert (points[..., 0] == TABLE_HZ).all()
    assert np.allclose(points[..., 1], wanted_db[:, 1])
    assert float(preamp_db) == -wanted_db[:, 1].max()


def test_equalizer_apo_says_before_its_first_setting_that_it_has_no_limiter(final):
    heading, _ = export(final[0], "apo").decode().split("\nPreamp:")
    assert all(line.startswith("# ") for line in heading.splitlines())
    assert "has no compression and NO LIMITER" in heading
    assert "Nothing in this file keeps sound under the patient's limit." in heading


def test_the_sound_after_differs_from_the_sound_before_by_the_change(final):
    record, wanted_db = final
    before, after = (soundfile.read(io.BytesIO(export(record, n)))[0] for n in ("before", "after"))
    for channel, change_db in enumerate((wanted_db - reported_db(record, "start"))[:, 1]):
        expected_db = third_octaves_db(before[:, channel], change_db)
        assert third_octaves_db(after[:, channel]) == pytest.approx(expected_db, abs=0.7)


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"pdf", "evidence"}))
def test_every_export_says_that_it_is_uncalibrated_and_simulated(finished_record, name):
    content = export(finished_record, name)
    assert b"uncalibrated" in content
    assert b"simulated" in content


@pytest.mark.parametrize("code", ["=1+1", "<b>Ö", "A/12", "..\\x:"])
def test_a_code_stays_text_in_cells_and_file_names(finished_record, code):
    record = replace(finished_record, patient=code)
    rows = csv.DictReader(export(record, "gains").decode("utf-8-sig").splitlines())
    assert {row["patient"] for row in rows} == {"'=1+1" if code == "=1+1" else code}
    names = {each.file_name(record) for each in FORMATS.values()}
    assert len(names) == len(FORMATS)
    assert all(re.fullmatch(r"tuner_[\w-]+\.[a-z]+", name) for name in names)
