"""The release's sessions export as they did. A later export may hold more, and never less."""

import csv
import io
import json
import re
import shutil

import numpy as np
import pytest
import soundfile

from tests.gui.driving import pdf_pages
from tuner.cli.main import app

WITH_GAINS = ["confirmed", "uncalibrated", "too-loud"]
ALL = [*WITH_GAINS, "recordings", "learning", "checking", "abandoned", "uncalibrated-learning"]


@pytest.fixture(scope="module")
def old_data(release, tmp_path_factory):
    """The first export upgrades this copy of the release's folder, and none changes it further."""
    return shutil.copytree(release / "data", tmp_path_factory.mktemp("exports") / "old")


@pytest.fixture
def exported(release, facts, old_data, tmp_path):
    """Gives the paths of a session's export by the release, and by this code."""

    def export(name, kind):
        now = tmp_path / f"{name}.{kind}"
        command = ["export", facts["sessions"][name], str(now), "--format", kind]
        app([*command, "--data", str(old_data)], standalone_mode=False)
        return release / "exports" / now.name, now

    return export


def within(now, then):
    """The part of a JSON value that the release had keys for."""
    if isinstance(then, dict):
        return {key: within(now[key], value) for key, value in then.items()}
    if isinstance(then, list):
        return [within(*pair) for pair in zip(now, then, strict=True)]
    return now


def rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def settings(path):
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]


@pytest.mark.parametrize("name", ALL)
def test_json(exported, name):
    then, now = (json.loads(path.read_text("utf-8")) for path in exported(name, "json"))
    assert now.pop("format") >= then.pop("format")
    # That was a copy of another session's answers, which that session still holds.
    del then["events"][0]["setup"]["earlier"]
    for event in then["events"]:
        event.pop("over_limit", None)  # Today's record judges an override.
        event.get("trial", {}).pop("repeats", None)  # A repeat holds the same options, swapped.
    assert within(now, then) == then


@pytest.mark.parametrize(
    ("name", "kind"), [*((name, "csv") for name in ALL), *((name, "gains") for name in WITH_GAINS)]
)
def test_tables(exported, name, kind):
    then, now = map(rows, exported(name, kind))
    for row in then:
        del row["format"]
    assert within(now, then) == then


@pytest.mark.parametrize("name", WITH_GAINS)
def test_equalizer_apo(exported, name):
    then, now = map(settings, exported(name, "apo"))
    assert now == then


@pytest.mark.parametrize("name", WITH_GAINS)
def test_openmha_gives_soft_sounds_the_same_gain(exported, name):
    """Its limit did not hold in the release, so the gains for loud sounds have been corrected."""

    def soft_gains_db(path):
        (table,) = re.findall(r"\.dc\.gtdata = \[\[(.*)\]\]", path.read_text("utf-8"))
        return np.array([row.split() for row in table.split("];[")], dtype=float)[:, :30]

    then, now = map(soft_gains_db, exported(name, "openmha"))
    np.testing.assert_allclose(now, then, atol=0.01)


@pytest.mark.parametrize("kind", ["before", "after"])
@pytest.mark.parametrize("name", ["confirmed", "recordings"])
def test_sounds(exported, name, kind):
    then, now = (soundfile.read(path)[0] for path in exported(name, kind))
    assert np.sum((now - then) ** 2) < 1e-4 * np.sum(then**2)


@pytest.mark.parametrize("name", [*WITH_GAINS, "recordings"])
def test_the_pdf_states_the_same_facts(exported, name, styled_app):
    then, now = exported(name, "pdf")
    before = " ".join(then.with_suffix(".pdf.txt").read_text("utf-8").split())
    facts = re.findall(
        r"Confirmed|Unconfirmed|Keep the starting fit|likely \S+ to \S+"
        r"|\d+ learned from, \d+ undone|Result \d, start \d|\d+ dB SPL \(",
        before,
    )
    text = " ".join(pdf_pages(now))
    assert len(facts) >= 3
    # The release advised keeping a start that passed the patient's limit, which was wrong.
    corrected = ["Keep the starting fit"] * (name == "too-loud")
    assert [fact for fact in facts if fact not in text] == corrected
