"""A change is fitted to a fitting program's handles, and stays in the range once it is typed."""

import numpy as np
import pytest
from scipy.interpolate import make_interp_spline

from tests.app.helpers import hearing
from tests.hearing.ranges import HZ, LEVELS, faults
from tests.hearing.test_fitting_range import DEVICE, range_of
from tuner.devices.delivery import Delivery
from tuner.errors import InputError
from tuner.hearing.audiology.layout import STEPS_DB, Layout, bundled_layouts
from tuner.hearing.safety.handles import fitted_handles
from tuner.validation import revised, validated

RECORDS = [
    hearing("N3", "S2", discomfort_db_hl=90),
    revised(hearing("N1", "N4"), chosen_couplings={}),
    revised(hearing("S1", "N2"), rule="nal-r", chosen_couplings={}),
]


def read_off(gain_db, levels, frequencies_hz, at_levels=LEVELS, at_hz=HZ):
    rows = np.array([np.interp(np.log(at_hz), np.log(frequencies_hz), row) for row in gain_db])
    if len(levels) == 1:
        return rows.repeat(len(at_levels), axis=0)
    return make_interp_spline(levels, rows, k=1)(at_levels)


def random_layout(rng):
    bands = rng.choice(125 * 2 ** (np.arange(26) / 4), rng.integers(2, 21), replace=False)
    levels = [(65,), (50, 80), (50, 65, 80), (40, 65, 90), (55, 65, 75), (45, 60, 85)]
    return Layout(
        name="Random",
        frequencies_hz=sorted(bands.round().astype(int).tolist()),
        levels_db_spl=levels[rng.integers(len(levels))],
        step_db=rng.choice(STEPS_DB),
    )


def typed_fits(record, count, seed=0):
    """Give changes that press on the edges of the range, each on a layout of its own."""
    rng, within, worn = np.random.default_rng(seed), range_of(record), record.starting_fit()
    delivery = Delivery(DEVICE, worn, fitting_range=within)
    for layout in [*bundled_layouts().values(), *(random_layout(rng) for _ in range(count))]:
        fit = delivery.fit(DEVICE.named(rng.choice([-12, -5, 0, 7, 12], 4)))
        yield fit, fitted_handles(layout, within, worn, fit)


def assert_inside(record, handles):
    worn, layout = record.starting_fit(), handles.layout
    levels, bands = layout.levels_db_spl, layout.frequencies_hz
    typed = worn.changed({e: read_off(db, levels, bands) for e, db in handles.changes_db.items()})
    assert typed.apart_db(handles.fit) < 0.011
    assert not faults(typed, worn, worn, record.audiogram)
    assert not range_of(record).passed(typed)
    for ear, change_db in handles.changes_db.items():
        assert not (change_db % layout.step_db).any()
        if ear not in worn.couplings:
            span = layout.span_db_spl
            at_bands_db = read_off(change_db, levels, bands, span, bands)
            gain_db = read_off(worn.tables[ear].array, LEVELS, HZ, span, bands) + at_bands_db
            ratios = np.ptp(span) / (np.ptp(span) + gain_db[1] - gain_db[0])
            assert handles.ratios[ear] == pytest.approx(ratios)
            assert 0.99 < ratios.min() <= ratios.max() < 4.05
            assert read_off(change_db, levels, bands, LEVELS, bands).max() < 12.05


@pytest.mark.parametrize("record", RECORDS)
def test_typed_handles_are_inside_the_range(record):
    for _, handles in typed_fits(record, 5):
        assert_inside(record, handles)


def test_the_handles_are_the_least_squares_of_their_own_interpolation():
    layout = bundled_layouts()["4 bands, 2 levels"]
    change_db = np.outer([1, 0.8, 0.3], [4, 2, 0, 0, -1, -5, -8, -8, -3])
    fine = np.arange(50, 81), np.geomspace(250, 8000, 300)
    points = layout.levels_db_spl, layout.frequencies_hz
    columns = [read_off(unit.reshape(2, 4), *points, *fine).ravel() for unit in np.eye(8)]
    best_db, *_ = np.linalg.lstsq(
        np.transpose(columns), read_off(change_db, LEVELS, HZ, *fine).ravel()
    )
    assert layout.least_squares_db(change_db).ravel() == pytest.approx(best_db, abs=0.2)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": " "}, "a name"),
        ({"frequencies_hz": []}, "band frequencies"),
        ({"frequencies_hz": [1, 2, 4]}, "from 100"),
        ({"frequencies_hz": [500, 500, 1000]}, "rising"),
        ({"levels_db_spl": [50, 55]}, "10 dB apart"),
        ({"levels_db_spl": [40, 55, 70, 85]}, "1 to 3"),
        ({"step_db": 0}, "step"),
    ],
)
def test_a_layout_that_cannot_be_is_refused_with_its_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        validated(Layout, **{"name": "Mine", "frequencies_hz": [500, 2000]} | fields)
