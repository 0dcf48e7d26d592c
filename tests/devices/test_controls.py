"""A control may start anywhere, lie on a log scale, or be a choice."""

import json

import numpy as np
import pytest

import tuner

CONTROLS = [
    {"name": "strength", "unit": "dB", "minimum": 2, "maximum": 20, "step": 1, "start": 5},
    {"name": "release", "unit": "ms", "minimum": 10, "maximum": 640, "scale": "log", "start": 80},
    {"name": "rule", "choices": ["wiener", "subtraction", "mask"], "start": "subtraction"},
]


def device(*controls, **keys):
    return tuner.load_device(
        {"format": 3, "name": "own", "title": "Own", "controls": controls} | keys
    )


DEVICE = device(*CONTROLS)


def test_the_start_is_the_origin_and_every_value_comes_back_from_its_vector():
    assert DEVICE.start == {"strength": 5, "release": 80, "rule": "subtraction"}
    assert DEVICE.vector({"strength": 7, "release": 20, "rule": "mask"}).tolist() == [2, -2, 0, 1]
    for control in DEVICE.controls:
        for value in control.values:
            setting = DEVICE.start | {control.name: value}
            assert DEVICE.setting(DEVICE.vector(setting)) == setting
    release = DEVICE.controls[1].values
    assert (release[0], release[-1], len(release)) == (10, 640, 25)
    assert type(DEVICE).model_validate_json(DEVICE.model_dump_json()) == DEVICE


@pytest.mark.parametrize("rule", ["wiener", "mask", "subtraction"])
def test_the_learner_finds_an_ideal_in_physical_units_and_a_population_learns_it(rule):
    def miss(o):
        return np.hypot((o["strength"] - 14) / 3, np.log2(o["release"] / 250)) + 2 * (
            o["rule"] != rule
        )

    learner = tuner.Learner(DEVICE)
    for _ in range(25):
        trial = learner.ask()
        learner.tell(trial, int(np.argmin(list(map(miss, trial.options)))))
    population = tuner.fit_population(DEVICE, json.loads(json.dumps([learner.answers] * 6)))
    for estimate in (learner.estimate(), tuner.Learner(DEVICE, population).estimate()):
        assert estimate.setting["rule"] == rule in estimate.interval["rule"]
        assert estimate.interval["release"][0] <= 250 <= estimate.interval["release"][1]
        assert miss(estimate.setting) < 1.5


@pytest.mark.parametrize(
    ("place", "change", "message"),
    [
        (0, {"start": 30}, "start: must lie from the minimum 2"),
        (0, {"start": "off"}, "start: must lie"),
        (0, {"maximum": "many"}, "controls.0.maximum"),
        (1, {"minimum": 0}, "log scale needs it"),
        (1, {"shape": {"frequencies_hz": [1000], "gain_db": [1]}}, "shape: needs a number"),
        (2, {"start": "other"}, "must be one of the choices"),
        (2, {"choices": ["subtraction", "Subtraction"]}, "all different"),
        (2, {"choices": ["subtraction", "--out=x"]}, "controls.0.choices.1"),
    ],
)
def test_a_faulty_control_is_named(place, change, message):
    with pytest.raises(ValueError, match=message):
        device(CONTROLS[place] | change)


def test_a_value_is_checked_and_written_in_its_own_terms():
    strength, release, rule = DEVICE.controls
    assert (rule.value(" Wiener"), release.value("20")) == ("wiener", 20)
    assert (strength.text(7), tuner.load_device("hearing-aid").controls[0].text(-2)) == (
        "7 dB",
        "−2 dB",
    )
    for control, value in ((rule, "best"), (release, "0"), (strength, "nan")):
        with pytest.raises(ValueError, match=f"{control.name} must be"):
            control.value(value)
