"""Commands that list and export sessions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tuner.cli.options import Data, Json
from tuner.cli.printing import print_json, print_table, remark
from tuner.errors import InputError

if TYPE_CHECKING:
    from tuner.reports.printed.document import Background
    from tuner.reports.printed.plain_words import HomeWords
    from tuner.reports.visit import VisitReport
    from tuner.storage.store import Store


def sessions(
    data: Data = None,
    as_json: Json = False,
    table: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write the answers, for tuner fit choices.")
    ] = None,
    results: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write a row for each session's result.")
    ] = None,
    identified: Annotated[
        bool,
        typer.Option(
            "--identified",
            help="Put every patient in these tables, by code. "
            "Otherwise they hold those who consented, under pseudonyms.",
        ),
    ] = False,
) -> None:
    """List the stored sessions, or write their answers or their results as one table."""
    from tuner.storage.store import Store

    if table and results and table.resolve() == results.resolve():
        raise InputError(f"--table and --results both name {table}: give each a file of its own")
    found = []
    if reason := _why_no_records(data):
        if table or results:
            raise InputError(reason)
        remark(reason)
    else:
        with Store(data) as store:
            if table:
                from tuner.app.exporting import export_table

                remark(export_table(store, table, identified=identified))
            if results:
                from tuner.app.exporting import export_results

                remark(export_results(store, results, identified=identified))
            if as_json or not (table or results):
                found = store.summaries()
    if as_json:
        print_json([summary.model_dump(mode="json") for summary in found])
    if as_json or table or results:
        return
    print_table(
        ["Session", "Patient", "Started", "State", "Answers", "Verdict at the time", "Listener"],
        [
            (
                *(each.session, each.patient, f"{each.started:%Y-%m-%d %H:%M}"),
                *(each.state, each.answers, each.verdict or "-"),
                "simulated" if each.simulated else "real",
            )
            for each in found
        ],
    )


def export(
    session: str,
    file: Path,
    data: Data = None,
    format_name: Annotated[
        str | None, typer.Option("--format", metavar="NAME", help="By default, the extension.")
    ] = None,
) -> None:
    """Write a session's visit as pdf, json or gains, or the session alone as another format.

    The others are csv (the trials), openmha, apo, before and after.
    """
    from tuner.storage.store import Store

    if reason := _why_no_records(data):
        raise InputError(f"There is no session {session!r}. {reason}")
    with Store(data) as store:
        write_export(store, store.stored_session(session).id, file, format_name)


def _why_no_records(data: Path | None) -> str | None:
    """Say why there are no records to read, without opening the store, which would create it."""
    from tuner.storage.faults import explained
    from tuner.storage.own_files import STORE, data_folder

    folder = data_folder(data)
    with explained(folder):
        return None if (folder / STORE).exists() else f"{folder} holds no records: check --data"


def write_export(store: "Store", session_id: str, path: Path, format_name: str | None) -> None:
    from tuner.app.exporting import choose, formats
    from tuner.app.history import visit_now

    known = formats(_report_pdf, store.library_store, store)
    known["pdf"] = known.pop("evidence")
    chosen = choose(known, path, format_name)
    report = visit_now(store, session_id)
    chosen.write(path, report)
    stored, visit = report.stored, [each.stored for each in report.sessions]
    if len(visit) > 1 and not chosen.whole_visit:
        others = ", ".join(f"{r.id} ({r.session.setup.title})" for r in visit if r.id != stored.id)
        remark(
            f"This format holds one goal, here “{stored.session.setup.title}”. "
            f"The visit’s other sessions are {others}"
        )


def _report_pdf(
    visit: "VisitReport", words: "HomeWords", background: "Background", evidence: bool
) -> bytes:
    from tuner.gui.paper.pdf import report_pdf, start_offscreen

    start_offscreen()
    return report_pdf(visit, words, background, evidence)
