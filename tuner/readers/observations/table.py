"""A table with one header, whose columns are read by name as labels or as numbers."""

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import Self, SupportsIndex, TypeVar

import numpy as np

from tuner.arrays import Floats, Integers
from tuner.errors import InputError, naming
from tuner.readers.tables.grid import RESEARCH, Source, read_grid
from tuner.readers.tables.headers import key, likeliest
from tuner.readers.tables.rows import UNCALCULATED, Row, check_calculated, number
from tuner.readers.tables.writing import as_text, csv_bytes

MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "undefined", "-", "--", ".", "?"}
"""These are the ways in which programs and people write that a cell has no value."""
NOT_FEATURES = {"subject", "trial", "option", "chosen", "item", "rating", "prediction"}
_LARGEST = 1e150
_MOST_LISTED = 60
_TRUTHS = {"true": 1.0, "false": 0.0}
_WITH_UNIT = re.compile(r"[$€£] ?[\d.,]+|-?[\d.,]+( [^\d\s]{1,6}|[%€])")
"""Such a column is meant as numbers, so it is refused instead of passed over as a label."""
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

Attributes = dict[str, dict[str, str]]
"""This gives the heading of each attribute, for each option that has it."""
Key = TypeVar("Key", bound=Hashable)


def label(text: str) -> str:
    """Read a name. A spreadsheet's ``7.0`` is ``7``."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def folded(name: str) -> str:
    """Give what is left of a name however it is typed: ``Flat.`` is ``flat``."""
    return name.casefold().removesuffix(".")


def follows(values: Iterable[Hashable], groups: Iterable[Hashable]) -> bool:
    """Tell whether the rows of each group share one value."""
    first: dict[Hashable, Hashable] = {}
    return all(first.setdefault(g, value) == value for g, value in zip(groups, values, strict=True))


def grouped(keys: Iterable[Key]) -> dict[Key, list[int]]:
    """Give the places of each key, in the order met."""
    places: dict[Key, list[int]] = {}
    for place, each in enumerate(keys):
        places.setdefault(each, []).append(place)
    return places


def listing(names: Sequence[str]) -> str:
    """List names on one line, for a message."""
    shown = ", ".join(" ".join(name[:40].split()) for name in names[:_MOST_LISTED])
    return shown + ", …" * (len(names) > _MOST_LISTED)


def in_words(parts: Sequence[str]) -> str:
    """List some parts as a sentence does: ``a, b and c``."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


