"""Read the curves of one audiogram in HIMSA's Noah XML, formats 500 and 502."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from tuner.hearing.audiology.audiogram import LOWEST_DB_HL, Ear, Measure
from tuner.readers.audiograms.checks import LocatedPoint
from tuner.readers.audiograms.exports.parsing import holds_numbers, text_at
from tuner.readers.audiograms.exports.points import ANOTHER_TEST, ears_of, read_point
from tuner.readers.left_out import LeftOut
from tuner.readers.tables.rows import number

EARPHONES = {"AirConductor": "headphones", "InsertPhone": "inserts"}
MEASURES = {
    "ToneThresholdAudiogram": {
        **dict.fromkeys(EARPHONES, Measure.AIR),
        "BoneConductor": Measure.BONE,
    },
    "UncomfortableLevel": dict.fromkeys(EARPHONES, Measure.DISCOMFORT),
}
_HEARING_LEVEL = ("HL", "NodBWeighting", "")
_NO_MASKER = ("NoSignalApplied", "Unknown", "")


def read_curve(element: Element) -> Iterator[LocatedPoint | LeftOut]:
    """Yield the points of any child of the audiogram, or the reason for leaving them out."""
    if not holds_numbers(element):
        return
    transducer, side = output_of(element)
    place, scale = place_of(element), _condition(element, "StimulusdBWeighting")
    if element.tag not in MEASURES:
        yield LeftOut(place, ANOTHER_TEST)
    elif not (measure := MEASURES[element.tag].get(transducer)):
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
        yield from _points(element, place, measure, ears)


def output_of(element: Element) -> tuple[str, str]:
    """Split the output into transducer and side, as in ``InsertPhone`` and ``Left``."""
    output = _condition(element, "StimulusSignalOutput")[:40]
    transducer = re.sub("(Right|Left|Binaural)$", "", output)
    return transducer, output.removeprefix(transducer)


def place_of(element: Element) -> str:
    return f"{element.tag[:60]}, {''.join(output_of(element))}".removesuffix(", ")


def _points(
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
