"""A later visit starts from each programme's own fit, goes back along a line, or tunes one ear."""

import numpy as np
import pytest

from tests.app.helpers import (
    GO,
    answer,
    calibrate,
    confirm,
    finish,
    hearing,
    prefer_nearer,
    shortened,
    shortened_goal,
    with_level,
)
from tuner.app import review
from tuner.app.between import between_goal, comparison_setup
from tuner.app.history import SafeguardsReader, visit_now
from tuner.app.library.catalogue import bundled_goals
from tuner.app.planning import SessionPlan, visit_setup
from tuner.app.running.runner import Runner
from tuner.app.station.audio_output import AudioOutput
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.reports.charts.estimate import uncertainty_chart
from tuner.reports.charts.session import Charted
from tuner.storage.fittings import Fitting, Origin
from tuner.validation import revised

LOSS = hearing("N2")
OLD = LOSS.starting_fit()
HIGH = np.array([0, 0, 0, 0, 0, 1, 1, 1, 1])
NEW = OLD.changed({Ear.RIGHT: -8 * HIGH, Ear.LEFT: -4 * HIGH})


def wearing(fit, programme=None):
    return LOSS.fitted(Fitting(origin=Origin.SESSION, gains=fit.tables, programme=programme))


def short(name):
    return shortened_goal(bundled_goals()[name])


@pytest.fixture
def begin(store, player):
    calibrate(store)

    def begin(loss, *goals):
        setup = revised(visit_setup(loss, goals), seed=1)
        return with_level(Runner.start(store, store.add_patient("P-1", loss), setup, player))

    return begin


def change_db(fit, start, ear):
    return fit.tables[ear].array - start.tables[ear].array


def test_the_result_lies_on_each_ears_line_and_is_checked_within_ten_pairs(store, begin):
    assert between_goal(LOSS) is None
    runner = begin(wearing(NEW), shortened_goal(between_goal(wearing(NEW))))
    store.set_consent(store.patient("P-1"), True)
    prefer_nearer(runner, {"back": 50})
    session = runner.session
    assert (session.result.verdict, len(session.answered_trials) <= 10) == ("confirmed", True)
    share = session.estimate.setting["back"] / 100
    assert share == pytest.approx(0.5, abs=0.2)
    worn = review.apply(store, runner.view.stored.id).hearing.starting_fit()
    for ear in Ear:
        assert change_db(worn, NEW, ear) == pytest.approx(
            share * change_db(OLD, NEW, ear), abs=0.05
        )
    assert store.populations.topics() == []


@pytest.mark.parametrize(("liked", "verdict"), [(100, "confirmed"), (0, "keep-start")])
def test_either_of_two_fits_must_win_five_times(store, player, liked, verdict):
    calibrate(store)
    setup = shortened(comparison_setup(wearing(NEW), OLD, NEW))
    runner = with_level(Runner.start(store, store.add_patient("P-1", wearing(NEW)), setup, player))
    played = list(map(runner.session.delivery.fit, runner.session.pending.options))
    assert sorted(fit.apart_db(OLD) for fit in played) == pytest.approx([0, 8], abs=0.02)
    prefer_nearer(runner, {"second": liked})
    assert (runner.session.result.verdict, runner.session.check_score.pairs) == (verdict, 5)
    with pytest.raises(InputError, match="recommends no change"):
        review.apply(store, runner.view.stored.id)


def test_a_fit_that_the_record_now_makes_too_loud_is_not_compared():
    with pytest.raises(InputError, match="too loud for the patient’s record"):
        comparison_setup(LOSS, OLD, hearing("N5").starting_fit())


def test_a_programme_starts_from_its_own_fit_and_the_next_goal_does_not(store, begin):
    first = begin(wearing(NEW, "music"), short("balance"), short("music"), short("quiet"))
    prefer_nearer(first, {"balance": 8})
    music = first.next_goal()
    assert music.session.setup.compared.start.tables == NEW.tables
    prefer_nearer(with_level(music), {"volume": 0, "bass": 0, "treble": 0}, learned=10)
    finish(music)
    quiet = music.next_goal().session.setup.compared
    assert (quiet.start, quiet.worn) == (first.session.result.fit, OLD)
    everyday, own = visit_now(store, first.view.stored.id).programmes
    assert (everyday.name, own.same_as, own.tone) == ("Everyday", None, "neutral")


def test_one_ear_is_played_and_changed_and_the_next_goal_has_both(store, player, begin):
    first = begin(LOSS, short("sharp").for_ear(Ear.LEFT), short("quiet"))
    confirm(first, {"bass": 8, "treble": -8})
    assert first.session.result.verdict == "confirmed"
    assert np.concatenate(player.sounds).any(axis=0).tolist() == [True, False]
    start = first.next_goal().session.setup.compared.start
    assert (start.modes, start.tables[Ear.RIGHT]) == (OLD.modes, OLD.tables[Ear.RIGHT])
    assert start.tables[Ear.LEFT] == first.session.result.fit.tables[Ear.LEFT]
    (programme,) = visit_now(store, first.view.stored.id).programmes
    assert all(line.startswith("Left aid") for line in programme.what_to_change)


def test_a_worse_ear_does_not_lower_the_better_one(store, player):
    calibrate(store)
    patient, output = (
        store.add_patient("P-1", hearing("N1", "N6")),
        AudioOutput(player, store.folder),
    )
    goals = short("sharp"), short("sharp").for_ear(Ear.RIGHT)
    setups = (visit_setup(patient.hearing, [goal]) for goal in goals)
    both, right = (
        SessionPlan.of(
            store, patient, revised(each, precautions={"tone_alone": True}), output
        ).conditions
        for each in setups
    )
    assert both.headroom.lowered_db > right.headroom.lowered_db == 0


def test_too_loud_in_one_ear_leaves_the_other_ears_limit_alone(store, begin):
    runner = begin(LOSS, short("sharp").for_ear(Ear.LEFT))
    answer(runner, 0)
    runner.too_loud(GO)
    safeguards = SafeguardsReader(store).of_patient(store.patient("P-1"))
    assert safeguards.too_loud_db_spl().keys() == {Ear.LEFT}


def test_balance_has_no_one_ear():
    with pytest.raises(InputError, match="both ears together"):
        short("balance").for_ear(Ear.LEFT)


def test_fits_that_differ_in_a_feature_alone_can_be_compared_and_charted(store, player):
    calibrate(store)
    directional = revised(OLD, features={"microphone": "directional"})
    setup = shortened(comparison_setup(LOSS, OLD, directional))
    runner = with_level(Runner.start(store, store.add_patient("P-1", LOSS), setup, player))
    played = map(runner.session.delivery.fit, runner.session.pending.options)
    assert {fit.features.microphone for fit in played} == {"omni", "directional"}
    assert uncertainty_chart(Charted(runner.session, runner.view.favourites)).curves
