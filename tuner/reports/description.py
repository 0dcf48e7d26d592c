"""Defines what the screens, the report and the exports need to know about what is compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from tuner.arrays import Floats
from tuner.devices.options import Option
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.targets import Targets
from tuner.hearing.safety.fitting_range import FittingRange
from tuner.reports.concerns import Concern
from tuner.reports.printed.plain_words import HomeWords


@dataclass(frozen=True)
class Line:
    """One row of the estimate."""

    label: str
    value: str
    detail: str


@dataclass(frozen=True)
class Table:
    """A table of text, which the screen and the PDF each lay out in their own way."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1
    """This many columns hold words, and the rest hold figures."""
    checks: int = 0
    """This many rows, at the end, are there to check against and not to be typed."""


@dataclass(frozen=True)
class MappedEar:
    """This is what one ear's speech map shows, besides the audiogram."""

    ear: Ear
    start: Fit
    changed: Fit | None
    """This is the recommended fit, if there is a change to make."""
    limit_db_hl: Floats | None
    """This is how loud a tone at the limit is, at each of the gain table's frequencies."""
    targets: Targets | None = None


class Description(Protocol):
    """Describes what one session compares, and its result so far."""

    @property
    def caveat(self) -> str:
        """The caveat says how what was heard differs from a real device."""

    @property
    def today(self) -> FittingRange:
        """This is the range that the patient's record sets now."""

    @property
    def objection(self) -> str:
        """Say why the result must not be fitted, if so. There are then no changes."""

    @property
    def reservations(self) -> list[str]:
        """Say in what way the recommended fit is not simply what was heard."""

    @property
    def start_text(self) -> str: ...

    @property
    def lines(self) -> list[Line]: ...

    @property
    def facts(self) -> list[tuple[str, str]]: ...

    @property
    def changes(self) -> list[str]:
        """Say what to change in the patient's aids. With nothing to change, the list is empty."""

    @property
    def optional(self) -> list[str]:
        """Say what small change the answers support, if no blind check has been made of it."""

    @property
    def findings(self) -> list[str]:
        """Say what was confirmed, in a session that gives no advice."""

    @property
    def change_table(self) -> Table | None:
        """Give the same changes as a grid, if they have figures."""

    @property
    def terms(self) -> list[str]:
        """These sentences say how to read the changes, and what could not be changed."""

    def plain_changes(self, words: HomeWords) -> list[str]:
        """Say the same as ``changes``, in the patient's words."""

    @property
    def summary(self) -> list[Table]:
        """These small tables give the model's result, whatever the verdict."""

    @property
    def from_targets(self) -> list[Table]:
        """If the patient has targets, this table says how far from them the fits lie."""

    @property
    def details(self) -> list[Table]: ...

    @property
    def mapped_ears(self) -> list[MappedEar]: ...

    @property
    def concerns(self) -> list[Concern]: ...

    @property
    def content(self) -> dict[str, object]:
        """Return what the JSON export says about this kind of session."""

    def option_text(self, option: Option) -> str: ...

    def option_cells(self, option: Option) -> dict[str, str]:
        """Return the cells that describe an option in the CSV export."""
