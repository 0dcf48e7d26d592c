"""Two of a patient's fits make a line, which can be searched, or whose ends can be compared."""

import numpy as np

from tuner.app import planning
from tuner.app.library.catalogue import bundled_goals
from tuner.app.safeguards import Safeguards
from tuner.arrays import Floats
from tuner.devices.control import Control, Shape
from tuner.devices.device import Device
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.hearing.safety.ear_range import Edge
from tuner.learning.estimate import Estimate
from tuner.session.material import SWING_DB, Material
from tuner.session.setup import AidSetup, Setup
from tuner.session.visits.goal import Goal, GoalKind
from tuner.storage.patient import Hearing
from tuner.validation import revised, validated

BETWEEN = "between"
_TITLE = "Between the old fit and the new"
_WHOLE_WAY = 100
_LEAST_APART_DB = 2
_JND_DB = 3
"""A change of tone whose RMS over frequency is this large is just heard."""
_WIDEST_JND = 45
"""However short the line is, its middle must be worth playing against either end."""
_LEARNING_PAIRS = 4


def between_goal(hearing: Hearing, programme: str | None = None) -> Goal | None:
    """Give the goal that searches back from a programme's fit to the one before, if they differ."""
    new = hearing.starting_fit(programme)
    earlier = (fit for _, fit in reversed(hearing.fits(programme)))
    old = next((each for each in earlier if _apart_db(new, each).max() >= _LEAST_APART_DB), None)
    if old is None:
        return None
    like = bundled_goals().get(programme or "", bundled_goals()["quiet"])
    changes_db = _changes_db(new, old)
    return Goal(
        name=programme or BETWEEN,
        title=_TITLE,
        kind=GoalKind.PROGRAMME if programme else GoalKind.COMPLAINT,
        device=_device(_TITLE, [_line("back", "Back to the old fit", new, old)]),
        material=_showing(like.material, new, old),
        question=like.question,
        own_level=bool(np.ptp(list(changes_db.values())) < _LEAST_APART_DB),
        most_pairs=_LEARNING_PAIRS,
    )


def comparison_setup(hearing: Hearing, first: Fit, second: Fit) -> Setup:
    """Set up a blind check of the second fit against the first. Either of them may pass it."""
    worn = hearing.starting_fit()
    if not first.tables.keys() == second.tables.keys() == worn.tables.keys():
        raise InputError("These fits aid different ears, so they cannot be compared")
    within = Safeguards(hearing).fitting_range(worn)
    if {Edge.RISE, Edge.OUTPUT} & {*within.passed(first), *within.passed(second)}:
        raise InputError("One of these fits is too loud for the patient’s record as it is now")
    features = second.features.unlike(first.features)
    known = (each for goal in bundled_goals().values() for each in goal.device.controls)
    controls = list({each.name: each for each in known if each.name in features}.values())
    setting = dict(features)
    if _apart_db(first, second).max() >= 1:
        controls.append(_line("second", "Second fit", first, second))
        setting["second"] = _WHOLE_WAY
    if not controls:
        raise InputError("These two fits are the same")
    scene = "noise" if features.keys() - {"speed"} else "pumping" if features else "quiet"
    like = bundled_goals()[scene]
    device = _device("Two fits, compared blind", controls)
    setup = planning.aid_setup(hearing, device)
    compared = AidSetup.of(setup).starting_from(first, worn).on(device)
    return revised(
        setup,
        compared=revised(compared, findings_only=True),
        material=revised(_showing(like.material, first, second), label="Two fits"),
        question=like.question,
        to_check=Estimate(
            setting=setting,
            interval={n: (v,) if isinstance(v, str) else (v, v) for n, v in setting.items()},
            leads={name: 1 for name, value in setting.items() if isinstance(value, str)},
        ),
    )


def _changes_db(start: Fit, end: Fit) -> dict[Ear, Floats]:
    """An ear that either fit leaves unaided does not change."""
    none_db = np.zeros((len(INPUT_LEVELS_DB_SPL), len(FREQUENCIES_HZ)))
    both = start.tables.keys() & end.tables.keys()
    return {
        ear: end.tables[ear].array - start.tables[ear].array if ear in both else none_db
        for ear in Ear
    }


def _apart_db(start: Fit, end: Fit) -> Floats:
    return np.abs(list(_changes_db(start, end).values()))


def _line(name: str, label: str, start: Fit, end: Fit) -> Control:
    """Give a control that goes from one fit at 0% to the other at 100%."""
    shapes = {
        ear: Shape(frequencies_hz=FREQUENCIES_HZ, gain_db=(change_db / _WHOLE_WAY).tolist())
        for ear, change_db in _changes_db(start, end).items()
    }
    rms_db = np.sqrt(np.mean(_apart_db(start, end) ** 2, axis=-1)).max()
    return validated(
        Control,
        name=name,
        label=label,
        unit="%",
        minimum=0,
        maximum=_WHOLE_WAY,
        step=10,
        jnd=min(_WHOLE_WAY * _JND_DB / rms_db, _WIDEST_JND),
        ideal_mean=_WHOLE_WAY / 2,
        ideal_sd=_WHOLE_WAY / 3,
        shape=shapes[Ear.RIGHT],
        left_shape=shapes[Ear.LEFT],
    )


def _device(title: str, controls: list[Control]) -> Device:
    return Device(format=3, name=BETWEEN, title=title, controls=controls)


def _showing(material: Material, start: Fit, end: Fit) -> Material:
    """Let the sound swing from soft to loud, if the fits differ by more at some levels."""
    by_level_db = np.ptp(list(_changes_db(start, end).values()), axis=1).max()
    return revised(material, swing_db=SWING_DB) if by_level_db > _JND_DB else material
