"""The limit follows the patient's record and the station, whenever they change."""

from contextlib import suppress
from datetime import timedelta

import numpy as np
import pytest

from tests.app.helpers import (
    GO,
    answer,
    answer_as_expected,
    begin,
    calibrate,
    edit,
    finish,
    hearing,
    loudest_db_spl,
    prefer_nearer,
    report_of,
    set_ceiling,
    warnings_of,
)
from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.audio.playback.player import Playback
from tuner.errors import AudioError, InputError, TunerError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.safety import dose
from tuner.hearing.safety.headroom import Precautions
from tuner.reports import status
from tuner.session import events as ev
from tuner.session.verdict import Ending, Verdict

LOUDER = {"volume": 11, "bass": 0, "treble": 0}


@pytest.fixture(autouse=True)
def _calibrated(store):
    calibrate(store)


def most_limited_db(session):
    return max(r.limited_db for play in session.logged(ev.Played) for r in play.readings.values())


@pytest.mark.parametrize("paused", [True, False])
def test_discomfort_levels_entered_later_lower_the_limit(store, player, paused):
    runner = begin(store, player, hearing("N2"))
    if paused:
        runner.pause()
    edit(store, audiogram=hearing("N2", discomfort_db_hl=75).audiogram)
    player.sounds.clear()
    runner.go_on(GO) if paused else runner.listen(0, GO)
    prefer_nearer(runner, LOUDER, learned=4)

    assert 65 < loudest_db_spl(player.sounds).max() <= 75 + 4.5 - 5
    assert status.limit_now(runner.session) == "Limit 74 dB SPL"


def test_a_lowered_ceiling_offers_only_playable_settings_and_is_reported(store, player):
    runner = begin(store, player, hearing("N2"))
    prefer_nearer(runner, LOUDER, learned=5)
    runner.pause()
    set_ceiling(store, 70)
    player.sounds.clear()
    runner.go_on(GO)
    prefer_nearer(runner, LOUDER, learned=12)
    report = report_of(finish(runner))

    assert loudest_db_spl(player.sounds).max() <= 70
    assert most_limited_db(runner.session) < 0.5
    assert report.result.verdict is Verdict.TOO_LOUD
    assert report.result.estimate.setting["volume"] < 0
    assert dict(report.method.rows)["Limit"].startswith("70 dB SPL (the station’s ceiling)")


def test_finishing_after_an_edit_gives_a_result_under_the_new_limit(store, player):
    runner = begin(store, player, hearing("N2"))
    prefer_nearer(runner, LOUDER, learned=12)
    runner.finish(GO)
    assert runner.session.checking.estimate.setting["volume"] > 5
    set_ceiling(store, 80)
    runner.finish(GO)
    assert runner.session.result.estimate.setting["volume"] < 5
    assert "A lower limit ended the blind check" in " ".join(
        warnings_of(report_of(runner.view.stored))
    )


def test_a_lower_limit_that_allows_both_leaves_the_check_running(store, player):
    runner = begin(store, player, hearing("N2"))
    softer = {"volume": -8, "bass": 0, "treble": 0}
    prefer_nearer(runner, softer, learned=10)
    runner.finish(GO)
    answer_as_expected(runner, 2)
    set_ceiling(store, 90)
    prefer_nearer(runner, softer)
    assert runner.session.result.verdict is Verdict.CONFIRMED


def test_a_raised_ceiling_gives_way_to_a_station_that_is_lowered_later(store, player):
    raised = Precautions(raised_ceiling_db_spl=112)
    runner = begin(store, player, hearing("N5", discomfort_db_hl=115), precautions=raised)
    answer(runner, 0)
    assert runner.session.limits[Ear.LEFT].loudest_db_spl == 112
    set_ceiling(store, 98)
    player.sounds.clear()
    answer(runner, 0, 0)
    assert loudest_db_spl(player.sounds).max() <= 98


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"intolerant": True}, "measured discomfort"),
        ({"chosen_modes": {Ear.LEFT: EarMode.SILENT}}, "left ear is now silent"),
    ],
)
def test_nothing_plays_once_the_record_forbids_it(store, player, change, reason):
    runner = begin(store, player, hearing("N2"))
    edit(store, **change)
    player.sounds.clear()
    with pytest.raises(InputError, match=reason):
        runner.listen(0, GO)
    assert (player.sounds, runner.view.stage) == ([], Stage.PAUSED)


