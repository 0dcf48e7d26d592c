"""What a restore carries over from the records that it replaces."""

import shutil
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.app.helpers import (
    GO,
    ScriptedPlayer,
    begin,
    calibrate,
    edit,
    hearing,
    loudest_db_spl,
    prefer_nearer,
)
from tests.app.running.test_too_loud import LOUDER, limits_db_spl, press_during
from tests.storage.spoiling import execute, overwrite_table
from tuner.app.history import SafeguardsReader
from tuner.app.running.runner import Runner
from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.safety.headroom import Precautions
from tuner.session.limits import binding
from tuner.session.state import Session
from tuner.storage import backups
from tuner.storage.binding import sqlite3
from tuner.storage.carrying import Fact
from tuner.storage.store import FILE_NAME, Store


@pytest.fixture
def back_up(store, tmp_path):
    def saved(name="backup", of=store):
        of.back_up(tmp_path / name)
        return tmp_path / name

    return saved


@pytest.fixture
def player(store):
    calibrate(store)
    return ScriptedPlayer()


def press(store, player, code="P-1"):
    """Press "Too loud" in a new session, and give the level of the sound."""
    runner = begin(store, player, hearing("N2"), code)
    prefer_nearer(runner, LOUDER, learned=4)
    return press_during(runner, player, max)


def safeguards(store, code="P-1"):
    return SafeguardsReader(store).of_patient(store.patient(code))


def pressed(store, code="P-1"):
    presses = safeguards(store, code).presses
    return [(p.at, p.limits_db_spl, p.refusals, p.calibration) for p in presses]


def test_a_later_press_binds_the_next_session_until_it_is_cleared(store, player, back_up):
    store.add_patient("P-1", hearing("N2"))
    backup = back_up()
    refused_db_spl = press(store, player)
    before = pressed(store)
    store.rename_patient(store.patient("P-1"), "RENAMED")
    store.add_patient("P-1")
    assert "“Too loud” (P-1)" in str(store.restore(backup).carried)
    assert (store.codes(), store.summaries(), pressed(store)) == (["P-1"], [], before)
    assert before[0][2], "the press refused a fit"
    later = begin(store, player, hearing("N2"), precautions=Precautions(tone_alone=True))
    assert (limits_db_spl(later) < refused_db_spl - 1).all()
    assert (loudest_db_spl(player.sounds) < refused_db_spl - 1).all()

    store.restore(backup)
    assert pressed(store) == before
    edit(store, cleared_presses=(safeguards(store).presses[0].name,))
    store.restore(backup)
    assert pressed(store) == []


def test_a_press_binds_its_own_session_as_the_backup_has_it(store, player, back_up):
    runner = begin(store, player, hearing("N2"))
    backup = back_up()
    press_during(runner, player, max)
    store.restore(backup)
    again = Runner.reopen(store, runner.view.stored.id, player)
    assert min(limits_db_spl(again)) > 99
    for _ in range(2):
        again.go_on(GO)
    assert limits_db_spl(again) == pytest.approx(limits_db_spl(runner), abs=0.02)


def test_going_back_and_forth_counts_a_press_and_the_dose_once(store, player, back_up):
    begin(store, player, hearing("N2"))
    backup, had = back_up(), safeguards(store).dose
    press(store, player)
    before, dose = pressed(store), safeguards(store).dose
    assert dose[Ear.LEFT] > 1.5 * had[Ear.LEFT] > 0
    for expected in ({Fact.PRESS, Fact.DOSE}, set(), set()):
        restored = store.restore(backup)
        backup = restored.kept
        assert restored.carried.facts.keys() == expected
        assert (pressed(store), safeguards(store).dose) == (before, pytest.approx(dose))


def test_an_uncalibrated_press_is_carried_and_what_was_carried_expires(store, back_up, monkeypatch):
    store.add_patient("P-1", hearing("N2"))
    backup, player = back_up(), ScriptedPlayer()
    press(store, player)
    before = safeguards(store).too_loud_dbfs("headphones")
    calibrate(store, player.name)
    begin(store, player, hearing("N2"))
    store.restore(backup)
    assert safeguards(store).too_loud_dbfs("headphones") == before
    assert (max(before.values()) < 0, safeguards(store).weekly_dose > 0) == (True, True)

    class NextWeek(datetime):
        @classmethod
        def now(cls, _):
            return datetime.now(UTC) + timedelta(days=7)

    monkeypatch.setattr(binding, "datetime", NextWeek)
    assert (safeguards(store).uncalibrated_presses, safeguards(store).weekly_dose) == ((), 0)


