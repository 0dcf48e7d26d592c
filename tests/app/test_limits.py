"""A patient's limit, from the calibration to the samples that reach the output."""

import numpy as np
import pytest

from tests.app.helpers import (
    GO,
    answer_as_expected,
    begin,
    calibrate,
    hearing,
    loudest_db_spl,
    report_of,
    warnings_of,
)
from tuner.app.running.runner import Runner
from tuner.errors import AudioError, InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.safety.headroom import Precautions
from tuner.session import events as ev
from tuner.session.setup import Untuned


@pytest.fixture(autouse=True)
def _calibrated(store):
    calibrate(store)


def finish(runner):
    runner.finish(GO)
    runner.finish(GO)
    return report_of(runner.view.stored)


@pytest.mark.parametrize("name", ["N1", "N2", "N3", "N4", "S1", "S2", "S3"])
def test_a_standard_audiogram_gets_pairs_that_never_lean_on_the_limiter(store, player, name):
    runner = begin(store, player, hearing(name), precautions=Precautions(tone_alone=True))
    answer_as_expected(runner, 5)

    readings = [r for play in runner.session.logged(ev.Played) for r in play.readings.values()]
    assert len(runner.session.answered_trials) == 5
    assert max(reading.loudest_db_spl + reading.limited_db for reading in readings) < 100.1
    assert loudest_db_spl(player.sounds).max() <= 100


@pytest.mark.parametrize(
    ("name", "reason"), [("N5", "headroom"), ("N6", "headroom"), ("N7", "Neither ear is aided")]
)
def test_a_loss_too_great_for_the_ceiling_is_told_why(store, player, name, reason):
    with pytest.raises(InputError, match=reason):
        begin(store, player, hearing(name))
    assert (player.sounds, store.summaries()) == ([], [])


def test_a_deaf_ear_hears_nothing_and_constrains_nothing(store, player):
    runner = begin(store, player, hearing("N2", "N7"))
    assert not np.any(np.array(player.sounds)[..., 0])
    assert list(runner.session.conditions.headroom.bounds) == [Ear.RIGHT]


def test_on_a_ski_slope_the_treble_is_held_and_reported(store, player):
    runner = begin(store, player, hearing("S2"))
    answer_as_expected(runner, 4)
    assert runner.session.conditions.untuned == {"treble": Untuned.INAUDIBLE}
    assert {o["treble"] for each in runner.session.answered_trials for o in each.trial.options} == {
        0
    }
    assert any("Treble is not tunable" in each for each in finish(runner).description.terms)


def test_with_no_room_the_tone_alone_is_tuned_lower(store, player):
    runner = begin(store, player, hearing("N5"), precautions=Precautions(tone_alone=True))
    assert runner.session.conditions.untuned["volume"] is Untuned.TONE_ALONE
    assert loudest_db_spl(player.sounds).max() <= 100
    assert any("dB lower" in each for each in warnings_of(finish(runner)))


def test_a_raised_ceiling_needs_measured_discomfort_and_is_reported(store, player):
    raised = Precautions(raised_ceiling_db_spl=112)
    with pytest.raises(InputError, match="measured discomfort"):
        begin(store, player, hearing("N5"), precautions=raised)
    runner = begin(store, player, hearing("N5", discomfort_db_hl=110), precautions=raised)
    assert runner.session.limits[Ear.LEFT].loudest_db_spl == pytest.approx(110 + 4.5 - 5)
    assert any("raised to 112" in each for each in warnings_of(finish(runner)))


def test_an_intolerant_patient_needs_measured_discomfort(store, player):
    with pytest.raises(InputError, match="measured discomfort"):
        begin(store, player, hearing("N2"), precautions=Precautions(intolerant=True))


def test_a_calibration_is_void_on_another_output(store, player):
    runner = begin(store, player, hearing("N2"))
    player.name = "loudspeakers"
    with pytest.raises(AudioError, match="loudspeakers is not"):
        Runner.reopen(store, runner.view.stored.id, player).go_on(GO)
    assert not begin(store, player, hearing("N2")).session.calibrated
