import numpy as np
import pytest

from tuner.devices.device import load_device
from tuner.devices.space import Space
from tuner.hearing.audiology.audiogram import Ear
from tuner.learning.population.starter import starter_population

DEVICE = load_device("hearing-aid")
POPULATION = starter_population(DEVICE)
GRID = np.stack(np.meshgrid(*[np.arange(-12.0, 13)] * 3), axis=-1).reshape(-1, 3)


def no_louder(vectors):
    return DEVICE.change_db(vectors, Ear.RIGHT).max(axis=(1, 2)) <= 0


@pytest.mark.parametrize("playable", [None, no_louder])
def test_the_best_settings_are_close_to_those_of_the_full_grid(playable):
    rng = np.random.default_rng(0)
    space, weights = (
        Space(DEVICE, POPULATION.unordered_features, playable),
        POPULATION.prior.draw(400, rng),
    )
    allowed = GRID[space.allows(GRID)]
    exact = allowed[(weights @ POPULATION.unordered_features(allowed).T).argmax(axis=1)]
    found = space.best(weights, rng)
    assert space.allows(found).all()
    misses_jnd = DEVICE.distance_jnd(found, exact)
    assert misses_jnd.mean() < DEVICE.distance_jnd([0, 1, 1], 0)
    assert np.quantile(misses_jnd, 0.95) < 1
    assert found.mean(axis=0) == pytest.approx(exact.mean(axis=0), abs=0.3)


def test_the_centre_of_a_cloud_is_playable_even_if_its_mean_is_not():
    space = Space(DEVICE, POPULATION.unordered_features, lambda vectors: vectors[:, 0] != 2)
    assert space.central(np.array([[0.0, 0, 0], [3, 0, 0], [3, 0, 0]]), None).tolist() == [3, 0, 0]
    assert space.central(np.array([[0.0, 0, 0], [0, 4, 0]]), None).tolist() == [0, 2, 0]
