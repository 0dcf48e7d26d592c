"""A control with a start of its own, one on a log scale and a choice, wherever they are shown."""

import csv
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.app.helpers import hearing, shortened
from tests.reports.test_sessions_table import copy_session
from tuner import load_device
from tuner.app import planning
from tuner.app.exporting import export_results, export_table
from tuner.app.safeguards import Safeguards
from tuner.app.stimuli import read_clip
from tuner.audio.stimuli.aid import AidStimuli
from tuner.gui.kinds.plot_card import PlotCard
from tuner.gui.kinds.widgets import SettingEditor
from tuner.hearing.audiology.audiogram import Ear
from tuner.learning.estimate import Favourites
from tuner.learning.population.profiles import Profiles
from tuner.learning.population.trends import Trend
from tuner.readers.observations.choices import ChoiceTable
from tuner.reports.charts.estimate import likeliest_chart, result_chart, uncertainty_chart
from tuner.reports.charts.population import types_chart
from tuner.reports.charts.session import Charted
from tuner.reports.trends import findings
from tuner.session.events import Variant
from tuner.session.setup import PopulationOrigin, Trait
from tuner.session.state import Session
from tuner.simulation.listeners import cohort_listener
from tuner.simulation.patients import nominal_connection
from tuner.simulation.silent_sessions import sit_silently
from tuner.storage.store import StoredSession
from tuner.validation import revised

RULES = ["subtraction", "wiener", "gate"]
CONTROLS = [
    {"name": "depth", "unit": "dB", "minimum": 2, "maximum": 22, "step": 0.5, "start": 8},
    {"name": "release", "unit": "ms", "minimum": 10, "maximum": 640, "scale": "log", "start": 80},
    {"name": "rule", "choices": RULES, "start": "wiener"},
]
KEYS = {"format": 3, "name": "own", "title": "Own"}
DEVICE = load_device(KEYS | {"controls": CONTROLS})
WANTED = {"depth": 17, "release": 20, "rule": "gate"}


@pytest.fixture(scope="module")
def session():
    def processor(scene, setting):
        cut = setting["depth"] + np.log2(setting["release"]) + 3 * RULES.index(setting["rule"])
        return scene.mixture * np.float32(0.9**cut * 4)

    setup = shortened(planning.aid_setup(hearing("N2"), DEVICE), simulated=True)
    setup = revised(setup, material=revised(setup.material, excerpts=setup.material.excerpts[:3]))
    stimuli = AidStimuli(setup.compared, setup.material, partial(read_clip, None), processor)
    planned = planning.conditions(stimuli, setup, nominal_connection(), Safeguards.assumed(setup))
    begun = Session.replay([planning.beginning(stimuli, setup, planned, PopulationOrigin())])
    (listener := cohort_listener(DEVICE, 0)).want(WANTED)
    return sit_silently(begun, planning.search(stimuli, setup, planned), listener, 4)


def sure_of_wanted(session, **picked):
    estimate = revised(session.estimate, setting=WANTED)
    cloud = np.array([DEVICE.vector(WANTED)] * 3 + [DEVICE.vector(DEVICE.start)])
    return Charted(replace(session, estimate=estimate), Favourites(cloud, 0), picked=picked)


def place_of(axis, label):
    return next(place for place, text in axis.ticks.items() if text == label)


def test_the_cloud_and_its_mark_lie_at_the_labels_of_their_values(session):
    chart = likeliest_chart(sure_of_wanted(session, Across="1", Upwards="2"))
    wanted = [place_of(chart.across, "20"), place_of(chart.upwards, "gate")]
    cloud = chart.cloud
    cell = np.unravel_index(cloud.opacities.argmax(), cloud.opacities.shape)
    share = (np.array(cell) + 0.5) / cloud.opacities.shape
    darkest = [np.interp(share[0], [0, 1], cloud.x), np.interp(share[1], [0, 1], cloud.y)]
    assert darkest == pytest.approx(wanted, abs=0.13)
    assert [*chart.curves[-1].x, *chart.curves[-1].y] == pytest.approx(wanted)
    assert not cloud.opacities[:, RULES.index("subtraction")].any()
    places = chart.across.shares([place_of(chart.across, ms) for ms in ("10", "20", "100", "200")])
    assert places[1] - places[0] == pytest.approx(places[3] - places[2])


def test_without_gain_each_control_is_shown_in_its_range(session, qtbot):
    chart = result_chart(sure_of_wanted(session))
    notes = {note.text: note.x for note in chart.notes}
    assert chart.title == "Setting"
    assert [notes[text] for text in ("17 dB", "20 ms", "gate 75%")] == pytest.approx(
        [0.75, 1 / 6, 1]
    )
    for place in range(3):
        qtbot.addWidget(card := PlotCard(place))
        card.show_session(session, session.result.favourites)
        card.grab()


