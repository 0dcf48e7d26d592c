import numpy as np
import pytest

from benchmarks.sessions import slider_settings


def test_the_passes_have_the_bias_and_the_spread_of_the_model():
    """Two passes end at 0.7 and 0.91 of the way, and 0.3 of the first's noise carries over."""
    first, both = slider_settings(np.full(100_000, 10.0), 2, np.random.default_rng(0))
    assert (first.mean(), first.std()) == pytest.approx((7, 2.8), abs=0.03)
    assert (both.mean(), both.std()) == pytest.approx((8.05, 2.8 * np.hypot(1.3, 1) / 2), abs=0.03)
