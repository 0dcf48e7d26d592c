"""Read the audiograms in Apple Health's ``export.xml``, which may be hundreds of MB."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO
from xml.etree.ElementTree import Element

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.readers.audiograms.checks import LocatedPoint
from tuner.readers.audiograms.exports.points import NO_RESPONSE, read_point
from tuner.readers.audiograms.listing import ListedAudiogram
from tuner.readers.left_out import LeftOut
from tuner.readers.tables.rows import number

_PIECE_BYTES = 2**20
_WINDOW_BYTES = 2**16
"""This is more than the export's preamble takes, and more than any audiogram."""
_MOST_AUDIOGRAMS = 1000
_START, _END = b"<Audiogram", b"</Audiogram>"


def extract_audiograms(path: Path) -> bytes | None:
    """Return a Health export with only its audiograms left, or ``None`` for any other file."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            if b"<HealthData" not in file.read(_WINDOW_BYTES):
                return None
            file.seek(0)
            return b"<HealthData>%b</HealthData>" % b"".join(_audiograms(file))
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}): check the path") from error


def read_export(root: Element) -> list[ListedAudiogram]:
    return [
        ListedAudiogram(_label(each), partial(_points, each)) for each in root.iter("Audiogram")
    ]


def _label(audiogram: Element) -> str:
    return f"{audiogram.get('startDate', '')[:16]} {audiogram.get('sourceName', '')[:40]}".strip()


def _audiograms(file: BinaryIO) -> list[bytes]:
    """Search for the tags piece by piece, which is far quicker than parsing every record."""
    found: list[bytes] = []
    rest = b""
    while piece := file.read(_PIECE_BYTES):
        *ended, rest = (rest[-_WINDOW_BYTES:] + piece).split(_END)
        found += (text[max(text.rfind(_START), 0) :][-_WINDOW_BYTES:] + _END for text in ended)
        if len(found) > _MOST_AUDIOGRAMS:
            raise InputError(f"has over {_MOST_AUDIOGRAMS:,} audiograms: keep those that you need")
    if b"</HealthData>" not in rest:
        raise InputError("is an Apple Health export that was cut short: export it again")
    return found


def _points(audiogram: Element) -> Iterator[LocatedPoint | LeftOut]:
    for point in audiogram.iter("SensitivityPoint"):
        for ear in Ear:
            if level := point.get(f"{ear}EarValue"):
                yield from _point(point, ear, level)


def _point(point: Element, ear: Ear, level: str) -> Iterator[LocatedPoint | LeftOut]:
    frequency = f"{point.get('frequencyValue', '')[:20]} {point.get('frequencyUnit', '')[:20]}"
    place, unit = f"{ear.title()} ear", point.get(f"{ear}EarUnit", "")
    if unit.replace(" ", "") != "dBHL":
        yield LeftOut(f"{place}, {frequency}", f"it is in {unit[:20]!r}, not dB HL")
        return
    # A level at the top of the test's range says only that the threshold is at least that.
    level_db, top_db = number(level), number(point.get(f"{ear}EarClampingRangeUpperBound", ""))
    at_top = level_db is not None and top_db is not None and level_db >= top_db
    masked = point.get(f"{ear}EarMasked", "").lower() in ("yes", "true", "1")
    yield from read_point(
        place, Measure.AIR, (ear,), frequency, level, NO_RESPONSE if at_top else "", masked
    )
