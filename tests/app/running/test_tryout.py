"""The patient tries a finished session's result. Every level is measured from the samples."""

from threading import Event

import numpy as np
import pytest

from tests.app.helpers import (
    begin,
    calibrate,
    edit,
    finish,
    hear,
    hearing,
    least_limit_db_spl,
    loudest_db_spl,
    prefer_nearer,
    set_ceiling,
    try_once,
    tryout_of,
)
from tuner.app import review
from tuner.app.history import SafeguardsReader, visit_now
from tuner.app.running.tryout import MOST_PASSES, Tried
from tuner.app.stimuli import stimuli_of
from tuner.audio.playback.player import Playback
from tuner.errors import AudioError, InputError, TunerError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.safety import dose
from tuner.session import events as ev
from tuner.session.limits.changes import check_spoiled

FLAT = {"volume": 0, "bass": 0, "treble": 0}
LOUDER = FLAT | {"volume": 12}


@pytest.fixture
def runner(store, player):
    calibrate(store)
    finish(runner := begin(store, player, hearing("N3")))
    player.sounds.clear()
    return runner


@pytest.fixture
def tryout(store, player, runner):
    return tryout_of(store, player, runner)


def level_db(sound):
    return loudest_db_spl([sound])


def test_it_plays_at_the_real_level_and_each_ear_has_its_own_adjustment(runner, tryout, player):
    start = stimuli_of(runner.session.setup, None).pressure(
        FLAT, runner.session.setup.compared.start, 0
    )
    start_db = level_db(try_once(tryout, player, FLAT, Tried.START))
    assert start_db == pytest.approx(level_db(start) - 130, abs=0.1)
    assert start_db.min() > 70
    apart = try_once(tryout, player, FLAT | {"volume": 3}, left=FLAT | {"volume": -3})
    assert level_db(apart) - start_db == pytest.approx([-3, 3], abs=0.1)
    assert not player.open


def test_an_adjustment_takes_up_the_sound_where_it_was_and_is_reported_as_played(
    store, tryout, player
):
    def until(seconds, outcome):
        return lambda mix, progress: hear(mix, seconds, progress) or outcome

    set_ceiling(store, 75)
    player.script = [until(0.1, Playback.STOPPED)]
    tryout.play(Tried.ADJUSTMENT, ev.Variant(option=FLAT), Event())
    place = np.flatnonzero(player.sounds.pop().any(axis=1))[-1] + 1
    player.script = [until(9, Playback.COMPLETE), until(9, Playback.STOPPED)]
    louder = ev.Variant(option=LOUDER)
    tryout.play(Tried.ADJUSTMENT, louder, Event(), from_frames=tryout.place_frames)

    rest, whole = player.sounds
    assert (rest[1024:] == whole[place + 1024 :]).all()
    assert not rest[0].any()
    assert (abs(rest) <= abs(whole[place:])).all()
    assert 71 < level_db(rest).max() <= 75
    resumed, looped = tryout.stored.session.logged(ev.Played)[-2:]
    assert (resumed.whole, looped.whole) == (False, True)
    assert (resumed.stretch.from_s, resumed.seconds) == (place / 48_000, len(rest) / 48_000)
    assert resumed.stretch.option_db_spl == looped.stretch.option_db_spl
    reported = [resumed.readings[ear] for ear in (Ear.LEFT, Ear.RIGHT)]
    assert [each.loudest_db_spl for each in reported] == pytest.approx(level_db(rest), abs=0.05)
    assert reported[0].dose < looped.readings[Ear.LEFT].dose


def test_a_switch_needs_no_new_sound_and_a_forgotten_loop_ends(tryout, player):
    def switch(mix, progress):
        hear(mix, 0.1, progress)
        assert tryout.switch(Tried.ADJUSTMENT)
        return Playback.COMPLETE

    player.script = [switch]
    tryout.play(Tried.START, ev.Variant(option=FLAT | {"volume": -3}), Event())
    first, second = player.sounds[:2]
    assert len(player.sounds) == MOST_PASSES
    assert first[:4800] == pytest.approx(second[:4800] * 10**0.15, abs=1e-4)
    assert (first[7200:] == second[7200:]).all()


@pytest.mark.parametrize(
    ("change", "limit_db_spl"),
    [
        (lambda store: set_ceiling(store, 70), 70),
        (lambda store: edit(store, audiogram=hearing("N3", None, 70).audiogram), 70 + 4.5 - 5),
    ],
)
def test_a_limit_that_falls_holds_from_the_next_pass(store, tryout, player, change, limit_db_spl):
    player.script = [lambda *_: change(store) or Playback.COMPLETE, Playback.STOPPED]
    tryout.play(Tried.ADJUSTMENT, ev.Variant(option=LOUDER), Event())
    assert level_db(player.sounds[0]).min() > 80
    assert limit_db_spl - 4 < level_db(player.sounds[1]).max() <= limit_db_spl


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda store: edit(store, chosen_modes={Ear.LEFT: EarMode.SILENT}), "now silent"),
        (lambda store: calibrate(store, full_scale_db_spl=138), "has changed"),
    ],
)
def test_a_change_that_no_limit_covers_ends_the_loop(store, tryout, player, change, message):
    player.script = [lambda *_: change(store) or Playback.COMPLETE]
    with pytest.raises(TunerError, match=message):
        tryout.play(Tried.START, ev.Variant(option=FLAT), Event())
    assert len(player.sounds) == 1
    assert not player.open


