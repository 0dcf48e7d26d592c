"""Read the table of a recording set, which gives each file's excerpt and any features."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from tuner.arrays import Floats
from tuner.devices.recording_set import MOST_CANDIDATES, MOST_FEATURES
from tuner.errors import InputError
from tuner.readers.observations.table import Observations, folded
from tuner.readers.tables.headers import key

MOST_FILES = 400
LONGEST_NAME = 40
_ROLES = ("file", "excerpt", "candidate")


@dataclass(frozen=True)
class ListedCandidate:
    """This is one candidate in the table, with a file for each excerpt."""

    name: str
    features: tuple[float, ...]
    files: list[Path]


def read_recording_table(path: Path) -> tuple[list[str], list[ListedCandidate]]:
    """Return the names of the features, and the candidates."""
    table = Observations.read(path, ("file", "excerpt"))
    if len(table.rows) > MOST_FILES:
        raise InputError(f"lists {len(table.rows)} files: a set may have {MOST_FILES}")
    features = table.numeric_columns(other_than=_ROLES)
    values = np.column_stack([np.empty((len(table.rows), 0)), *map(table.numbers, features)])
    files = [text.replace("\\", "/") for text in table.labels("file")]
    excerpts = [text.casefold() for text in table.labels("excerpt")]
    choices = _text_columns(table, features)

    grid: dict[str, dict[str, int]] = {}
    spellings: dict[str, str] = {}
    for place, typed in enumerate(_candidates(table, files, excerpts, features, values, choices)):
        name = spellings.setdefault(folded(typed), typed)
        if grid.setdefault(name, {}).setdefault(excerpts[place], place) != place:
            raise InputError(
                f"line {table.rows[place].line}: {name!r} has a second file for the excerpt "
                f"{excerpts[place]!r}: a column “candidate” can tell them apart"
            )
    order = list(dict.fromkeys(excerpts))
    _check_complete(grid, order)
    for heading, texts in choices.items():
        held = [{texts[place] for place in places.values()} for places in grid.values()]
        # Text that is every candidate's own, or varies within one, is a remark and not a choice.
        if max(map(len, held)) == 1 and 1 < len(set(texts)) < len(grid):
            features += [f"{heading}: {each}" for each in dict.fromkeys(texts)]
            chosen = np.array(texts)[:, None] == list(dict.fromkeys(texts))
            values = np.column_stack([values, chosen])
    if len(features) > MOST_FEATURES:
        raise InputError(f"has {len(features)} features: a set may have {MOST_FEATURES}")
    listed = [
        ListedCandidate(
            name[:LONGEST_NAME],
            tuple(values[list(places.values())].mean(axis=0).round(12).tolist()),
            [_beside(path, files[places[excerpt]]) for excerpt in order],
        )
        for name, places in grid.items()
    ]
    _check_distinct(listed)
    return features, listed


def _text_columns(table: Observations, numeric: list[str]) -> dict[str, list[str]]:
    others = (name for name in table.headings if name not in numeric and key(name) not in _ROLES)
    return {name: [text.strip().casefold() for text in table.cells(name)] for name in others}


def _candidates(
    table: Observations,
    files: list[str],
    excerpts: list[str],
    features: list[str],
    values: Floats,
    choices: dict[str, list[str]],
) -> list[str]:
    """Name each row's candidate from its column, or else from its file name or its features."""
    if table.has("candidate"):
        return table.labels("candidate")
    names = list(map(_without_excerpt, files, excerpts))
    columns = [
        [f"{name} {v:g}" for v in each] for name, each in zip(features, values.T, strict=True)
    ]
    # A choice is recorded on every excerpt, which a talker's name or a remark is not.
    columns += [
        texts
        for texts in choices.values()
        if 1 < len(set(texts)) == len(set(zip(texts, excerpts, strict=True))) / len(set(excerpts))
    ]
    if not columns or len(set(names)) * len(set(excerpts)) == len(files):
        return names
    return [", ".join(row) for row in zip(*columns, strict=True)]


def _without_excerpt(file: str, excerpt: str) -> str:
    """``strong/s1.wav`` and ``s1_strong.wav`` are both ``strong``, for the excerpt ``s1``."""
    stem = file.removesuffix(PurePosixPath(file).suffix)
    parts = re.split(f"(0*{re.escape(excerpt)})", stem, flags=re.IGNORECASE)
    if len(parts) > 1:
        stem = "".join(parts[:-2]) + " " + parts[-1]
    return re.sub(r"[\s/_.-]+", " ", stem).strip() or file


def _beside(table: Path, file: str) -> Path:
    """A table from Windows may differ from the files in letter case."""
    path = table.parent / file
    if path.exists() or not path.parent.is_dir():
        return path
    return next((p for p in path.parent.iterdir() if p.name.lower() == path.name.lower()), path)


def _check_complete(grid: dict[str, dict[str, int]], excerpts: list[str]) -> None:
    for name, places in grid.items():
        if missing := [excerpt for excerpt in excerpts if excerpt not in places]:
            raise InputError(
                f"{name!r} has no file for the excerpt {missing[0]!r}: every candidate needs every "
                "excerpt, and a column “candidate” can say which files belong together"
            )
    if not 2 <= len(grid) <= MOST_CANDIDATES:
        raise InputError(f"a set needs 2 to {MOST_CANDIDATES} candidates, and this has {len(grid)}")


def _check_distinct(listed: list[ListedCandidate]) -> None:
    names = [each.name for each in listed]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two names begin {twice[0]!r}: shorten them")
