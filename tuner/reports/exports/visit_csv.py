"""Exports a visit's gains, or a session's trials, as CSV."""

from collections.abc import Iterable, Iterator, Sequence

from tuner.devices.options import Option
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.readers.observations.headings import AS_HEARD
from tuner.readers.tables.writing import csv_bytes
from tuner.reports import phrases
from tuner.reports.aid.description import AidDescription
from tuner.reports.aid.features import in_use
from tuner.reports.description import Description
from tuner.reports.exports.marking import MARKS
from tuner.reports.visit import VisitReport
from tuner.session.state import AnsweredTrial
from tuner.session.trial import OPTION_NAMES
from tuner.storage.store import StoredSession


def gains_csv(visit: VisitReport) -> bytes:
    rows = (
        (report.stored, row)
        for report in visit.reports
        for row in _gain_rows(AidDescription.of(report.description), visit.has_several_goals)
    )
    return _marked_csv(
        ["ear", "fit", "input_db_spl", *FREQUENCIES_HZ, "recommended", "features"], rows, unmarked=1
    )


def _gain_rows(description: AidDescription, among_others: bool) -> Iterator[list[object]]:
    fits = description.fits
    if among_others or description.compared.moved_from:
        fits = {"worn": description.compared.worn, **fits, "programme": description.recommended}
    gains_db = {name: {e: t.array for e, t in fit.tables.items()} for name, fit in fits.items()}
    gains_db["change"] = {
        e: gains_db["result"][e] - start for e, start in gains_db["start"].items()
    }
    if description.session.setup.visit:
        typed = not description.objection
        gains_db["to type"] = {ear: db * typed for ear, db in description.changes_db.items()}
    features = {name: in_use(fit.features) for name, fit in fits.items()}
    features["to type"] = " ".join(description.feature_changes)
    named = (name for name in reversed(fits) if fits[name] == description.recommended)
    recommended = next(named) if description.changes or among_others else "start"
    if description.objection:
        recommended = phrases.DO_NOT_FIT
    return (
        [
            ear,
            name,
            level,
            *(f"{gain_db:z.2f}" for gain_db in row),
            recommended,
            features.get(name, ""),
        ]
        for ear in gains_db["start"]
        for name, by_ear in gains_db.items()
        for level, row in zip(INPUT_LEVELS_DB_SPL, by_ear[ear], strict=True)
    )


def trials_csv(visit: VisitReport) -> bytes:
    """Export a row for each answer that counts. Undone answers appear only in the JSON export."""
    stored, session, description = visit.stored, visit.stored.session, visit.description
    names = description.option_cells(session.estimate.setting)
    columns = [f"{part}_{name}" for part in (*OPTION_NAMES.lower(), "estimate") for name in names]
    heard = [f"{AS_HEARD}{part}_{name}" for part in OPTION_NAMES.lower() for name in names]
    trials = session.answered_trials
    return _marked_csv(
        [
            "trial",
            "role",
            "time",
            "response_s",
            "excerpt",
            "answer",
            "expected",
            *columns,
            "strength",
            *heard,
        ],
        (
            (stored, [n, *_trial_cells(each, pair.options, description)])
            for n, (each, pair) in enumerate(zip(trials, session.as_heard(trials), strict=True), 1)
        ),
    )


def _trial_cells(
    each: AnsweredTrial, as_heard: Sequence[Option], description: Description
) -> list[object]:
    options = (*each.trial.options, each.answered.estimate.setting)
    return [
        each.trial.role,
        each.answered.at.isoformat(timespec="seconds"),
        f"{each.response_s:.2f}",
        each.trial.excerpt + 1,
        each.label,
        OPTION_NAMES[each.trial.expected],
        *(cell for option in options for cell in description.option_cells(option).values()),
        each.answer.strength,
        *(cell for option in as_heard for cell in description.option_cells(option).values()),
    ]


def _marked_csv(
    header: Sequence[object], rows: Iterable[tuple[StoredSession, list[object]]], unmarked: int = 0
) -> bytes:
    """Return a CSV table in which every row says which session it came from.

    The last ``unmarked`` columns follow the marks, whose places programs may rely on.
    """
    at = len(header) - unmarked
    marked = (
        [*row[:at], *(mark(stored) for mark in MARKS.values()), *row[at:]] for stored, row in rows
    )
    return csv_bytes([[*header[:at], *MARKS, *header[at:]], *marked])
