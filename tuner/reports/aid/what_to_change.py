"""Says how one fit differs from another, as it would be typed into a maker's fitting program."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL

Changes = Mapping[Ear, Floats]
"""Each aided ear has a change in gain (levels, frequencies), in whole decibels."""

_LEVELS = dict(zip(INPUT_LEVELS_DB_SPL, ("soft", "medium", "loud"), strict=True))


def instructions(changes: Changes) -> list[str]:
    """Name every gain that changes exactly once, so that no two lines have to be added up."""
    return [
        f"{_aids(ears)}, {levels}: {'; '.join(_runs(row_db))}."
        for ears, change_db in _by_ears(changes)
        for levels, row_db in _by_level(change_db)
        if row_db.any()
    ]


def _by_ears(changes: Changes) -> Iterator[tuple[Sequence[Ear], Floats]]:
    """Give the frequencies at which two ears agree, and then the rest, ear by ear."""
    agreed = np.zeros(len(FREQUENCIES_HZ), dtype=bool)
    if len(changes) == len(Ear):
        agreed = (changes[Ear.RIGHT] == changes[Ear.LEFT]).all(axis=0)
        yield list(Ear), changes[Ear.RIGHT] * agreed
    yield from (([ear], changes[ear] * ~agreed) for ear in Ear if ear in changes)


def _aids(ears: Sequence[Ear]) -> str:
    return "Both aids" if len(ears) == len(Ear) else f"{ears[0].title()} aid"


def _by_level(change_db: Floats) -> Iterator[tuple[str, Floats]]:
    """Give the frequencies at which the levels agree, and then the rest, level by level."""
    agreed = (change_db == change_db[0]).all(axis=0)
    yield "all levels", change_db[0] * agreed
    alike: dict[tuple[float, ...], list[int]] = {}
    for level, row_db in zip(INPUT_LEVELS_DB_SPL, change_db * ~agreed, strict=True):
        alike.setdefault(tuple(row_db), []).append(level)
    for row, levels in alike.items():
        yield " and ".join(f"{_LEVELS[each]} ({each})" for each in levels), np.array(row)


def _runs(row_db: Floats) -> Iterator[str]:
    for change_db, run in groupby(zip(FREQUENCIES_HZ, row_db, strict=True), lambda cell: cell[1]):
        if change_db:
            direction = "up" if change_db > 0 else "down"
            yield f"{_span([hz for hz, _ in run])} {direction} {abs(change_db):.0f}"


def _span(frequencies_hz: Sequence[int]) -> str:
    if len(frequencies_hz) == len(FREQUENCIES_HZ):
        return "every frequency"
    low, high = (
        f"{hz / 1000:g} kHz" if hz >= 1000 else f"{hz} Hz"
        for hz in (frequencies_hz[0], frequencies_hz[-1])
    )
    return high if low == high else f"{low.removesuffix(high[high.index(' ') :])}–{high}"
