"""Exports a result's gains as a configuration for Equalizer APO."""

from tuner.hearing.audiology.audiogram import CHANNELS
from tuner.hearing.audiology.fit import EarMode
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ
from tuner.reports.aid.description import AidDescription
from tuner.reports.aid.features import not_exported
from tuner.reports.exports.marking import commented_file
from tuner.reports.visit import VisitReport


def equalizer_apo(visit: VisitReport) -> bytes:
    """Export the gain for 65 dB speech, with one preamp that keeps it from clipping."""
    name, fit = AidDescription.of(visit.report.description).final
    highest_db = max(0, *(table.at(65).max() for table in fit.tables.values()))
    lines = [f"Preamp: {-highest_db:z.2f} dB"]
    for ear in CHANNELS:
        channel = ear[0].upper()
        lines.append(f"Channel: {channel}")
        if ear in fit.tables:
            points = zip(FREQUENCIES_HZ, fit.tables[ear].at(65), strict=True)
            lines.append("GraphicEQ: " + "; ".join(f"{hz} {db:z.2f}" for hz, db in points))
        elif fit.modes[ear] is EarMode.SILENT:
            lines.append(f"Copy: {channel}=0.0")
    notes = [
        "The gain for 65 dB speech. Equalizer APO has no compression and NO LIMITER.",
        "Nothing in this file keeps sound under the patient's limit.",
        "Loud sounds get this gain too, so start with the volume low.",
        *not_exported(fit.features),
    ]
    return commented_file(visit, name, notes, [*lines, "Channel: all"])
