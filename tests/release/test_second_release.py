"""What the second release stored says the same now, whether it is opened or restored."""

import json
import shutil
from contextlib import closing

import numpy as np
import pytest

from tests.app.helpers import GO, ScriptedPlayer, answer_as_expected, finish, with_level
from tuner.app import review
from tuner.app.history import SafeguardsReader, course, visit_now
from tuner.app.library.catalogue import Library
from tuner.app.population import clinic
from tuner.app.running.runner import Runner
from tuner.app.station.agreements import DeviceFile
from tuner.app.station.settings import Station
from tuner.audio.stimuli.sounds import SoundKind
from tuner.devices.device import load_device
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.session.visits.recommendation import recommendation
from tuner.storage.binding import sqlite3
from tuner.storage.store import Store

UNFINISHED = [
    "learning",
    "paused",
    "checking",
    "carried-learning",
    "paused-on-population",
    "uncalibrated-learning",
]


@pytest.fixture(scope="module")
def said(second_release):
    return json.loads((second_release / "facts.json").read_text("utf-8"))


@pytest.fixture(scope="module", params=["opened", "restored"])
def kept(request, second_release, tmp_path_factory):
    """The release's records, which tests only read."""
    folder = tmp_path_factory.mktemp("second") / "data"
    if request.param == "opened":
        shutil.copytree(second_release / "data", folder)
    with Store(folder) as opened:
        if request.param == "restored":
            opened.restore(second_release / "backup.sqlite")
        yield opened


@pytest.fixture(scope="module")
def records(kept, said):
    return {session_id: kept.stored_session(session_id) for session_id in said["sessions"]}


