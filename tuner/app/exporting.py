"""A visit can be exported in these formats, and all sessions' answers or results as one table."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from threading import Event

from tuner.app.follow_up import outcome_of
from tuner.app.history import course
from tuner.app.kinds import kind_of
from tuner.app.library.catalogue import Library
from tuner.app.review import kept_variant
from tuner.app.stimuli import stimuli_of
from tuner.audio.stimuli.sounds import bundled_clips
from tuner.devices.options import Option
from tuner.errors import InputError, require_not_cancelled
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import HIGHEST_PEAK_DBFS, OutputStage
from tuner.learning.estimate import Estimate
from tuner.readers.files import write_bytes
from tuner.readers.sounds import wav_bytes
from tuner.reports.description import Table
from tuner.reports.exports.columns import Cells, Masked
from tuner.reports.exports.equalizer_apo import equalizer_apo
from tuner.reports.exports.marking import FORMAT_VERSION
from tuner.reports.exports.openmha import openmha
from tuner.reports.exports.results_table import results_table
from tuner.reports.exports.sessions_table import sessions_table
from tuner.reports.exports.visit_csv import gains_csv, trials_csv
from tuner.reports.exports.visit_json import visit_json
from tuner.reports.phrases import counted
from tuner.reports.printed.document import Background
from tuner.reports.printed.plain_words import HomeWords
from tuner.reports.visit import VisitReport
from tuner.session import excerpts
from tuner.storage.follow_ups import Outcome
from tuner.storage.library import LibraryStore
from tuner.storage.store import Store, StoredSession

Exporter = Callable[[VisitReport], bytes]
_MOST_EARLIER = 4
_USUAL_FULL_SCALE_DB_SPL = 120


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

    def serves(self, stored: StoredSession) -> bool:
        return self.kind in (None, stored.session.setup.compared.kind)

    def content(self, visit: VisitReport) -> bytes:
        if not self.serves(visit.stored):
            raise InputError("This session compared recordings, so it has no gains")
        return self.exporter(visit)

    def write(self, path: Path, visit: VisitReport) -> None:
        write_bytes(path, self.content(visit), for_services=self.for_services)

    def file_name(self, stored: StoredSession) -> str:
        """Give a file name that is valid on every system, whatever the patient's code."""
        code, day = re.sub(r"[^\w-]+", "_", stored.patient), stored.session.started.at.date()
        name = stored.visit if self.whole_visit else stored.id
        if (place := stored.session.setup.visit) and not self.whole_visit:
            name += f"_{place.goal.name}"
        kind = "" if self.suffix == f".{self.name}" else f"_{self.name}"
        return f"tuner_{code}_{day}_{name}{kind}{self.suffix}"


