"""Measures how much 60 simulated patients of two listener types help the next ones.

Run as ``uv run python -m benchmarks.clinic``. It prints a Markdown table. The 60 sit whole sessions
on the app's protocol, each ten under the population of those before them.
"""

import argparse
from dataclasses import replace
from functools import partial
from statistics import median

from tuner.app.planning import for_findings_only
from tuner.devices.device import load_device
from tuner.learning.model import Model
from tuner.learning.population.pooling import fit_from_ideals, pooled
from tuner.learning.population.prior import Population
from tuner.learning.population.starter import starter_population
from tuner.learning.population.trends import Person
from tuner.learning.settings.search import SettingsSearch
from tuner.research.studies.findings import mean_and_error
from tuner.session.consistency import is_trustworthy
from tuner.session.state import Session
from tuner.simulation.cohort import CohortRun
from tuner.simulation.listeners import TWO_TYPE_CLINIC
from tuner.simulation.parallel import in_parallel
from tuner.simulation.patients import SimulatedPatient, silent_start
from tuner.simulation.silent_sessions import sit_silently

DEVICE = load_device("hearing-aid")
STRANGERS = replace(
    TWO_TYPE_CLINIC,
    centres=({"volume": -4, "bass": -6, "treble": 6}, {"volume": 4, "bass": 6, "treble": -5}),
)
PATIENTS, BETWEEN_REFITS = 60, 10
AFTER = (5, 10, 20, 30)


def simulated_session(population: Population, seed: int) -> Session:
    patient = SimulatedPatient.of("two-type", seed)
    return sit_silently(
        *silent_start(for_findings_only(patient.setup), population), patient.listener
    )


def clinic(first_seed: int) -> Population:
    starter = population = starter_population(DEVICE)
    people = []
    for seed in range(first_seed, first_seed + PATIENTS, BETWEEN_REFITS):
        seeds = range(seed, seed + BETWEEN_REFITS)
        sessions = in_parallel(partial(simulated_session, population), seeds, "Patients")
        people += [Person(each.answers, {}) for each in sessions if is_trustworthy(each)]
        population = pooled(partial(fit_from_ideals, DEVICE), Model(starter), people)
        print(f"Ten patients: median {median(len(s.answered_trials) for s in sessions):g} pairs")
    return population


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listeners", type=int, default=200)
    parser.add_argument("--clinic-seed", type=int, default=10_000)
    arguments = parser.parse_args()
    populations = {"The starter": None, "The clinic’s": clinic(arguments.clinic_seed)}

    headings = [f"{what} after {n}" for what in ("Error", "Coverage") for n in AFTER]
    print(f"\n| Next patients | Population | {' | '.join(headings)} | Settled after |")
    print("|---" * (len(headings) + 3) + "|")
    for who, cohort in (("Like the clinic’s", TWO_TYPE_CLINIC), ("Unlike", STRANGERS)):
        cohort_run = CohortRun(DEVICE, range(arguments.listeners), max(AFTER), cohort)
        for name, population in populations.items():
            curves = cohort_run.run(
                lambda d, seed, p=population: SettingsSearch(d, p and Model(p), "committee", seed),
                name,
            )
            cells = [mean_and_error(curves.error[:, n], 2) for n in AFTER]
            cells += [f"{curves.coverage[:, n].mean():.1%}" for n in AFTER]
            settled = curves.median_answers_until_settled
            print(f"| {who} | {name} | {' | '.join(cells)} | {settled:g} |", flush=True)


if __name__ == "__main__":
    main()