def test_a_calibrated_result_is_not_played_on_an_unknown_output(tryout, player):
    player.name = "laptop"
    with pytest.raises(AudioError, match="needs a calibrated output"):
        try_once(tryout, player, FLAT)


def test_too_loud_binds_the_next_sound_and_the_next_session_until_reversed(
    store, runner, tryout, player
):
    louder = FLAT | {"volume": 4}
    assert not tryout.too_loud().session.limit_history.presses
    review.adjust(store, session_id := runner.view.stored.id, ev.Variant(option=louder))
    loud_db = level_db(try_once(tryout, player, louder))
    assert visit_now(store, session_id).programme.tone == "change"
    tryout.too_loud()
    record = tryout.too_loud()
    kept = SafeguardsReader(store).of_patient(store.patient("P-1")).too_loud_db_spl()
    spared_db = np.maximum(loud_db - 3, least_limit_db_spl(runner.session))
    assert [kept[Ear.LEFT], kept[Ear.RIGHT]] == pytest.approx(spared_db, abs=0.05)
    assert (level_db(try_once(tryout, player, LOUDER)) <= spared_db).all()
    assert record.session.result == runner.session.result
    assert visit_now(store, session_id).programme.what_to_change[0].startswith("Do not fit this")

    (press,) = record.session.presses_after_result
    tryout.reverse_too_loud(press)
    assert visit_now(store, session_id).programme.tone == "change"
    assert level_db(try_once(tryout, player, louder)) == pytest.approx(loud_db)


def test_it_counts_in_the_dose_pauses_at_half_and_ends_before_the_whole(
    store, runner, tryout, player, monkeypatch
):
    monkeypatch.setattr(dose, "_WEEK_S", 30)
    for message in ("half of a week", "another day"):
        with pytest.raises(TunerError, match=message):
            tryout.play(Tried.ADJUSTMENT, ev.Variant(option=LOUDER), Event())
    given = sum(dose.dose(sound[:, 0] * 10 ** (130 / 20)) for sound in player.sounds)
    counted = SafeguardsReader(store).of_patient(store.patient("P-1")).dose[Ear.LEFT]
    assert 0.5 < given <= 1
    assert counted == pytest.approx(given, rel=0.01)


def test_a_pass_that_would_exceed_the_dose_is_not_begun(tryout, player, monkeypatch):
    monkeypatch.setattr(dose, "_WEEK_S", 1)
    with pytest.raises(TunerError, match="another day"):
        try_once(tryout, player, LOUDER)
    assert player.sounds == []


def test_a_level_found_by_ear_holds_only_on_its_output_in_its_run(store, player):
    finish(runner := begin(store, player, hearing("N2")))
    found_dbfs = runner.session.logged(ev.LevelSet)[-1].level_dbfs
    same, later = (tryout_of(store, player, runner, same_run) for same_run in (True, False))
    real_db, later_db = (level_db(try_once(each, player, FLAT)) for each in (same, later))
    player.name = "loudspeaker"
    assert level_db(try_once(same, player, FLAT)) == pytest.approx(later_db)
    assert found_dbfs > -35
    assert real_db - later_db == pytest.approx(found_dbfs + 45, abs=0.1)


def test_the_result_is_played_as_reported_and_too_loud_leaves_its_check_standing(store, player):
    runner = begin(store, player, hearing("N2"))
    prefer_nearer(runner, {"volume": -4, "bass": 9, "treble": 0}, learned=6)
    setting = finish(runner).session.estimate.setting
    tryout = tryout_of(store, player, runner)
    heard = try_once(tryout, player, FLAT, Tried.RESULT)
    assert setting["volume"] < -1
    assert np.array_equal(heard, try_once(tryout, player, setting))

    pressed = tryout.too_loud().session
    assert pressed.checking
    assert pressed.presses_after_result
    assert not check_spoiled(pressed)
    with pytest.raises(InputError, match="now too loud"):
        try_once(tryout, player, FLAT, Tried.RESULT)


def test_the_outcome_starts_the_next_visit_and_is_applied_once(store, player):
    calibrate(store)
    loss = hearing("N2").model_copy(update={"chosen_couplings": {}})
    runner = begin(store, player, loss)
    prefer_nearer(runner, {"volume": -4, "bass": 4, "treble": 0}, learned=6)
    session_id = finish(runner).id
    with pytest.raises(InputError, match="recommends no change"):
        review.apply(store, session_id)

    kept = ev.Variant(option=FLAT | {"bass": -9}, by_ear={Ear.LEFT: FLAT | {"treble": 5}})
    outcome = review.adjust(store, session_id, kept).session.override.fit
    for _ in range(2):
        review.apply(store, session_id)
        now = store.patient("P-1").hearing
        start = now.starting_fit()
        assert (start.tables, start.couplings) == (outcome.tables, outcome.couplings)
        assert len(now.fittings) == 1
    assert start.tables != loss.starting_fit().tables == now.reference().tables
