"""Whole sessions of simulated patients, beside a model of three sliders in the same run.

Run as ``uv run python -m benchmarks.sessions``. It prints Markdown tables. The sessions follow the
app's protocol on a calibrated output, under the limit, but no sound is rendered. They ignore the
fitting range, so that every ideal can be reached. For the figures at a fixed time, each patient's
learning goes on past the point at which it would have stopped.
"""

import argparse
from functools import partial
from itertools import cycle
from types import SimpleNamespace

import numpy as np

from tuner.app.planning import for_findings_only
from tuner.app.stimuli import stimuli_of
from tuner.arrays import Floats
from tuner.devices.device import load_device
from tuner.hearing.levels import RATE_HZ
from tuner.learning.answers import Answer
from tuner.research.studies.findings import mean_and_error
from tuner.session import events as ev
from tuner.session.state import Session
from tuner.simulation.cohort import rms_error
from tuner.simulation.listeners import COHORTS, cohort_listener, guessing_listener
from tuner.simulation.parallel import in_parallel
from tuner.simulation.patients import SimulatedPatient, silent_start
from tuner.simulation.silent_sessions import sit_silently

DEVICE = load_device("hearing-aid")
PASSES = 3
ANSWERING_S = 2
AFTER = (10, 20)
FAR_JND = 2
PASS_S = 90
"""One pass over three controls takes this long."""
_ANCHORING = 0.3
"""People stop short, by this share of the way from where they began."""
_REPEATABILITY_DB = 2.8
"""Self-adjusted gain repeats to about this standard deviation."""


def slider_settings(ideal: Floats, passes: int, rng: np.random.Generator) -> Floats:
    """Give the mean of the passes so far, after each: (passes, controls).

    The first pass begins at the starting fit, and each later one where the last one ended.
    """
    ends = [np.zeros_like(ideal)]
    for _ in range(passes):
        noise = rng.normal(0, _REPEATABILITY_DB, len(ideal))
        ends.append(ideal + _ANCHORING * (ends[-1] - ideal) + noise)
    return np.asarray(np.cumsum(ends[1:], axis=0) / np.arange(1, passes + 1)[:, None])


def pressing(*sides):
    presses = cycle(sides)
    return SimpleNamespace(choose=lambda _: Answer(preferred=next(presses), strength="slight"))


CARELESS = {
    "Guess": guessing_listener,
    "Press one side": lambda seed: pressing(seed % 2),
    "Alternate": lambda seed: pressing(seed % 2, 1 - seed % 2),
}


def pair_seconds():
    """Give the charge for a pair on each excerpt: both sounds in full, and the time to answer."""
    setup = SimulatedPatient.of("typical", 0).setup
    stimuli = stimuli_of(setup, None)
    frames = [
        len(stimuli.pressure(stimuli.start, setup.compared.start, i))
        for i in range(len(setup.material.excerpts))
    ]
    return 2 * np.array(frames) / RATE_HZ + ANSWERING_S


def went_on(session, search, listener, answers):
    """Take a finished session back to where its learning ended, and learn until this many."""
    ended = (session.logged(ev.CheckBegan) or session.logged(ev.Finished))[0]
    session = Session.replay(session.events[: session.events.index(ended)])
    if (more := answers - len(session.learned)) <= 0:
        return session
    return sit_silently(session.after(ev.Extended(pairs=more)), search, listener)


def measures(pair_s, cohort, answers, seed):
    listener = cohort_listener(DEVICE, seed, COHORTS[cohort])
    ideal = DEVICE.vector(listener.ideal)
    begun, search = silent_start(for_findings_only(SimulatedPatient.of("typical", seed).setup))
    whole = sit_silently(begun, search, listener)
    longer = went_on(whole, search, listener, answers)

    def error(estimate):
        return rms_error(DEVICE.vector(estimate.setting), ideal)

    def coverage(estimate):
        low, high = np.transpose(list(estimate.interval.values()))
        return np.mean((low <= ideal) & (ideal <= high))

    ends_s = np.cumsum([pair_s[each.trial.excerpt] for each in longer.learned])
    in_time = np.searchsorted(ends_s, PASS_S * np.arange(1, PASSES + 1), side="right")
    slid = slider_settings(ideal, PASSES, np.random.default_rng([seed, 1]))
    return {
        "pairs": len(whole.answered_trials),
        "minutes": sum(pair_s[each.trial.excerpt] for each in whole.answered_trials) / 60,
        "error": error(whole.estimate),
        "coverage": coverage(whole.estimate),
        "errors": [error(longer.estimates[count]) for count in AFTER],
        "late coverage": coverage(longer.estimates[AFTER[-1]]),
        "far": DEVICE.distance_jnd(ideal, 0) >= FAR_JND,
        "confirmed": whole.result.verdict == "confirmed",
        "timed": [error(longer.estimates[count]) for count in in_time],
        "slider": [rms_error(each, ideal) for each in slid],
    }


def careless_outcome(kind, seed):
    begun = silent_start(for_findings_only(SimulatedPatient.of("typical", seed).setup))
    session = sit_silently(*begun, CARELESS[kind](seed))
    return session.result.verdict == "confirmed", len(session.answered_trials)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def report(cohort, listeners):
    raced = cohort in ("steady", "wavering")
    measure = partial(measures, pair_seconds(), cohort, 28 if raced else AFTER[-1])
    rows = in_parallel(measure, range(listeners), cohort)
    found = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    print_row(
        cohort,
        f"{np.median(found['pairs']):g} pairs, {np.median(found['minutes']):.1f} min",
        f"error {mean_and_error(found['error'], 2)}",
        *(
            f"{mean_and_error(e, 2)} after {n}"
            for n, e in zip(AFTER, found["errors"].T, strict=True)
        ),
        f"coverage {found['coverage'].mean():.1%}, {found['late coverage'].mean():.1%} after 20",
        f"confirmed {found['confirmed'][found['far']].mean():.1%} of {found['far'].sum()} far",
    )
    for index in range(PASSES * raced):
        ours, theirs = found["timed"][:, index], found["slider"][:, index]
        ratio = ours.mean() / theirs.mean()
        print_row(
            f"{cohort} after {PASS_S * (index + 1)} s",
            f"Tuner {mean_and_error(ours, 2)}",
            f"slider {mean_and_error(theirs, 2)}",
            f"ratio {mean_and_error(ratio + (ours - ratio * theirs) / theirs.mean(), 2)}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listeners", type=int, default=400)
    parser.add_argument("--cohorts", nargs="*", choices=COHORTS, default=["steady", "wavering"])
    parser.add_argument("--careless", type=int, default=0, help="how many of each kind")
    arguments = parser.parse_args()
    for cohort in arguments.cohorts:
        report(cohort, arguments.listeners)
    for kind in CARELESS if arguments.careless else ():
        outcomes = in_parallel(partial(careless_outcome, kind), range(arguments.careless), kind)
        confirmed, pairs = np.transpose(outcomes)
        print_row(kind, f"confirmed {confirmed.mean():.1%}", f"{np.median(pairs):g} pairs")


if __name__ == "__main__":
    main()
