"""Simulated patients sit each complaint that has one control.

Run as ``uv run python -m benchmarks.visits``. It prints a Markdown table.
"""

import argparse
from functools import partial

import numpy as np

from benchmarks.sessions import print_row
from tuner.app.library.catalogue import bundled_goals
from tuner.app.planning import for_findings_only
from tuner.research.studies.findings import mean_and_error
from tuner.simulation.cohort import rms_error
from tuner.simulation.parallel import in_parallel
from tuner.simulation.patients import SimulatedPatient, silent_start
from tuner.simulation.silent_sessions import sit_silently

ONE_CONTROL = ("too-loud", "too-soft", "clatter", "balance")
KINDS = {"steady": "typical", "wavering": "wavering"}


def sat(setup, listener):
    """Give the session's pairs, its error and the share of its intervals that hold."""
    session = sit_silently(*silent_start(for_findings_only(setup)), listener)
    device, estimate = setup.compared.device, session.estimate
    ideal, (low, high) = device.vector(listener.ideal), np.transpose([*estimate.interval.values()])
    error = rms_error(device.vector(estimate.setting), ideal)
    return len(session.answered_trials), error, np.mean((low <= ideal) & (ideal <= high))


def complaint(kind, name, seed):
    patient = SimulatedPatient.on_visit(kind, seed, [bundled_goals()[name]])
    return sat(patient.setup, patient.listener)


def report_complaints(cohort, listeners):
    for name in ONE_CONTROL:
        rows = in_parallel(partial(complaint, KINDS[cohort], name), range(listeners), name)
        pairs, error, coverage = np.transpose(rows)
        print_row(
            cohort,
            name,
            f"median {np.median(pairs):g} pairs",
            f"error {mean_and_error(error, 2)}",
            f"JND {bundled_goals()[name].device.jnds[0]:g}",
            f"coverage {coverage.mean():.1%}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listeners", type=int, default=60)
    parser.add_argument("--cohorts", nargs="*", choices=KINDS, default=list(KINDS))
    arguments = parser.parse_args()
    for cohort in arguments.cohorts:
        report_complaints(cohort, arguments.listeners)


if __name__ == "__main__":
    main()
