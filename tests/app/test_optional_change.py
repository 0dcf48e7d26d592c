"""A change too small to be checked unasked is shown as optional, and can be checked afterwards."""

import pytest

from tests.app.helpers import GO, calibrate, hearing, prefer_nearer, shortened_goal, with_level
from tuner.app import review
from tuner.app.history import visit_now
from tuner.app.library.catalogue import bundled_goals
from tuner.app.planning import visit_setup
from tuner.app.running.runner import Runner
from tuner.errors import InputError
from tuner.session.trial import Role
from tuner.session.visits.next_goal import check_setup
from tuner.validation import revised

LOSS = hearing("N2")


@pytest.fixture
def sit(store, player):
    calibrate(store)

    def sit(goal, **ideal):
        setup = revised(visit_setup(LOSS, [shortened_goal(bundled_goals()[goal])]), seed=1)
        runner = Runner.start(store, store.add_patient("P-1", LOSS), setup, player)
        store.set_consent(store.patient("P-1"), True)
        with_level(runner).ask_for_more(GO)
        prefer_nearer(runner, dict.fromkeys(setup.compared.device.names, 0) | ideal)
        return runner.view.stored

    return sit


def checked(store, player, first, ideal):
    setup = check_setup(first.session, [first.session], first.id)
    runner = with_level(Runner.start(store, store.patient("P-1"), setup, player))
    prefer_nearer(runner, ideal)
    return runner.view.stored


# Each wish is well under a JND, so that no processor's rounding makes the estimate distinct.
@pytest.mark.parametrize(
    ("goal", "ideal"), [("balance", {"balance": 3}), ("quiet", {"treble": -4})]
)
def test_it_is_optional_until_a_check_confirms_it(store, player, sit, goal, ideal):
    first = sit(goal, **ideal)
    (programme,) = visit_now(store, first.id).programmes
    heading, *lines = programme.what_to_change
    assert heading == "Optional, and not checked blind:"
    assert lines
    assert not any("Optional" in each for each in lines)
    assert programme.tone == "neutral"
    with pytest.raises(InputError, match="recommends no change"):
        review.apply(store, first.id)

    second = checked(store, player, first, first.session.estimate.setting)
    assert [each.trial.role for each in second.session.answered_trials] == [Role.CHECK] * 5
    (programme,) = visit_now(store, first.id).programmes
    assert (programme.tone, second.visit) == ("change", first.id)
    assert "Optional" not in " ".join(programme.what_to_change)
    assert (
        review.apply(store, second.id).hearing.fittings[-1].gains == first.session.result.fit.tables
    )
    (taught,) = store.populations.training_sessions(first.session.setup.topic)
    assert taught.session == first.id


def test_a_check_that_goes_against_it_leaves_no_change(store, player, sit):
    checked(store, player, first := sit("balance", balance=3), {"balance": 0})
    (programme,) = visit_now(store, first.id).programmes
    assert programme.what_to_change == ["No change to make."]


def test_a_patient_who_likes_the_start_is_offered_nothing(store, sit):
    (programme,) = visit_now(store, sit("balance").id).programmes
    assert programme.what_to_change == ["No change to make."]
