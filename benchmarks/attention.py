"""Simulated patients who guess, and others who listen, sit every bundled goal.

Run as ``uv run python -m benchmarks.attention``. It prints a Markdown table, and uses one core.
Each goal is the first of its visit, so each pays for the easy pair.
"""

import argparse

import numpy as np

from benchmarks.sessions import print_row
from tuner.app.library.catalogue import bundled_goals
from tuner.research.studies.findings import mean_and_error
from tuner.session.trial import Role
from tuner.session.verdict import Verdict
from tuner.simulation.listeners import COHORTS, cohort_listener, guessing_listener
from tuner.simulation.patients import SimulatedPatient, silent_start
from tuner.simulation.silent_sessions import sit_silently

GUESSING = "guessing"
SHARES = ("Inconsistent", "Keep the start", "Confirmed", "In doubt", "Missed two")


def outcome(cohort, goal, seed):
    """Give a session's pairs, and whether each of ``SHARES`` holds for it."""
    if cohort == GUESSING:
        listener = guessing_listener(seed)
    else:
        listener = cohort_listener(goal.device, seed, COHORTS[cohort])
    setup = SimulatedPatient.on_visit("typical", seed, [goal]).setup
    session = sit_silently(*silent_start(setup), listener)
    result = session.result
    return (
        len(session.answered_trials),
        result.verdict is Verdict.INCONSISTENT,
        result.verdict is Verdict.KEEP_START,
        result.verdict is Verdict.CONFIRMED,
        result.verdict is Verdict.UNCONFIRMED and result.favours_start(result.check),
        sum(not each.as_expected for each in session.asked(Role.ATTENTION)) >= 2,
    )


def report(cohort, name, outcomes):
    pairs, *shares = np.transpose(outcomes)
    figures = (f"{each.mean():.1%}" for each in shares)
    print_row(cohort, name, len(pairs), mean_and_error(pairs, 2), *figures)


def main() -> None:
    goals, cohorts = bundled_goals(), [GUESSING, *COHORTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listeners", type=int, default=20, help="how many for each goal")
    parser.add_argument("--cohorts", nargs="*", choices=cohorts, default=cohorts[:3])
    parser.add_argument("--goals", nargs="*", choices=goals, default=list(goals))
    parser.add_argument("--seed", type=int, default=0, help="the first listener's seed")
    arguments = parser.parse_args()
    print_row("Cohort", "Goal", "Sessions", "Mean pairs", *SHARES)
    for cohort in arguments.cohorts:
        outcomes = []
        for name in arguments.goals:
            first = arguments.seed + 1000 * list(goals).index(name)
            seeds = range(first, first + arguments.listeners)
            outcomes.append([outcome(cohort, goals[name], seed) for seed in seeds])
            report(cohort, name, outcomes[-1])
        report(cohort, "all", np.concatenate(outcomes))


if __name__ == "__main__":
    main()
