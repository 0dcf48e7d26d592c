"""Gather the points that a file of any format gave into an audiogram, and check them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tuner.errors import InputError, naming
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Measure, Threshold
from tuner.readers.left_out import LeftOut

_FEWEST_ZEROS = 3
_STEP_DB = {Measure.AIR: 40, Measure.BONE: 20}
"""A zero that lies this far from the rest of its curve stands for a point that was not tested."""
_MASKING_SPREAD_DB = 10
_HIGHEST_BONE_HZ, _LOW_HZ = 4000, 250


@dataclass(frozen=True)
class LocatedPoint:
    """This is one point of an audiogram, with its place in the file."""

    place: str
    measure: Measure
    point: Threshold
    is_sided: bool = True
    """A point that names no ear is given once for each, with this set to false."""


class Assumption(str):
    """This tells the user of something that the file left open."""


Part = LocatedPoint | LeftOut | Assumption


def checked(parts: Iterable[Part]) -> tuple[Audiogram, list[Part]]:
    """Return the audiogram, and all the parts with a note for each that is not used as it is."""
    parts = list(parts)
    points = [part for part in parts if isinstance(part, LocatedPoint)]
    curves: dict[tuple[Measure, Ear], set[Threshold]] = defaultdict(set)
    for found in points:
        curves[found.measure, found.point.ear].add(found.point)
    fillers = {(m, p) for (m, _), curve in curves.items() for p in curve if _is_filler(p, m, curve)}
    usable, unsided = [], []
    for found in points:
        point, what = found.point, f"{'masked ' * found.point.masked}{found.measure.name.lower()}"
        if (found.measure, point) in fillers:
            where = f"{what}, {point.ear} ear, {point.frequency_hz} Hz"
            parts.append(LeftOut(found.place, f"0 ({where}) is implausible, and may mean untested"))
        elif found.measure is Measure.BONE and not found.is_sided:
            unsided.append(found)
        else:
            usable.append(found)
    audiogram = _gathered(usable)
    if unsided:
        ears = _better_ears(audiogram)
        for point in (found.point for found in unsided if found.point.ear in ears):
            if not audiogram.at(point.ear, point.frequency_hz, Measure.BONE):
                audiogram = audiogram.including(point, Measure.BONE)
        said = f"Bone thresholds that name no ear are the better ear’s ({' and '.join(ears)})."
        parts.append(
            Assumption(said) if ears else LeftOut(unsided[0].place, "it is not for one ear")
        )
    return audiogram, parts


def _gathered(points: list[LocatedPoint]) -> Audiogram:
    """A masked point takes the place of an unmasked one."""
    kept: dict[tuple[Measure, Ear, int], Threshold] = {}
    for found in sorted(points, key=lambda found: not found.point.masked):
        point = found.point
        first = kept.setdefault((found.measure, point.ear, point.frequency_hz), point)
        if first != point and first.masked == point.masked:
            with naming(found.place):
                raise InputError(
                    f"the {point.ear} ear has two different {found.measure.label.lower()} "
                    f"at {point.frequency_hz} Hz: keep one"
                )
    return Audiogram.of((measure, point) for (measure, *_), point in kept.items())


def _is_filler(zero: Threshold, measure: Measure, curve: set[Threshold]) -> bool:
    """Tell whether a point is a zero that only fills a cell."""
    if zero.level_db_hl or measure is Measure.DISCOMFORT:
        return not zero.level_db_hl
    others = [point for point in curve if point.level_db_hl]
    if zero.no_response or not others:
        return zero.no_response or (measure is Measure.BONE and len(curve) >= _FEWEST_ZEROS)
    # Masking can only raise a threshold.
    is_all_zeros = not any(point.masked for point in others) and sum(p.masked for p in curve) > 1
    same = [point.level_db_hl for point in others if point.frequency_hz == zero.frequency_hz]
    if zero.masked and same and max(same) > (0 if is_all_zeros else _MASKING_SPREAD_DB):
        return True
    below, above = (
        min(side, key=lambda point: abs(point.frequency_hz - zero.frequency_hz), default=None)
        for side in (
            [point for point in others if point.frequency_hz < zero.frequency_hz],
            [point for point in others if point.frequency_hz > zero.frequency_hz],
        )
    )
    # Hearing is often perfect below a steep loss, but hardly ever above one.
    if not (below or (above and above.frequency_hz <= 2 * _LOW_HZ)):
        return False
    is_past_range = measure is Measure.BONE and zero.frequency_hz > _HIGHEST_BONE_HZ
    step_db = 0 if is_past_range else _STEP_DB[measure]
    return all(point.level_db_hl >= step_db for point in (below, above) if point)


def _better_ears(audiogram: Audiogram) -> list[Ear]:
    averages_db_hl = {ear: audiogram.pta_db_hl(ear) for ear in Ear if audiogram.curve(ear)}
    return [ear for ear, mean in averages_db_hl.items() if mean == min(averages_db_hl.values())]
