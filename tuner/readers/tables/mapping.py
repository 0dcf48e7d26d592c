"""A mapping says what each row and column of a table is. The user can correct it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, Self

from pydantic import BaseModel, Field

from tuner.errors import InputError, naming
from tuner.hearing.audiology.audiogram import Ear
from tuner.readers.tables.headers import Section, columns_headed, key
from tuner.readers.tables.notation import is_blank
from tuner.readers.tables.rows import Row, check_calculated, number


class Role(StrEnum):
    """A cell is read where both its row and its column are ``VALUES``."""

    VALUES = "values"
    EAR = "ear"
    MEASURE = "measure"
    FREQUENCY = "frequency"
    INPUT = "input"
    PERSON = "person"
    NAME = "name"
    DATE = "date"
    FLAG = "flag"
    REMARK = "remark"
    HEADER = "header"
    TITLE = "title"
    IGNORED = "ignored"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Meaning:
    """This is what one row or one column is, and what holds for its numbers."""

    role: Role = Role.VALUES
    ear: Ear | None = None
    measure: str = ""
    frequency_hz: int | None = None
    input_db_spl: int | None = None
    masked: bool = False
    no_response: bool = False
    left_out: str = ""
    """This is the reason for not reading the numbers. It is empty if they are to be read."""
    unknown: str = ""
    """This title or label was not understood. The user's answer to it clears ``left_out``."""

    def within(self, wider: "Meaning") -> "Meaning":
        """Fill in what is missing from a wider meaning, such as that of a title."""
        return Meaning(**{name: own or getattr(wider, name) for name, own in vars(self).items()})


@dataclass(frozen=True)
class MappedSection:
    """A file's mapping is a list of these."""

    section: Section
    columns: list[Meaning]
    rows: dict[int, Meaning]
    """These are given by line. That of a row of values includes what its titles and labels say."""
    untested: tuple[str, ...] = ()

    def having(self, *roles: Role) -> list[int]:
        return [index for index, column in enumerate(self.columns) if column.role in roles]

    def value_rows(self) -> list[Row]:
        return [row for row in self.section.body if self.rows[row.line].role is Role.VALUES]

    def is_untested(self, cell: str) -> bool:
        return is_blank(cell) or cell in self.untested

    def check_headed(self) -> None:
        """Refuse numbers beside the values whose heading is lost, rather than leave them out."""
        header, read = self.section.header, self.having(Role.VALUES, Role.FREQUENCY, Role.INPUT)
        for index in self.having(Role.UNKNOWN):
            if index and (index - 1 in read or index + 1 in read):
                with naming(f"line {header.line}"):
                    check_calculated(header[index])
                    is_lost = is_blank(header[index]) or header[index].startswith("#")
                    if is_lost and any(number(r[index]) is not None for r in self.value_rows()):
                        raise InputError(f"column {index + 1} has no heading: give it one")


class Corrections(BaseModel, frozen=True):
    """This is all that the user has said about a file. Stored, it holds none of the file's text."""

    format: Literal[1] = 1
    columns: dict[str, Meaning] = {}
    titles: dict[str, Meaning] = {}
    answers: dict[str, str] = {}
    """These give the measure that each unknown title or label stands for."""
    untested: tuple[str, ...] = ()
    rows: dict[tuple[str, int], Meaning] = Field({}, exclude=True)
    """A row of values is one person's, so its correction holds for this file alone."""
    measure: str = Field("", exclude=True)
    """This holds wherever the file does not say what was measured."""
    named: dict[str, Meaning] = Field({}, exclude=True)
    """These are given by heading, or by an unknown title or label."""

    def column(self, header: Row, index: int, proposed: Meaning) -> Meaning:
        for heading, said in self.named.items():
            if index in columns_headed(header, heading):
                return said.within(replace(proposed, left_out="", unknown=""))
        own = self.columns.get(f"{digest(header.cells)} {index}") if self.columns else None
        return self._applied(own, proposed)

    def row(self, sheet: str, row: Row, proposed: Meaning) -> Meaning:
        if proposed.role is Role.TITLE and self.named:
            said = self.named.get(row[0].partition(":")[0])
            proposed = said if said and said.role is Role.IGNORED else proposed
        title = self.titles.get(digest(row.cells)) if self.titles else None
        return self._applied(self.rows.get((sheet, row.line), title), proposed)

    def answered(self, proposed: Meaning) -> Meaning:
        """Apply the user's word on a title or a label that was not understood."""
        if not proposed.unknown:
            return proposed
        named = (m.measure for text, m in self.named.items() if key(text) == key(proposed.unknown))
        if not (measure := next(named, self.answers.get(digest([proposed.unknown])))):
            return proposed
        return replace(proposed, measure=measure, left_out="", unknown="")

    def is_header(self, row: Row) -> bool | None:
        said = self.titles and self.titles.get(digest(row.cells))
        return said.role is Role.HEADER if said else None

    def with_column(self, header: Row, index: int, meaning: Meaning) -> Self:
        said = {f"{digest(header.cells)} {index}": replace(meaning, left_out="", unknown="")}
        return self.model_copy(update={"columns": self.columns | said})

    def with_row(self, sheet: str, row: Row, meaning: Meaning, is_title: bool) -> Self:
        """A title or a header is known again by its text, and any other row only by its line."""
        said = replace(meaning, left_out="", unknown="")
        titles = self.titles | {digest(row.cells): said} if is_title else self.titles
        rows = self.rows | {(sheet, row.line): said}
        return self.model_copy(update={"rows": rows, "titles": titles})

    def with_answer(self, unknown: str, measure: str) -> Self:
        return self.model_copy(update={"answers": self.answers | {digest([unknown]): measure}})

    def with_untested(self, cell: str) -> Self:
        """Take this value to mean "not tested", or else stop taking it so."""
        return self.model_copy(update={"untested": tuple(sorted({*self.untested} ^ {cell}))})

    def _applied(self, said: Meaning | None, proposed: Meaning) -> Meaning:
        """A correction of the ear or the frequency leaves any doubt about the measure as it was."""
        if said and (said.role is not proposed.role or said.measure not in ("", proposed.measure)):
            return said
        if said:
            kept = {name: getattr(proposed, name) for name in ("measure", "left_out", "unknown")}
            proposed = replace(said, **kept)
        return self.answered(proposed)


NO_CORRECTIONS = Corrections()


def digest(cells: Iterable[str]) -> str:
    """Return a checksum by which text is known again. It is too short to give the text back."""
    return hashlib.sha256("\t".join(map(key, cells)).rstrip().encode()).hexdigest()[:8]
