import numpy as np
import pytest

from tuner.bundled import resource
from tuner.devices.device import Device, load_device
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import EarMode, Fit
from tuner.hearing.audiology.gain_table import GainTable

DEVICE = load_device("hearing-aid")
TEXT = resource("devices", "hearing-aid.toml").read_text(encoding="utf-8")


@pytest.fixture
def edited(tmp_path):
    def load(old, new):
        assert old in TEXT
        path = tmp_path / "mine.toml"
        path.write_text(TEXT.replace(old, new, 1), encoding="utf-8")
        return load_device(path)

    return load


def test_a_table_is_the_start_plus_each_controls_shape():
    flat = {Ear.LEFT: GainTable.of(np.full((3, 9), 10.0))}
    start = Fit(source="Flat", modes=dict.fromkeys(Ear, EarMode.AIDED), tables=flat)
    setting = {"volume": -2, "bass": 4, "treble": 6}
    table = DEVICE.applied(start, {Ear.LEFT: setting}).tables[Ear.LEFT]
    at_3_khz = 8 + 6 * np.log2(3000 / 2000)
    for row in table.array:
        assert row == pytest.approx([12, 12, 8, 8, 8, at_3_khz, 14, 14, 14], abs=0.005)
    assert DEVICE.applied(start, {Ear.LEFT: DEVICE.start}) == start


def test_a_shape_can_depend_on_the_input_level(edited):
    device = edited("gain_db = [1] }", "gain_db = [[1], [0], [-1]] }")
    change_db = device.change_db(np.tile([2.0, 0, 0], (4, 5, 1)), Ear.RIGHT)
    assert change_db.shape == (4, 5, 3, 9)
    assert (change_db == [[2], [0], [-2]]).all()


def test_settings_snap_to_the_grid_and_range(edited):
    assert str(DEVICE.setting([-0.2, 3.6, 40])) == "{'volume': 0.0, 'bass': 4.0, 'treble': 12.0}"
    assert edited("step = 1", "step = 0.1").setting([0.31, 0, 0])["volume"] == 0.3


def test_distance_is_over_the_percepts():
    distances = DEVICE.distance_jnd([[0, 3.7, 0], [1, -1, -1], [0, 3.7, 6.8]], [0, 0, 0])
    assert distances == pytest.approx([1, 1 / 3.8, np.sqrt(2)])


def test_without_percepts_each_control_is_its_own(edited):
    device = edited(TEXT[TEXT.index("[[percepts]]") :], "")
    assert device.distance_jnd([6, 0, 4 * 6.8], [0, 0, 0]) == pytest.approx(5)


def test_a_device_survives_json():
    assert Device.model_validate_json(DEVICE.model_dump_json()) == DEVICE


def test_a_setting_must_name_the_devices_controls():
    with pytest.raises(InputError, match="needs volume, bass, treble, but this one has volume"):
        DEVICE.vector({"volume": 1})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 4", "format: "),
        (
            "jnd = 2.0",
            "jnd = 2.0\nears = { right = 1, left = 0 }",
            "controls.0.ears: needs format = 2",
        ),
        ("format = 1", "format = ", "not a TOML file.*line 2"),
        ("step = 1", "step = 0", "controls.0.step: "),
        ("step = 1", "step = 1e-320", "controls.0.step: must be from 1e-06 to 1e.06"),
        pytest.param("step = 1", "step = " + "9" * 5000, "not a TOML file", id="5000 digits"),
        ("jnd = 2.0", "jnd = 1e-320", "controls.0.jnd: must be from"),
        ("minimum = -12", "minimum = -1e308", "controls.0.minimum: must be from"),
        ("[1, 0]", "[1e308, 0]", "controls.1.shape.gain_db.0.0: must be from"),
        ("bass = 1", "bass = 1e308", "percepts.0.weights.bass: must be from"),
        ("step = 1", "step = 5", "controls.0: minimum -12 is not a multiple of step 5"),
        ("minimum = -12", "minimum = 3", "controls.0: start: must lie from the minimum 3"),
        ("jnd = 2.0", "jnd = nan", "controls.0.jnd: "),
        ("jnd = 2.0", "jnd = 2.0\ncolour = 1", "controls.0.colour: "),
        ('name = "bass"', 'name = "volume"', "controls.1.name: 'volume' is used twice"),
        ("[500, 1000]", "[1000, 500]", "controls.1.shape: frequencies_hz must rise"),
        ("[1, 0]", "[1]", "controls.1.shape: gain_db needs a value for each"),
        ("[1, 0]", "[[1, 0], [1, 0]]", "controls.1.shape: gain_db needs one row"),
        ("bass = 1", "base = 1", "percepts.0.weights: there is no control 'base'"),
        ("bass = 1", "bass = 0", "percepts: none of them depends on the control 'bass'"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_key(edited, old, new, message):
    with pytest.raises(InputError, match=f"mine.toml: {message}"):
        edited(old, new)


def test_an_unknown_name_lists_the_bundled_devices():
    with pytest.raises(InputError, match=r"hearing-aids: .* one of: .*hearing-aid"):
        load_device("hearing-aids")
