"""A visit can be exported in these formats, and all sessions as one table."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event

from tuner.app.kinds import kind_of
from tuner.app.library.catalogue import Library
from tuner.app.sample_export import sample_wav
from tuner.devices.options import Option
from tuner.errors import InputError, require_not_cancelled
from tuner.readers.files import write_bytes
from tuner.reports.exports.equalizer_apo import equalizer_apo
from tuner.reports.exports.gains_csv import gains_csv
from tuner.reports.exports.openmha import openmha
from tuner.reports.exports.sessions_table import Described, sessions_table
from tuner.reports.exports.trials_csv import trials_csv
from tuner.reports.exports.visit_json import visit_json
from tuner.reports.printed.plain_words import HomeWords
from tuner.reports.visit import VisitReport
from tuner.storage.library import LibraryStore
from tuner.storage.store import Record, Store

Exporter = Callable[[VisitReport], bytes]


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    suffix: str
    exporter: Exporter
    kind: str | None = None
    """This is the only kind of session that the format serves, or ``None`` if it serves all."""
    whole_visit: bool = False
    """This says whether it holds every goal of a visit, and not only the chosen one."""
    for_services: bool = False
    """This says whether a Windows service reads the file, as Equalizer APO does."""

    def serves(self, record: Record) -> bool:
        return self.kind in (None, record.session.setup.compared.kind)

    def content(self, visit: VisitReport) -> bytes:
        if not self.serves(visit.record):
            raise InputError("This session compared recordings, so it has no gains")
        return self.exporter(visit)

    def write(self, path: Path, visit: VisitReport) -> None:
        write_bytes(path, self.content(visit), for_services=self.for_services)

    def file_name(self, record: Record) -> str:
        """Give a file name that is valid on every system, whatever the patient's code."""
        code, day = re.sub(r"[^\w-]+", "_", record.patient), record.session.started.at.date()
        name = record.visit if self.whole_visit else record.id
        if (place := record.session.setup.visit) and not self.whole_visit:
            name += f"_{place.goal.name}"
        kind = "" if self.suffix == f".{self.name}" else f"_{self.name}"
        return f"tuner_{code}_{day}_{name}{kind}{self.suffix}"


def formats(
    report_pdf: Callable[[VisitReport, HomeWords], bytes], library_store: LibraryStore
) -> dict[str, Format]:
    """Give every format by name. Drawing the PDF takes Qt, so the caller supplies that."""

    def pdf(visit: VisitReport) -> bytes:
        words = Library(library_store).wording(visit.record.session.setup.language)
        return report_pdf(visit, words)

    before, after = (partial(sample_wav, library_store, each) for each in (False, True))
    known = [
        Format("pdf", "PDF report", ".pdf", pdf, whole_visit=True),
        Format("gains", "Gain table (CSV)", ".csv", gains_csv, "aid", whole_visit=True),
        Format("openmha", "openMHA configuration", ".cfg", openmha, "aid"),
        Format(
            "apo", "Equalizer APO configuration", ".txt", equalizer_apo, "aid", for_services=True
        ),
        Format("after", "Sound after tuning (WAV)", ".wav", after),
        Format("before", "Sound before tuning (WAV)", ".wav", before),
        Format("csv", "Trials (CSV)", ".csv", trials_csv),
        Format("json", "Everything (JSON)", ".json", visit_json, whole_visit=True),
    ]
    return {each.name: each for each in known}


def choose(known: dict[str, Format], path: Path, name: str | None) -> Format:
    """Give the named format, or else the one that the file's extension names."""
    wanted = (name or path.suffix.removeprefix(".")).lower()
    if wanted not in known:
        raise InputError(f"{path}: there is no format {wanted!r}: choose from {', '.join(known)}")
    return known[wanted]


def export_table(store: Store, path: Path, stop: Event | None = None) -> int:
    """Write every session's answers as one table, and return the number of sessions with any."""
    exported = []

    def records() -> Iterator[Record]:
        for summary in store.summaries():
            require_not_cancelled(stop)
            record = store.record(summary.session)
            if record.session.answered_trials:
                exported.append(record.id)
                yield record

    def features(record: Record, options: Sequence[Option]) -> Described:
        subject = record.session.setup.compared.subject
        return kind_of(subject).table_features(subject, options)

    table = sessions_table(records(), features)
    if not exported:
        raise InputError("No session has an answer yet, so there is no table to export")
    write_bytes(path, table)
    return len(exported)
