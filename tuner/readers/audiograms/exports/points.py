"""Read points as an audiometer's software writes them: a frequency, a level and a status."""

from collections.abc import Iterable, Iterator

from tuner.errors import naming
from tuner.hearing.audiology.audiogram import Ear, Measure
from tuner.readers.audiograms.checks import LocatedPoint
from tuner.readers.left_out import LeftOut
from tuner.readers.tables.notation import checked_frequency_hz, is_blank, parse_threshold
from tuner.readers.tables.rows import number

ANOTHER_TEST = "it is not a test of thresholds or discomfort levels for tones"
NO_RESPONSE = "NoResponse"
_HEARD = {"", "normal", "nostatus", "alwaysresponse", "heard"}
_NOT_HEARD = {"noresponse", "notheard"}
_NOT_TESTED = {"didnottest", "couldnottest", "notmeasurable", "notmeasured", "undefined"}


def read_point(
    place: str,
    measure: Measure,
    ears: tuple[Ear, ...],
    frequency: str,
    level: str,
    status: str = "",
    masked: bool = False,
) -> Iterator[LocatedPoint | LeftOut]:
    """Yield the point for each of the ears, or the reason for leaving it out."""
    status_key = status.lower()
    is_unused_slot = number(frequency) == 0
    if is_unused_slot or (is_blank(level) and status_key not in _NOT_HEARD):
        return
    if status_key not in _HEARD | _NOT_HEARD:
        cause = "not tested" if status_key in _NOT_TESTED else "not understood"
        point_place = f"{place}, {frequency[:20]} Hz{', masked' * masked}"
        yield LeftOut(point_place, f"its status is {status[:40]!r} ({cause})")
        return
    written = "NR " * (status_key in _NOT_HEARD) + level
    for ear in ears:
        with naming(place):
            point = parse_threshold(written, ear, checked_frequency_hz(frequency), masked)
        if point:
            yield LocatedPoint(place, measure, point, is_sided=len(ears) == 1)


def ears_of(side: str, measure: Measure) -> tuple[Ear, ...]:
    """Bone thresholds and discomfort levels may be for both ears. An air threshold may not."""
    if side.lower() in ("binaural", "both") and measure is not Measure.AIR:
        return tuple(Ear)
    return tuple(ear for ear in Ear if ear == side.lower())


def with_lowest_discomfort(
    parts: Iterable[LocatedPoint | LeftOut],
) -> Iterator[LocatedPoint | LeftOut]:
    """Where discomfort was measured more than once, the lowest level is the safe one to keep."""
    discomfort = []
    for part in parts:
        if isinstance(part, LocatedPoint) and part.measure is Measure.DISCOMFORT:
            discomfort.append(part)
        else:
            yield part
    lowest: dict[tuple[Ear, int], LocatedPoint] = {}
    for found in sorted(discomfort, key=lambda found: found.point.assumed_db_hl):
        point = found.point
        if lowest.setdefault((point.ear, point.frequency_hz), found).point == point:
            yield found
        else:
            place = f"{found.place}, {point.frequency_hz} Hz"
            yield LeftOut(place, f"the {point.ear} ear has a lower discomfort level there")
