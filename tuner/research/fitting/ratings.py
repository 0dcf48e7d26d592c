"""Fits the hierarchical model to anyone's ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tuner.arrays import Floats
from tuner.blas import one_blas_thread
from tuner.readers.observations.ratings import RatingTable
from tuner.readers.tables.grid import Source
from tuner.research.basis import WeightBasis
from tuner.research.fitting.estimates import Estimates
from tuner.research.fitting.fitted import FitStatistics, Fitted, HeldOut
from tuner.research.fitting.settings import type_count
from tuner.research.ratings.model import RatingModel, Ratings, fit_model


@dataclass(frozen=True, eq=False, repr=False)
class FittedRatings(Fitted[RatingTable]):
    answer = effect = "rating"

    model: RatingModel

    def predictions(self, asked: RatingTable) -> Floats:
        return asked.aligned(self._expected(asked))

    def held_out(self, asked: RatingTable) -> HeldOut | None:
        errors = (self._expected(asked) - asked.ratings)[np.isfinite(asked.ratings)]
        if not len(errors):
            return None
        return {"trials": len(errors), "mean_squared_error": float(np.mean(errors**2))}

    def _expected(self, asked: RatingTable) -> Floats:
        coded = _coded(asked, self.table, self.estimates.basis)
        return self.model.predict(coded, asked.places_among(self.estimates.people))


def fit_ratings(
    data: Source,
    *,
    features: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    types: int | str = 1,
) -> FittedRatings:
    """Fits the ratings in a CSV or XLSX file, or in a data frame, as ``fit_choices`` does."""
    return fit_table(RatingTable.read(data, features, columns), types)


@one_blas_thread()
def fit_table(table: RatingTable, types: int | str) -> FittedRatings:
    basis, people = WeightBasis.of(table.values), sorted(table.people)
    rated = Ratings(_coded(table, table, basis), table.ratings, table.places_among(people))
    model = fit_model(rated, type_count(types, len(people), len(table.features)))
    fit, count = model.fit, len(table.ratings)
    firsts = table.values[np.unique(rated.person, return_index=True)[1]]
    personal = np.where(np.any(table.values != firsts[rated.person], axis=0), 1, np.nan)
    doubt = model.uncertainty(rated)
    estimates = Estimates(
        table.features, people, basis, fit.prior, fit.weights, doubt, personal, model.scale
    )
    statistics = FitStatistics(
        left_out=table.left_out,
        trials=count,
        mean_rating=float(model.centre + model.scale * fit.prior.mean[-1]),
        noise_sd=float(np.median(model.noise_sds)),
        log_likelihood=float(fit.log_evidence.sum() - count * np.log(model.scale)),
        converged=fit.converged,
    )
    return FittedRatings(table, estimates, statistics, model)


def _coded(asked: RatingTable, known: RatingTable, basis: WeightBasis) -> Floats:
    return np.asarray((asked.values - known.values.mean(axis=0)) @ basis.axes)