def formats(
    report_pdf: Callable[[VisitReport, HomeWords, Background, bool], bytes],
    library_store: LibraryStore,
    store: Store | None = None,
) -> dict[str, Format]:
    """Give every format by name. Drawing the PDF takes Qt, so the caller supplies that."""

    def pdf(visit: VisitReport, evidence: bool = False) -> bytes:
        words = Library(library_store).wording(visit.stored.session.setup.language)
        return report_pdf(
            visit, words, _background(store, visit) if store else Background(), evidence
        )

    in_full = partial(pdf, evidence=True)
    before, after = (partial(_sample_wav, library_store, each) for each in (False, True))
    known = [
        Format("pdf", "PDF report", ".pdf", pdf, whole_visit=True),
        Format("evidence", "PDF report with the evidence", ".pdf", in_full, whole_visit=True),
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


def _background(store: Store, visit: VisitReport) -> Background:
    """Gather the aid's name and the latest of the visits before this one, the newest first."""
    patient = store.patient_of(visit.stored.id)
    earlier = list(takewhile(lambda each: each.id != visit.stored.visit, course(store, patient)))
    latest, rows = earlier[-_MOST_EARLIER:], []
    for each in reversed(latest):
        first, *others = each.changes or [f"{'; '.join(each.goals)}: no change."]
        programmed = (each.programmed or "not said") if each.changes else "–"
        said = programmed.capitalize(), (each.outcome or "–").capitalize()
        rows += [[f"{each.date:%Y-%m-%d}", first, *said], *(["", line, "", ""] for line in others)]
    more = len(earlier) - len(latest)
    note = f"The record holds {counted(more, 'older visit')}." * bool(more)
    header = ["Date", "What was advised then (dB)", "Programmed", "Afterwards"]
    history = Table("Earlier visits", header, rows, note, labels=len(header))
    return Background(patient.hearing.aid, history if rows else None)


def choose(known: dict[str, Format], path: Path, name: str | None) -> Format:
    """Give the named format, or else the one that the file's extension names."""
    wanted = (name or path.suffix.removeprefix(".")).lower()
    if wanted not in known:
        raise InputError(f"{path}: there is no format {wanted!r}: choose from {', '.join(known)}")
    return known[wanted]


def export_table(
    store: Store, path: Path, stop: Event | None = None, *, identified: bool = False
) -> str:
    """Write the answers as one table, and say what was written."""

    def cells(stored: StoredSession, as_set: Sequence[Option], heard: Sequence[Option]) -> Cells:
        subject = stored.session.setup.compared.subject
        return kind_of(subject).answer_cells(subject, as_set, heard)

    table = partial(sessions_table, cells_of=cells)
    return _export_sessions(store, path, table, stop, identified=identified, answered_only=True)


def export_results(store: Store, path: Path, *, identified: bool = False) -> str:
    """Write a row for each session, and say what was written."""

    def cells(stored: StoredSession, estimate: Estimate) -> Cells:
        subject = stored.session.setup.compared.subject
        return kind_of(subject).result_cells(subject, estimate)

    def outcome(stored: StoredSession) -> str:
        said = outcome_of(store.followed(stored.id), stored.id)
        return said if said in tuple(Outcome) else ""

    table = partial(results_table, cells_of=cells, outcome_of=outcome)
    return _export_sessions(store, path, table, None, identified=identified, answered_only=False)


def _export_sessions(
    store: Store,
    path: Path,
    table_of: Callable[[Iterable[Masked]], bytes],
    stop: Event | None,
    *,
    identified: bool,
    answered_only: bool,
) -> str:
    """Write a table of consenting and simulated listeners' sessions, under pseudonyms.

    An ``identified`` table holds everyone's, by code.
    """
    summaries, pseudonyms, exported = store.summaries(), store.populations.pseudonyms(), []
    held = [each for each in summaries if identified or each.session in pseudonyms]
    left_out = len({each.patient for each in summaries} - {each.patient for each in held})
    if not identified:
        # The order of the visits would tell who is who.
        held.sort(key=lambda each: pseudonyms[each.session])

    def sessions() -> Iterator[Masked]:
        begun = Counter[str]()
        for summary in held:
            require_not_cancelled(stop)
            stored = store.stored_session(summary.session)
            name = pseudonyms.get(summary.session, "")
            begun[name] += 1
            if stored.session.answered_trials or not answered_only:
                exported.append(stored.id)
                yield stored, {} if identified else _masks(stored, name, begun[name])

    table = table_of(sessions())
    if not exported and left_out:
        raise InputError(
            "No patient who has answered has consented to sharing, so there is no table to "
            "export: record their consent on the Patients page"
        )
    if not exported:
        raise InputError("No session has an answer yet, so there is no table to export")
    write_bytes(path, table)
    names = "by patient code" if identified else "under pseudonyms"
    said = f"Sessions written to {path}, {names}: {len(exported)}."
    if left_out:
        said += f" Patients left out because they have not consented to sharing: {left_out}."
    return said


def _masks(stored: StoredSession, pseudonym: str, number: int) -> dict[str, str]:
    """Give a cell in place of each one that could lead to the patient.

    Reports print the session's id beside the code, the clinic's diary says who came at what time,
    and a sound that the clinic added may be named after the patient who brought it.
    """
    material = stored.session.setup.material
    masks = {"subject": pseudonym, "patient": pseudonym, "session": f"{pseudonym}-{number}"}
    if not material.clips <= bundled_clips().keys():
        digest = hashlib.sha256("".join(sorted(material.clips)).encode()).hexdigest()
        masks["sound"] = f"{material.sound_type} {digest[:6]}"
    return masks | {"time": ""}


def _sample_wav(library_store: LibraryStore, after: bool, visit: VisitReport) -> bytes:
    """Render one excerpt under the patient's limit. Before and after share one scale."""
    report, session = visit.report, visit.stored.session
    stimuli = stimuli_of(session.setup, library_store)
    option, fit = stimuli.start, session.setup.compared.start
    if after:
        option = kept_variant(session).option
        fit = (session.override and session.override.fit) or report.result.fit
    lowered_db = session.conditions.headroom.lowered_db
    pressure = stimuli.pressure(option, fit, excerpts.SAMPLE, lowered_db)
    today = report.description.today
    limits = {ear: session.limits[ear].at_most(today.limit_db_spl(ear)) for ear in Ear}
    peak_db_spl = max(limit.peak_db_spl for limit in limits.values())
    full_scale_db_spl = max(_USUAL_FULL_SCALE_DB_SPL, round(peak_db_spl - HIGHEST_PEAK_DBFS))
    output = OutputStage(full_scale_db_spl=dict.fromkeys(Ear, full_scale_db_spl), limits=limits)
    comment = (
        f"Tuner export, format {FORMAT_VERSION}: {report.footer}. "
        f"Nominal full scale: {full_scale_db_spl} dB"
    )
    if visit.has_several_goals:
        comment += f". It holds only one of the visit's goals: {session.setup.title}"
    if after and report.description.objection:
        comment += f". {report.description.objection}"
    return wav_bytes(output.deliver(pressure).samples, comment)
