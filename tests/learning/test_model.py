"""A search works from whatever model it is handed, and its intervals are that model's."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.stats import norm

from tuner.devices.device import Device
from tuner.inference.likelihoods import PairModel
from tuner.inference.mixture import Mixture
from tuner.learning.answers import Answer, AnsweredPair
from tuner.learning.model import IntervalRule, Model, StoppingRule
from tuner.learning.population.prior import Population
from tuner.learning.settings.search import SettingsSearch

KNOB = {"name": "x", "label": "X", "unit": "", "minimum": -20, "maximum": 20, "step": 0.1}
DEVICE = Device(format=3, name="knob", title="Knob", controls=[KNOB | {"jnd": 1, "ideal_sd": 4}])


@dataclass(frozen=True)
class Parabola:
    """With weights (m, 1), utility peaks at m."""

    def features(self, vectors):
        return np.concatenate([vectors, -(vectors**2) / 2], axis=-1) / 10


def model(**parts):
    """The best setting is normal, with a mean of 2 and a standard deviation of 4."""
    prior = Mixture.gaussian(np.array([2.0, 1, 0]), np.diag([16, 1e-8, 1e-8]))
    return Model(Population(DEVICE, Parabola(), prior, np.empty((0, 3))), **parts)


def prefers(high, low):
    return AnsweredPair(({"x": high}, {"x": low}), Answer(preferred=0))


def test_an_interval_holds_90_percent_of_the_posterior():
    plain = model(intervals=IntervalRule(spread=1, misfit_jnd=0))
    intervals = [
        SettingsSearch(DEVICE, plain, "committee", seed).after([]).estimate.interval["x"]
        for seed in range(5)
    ]
    assert np.mean(intervals, axis=0) == pytest.approx(norm(2, 4).interval(0.9), abs=0.4)


def test_answers_count_for_less_under_a_likelihood_with_more_lapses():
    answers = [prefers(4, -4)] * 3
    careful, careless = (
        SettingsSearch(DEVICE, model(likelihood=PairModel(rate, 0.4)), "committee", 0)
        .after(answers)
        .favourites.cloud.mean()
        for rate in (0.01, 0.9)
    )
    assert careful > careless + 1
    assert careless == pytest.approx(2, abs=1)


@pytest.mark.parametrize(
    ("least_worth", "settled"), [(np.inf, [False, False, True]), (0, [False] * 3)]
)
def test_the_search_stops_by_its_models_rule(least_worth, settled):
    search = SettingsSearch(DEVICE, model(stopping=StoppingRule(2, least_worth)), "committee", 0)
    assert [search.after([prefers(4, -4)] * count).settled for count in range(3)] == settled
