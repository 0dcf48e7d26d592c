"""Expectation propagation for paired comparisons.

The method is from Minka, "Expectation propagation for approximate Bayesian inference" (2001).

An answer depends on the weights only through its gap, the difference between the two utilities. So
each answer's likelihood is replaced by a Gaussian *site*, exp(shift·gap − precision·gap²/2), which
is found by one-dimensional quadrature. All the sites are updated at once, and are held in one array
(2, ..., types, answers) with the shifts first and the precisions second.
"""

import numpy as np

from tuner.arrays import Floats, Integers, times
from tuner.inference.likelihoods import PairModel, log_softmax
from tuner.inference.mixture import Mixture
from tuner.inference.posteriors.tilted_moments import TINY_VARIANCE, GapMoments, tilted_moments
from tuner.inference.trials import Posterior

_DAMPING = 0.7
"""A sweep moves each site this share of the way, because sites updated together overshoot."""
_MOST_PRECISION = 1.0
_MOST_SWEEPS = 40


def expectation_propagation(
    prior: Mixture,
    differences: Floats,
    outcomes: Integers,
    model: PairModel,
    tolerance: float = 0.02,
    warm_start: Floats | None = None,
) -> Posterior:
    """Approximates the posterior by a Gaussian for each type, weighted by its evidence.

    ``differences`` (..., answers, features) holds the first option's features less the second's,
    and ``outcomes`` (..., answers) the answers. Leading axes are people. A row of zeros pads a
    short list: it changes nothing but a constant in the evidence.

    Sweeps end when no gap's mean or standard deviation would move by ``tolerance`` of the latter.
    Lapses make the likelihood non-concave, so contradictory answers can keep the sites moving. The
    last sweep then stands: it is a proper Gaussian, and a patient is waiting.

    The sweeps begin at ``warm_start``, the sites of a call with a similar prior, if that is given.
    """
    # In whitened weights, which are N(0, I) under each type, the gaps are linear.
    differences = differences[..., None, :, :]
    # A few answers say nothing about most directions, so the sweeps run in those that they span.
    spanned, triangle = np.linalg.qr((differences @ prior.factors).mT)
    design = triangle.mT
    prior_gaps = times(differences, prior.means)
    moved = np.zeros((2, *prior_gaps.shape)) if warm_start is None else warm_start

    for _ in range(_MOST_SWEEPS):
        sites = moved
        site_shift, site_precision = sites
        precision = np.eye(design.shape[-1]) + (design.mT * site_precision[..., None, :]) @ design
        covariance = np.linalg.inv(precision)
        shift = times(design.mT, site_shift - site_precision * prior_gaps)
        mean = times(covariance, shift)
        gaps = GapMoments(
            prior_gaps + times(design, mean),
            np.einsum("...i,...i", design @ covariance, design) + TINY_VARIANCE,
        )
        cavities = _cavities(sites, gaps)
        tilted, log_likelihoods = tilted_moments(cavities, outcomes[..., None, :], model)
        matching = _matching_sites(cavities, tilted)
        _, matching_precision = matching
        moved = sites + _DAMPING * (matching - sites)
        shifting = np.abs(tilted.mean - gaps.mean) / np.sqrt(gaps.variance)
        narrowing = np.abs(matching_precision - site_precision) * gaps.variance / 2
        if np.all(np.maximum(shifting, narrowing) <= tolerance):
            break

    site_scales = log_likelihoods - _log_expectation(sites, cavities)
    at_prior_mean = _log_expectation(sites, GapMoments(prior_gaps, np.zeros_like(prior_gaps)))
    log_volume = ((shift * mean).sum(axis=-1) - np.linalg.slogdet(precision).logabsdet) / 2
    log_joint = np.log(prior.shares) + (site_scales + at_prior_mean).sum(axis=-1) + log_volume
    narrowed = spanned @ (covariance - np.eye(design.shape[-1])) @ spanned.mT
    weights = prior.unwhitened(
        np.exp(log_softmax(log_joint)), times(spanned, mean), np.eye(spanned.shape[-2]) + narrowed
    )
    return Posterior(weights, np.logaddexp.reduce(log_joint, axis=-1), moved)


def _cavities(sites: Floats, gaps: GapMoments) -> GapMoments:
    """Returns the cavity distributions, which are what all the other answers say about each gap."""
    shift, precision = sites
    kept = 1 - precision * gaps.variance
    return GapMoments((gaps.mean - shift * gaps.variance) / kept, gaps.variance / kept)


def _matching_sites(cavities: GapMoments, tilted: GapMoments) -> Floats:
    """Returns the sites that match the tilted means, and the tilted variances where that is safe.

    A surprising answer may be a lapse, and asks for a negative precision. That could leave the
    posterior improper, so it gets none.
    """
    precision = np.clip(1 / tilted.variance - 1 / cavities.variance, 0, _MOST_PRECISION)
    shift = tilted.mean * precision + (tilted.mean - cavities.mean) / cavities.variance
    return np.array([shift, precision])


def _log_expectation(sites: Floats, gaps: GapMoments) -> Floats:
    """Returns the log of each site's expected value under a Gaussian over its gap."""
    (shift, precision), (mean, variance) = sites, gaps
    widening = 1 + precision * variance
    exponent = (shift**2 * variance + 2 * shift * mean - precision * mean**2) / widening
    return np.asarray((exponent - np.log(widening)) / 2)
