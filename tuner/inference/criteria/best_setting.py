"""The criterion that asks whichever trial says most about the best setting."""

import numpy as np

from tuner.arrays import Floats, Integers, batches
from tuner.inference.criteria.inputs import CriterionInputs
from tuner.inference.likelihoods import log_softmax

_LEAST_PROBABILITY = 1e-6
"""Below this an answer's probability is rounding error."""
_TIE_BREAK = 0.02


def best_setting(candidates: Floats, inputs: CriterionInputs, rng: np.random.Generator) -> Floats:
    """Scores each candidate by the expected fall in the total variance of the optimum.

    By the law of total variance, that fall is the variance of the optimum's posterior mean over the
    possible answers. Among listed options the score is instead the knowledge gradient, which is the
    expected utility of the option that will seem best after the answer.
    """
    deviations = inputs.optima - inputs.optima.mean(axis=0)
    columns = np.column_stack([deviations, np.ones(len(deviations))])
    averaging = (columns / len(deviations)).astype(np.float32)
    draws = inputs.draws.T.astype(np.float32)
    moments = np.concatenate(
        [
            _over_draws(candidates, rows, draws, averaging, inputs)
            for rows in batches(np.arange(len(candidates)), draws)
        ],
        axis=1,
    )
    covariances, probabilities = moments[..., :-1], moments[..., -1]
    if inputs.by_utility:
        expected = covariances + probabilities[..., None] * inputs.optima.mean(axis=0)
        # Where no one answer could change the result, the most telling question is the best.
        telling = _TIE_BREAK * covariances.std(axis=-1)
        return np.asarray((expected.max(axis=-1) + telling).sum(axis=0))
    by_answer = (covariances**2).sum(axis=-1) / np.maximum(probabilities, _LEAST_PROBABILITY)
    return np.asarray(by_answer.sum(axis=0))


def _over_draws(
    candidates: Floats, rows: Integers, draws: Floats, averaging: Floats, inputs: CriterionInputs
) -> Floats:
    """Returns weighted sums (answers, rows, columns) of each answer's probability over the draws.

    Each column of ``averaging`` (draws, columns) holds the weights of one sum.
    """
    options = candidates[rows]
    if options.shape[1] > 2:
        return np.moveaxis(np.exp(log_softmax((options @ draws).mT)), -1, 0) @ averaging
    gaps = (options[:, 0] - options[:, 1]).astype(np.float32) @ draws
    if inputs.gap_scales is not None:
        gaps *= inputs.gap_scales[rows]
    return inputs.model.weighted_sums(gaps, averaging, inputs.graded)
