"""A population learns how the ideal depends on the listener, and invents no such thing."""

import numpy as np
import pytest

import tuner
from tuner.inference.hierarchy.regression import shrunken_slopes
from tuner.reports.trends import findings
from tuner.session.setup import Trait

DEVICE = tuner.load_device("hearing-aid")
LOSSES = np.linspace(25, 75, 30)


def population(bass_per_db):
    """Each of thirty listeners judges random pairs by their distance from an ideal."""
    rng, everyone = np.random.default_rng(0), []
    for loss in LOSSES:
        ideal = rng.normal([0, bass_per_db * (loss - 50), 0], 1.5)
        pairs = DEVICE.snapped(rng.normal(0, 5, (30, 2, 3)))
        gaps = np.diff(DEVICE.distance_jnd(pairs, ideal))[:, 0] * 2 + rng.logistic(size=30)
        everyone.append(
            [
                {"options": list(map(DEVICE.named, pair)), "choice": int(gap < 0)}
                for pair, gap in zip(pairs, gaps, strict=True)
            ]
        )
    return tuner.fit_population(DEVICE, everyone, traits=[{Trait.LOSS: x} for x in LOSSES])


def first_bass(fitted, **traits):
    return tuner.Learner(DEVICE, fitted, traits=traits).estimate().setting["bass"]


def test_the_first_guess_follows_a_trend_that_the_page_puts_into_words():
    fitted = population(-0.3)
    # The truth is 6 and −6 dB. Thirty people are few, so the slope is shrunk towards nothing.
    assert 3 <= first_bass(fitted, loss_db_hl=30) <= 6
    assert -6 <= first_bass(fitted, loss_db_hl=70) <= -3
    assert first_bass(fitted) == pytest.approx(0, abs=1)
    (found,) = findings(DEVICE, fitted.trends)
    assert found.startswith("Those with 20 dB more hearing loss prefer bass")
    assert found.endswith("dB lower.")
    with pytest.raises(ValueError, match="has no trait 'age'"):
        first_bass(fitted, age=70)


def test_a_trait_that_means_nothing_moves_nothing():
    fitted = population(0)
    assert abs(first_bass(fitted, loss_db_hl=25) - first_bass(fitted, loss_db_hl=75)) <= 1
    assert "does not clearly depend" in findings(DEVICE, fitted.trends)[0]


def test_with_many_people_the_slope_is_that_of_least_squares():
    rng, points = np.random.default_rng(1), np.linspace(-6, 6, 601)[:, None]
    traits = rng.standard_normal((3000, 1))
    seen = 0.4 * traits + rng.standard_normal(traits.shape) + rng.normal(0, 0.5, traits.shape)
    found = shrunken_slopes(points, np.exp(-((points.T - seen) ** 2) / 0.5), traits)
    assert found.means.item() == pytest.approx(np.polyfit(traits[:, 0], seen[:, 0], 1)[0], abs=0.01)
    assert found.standard_errors.item() == pytest.approx(np.sqrt(1.25 / 3000), rel=0.05)


def test_there_must_be_traits_for_everyone():
    with pytest.raises(ValueError, match="traits has 1 entries, but answers has 2"):
        tuner.fit_population(DEVICE, [[], []], traits=[{}])
