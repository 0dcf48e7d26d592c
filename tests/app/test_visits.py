"""A visit goes from goal to goal, and each one starts from what the earlier ones found."""

import numpy as np
import pytest

from tests.app.helpers import (
    GO,
    calibrate,
    confirm,
    finish,
    hearing,
    prefer_nearer,
    set_ceiling,
    shortened_goal,
    with_level,
)
from tests.measuring import gain_error_db
from tuner.app.library.catalogue import bundled_goals
from tuner.app.planning import visit_setup
from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.devices.delivery import Delivery
from tuner.errors import InputError, StoreError
from tuner.hearing.audiology.audiogram import CHANNELS, Ear
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.audiology.gain_table import INPUT_LEVELS_DB_SPL
from tuner.hearing.dsp import aid
from tuner.hearing.levels import at_level, speech_shaped_noise
from tuner.session import events as ev
from tuner.simulation.patients import silent_start
from tuner.storage.summaries import by_visit
from tuner.validation import revised

LOSS = hearing("N2")


def short(name):
    return shortened_goal(bundled_goals()[name])


def start(store, player, *names, loss=LOSS, **changes):
    setup = revised(visit_setup(loss, list(map(short, names))), seed=1, **changes)
    return Runner.start(store, store.add_patient("P-1", loss), setup, player)


def confirmed(runner, **ideal):
    return confirm(with_level(runner), ideal)


def visit_of(store):
    (visit,) = by_visit(store.summaries())
    return visit


@pytest.fixture(autouse=True)
def _calibrated(store):
    calibrate(store)


def test_a_confirmed_complaint_is_in_what_the_next_goal_plays(store, player):
    first = confirmed(start(store, player, "balance", "quiet"), balance=8)
    found_db, heard = first.session.estimate.setting["balance"], len(player.sounds)
    second = first.next_goal()
    assert (second.view.stage, len(player.sounds)) == (Stage.BREAK, heard)
    second.go_on(GO)
    assert second.view.stage is Stage.LEVEL
    left_db, right_db = 20 * np.log10(player.sounds[-1].std(axis=0))
    assert right_db - left_db == pytest.approx(found_db, abs=0.2)
    assert second.session.setup.compared.worn == LOSS.starting_fit()


def test_a_programme_leaves_the_next_goals_start_and_its_first_guess_alone(store, player):
    first = confirmed(start(store, player, "quiet", "music"), volume=-4, bass=-7, treble=7)
    session = first.next_goal().session
    assert session.setup.compared.start == LOSS.starting_fit()
    alone, _ = silent_start(revised(session.setup, visit=None))
    assert session.estimate.setting == alone.estimate.setting


def test_an_unconfirmed_complaint_changes_nothing(store, player):
    first = with_level(start(store, player, "balance", "quiet"))
    prefer_nearer(first, {"balance": 8}, learned=3)
    finish(first)
    assert first.next_goal().session.setup.compared.start == LOSS.starting_fit()


def test_a_visit_that_stopped_between_goals_goes_on_once(store, player):
    first = finish(with_level(start(store, player, "balance", "sharp", "quiet")))
    assert visit_of(store).unfinished
    second = Runner.reopen(store, first.id, player)
    assert (second.view.stage, second.session.setup.title) == (Stage.PAUSED, "Sharp or tinny")
    assert Runner.reopen(store, first.id, player).view.stored.id == second.view.stored.id
    with pytest.raises(StoreError):
        store.start(store.patient("P-1"), second.session.started)
    finish(with_level(second))
    finish(second.next_goal())
    assert [each.goal for each in visit_of(store).sessions][1:] == ["Sharp or tinny", "Quiet"]
    assert not visit_of(store).unfinished


@pytest.mark.parametrize("end", [ev.VisitEnded, ev.Abandoned])
def test_an_ended_visit_has_no_more_goals(store, player, end):
    record = start(store, player, "balance", "quiet").view.stored
    store.append(record, end())
    if end is ev.VisitEnded:
        runner = Runner.reopen(store, record.id, player)
        finish(runner)
        assert runner.next_goal() is None
    assert not visit_of(store).unfinished


def test_a_goal_that_cannot_begin_shows_why_and_can_be_tried_again(store, player):
    first = with_level(start(store, player, "balance", "music"))
    finish(first)
    set_ceiling(store, 70)
    with pytest.raises(InputError):
        first.next_goal()
    assert first.view.problem.startswith("Music: ")
    assert first.next_goal() is None
    set_ceiling(store, 100)
    assert Runner.reopen(store, first.view.stored.id, player).session.setup.title == "Music"


def test_nothing_is_stored_if_a_later_goal_is_impossible(store, player):
    player.name = "a laptop"
    with pytest.raises(InputError, match=r"Soft voices .* calibrate"):
        start(store, player, "quiet", "too-soft")
    assert store.summaries() == []


def test_balance_needs_two_aids(store, player):
    with pytest.raises(InputError, match="an aid in each ear"):
        start(store, player, "balance", loss=revised(LOSS, chosen_modes={Ear.LEFT: EarMode.SILENT}))


@pytest.mark.parametrize("name", ["balance", "clatter", "too-loud", "too-soft"])
def test_each_ear_gets_its_own_table_at_each_level(name):
    compared = visit_setup(hearing("N2", "N3"), [bundled_goals()[name]]).compared
    noise = speech_shaped_noise(2 * 48_000, seed=1)
    for end in (compared.device.minimum, compared.device.maximum):
        fit = Delivery(compared.device, compared.start).fit(compared.device.setting(end))
        for input_db_spl in INPUT_LEVELS_DB_SPL:
            source = at_level(noise, input_db_spl)
            for heard, ear in zip(aid.process(source, fit).T, CHANNELS, strict=True):
                error_db = gain_error_db(source[:, 0], heard, fit.tables[ear].at(input_db_spl))
                assert np.abs(error_db).max() < 1.5
