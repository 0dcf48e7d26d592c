"""A row of cells, the numbers in them, and the limits on how many there may be."""

import re
import unicodedata
from dataclasses import dataclass, field

from tuner.errors import InputError

UNCALCULATED = "#UNCALCULATED"
"""This text stands for a formula that a program saved without its result."""
_RAISED_DIGIT = re.compile(r"(?<=[\d.,])(?=[⁰¹²³⁴-⁹₀-₉①-⑳])")
"""A power or a footnote's mark must not become one more digit: 10² is not 102."""
_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)(e[+-]?\d++)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    merged: dict[int, int] = field(default_factory=dict)
    """This maps the first column of each merged cell in the row to its last column."""

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def check_within(self, header: "Row") -> None:
        if any(self.cells[len(header.cells) :]):
            raise InputError(
                "has more cells than the header: is a decimal comma splitting a number?"
            )


@dataclass(frozen=True)
class SizeLimits:
    file_mb: int
    columns: int
    cells: int
    workbook_cells: int
    unpacked_mb: int
    lines: int

    def check(self, cells: int, columns: int = 0, *, in_workbook: bool = False) -> None:
        most = self.workbook_cells if in_workbook else self.cells
        if cells > most or columns > self.columns:
            raise InputError(
                f"has over {most:,} cells or {self.columns:,} columns: "
                "save the part that you need alone"
            )


def tidy(cell: str) -> str:
    """Replace typographic spaces, digits and minus signs with plain ones."""
    if not cell.isascii():
        cell = _RAISED_DIGIT.sub("^", cell)
        cell = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFKC", cell))
        cell = re.sub("[−–\u2014]", "-", cell)
    return cell.strip()


def number(cell: str) -> float | None:
    """Read a number with a decimal point or comma. Any other text gives ``None``."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def check_calculated(cell: str) -> None:
    """Refuse a formula whose result the workbook does not hold."""
    if cell == UNCALCULATED:
        raise InputError(
            "a formula has no saved result: open the file in a spreadsheet and save it again"
        )
