"""Takes real audiograms through three visits each, with simulated listeners who want extremes.

Run as ``uv run python -m benchmarks.fitting_range AUDIOGRAMS``. The file is a table with a row for
each ear, and the columns ``subject``, ``ear`` and ``hl_500`` to ``hl_8000``. It prints Markdown.

Each visit has goals drawn at random, and is applied. Sessions follow the app's protocol but play
nothing, and go to the blind check after a few answers. Every recommended fit is held to bounds that
are worked out apart from the product, with its output measured on rendered speech.
"""

import argparse
import csv
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.sessions import print_row
from tests.hearing.ranges import faults
from tuner.app import planning
from tuner.app.kinds import visit_report
from tuner.app.library.catalogue import bundled_goals
from tuner.app.safeguards import Safeguards
from tuner.app.station.connection import Connection
from tuner.app.station.settings import Station
from tuner.app.stimuli import stimuli_of
from tuner.errors import TunerError
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Measure, Threshold
from tuner.hearing.safety.ear_range import Edge
from tuner.hearing.safety.headroom import Precautions
from tuner.session.setup import PopulationOrigin
from tuner.session.state import Session
from tuner.session.visits.next_goal import next_setup
from tuner.simulation.listeners import cohort_listener
from tuner.simulation.parallel import in_parallel
from tuner.simulation.patients import nominal_connection
from tuner.simulation.silent_sessions import sit_silently
from tuner.storage.fittings import Fitting, Origin
from tuner.storage.patient import Hearing
from tuner.storage.store import StoredSession
from tuner.validation import revised

VISITS = 3
EXCERPTS = 1
UNCALIBRATED = Connection("silent", Station(), worn=False)


def audiograms(path):
    points = {}
    for row in csv.DictReader(path.read_text("utf-8").splitlines()):
        points.setdefault(row["subject"], []).extend(
            Threshold(ear=row["ear"], frequency_hz=int(name[3:]), level_db_hl=float(level))
            for name, level in row.items()
            if name.startswith("hl_") and level
        )
    return [Audiogram(thresholds=each) for each in points.values()]


def with_discomfort(audiogram, level_db_hl):
    for ear in Ear:
        for hz in (500, 1000, 2000, 4000):
            point = Threshold(ear=ear, frequency_hz=hz, level_db_hl=level_db_hl)
            audiogram = audiogram.including(point, Measure.DISCOMFORT)
    return audiogram


def sat(setup, hearing, connection, wanted, answers):
    safeguards = Safeguards(hearing)
    setup = planning.from_safe_start(setup, safeguards)
    stimuli = stimuli_of(setup, None)
    conditions = planning.conditions(stimuli, setup, connection, safeguards)
    begun = Session.replay([planning.beginning(stimuli, setup, conditions, PopulationOrigin())])
    listener = cohort_listener(setup.compared.device, setup.seed)
    listener.want(wanted)
    return sit_silently(begun, planning.search(stimuli, setup, conditions), listener, answers)


def course(goal_count, answers, case):
    """Count what came of one patient's visits. Every other patient has measured discomfort."""
    index, audiogram, calibrated = case
    rng, counts = np.random.default_rng([index, calibrated]), Counter()
    if index % 2:
        audiogram = with_discomfort(audiogram, rng.choice([90, 95, 100]))
    hearing = Hearing(audiogram=audiogram)
    connection = nominal_connection() if calibrated else UNCALIBRATED
    usable = [each for each in bundled_goals().values() if calibrated or not each.own_level]
    controls = {each.name: each for goal in usable for each in goal.device.controls}
    wanted = {name: each.values[-rng.integers(2)] for name, each in controls.items()}
    for _ in range(VISITS):
        goals = rng.choice(usable, goal_count, replace=False)
        goals = [
            revised(g, material=revised(g.material, excerpts=g.material.excerpts[:EXCERPTS]))
            for g in goals
        ]
        sessions = []
        try:
            setup = revised(
                planning.visit_setup(hearing, goals),
                seed=int(rng.integers(2**31)),
                precautions=Precautions(tone_alone=True),
            )
            for _ in goals:
                setup = next_setup(sessions, "0") if sessions else setup
                sessions.append(sat(setup, hearing, connection, wanted, answers))
        except TunerError:
            counts["Visits refused, in whole or in part"] += 1
        counts["Visits"] += 1
        if sessions:
            hearing = judged_and_applied(sessions, hearing, counts)
    return counts


def judged_and_applied(sessions, hearing, counts):
    records = [StoredSession(str(place), "simulated", each) for place, each in enumerate(sessions)]
    reference, worn = revised(hearing, fittings=()).starting_fit(), hearing.starting_fit()
    for report in visit_report(records, Safeguards(hearing)).reports:
        description = report.description
        counts["Results"] += 1
        counts["Results that must not be fitted"] += bool(description.objection)
        counts.update(f"Stopped by {edge}" for edge in report.result.edges)
        if report.stands and description.changes:
            fit, typed = description.recommended, worn.changed(description.changes_db)
            counts["Recommended fits"] += 1
            for name, each in (("Outside", fit), ("Outside in whole decibels", typed)):
                counts[name] += bool(faults(each, worn, reference, hearing.audiogram))
            hearing = hearing.fitted(
                Fitting(origin=Origin.SESSION, gains=fit.tables, features=fit.features)
            )
            hearing = revised(hearing, chosen_couplings=fit.couplings)
    return hearing


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("audiograms", type=Path)
    parser.add_argument("--people", type=int)
    parser.add_argument("--goals", type=int, default=1)
    parser.add_argument("--answers", type=int, default=5)
    options = parser.parse_args()
    people = audiograms(options.audiograms)[: options.people]
    totals = [
        sum(
            in_parallel(
                partial(course, options.goals, options.answers),
                [(index, each, calibrated) for index, each in enumerate(people)],
                "Calibrated" if calibrated else "Uncalibrated",
            ),
            Counter(),
        )
        for calibrated in (True, False)
    ]
    print(f"{len(people)} real audiograms, with simulated listeners\n")
    print("| | Calibrated | Uncalibrated |\n|---|---|---|")
    for name in (
        *("Visits", "Visits refused, in whole or in part", "Results", "Recommended fits"),
        *("Outside", "Outside in whole decibels", "Results that must not be fitted"),
        *(f"Stopped by {edge}" for edge in Edge if edge is not Edge.UNAIDED),
    ):
        print_row(name, *(each[name] for each in totals))


if __name__ == "__main__":
    main()
