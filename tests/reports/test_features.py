"""An aid's features are recommended, reported, applied and started from, as gains are."""

import json
from types import SimpleNamespace

import pytest

from tests.reports.visits import LOSS, stored_visit
from tuner.app import review
from tuner.app.history import visit_now
from tuner.app.library.catalogue import bundled_goals
from tuner.app.library.goals import bundled_goal_files, read_goal
from tuner.app.library.wording import bundled_translations, load_wording
from tuner.app.planning import visit_setup
from tuner.audio.playback.player import SilentPlayer
from tuner.audio.stimuli.sounds import bundled_sounds
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.features import Features
from tuner.reports.aid.features import value_text
from tuner.reports.concerns import Tone
from tuner.reports.exports.equalizer_apo import equalizer_apo
from tuner.reports.exports.openmha import openmha
from tuner.reports.exports.visit_json import visit_json
from tuner.reports.printed.document import take_home
from tuner.validation import revised

CLOSED = revised(LOSS, chosen_couplings=dict.fromkeys(Ear, "closed"))
NOISE = {"noise-reduction": 9, "microphone": "directional", "dome": "as worn"}


def test_noise_reduction_is_named_as_a_fitting_program_names_it():
    expected = ["off (0 dB)", "mild (3 dB)", "medium (6 dB)", "strong (9 dB)"]
    assert list(map(value_text, (0, 3, 6, 9))) == expected


def test_features_alone_are_a_change_that_is_chained_exported_applied_and_started_from(store):
    results = {"pumping": {"speed": "slow"}, "noise": NOISE}
    _, last = stored_visit(store, SilentPlayer(), results, record=CLOSED)
    visit = visit_now(store, last.id)
    noise, others = visit.programmes
    assert others.what_to_change == ["Compression speed: slow."]
    assert noise.remarks == [
        "Noise reduction: strong (9 dB).",
        "Microphone: directional.",
        "Compression speed: slow.",
    ]
    assert noise.tone is Tone.CHANGE
    assert "Makers’ versions" in " ".join(noise.terms)
    said = [*noise.terms, *(line.label for line in visit.description.lines)]
    assert "dome" not in " ".join(said).lower()

    for export in (openmha, equalizer_apo):
        assert "leaves out: noise reduction strong (9 dB), microphone" in export(visit).decode()
    features = json.loads(visit_json(visit))["programmes"][0]["features"]
    assert features["recommended"] == NOISE | {"speed": "slow"}
    pages = [take_home(visit, load_wording(text)) for text in bundled_translations().values()]
    assert len({line for page in pages for line in page.changes[0][1]}) == 5 * len(pages)

    review.apply(store, last.id)
    hearing = store.patient("P-1").hearing
    again = visit_setup(hearing, [bundled_goals()["noise"]]).compared
    assert again.start_option == NOISE
    assert again.start.features.speed == "slow"
    assert hearing.reference().features == Features()
    assert len(review.apply(store, last.id).hearing.fittings) == 1
    measured = hearing.measured(again.start.changed({Ear.LEFT: 1}).tables)
    assert measured.starting_fit("noise").features == again.start.features


def test_a_change_of_gain_as_a_grid_keeps_the_features_beside_it(store):
    results = {"pumping": {"speed": "slow"}, "clatter": {"loud-treble": -5}}
    _, last = stored_visit(store, SilentPlayer(), results, record=CLOSED)
    (programme,) = visit_now(store, last.id).programmes
    assert programme.table
    assert programme.remarks == ["Compression speed: slow."]


def test_a_restaurant_with_no_change_points_to_the_goal_for_noise(store):
    _, last = stored_visit(store, SilentPlayer(), {"restaurant": None, "car": None})
    visit, words = visit_now(store, last.id), load_wording()
    restaurant, car = (" ".join(each.terms) for each in visit.programmes)
    assert "gain will not help" in restaurant
    assert bundled_goals()["noise"].title in restaurant
    assert "noise" not in car
    assert words.home_ask_about_noise in take_home(visit, words).changes[0][1]


def test_an_option_gives_the_unit_of_each_control(store):
    (last,) = stored_visit(store, SilentPlayer(), {"sharp": None})
    text = visit_now(store, last.id).description.option_text({"bass": 3, "treble": -8})
    assert text == "bass +3 dB, treble −8 dB"


@pytest.mark.parametrize(
    ("dome", "said"), [("closed", "preferred the closed"), ("as worn", "not shown to be preferred")]
)
def test_with_an_open_fit_the_report_says_how_the_closed_dome_fared(store, monkeypatch, dome, said):
    record = revised(LOSS, chosen_couplings=dict.fromkeys(Ear, "open"))
    (last,) = stored_visit(store, SilentPlayer(), {"noise": NOISE | {"dome": dome}}, record=record)
    description = visit_now(store, last.id).description
    assert "own voice" not in " ".join(description.terms)
    asked = SimpleNamespace(trial=SimpleNamespace(options=(NOISE, NOISE | {"dome": "closed"})))
    monkeypatch.setattr(type(last.session), "answered_trials", property(lambda _: [asked]))
    assert said in " ".join(description.terms)
    assert ("own voice" in " ".join(description.terms)) == (dome == "closed")
    assert f"Coupling{' until now' * (dome == 'closed')}: open domes." in description.terms
    assert ("Dome: closed." in description.changes) == (dome == "closed")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("format = 2", "format = 1", "controls.0.shape: is missing"),
        ('name = "microphone"', 'name = "beam"', "controls.1.shape: is missing"),
        ("maximum = 18", "maximum = 24", "noise-reduction cannot be"),
        ('"directional"]', '"cardioid"]', "microphone cannot be 'cardioid'"),
    ],
)
def test_a_goal_may_set_only_what_the_aid_can_do(tmp_path, old, new, fault):
    path = tmp_path / "own.toml"
    path.write_text(bundled_goal_files()["noise"].read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=fault):
        read_goal(path, bundled_sounds(), {})
