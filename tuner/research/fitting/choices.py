"""Fits the hierarchical model to anyone's choices."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tuner.arrays import Floats
from tuner.blas import one_blas_thread
from tuner.errors import InputError
from tuner.inference.posteriors.approximations import DEFAULT_APPROXIMATION, PairwiseEP
from tuner.readers.observations.answers import NO_PREFERENCE
from tuner.readers.observations.choices import ChoiceTable
from tuner.readers.observations.responses import name_of
from tuner.readers.tables.grid import Source
from tuner.research.choices.model import ChoiceModel, count_ties, without_ties
from tuner.research.fitting.estimates import Estimates
from tuner.research.fitting.fitted import FitStatistics, Fitted, HeldOut
from tuner.research.fitting.settings import approximation, type_count

_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class FittedChoices(Fitted[ChoiceTable]):
    answer, effect = "trial", "utility"

    model: ChoiceModel

    def predictions(self, asked: ChoiceTable) -> Floats:
        """Returns each option's chance of being chosen, given that one of them is."""
        predictions = {}
        for subject, answers in self._chances(asked):
            options = answers[:, : asked.people[subject].offsets.shape[1]]
            predictions[subject] = options / options.sum(axis=1, keepdims=True)
        return asked.by_row(predictions)

    def held_out(self, asked: ChoiceTable) -> HeldOut | None:
        """Gives the log-loss and accuracy. A tie is scored only if the model has ties."""
        given, right, answered = [], [], asked.answered
        for subject, chances in self._chances(asked):
            outcomes = asked.people[subject].outcomes
            scored = answered[subject] & ((outcomes != NO_PREFERENCE) | self.model.coded.ties)
            chances, outcomes = chances[scored], outcomes[scored]
            own = chances[np.arange(len(outcomes)), outcomes]  # A tie is the last column.
            likeliest = np.isclose(chances, chances.max(axis=1, keepdims=True))
            given += own.tolist()
            right += (np.isclose(own, chances.max(axis=1)) / likeliest.sum(axis=1)).tolist()
        if not given:
            return None
        log_loss = float(-np.log(np.maximum(given, _LEAST_PROBABILITY)).mean())
        return {"trials": len(given), "log_loss": log_loss, "accuracy": float(np.mean(right))}

    def _chances(self, asked: ChoiceTable) -> Iterator[tuple[str, Floats]]:
        places = {subject: place for place, subject in enumerate(self.estimates.people)}
        for subject, trials in asked.people.items():
            yield subject, self.model.predict(trials, places.get(subject))


def fit_choices(
    data: Source,
    *,
    features: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    types: int | str = 1,
    posterior: str = DEFAULT_APPROXIMATION,
) -> FittedChoices:
    """Fits the choices in a CSV or XLSX file, or in a data frame.

    ``columns`` names any heading that is not recognised, as in ``{"subject": "observer"}``.
    ``types`` is a number of listener types, or ``"auto"``.
    """
    return fit_table(ChoiceTable.read(data, features, columns), name_of(data), types, posterior)


@one_blas_thread()
def fit_table(table: ChoiceTable, name: str, types: int | str, posterior: str) -> FittedChoices:
    # Each person's draws follow from their place, which must not depend on the order of the rows.
    subjects = sorted(table.people)
    people, left_out = [table.people[each] for each in subjects], dict(table.left_out)
    method, ties = approximation(posterior, people), count_ties(people)
    if ties == sum(map(len, people)):
        raise InputError(f"{name}: no option is chosen in any trial: check the column of choices")
    if ties and isinstance(method, PairwiseEP):
        people = list(map(without_ties, people))
        left_out[f"ties, which {posterior} cannot fit"], ties = ties, 0
    model = ChoiceModel.fit(people, type_count(types, len(people), len(table.features)), method)
    estimates = Estimates(
        table.features,
        subjects,
        model.coded.basis,
        model.prior,
        model.posteriors,
        model.uncertainty,
        personal=np.ones(len(table.features)),
    )
    statistics = FitStatistics(
        left_out=left_out,
        trials=sum(map(len, people)),
        ties=ties,
        log_likelihood=model.log_likelihood,
        converged=model.converged,
    )
    return FittedChoices(table, estimates, statistics, model)
