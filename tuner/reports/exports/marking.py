"""Marks every export with its version, whose it is, and how far to trust it."""

from collections.abc import Callable, Iterable, Sequence

from tuner.readers.tables.writing import as_text, csv_bytes
from tuner.reports import phrases
from tuner.reports.concerns import calibration_mark
from tuner.reports.visit import VisitReport
from tuner.storage.store import Record

FORMAT_VERSION = 1


def goal_name(record: Record) -> str | None:
    visit = record.session.setup.visit
    return visit.goal.name if visit else None


MARKS: dict[str, Callable[[Record], object]] = {
    "session": lambda record: record.id,
    "patient": lambda record: as_text(record.patient),
    "listener": lambda record: "simulated" if record.session.setup.simulated else "real",
    "calibration": lambda record: calibration_mark(record.session),
    "verdict": lambda record: record.session.result and record.session.result.verdict,
    "format": lambda _: FORMAT_VERSION,
    "goal": goal_name,
}


def marked_csv(header: Sequence[object], rows: Iterable[tuple[Record, list[object]]]) -> bytes:
    """Return a CSV table in which every row says which session it came from."""
    marked = ([*row, *(mark(record) for mark in MARKS.values())] for record, row in rows)
    return csv_bytes([[*header, *MARKS], *marked])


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
