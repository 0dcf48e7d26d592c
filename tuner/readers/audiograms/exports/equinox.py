"""Read the audiograms in the XML of Interacoustics' Equinox suite."""

from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from tuner.hearing.audiology.audiogram import Measure
from tuner.readers.audiograms.checks import LocatedPoint
from tuner.readers.audiograms.exports.parsing import holds_numbers, minute_at, text_at
from tuner.readers.audiograms.exports.points import (
    ANOTHER_TEST,
    ears_of,
    read_point,
    with_lowest_discomfort,
)
from tuner.readers.audiograms.listing import ListedAudiogram
from tuner.readers.left_out import LeftOut

_RECORDED = "Data/RecordedData/Measured/*"
"""Only the recorded curves are read: the settings use some of the same element names."""
_NOT_MEASURED = ("-2147483648", "")
_MEASURES = {
    ("AC", "HL"): Measure.AIR,
    ("BC", "HL"): Measure.BONE,
    ("AC", "UCL"): Measure.DISCOMFORT,
}


def read_sessions(root: Element) -> list[ListedAudiogram]:
    """List an audiogram for each session that has a tone test."""
    return [
        ListedAudiogram(minute_at(session, "Created"), partial(_points, session))
        for session in root.iter("Session")
        if any(_is_tone(test, curve) for test, curve in _recorded(session))
    ]


def _recorded(session: Element) -> Iterator[tuple[str, Element]]:
    """Yield each recorded curve, with the name of its test."""
    for test in session.iter("Test"):
        name = text_at(test, "TestName")
        yield from ((name, curve) for curve in test.iterfind(_RECORDED))


def _is_tone(test: str, curve: Element) -> bool:
    return test == curve.tag == "Tone"


def _points(session: Element) -> Iterator[LocatedPoint | LeftOut]:
    parts: list[LocatedPoint | LeftOut] = []
    for test, curve in _recorded(session):
        if _is_tone(test, curve):
            parts += _curve(curve)
        elif holds_numbers(curve):
            parts.append(LeftOut((curve.tag if test == "Tone" else test)[:40], ANOTHER_TEST))
    return with_lowest_discomfort(parts)


def _curve(element: Element) -> Iterator[LocatedPoint | LeftOut]:
    measured = [
        (text_at(tone, "Frequency"), level, text_at(tone, f"Status{suffix}"), masked)
        for tone in element.iter("TonePoint")
        for suffix, masked in (("UT", False), ("MT", True))
        if (level := text_at(tone, f"Intensity{suffix}")) not in _NOT_MEASURED
    ]
    if not measured:
        return
    # The misspelling is the format's.
    tags = ("Earside", "ConductionTypes", "Measurementtype", "THCondidtion")
    side, conduction, kind, condition = (text_at(element, tag)[:40] for tag in tags)
    place = f"{side} {conduction} {kind}"
    if not (measure := _MEASURES.get((conduction, kind))):
        yield LeftOut(place, "it is not air or bone thresholds, or discomfort levels by air")
    elif condition.lower() not in ("unaided", ""):
        yield LeftOut(place, f"it is marked {condition!r}, and only unaided curves are read")
    elif not (ears := ears_of(side, measure)):
        yield LeftOut(place, "it is not for one ear")
    else:
        for point in measured:
            yield from read_point(place, measure, ears, *point)
