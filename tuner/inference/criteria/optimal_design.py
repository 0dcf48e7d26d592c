"""The standard criteria of experimental design, both to first order and exactly.

Each scores candidates (n, options, features) under a Gaussian posterior with covariance V, for
softmax choices with no lapses or ties. See Birlutiu & Heskes, sections 2.4 and 2.5.

Option k has probability pₖ ∝ exp(θ·φₖ), whose logarithm has the gradient gₖ = φₖ − Σⱼ pⱼφⱼ. To
first order the D-optimal score is Σₖ pₖ gₖᵀV gₖ (Lemma 1), and the A-optimal one has V² (Lemma 3).
"""

import numpy as np

from tuner.arrays import Floats
from tuner.inference.criteria.inputs import CriterionInputs
from tuner.inference.likelihoods import log_softmax
from tuner.inference.mixture import Mixture
from tuner.inference.posteriors.laplace import laplace
from tuner.inference.trials import Trials


def d_optimal(candidates: Floats, inputs: CriterionInputs, rng: np.random.Generator) -> Floats:
    """Returns the expected fall in ln det V, to first order (Birlutiu & Heskes, Lemma 1)."""
    return weighted_gradients(candidates, inputs.posterior.mean, inputs.posterior.covariance)


def a_optimal(candidates: Floats, inputs: CriterionInputs, rng: np.random.Generator) -> Floats:
    """Returns the expected fall in the trace of V, to first order (Birlutiu & Heskes, Lemma 3)."""
    covariance = inputs.posterior.covariance
    return weighted_gradients(candidates, inputs.posterior.mean, covariance @ covariance)


def d_optimal_exact(
    candidates: Floats, inputs: CriterionInputs, rng: np.random.Generator
) -> Floats:
    """Returns the expected fall in ln det V, found by refitting for each possible answer."""
    after, _ = _refit_for_each_answer(candidates, inputs)
    return np.asarray((after.shares * -np.linalg.slogdet(after.covariances).logabsdet).sum(axis=1))


def a_optimal_exact(
    candidates: Floats, inputs: CriterionInputs, rng: np.random.Generator
) -> Floats:
    """Returns the expected fall in the trace of V, found by refitting for each possible answer."""
    after, to_weights = _refit_for_each_answer(candidates, inputs)
    fall = np.eye(after.means.shape[-1]) - after.covariances
    metric = to_weights.mT @ to_weights
    return np.asarray((after.shares * (fall * metric[:, None]).sum(axis=(-2, -1))).sum(axis=1))


def kl(candidates: Floats, inputs: CriterionInputs, rng: np.random.Generator) -> Floats:
    """Returns the expected KL divergence of the refitted posterior from the present one.

    To first order this is half of the D-optimal score.
    """
    after, _ = _refit_for_each_answer(candidates, inputs)
    spread = np.trace(after.covariances, axis1=-2, axis2=-1) - after.means.shape[-1]
    moved = (after.means**2).sum(axis=-1)
    divergences = (spread + moved - np.linalg.slogdet(after.covariances).logabsdet) / 2
    return np.asarray((after.shares * divergences).sum(axis=1))


def weighted_gradients(candidates: Floats, weights: Floats, weighting: Floats) -> Floats:
    """Returns Σₖ pₖ gₖᵀ·weighting·gₖ for each candidate (n).

    Here pₖ is the probability of option k at these weights, and gₖ is the gradient of ln pₖ.
    """
    probabilities = np.exp(log_softmax(candidates @ weights))[..., None]
    gradients = candidates - (probabilities * candidates).sum(axis=1, keepdims=True)
    return np.asarray((probabilities * (gradients @ weighting) * gradients).sum(axis=(1, 2)))


def _refit_for_each_answer(candidates: Floats, inputs: CriterionInputs) -> tuple[Mixture, Floats]:
    """Refits the posterior by Laplace's method for every possible answer to every candidate.

    An answer bears only on the few directions in which its options differ, so each refit is done
    there, in coordinates where the present posterior is N(0, I). Each candidate's mixture has one
    Gaussian for each answer, whose share is the probability of that answer. The matrices returned
    with it (n, features, directions) map those coordinates back to the weights.
    """
    factor = np.linalg.cholesky(inputs.posterior.covariance)
    left, lengths, right = np.linalg.svd(candidates @ factor, full_matrices=False)
    (count, options, _), directions = candidates.shape, lengths.shape[1]
    every = (count, options, 1, options)
    answers = Trials(
        np.broadcast_to((left * lengths[:, None])[:, None, None], (*every, directions)),
        np.broadcast_to((candidates @ inputs.posterior.mean)[:, None, None], every),
        np.broadcast_to(np.arange(options)[:, None], every[:-1]),
    )
    standard = Mixture.gaussian(np.zeros(directions), np.eye(directions))
    after = laplace(standard, answers).weights
    probabilities = np.exp(log_softmax((candidates @ inputs.draws.T).mT)).mean(axis=1)
    by_answer = Mixture(probabilities, after.means[:, :, 0], after.covariances[:, :, 0])
    return by_answer, factor @ right.mT
