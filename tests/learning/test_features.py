import numpy as np
import pytest

from tuner.learning.features import SurfaceBasis, UtilitySurfaces

RNG = np.random.default_rng(0)
TASTES = UtilitySurfaces(
    RNG.normal(0, 5, (40, 2)), RNG.normal(0, 0.3, (40, 3, 2)), RNG.uniform(0, 0.2, 40)
)
VECTORS = RNG.uniform(-12, 12, (300, 2))


def test_utility_falls_with_the_distance_from_the_ideal():
    heard = np.einsum("lpc,nlc->nlp", TASTES.jnds_per_unit, VECTORS[:, None] - TASTES.ideals)
    dislike = np.hypot(1, np.linalg.norm(heard, axis=-1)) - 1
    expected = -dislike / (1 + TASTES.indifference * dislike)
    np.testing.assert_allclose(TASTES.utilities(VECTORS), expected, atol=1e-4)


def test_features_are_the_standardised_principal_components():
    surfaces = TASTES.utilities(VECTORS).astype(float)
    components = np.linalg.svd(surfaces - surfaces.mean(axis=0), full_matrices=False).U[:, :6]
    features = SurfaceBasis.principal(TASTES, VECTORS, most=6).features(VECTORS)
    assert abs(features.T @ components) / np.sqrt(300) == pytest.approx(np.eye(6), abs=1e-3)


def test_a_few_distinct_settings_give_only_as_many_features_as_they_can():
    three_settings = np.tile(VECTORS[:3], (10, 1))
    assert SurfaceBasis.principal(TASTES, three_settings, most=6).features(VECTORS).shape == (
        300,
        2,
    )
