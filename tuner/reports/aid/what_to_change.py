"""Says how one fit differs from another, as it would be typed into a maker's fitting program."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from tuner.arrays import Floats
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.layout import TABLE_LAYOUT, Layout

Changes = Mapping[Ear, Floats]
"""Each aided ear has a change in gain at each of a layout's handles, shaped (levels, bands)."""

_LEVEL_WORDS = {1: ("all levels",), 2: ("soft", "loud"), 3: ("soft", "medium", "loud")}


def level_words(layout: Layout) -> dict[int, str]:
    levels_db_spl = layout.levels_db_spl
    return dict(zip(levels_db_spl, _LEVEL_WORDS[len(levels_db_spl)], strict=True))


def instructions(changes: Changes, layout: Layout = TABLE_LAYOUT) -> list[str]:
    """Name every gain that changes exactly once, so that no two lines have to be added up."""
    wordings = (
        [
            f"{_aids(ears)}, {levels}: {'; '.join(_runs(row_db, layout))}."
            for ears, change_db in _by_ears(changes, whole_bands)
            for levels, row_db in _by_level(change_db, layout)
            if row_db.any()
        ]
        for whole_bands in (True, False)
    )
    return min(wordings, key=len)


def _by_ears(changes: Changes, whole_bands: bool) -> Iterator[tuple[Sequence[Ear], Floats]]:
    """Give the bands or the single gains at which two ears agree, and then each ear's rest."""
    agreed = np.False_
    if len(changes) == len(Ear):
        same = changes[Ear.RIGHT] == changes[Ear.LEFT]
        agreed = same.all(axis=0) if whole_bands else same
        yield list(Ear), changes[Ear.RIGHT] * agreed
    yield from (([ear], changes[ear] * ~agreed) for ear in Ear if ear in changes)


def _aids(ears: Sequence[Ear]) -> str:
    return "Both aids" if len(ears) == len(Ear) else f"{ears[0].title()} aid"


def _by_level(change_db: Floats, layout: Layout) -> Iterator[tuple[str, Floats]]:
    """Give the frequencies at which the levels agree, and then the rest, level by level."""
    agreed = (change_db == change_db[0]).all(axis=0)
    yield "all levels", change_db[0] * agreed
    alike: dict[tuple[float, ...], list[str]] = {}
    for (level, word), row_db in zip(level_words(layout).items(), change_db * ~agreed, strict=True):
        alike.setdefault(tuple(row_db), []).append(f"{word} ({level})")
    for row, levels in alike.items():
        yield " and ".join(levels), np.array(row)


def _runs(row_db: Floats, layout: Layout) -> Iterator[str]:
    cells = zip(layout.frequencies_hz, row_db, strict=True)
    for change_db, run in groupby(cells, lambda cell: cell[1]):
        if change_db:
            bands_hz = [hz for hz, _ in run]
            where = "every frequency" if len(bands_hz) == len(row_db) else span(bands_hz)
            yield f"{where} {'up' if change_db > 0 else 'down'} {abs(change_db):g}"


def span(frequencies_hz: Sequence[int]) -> str:
    low, high = (
        f"{hz / 1000:g} kHz" if hz >= 1000 else f"{hz} Hz"
        for hz in (frequencies_hz[0], frequencies_hz[-1])
    )
    return high if low == high else f"{low.removesuffix(high[high.index(' ') :])}–{high}"
