"""Open an audiogram file. Its content tells the format, whatever its name is."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from tuner.errors import InputError, naming
from tuner.readers import verifit
from tuner.readers.audiograms.exports import apple_health, clarity, equinox, noah
from tuner.readers.audiograms.exports.parsing import parse_json, parse_xml
from tuner.readers.audiograms.listing import (
    ImportedAudiogram,
    ListedAudiogram,
    chosen,
    with_unique_labels,
)
from tuner.readers.audiograms.tables.people import read_tables
from tuner.readers.tables.rows import clinic_sheets, read_clinic_file

_XML_READERS: dict[str, Callable[[Element], list[ListedAudiogram]]] = {
    "HIMSAAudiometricStandard": noah.audiograms_in,
    "NOAH_Patients_Export": noah.read_export,
    "Patients": noah.read_export,
    "HealthData": apple_health.read_export,
    "SaData": equinox.read_sessions,
    verifit.ROOT: verifit.audiograms_in,
}


def list_audiograms(path: Path) -> list[ListedAudiogram]:
    """List the audiograms in a file, each under a label of its own."""
    with naming(path):
        audiograms = with_unique_labels(_audiograms(path))
        if not audiograms:
            raise InputError("has no thresholds for tones: fill in at least one ear")
    several = len(audiograms) > 1
    return [replace(e, source=f"{path}: {e.label}" if several else str(path)) for e in audiograms]


def read_audiogram(path: Path, which: str = "") -> ImportedAudiogram:
    """Read the file's only audiogram, or that of the person and date that ``which`` names."""
    audiograms = list_audiograms(path)
    with naming(path):
        listed = chosen(audiograms, which)
    return listed.read()


def _audiograms(path: Path) -> list[ListedAudiogram]:
    if health := apple_health.extract_audiograms(path):
        return apple_health.read_export(parse_xml(health))
    content = read_clinic_file(path)
    if isinstance(content, str) and re.match(r"\s*<[?!\w]", content):
        root = parse_xml(content.lstrip())
        if root.tag not in _XML_READERS:
            raise InputError(f"is XML of {root.tag[:40]!r}: export it as Noah or Equinox XML")
        return _XML_READERS[root.tag](root)
    if isinstance(content, str) and re.match(r"\s*(\{|\[\s*[\[\]{])", content):
        return clarity.read_listeners(parse_json(content))
    return read_tables(clinic_sheets(content))
