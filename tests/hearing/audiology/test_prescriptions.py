import numpy as np
import pytest

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Threshold
from tuner.hearing.audiology.fit import EarMode, Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ
from tuner.hearing.audiology.prescriptions import Prescription
from tuner.hearing.audiology.standard_audiograms import standard_audiogram

TESTED_HZ = (250, 500, 1000, 2000, 4000, 6000)
MILD, MODERATE = (20, 20, 25, 35, 45, 50), (35, 35, 40, 50, 60, 65)
SEVERE, PROFOUND = (65, 70, 75, 80, 80, 80), (85, 90, 95, 100, 105, 110)


def right_ear(levels_db_hl, no_response=False):
    points = zip(TESTED_HZ, levels_db_hl, strict=True)
    return Audiogram(
        thresholds=[
            Threshold.checked(Ear.RIGHT, hz, level, no_response)
            for hz, level in points
            if level is not None
        ]
    )


def gains_db(audiogram, rule="nal-rp"):
    """Return the rows for 50, 65 and 80 dB SPL, at the tested frequencies."""
    table = Prescription.named(rule).table(audiogram, Ear.RIGHT)
    return table.array[:, [FREQUENCIES_HZ.index(hz) for hz in TESTED_HZ]]


@pytest.mark.parametrize(
    ("rule", "loss", "expected_db"),
    [
        # These values are pyclarity's, except the profound loss's, which come from the formula.
        ("nal-rp", MILD, (0, 2.20, 12.75, 13.85, 15.95, 17.50)),
        ("nal-rp", MODERATE, (0.10, 9.10, 19.65, 20.75, 22.85, 24.40)),
        ("nal-rp", SEVERE, (17.37, 27.92, 38.47, 38.02, 37.02, 37.02)),
        ("nal-rp", PROFOUND, (36.60, 45.15, 51.70, 48.25, 48.80, 50.35)),
        ("camfit-linear", MILD, (0, 1.6, 12.0, 17.8, 21.6, 25.0)),
        ("camfit-linear", MODERATE, (6.8, 8.8, 19.2, 25.0, 28.8, 32.2)),
        ("camfit-linear", SEVERE, (21.2, 25.6, 36.0, 39.4, 38.4, 39.4)),
        ("nal-r", SEVERE, (14.40, 24.95, 35.50, 35.05, 34.05, 34.05)),
    ],
)
def test_gain_for_65_db_matches_the_reference(rule, loss, expected_db):
    assert gains_db(right_ear(loss), rule)[1] == pytest.approx(expected_db, abs=0.05)


def test_fig6_prescribes_its_own_compression():
    soft, medium, loud = gains_db(right_ear((10, 20, 40, 60, 80, 100)), "fig6")
    assert medium == pytest.approx([0, 0, 12, 24, 41, 57])
    assert soft == pytest.approx([0, 0, 16.8, 33.6, 46.4, 58.8])
    assert loud == pytest.approx([0, 0, 6, 15.31, 29.25, 43.93], abs=0.01)


def test_the_floor_comes_after_the_compression():
    soft, _, loud = gains_db(right_ear(MILD))
    # Before the floor, the gain for 65 dB is −6.8 dB at 250 Hz.
    assert soft[:3] == pytest.approx([0.7, 9.7, 20.25])
    assert loud[:3] == pytest.approx([0, 0, 5.25])


def test_a_linear_rule_gives_every_level_the_same_gain():
    assert not np.ptp(gains_db(right_ear(MODERATE), "nal-r"), axis=0).any()


def test_blanks_are_interpolated_in_octaves_and_held_past_the_ends():
    sparse = right_ear((None, 20, None, 40, 60, None))
    assert gains_db(sparse) == pytest.approx(gains_db(right_ear((20, 20, 30, 40, 60, 60))))
    filled = "taken as flat below 500 Hz and above 4000 Hz, and interpolated at 1000 Hz."
    assert sparse.assumptions() == [f"Right ear: {filled}"]
    for point in sparse.thresholds:
        sparse = sparse.including(point.model_copy(update={"ear": Ear.LEFT}))
    assert sparse.assumptions() == [f"Both ears: {filled}"]


def test_no_response_is_worse_than_the_level_tried_and_is_declared():
    unheard = right_ear(MILD).including(Threshold.checked(Ear.RIGHT, 6000, 100, no_response=True))
    assert unheard.levels_db_hl(Ear.RIGHT, [6000]) == [105]
    assert gains_db(unheard)[:, :-1] == pytest.approx(gains_db(right_ear(MILD))[:, :-1])
    assert np.all(gains_db(unheard)[:, -1] < gains_db(unheard)[:, -2])
    (assumption,) = unheard.assumptions()
    assert assumption.startswith("Right ear, no response: 6000 Hz taken as 105 dB HL.")


@pytest.mark.parametrize(
    ("audiogram", "mode"),
    [
        (right_ear(SEVERE), EarMode.AIDED),
        (right_ear([90] * 6), EarMode.SILENT),
        (right_ear(MILD, no_response=True), EarMode.SILENT),
    ],
)
def test_a_deaf_ear_is_silent_and_a_missing_one_is_never_mirrored(audiogram, mode):
    fit = Fit.prescribed(audiogram, Prescription.named())
    assert fit.modes == {Ear.RIGHT: mode, Ear.LEFT: EarMode.SILENT}
    assert list(fit.tables) == [Ear.RIGHT] * (mode is EarMode.AIDED)


def test_the_audiologists_choice_of_mode_wins():
    chosen = {Ear.RIGHT: EarMode.UNPROCESSED, Ear.LEFT: EarMode.AIDED}
    fit = Fit.prescribed(standard_audiogram("N2", "N7"), Prescription.named(), chosen)
    assert (fit.modes, list(fit.tables)) == (chosen, [Ear.LEFT])


def test_one_threshold_is_too_few():
    with pytest.raises(InputError, match="right ear has too few"):
        gains_db(right_ear((20, *[None] * 5)))
