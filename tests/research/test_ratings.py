import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from tuner.inference.mixture import Mixture
from tuner.research.approximation.variational import Gamma
from tuner.research.ratings.model import Ratings, fit_each_method, fit_model
from tuner.research.ratings.regression import SufficientStatistics, regress, regress_variationally
from tuner.research.studies.multitask import SimulatedRaters

PRIOR = Mixture(
    np.array([0.3, 0.7]),
    np.array([[1.0, 0.0], [-0.5, 0.5]]),
    np.array([[[0.5, 0.2], [0.2, 0.4]], [[0.2, 0.0], [0.0, 0.9]]]),
)
INPUTS, OUTPUTS = np.random.default_rng(0).normal(size=(6, 2)), np.linspace(-1, 2, 6)
STATISTICS = SufficientStatistics.of(INPUTS, OUTPUTS, np.zeros(6, int))


def simulated(features=3, people=30, clusters=2, count=20):
    rng = np.random.default_rng(0)
    raters = SimulatedRaters.draw(features, people, clusters, rng)
    return raters, raters.rate(count, rng), raters.rate(50, rng)


def error(model, test):
    return np.mean((model.predict(test.features, test.person) - test.ratings) ** 2)


def test_the_e_step_matches_integration():
    axis = np.linspace(-5, 5, 201)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    types = zip(PRIOR.shares, PRIOR.means, PRIOR.covariances, strict=True)
    mass = sum(share * stats.multivariate_normal.pdf(grid, m, v) for share, m, v in types)
    mass *= stats.norm.pdf(OUTPUTS, grid @ INPUTS.T, 2**-0.5).prod(axis=1) * 0.05**2
    found = regress(STATISTICS, PRIOR, np.array([2.0]))
    assert found.log_evidence[0] == pytest.approx(np.log(mass.sum()))
    assert found.weights.mean[0] == pytest.approx(np.average(grid, 0, mass))
    squares = ((OUTPUTS - grid @ INPUTS.T) ** 2).sum(axis=1)
    assert found.squared_errors[0] == pytest.approx(np.average(squares, 0, mass))


def test_a_newcomers_bound_rises_to_just_under_the_integrated_evidence():
    precisions = np.linspace(0.01, 8, 200)
    logs = regress(STATISTICS[np.zeros(200, int)], PRIOR, precisions).log_evidence
    logs += stats.gamma.logpdf(precisions, 3, scale=1 / 2) + np.log(np.diff(precisions)[0])
    found = regress_variationally(STATISTICS, PRIOR, Gamma(3.0, 2.0))
    assert np.diff(found.objectives).min() > -1e-12
    assert 0 < logsumexp(logs) - found.log_evidence[0] < 0.1
    mean = np.average(precisions, 0, np.exp(logs))
    assert found.precisions[0] == pytest.approx(mean, rel=0.03)


@pytest.mark.parametrize(("features", "people", "count"), [(1, 5, 3), (3, 30, 8), (15, 8, 5)])
def test_the_penalised_objective_never_falls(features, people, count):
    for model in fit_each_method(simulated(features, people, count=count)[1], [1, 2, 10]):
        assert len(model.fit.objectives) > 1
        assert np.diff(model.fit.objectives).min() > -1e-9


@pytest.mark.parametrize("clusters", [1, 2])
def test_held_out_likelihood_finds_the_types_and_each_persons_noise(clusters):
    raters, data, _ = simulated(clusters=clusters, count=40)
    model = fit_model(data, None)
    assert len(model.fit.prior.shares) == clusters
    for mean in model.scale * model.fit.prior.means[:, :-1]:
        assert np.linalg.norm(raters.weights - mean, axis=1).min() < 0.4
    assert np.median(np.abs(model.noise_sds / raters.noise_sds - 1)) < 0.12


def test_with_two_clusters_the_mixture_beats_pooled_and_separate_regression():
    _, data, test = simulated(features=20, count=8)
    separate, pooled, mixture = (error(model, test) for model in fit_each_method(data, [1, 2]))
    assert mixture < pooled < separate


def test_more_features_than_people_do_not_make_pooling_harmful():
    _, data, test = simulated(features=30, people=12, clusters=1, count=25)
    separate, pooled = (error(model, test) for model in fit_each_method(data, [1]))
    assert pooled < 0.7 * separate


def test_newcomers_weights_and_noise_are_learned():
    raters, data, test = simulated(count=40)
    model = fit_model(data[np.flatnonzero(data.person >= 6)], 2)
    model = model.for_newcomers(data[np.flatnonzero(data.person < 6)])
    assert model.noise_sds == pytest.approx(raters.noise_sds[:6], rel=0.3)
    assert error(model, test[np.flatnonzero(test.person < 6)]) < 1.3 * np.mean(
        raters.noise_sds[:6] ** 2
    )


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_ratings_scale_and_origin_change_nothing(unit):
    data = simulated(people=8)[1]
    plain = fit_model(data, 2)
    moved = fit_model(Ratings(data.features, unit * (data.ratings + 1e4), data.person), 2)
    asked = data.features[:2], np.array([3, -1])
    assert moved.predict(*asked) / unit - 1e4 == pytest.approx(plain.predict(*asked))
    assert moved.fit.prior.covariances == pytest.approx(plain.fit.prior.covariances)
    assert moved.noise_sds / unit == pytest.approx(plain.noise_sds)


@pytest.mark.parametrize("types", [1, 3, None])
@pytest.mark.parametrize("slope", [0, 3])
def test_noiseless_ratings_with_awkward_features_and_counts(types, slope):
    person = np.random.default_rng(0).permutation(np.repeat(np.arange(8), [1, 1, 2, 5, *[30] * 4]))
    x = np.random.default_rng(1).normal(size=len(person))
    features = np.column_stack([x, -x, np.zeros_like(x), np.ones_like(x)])
    model = fit_model(Ratings(features, 7 + slope * x, person), types)
    assert model.predict(features, person) == pytest.approx(7 + slope * x, abs=0.05)


@pytest.mark.parametrize("people", [1, 12])
def test_one_rating_each_is_enough(people):
    data = simulated(people=people, count=1)[1]
    model = fit_model(data, None)
    assert np.isfinite(model.predict(data.features, data.person)).all()


@pytest.mark.parametrize(
    ("ratings", "person", "cause"),
    [([1.0], [0, 0], "needs a row"), ([1, np.nan], [0, 0], "finite"), ([1, 2], [0, -1], "from 0")],
)
def test_bad_ratings_are_refused(ratings, person, cause):
    with pytest.raises(ValueError, match=cause):
        Ratings(np.ones((2, 1)), np.array(ratings), np.array(person))
