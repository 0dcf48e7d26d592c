"""This module exports one excerpt of a session, before or after tuning, as a WAV file."""

from tuner.app.review import kept_variant
from tuner.app.stimuli import stimuli_of
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import HIGHEST_PEAK_DBFS, OutputStage
from tuner.readers.sounds import wav_bytes
from tuner.reports.exports.marking import FORMAT_VERSION
from tuner.reports.visit import VisitReport
from tuner.session import excerpts
from tuner.storage.library import LibraryStore

_USUAL_FULL_SCALE_DB_SPL = 120


def sample_wav(library_store: LibraryStore, after: bool, visit: VisitReport) -> bytes:
    """Render one excerpt under the patient's limit. Before and after share one scale."""
    report, session = visit.report, visit.stored.session
    stimuli = stimuli_of(session.setup, library_store)
    option, fit = stimuli.start, session.setup.compared.start
    if after:
        option, fit = (
            kept_variant(session).option,
            (session.override and session.override.fit) or report.result.fit,
        )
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