def assert_holds(now, then, where):
    """Require all that the release said. A model may have gained fields since."""
    if hasattr(now, "model_dump"):
        now = now.model_dump(mode="json")
    if isinstance(then, dict) and then:
        assert isinstance(now, dict), where
        assert now.keys() >= then.keys(), where
        for key, value in then.items():
            assert_holds(now[key], value, f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    else:
        assert now == then, where


def assert_facts(then, where, **now):
    assert_holds(now, {key: then[key] for key in now}, where)


def gains_db(fit):
    return fit and {ear: table.gain_db for ear, table in fit.tables.items()}


def recommended(session, visit):
    return recommendation(session, visit).fit if session.setup.compared.kind == "aid" else None


def answers(trials):
    return [
        {
            "role": each.trial.role,
            "options": each.trial.options,
            "preferred": each.answer.preferred,
            "strength": each.answer.strength,
        }
        for each in trials
    ]


def test_every_patient_keeps_their_hearing_and_consent(kept, said):
    assert kept.codes() == list(said["patients"])
    for code, then in said["patients"].items():
        patient = kept.patient(code)
        hearing = patient.hearing.model_dump(mode="json") | {
            "screen": patient.screen,
            "present_gains": patient.hearing.present_gains,
            "medium_only": [ear for ear in Ear if patient.hearing.takes_compression(ear)],
        }
        assert_facts(then, code, consents=patient.population_only, hearing=hearing)


def test_its_consent_shares_no_answer_until_it_is_given_again(kept, said, second_store):
    simulated = {each.session for each in kept.summaries() if each.simulated}
    assert kept.populations.pseudonyms().keys() == simulated
    assert not any(kept.patient(code).consents for code in kept.codes())
    patient = second_store.patient_of(session := said["names"]["confirmed"])
    assert patient.population_only
    assert second_store.set_consent(patient, True) == second_store.patient(patient.code)
    assert session in second_store.populations.pseudonyms()


@pytest.mark.parametrize(
    ("name", "origins"),
    [
        ("confirmed", ["session"]),
        ("override", ["measured"]),
        ("override-withdrawn", ["measured", "override"]),
        ("visit-sharp", ["session"]),
    ],
)
def test_present_gains_are_traced_back_to_their_reference(kept, said, records, name, origins):
    session = records[said["names"][name]].session
    hearing = kept.patient_of(said["names"][name]).hearing
    assert [each.origin for each in hearing.fittings] == origins
    if name != "confirmed":  # That patient's audiogram was edited.
        assert hearing.reference().tables == session.setup.compared.worn.tables


def test_audiograms_are_dated_and_every_visit_has_its_place_in_the_course(kept, said, records):
    for code in said["patients"]:
        patient = kept.patient(code)
        dated = kept.audiograms(patient)
        assert [Audiogram(), *dated.values()][-1] == patient.hearing.audiogram
    first = records[said["names"]["override"]]
    assert list(kept.audiograms(kept.patient_of(first.id))) == [first.session.started.at.date()]
    with pytest.raises(InputError, match="which fit"):
        kept.require_worn_known(kept.patient_of(first.id))
    (visit,) = course(kept, kept.patient_of(first.id))
    assert (len(visit.changes), visit.programmed) == (1, None)


def test_a_programme_that_was_applied_stays_the_everyday_fit_until_it_is_asked_about(
    second_release, said, second_store, tmp_path
):
    quiet = second_store.stored_session(said["names"]["visit-quiet"])
    tables = quiet.session.result.fit.model_dump(mode="json")["tables"]
    folder = shutil.copytree(second_release / "data", tmp_path / "applied")
    with closing(sqlite3.connect(folder / "tuner.sqlite")) as sql, sql:
        sql.execute(
            "UPDATE patients SET hearing = json_set(hearing, '$.present_gains', json(?)) "
            "WHERE code = ?",
            (json.dumps(tables), quiet.patient),
        )
    with Store(folder) as store:
        hearing = store.patient(quiet.patient).hearing
    assert hearing.starting_fit().tables == quiet.session.result.fit.tables
    assert hearing.in_doubt.made_for == "quiet"


def test_a_result_whose_volume_was_left_out_must_not_be_fitted(kept, said):
    visit = visit_now(kept, said["names"]["uncalibrated"])
    assert visit.stored.session.estimate.setting["volume"]
    assert visit.programme.what_to_change[0].startswith("Do not fit this")
    assert visit_now(kept, said["names"]["visit-sharp"]).programme.tone == "change"


def test_every_patient_has_the_same_starting_fit(kept, said):
    for code, then in said["patients"].items():
        if then["starting_fit"]:
            fit = kept.patient(code).hearing.starting_fit()
            assert_facts(
                then["starting_fit"],
                code,
                source=fit.source,
                modes=fit.modes,
                couplings=fit.couplings,
                gain_db=gains_db(fit),
            )


def test_a_press_of_too_loud_binds_unless_it_was_cleared(kept, said, records):
    for name, binds in [("too-loud", True), ("press-cleared", False)]:
        record = records[said["names"][name]]
        patient = kept.patient(record.patient)
        limits_db_spl = SafeguardsReader(kept).of_patient(patient).too_loud_db_spl()
        assert record.session.limit_history.presses
        assert limits_db_spl == said["patients"][record.patient]["too_loud_db_spl"]
        assert bool(limits_db_spl) == binds


def test_every_session_is_listed(kept, said):
    listed = [each["summary"] for each in said["sessions"].values()]
    assert_holds(kept.summaries(), listed, "sessions")


def test_every_session_keeps_its_answers_notes_and_conditions(records, said):
    for session_id, then in said["sessions"].items():
        session = records[session_id].session
        place = session.setup.visit
        assert_facts(
            then,
            session_id,
            answers=answers(session.answered_trials),
            undone=answers(session.undone),
            notes=session.noted,
            goal_name=place and place.goal.name,
            calibrated=session.calibrated,
            lowered_db=session.conditions.headroom.lowered_db,
            limits=session.limits,
            start_gain_db=gains_db(session.setup.compared.start),
        )


def test_every_session_keeps_its_verdict_and_result(records, said):
    for session_id, then in said["sessions"].items():
        session = records[session_id].session
        result = session.result
        verdict = result and result.verdict
        assert_facts(then["summary"], session_id, state=session.state, verdict=verdict)
        assert len(session.learned) == then["summary"]["answers"]
        assert_facts(
            then,
            session_id,
            best_setting=session.estimate.setting,
            interval=session.estimate.interval,
            check=result and result.check,
            ending=result and result.ending,
            override=session.override and session.override.variant,
        )


def test_every_result_recommends_the_same_gains(records, said):
    sessions = said["sessions"]
    for session_id, then in sessions.items():
        session, first = records[session_id].session, then["summary"]["visit"]
        if not session.result:
            continue
        visit = [records[each] for each in sessions if sessions[each]["summary"]["visit"] == first]
        fit = recommended(session, [each.session for each in visit])
        assert_facts(then, session_id, recommended_gain_db=gains_db(fit))
        if then["recommended_setting"] and not session.result.heard_as:
            assert_facts(then, session_id, recommended_setting=review.kept_variant(session))
        for ear, change_db in (then["gain_change_db"] or {}).items():
            now_db = fit.tables[ear].array - session.setup.compared.worn.tables[ear].array
            np.testing.assert_allclose(now_db, change_db, atol=1e-9, err_msg=session_id)


def test_every_population_has_the_same_members(kept, said):
    members = {
        topic.key: [each.session for each in kept.populations.training_sessions(topic)]
        for topic in kept.populations.topics()
    }
    assert members == said["members"]


def test_the_library_is_whole(kept, said):
    library = Library(kept.library_store)
    assert_facts(said, "library", device=library.devices()["tilt"], goal=library.goal("workshop"))
    candidates = library.recording_sets()["Programmes"].candidates
    assert [each.name for each in candidates] == ["dull", "plain", "bright"]
    for each in (*candidates, library.sounds()["buzz"]):
        assert kept.library_store.clip(each.clips[0]).startswith(b"fLaC")
    assert library.wording("Nederlands").no_difference == "Geen verschil"


def test_the_station_keeps_its_settings(second_release, said):
    then = {key: value for key, value in said["station"].items() if key != "format"}
    assert_holds(Station.load(second_release / "data"), then, "station")


def test_the_clinics_own_files_load(store, second_release, said):
    own, library = second_release / "own", Library(store.library_store)
    library.add_device(DeviceFile.read(own / "tilt.toml"))
    library.add_sound(SoundKind.MUSIC, [own / "buzz.flac"], GO)
    library.add_goal(own / "workshop.toml")
    library.languages.add(own / "wording.toml")
    goal = library.goal("workshop")
    assert_facts(said, "files", device=load_device(own / "tilt.toml"))
    assert_facts(said["goal"], "goal", title=goal.title, question=goal.question, device=goal.device)
    assert goal.material.input_db_spl == said["goal"]["material"]["input_db_spl"]
    assert library.wording("Nederlands").no_difference == "Geen verschil"


def test_the_population_export_can_be_imported(store, second_release, said):
    Library(store.library_store).add_device(DeviceFile.read(second_release / "own" / "tilt.toml"))
    topic = clinic.import_population(store, second_release / "population.json", GO)
    assert topic.key == said["topic"]
    people = clinic.TrainingSet.of(store, topic).origin.imported_people
    assert people == len(said["members"][topic.key])


@pytest.mark.parametrize("name", UNFINISHED)
def test_an_unfinished_session_goes_on_with_every_answer(second_store, said, name):
    session_id, player = said["names"][name], ScriptedPlayer()
    then = said["sessions"][session_id]
    player.name = then["output_name"]
    runner = with_level(Runner.reopen(second_store, session_id, player))

    answer_as_expected(runner, 1)
    finish(runner)

    after = second_store.stored_session(session_id).session
    assert_facts(then, name, answers=answers(after.answered_trials[:-1]))
    assert after.result
    assert np.abs(player.sounds[-1]).max() > 0


def test_a_visit_that_stopped_between_goals_goes_on_from_its_result(second_store, said):
    first = said["names"]["between-goals"]
    runner = with_level(Runner.reopen(second_store, first, ScriptedPlayer()))
    answer_as_expected(runner, 1)
    _, second = (each.session for each in second_store.visit(first))
    assert (second.setup.visit.goal.name, len(second.answered_trials)) == ("workshop", 1)
    start = gains_db(second.setup.compared.start)
    assert_facts(said["sessions"][first], first, recommended_gain_db=start)
