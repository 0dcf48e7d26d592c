"""Who joins the clinic's population, who leaves it, and what a session starts from."""

import json
from contextlib import closing
from threading import Event

import pytest

from tests.app.helpers import (
    GO,
    answer,
    begin,
    calibrate,
    finish,
    prefer_nearer,
    with_level,
)
from tests.storage.spoiling import execute
from tuner.app.planning import aid_setup
from tuner.app.population import clinic
from tuner.app.running.runner import Runner
from tuner.audio.stimuli.sounds import bundled_materials
from tuner.devices.device import load_device
from tuner.errors import CancelledError, InputError
from tuner.session.consistency import Consistency
from tuner.simulation.demo_clinic import open_demo_clinic
from tuner.simulation.patients import HEARING
from tuner.storage.binding import sqlite3
from tuner.storage.store import FILE_NAME

IDEAL = {"volume": -6, "bass": 7, "treble": -7}
TOPIC = aid_setup(HEARING).topic


def miss(setting):
    return sum(abs(setting[name] - value) for name, value in IDEAL.items())


@pytest.fixture
def visit(store, player):
    calibrate(store)

    def sit(code, consents=True, learned=5, **changes):
        runner = begin(store, player, HEARING, code, **changes)
        store.set_consent(store.patient(code), consents)
        prefer_nearer(runner, IDEAL, learned)
        return finish(runner)

    return sit


@pytest.fixture
def demo(tmp_path):
    with open_demo_clinic(tmp_path) as opened:
        yield opened


def members(store):
    return [
        training_session.session for training_session in store.populations.training_sessions(TOPIC)
    ]


def test_earlier_patients_move_the_next_ones_first_estimate(visit):
    first, *_, last = (visit(f"P-{number}", seed=number).session for number in range(4))
    assert (first.started.population.members, last.started.population.members) == (0, 3)
    assert miss(last.started.estimate.setting) < 0.8 * miss(first.started.estimate.setting)


def test_only_a_finished_calibrated_consistent_session_with_consent_joins(store, player, visit):
    joined, _ = (visit(code, consents=False) for code in ("Joins", "Refuses"))
    visit("Too few answers", consents=False, learned=2)
    prefer_nearer(begin(store, player, HEARING, "Unfinished"), IDEAL, 5)
    answer(one_side := begin(store, player, HEARING, "One side"), *[0] * 12)
    assert Consistency.of(finish(one_side).session).side_biased
    player.name = "uncalibrated headphones"
    visit("Uncalibrated", consents=False)
    for code in ("Joins", "Too few answers", "Unfinished", "One side", "Uncalibrated"):
        store.set_consent(store.patient(code), True)
    assert members(store) == [joined.id]


@pytest.mark.parametrize(
    "change",
    [
        {"simulated": True},
        {"question": "Which is clearer?"},
        {"material": bundled_materials()[1].model_copy(update={"clip_s": 0.3})},
    ],
    ids=lambda change: next(iter(change)),
)
def test_another_topic_has_a_population_of_its_own(store, visit, change):
    other = visit("P-1", **change).session.setup.topic
    assert (len(store.populations.training_sessions(other)), members(store)) == (1, [])


def test_one_person_counts_once_and_never_sits_on_their_own_committee(store, player, visit):
    other, _, latest = (visit(code, consents=False) for code in ("Other", "P-1", "P-1"))
    for code in ("Other", "P-1"):
        store.set_consent(store.patient(code), True)
    assert members(store) == [latest.id, other.id]
    assert begin(store, player, HEARING, "P-1").view.favourites.real_members == 1
    assert begin(store, player, HEARING, "New").view.favourites.real_members == 2


