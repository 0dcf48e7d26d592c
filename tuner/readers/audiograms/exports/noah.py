"""Read HIMSA's Noah XML, formats 500 and 502, alone or in an export of patients."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from xml.etree.ElementTree import Element

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import LOWEST_DB_HL, Ear, Measure, Threshold
from tuner.readers.audiograms.checks import LocatedPoint
from tuner.readers.audiograms.exports.parsing import holds_numbers, minute_at, parse_xml, text_at
from tuner.readers.audiograms.exports.points import (
    ANOTHER_TEST,
    ears_of,
    read_point,
    with_lowest_discomfort,
)
from tuner.readers.audiograms.listing import ListedAudiogram
from tuner.readers.left_out import LeftOut
from tuner.readers.tables.rows import number

_UNREADABLE = LeftOut("PublicData", "it is not Noah XML: export the audiogram as format 500 or 502")
_EARPHONES = {"AirConductor": "headphones", "InsertPhone": "inserts"}
_MEASURES = {
    "ToneThresholdAudiogram": {
        **dict.fromkeys(_EARPHONES, Measure.AIR),
        "BoneConductor": Measure.BONE,
    },
    "UncomfortableLevel": dict.fromkeys(_EARPHONES, Measure.DISCOMFORT),
}
_HEARING_LEVEL = ("HL", "NodBWeighting", "")
_NO_MASKER = ("NoSignalApplied", "Unknown", "")


def audiograms_in(audiogram: Element, label: str = "", name: str = "") -> list[ListedAudiogram]:
    """List one audiogram, or one for each kind of earphone if the two kinds disagree."""
    if not (sides := _disputed_sides(audiogram)):
        return [ListedAudiogram(label, partial(_points, audiogram, set()), name)]
    audiograms = []
    for chosen, earphones in _EARPHONES.items():
        unwanted = {(other, side) for other in _EARPHONES.keys() - {chosen} for side in sides}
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
            elif any(curve.tag in _MEASURES for curve in audiogram):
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
        transducer, side = _output_of(curve)
        # A fault in a curve is reported when its audiogram is read.
        with suppress(InputError):
            for part in _read_curve(curve):
                if isinstance(part, LocatedPoint) and part.measure is Measure.AIR:
                    tone = (side, part.point.frequency_hz, part.point.masked)
                    other, point = first.setdefault(tone, (transducer, part.point))
                    if other != transducer and point != part.point:
                        sides.add(side)
    return sides


def _points(audiogram: Element, unwanted: set[tuple[str, str]]) -> Iterator[LocatedPoint | LeftOut]:
    parts: list[LocatedPoint | LeftOut] = []
    for curve in audiogram:
        if curve.tag == "ToneThresholdAudiogram" and _output_of(curve) in unwanted:
            parts.append(LeftOut(_place_of(curve), "the other earphones were chosen"))
        else:
            parts += _read_curve(curve)
    return with_lowest_discomfort(parts)


def _read_curve(element: Element) -> Iterator[LocatedPoint | LeftOut]:
    """Yield the points of any child of the audiogram, or the reason for leaving them out."""
    if not holds_numbers(element):
        return
    transducer, side = _output_of(element)
    place, scale = _place_of(element), _condition(element, "StimulusdBWeighting")
    if element.tag not in _MEASURES:
        yield LeftOut(place, ANOTHER_TEST)
    elif not (measure := _MEASURES[element.tag].get(transducer)):
        yield LeftOut(place, "it was not measured through earphones")
    elif not (ears := ears_of(side, measure)):
        yield LeftOut(place, "it is not for one ear")
    elif device := _device_worn(element, tuple(Ear) if measure is Measure.BONE else ears):
        yield LeftOut(place, f"it is aided, or the ear was covered ({device[:40]})")
    elif scale not in _HEARING_LEVEL:
        yield LeftOut(place, f"it is in dB {scale[:40]}, not dB HL")
    elif element.find(".//TonePoints") is None:
        yield LeftOut(place, "it has no points for tones")
    else:
        yield from _tones(element, place, measure, ears)


def _output_of(element: Element) -> tuple[str, str]:
    """Split the output into transducer and side, as in ``InsertPhone`` and ``Left``."""
    output = _condition(element, "StimulusSignalOutput")[:40]
    transducer = re.sub("(Right|Left|Binaural)$", "", output)
    return transducer, output.removeprefix(transducer)


def _place_of(element: Element) -> str:
    return f"{element.tag[:60]}, {''.join(_output_of(element))}".removesuffix(", ")


def _tones(
    element: Element, place: str, measure: Measure, ears: tuple[Ear, ...]
) -> Iterator[LocatedPoint | LeftOut]:
    read = partial(read_point, place, measure, ears)
    tones = list(element.iter("TonePoints"))
    # The curve's masker speaks for all its points only if none of them speaks for itself.
    all_masked = _condition(element, "MaskingSignalType") not in _NO_MASKER and not any(
        _has_masking_level(tone) or tone.find("AdditionalMaskingPoint") is not None
        for tone in tones
    )
    for tone in tones:
        frequency, retests = text_at(tone, "StimulusFrequency"), list[LocatedPoint | LeftOut]()
        for retest in tone.iter("AdditionalMaskingPoint"):
            level = text_at(retest, "AdditionalStimulusLevel")
            status = text_at(retest, "AdditionalMaskingPointStatus")
            retests += read(frequency, level, status, masked=True)
        yield from retests
        if not any(isinstance(retest, LocatedPoint) for retest in retests):
            level, status = text_at(tone, "StimulusLevel"), text_at(tone, "TonePointStatus")
            yield from read(frequency, level, status, all_masked or _has_masking_level(tone))


def _has_masking_level(tone: Element) -> bool:
    """Zero is a level, but a large negative number stands for none."""
    level_db = number(text_at(tone, "MaskingLevel"))
    return level_db is not None and level_db >= LOWEST_DB_HL


def _device_worn(element: Element, ears: tuple[Ear, ...]) -> str:
    """Return the device that was worn on these ears, or an empty string if there was none."""
    aids = (_condition(element, f"HearingInstrument_{aid}_Condition") for aid in (1, 2))
    devices = (text_at(element, f".//DeviceSolutions/{ear.title()}EarDevice") for ear in ears)
    worn = [aid for aid in aids if aid.startswith("Aided")]
    return next((device for device in (*worn, *devices) if device not in ("None", "")), "")


def _condition(element: Element, name: str) -> str:
    return text_at(element, f"AudMeasurementConditions/{name}")