def test_a_session_begun_by_ear_does_not_resume_on_a_calibrated_output(store, player):
    player.name = "laptop"
    runner = begin(store, player, hearing("N2"))
    runner.pause()
    calibrate(store, "laptop")
    player.sounds.clear()
    for each in (runner, Runner.reopen(store, runner.view.stored.id, player)):
        with pytest.raises(InputError, match="Start a new session"):
            each.go_on(GO)
    assert player.sounds == []


def listen_on(runner):
    for option in [0, 1] * 200:
        runner.listen(option, GO)


def use_up_the_dose(runner):
    with suppress(TunerError):
        listen_on(runner)
    assert runner.view.stage is Stage.PAUSED
    assert "half of a week" in runner.view.problem
    assert 0.5 <= runner.view.weekly_dose < 0.7
    runner.go_on(GO)
    listen_on(runner)


def test_two_sessions_share_one_week_of_dose(store, player, monkeypatch):
    monkeypatch.setattr(dose, "_WEEK_S", 6)
    first = begin(store, player, hearing("N2"))
    first.pause()
    second = begin(store, player, hearing("N2"), seed=2)
    use_up_the_dose(second)
    assert second.session.result.ending is Ending.DOSE

    for _ in range(3):
        with suppress(TunerError):
            first.go_on(GO)
            listen_on(first)
    given = np.sum([dose.dose(sound[:, 0] * 10 ** (130 / 20)) for sound in player.sounds])
    assert 0.8 < given <= 1


def test_no_session_starts_or_resumes_once_the_dose_is_spent(store, player):
    runner = begin(store, player, hearing("N2"))
    play = runner.session.plays[0]
    readings = {ear: each.model_copy(update={"dose": 0.97}) for ear, each in play.readings.items()}
    record = store.append(runner.view.stored, play.model_copy(update={"readings": readings}))
    with pytest.raises(InputError, match="book another day"):
        Runner.reopen(store, record.id, player).go_on(GO)
    with pytest.raises(InputError, match="book another day"):
        begin(store, player, hearing("N2"))
    assert begin(store, player, hearing("N2"), code="P-2").view.may_answer


@pytest.mark.parametrize(("days", "counts"), [(6.9, True), (7.1, False)])
def test_the_dose_is_that_of_the_last_seven_days(store, player, days, counts):
    runner = begin(store, player, hearing("N2"))
    play = runner.session.plays[0]
    readings = {ear: each.model_copy(update={"dose": 0.3}) for ear, each in play.readings.items()}
    earlier = {"readings": readings, "at": play.at - timedelta(days=days)}
    store.append(runner.view.stored, play.model_copy(update=earlier))
    assert (begin(store, player, hearing("N2")).view.weekly_dose > 0.3) == counts


@pytest.mark.parametrize("ending", [AudioError("unplugged"), Playback.DROPOUT])
def test_a_sound_that_is_cut_off_counts_to_the_dose(store, player, ending):
    runner = begin(store, player, hearing("N2"))
    player.script = [ending]
    with suppress(AudioError):
        runner.listen(0, GO)
    given = np.sum([dose.dose(sound[:, 0] * 10 ** (130 / 20)) for sound in player.sounds])
    assert runner.session.dose == pytest.approx(given, rel=0.01)


def test_a_start_lowered_to_fit_under_measured_discomfort_is_still_too_loud(store, player):
    """The start kept under the limit only because everything was played lower."""
    patient = hearing("N4", discomfort_db_hl=85)
    runner = begin(store, player, patient, precautions=Precautions(tone_alone=True))
    prefer_nearer(runner, {"volume": 0, "bass": 0, "treble": 0}, learned=6)
    session = finish(runner).session

    assert session.conditions.headroom.room_db < 0 < session.conditions.headroom.lowered_db
    assert not session.limit_history.presses
    assert session.result.verdict is Verdict.TOO_LOUD
