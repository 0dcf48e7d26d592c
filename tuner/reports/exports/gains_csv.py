"""Exports the gains of each of a visit's goals as CSV."""

from collections.abc import Iterator

from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.reports import phrases
from tuner.reports.aid.description import AidDescription
from tuner.reports.exports.marking import marked_csv
from tuner.reports.visit import VisitReport


def gains_csv(visit: VisitReport) -> bytes:
    rows = (
        (report.stored, row)
        for report in visit.reports
        for row in _rows(AidDescription.of(report.description), visit.has_several_goals)
    )
    return marked_csv(["ear", "fit", "input_db_spl", *FREQUENCIES_HZ, "recommended"], rows)


def _rows(description: AidDescription, among_others: bool) -> Iterator[list[object]]:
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
    named = (name for name in reversed(fits) if fits[name] == description.recommended)
    recommended = next(named) if description.changes or among_others else "start"
    if description.objection:
        recommended = phrases.DO_NOT_FIT
    return (
        [ear, name, level, *(f"{gain_db:z.2f}" for gain_db in row), recommended]
        for ear in gains_db["start"]
        for name, by_ear in gains_db.items()
        for level, row in zip(INPUT_LEVELS_DB_SPL, by_ear[ear], strict=True)
    )
