"""Simulated patients sit each complaint that has one control, and the goal for noise.

Run as ``uv run python -m benchmarks.visits``. It prints a Markdown table.
"""

import argparse
from functools import partial

import numpy as np

from benchmarks.sessions import print_row
from tuner.app.library.catalogue import bundled_goals
from tuner.app.planning import for_findings_only
from tuner.hearing.audiology.coupling import Coupling
from tuner.research.studies.findings import mean_and_error
from tuner.session.verdict import Verdict
from tuner.simulation.cohort import rms_error
from tuner.simulation.parallel import in_parallel
from tuner.simulation.patients import SimulatedPatient, coupled, silent_start
from tuner.simulation.silent_sessions import sit_silently

ONE_CONTROL = ("too-loud", "too-soft", "clatter", "balance")
CLEAR_WISHES = [
    {"noise-reduction": db, "microphone": microphone}
    for db, microphone in (
        (9, "directional"),
        (12, "omni"),
        (6, "directional"),
        (15, "directional"),
    )
]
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


def in_noise(kind, coupling, seed):
    """Give the pairs, the blind check's included, any confirmation, and the result's errors."""
    goals, hearing = [bundled_goals()["noise"]], coupled(coupling)
    wish = CLEAR_WISHES[seed % len(CLEAR_WISHES)]
    patient = SimulatedPatient.on_visit(kind, seed, goals, hearing=hearing).wanting(wish)
    session = sit_silently(*silent_start(patient.setup), patient.listener)
    found = session.estimate.setting
    return (
        len(session.answered_trials),
        session.result.verdict is Verdict.CONFIRMED,
        abs(found["noise-reduction"] - wish["noise-reduction"]),
        found["microphone"] == wish["microphone"],
        found["dome"] == "as worn",
    )


def report_noise(cohort, listeners):
    for coupling in (Coupling.CLOSED, Coupling.OPEN):
        rows = in_parallel(partial(in_noise, KINDS[cohort], coupling), range(listeners), "noise")
        pairs, confirmed, error_db, microphone, dome = np.transpose(rows)
        to_confirm = np.median(np.where(confirmed, pairs, np.inf))
        print_row(
            cohort,
            f"noise, {coupling}",
            f"median {np.median(pairs):g} pairs",
            f"confirmed {confirmed.sum():g} of {listeners}",
            f"median {to_confirm:g} pairs if the rest count as never",
            f"error {mean_and_error(error_db, 1)} dB",
            f"microphone right {microphone.mean():.0%}",
            f"dome right {dome.mean():.0%}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listeners", type=int, default=60)
    parser.add_argument("--cohorts", nargs="*", choices=KINDS, default=list(KINDS))
    parser.add_argument("--noise-only", action="store_true")
    arguments = parser.parse_args()
    for cohort in arguments.cohorts:
        if not arguments.noise_only:
            report_complaints(cohort, arguments.listeners)
        report_noise(cohort, arguments.listeners)


if __name__ == "__main__":
    main()
