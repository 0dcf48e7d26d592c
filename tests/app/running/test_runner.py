import subprocess
import sys
import time
from datetime import datetime, timedelta
from itertools import pairwise
from threading import Event

import numpy as np
import pytest

from tests.app.helpers import GO, answer, introduced, shortened, with_level
from tuner.app.planning import aid_setup
from tuner.app.preview import preview
from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.app.station.audio_output import AudioOutput
from tuner.audio.playback.player import Playback
from tuner.devices.device import load_device
from tuner.errors import AudioError, InputError, StoreError
from tuner.hearing.audiology.standard_audiograms import standard_audiogram
from tuner.learning.answers import Answer
from tuner.learning.settings.state import SettingsState
from tuner.session import events as ev
from tuner.session import protocol
from tuner.session.excerpts import MOST_HELD_BACK
from tuner.session.trial import Role
from tuner.session.verdict import Ending
from tuner.simulation.patients import HEARING
from tuner.storage.patient import Hearing


@pytest.fixture
def paused(store, player, finished_record):
    record = store.start(store.add_patient("P-1", HEARING), finished_record.session.started)
    return Runner(store, record, AudioOutput(player, store.folder))


@pytest.fixture
def runner(paused):
    """With the first pair heard."""
    return with_level(paused)


def level_dbfs(samples):
    return 10 * np.log10(np.mean(samples**2, axis=0).max())


def test_the_level_rises_from_minus_60_dbfs_and_keeps_its_peaks_under_minus_7(paused, player):
    introduced(paused).go_on(GO)
    first, *_ = player.sounds
    steps_db = np.diff([level_dbfs(sound) for sound in player.sounds])
    assert level_dbfs(first) == pytest.approx(-60, abs=3)
    assert steps_db[:-1] == pytest.approx(3, abs=0.01)
    paused.change_level(+5, GO)
    assert np.abs(player.sounds).max() <= 10 ** (-7 / 20)
    assert not paused.session.pending


def test_the_level_is_found_again_on_another_output_only(runner, player):
    runner.pause()
    runner.go_on(GO)
    assert runner.view.stage is Stage.PAIRS
    runner.pause()
    player.name, player.script = "loudspeakers", [Playback.COMPLETE, Playback.STOPPED]
    runner.go_on(Event())
    assert (runner.view.stage, runner.view.level_dbfs) == (Stage.LEVEL, -60)


def test_a_sound_that_moved_to_another_output_does_not_count_as_heard(runner, player):
    player.name = "loudspeakers"
    with pytest.raises(AudioError, match="has moved"):
        answer(runner, 0)
    assert (runner.view.stage, runner.session.heard) == (Stage.PAUSED, False)


def test_no_answer_is_taken_until_both_sounds_were_heard_whole(runner, player):
    player.script = [Playback.COMPLETE, Playback.STOPPED]
    answer(runner, 0, 1)
    assert [each.choice for each in runner.session.answered_trials] == [0]
    runner.listen(1, GO)
    answer(runner, None)
    assert [each.choice for each in runner.session.answered_trials] == [0, None]


def test_a_stopped_action_commits_its_answer_but_starts_no_sound(runner, player):
    stop, views = Event(), []
    stop.set()
    player.sounds.clear()
    runner.observer = views.append
    runner.answer(runner.view.turn, Answer(preferred=0), stop)
    assert len(runner.session.answered_trials) == 1
    assert not player.sounds
    assert not any(view.sounding for view in views)


def test_response_times_do_not_follow_the_wall_clock(runner, monkeypatch):
    class SetBack(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) - timedelta(hours=1)

    later_s = time.monotonic() + 7
    monkeypatch.setattr(ev, "datetime", SetBack)
    monkeypatch.setattr(time, "monotonic", lambda: later_s)
    answer(runner, 0)
    assert 7 <= runner.session.answered_trials[0].response_s < 60


def test_a_stale_turn_is_ignored(runner):
    turn = runner.view.turn
    runner.answer(turn, Answer(preferred=0), GO)
    events = runner.session.events
    runner.answer(turn, Answer(preferred=1), GO)
    runner.undo(turn, GO)
    assert runner.session.events == events


def test_every_view_is_already_in_the_store(runner, store):
    stored = []
    runner.observer = lambda view: stored.append(
        store.stored_session(view.stored.id) == view.stored
    )
    answer(runner, 0)
    assert set(stored) == {True}


def test_undo_restores_the_estimate_and_the_pair(runner):
    answer(runner, 0, 1)
    before = runner.session
    answer(runner, 0)
    runner.undo(runner.view.turn, GO)
    assert (runner.session.estimate, runner.session.pending) == (before.estimate, before.pending)
    assert [each.choice for each in runner.session.undone] == [0]


