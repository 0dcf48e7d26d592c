"""Simulated patients sit each complaint that has one control, the goal for noise, and "between".

Run as ``uv run python -m benchmarks.visits``. It prints a Markdown table.
"""

import argparse
from functools import partial
from types import SimpleNamespace

import numpy as np

from benchmarks.sessions import print_row
from tuner.app.between import between_goal
from tuner.app.library.catalogue import bundled_goals
from tuner.app.planning import for_findings_only, visit_setup
from tuner.devices.delivery import Delivery
from tuner.devices.device import load_device
from tuner.hearing.audiology.coupling import Coupling
from tuner.research.studies.findings import mean_and_error
from tuner.session.verdict import Verdict
from tuner.simulation.cohort import rms_error
from tuner.simulation.listeners import COHORTS, cohort_listener
from tuner.simulation.parallel import in_parallel
from tuner.simulation.patients import HEARING, SimulatedPatient, coupled, silent_start
from tuner.simulation.silent_sessions import sit_silently
from tuner.storage.fittings import Fitting, Origin
from tuner.validation import revised

AID = load_device("hearing-aid")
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


def between(cohort, seed):
    """The listener hears the line as bass and treble, and wants a third to two thirds of it."""
    change = np.array([0, 6, -10])
    new = Delivery(AID, HEARING.starting_fit()).fit(AID.named(change))
    hearing = HEARING.fitted(Fitting(origin=Origin.SESSION, gains=new.tables))
    setup = revised(visit_setup(hearing, [between_goal(hearing)]), seed=seed, simulated=True)
    listener, wanted = cohort_listener(AID, seed, COHORTS[cohort]), (1 + seed % 3 / 2) / 3
    listener.want(AID.named(change * (1 - wanted)))

    def choose(options):
        return listener.choose([AID.named(change * (1 - each["back"] / 100)) for each in options])

    session = sit_silently(*silent_start(setup), SimpleNamespace(choose=choose))
    verdict, error = session.result.verdict, abs(session.estimate.setting["back"] - 100 * wanted)
    return (
        len(session.answered_trials),
        error,
        session.result.check.pairs > 0,
        verdict == "confirmed",
        verdict == "inconsistent",
    )


def report_between(cohort, listeners):
    pairs, error, *shares = np.transpose(
        in_parallel(partial(between, cohort), range(listeners), "between")
    )
    named = zip(("checked", "confirmed", "inconsistent"), shares, strict=True)
    print_row(
        cohort,
        "between",
        f"median {np.median(pairs):g} pairs",
        f"error {mean_and_error(error, 0)}% of the way",
        *(f"{name} {each.mean():.0%}" for name, each in named),
    )


REPORTS = {"complaints": report_complaints, "noise": report_noise, "between": report_between}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listeners", type=int, default=60)
    parser.add_argument("--cohorts", nargs="*", choices=KINDS, default=list(KINDS))
    parser.add_argument("--goals", nargs="*", choices=REPORTS, default=list(REPORTS))
    arguments = parser.parse_args()
    for cohort in arguments.cohorts:
        for name in arguments.goals:
            REPORTS[name](cohort, arguments.listeners)


if __name__ == "__main__":
    main()