def test_a_newer_patient_who_pressed_is_kept_apart_from_one_who_had_their_code(
    store, player, back_up
):
    first = store.add_patient("P-1", hearing("N4"))
    backup = back_up()
    store.rename_patient(first, "RENAMED")
    store.add_patient("NO PRESS")
    press(store, player)
    before, later = pressed(store), back_up("later")
    assert store.restore(backup).carried.added == ["P-1 (2)"]
    assert store.codes() == ["P-1 (2)", "P-1"]
    assert (pressed(store), pressed(store, "P-1 (2)")) == ([], before)
    assert store.patient("P-1 (2)").hearing.audiogram == hearing("N2").audiogram
    assert (str(store.restore(later).carried), pressed(store)) == ("", before)


@pytest.mark.parametrize(
    ("was", "became", "expected"), [(95, 80, 80), (80, 95, 80), (None, 85, 85), (None, 120, None)]
)
def test_discomfort_is_only_ever_lowered(store, back_up, was, became, expected):
    store.add_patient("P-1", hearing("N2", None, was))
    backup = back_up()
    edit(store, audiogram=hearing("N3", None, became).audiogram)
    assert (Fact.DISCOMFORT in store.restore(backup).carried.facts) == (expected != was)
    audiogram, wanted = store.patient("P-1").hearing.audiogram, hearing("N2", None, expected)
    for measure in Measure:
        assert set(audiogram.points(measure)) == set(wanted.audiogram.points(measure))


def test_intolerance_and_a_silent_ear_are_carried(store, back_up):
    store.add_patient("P-1", hearing("N2"))
    backup = back_up()
    edit(store, intolerant=True, chosen_modes={Ear.LEFT: EarMode.SILENT}, most_sii_loss=0.2)
    assert store.restore(backup).carried.facts.keys() == {Fact.INTOLERANCE, Fact.SILENT_EAR}
    now = store.patient("P-1").hearing
    assert (now.intolerant, now.mode(Ear.LEFT), now.most_sii_loss) == (True, EarMode.SILENT, 0.1)


def test_the_latest_word_on_consent_stands_even_by_way_of_an_older_backup(store, back_up):
    empty = back_up("empty")
    withdraws, returns, joins = map(store.add_patient, ("WITHDRAWS", "RETURNS", "JOINS"))
    unasked = back_up("unasked")
    for patient in (withdraws, returns):
        store.set_consent(patient, True)
    backup = back_up()
    for patient, consents in ((withdraws, False), (returns, False), (returns, True), (joins, True)):
        store.set_consent(patient, consents)
    latest = back_up("latest")

    def consenting():
        return {code for code in store.codes() if store.patient(code).consents}

    assert store.restore(backup).carried.facts == {Fact.WITHDRAWAL: ["WITHDRAWS"]}
    assert consenting() == {"RETURNS"}
    for each in (empty, backup):
        store.restore(each)
    assert "WITHDRAWS" not in consenting()
    for each in (unasked, latest):
        store.restore(each)
    assert consenting() == {"RETURNS", "JOINS"}


def test_a_deleted_patient_stays_deleted_and_leaves_nothing_that_names_them(store, enrol, back_up):
    empty, record = back_up("empty"), enrol("GOES-AWAY")
    (pseudonym,) = store.populations.pseudonyms().values()
    store.add_patient("STAYS")
    backup = back_up()
    store.delete_patient(store.rename_patient(store.patient("GOES-AWAY"), "GOES-ELSEWHERE"))
    for each, deleted in ((backup, 1), (empty, 0), (backup, 1)):
        assert store.restore(each).carried.deleted == deleted
    assert (store.codes(), store.summaries()) == (["STAYS"], [])
    content = b"".join(path.read_bytes() for path in store.folder.iterdir())
    assert [c for c in ("GOES-", "goes-", record.id, pseudonym) if c.encode() in content] == []


def test_the_same_code_in_another_store_is_another_patient(store, back_up, tmp_path):
    with Store(tmp_path / "other") as other:
        for code in ("P-1", "P-2"):
            other.set_consent(other.add_patient(code, hearing("N2")), True)
        backup = back_up(of=other)
    store.delete_patient(store.add_patient("P-1", hearing("N2")))
    store.set_consent(store.add_patient("P-2", hearing("N2", None, 80)), False)
    assert str(store.restore(backup).carried) == ""
    assert [store.patient(code).consents for code in store.codes()] == [True, True]


