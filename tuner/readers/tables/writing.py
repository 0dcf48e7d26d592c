"""Write tables that a spreadsheet opens safely, and that Tuner can read back."""

import csv
import io
import re
from collections.abc import Iterable

MARK_HEADINGS = ("session", "patient", "listener", "calibration", "verdict", "format", "goal")
"""Every table that Tuner exports has these columns, which say what session a row came from."""
_CELL_START = r"(?:^|(?<=[,;|\t\r\n]))"
"""A spreadsheet that expects another list separator begins a cell there, even inside quotes."""
_FORMULA = r'(?=[ "]*[=+@\t\r-])'
_UNMARKED = re.compile(_CELL_START + _FORMULA)
_MARKED = re.compile(f"{_CELL_START}'{_FORMULA}")
_FIGURE = re.compile(r"[-+]?([\d.,]+(e[-+]?\d+)?|inf)( ± [\d.]+)?%?", re.IGNORECASE)


def csv_bytes(rows: Iterable[Iterable[object]], encoding: str = "utf-8-sig") -> bytes:
    """Write a table in which no cell is a formula.

    The default encoding has a byte order mark, without which Excel garbles accents.
    """
    text = io.StringIO()
    csv.writer(text).writerows(map(_harmless, row) for row in rows)
    return text.getvalue().encode(encoding)


def as_text(cell: str) -> str:
    """Mark the user's text so that a spreadsheet takes no part of it for a formula or a sign."""
    return _UNMARKED.sub("'", cell)


def unmarked(cell: str) -> str:
    """Undo ``as_text``."""
    return _MARKED.sub("", cell)


def _harmless(cell: object) -> object:
    return as_text(cell) if isinstance(cell, str) and not _FIGURE.fullmatch(cell) else cell
