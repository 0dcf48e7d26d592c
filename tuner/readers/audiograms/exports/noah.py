"""Read the audiograms in HIMSA's Noah XML, alone or in an export of patients."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from xml.etree.ElementTree import Element

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Measure, Threshold
from tuner.readers.audiograms.checks import LocatedPoint
from tuner.readers.audiograms.exports.noah_curves import (
    EARPHONES,
    MEASURES,
    output_of,
    place_of,
    read_curve,
)
from tuner.readers.audiograms.exports.parsing import minute_at, parse_xml, text_at
from tuner.readers.audiograms.exports.points import with_lowest_discomfort
from tuner.readers.audiograms.listing import ListedAudiogram
from tuner.readers.left_out import LeftOut

_UNREADABLE = LeftOut("PublicData", "it is not Noah XML: export the audiogram as format 500 or 502")


def audiograms_in(audiogram: Element, label: str = "", name: str = "") -> list[ListedAudiogram]:
    """List one audiogram, or one for each kind of earphone if the two kinds disagree."""
    if not (sides := _disputed_sides(audiogram)):
        return [ListedAudiogram(label, partial(_points, audiogram, set()), name)]
    audiograms = []
    for chosen, earphones in EARPHONES.items():
        unwanted = {(other, side) for other in EARPHONES.keys() - {chosen} for side in sides}
        points = partial(_points, audiogram, unwanted)
        audiograms.append(ListedAudiogram(f"{label} {earphones}".strip(), points, name))
    return audiograms


def read_export(root: Element) -> list[ListedAudiogram]:
    """List the audiograms of each Noah action that has curves for tones."""
    # In older exports, the list of patients is itself called Patient.
    patients = [each for each in root.iter("Patient") if each.find(".//Patient") is None]
    audiograms = []
    for place, patient in enumerate(patients, start=1):
        code = text_at(patient, "NOAHPatientNumber") or text_at(patient, "PatientNo")
        name = f"{text_at(patient, 'FirstName')} {text_at(patient, 'LastName')}"
        for action in patient.iter("Action"):
            label = f"{code or f'Person {place}'} {minute_at(action, 'ActionDate')}"
            audiogram = _public_data(action)
            if audiogram is None:
                # It stays on offer, or an older audiogram would pass for the patient's latest.
                if text_at(action, "TypeOfData").lower() == "audiogram":
                    audiograms.append(ListedAudiogram(label, lambda: [_UNREADABLE], name))
            elif any(curve.tag in MEASURES for curve in audiogram):
                audiograms += audiograms_in(audiogram, label, name)
    return audiograms


def _public_data(action: Element) -> Element | None:
    """Return the action's audiogram, which may be elements, escaped text or base64."""
    audiogram = action.find("PublicData//HIMSAAudiometricStandard")
    if audiogram is not None:
        return audiogram
    text = text_at(action, "PublicData")
    try:
        return parse_xml(text if text.startswith("<") else base64.b64decode(text))
    except ValueError:
        return None


def _disputed_sides(audiogram: Element) -> set[str]:
    """Return the sides on which headphones and inserts gave different thresholds."""
    first: dict[tuple[str, int, bool], tuple[str, Threshold]] = {}
    sides = set()
    for curve in audiogram:
        transducer, side = output_of(curve)
        # A fault in a curve is reported when its audiogram is read.
        with suppress(InputError):
            for part in read_curve(curve):
                if isinstance(part, LocatedPoint) and part.measure is Measure.AIR:
                    tone = (side, part.point.frequency_hz, part.point.masked)
                    other, point = first.setdefault(tone, (transducer, part.point))
                    if other != transducer and point != part.point:
                        sides.add(side)
    return sides


def _points(audiogram: Element, unwanted: set[tuple[str, str]]) -> Iterator[LocatedPoint | LeftOut]:
    parts: list[LocatedPoint | LeftOut] = []
    for curve in audiogram:
        if curve.tag == "ToneThresholdAudiogram" and output_of(curve) in unwanted:
            parts.append(LeftOut(place_of(curve), "the other earphones were chosen"))
        else:
            parts += read_curve(curve)
    return with_lowest_discomfort(parts)
