"""The examples in the README and the manual. The device's is in gui/test_own_things.py."""

import re
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pytest

import tuner
from tests.app.helpers import visit_report
from tuner.app import exporting
from tuner.hearing.audiology import prescriptions
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.present_gains import completed
from tuner.inference.criteria import CRITERIA
from tuner.readers.audiograms.file import read_audiogram
from tuner.readers.gains.file import read_gains
from tuner.readers.observations.choices import ChoiceTable
from tuner.readers.observations.ratings import RatingTable
from tuner.readers.recording_table import read_recording_table
from tuner.simulation.patients import HEARING

ROOT = Path(__file__).parents[1]


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def run(example, **names):
    exec(example, names)
    return names


@pytest.fixture
def tables(tmp_path):
    def saved(page, place):
        """Each of the tables that stand side by side in one example."""
        lines = [re.split(" {4,}", line) for line in examples(page, "csv")[place].splitlines()]
        for table in zip_longest(*lines, fillvalue=""):
            (file := tmp_path / "table.csv").write_text("\n".join(table), "utf-8")
            yield file

    return saved


def test_the_readme_finds_the_setting_that_it_answers_for():
    printed = []
    run(*examples("README.md", "python"), print=printed.append)
    assert printed == [pytest.approx({"volume": 0, "bass": 4, "treble": 0}, abs=2)]


def test_five_listeners_move_the_first_guess_towards_more_bass():
    names = run(examples("docs/interface.md", "python")[0])
    untaught = tuner.Learner(names["device"]).estimate()
    assert names["first_guess"].setting["bass"] >= untaught.setting["bass"] + 2


def test_a_new_criterion_is_used(monkeypatch):
    added = run(examples("docs/architecture.md", "python")[0])["closest_call"]
    monkeypatch.setitem(CRITERIA, "new", added)
    device = tuner.load_device("hearing-aid")
    new, usual = (tuner.Learner(device, criterion=name).ask() for name in ("new", "committee"))
    assert new.options != usual.options


def test_a_new_prescription_is_used(monkeypatch):
    added = run(examples("docs/architecture.md", "python")[1], **vars(prescriptions))["half_gain"]
    monkeypatch.setitem(prescriptions.RULES, "new", added)
    table = prescriptions.Prescription.named("new").table(HEARING.audiogram, Ear.RIGHT)
    assert table.at(65)[0] == HEARING.audiogram.levels_db_hl(Ear.RIGHT, 250) / 2


def test_a_new_exporter_writes_the_verdict(finished_record):
    added = run(examples("docs/architecture.md", "python")[2], **vars(exporting))["sentence"]
    assert b"start" in added.content(visit_report([finished_record]))


def test_a_data_frame_of_pairs_shows_its_usual_winner():
    names = run(examples("docs/interface.md", "python")[1])
    assert 0 < names["mild"]["mean"] < names["mild"]["high"]
    assert names["chances"].shape == (18, 2)
    assert names["chances"][:, 0].min() > 0.5


def test_the_three_audiograms_agree(tables):
    found = [read_audiogram(file).audiogram for file in tables("docs/formats.md", 0)]
    assert [[each.levels_db_hl(ear, 250) for ear in Ear] for each in found] == [[20, 35]] * 3


def test_the_two_gain_tables_agree(tables):
    found = [
        completed(read_gains(file).gains_db)[Ear.RIGHT].at(65)[:3:2]
        for file in tables("docs/formats.md", 1)
    ]
    assert np.array_equal(found, [[2, 15]] * 2)


def test_the_choices_and_the_ratings_are_read(tables):
    files = tables("docs/formats.md", 2)
    assert ChoiceTable.read(next(files)).people["1"].outcomes.tolist() == [1]
    assert RatingTable.read(next(files)).ratings.tolist() == [78, 82]


def test_the_recording_table_lists_two_candidates(tables):
    features, listed = read_recording_table(*tables("docs/devices.md", 0))
    assert features == ["reduction_db"]
    assert [(each.name, each.features) for each in listed] == [("Off", (0,)), ("On", (12,))]


def test_every_link_leads_to_a_page_and_a_heading():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name}: {name}#{anchor}"
