"""The instructions, when they are typed in, give the recommended fit."""

import itertools

import numpy as np
import pytest

from tests.app.helpers import hearing
from tests.reports.typing_in import typed_in
from tuner.app.library.wording import load_wording
from tuner.app.planning import aid_setup
from tuner.devices.delivery import Delivery
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.safety.fitting_range import nearest_whole_db
from tuner.reports.aid.what_to_change import instructions
from tuner.reports.printed.plain_words import plain_changes
from tuner.storage.patient import Hearing

SLOPE_DB = np.tile([-6.0, -6, -3, -3, -3, 0, -8, -8, -8], (3, 1))


def test_a_change_that_ears_and_levels_share_is_one_line():
    assert instructions(dict.fromkeys(Ear, SLOPE_DB)) == [
        "Both aids, all levels: 250–500 Hz down 6; 1–2 kHz down 3; 4–8 kHz down 8."
    ]
    assert instructions(dict.fromkeys(Ear, 0 * SLOPE_DB)) == []


def test_only_what_differs_gets_a_line_of_its_own():
    left_db = SLOPE_DB.copy()
    left_db[1:, 0] = -2
    assert instructions({Ear.RIGHT: SLOPE_DB, Ear.LEFT: left_db}) == [
        "Both aids, all levels: 500 Hz down 6; 1–2 kHz down 3; 4–8 kHz down 8.",
        "Right aid, all levels: 250 Hz down 6.",
        "Left aid, soft (50): 250 Hz down 6.",
        "Left aid, medium (65) and loud (80): 250 Hz down 2.",
    ]


def test_ears_that_differ_in_one_gain_share_the_rest():
    left_db = np.zeros((3, 9))
    left_db[1:, :2] = 3
    right_db = left_db.copy()
    right_db[0, 0] = 2
    assert instructions({Ear.RIGHT: right_db, Ear.LEFT: left_db}) == [
        "Both aids, medium (65) and loud (80): 250–500 Hz up 3.",
        "Right aid, soft (50): 250 Hz up 2.",
    ]


def test_any_table_of_changes_can_be_typed_back():
    rng = np.random.default_rng(0)
    for ears, share in itertools.product([list(Ear), [Ear.LEFT]], np.linspace(0, 1, 100)):
        common_db = rng.integers(-2, 3, 9).astype(float)
        changes_db = {
            ear: common_db + rng.integers(-2, 3, (3, 9)) * (rng.random((3, 9)) < share**3)
            for ear in ears
        }
        for ear, typed_db in typed_in(instructions(changes_db)).items():
            assert (typed_db == changes_db.get(ear, 0)).all()


@pytest.mark.parametrize("losses", [("N3", "N3"), ("N5", "S2")])
def test_every_setting_is_typed_to_within_half_a_decibel(losses):
    compared = aid_setup(Hearing(audiogram=hearing(*losses).audiogram)).compared
    for values in itertools.product(range(-12, 13, 4), range(-11, 13, 5), range(-12, 13, 3)):
        fit = Delivery(compared.device, compared.start).fit(
            dict(zip(compared.device.names, values, strict=True))
        )
        typed_db = typed_in(instructions(nearest_whole_db(compared.start, fit)))
        for ear, start in compared.start.tables.items():
            assert np.abs(start.array + typed_db[ear] - fit.tables[ear].array).max() <= 0.505


@pytest.mark.parametrize(
    ("change_db", "said"),
    [
        (np.full((3, 9), 4), ["Everything will be louder."]),
        (np.tile([0] * 5 + [-5] * 4, (3, 1)), ["High sounds, like “s” or dishes, will be softer."]),
        (np.tile([5] * 2 + [0] * 7, (3, 1)), ["Low sounds, like a hum, will be louder."]),
        (np.outer([0, 0, -1], [0] * 3 + [4] * 6), ["Loud sounds will be softer."]),
        (np.tile([[0], [-2], [-4]], 9), ["Loud sounds will be softer."]),
        (np.tile([[5], [1], [0]], 9), ["Soft sounds will be louder."]),
        (
            np.tile([[7], [4], [2]], 9),
            ["Everything will be louder.", "Soft and loud sounds will be closer in loudness."],
        ),
        (np.full((3, 9), -1), ["There will be a small adjustment."]),
    ],
)
def test_the_patient_is_told_which_aid_changes_and_how(change_db, said):
    words, bullets = load_wording(), [f"• {each}" for each in said]
    both = plain_changes(dict.fromkeys(Ear, change_db), words)
    assert both == ["In both hearing aids:", *bullets]
    one = plain_changes({Ear.RIGHT: 0 * change_db, Ear.LEFT: change_db}, words)
    assert one == ["In your left hearing aid:", *bullets]


def test_what_is_true_of_both_aids_is_said_once():
    words, treble_db = load_wording(""), np.tile([0.0] * 5 + [-6.0] * 4, (3, 1))
    bass_db = np.tile([5.0] * 2 + [0.0] * 7, (3, 1))
    assert plain_changes({Ear.RIGHT: treble_db, Ear.LEFT: treble_db + bass_db}, words) == [
        words.home_both,
        f"• {words.home_high_softer}",
        words.home_left,
        f"• {words.home_low_louder}",
    ]