def test_mixed_units_shrink_as_shares_of_their_ranges(session):
    before = {"depth": (2, 22), "release": (10, 640), "rule": RULES}
    after = {"depth": (12, 17), "release": (10, 80), "rule": ["gate"]}
    started, trial = session.started, session.learned[0]
    first = revised(session.estimate, interval=before, leads={"rule": 1 / 3})
    last = revised(session.estimate, interval=after, leads={"rule": 0.9})
    trial = replace(trial, answered=revised(trial.answered, estimate=last))
    shown = replace(session, started=revised(started, estimate=first), answered_trials=(trial,))
    curves = uncertainty_chart(Charted(shown, session.result.favourites)).key
    assert np.allclose([each.y for each in curves], [[100, 25], [100, 50], [100, 15]])
    chosen = [DEVICE.named(each)["rule"] for each in session.result.favourites.cloud]
    lead = max(map(chosen.count, RULES)) / len(chosen)
    assert session.estimate.leads == {"rule": pytest.approx(lead, abs=0.05)}


def test_try_it_steps_by_ratios_and_parts_the_ears_only_in_gain(session, qtbot):
    bass = load_device("hearing-aid").controls[1]
    device = load_device(KEYS | {"controls": [*CONTROLS, bass.model_dump()]})
    setup = revised(session.setup, compared=revised(session.setup.compared, device=device))
    qtbot.addWidget(editor := SettingEditor(replace(session, setup=setup)))
    result = session.estimate.setting | {"bass": 2}
    editor.show_variant(Variant(option=result))
    assert editor.variant() == Variant(option=result)

    editor.show_variant(Variant(option=device.start))
    moves = []
    editor.moved.connect(lambda: moves.append(editor.variant()))
    editor.linked.setChecked(False)
    editor.controls[Ear.LEFT]["bass"].setValue(3)
    for name, key in [("rule", "Down"), ("depth", "Up"), *[("release", "Down")] * 4]:
        qtbot.keyClick(editor.shared[name], Qt.Key[f"Key_{key}"])
    both = {"depth": 8.5, "release": 40, "rule": "gate"}
    assert moves[-1] == Variant(option=both | {"bass": 0}, by_ear={Ear.LEFT: both | {"bass": 3}})
    assert (len(moves), editor.shared["release"].text()) == (7, "40 ms")


def test_the_tables_give_octaves_and_indicators_beside_the_real_values(session, store, tmp_path):
    copy_session(store, "P-1", StoredSession("id", "P-1", session))
    export_table(store, tmp_path / "t.csv")
    export_results(store, tmp_path / "r.csv")
    rows, (result,) = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("t.csv", "r.csv")
    )
    assert ChoiceTable.read(tmp_path / "t.csv").features == [
        *("depth", "depth_squared", "release_octaves", "release_octaves_squared"),
        *(f"rule_is_{rule}" for rule in RULES),
    ]
    options = [option for each in session.answered_trials for option in each.trial.options]
    for row, option in zip(rows, options, strict=True):
        assert float(row["depth"]) == option["depth"]
        assert 80 * 2 ** float(row["release_octaves"]) == pytest.approx(option["release"])
        assert float(row["as_heard_release"]) == option["release"]
        assert [rule for rule in RULES if row[f"rule_is_{rule}"] == "1"] == [row["as_set_rule"]]
        assert row["as_set_rule"] == option["rule"]
    assert result["rule_setting"] == session.estimate.setting["rule"]
    assert tuple(result["rule_likely"].split("|")) == session.estimate.interval["rule"]


def test_a_population_is_drawn_and_described_in_each_controls_own_terms():
    vectors = np.array([DEVICE.vector(WANTED)])
    types = Profiles(["Depth", "Release", "Rule"], "", vectors)
    chart = types_chart(DEVICE, types, np.ones(1), vectors, np.zeros(1, int))
    assert np.allclose([each.y for each in chart.key], [[0.75, 1 / 6, 1], [0.3, 0.5, 0.5]])
    assert {"10 ms", "640 ms", *RULES} <= {note.text for note in chart.notes}

    trend = Trend(mean=50, sd=20, slopes=(3, -1, 0.1, 0.4), standard_errors=(0.1,) * 4)
    assert findings(DEVICE, {Trait.LOSS: trend}) == [
        "Those with 20 dB more hearing loss prefer depth 3 dB higher and release 50% lower and "
        "rule “gate” more often."
    ]
