"""Of several presses of "Too loud", the strictest holds in each ear, whatever their order."""

from datetime import UTC, datetime
from itertools import permutations

import pytest

from tests.app.helpers import hearing
from tuner.app.safeguards import Safeguards
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limit
from tuner.hearing.safety.headroom import Bound
from tuner.learning.estimate import Estimate
from tuner.session import events as ev
from tuner.session.limits.binding import Press, UncalibratedPress
from tuner.session.limits.in_force import SessionLimits

LEVELS = [dict(zip(Ear, each, strict=True)) for each in ((80, 92), (86, 86), (91, 83))]
STRICTEST = dict(zip(Ear, (80, 83), strict=True))
NOW = datetime.now(UTC)
pytestmark = pytest.mark.parametrize("levels", list(permutations(LEVELS)))


def test_in_later_sessions_and_in_advice(levels):
    facts = {"name": "", "session": "earlier", "at": NOW, "refusals": (), "calibration": None}
    record = hearing("N2")
    safeguards = Safeguards(record, tuple(Press(limits_db_spl=each, **facts) for each in levels))
    assert safeguards.too_loud_db_spl() == STRICTEST
    within = safeguards.fitting_range(record.starting_fit())
    assert {ear: within.limit_db_spl(ear) for ear in Ear} == STRICTEST


def test_on_an_uncalibrated_output(levels):
    presses = [UncalibratedPress(at=NOW, output_name="a", limits_dbfs=each) for each in levels]
    assert Safeguards(hearing("N2"), uncalibrated_presses=presses).too_loud_dbfs("a") == STRICTEST


def test_within_a_session(levels):
    ceiling = dict.fromkeys(Ear, Limit.at(100))
    history = SessionLimits(ceiling, dict.fromkeys(Ear, Bound.CEILING), 100)
    for each in levels:
        limits = {ear: Limit.at(level) for ear, level in each.items()}
        history = history.after_press(ev.TooLoud(limits=limits, estimate=Estimate(setting={})))
    assert {ear: limit.loudest_db_spl for ear, limit in history.in_force.items()} == STRICTEST
