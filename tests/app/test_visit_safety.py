"""The limit, "Too loud" and the dose follow the patient from one goal to the next."""

from contextlib import suppress

import numpy as np
import pytest

from tests.app.helpers import (
    FULL_SCALE_DB_SPL,
    GO,
    answer,
    calibrate,
    edit,
    finish,
    hearing,
    least_limit_db_spl,
    loudest_db_spl,
    set_ceiling,
    with_level,
    with_start_heard,
)
from tests.app.test_visits import start, visit_of
from tuner.app.running.runner import Runner
from tuner.errors import InputError, TunerError
from tuner.hearing.audiology.audiogram import CHANNELS, Ear
from tuner.hearing.safety import dose
from tuner.hearing.safety.headroom import Precautions
from tuner.session.verdict import Verdict


@pytest.fixture(autouse=True)
def _calibrated(store):
    calibrate(store)


def limits_db_spl(runner):
    return np.array([runner.session.limits[ear].loudest_db_spl for ear in CHANNELS])


def following(store, player, runner):
    """The next goal once its first pair has been heard. The player keeps its sounds alone."""
    finish(runner)
    player.sounds.clear()
    return with_level(Runner.reopen(store, runner.view.stored.id, player))


def test_too_loud_limits_every_later_goal(store, player):
    runner = with_level(start(store, player, "restaurant", "too-soft", "balance"))
    pressed_db_spl = np.maximum(
        loudest_db_spl(player.sounds[1:]) - 3, least_limit_db_spl(runner.session)
    )
    runner.too_loud(GO)
    for _ in range(2):
        runner = following(store, player, runner)
        assert limits_db_spl(runner) == pytest.approx(pressed_db_spl, abs=0.05)
        assert (loudest_db_spl(player.sounds) <= pressed_db_spl).all()


def test_a_goal_with_no_room_after_too_loud_does_not_begin(store, player):
    first = with_start_heard(start(store, player, "quiet", "music"))
    with suppress(TunerError):
        first.too_loud(GO)
    finish(first)
    with pytest.raises(InputError, match="Music: "):
        Runner.reopen(store, first.view.stored.id, player)
    assert visit_of(store).unfinished


def test_a_start_that_was_too_loud_waits_for_the_audiologist(store, player):
    first = with_start_heard(start(store, player, "too-loud", "too-soft"))
    with pytest.raises(TunerError, match="starting fit is too loud"):
        first.too_loud(GO)
    assert finish(first).session.result.verdict is Verdict.TOO_LOUD
    assert first.next_goal() is None


def test_a_ceiling_that_is_lowered_during_the_rest_limits_the_next_goal(store, player):
    first = with_level(start(store, player, "balance", "quiet"))
    finish(first)
    second = first.next_goal()
    set_ceiling(store, 72)
    player.sounds.clear()
    second.go_on(GO)
    assert 60 < loudest_db_spl(player.sounds).max() <= 72.01


def test_discomfort_that_is_measured_between_goals_limits_the_next(store, player):
    first = with_level(start(store, player, "balance", "too-soft"))
    finish(first)
    edit(store, audiogram=hearing("N2", discomfort_db_hl=85).audiogram)
    assert (limits_db_spl(following(store, player, first)) < 90).all()
    assert (limits_db_spl(first) > 95).all()


def test_a_raised_ceiling_lasts_until_the_stations_is_lowered(store, player):
    loss, raised = hearing("N2", discomfort_db_hl=120), Precautions(raised_ceiling_db_spl=110)
    goals = ("balance", "sharp", "too-soft", "boomy")
    runner = with_level(start(store, player, *goals, loss=loss, precautions=raised))
    runner = following(store, player, runner)
    assert limits_db_spl(runner) == pytest.approx(110)
    set_ceiling(store, 95)
    for _ in range(2):
        runner = following(store, player, runner)
        assert limits_db_spl(runner) == pytest.approx(95)


def test_the_goals_share_one_week_of_dose(store, player, monkeypatch):
    monkeypatch.setattr(dose, "_WEEK_S", 1)
    first = with_level(start(store, player, "balance", "sharp"))
    while first.session.dose < 0.3:
        answer(first, 0)
    finish(first)
    second = first.next_goal()
    assert second.session.conditions.earlier_dose == pytest.approx(first.session.dose)
    while not second.session.result and second.view.weekly_dose < 0.95:
        with suppress(TunerError):
            with_level(second).listen(0, GO)
    pressures = (sound[:, 0] * 10 ** (FULL_SCALE_DB_SPL / 20) for sound in player.sounds)
    assert 0.8 < sum(map(dose.dose, pressures)) <= 1


def test_no_goal_begins_once_the_dose_is_spent(store, player):
    first = with_level(start(store, player, "balance", "sharp"))
    play = first.session.plays[0]
    readings = {ear: play.readings[ear].model_copy(update={"dose": 0.97}) for ear in Ear}
    record = store.append(first.view.stored, play.model_copy(update={"readings": readings}))
    with suppress(InputError):
        finish(Runner.reopen(store, record.id, player))
    with pytest.raises(InputError, match=r"Sharp or tinny: .* book another day"):
        Runner.reopen(store, record.id, player)
