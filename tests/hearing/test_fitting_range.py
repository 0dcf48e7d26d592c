"""The fitting range judges a fit, and holds a change at its edge."""

import numpy as np
import pytest

from tests.app.helpers import hearing
from tests.hearing.ranges import LEVELS, analysed, faults, loudest_db_spl, sii, with_gains
from tuner.devices.delivery import Delivery
from tuner.devices.device import load_device
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import GainTable
from tuner.hearing.safety.ear_range import Edge
from tuner.hearing.safety.fitting_range import FittingRange, Refusal
from tuner.hearing.safety.speech_output import ERROR_DB, loudest_speech_db_spl
from tuner.validation import revised

DEVICE = load_device("hearing-aid-compression")
SOFT, MEDIUM, LOUD = np.eye(3)[:, :, None]
TREBLE = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1])


def range_of(record, **facts):
    worn = record.starting_fit().tables
    return FittingRange(
        audiogram=record.audiogram, reference=record.reference(), worn=worn, **facts
    )


def changed(within, change_db):
    start = within.reference
    return with_gains(start, start.tables[Ear.RIGHT].array + change_db)


def held_db(within, change_db):
    start_db = within.reference.tables[Ear.RIGHT].array
    return within.of_ear(Ear.RIGHT).held((start_db + change_db)[None], start_db)[0] - start_db


def test_output_is_reckoned_as_the_aid_renders_it():
    starts_db = [
        hearing(loss).starting_fit().tables[Ear.RIGHT].array for loss in ("N2", "N5", "S2")
    ]
    gains_db = starts_db + DEVICE.change_db(np.random.default_rng(0).uniform(-7, 7, (3, 4)), "left")
    bass_through_open_dome_db = np.tile([3, 9.5, 0, -2, -2, 2, 7, 5, 5], (3, 1))
    gains_db = np.array([*gains_db, bass_through_open_dome_db])
    tables = list(map(GainTable.of, gains_db))
    rendered = [
        [loudest_db_spl(speech, each) for each in tables] for speech in map(analysed, LEVELS)
    ]
    np.testing.assert_allclose(loudest_speech_db_spl(gains_db).T, rendered, atol=ERROR_DB)


@pytest.mark.parametrize(
    ("record", "inside_db", "outside_db", "edge"),
    [
        (hearing("N3"), 4, 7, Edge.OUTPUT),
        (hearing("N3", discomfort_db_hl=90), 0, 0.5, Edge.OUTPUT),
        (hearing("N1"), 12 * TREBLE, 12.2 * TREBLE, Edge.RISE),
        (hearing("N3"), -3.75 * LOUD * TREBLE, -4 * LOUD * TREBLE, Edge.COMPRESSION),
        (hearing("N3"), -7.5 * SOFT * TREBLE, -8 * SOFT * TREBLE, Edge.COMPRESSION),
        (hearing("N4"), -3, -5, Edge.AUDIBILITY),
    ],
)
def test_each_bound(record, inside_db, outside_db, edge):
    within = range_of(record)
    assert within.passed(changed(within, inside_db)) == []
    assert within.passed(changed(within, outside_db)) == [edge]


def test_a_coupling_bounds_the_gain():
    within = range_of(revised(hearing("N2"), chosen_couplings=dict.fromkeys(Ear, "open")))
    assert within.passed(changed(within, 2 * SOFT * np.eye(9)[0])) == []
    assert within.passed(changed(within, 4 * SOFT * np.eye(9)[0])) == [Edge.COUPLING]


def test_compression_may_stay_as_far_out_as_the_reference():
    steep = GainTable.of(np.array([[33], [20], [22]]) * np.ones(9))
    within = range_of(hearing("N3").measured(dict.fromkeys(Ear, steep)))
    assert within.passed(within.reference) == []
    assert within.passed(changed(within, SOFT)) == [Edge.COMPRESSION]


def test_the_audiologist_may_allow_more_or_less_loss_of_audibility():
    record = hearing("N3")
    for allowed in (0.05, 0.2):
        within = range_of(record, most_sii_loss=allowed)
        start_db = within.reference.tables[Ear.RIGHT].array
        before, after = (
            sii(db, record.audiogram, Ear.RIGHT)
            for db in (start_db, start_db + held_db(within, -12))
        )
        assert allowed - 0.005 < before - after <= allowed


def test_the_loud_row_stops_while_the_soft_one_goes_on():
    change_db = held_db(range_of(hearing("N3", discomfort_db_hl=90)), 5)
    np.testing.assert_allclose(change_db.T[1:], [[5, 2.5, -1.25]] * 8, atol=0.3)


def test_a_cut_to_loud_sounds_takes_the_medium_row_with_it():
    change_db = held_db(range_of(hearing("N3")), -7 * LOUD * TREBLE)
    np.testing.assert_allclose(change_db, np.outer([0, -3.25, -7], TREBLE), atol=0.01)


def test_too_loud_rules_out_whatever_is_as_loud_where_the_sound_was_raised():
    plain = range_of(hearing("N2"))
    sharp = changed(plain, 10 * TREBLE)
    refusal = Refusal(tables=sharp.tables, start=plain.worn, input_db_spl=65)
    within = revised(plain, refusals=[refusal])
    thin = 10 * TREBLE - 4 * (np.arange(9) < 2)
    assert plain.passed(changed(plain, thin)) == []
    assert within.passed(changed(plain, thin)) == [Edge.OUTPUT]
    np.testing.assert_allclose(held_db(within, 10 * TREBLE)[1:], [7 * TREBLE] * 2, atol=0.01)
    assert within.passed(changed(plain, 3 - 3 * TREBLE)) == []


def test_too_loud_rules_out_a_sound_that_was_raised_nowhere():
    plain = range_of(hearing("N2"))
    dull = changed(plain, -5 * TREBLE)
    within = revised(
        plain, refusals=[Refusal(tables=dull.tables, start=plain.worn, input_db_spl=65)]
    )
    assert within.passed(dull) == [Edge.OUTPUT]
    assert within.passed(plain.reference) == []


@pytest.mark.parametrize(
    "record",
    [
        hearing("N3", "S2", discomfort_db_hl=90),
        revised(hearing("N1", "N4"), chosen_couplings={}),
        revised(hearing("S1", "N2"), rule="nal-r", chosen_couplings={}),
    ],
)
def test_every_delivered_fit_and_its_whole_decibels_are_inside(record):
    within, start = range_of(record), record.starting_fit()
    delivery = Delivery(DEVICE, start, fitting_range=within)
    assert delivery.fit(DEVICE.start) == start
    for vector in np.random.default_rng(0).choice([-12, -5, 0, 7, 12], (6, 4)):
        fit = delivery.fit(DEVICE.named(vector))
        assert within.passed(fit) == []
        assert not faults(fit, start, start, record.audiogram)
        whole_db = within.whole_changes_db(start, fit)
        for ear, table in fit.tables.items():
            assert np.abs(start.tables[ear].array + whole_db[ear] - table.array).max() < 2
        assert within.passed(start.changed(whole_db)) == []


def test_a_fit_outside_is_brought_to_the_edge():
    within = range_of(hearing("N1"))
    outside = changed(within, 19 * TREBLE)
    assert within.brought_in(outside) == changed(within, 12 * TREBLE)
    assert within.brought_in(within.reference) == within.reference
