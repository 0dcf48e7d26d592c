"""What the release stored opens whole, and its sessions go on to their end."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from tests.app.helpers import GO, ScriptedPlayer, prefer_nearer, report_of, warnings_of, with_level
from tuner.app.library.catalogue import Library
from tuner.app.population import clinic
from tuner.app.running.runner import Runner
from tuner.app.station.agreements import DeviceFile
from tuner.app.station.settings import Station
from tuner.devices.device import load_device
from tuner.errors import StoreError
from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.storage.store import Store

IDEAL = {"volume": 3, "bass": 6, "treble": -6, "tilt": 4}


def listed(store):
    return [summary.model_dump(mode="json") for summary in store.summaries()]


def assert_same_sessions(store, facts):
    found = listed(store)
    assert len(found) == len(facts["summaries"])
    for now, then in zip(found, facts["summaries"], strict=True):
        assert {key: now[key] for key in then} == then
        assert store.stored_session(now["session"]).session.state == then["state"]


def test_every_session_is_listed_and_opens(old_store, facts):
    assert_same_sessions(old_store, facts)


def test_the_backup_restores(store, release, facts):
    store.restore(release / "backup.sqlite")
    assert_same_sessions(store, facts)


def test_a_patient_keeps_their_hearing(old_store):
    hearing = old_store.patient("ö-1").hearing
    assert (hearing.rule, hearing.ratio) == ("camfit-linear", 1.5)
    assert hearing.present_gains[Ear.RIGHT].at(65).tolist() == list(range(8, 17))
    assert hearing.audiogram.at(Ear.LEFT, 1000, Measure.BONE).masked
    assert hearing.audiogram.at(Ear.LEFT, 1000, Measure.DISCOMFORT).level_db_hl == 100
    assert hearing.audiogram.at(Ear.LEFT, 8000).no_response


def test_a_confirmed_session_keeps_its_score_and_override(old_store, facts):
    session = old_store.stored_session(facts["sessions"]["confirmed"]).session
    assert session.result.check.model_dump() == {"wins": 7, "losses": 0, "ties": 0}
    assert session.override.option == {"volume": 2, "bass": 4, "treble": -3}
    assert session.notes == "Prefers less treble."


def test_a_finished_session_reports_the_rules_that_it_ran_under(old_store, facts):
    record = old_store.stored_session(facts["sessions"]["confirmed"])
    roles = [each.trial.role for each in record.session.answered_trials]
    assert roles[:2] == ["practice"] * 2
    assert "attention" in roles
    assert len(record.session.learned) == roles.count("learning")
    assert report_of(record).check == "Result 7, start 0, no preference 0 (confirming takes 7 of 8)"


@pytest.mark.parametrize(
    ("score", "cut_short"),
    [({"wins": 5}, True), ({"wins": 3, "ties": 2}, False), ({"wins": 7, "losses": 1}, False)],
)
def test_an_old_check_was_cut_short_only_by_its_own_rule(old_data, facts, score, cut_short):
    session = facts["sessions"]["confirmed"]
    with closing(sqlite3.connect(old_data / "tuner.sqlite")) as sql, sql:
        sql.execute(
            "UPDATE events SET body = json_set(body, '$.result.check', json(?)) "
            "WHERE session = ? AND json_extract(body, '$.event') = 'finished'",
            [json.dumps({"losses": 0, "ties": 0} | score), session],
        )
    with Store(old_data) as store:
        assert ("cut short" in report_of(store.stored_session(session)).check) == cut_short


def test_a_damaged_session_does_not_stop_the_upgrade(old_data, facts):
    damaged, whole = (facts["sessions"][name] for name in ("learning", "confirmed"))
    with closing(sqlite3.connect(old_data / "tuner.sqlite")) as sql, sql:
        sql.execute("UPDATE events SET body = '{' WHERE session = ? AND number = 3", [damaged])
    with Store(old_data) as store:
        assert store.stored_session(whole).session.result.verdict == "confirmed"
        with pytest.raises(StoreError):
            store.stored_session(damaged)


def test_the_station_keeps_its_calibration(old_data):
    calibration = Station.load(old_data).calibration("headphones")
    assert calibration.full_scale_db_spl(Ear.LEFT, 4000) == 130
    assert calibration.free_field_db[4000] == 5


def test_the_library_is_whole(old_store, release):
    library = Library(old_store.library_store)
    assert library.devices()["tilt"] == load_device(release / "own" / "tilt.toml")
    candidates = library.recording_sets()["Programmes"].candidates
    assert [each.name for each in candidates] == ["dull", "plain", "bright"]
    assert old_store.library_store.clip(library.sounds()["hiss"].clips[0]).startswith(b"fLaC")
    assert library.wording().no_difference == "Kein Unterschied"


def test_the_population_has_the_same_members(old_store, facts):
    (topic,) = old_store.populations.topics()
    training_set = clinic.TrainingSet.of(old_store, topic)
    assert topic.key == facts["topic"]
    assert [
        training_session.session for training_session in training_set.training_sessions
    ] == facts["members"]
    assert len(clinic.opened(training_set.fitted(old_store)).members) == 10


def test_the_population_export_can_be_imported(store, release, facts):
    Library(store.library_store).add_device(DeviceFile.read(release / "own" / "tilt.toml"))
    topic = clinic.import_population(store, release / "population.json", GO)
    assert topic.key == facts["topic"]
    assert clinic.TrainingSet.of(store, topic).origin.imported_people == 10


@pytest.mark.parametrize(
    ("name", "output"),
    [("learning", "headphones"), ("checking", "headphones"), ("uncalibrated-learning", "laptop")],
)
def test_a_paused_session_resumes_to_its_end(old_store, facts, name, output):
    player = ScriptedPlayer()
    player.name = output
    before = old_store.stored_session(facts["sessions"][name]).session
    runner = with_level(Runner.reopen(old_store, facts["sessions"][name], player))
    assert runner.session.answered_trials == before.answered_trials

    runner.ask_for_more(GO)
    prefer_nearer(runner, IDEAL)

    after = old_store.stored_session(facts["sessions"][name]).session
    assert after.events[: len(before.events)] == before.events
    assert "resumed under model 3" in " ".join(warnings_of(report_of(runner.view.stored)))
    assert after.result.verdict == "confirmed"
    assert after.result.check.model_dump() == {"wins": 5, "losses": 0, "ties": 0}
    assert after.result.check_rule == "5 to 0, or 8 to 1"
    assert np.abs(player.sounds[-1]).max() > 0
