"""Without a calibration, "Too loud" still holds for all that follows on the same output."""

from datetime import timedelta

import numpy as np
import pytest

from tests.app.helpers import (
    FULL_SCALE_DB_SPL,
    GO,
    finish,
    least_limit_db_spl,
    loudest_db_spl,
    prefer_nearer,
    try_once,
    tryout_of,
    with_level,
)
from tests.app.test_visits import start
from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.errors import TunerError
from tuner.session.events import LevelSet
from tuner.session.limits import binding

LOUDEST = {"volume": 12, "bass": 12, "treble": 12}


def softly(runner):
    """The runner once its first pair has been heard, at a level well under the highest."""
    for _ in range(2):
        runner.go_on(GO)
    runner.change_level(-6, GO)
    runner.accept_level(GO)
    return runner


def pressed(store, player, *goals):
    """Give a visit whose first pair was too loud, and the most that each ear may get from now."""
    runner = softly(start(store, player, *goals))
    full_scale_db_spl = runner.session.logged(LevelSet)[-1].output.full_scale_db_spl["left"]
    start_db = least_limit_db_spl(runner.session) - full_scale_db_spl + FULL_SCALE_DB_SPL
    most_db = np.maximum(loudest_db_spl(player.sounds[-2:]) - 3, start_db) + 0.02
    runner.too_loud(GO)
    return runner, most_db


def at_the_highest_level(store, player, runner):
    player.sounds.clear()
    return with_level(Runner.reopen(store, runner.view.stored.id, player))


def test_no_sound_of_a_later_goal_passes_the_limit(store, player):
    runner, most_db = pressed(store, player, "quiet", "restaurant", "music")
    for _ in range(2):
        finish(runner)
        runner = at_the_highest_level(store, player, runner)
        prefer_nearer(runner, LOUDEST, learned=2)
        assert (loudest_db_spl(player.sounds) <= most_db).all()
        assert (loudest_db_spl(player.sounds) > most_db - 9).any()


def test_finding_the_level_again_does_not_undo_a_press(store, player):
    runner, most_db = pressed(store, player, "quiet")
    at_the_highest_level(store, player, runner)
    assert (loudest_db_spl(player.sounds) <= most_db).all()


@pytest.mark.parametrize("lapse", ["reversed", "another output", "a day later"])
def test_the_level_is_free_again(store, player, monkeypatch, lapse):
    runner, most_db = pressed(store, player, "quiet")
    if lapse == "reversed":
        runner.reverse_too_loud(runner.session.limit_history.presses[-1])
    elif lapse == "another output":
        player.name = "speakers"
    else:
        monkeypatch.setattr(binding, "_UNCALIBRATED_PERIOD", timedelta(0))
    at_the_highest_level(store, player, runner)
    assert (loudest_db_spl(player.sounds) > most_db + 6).all()


def test_a_press_while_trying_one_goal_binds_the_others(store, player):
    first = softly(start(store, player, "quiet", "restaurant"))
    finish(first)
    second = at_the_highest_level(store, player, first)
    second.pause()
    tryout = tryout_of(store, player, first)
    most_db = loudest_db_spl([try_once(tryout, player, LOUDEST)]) - 3 + 0.02
    tryout.too_loud()

    player.sounds.clear()
    with pytest.raises(TunerError, match="find the level again"):
        second.go_on(GO)
    second.go_on(GO)
    assert second.view.stage is Stage.LEVEL
    finish(second)
    try_once(tryout_of(store, player, second, same_run=True), player, LOUDEST)
    assert (loudest_db_spl(player.sounds) <= most_db).all()


def test_trying_an_earlier_goal_keeps_to_a_press_in_a_later_one(store, player):
    first = with_level(start(store, player, "quiet", "restaurant"))
    finish(first)
    second = softly(Runner.reopen(store, first.view.stored.id, player))
    finish(second)
    tryout = tryout_of(store, player, second)
    most_db = loudest_db_spl([try_once(tryout, player, LOUDEST)]) - 3 + 0.02
    tryout.too_loud()
    assert (
        loudest_db_spl([try_once(tryout_of(store, player, first), player, LOUDEST)]) <= most_db
    ).all()
