"""An option's features are derived from simulated listeners' utilities, or given in a table."""

from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from tuner.arrays import Floats

_STORED = ("ideals", "jnds_per_unit", "indifference", "loadings")
_MOST_QUIRKS = 24
_NEGLIGIBLE_VARIANCE = 1e-7
"""A component with less than this share of the largest variance is only rounding error."""


class Basis(Protocol):
    """A listener's utility for an option is a weighted sum of these features."""

    def features(self, vectors: Floats) -> Floats:
        """Give the features of vectors (..., controls), as (..., features)."""


@dataclass(frozen=True, eq=False)
class UtilitySurfaces:
    """Each listener has a utility surface, which falls away from their ideal setting.

    At r JNDs from the ideal, d = √(1 + r²) − 1 grows quadratically and then linearly. Utility is
    −d / (1 + indifference·d), which levels off for a listener to whom all bad settings are alike.
    """

    ideals: Floats
    """This holds each listener's ideal setting, as (listeners, controls)."""
    jnds_per_unit: Floats
    """This says how strongly each listener hears each control: (listeners, percepts, controls)."""
    indifference: Floats
    """This says, for each listener, how soon utility levels off far from the ideal."""

    def utilities(self, vectors: Floats) -> Floats:
        """Give each listener's utility for vectors (n, controls), as (n, listeners)."""
        extended = np.column_stack([vectors, np.ones(len(vectors))]).astype(np.float32)
        products = np.einsum("ni,nj->nij", extended, extended)
        dislike = products.reshape(len(vectors), len(self._forms)) @ self._forms
        np.sqrt(np.maximum(dislike, 0, out=dislike), out=dislike)
        dislike -= 1
        divisor = dislike * -self.indifference.astype(np.float32)
        divisor -= 1
        return np.asarray(np.divide(dislike, divisor, out=divisor))

    @cached_property
    def _forms(self) -> Floats:
        """Give 1 + r² as a quadratic form in (vector, 1), so one product serves all listeners."""
        heard_ideals = self.jnds_per_unit @ self.ideals[..., None]
        affine = np.concatenate([self.jnds_per_unit, -heard_ideals], axis=-1)
        forms = affine.mT @ affine
        forms[:, -1, -1] += 1
        return np.ascontiguousarray(forms.reshape(len(forms), -1).T, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class SurfaceBasis:
    """Each feature of a setting is a weighted sum of the same utility surfaces."""

    surfaces: UtilitySurfaces
    loadings: Floats
    """This holds the weight of each surface in each feature, as (listeners, features)."""

    @classmethod
    def principal(cls, surfaces: UtilitySurfaces, vectors: Floats, most: int) -> Self:
        """Build a basis from the surfaces' leading principal components at vectors (n, controls).

        Only differences in utility matter, so each surface is centred on its own mean. Over these
        vectors the features are then uncorrelated, with unit variance.
        """
        utilities = surfaces.utilities(vectors).astype(float)
        utilities -= utilities.mean(axis=0)
        variances, axes = np.linalg.eigh(utilities.T @ utilities / len(vectors))
        leading = np.flatnonzero(variances > _NEGLIGIBLE_VARIANCE * variances[-1])[::-1][:most]
        return cls(surfaces, (axes[:, leading] / np.sqrt(variances[leading])).astype(np.float32))

    @classmethod
    def from_lists(cls, stored: Any) -> Self:
        *surfaces, loadings = (np.array(dict(stored)[name]) for name in _STORED)
        return cls(UtilitySurfaces(*surfaces), loadings.astype(np.float32))

    def as_lists(self) -> object:
        arrays = (*astuple(self.surfaces), self.loadings)
        return {name: array.tolist() for name, array in zip(_STORED, arrays, strict=True)}

    def features(self, vectors: Floats) -> Floats:
        flat = self.surfaces.utilities(vectors.reshape(-1, vectors.shape[-1])) @ self.loadings
        return np.asarray(flat.reshape(*vectors.shape[:-1], self.loadings.shape[1]))


@dataclass(frozen=True, eq=False)
class ListedBasis:
    """This lists the features of a few candidates. A vector holds only a candidate's index."""

    rows: Floats
    """This holds each candidate's features, as (candidates, features)."""

    @classmethod
    def from_lists(cls, stored: Any) -> Self:
        return cls(np.array(stored, dtype=float))

    def as_lists(self) -> object:
        return self.rows.tolist()

    def features(self, vectors: Floats) -> Floats:
        return np.asarray(self.rows[vectors[..., 0].astype(int)])


@dataclass(frozen=True, eq=False)
class ShiftedBasis:
    """This serves a listener whose ideal is expected to lie some way from the usual one."""

    basis: Basis
    offset: Floats | float

    def features(self, vectors: Floats) -> Floats:
        return self.basis.features(vectors - self.offset)


@dataclass(frozen=True, eq=False)
class QuirkBasis:
    """Listed candidates are also liked for quirks, which their controls do not describe.

    The quirks' features come first, and are 0 for any setting that is not listed.
    """

    basis: Basis
    candidates: Floats
    quirks: Floats
    """This is (candidates, features)."""

    def features(self, vectors: Floats) -> Floats:
        same = (vectors[..., None, :] == self.candidates).all(axis=-1)
        return np.concatenate([same @ self.quirks, self.basis.features(vectors)], axis=-1)


def quirks(count: int) -> Floats:
    """Give so many candidates features whose products are 1 with themselves, and else near 0."""
    if count <= _MOST_QUIRKS:
        return np.eye(count)
    signs = np.random.default_rng(0).choice([-1, 1], (count, _MOST_QUIRKS))
    return np.asarray(signs / np.sqrt(_MOST_QUIRKS))
