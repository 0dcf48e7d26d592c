"""Exports a session's trials as CSV."""

from tuner.reports.description import Description
from tuner.reports.exports.marking import marked_csv
from tuner.reports.visit import VisitReport
from tuner.session.state import AnsweredTrial
from tuner.session.trial import OPTION_NAMES


def trials_csv(visit: VisitReport) -> bytes:
    """Export a row for each answer that counts. Undone answers appear only in the JSON export."""
    stored, session, description = visit.stored, visit.stored.session, visit.description
    names = description.option_cells(session.estimate.setting)
    columns = [f"{part}_{name}" for part in (*OPTION_NAMES.lower(), "estimate") for name in names]
    return marked_csv(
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
        ],
        (
            (stored, [n, *_trial_cells(each, description)])
            for n, each in enumerate(session.answered_trials, start=1)
        ),
    )


def _trial_cells(each: AnsweredTrial, description: Description) -> list[object]:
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
    ]
