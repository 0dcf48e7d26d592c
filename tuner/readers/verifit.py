"""Read an Audioscan Verifit 2 session: its audiogram, and its speech maps with their targets.

The client's name and other details are never looked at.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from xml.etree.ElementTree import Element

from tuner.errors import InputError, naming
from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ
from tuner.hearing.audiology.present_gains import Cell
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.audiograms.checks import LocatedPoint
from tuner.readers.audiograms.exports.parsing import text_at
from tuner.readers.audiograms.exports.points import ears_of, read_point
from tuner.readers.audiograms.listing import ListedAudiogram
from tuner.readers.gains.readings import GainSets, ImportedGains, Reading, checked, measure_of
from tuner.readers.left_out import LeftOut, notes_of, summary
from tuner.readers.tables.notation import checked_frequency_hz

ROOT = "session"
_RESPONSE = re.compile(r"map_(rear|sar)spl(\d+)")
"""These are on the ear and in the test box. A last letter would mark the peaks or the valleys."""


@dataclass(frozen=True)
class VerifitSession(ListedAudiogram):
    gains: GainSets = field(default_factory=dict)


def session_in(root: Element) -> VerifitSession:
    return VerifitSession(root.get("date", ""), partial(_points, root), gains=_gain_sets(root))


def _gain_sets(root: Element) -> GainSets:
    """Where an ear was measured twice at one level, each of those tests gives a set of its own."""
    runs = [(ear, slot, level) for ear, _, slot, level, fault in _responses(root) if not fault]
    counts = Counter((ear, level) for ear, _, level in runs)
    rivals = {(ear, slot) for ear, slot, level in runs if counts[ear, level] > 1}
    sets: GainSets = {}
    for slot in sorted({slot for _, slot in rivals}) or [""]:
        label = f"{root.get('date', '')} {slot and 'test'} {slot}".strip()
        sets[label] = partial(_gains, root, {rival for rival in rivals if rival[1] != slot})
    return sets


def _points(root: Element) -> Iterator[LocatedPoint | LeftOut]:
    for curve in root.iterfind("clientdata/*[tonepoint]"):
        side, transducer = curve.get("ear", ""), text_at(curve, "*/transducer").lower()
        place = f"{side} {curve.tag}"[:60]
        measure = Measure.BONE if "bone" in transducer else Measure.AIR
        if curve.tag != "tonethresholdaudiogram" or re.search("field|speaker", transducer):
            yield LeftOut(place, "it is not thresholds by earphone or by bone")
        elif text_at(curve, "*/units") not in ("HL", "dBHL") or not (
            ears := ears_of(side, measure)
        ):
            yield LeftOut(place, "it is not one ear’s levels in dB HL")
        else:
            for point in curve.iter("tonepoint"):
                hz, db, status = (text_at(point, tag) for tag in ("frequency", "value", "status"))
                yield from read_point(place, measure, ears, hz, db.strip("_"), status)
    for test in root.iterfind("test[@name='audiometry']"):
        for name, measure in (("bc", Measure.BONE), ("ucl", Measure.DISCOMFORT)):
            if test.get(name) == "entered":
                yield LeftOut(f"{test.get('side')} {measure.label.lower()}", "type them in")


def _responses(root: Element) -> Iterator[tuple[Ear, Element, str, int, str]]:
    """Yield each curve with its ear, its test's number, its level and any fault."""
    for ear in Ear:
        for curve in root.iterfind(f"test[@name='speechmap'][@side='{ear}']/data"):
            if found := _RESPONSE.fullmatch(curve.get("internal", "")):
                signal = curve.get("stim_type", "speech")[:40]
                level = re.fullmatch(r"\D*(\d\d)", curve.get("stim_level", ""))
                fault = "" if level else "it has no input level"
                if not re.fullmatch(r"speech\D*", signal):
                    fault = f"its signal is {signal!r}, and only speech is read"
                if found[1] == "sar":
                    fault = "it was measured in the test box, and not on the ear"
                yield ear, curve, found[2], int(level[1]) if level else 0, fault


def _gains(root: Element, unchosen: set[tuple[Ear, str]]) -> ImportedGains:
    readings, notes = [], []
    for ear, curve, slot, level, fault in _responses(root):
        place = f"{ear} ear, test {slot}"
        if fault or (ear, slot) in unchosen:
            notes.append(LeftOut(place, fault or "another test at its level was chosen"))
            continue
        targets = root.findall(f"test[@side='{ear}']/data[@internal='map_rear_targetspl{slot}']")
        for each in (curve, *targets):
            measure = measure_of(Quantity.AIDED_RESPONSE, each is not curve)
            with naming(place):
                levels = _by_frequency(root, each)
            readings += [Reading(place, Cell(ear, level, hz), levels[hz], measure) for hz in levels]
    if not readings:
        raise InputError(f"no speech map was measured on an ear{summary(notes_of(notes))}")
    return checked(readings, notes, None)


def _by_frequency(root: Element, curve: Element) -> dict[int, str]:
    """Give the measured point that lies nearest to each of the gain table's frequencies."""
    scales = {
        each.get("xscale"): each.text or ""
        for each in root.iterfind("test[@name='frequencies']/data")
    }
    scale, levels = scales.get(curve.get("xscale"), "").split(), (curve.text or "").split()
    if levels and len(levels) != len(scale):
        raise InputError(f"has {len(levels)} levels for {len(scale)} frequencies: save it again")
    points = {
        checked_frequency_hz(hz): db for hz, db in zip(scale, levels, strict=False) if db != "_"
    }
    nearest = (
        min(points, key=lambda hz: abs(math.log(hz / to_hz))) for to_hz in FREQUENCIES_HZ if points
    )
    return {hz: points[hz] for hz in nearest}
