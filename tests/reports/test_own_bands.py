"""The report in the aid's own bands, with targets, costs and earlier visits."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest

from tests.app.helpers import ScriptedPlayer, edit, hearing
from tests.audio.processors.devices import written
from tests.gui.driving import pdf_pages
from tests.hearing.ranges import HZ
from tests.hearing.test_handles import read_off
from tests.reports.visits import LOSS, stored_visit
from tuner.app import review
from tuner.app.exporting import formats
from tuner.app.history import course, visit_now
from tuner.app.kinds import visit_report
from tuner.app.library.wording import load_wording
from tuner.app.safeguards import Safeguards
from tuner.gui.paper.pdf import report_pdf
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.audiology.layout import Layout, bundled_layouts
from tuner.hearing.audiology.targets import Targets
from tuner.reports.charts.speech_map import speech_maps
from tuner.reports.exports.visit_json import visit_json
from tuner.reports.printed.plain_words import plain_costs
from tuner.storage.follow_ups import FollowUp
from tuner.validation import revised

SHARP = {"sharp": {"bass": 0, "treble": -7}}
TREBLE = np.array(HZ) >= 3000


@pytest.fixture
def sharp(store):
    return stored_visit(store, ScriptedPlayer(), SHARP)


def reported(records, targets=None, **layout):
    record = revised(LOSS, layout="Mine" if layout else None, targets=targets)
    layouts = {"Mine": Layout(name="Mine", **layout)} if layout else {}
    return visit_report(records, Safeguards.of(record, records), layouts=layouts)


def test_the_grid_the_lines_and_the_json_hold_the_same_handles(sharp):
    bands = (500, 1000, 2000, 4000, 6000)
    visit = reported(sharp, frequencies_hz=bands, levels_db_spl=(50, 80), step_db=0.5)
    answer, plain = visit.programme, json.loads(visit_json(reported(sharp)))["programmes"][0]
    exported = json.loads(visit_json(visit))["programmes"][0]
    by_band = exported["handles"]["change_db"]["left"]
    typed_db = np.array([[by_band[str(hz)][level] for hz in bands] for level in ("50", "80")])
    heard_db = visit.description.recommended.tables[Ear.LEFT].array
    worn_db = LOSS.starting_fit().tables[Ear.LEFT].array
    assert read_off(typed_db, (50, 80), bands) == pytest.approx(heard_db - worn_db, abs=1)
    assert (answer.tone, answer.needs_table) == ("change", True)
    assert answer.table.header[2:] == ["500", "1k", "2k", "4k", "6k"]
    assert [float(e.replace("−", "-")) for e in answer.table.rows[0][2:]] == typed_db[0].tolist()
    assert answer.table.rows[-1][:2] + answer.table.rows[-1][4:] == [
        *("Left aid", "Ratio after", "2.0", "2.0", "2.0")
    ]
    assert f"6 kHz down {-typed_db[0, -1]:g}" in answer.what_to_change[0]
    assert plain["handles"] is None
    assert all(exported[key] == plain[key] for key in ("change_db", "gain_db"))


@pytest.mark.parametrize(("treble", "said"), [(-7, "cannot come near"), (-1, "Tuner’s own bands")])
def test_a_layout_that_is_too_coarse_is_amber_and_says_so(store, treble, said):
    records = stored_visit(store, ScriptedPlayer(), {"sharp": {"bass": 0, "treble": treble}})
    answer = reported(records, frequencies_hz=(250, 8000), step_db=3).programme
    assert answer.tone == "doubt"
    assert said in answer.reports[0].description.reservations[0]


def test_targets_are_drawn_and_the_distance_from_them_is_given(sharp):
    worn_db = LOSS.starting_fit().tables[Ear.LEFT].array
    row = {1000: worn_db[1, 2] - 3, 4000: worn_db[1, 6] + 4}
    report = reported(sharp, Targets(rule="DSL", gain_db={Ear.LEFT: {65: row}})).report
    (table,) = report.description.from_targets
    assert table.rows == [
        [
            "Left",
            "3.5 dB RMS; at worst 4 under, at 4 kHz for 65 dB",
            "8.1 dB RMS; at worst 11 under, at 4 kHz for 65 dB",
        ]
    ]
    maps = speech_maps(report)
    curves = {each.name: each for each in maps[Ear.LEFT].curves}
    marks = [c for c in maps[Ear.LEFT].curves if c.symbol == curves["DSL target"].symbol and c.x]
    start_db_spl = curves["Start"].y
    assert [each.y[0] for each in marks] == pytest.approx(start_db_spl[[2, 6]] + [-3, 4])
    assert "DSL target" not in [each.name for each in maps[Ear.RIGHT].curves]


@pytest.mark.parametrize(
    ("loss", "change_db", "costs"),
    [
        ("N2", -8 * TREBLE, ["consonants"]),
        ("N2", -8 * (np.array(HZ) >= 6000), []),
        ("N2", -8 * (np.array(HZ) < 2000), ["soft_voices"]),
        ("N2", [[5], [2], [0]], ["background"]),
        ("N2", [[0], [2], [4]], ["loud"]),
        ("N2", [[0], [0], [-3]], []),
    ],
)
def test_the_patient_is_told_only_what_a_change_really_costs(loss, change_db, costs):
    record, words = hearing(loss), load_wording()
    worn = record.starting_fit()
    fit = worn.changed(dict.fromkeys(Ear, np.array(change_db)))
    assert plain_costs(record.audiogram, worn, fit, words)[1:] == [
        f"• {getattr(words, f'home_cost_{each}')}" for each in costs
    ]


def test_the_pdf_has_the_visits_before_it_and_the_evidence_only_on_request(
    sharp, store, styled_app
):
    said = (sharp[0].id, FollowUp(programmed="yes", outcome="worse"))
    store.save_patient(review.apply(store, sharp[0].id), said)
    later = stored_visit(store, ScriptedPlayer(), {"boomy": {"bass": -4, "treble": 0}})
    known = formats(report_pdf, store.library_store, store)

    def pages(name, records):
        return pdf_pages(io.BytesIO(known[name].content(reported(records))))

    first, home = pages("pdf", later)
    assert "Sharp or tinny" in first.partition("Earlier visits")[2]
    assert "Yes Worse" in first
    assert home.startswith("Your listening test")
    first, home, *appendix = pages("evidence", sharp)
    assert "Earlier visits" not in first
    assert "Soft consonants" in home
    assert "Every pair" in appendix[-1]


def test_nothing_is_reckoned_from_the_gains_of_a_labs_processor(sharp, tmp_path):
    plain = reported(sharp).description
    device = revised(plain.compared.device, processor=written(tmp_path).device.processor, format=3)
    own = replace(plain, compared=plain.compared.model_copy(update={"device": device}))
    assert (len(plain.summary), len(plain.details), len(plain.mapped_ears)) == (2, 2, 2)
    assert [each.title for each in own.summary] == ["The best estimate"]
    assert (own.details, own.mapped_ears, own.content["audibility"]) == ([], [], None)


@pytest.mark.parametrize("mode", [EarMode.UNPROCESSED, EarMode.SILENT])
def test_an_earlier_visit_is_still_told_once_an_ear_is_no_longer_aided(store, sharp, mode):
    patient = store.patient("P-1")
    edit(store, chosen_modes={Ear.RIGHT: mode})
    (on_tuners_grid,) = course(store, patient)
    edit(store, layout=next(iter(bundled_layouts())))
    assert course(store, patient) == [on_tuners_grid]
    assert "down 7" in on_tuners_grid.changes[0]
    assert visit_now(store, sharp[0].id).programme.what_to_change[0].startswith("Do not fit this")