@pytest.mark.parametrize(
    "leave",
    [lambda store, patient: store.set_consent(patient, False), lambda s, p: s.delete_patient(p)],
    ids=["withdraws", "is deleted"],
)
def test_whoever_leaves_is_refitted_out_but_a_paused_session_keeps_its_prior(
    store, player, visit, leave
):
    stays, leaver = visit("Stays"), store.patient(visit("Leaves").patient)
    paused = begin(store, player, HEARING, "Paused")
    prefer_nearer(paused, IDEAL, 3)
    estimate = paused.session.estimate

    leave(store, leaver)
    clinic.refit(store, GO)

    assert members(store) == [stays.id]
    with closing(sqlite3.connect(store.folder / FILE_NAME)) as sql:
        assert (leaver.id,) not in sql.execute("SELECT patient FROM members").fetchall()
    resumed = with_level(Runner.reopen(store, paused.view.stored.id, player))
    answer(resumed, 0)
    resumed.undo(resumed.view.turn, GO)
    assert (resumed.session.estimate, resumed.view.favourites.real_members) == (estimate, 1)


@pytest.mark.usefixtures("searches_made_anew")
def test_a_newcomer_does_not_change_a_paused_sessions_next_pair(store, player, visit):
    visit("Before")
    paused = begin(store, player, HEARING, "Paused")
    prefer_nearer(paused, IDEAL, 3)
    visit("After")
    clinic.refit(store, GO)
    resumed = with_level(Runner.reopen(store, paused.view.stored.id, player))
    assert resumed.session.pending == paused.session.pending


def test_an_export_holds_no_individual_and_gives_another_station_the_same_prior(
    demo, store, tmp_path
):
    (topic,) = demo.populations.topics()
    (file := tmp_path / "population.json").write_bytes(clinic.exported(demo, topic, GO))
    assert "SIMULATED-" not in file.read_text()
    assert not {"members", "answers"} & json.loads(file.read_text()).keys()

    assert clinic.import_population(store, file, GO) == topic
    here, there = (clinic.opened(clinic.TrainingSet.of(s, topic).fitted(s)) for s in (demo, store))
    assert there.prior.mean == pytest.approx(here.prior.mean, abs=0.05)
    assert (len(there.members), there.people) == (0, len(here.members))


def test_fewer_than_ten_people_are_not_exported(store, visit):
    visit("P-1")
    with pytest.raises(InputError, match=r"needs 10 .* has 1"):
        clinic.exported(store, TOPIC, GO)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file["topic"]["subject"]["controls"][0].update(step=2), "different device"),
        (lambda file: file.update(format=4), "newer Tuner"),
        (lambda file: file["means"].pop(), "do not fit together"),
        (lambda file: file["covariances"][0][0].__setitem__(0, -1), "do not fit together"),
    ],
)
def test_a_population_that_does_not_fit_is_refused(demo, store, tmp_path, spoil, message):
    spoil(content := json.loads(clinic.exported(demo, *demo.populations.topics(), GO)))
    (file := tmp_path / "population.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        clinic.import_population(store, file, GO)
    assert store.populations.topics() == []


def test_the_demos_clinic_is_simulated_and_current(demo):
    (topic,) = demo.populations.topics()
    training_set = clinic.TrainingSet.of(demo, topic)
    assert (topic.simulated, topic.subject) == (True, load_device("hearing-aid"))
    assert demo.populations.cached(training_set.digest), "run scripts/demo_clinic.py"


@pytest.mark.parametrize(
    "spoil",
    [
        "UPDATE populations SET body = '{'",
        "UPDATE populations SET body = '{}'",
        "UPDATE members SET weights = '['",
        "UPDATE members SET weights = '[1]'",
    ],
)
def test_a_broken_cached_population_is_fitted_again(store, player, visit, spoil):
    visit("Before")
    clinic.refit(store, GO)
    digest = clinic.TrainingSet.of(store, TOPIC).digest
    sound = store.populations.cached(digest)
    execute(store.folder / FILE_NAME, spoil)
    assert begin(store, player, HEARING, "New").view.favourites.real_members == 1
    assert store.populations.cached(digest) == sound


def test_the_demos_first_stand_in_needs_fewer_pairs_and_the_rest_can_be_stopped(demo):
    stop = Event()
    rehearsals = clinic.TrainingSet.of(demo, *demo.populations.topics()).rehearsals(stop)
    first = next(rehearsals)
    assert first.population_pairs < first.starter_pairs
    stop.set()
    with pytest.raises(CancelledError):
        next(rehearsals)