@dataclass(frozen=True, eq=False)
class Observations:
    """A name such as ``block,trial`` stands for those columns together."""

    header: Row
    rows: list[Row]
    places: Integers
    """These say where each row's prediction belongs, whichever rows have been left out."""

    @classmethod
    def read(cls, source: Source, needed: Sequence[str]) -> Self:
        """Read the one table in the file whose header has the needed columns."""
        table = cls.likeliest(source, lambda cells: set(needed) <= set(map(key, cells)))
        if not all(map(table.has, needed)):
            raise InputError(f"has no header with the columns {', '.join(needed)}")
        return table

    @classmethod
    def likeliest(cls, source: Source, score: Callable[[list[str]], int]) -> Self:
        """Read the table whose header scores highest."""
        section = likeliest(read_grid(source, RESEARCH), score)
        if not section.body:
            raise InputError("has no rows below its header")
        for row in section.body:
            if len(row.cells) > len(section.header.cells):
                with naming(f"line {row.line}"):
                    row.check_within(section.header)
        return cls(section.header, section.body, np.arange(len(section.body)))

    def take(self, indices: Integers) -> Self:
        if np.array_equal(indices, np.arange(len(self.rows))):
            return self
        return type(self)(self.header, [self.rows[i] for i in indices], self.places[indices])

    def unfolded(self, options: Sequence[str], attributes: Attributes, heading: str) -> Self:
        """Give each option of each row a row of its own, with its label under this heading.

        An attribute that an option has no column for is 0.
        """
        rows, zeros = [], ["0"] * len(self.rows)
        for option in options:
            own = (self.texts(h[option]) if option in h else zeros for h in attributes.values())
            cells = zip(self.rows, *own, strict=True)
            rows.append([Row(row.line, [*values, option]) for row, *values in cells])
        places = self.places[:, None] * len(options) + np.arange(len(options))
        header = Row(self.header.line, [*attributes, heading])
        return type(self)(header, list(chain(*zip(*rows, strict=True))), places.ravel())

    @cached_property
    def headings(self) -> list[str]:
        return [name for name in self.header.cells if key(name) not in ("", "unnamed:_0")]

    @cached_property
    def _columns(self) -> dict[str, list[Sequence[str]]]:
        """Give all the columns under each heading."""
        columns: dict[str, list[Sequence[str]]] = {}
        for each in zip_longest(self.header.cells, *(row.cells for row in self.rows), fillvalue=""):
            columns.setdefault(key(each[0]), []).append(each[1:])
        return columns

    def parts(self, name: str) -> list[str]:
        return [name] if key(name) in self._columns else [each.strip() for each in name.split(",")]

    def has(self, name: str) -> bool:
        return all(part and key(part) in self._columns for part in self.parts(name))

    def cells(self, name: str) -> Sequence[str]:
        """Return a column unchecked, to judge what it holds."""
        if not self.has(name):
            raise self.refusal(f"there is no column {name!r}")
        first, *others = (self._columns[key(part)][0] for part in self.parts(name))
        return [" ".join(c).strip() for c in zip(first, *others, strict=True)] if others else first

    def blank_in(self, names: Iterable[str]) -> list[bool]:
        """Tell for each row whether it has no value in any of these columns."""
        rows = zip(*map(self.cells, names), strict=True)
        return [all(cell.casefold() in MISSING for cell in cells) for cells in rows]

    def texts(self, name: str) -> Sequence[str]:
        """Return a column that is to be used."""
        texts = self.cells(name)
        if any(other != texts for other in self._columns.get(key(name), ())):
            raise self.refusal(f"two columns are called {name!r}: rename one")
        if UNCALCULATED in texts:
            with naming(f"line {self.rows[texts.index(UNCALCULATED)].line}"):
                check_calculated(UNCALCULATED)
        return texts

    def labels(self, name: str, read: Callable[[str], str] = label) -> list[str]:
        """Return a column of names, none of which may be blank."""
        texts = self.texts(name)
        if "" in texts:
            raise self.fault(texts.index(""), f"the {name} is missing")
        labels = {text: read(text) for text in dict.fromkeys(texts)}
        return [labels[text] for text in texts]

    def numbers(self, name: str) -> Floats:
        texts = self.texts(name)
        values = {text: _number(text) for text in dict.fromkeys(texts)}
        for text, value in values.items():
            if not abs(value) < _LARGEST:
                raise self.fault(
                    texts.index(text), f"{name} must be a number, but is {text[:40]!r}"
                )
        commas = [text for text in values if "," in text]
        if commas and (any("." in text for text in values) or all(map(_GROUPED.fullmatch, commas))):
            raise self.fault(
                texts.index(commas[0]),
                f"in {name}, {commas[0]!r} could have a decimal comma or a thousands separator: "
                "use decimal points alone",
            )
        return np.array([values[text] for text in texts])

    def numeric_columns(self, other_than: Sequence[str] = ()) -> list[str]:
        taken = NOT_FEATURES | set(map(key, other_than))
        return [name for name in self.headings if key(name) not in taken and self.is_numeric(name)]

    def is_numeric(self, name: str) -> bool:
        """Tell whether most of a column's filled cells are numbers."""
        filled = Counter(filter(None, self.cells(name)))
        if UNCALCULATED in filled:
            return True  # It may be a feature, so it is refused unless the features are named.
        numeric = sum(
            count
            for text, count in filled.items()
            if not math.isnan(_number(text)) or _WITH_UNIT.fullmatch(text)
        )
        return 2 * numeric >= max(filled.total(), 1)

    def fault(self, place: SupportsIndex, cause: str) -> InputError:
        return InputError(f"line {self.rows[place].line}: {cause}")

    def refusal(self, cause: str, flag: str = "") -> InputError:
        """Refuse the header, with the flag that would settle the matter."""
        remedy = flag and f": settle it with {flag}"
        return InputError(
            f"line {self.header.line}: {cause}{remedy}. The headings are {listing(self.headings)}"
        )

    def with_columns(self, added: Mapping[str, Floats]) -> bytes:
        """Write the table as CSV with more columns, which replace any of the same names."""
        replaced = {"", *map(key, added)}
        kept = [i for i, name in enumerate(self.header.cells) if key(name) not in replaced]
        columns = (
            [name, *("" if math.isnan(value) else f"{value:.10g}" for value in values)]
            for name, values in added.items()
        )
        rows = (
            [*(row[i] if number(row[i]) is not None else as_text(row[i]) for i in kept), *lasts]
            for row, *lasts in zip([self.header, *self.rows], *columns, strict=True)
        )
        return csv_bytes(rows, "utf-8")  # Programs read this, and expect no byte order mark.


def _number(text: str) -> float:
    value = _TRUTHS.get(text.lower(), number(text))
    return math.nan if value is None else value