def test_the_patients_of_a_releases_backup_are_recognised(release, old_data, tmp_path):
    for code in ("UNSEEN", "REMEASURED"):
        execute(
            old_data / FILE_NAME,
            f"INSERT INTO patients SELECT NULL, '{code}', lower('{code}'), hearing, consented "
            "FROM patients WHERE code = 'M-1'",
        )
    backup = shutil.copy(old_data / FILE_NAME, tmp_path / "backup")
    execute(
        old_data / FILE_NAME,
        "UPDATE patients SET consented = NULL, hearing = json_set(hearing, "
        "'$.audiogram.thresholds[0].level_db_hl', 77) WHERE code IN ('REMEASURED', 'M-2')",
    )
    with Store(old_data) as store:
        for code in ("M-1", "UNSEEN"):
            store.delete_patient(store.rename_patient(store.patient(code), "RENAMED"))
        codes, pseudonyms = store.codes(), store.populations.pseudonyms()
        carried = store.restore(backup).carried
        assert (store.codes(), store.populations.pseudonyms()) == (codes, pseudonyms)
    assert (carried.deleted, carried.damaged) == (2, False)
    assert carried.facts == {Fact.WITHDRAWAL: ["M-2", "REMEASURED"]}


@pytest.mark.parametrize("is_related", [True, False])
def test_a_patient_deleted_without_a_mark_that_fits_stays_deleted(old_data, tmp_path, is_related):
    path = old_data / FILE_NAME
    add = "INSERT INTO patients VALUES (NULL, '{0}', lower('{0}'), '{{}}', NULL)"
    for code in ("CHANGED", "UNSEEN"):
        execute(path, add.format(code))
    backup = shutil.copy(path, tmp_path / "backup")
    execute(backup, add.format("NEWER"))
    with closing(sqlite3.connect(path)) as sql:
        sql.executescript(
            "PRAGMA foreign_keys = ON; UPDATE patients SET code = 'X', folded = 'x' "
            "WHERE code = 'CHANGED'; DELETE FROM patients WHERE code = 'M-1' "
            f"OR (NOT {is_related} AND code NOT IN ('X', 'UNSEEN'))"
        )
    with Store(old_data) as store:
        store.delete_patient(store.patient("X"))
        store.restore(backup)
        back = {"M-1", "CHANGED", "UNSEEN", "NEWER"} & {*store.codes()}
    assert back == {"UNSEEN", "NEWER"} | (set() if is_related else {"M-1", "CHANGED"})


def test_a_restore_replays_only_what_the_backup_lacks(store, enrol, events, back_up, monkeypatch):
    enrol("P-1")
    backup, replayed, replay = back_up(), [], Session.replay
    enrol("NEWER, WITH NO PRESS")
    store.start(store.patient("P-1"), events[0])
    monkeypatch.setattr(Session, "replay", lambda first: replayed.append(first) or replay(first))
    store.restore(backup)
    assert len(replayed) == 1


@pytest.fixture(scope="module")
def before_the_damage(tmp_path_factory):
    """Gives a backup, a copy of the store after a press and a withdrawal, and that press."""
    folder = tmp_path_factory.mktemp("undamaged")
    with Store(folder / "data") as store:
        calibrate(store)
        patient = store.set_consent(store.add_patient("P-1", hearing("N2")), True)
        store.back_up(folder / "backup")
        press(store, ScriptedPlayer())
        store.set_consent(patient, False)
        store.back_up(folder / "later")
        return folder / "backup", folder / "later", pressed(store)


def cut_short(path):
    execute(path, "CREATE TABLE padding AS SELECT zeroblob(50000)")
    path.write_bytes(path.read_bytes()[:-20_000])


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        (lambda path: execute(path, "UPDATE events SET body = '{' WHERE number = 2"), "Not all"),
        (lambda path: execute(path, "UPDATE patients SET hearing = '{'"), "Not all"),
        (lambda path: overwrite_table(path, "withdrawals"), "Not all"),
        (cut_short, "Carried"),
        (lambda path: path.write_bytes(b"noise" * 1000), "None"),
        (lambda path: path.write_bytes(b""), "None"),
    ],
)
def test_a_damaged_store_gives_what_can_be_read(before_the_damage, tmp_path, spoil, warning):
    backup, later, presses = before_the_damage
    spoil(damaged := shutil.copy(later, tmp_path / FILE_NAME))
    assert warning in str(backups.restore(damaged, backup).carried)
    with Store(tmp_path) as restored:
        found = (pressed(restored), restored.patient("P-1").consents)
    assert found == (([], True) if warning == "None" else (presses, False))
