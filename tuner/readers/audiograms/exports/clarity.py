"""Read the audiograms in the Clarity challenges' ``listeners.json``."""

from collections.abc import Iterator
from functools import partial

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.readers.audiograms.checks import LocatedPoint
from tuner.readers.audiograms.exports.points import read_point
from tuner.readers.audiograms.listing import ListedAudiogram
from tuner.readers.left_out import LeftOut

_FREQUENCIES = "audiogram_cfs"
_LEVELS = {Ear.RIGHT: "audiogram_levels_r", Ear.LEFT: "audiogram_levels_l"}
_AUDIOGRAM_KEYS = {_FREQUENCIES, *_LEVELS.values()}


def read_listeners(document: object) -> list[ListedAudiogram]:
    """List the listeners, which may be keyed by code, given as a list, or one alone."""
    listeners: list[tuple[str, object]] = [("", document)]
    if isinstance(document, dict):
        listeners += document.items()
    elif isinstance(document, list):
        listeners += (("", listener) for listener in document)
    audiograms = [
        ListedAudiogram(code, partial(_points, listener), _text(listener.get("name")))
        for code, listener in listeners
        if isinstance(listener, dict) and listener.keys() & _AUDIOGRAM_KEYS
    ]
    if not audiograms:
        raise InputError(f"is JSON, but not Clarity's: no listener has {_FREQUENCIES}")
    return audiograms


def _points(listener: dict[str, object]) -> Iterator[LocatedPoint | LeftOut]:
    frequencies = listener.get(_FREQUENCIES)
    if not isinstance(frequencies, list):
        raise InputError(f"{_FREQUENCIES}: give a list of frequencies")
    for ear, key in _LEVELS.items():
        if not (levels := listener.get(key)):
            continue
        if not isinstance(levels, list) or len(levels) != len(frequencies):
            raise InputError(f"{key}: give a list of {len(frequencies)} levels, one a frequency")
        for frequency, level in zip(frequencies, levels, strict=True):
            yield from read_point(key, Measure.AIR, (ear,), _text(frequency), _text(level))
    for key in listener:
        if key not in {"name", *_AUDIOGRAM_KEYS}:
            yield LeftOut(key[:40], "it is not part of Clarity's audiogram")


def _text(value: object) -> str:
    """Return a value as text. A list or an object is not spelled out, since it may be vast."""
    if isinstance(value, list | dict):
        return "[…]"
    return "" if value is None else str(value)
