"""Open an audiogram file. Its content tells the format, whatever its name is."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from shlex import quote
from xml.etree.ElementTree import Element

from tuner.errors import InputError, naming
from tuner.hearing.audiology.audiogram import Measure
from tuner.readers import verifit
from tuner.readers.audiograms.exports import apple_health, clarity, equinox, noah
from tuner.readers.audiograms.exports.parsing import parse_json, parse_xml
from tuner.readers.audiograms.listing import ImportedAudiogram, ListedAudiogram, with_unique_labels
from tuner.readers.audiograms.tables.people import audiograms_in
from tuner.readers.audiograms.tables.proposal import propose
from tuner.readers.choosing import chosen_label
from tuner.readers.left_out import summary
from tuner.readers.tables.grid import Grid, grid_of, opened
from tuner.readers.tables.headers import columns_headed
from tuner.readers.tables.mapping import NO_CORRECTIONS, Corrections, MappedSection
from tuner.validation import revised

_MOST_HEADINGS = 60
_XML_READERS: dict[str, Callable[[Element], list[ListedAudiogram]]] = {
    "HIMSAAudiometricStandard": noah.audiograms_in,
    "NOAH_Patients_Export": noah.read_export,
    "Patients": noah.read_export,
    "HealthData": apple_health.read_export,
    "SaData": equinox.read_sessions,
    verifit.ROOT: lambda root: [verifit.session_in(root)],
}


def read_audiogram(
    path: Path, which: str = "", corrections: Corrections = NO_CORRECTIONS
) -> ImportedAudiogram:
    """Read the file's only audiogram, or that of the person and date that ``which`` names."""
    audiograms = list_audiograms(path, corrections)
    names = {listed.label: listed.name for listed in audiograms}
    joins = " ".join(f"--column ignored={quote(each)}" for each in audiograms[0].differs_in[:3])
    with naming(path):
        label = chosen_label(names, which, "audiograms", joins and f"say so with {joins}")
    imported = next(listed for listed in audiograms if listed.label == label).read()
    if corrections.measure and not imported.audiogram.points(asked := Measure(corrections.measure)):
        raise InputError(
            f"{path}: has no {asked.label.lower()}: --measure holds only where the file does not "
            f"say what was measured{summary(imported.skipped)}"
        )
    return imported


def list_audiograms(path: Path, corrections: Corrections = NO_CORRECTIONS) -> list[ListedAudiogram]:
    """List the audiograms in a file, each under a label of its own."""
    with naming(path):
        content = open_audiograms(path)
        if isinstance(content, dict):
            content = audiograms_in(_mapping(content, corrections))
        elif corrections.named:
            raise InputError("is not a table, so it has no column to name")
        audiograms = with_unique_labels(content)
    several = len(audiograms) > 1
    return [replace(e, source=f"{path}: {e.label}" if several else str(path)) for e in audiograms]


def open_audiograms(path: Path) -> list[ListedAudiogram] | Grid:
    """Return the audiograms of an export, or the cells of a table, which still need a mapping."""
    if health := apple_health.extract_audiograms(path):
        return apple_health.read_export(parse_xml(health))
    content = opened(path)
    if isinstance(content, str) and re.match(r"\s*<[?!\w]", content):
        root = parse_xml(content.lstrip())
        if root.tag not in _XML_READERS:
            raise InputError(f"is XML of {root.tag[:40]!r}: export it as Noah or Equinox XML")
        return _XML_READERS[root.tag](root)
    if isinstance(content, str) and re.match(r"\s*(\{|\[\s*[\[\]{])", content):
        return clarity.read_listeners(parse_json(content))
    return grid_of(content)


def _mapping(grid: Grid, corrections: Corrections) -> list[MappedSection]:
    """Refuse a ``--column`` that makes no difference, since its heading is probably mistyped."""
    mapping = propose(grid, corrections)
    headers = [table.section.header for table in mapping]
    for heading in corrections.named:
        others = {text: said for text, said in corrections.named.items() if text != heading}
        is_headed = any(columns_headed(header, heading) for header in headers)
        if not is_headed and mapping == propose(grid, revised(corrections, named=others)):
            cells = dict.fromkeys(cell[:40] for header in headers for cell in header.cells if cell)
            listed = ", ".join(list(cells)[:_MOST_HEADINGS]) or "not found"
            raise InputError(f"has no column {heading!r}: its headings are {listed}")
    return mapping
