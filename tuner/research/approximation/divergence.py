"""Approximates a joint probability table p by a product q of independent factors.

Minimising the forward divergence KL(p ‖ q) and the reverse divergence KL(q ‖ p) gives different
answers. See Bishop, "Pattern Recognition and Machine Learning", section 10.1.2.

The forward divergence is a constant plus those of the marginals, so the marginals minimise it. The
reverse one is infinite if q covers a zero of p, so each of its minima lies on a block with no
zeros.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, rel_entr, softmax

from tuner.arrays import Floats, Integers

_MOST_ROUNDS = 10_000
_TOLERANCE = 1e-10
_SAME_MINIMUM = 1e-4


def kl(first: Floats, second: Floats) -> float:
    """Returns KL(first ‖ second) in nats. It is infinite if only the second rules out a cell."""
    return float(rel_entr(first, second).sum())


def marginals(joint: Floats) -> list[Floats]:
    """Returns the table's marginal distribution along each axis."""
    return [_along(joint, axis).sum(axis=1) for axis in range(joint.ndim)]


def outer_product(factors: Sequence[Floats]) -> Floats:
    """Returns the joint table of independent variables that have these distributions."""
    return reduce(np.multiply.outer, factors)


def forward_minimum(joint: Floats) -> Floats:
    """Returns the table q that minimises KL(p ‖ q), which is convex in the factors' logits."""
    _check(joint)
    ends, targets = np.cumsum(joint.shape)[:-1], np.concatenate(marginals(joint))

    def cross_entropy(logits: Floats) -> tuple[float, Floats]:
        logs = [log_softmax(part) for part in np.split(logits, ends)]
        gradient = np.exp(np.concatenate(logs)) - targets
        return float(-(joint * reduce(np.add.outer, logs)).sum()), gradient

    found = minimize(cross_entropy, np.zeros(len(targets)), jac=True, method="BFGS", tol=1e-8)
    if np.abs(found.jac).max() > 1e-6:
        raise ArithmeticError("The forward divergence did not reach its minimum")
    return outer_product([softmax(part) for part in np.split(found.x, ends)])


def reverse_minima(joint: Floats, starts: int = 100, seed: int = 0) -> list[Floats]:
    """Returns the tables q at the distinct local minima of KL(q ‖ p), with the best first.

    Each descent starts at random around one cell, and the cells are taken in turn from the
    likeliest. A large table may have minima that no start reaches.
    """
    _check(joint)
    rng = np.random.default_rng(seed)
    cells = np.argwhere(joint > 0)[np.argsort(-joint[joint > 0], kind="stable")]
    minima: list[Floats] = []
    for start in range(starts):
        found = _descend(joint, _start(joint, cells[start % len(cells)], rng))
        if all(np.abs(found - other).sum() > _SAME_MINIMUM for other in minima):
            minima.append(found)
    return sorted(minima, key=lambda q: kl(q, joint))


def _start(joint: Floats, cell: Integers, rng: np.random.Generator) -> list[Floats]:
    """Returns random factors that favour the cell and cover no zero, so that the KL is finite."""
    factors = [np.eye(size)[index] for size, index in zip(joint.shape, cell, strict=True)]
    places = [(axis, index) for axis, size in enumerate(joint.shape) for index in range(size)]
    for axis, index in rng.permutation(places):
        if np.isfinite(_expected_logs(joint, factors, axis)[index]):
            factors[axis][index] += rng.random() / joint.shape[axis]
    return [factor / factor.sum() for factor in factors]


def _descend(joint: Floats, factors: list[Floats]) -> Floats:
    """Replaces each factor in turn by the best one given the others, and returns the final q."""
    for _ in range(_MOST_ROUNDS):
        before = np.concatenate(factors)
        for axis in range(joint.ndim):
            factors[axis] = softmax(_expected_logs(joint, factors, axis))
        if np.abs(np.concatenate(factors) - before).max() < _TOLERANCE:
            return outer_product(factors)
    raise ArithmeticError("The reverse divergence did not reach a minimum")


def _expected_logs(joint: Floats, factors: list[Floats], axis: int) -> Floats:
    """Returns the expectation of ln p under the other factors, for each value along the axis."""
    others = outer_product([np.ones(1), *factors[:axis], *factors[axis + 1 :]]).ravel()
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(_along(joint, axis)[:, others > 0]) @ others[others > 0])


def _along(joint: Floats, axis: int) -> Floats:
    return np.moveaxis(joint, axis, 0).reshape(joint.shape[axis], -1)


def _check(joint: Floats) -> None:
    if not (joint.min() >= 0 and abs(joint.sum() - 1) < 1e-8):
        raise ValueError(
            f"A joint table is non-negative and sums to 1: got {joint.min()} and {joint.sum()}"
        )
