"""A file that is open for correction, and the corrections that are kept for the next one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from tuner.readers.tables.mapping import NO_CORRECTIONS, Corrections, MappedSection, Role, digest
from tuner.storage.library import LibraryStore

_ENTRY_KIND = "corrections"


@dataclass(frozen=True)
class MappedFile:
    propose: Callable[[Corrections], list[MappedSection]]
    library: LibraryStore
    name: str
    """Files that have the same headings have the same name."""
    uncorrected: list[MappedSection]
    corrections: Corrections
    mapping: list[MappedSection]

    @classmethod
    def recalled(
        cls, propose: Callable[[Corrections], list[MappedSection]], library: LibraryStore, kind: str
    ) -> Self:
        """Map a file, with the corrections to the last one of its kind that had its headings."""
        mapping = propose(NO_CORRECTIONS)
        headings = dict.fromkeys(digest(table.section.header.cells) for table in mapping)
        name = f"{kind} {digest(headings)}"
        file = cls(propose, library, name, mapping, NO_CORRECTIONS, mapping)
        stored = library.entries(_ENTRY_KIND, Corrections).get(name)
        return file.corrected(stored) if stored else file

    def corrected(self, corrections: Corrections) -> Self:
        return replace(self, corrections=corrections, mapping=self.propose(corrections))

    def remember(self) -> None:
        if (body := self.corrections.model_dump_json()) == NO_CORRECTIONS.model_dump_json():
            self.library.remove(_ENTRY_KIND, self.name)
        else:
            self.library.put(_ENTRY_KIND, self.name, body, {})

    def unknown(self) -> dict[str, bool]:
        """Return each text that is not understood, and whether numbers are read in spite of it."""
        meanings = (each for t in self.mapping for each in (*t.columns, *t.rows.values()))
        return {m.unknown: not m.left_out for m in meanings if m.unknown and m.role is Role.VALUES}
