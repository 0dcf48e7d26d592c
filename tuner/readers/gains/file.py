"""Open a file of present gains: a table, or a real-ear analyser's session."""

import re
from pathlib import Path

from tuner.errors import InputError, naming
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers import verifit
from tuner.readers.audiograms.exports.parsing import parse_xml
from tuner.readers.gains.mapping import propose
from tuner.readers.gains.readings import GainSets, ImportedGains
from tuner.readers.gains.tables import gain_sets
from tuner.readers.left_out import MOST_LISTED
from tuner.readers.tables.grid import Grid, grid_of, opened
from tuner.readers.tables.mapping import NO_CORRECTIONS


def read_gains(path: Path, which: str = "", chosen: Quantity | None = None) -> ImportedGains:
    """Read the file's only set of gains, or the one that ``which`` names."""
    with naming(path):
        return one_of(list_gains(path, chosen), which)


def list_gains(path: Path, chosen: Quantity | None = None) -> GainSets:
    if isinstance(content := open_gains(path), verifit.VerifitSession):
        return content.gains
    return gain_sets(propose(content, NO_CORRECTIONS, path.stem), chosen, path.stem)


def open_gains(path: Path) -> Grid | verifit.VerifitSession:
    content = opened(path)
    if not (isinstance(content, str) and re.match(r"\s*<[?!\w]", content)):
        return grid_of(content)
    if (root := parse_xml(content.lstrip())).tag != verifit.ROOT:
        raise InputError(f"is XML of {root.tag[:40]!r}: give a Verifit 2 session, or a table")
    return verifit.session_in(root)


def one_of(sets: GainSets, which: str) -> ImportedGains:
    """Match whole words, so that 7 never matches 17."""
    exact = [label for label in sets if which and _words(label) == _words(which)]
    matches = exact or [label for label in sets if _words(which) <= _words(label)]
    if len(matches) == 1:
        return sets[matches[0]]()
    problem = f"holds {len(matches) or 'no'} sets of gains" + f" that match {which!r}" * bool(which)
    if not any(sets):
        raise InputError(f"{problem}: it names nobody, so give no --which")
    examples = ", ".join(repr(label[:60]) for label in (matches or list(sets))[:MOST_LISTED])
    or_merge = ". If they are one set, remove the column that differs" * (len(matches) > 1)
    raise InputError(f"{problem}: choose one with --which, such as {examples}{or_merge}")


def _words(text: str) -> set[str]:
    return set(text.casefold().replace(",", " ").split())
