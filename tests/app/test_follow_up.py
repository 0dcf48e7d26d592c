"""A course of visits: what was programmed, what is worn, and how it has been."""

import csv
from dataclasses import replace

import pytest

from tests.app.helpers import edit, hearing
from tests.reports.visits import LOSS, stored_visit
from tuner.app import review
from tuner.app.exporting import export_results
from tuner.app.follow_up import clinic_outcomes, say_outcome, say_programmed, say_worn_all_day
from tuner.app.history import course
from tuner.app.library.catalogue import Library
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.coupling import Coupling
from tuner.hearing.audiology.layout import Layout
from tuner.session.events import Variant
from tuner.storage.fittings import Fitting, Origin
from tuner.storage.follow_ups import Outcome, Programmed
from tuner.validation import revised

SHARP = {"sharp": {"bass": 0, "treble": -4}}
MUSIC = {"music": {"volume": 0, "bass": 4, "treble": 0}}
YES, NO, OTHERWISE = Programmed


def worn(store, programme=None):
    return store.patient("P-1").hearing.starting_fit(programme).tables


def said(store):
    return [(each.programmed, each.outcome) for each in course(store, store.patient("P-1"))]


def test_no_visit_starts_until_the_change_is_answered_for_and_a_slip_can_be_put_right(
    store, player
):
    sharp, music = stored_visit(store, player, SHARP | MUSIC)
    before = LOSS.starting_fit().tables
    with pytest.raises(InputError, match="which fit"):
        stored_visit(store, player, {"sharp": None})
    review.apply(store, music.id)
    assert worn(store) == before
    with pytest.raises(InputError, match="which fit"):
        store.require_worn_known(store.patient("P-1"))

    advised = [each.session.result.fit.tables for each in (sharp, music)]
    for answer, fits in ((YES, advised), (NO, [before] * 2), (YES, advised)):
        say_programmed(store, sharp.id, answer)
        assert [worn(store), worn(store, "music")] == fits
        assert said(store) == [(answer, None)]
        if answer is YES:
            say_outcome(store, sharp.id, Outcome.WORSE)
    say_outcome(store, sharp.id, Outcome.BETTER)

    (unchanged,) = stored_visit(store, player, {"sharp": None})
    (third,) = stored_visit(store, player, {"sharp": {"bass": 2, "treble": 0}}, later=["car"])
    assert unchanged.session.setup.compared.start == third.session.setup.compared.start
    assert third.session.setup.compared.start.tables == advised[0]
    assert said(store) == [(YES, "better"), (None, None), (None, None)]
    say_programmed(store, third.id, YES)
    assert len(store.patient("P-1").hearing.fits()) == 3
    say_programmed(store, third.id, NO)
    assert [fit.tables for _, fit in store.patient("P-1").hearing.fits()] == [before, advised[0]]


def test_an_answer_holds_only_for_the_change_that_it_was_about(store, player):
    (sharp,) = stored_visit(store, player, SHARP)
    say_programmed(store, sharp.id, NO)
    review.apply(store, sharp.id)
    assert said(store) == [(YES, None)]
    review.adjust(store, sharp.id, Variant(option={"bass": 0, "treble": -2}))
    assert said(store) == [(None, None)]
    patient = store.patient("P-1")
    entered = patient.hearing.measured(LOSS.starting_fit().tables)
    store.save_patient(replace(patient, hearing=entered))
    assert said(store) == [(OTHERWISE, None)]


def test_what_is_worn_is_what_the_aids_own_bands_could_make_of_the_change(store, player):
    (sharp,) = stored_visit(store, player, SHARP)
    layout = Layout(name="Two bands", frequencies_hz=(500, 4000), levels_db_spl=(65,))
    Library(store.library_store).add_layout(layout)
    edit(store, layout=layout.name)
    say_programmed(store, sharp.id, YES)
    (visit,) = course(store, store.patient("P-1"))
    assert (visit.programmed, "8 kHz" in visit.changes[0]) == (YES, False)
    change_db = worn(store)[Ear.LEFT].at(65) - LOSS.starting_fit().tables[Ear.LEFT].at(65)
    assert f"4 kHz down {-change_db[6]:.0f}" in visit.changes[0]
    assert worn(store) != sharp.session.result.fit.tables
    assert review.is_present(sharp.session.result.fit, store.patient("P-1").hearing, None)


