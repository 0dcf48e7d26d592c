"""Marks every export with its version, whose it is, and how far to trust it."""

from collections.abc import Callable

from tuner.readers.tables.writing import as_text
from tuner.reports import phrases
from tuner.reports.concerns import calibration_mark
from tuner.reports.visit import VisitReport
from tuner.storage.store import StoredSession

FORMAT_VERSION = 1


def goal_name(stored: StoredSession) -> str | None:
    visit = stored.session.setup.visit
    return visit.goal.name if visit else None


MARKS: dict[str, Callable[[StoredSession], object]] = {
    "session": lambda stored: stored.id,
    "patient": lambda stored: as_text(stored.patient),
    "listener": lambda stored: "simulated" if stored.session.setup.simulated else "real",
    "calibration": lambda stored: calibration_mark(stored.session),
    "verdict": lambda stored: stored.session.result and stored.session.result.verdict,
    "format": lambda _: FORMAT_VERSION,
    "goal": goal_name,
}


def commented_file(visit: VisitReport, fit_name: str, notes: list[str], lines: list[str]) -> bytes:
    """Return a configuration headed by comments that say whose it is and how far to trust it."""
    report, programme = visit.report, visit.programme
    only = f"This file can hold only one programme, and holds: {programme.name}."
    heading = [
        f"Tuner export, format {FORMAT_VERSION}: the {fit_name} for {report.footer}",
        *[only] * visit.has_several_goals,
        *(
            f"{each.setup.title}: " * visit.has_several_goals
            + f"{each.verdict_title}. {each.verdict}"
            for each in programme.reports
        ),
        f"What to change: {' '.join(programme.what_to_change)}",
        *report.description.reservations,
        *([] if report.session.calibrated else [phrases.UNCALIBRATED]),
        *notes,
        report.disclaimer,
    ]
    comments = (f"# {line}" for each in heading for line in each.splitlines())
    return "\n".join([*comments, *lines, ""]).encode()
