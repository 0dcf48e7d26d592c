"""What a trial counts as heard and as played, when the patient switches between its options."""

from contextlib import suppress
from threading import Event

import numpy as np
import pytest

from tests.app.helpers import (
    GO,
    answer,
    begin,
    calibrate,
    hear,
    hearing,
    loudest_db_spl,
    until_loud,
)
from tests.app.oracle import Oracle
from tuner.app.planning import aid_setup
from tuner.app.running.presenter import Playlist, Presenter
from tuner.app.station.audio_output import AudioOutput
from tuner.audio.playback.player import Playback
from tuner.errors import AudioError
from tuner.hearing.audiology.audiogram import CHANNELS
from tuner.hearing.dsp.switching import LimitedOptions
from tuner.session import events as ev


@pytest.fixture
def runner(store, player):
    """A session with clips of three seconds, whose first pair has been heard."""
    calibrate(store)
    material = aid_setup(hearing("N2")).material
    short = material.model_copy(update={"clip_s": 3, "excerpts": material.excerpts[:4]})
    return begin(store, player, hearing("N2"), material=short)


def pressing(runner, presses, until_s=0, then=Playback.COMPLETE):
    """A pass in which these options are pressed at these moments."""

    def act(mix, progress):
        for at_s, option in presses.items():
            hear(mix, at_s, progress)
            assert runner.switch(option)
        hear(mix, np.inf if then is Playback.COMPLETE else until_s, progress)
        return then

    return act


def heard(runner):
    """Each play's option, where it began, and how much of it was heard."""
    stretches = ((play.option, play.stretch) for play in runner.session.plays)
    return [(option, round(s.from_s, 1), round(s.heard_s, 1)) for option, s in stretches]


def test_the_answers_unlock_two_seconds_into_b_while_it_plays(runner, player):
    views = []
    runner.observer, player.script = views.append, [pressing(runner, {})] * 2
    answer(runner, 0)
    assert heard(runner) == [(0, 0, 3), (1, 0, 2), (1, 2, 1)]
    unlocked = next(view for view in views if view.may_answer)
    assert (unlocked.sounding.option, len(unlocked.session.plays)) == (1, 2)


def test_an_option_that_was_heard_too_little_plays_again_from_the_start(runner, player):
    views = []
    runner.observer, player.script = views.append, [pressing(runner, {0.4: 1, 1.0: 0, 1.3: 1})]
    answer(runner, 0)
    assert heard(runner) == [(0, 0, 0.4), (1, 0.4, 0.6), (0, 1, 0.3), (1, 1.3, 1.7), (0, 0, 3)]
    assert [view.sounding.option for view in views if view.sounding][:5] == [0, 1, 0, 1, 0]
    assert runner.view.may_answer
    assert not runner.switch(0)


@pytest.mark.parametrize("ending", [Playback.STOPPED, Playback.DROPOUT, AudioError("unplugged")])
def test_a_broken_sound_is_not_heard_and_its_dose_is_of_what_played(runner, player, ending):
    player.script = [Playback.COMPLETE, pressing(runner, {0.5: 0, 1.0: 1}, 1.5, ending)]
    player.script.append(lambda *_: Playback.STOPPED)
    with suppress(AudioError):
        answer(runner, 0)
    assert heard(runner)[-1] == (1, 1, 0.5 if ending is Playback.STOPPED else 0)
    answer(runner, 0)
    assert len(runner.session.answered_trials) == 1
    ear = Oracle(144_000, full_scale_db_spl=130)
    given = np.sum([ear.measure(sound)[1] for sound in player.sounds], axis=0)
    assert runner.session.dose == pytest.approx(given.max(), rel=0.02)


def test_too_loud_goes_by_the_whole_option_and_not_by_its_last_quiet_moment(runner, player):
    louder = until_loud(runner)
    option_db_spl = loudest_db_spl([player.sounds[louder - 2]])
    player.script = [pressing(runner, {0.02: louder}, 0.06, Playback.STOPPED)]
    runner.listen(1 - louder, Event())
    runner.too_loud(GO)
    limits_db_spl = [runner.session.limits[ear].loudest_db_spl for ear in CHANNELS]
    assert limits_db_spl == pytest.approx(option_db_spl - 3, abs=0.02)


def test_the_stream_stays_open_between_pairs_and_closes_on_a_pause_or_a_failure(runner, player):
    answer(runner, 0)
    assert player.open
    runner.pause()
    assert not player.open
    player.script = [AudioError("unplugged")]
    with pytest.raises(AudioError):
        runner.go_on(GO)
    assert not player.open


def test_the_presenter_loops_three_options_with_no_trial(runner, store, player):
    output, plays = runner.session.logged(ev.LevelSet)[-1].output, []
    three = LimitedOptions.of(output, *(np.full((9600, 2), each) for each in (10, 20, 30)))

    class Looping(Playlist):
        options = staticmethod(lambda: three)
        sounding = staticmethod(lambda option, sound: None)
        following = staticmethod(lambda option: option)
        played = staticmethod(plays.append)

    audio_output = AudioOutput(player, store.folder)
    presenter = Presenter(audio_output, audio_output.connect())
    player.script = [pressing(presenter, {0.1: 2}), Playback.COMPLETE, Playback.STOPPED]
    assert not presenter.present(Looping(), 1, Event())
    assert [play.option for play in plays] == [1, 2, 2, 2]