@pytest.mark.usefixtures("searches_made_anew")
def test_a_killed_session_resumes_as_if_it_had_gone_on(runner, store, player):
    script = """
import os, sys
from pathlib import Path
from threading import Event
from tuner.learning.answers import Answer
from tuner.app.running.runner import Runner
from tuner.audio.playback.player import SilentPlayer
from tuner.storage.store import Store

store = Store(Path(sys.argv[1]))
append = store.append
def append_then_die(record, event):
    record = append(record, event)
    if len(record.session.answered_trials) == 3:
        os._exit(9)
    return record
store.append = append_then_die
runner = Runner.reopen(store, sys.argv[2], SilentPlayer())
runner.go_on(Event())
runner.go_on(Event())
runner.accept_level(Event())
for preferred in (0, None, 1):
    runner.answer(runner.view.turn, Answer(preferred=preferred), Event())
"""
    killed = store.start(store.add_patient("P-2", HEARING), runner.session.started)
    child = subprocess.run([sys.executable, "-c", script, store.folder, killed.id], check=False)
    assert child.returncode == 9
    answer(runner, 0, None, 1)

    resumed = introduced(Runner.reopen(store, killed.id, player))
    player.script = [Playback.COMPLETE, Playback.STOPPED]
    resumed.go_on(Event())
    assert (resumed.view.stage, resumed.view.level_dbfs) == (Stage.LEVEL, -60)
    resumed.accept_level(GO)
    assert resumed.session.estimates == runner.session.estimates
    assert resumed.session.pending == runner.session.pending


def test_a_dropout_is_played_again(runner, player):
    player.sounds, player.script = [], [Playback.DROPOUT]
    answer(runner, 0)
    broken, repeated, _ = player.sounds
    assert np.array_equal(broken, repeated)
    assert [(p.option, p.whole) for p in runner.session.plays] == [(0, False), (0, True), (1, True)]


@pytest.mark.parametrize("script", [[AudioError("unplugged")], [Playback.DROPOUT] * 3])
def test_a_failing_player_pauses_and_loses_nothing(runner, player, script):
    player.script = list(script)
    with pytest.raises(AudioError) as raised:
        answer(runner, 1)
    assert (runner.view.stage, runner.view.problem) == (Stage.PAUSED, str(raised.value))
    pending = runner.session.pending
    runner.go_on(GO)
    assert [each.choice for each in runner.session.answered_trials] == [1]
    assert (runner.session.pending, runner.view.may_answer) == (pending, True)


@pytest.mark.parametrize(("refused", "kept"), [(ev.Answered, 0), (ev.Presented, 1), (ev.Played, 1)])
def test_a_failing_store_pauses_and_loses_nothing(runner, store, monkeypatch, refused, kept):
    append = store.append

    def failing(record, event):
        if isinstance(event, refused):
            raise StoreError("full")
        return append(record, event)

    with monkeypatch.context() as patch:
        patch.setattr(store, "append", failing)
        with pytest.raises(StoreError):
            answer(runner, 0)
    assert (runner.view.stage, runner.view.problem) == (Stage.PAUSED, "full")
    assert store.stored_session(runner.view.stored.id) == runner.view.stored
    runner.go_on(GO)
    assert (len(runner.session.answered_trials), runner.view.may_answer) == (kept, True)


def test_a_session_stops_once_it_has_settled(finished_record):
    session = finished_record.session
    assert session.result.ending is Ending.SETTLED
    assert 0 < len(session.learned) < protocol.MOST_PAIRS


def test_an_unsettled_session_stops_at_the_pair_limit_with_excerpts_left(runner, monkeypatch):
    monkeypatch.setattr(SettingsState, "settled", False)
    answer(runner, *[0, 1] * protocol.MOST_PAIRS)
    session = runner.session
    assert (session.result.ending, len(session.learned)) == (Ending.PAIR_LIMIT, protocol.MOST_PAIRS)
    heard = [each.trial.excerpt for each in session.answered_trials]
    assert all(one != following for one, following in pairwise(heard))
    before = {
        0,
        *(e.trial.excerpt for e in session.answered_trials if e.trial.role is not Role.CHECK),
    }
    assert len(session.setup.material.excerpts) - len(before) >= MOST_HELD_BACK
    assert not before & {each.trial.excerpt for each in session.asked(Role.CHECK)}


def test_an_aided_ear_over_60_db_hl_is_refused_before_any_sound(store, player):
    hearing = Hearing(audiogram=standard_audiogram(right="N2", left="N5"))
    setup, audio_output = shortened(aid_setup(hearing)), AudioOutput(player, store.folder)
    with pytest.raises(InputError, match=r"left ear's pure-tone average is 75\.0"):
        Runner.start(store, store.add_patient("P-1", hearing), setup, player)
    with pytest.raises(InputError, match="calibrated"):
        preview(setup, audio_output, store, store.patient("P-1"), GO)
    assert (store.summaries(), player.sounds) == ([], [])


def test_a_device_whose_settings_all_sound_alike_stores_no_session(store, player, finished_record):
    setup, device = finished_record.session.setup, load_device("hearing-aid")
    dull = [percept.model_copy(update={"jnd": 200}) for percept in device.percepts]
    device = device.model_copy(update={"percepts": tuple(dull)})
    compared = setup.compared.model_copy(update={"device": device})
    setup = setup.model_copy(update={"compared": compared})
    with pytest.raises(InputError, match="sound different"):
        Runner.start(store, store.add_patient("P-1", HEARING), setup, player)
    assert store.summaries() == []
