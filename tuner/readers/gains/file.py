"""Open a file of present gains: a table, or a real-ear analyser's session."""

import re
from pathlib import Path

from tuner.errors import InputError, naming
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers import verifit
from tuner.readers.audiograms.exports.parsing import parse_xml
from tuner.readers.choosing import chosen_label
from tuner.readers.gains.mapping import propose
from tuner.readers.gains.readings import GainSets, ImportedGains
from tuner.readers.gains.tables import gain_sets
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
    names = dict.fromkeys(sets, "")
    return sets[chosen_label(names, which, "sets of gains", "remove the column that differs")]()