def test_yes_records_nothing_if_todays_range_refuses_any_programme(store, player):
    louder = {"music": {"volume": 6, "bass": 0, "treble": 0}}
    sharp, _ = stored_visit(store, player, SHARP | louder)
    edit(store, audiogram=hearing("N2", "N3", discomfort_db_hl=70).audiogram)
    with pytest.raises(InputError, match="Do not fit"):
        say_programmed(store, sharp.id, YES)
    assert (store.patient("P-1").hearing.fittings, said(store)) == ((), [(None, None)])


def test_outcomes_are_counted_exported_backed_up_and_deleted(store, player, tmp_path):
    for code, simulated, answer, outcome in (
        ("P-1", False, YES, Outcome.BETTER),
        ("P-2", False, OTHERWISE, Outcome.BETTER),
        ("P-3", True, YES, None),
    ):
        (sharp,) = stored_visit(store, player, SHARP, code=code, simulated=simulated)
        say_programmed(store, sharp.id, answer)
        if outcome:
            say_outcome(store, sharp.id, outcome)
    store.back_up(tmp_path / "backup.sqlite")
    say_outcome(store, sharp.id, Outcome.SAME)
    store.restore(tmp_path / "backup.sqlite")
    assert clinic_outcomes(store) == {
        (False, "Sharp or tinny"): {"better": 1, "not programmed": 1},
        (True, "Sharp or tinny"): {"not yet reported": 1},
    }
    export_results(store, tmp_path / "results.csv", identified=True)
    rows = csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines())
    assert [each["outcome"] for each in rows] == ["better", "", ""]

    edit(store, notes="Plays the bassoon")
    store.delete_patient(store.patient("P-1"))
    assert b"bassoon" not in (store.folder / "tuner.sqlite").read_bytes()
    with store._database.transaction() as sql:
        counts = [
            sql.execute(f"SELECT * FROM {t}").fetchall() for t in ("audiograms", "follow_ups")
        ]
    assert list(map(len, counts)) == [2, 3]


@pytest.mark.parametrize("all_day", [False, True])
def test_a_programme_that_an_earlier_release_applied_is_asked_about(store, all_day):
    music = hearing("N3").starting_fit().tables
    old = Fitting(origin=Origin.SESSION, gains=music, made_for="music", visit="v")
    patient = store.add_patient("P-1", hearing("N2").fitted(old))
    assert worn(store) == music
    with pytest.raises(InputError, match="which fit"):
        store.require_worn_known(patient)
    store.require_worn_known(say_worn_all_day(store, patient, all_day))
    assert worn(store, "music") == music
    assert worn(store) == (music if all_day else hearing("N2").starting_fit().tables)


def test_a_programmed_closed_dome_is_the_coupling_until_it_is_taken_back():
    opened = revised(hearing("N3"), chosen_couplings=dict.fromkeys(Ear, Coupling.OPEN))
    tables = opened.starting_fit().tables
    dome = {"features": {"dome": "closed"}, "programme": "noise", "visit": "v"}
    closed = opened.fitted(Fitting(origin=Origin.SESSION, gains=tables, **dome))
    assert set(closed.starting_fit().couplings.values()) == {Coupling.DOME}
    assert closed.starting_fit().tables == tables
    assert closed.with_features(speed="slow").coupling(Ear.LEFT) is Coupling.DOME
    for undone in (
        closed.fitted(Fitting(origin=Origin.WITHDRAWAL, visit="v")),
        closed.with_features(dome="as worn"),
    ):
        assert undone.starting_fit() == opened.starting_fit()


def test_a_days_edits_are_one_audiogram_and_an_earlier_days_stays(store):
    first, second, third = (hearing(each).audiogram for each in ("N2", "N3", "N4"))
    patient = store.add_patient("P-1", hearing("N2"))
    with store._database.transaction() as sql:
        sql.execute("UPDATE audiograms SET day = '2020-01-01'")
    for edited, kept in ((second, [first, second]), (third, [first, third]), (first, [first])):
        edit(store, audiogram=edited)
        assert list(store.audiograms(patient).values()) == kept
