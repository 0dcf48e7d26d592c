"""Offer the gains in a table, or the audiogram and the gains in an analyser's session."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QCheckBox, QWidget

from tuner.errors import InputError, naming
from tuner.gui.common.file_preview import (
    FilePreview,
    Offer,
    Preview,
    TablePreview,
    WhichOne,
    wait_for_file,
)
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Notice, row
from tuner.hearing.audiology.audiogram import Measure
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.audiograms.listing import ImportedAudiogram
from tuner.readers.gains.file import open_gains
from tuner.readers.gains.mapping import propose
from tuner.readers.gains.readings import GainSets, ImportedGains, measure_of
from tuner.readers.gains.tables import gain_sets
from tuner.readers.tables.mapped_file import MappedFile
from tuner.readers.tables.mapping import MappedSection, Role
from tuner.readers.verifit import VerifitSession
from tuner.reports.file_previews import audiogram_rows, gain_rows, stacked

T = TypeVar("T")

_KEY = "Insertion gain is in dB."
_SESSION_KEY = f"Thresholds are in dB HL, and NR is no response. {_KEY}"
_ROLES = (Role.EAR, Role.INPUT, Role.FREQUENCY, Role.MEASURE, Role.PERSON, Role.DATE)
_MEASURES = {
    measure: measure.partition(" (")[0].strip().capitalize()
    for are_targets in (False, True)
    for quantity in (*Quantity, None)
    if (measure := measure_of(quantity, are_targets))
}


@dataclass(frozen=True)
class GainsOpener:
    parent: QWidget
    current: OpenPatient
    notice: Notice
    take_gains: Callable[[ImportedGains], object]
    take_audiogram: Callable[[ImportedAudiogram], object]
    for_targets: bool = False
    """With this, a file's targets stand in place of its gains."""

    def load(self, path: Path, chosen: Quantity, replaces: bool) -> None:
        def opened() -> VerifitSession | MappedFile:
            with naming(path):
                if isinstance(content := open_gains(path), VerifitSession):
                    return content
                proposal = partial(propose, content, file_name=path.stem)
                return MappedFile.recalled(proposal, self.current.library_store, "gains")

        def read(mapping: list[MappedSection]) -> Offer:
            sets = gain_sets(mapping, chosen, path.stem)
            if len(sets) == 1:
                return self._offer_of(path.name, sets.popitem()[1])
            first, second, *_ = (label[:60] for label in sets)
            doubt = f"“{first}” and “{second}” differ. To merge them, set that label to Ignored."
            effect = f"The file holds {len(sets)} sets of gains. You choose one of them next."
            choose = partial(self._choose, sets, partial(self._offer_set, path.name, sets))
            return Preview(path.name, [], "", effect, cautions=[doubt]), choose

        if isinstance(file := wait_for_file(self.parent, opened), VerifitSession):
            if self.for_targets:
                sets: GainSets = {k: partial(_with_targets, v) for k, v in file.gains.items()}
                self._choose(sets, partial(self._offer_set, path.name, sets))
            else:
                self.offer_session(path.name, file, for_gains=True)
        else:
            TablePreview(self.parent, path.name, file, read, _MEASURES, _ROLES).offer(replaces)

    def offer_session(self, name: str, session: VerifitSession, for_gains: bool) -> None:
        self._choose(session.gains, partial(self._offer_both, name, session, for_gains))

    def _choose(self, sets: GainSets, take: Callable[[str], None]) -> None:
        if len(sets) == 1:
            take(next(iter(sets)))
        else:
            WhichOne(self.parent, "sets of gains", dict.fromkeys(sets, ""), take).open()

    def _offer_set(self, name: str, sets: GainSets, label: str) -> None:
        with self.notice.catching():
            read = partial(self._offer_of, f"{name}: {label[:60]}", sets[label])
            FilePreview(self.parent, *wait_for_file(self.parent, read)).open()

    def _offer_of(self, source: str, read: Callable[[], ImportedGains]) -> Offer:
        gains, effect = read(), "These replace all the gains in the table."
        if self.for_targets:
            gains = replace(gains, gains_db=gains.targets_db or gains.gains_db)
        notes = gains.skipped, gains.cautions
        preview = Preview(source, gain_rows(gains.gains_db), _KEY, effect, *notes)
        return preview, partial(self.take_gains, gains)

    def _offer_both(self, name: str, session: VerifitSession, for_gains: bool, label: str) -> None:
        """The part that was not asked for is ticked only if it would replace nothing."""
        faults: list[str] = []
        audiogram = _unless_faulty(replace(session, source="Its audiogram").read, faults)
        gains = _unless_faulty(session.gains[label], faults)
        hearing, tables, effect = self.current.hearing, [], ""
        takes: dict[QCheckBox, Callable[[], object]] = {}
        if audiogram:
            is_new = not any(map(hearing.audiogram.points, Measure))
            box = _tick_box("audiogram", is_new, is_asked=not for_gains)
            takes[box] = partial(self.take_audiogram, audiogram)
            tables.append(audiogram_rows(audiogram.audiogram))
            if hearing.audiogram.bone or hearing.audiogram.discomfort:
                effect = "Replacing the audiogram removes its bone and discomfort levels."
        if gains:
            what = "present gains" + " and targets" * bool(gains.targets_db)
            box = _tick_box(what, not hearing.present_gains, is_asked=for_gains)
            takes[box] = partial(self.take_gains, gains)
            header, *rows = gain_rows(gains.gains_db)
            tables.append([header, *([f"{label}: gain", *cells] for label, *cells in rows)])
        parts = [part for part in (audiogram, gains) if part]
        skipped = faults + [note for part in parts for note in part.skipped]
        cautions = [note for part in parts for note in part.cautions]
        preview = Preview(name, stacked(tables), _SESSION_KEY, effect, skipped, cautions)
        SessionPreview(self.parent, preview, takes).open()


class SessionPreview(FilePreview):
    def __init__(
        self, parent: QWidget, preview: Preview, takes: dict[QCheckBox, Callable[[], object]]
    ) -> None:
        def take() -> None:
            for box in filter(QCheckBox.isChecked, takes):
                takes[box]()

        super().__init__(parent, preview, take if takes else None)
        self._buttons.insertLayout(0, row(*takes))


def _with_targets(read: Callable[[], ImportedGains]) -> ImportedGains:
    """A table's numbers may be targets without saying so, but an analyser's response never is."""
    if not (gains := read()).targets_db:
        raise InputError(
            "This session has no targets: choose a rule in the analyser and save again"
        )
    return gains


def _tick_box(part: str, is_new: bool, is_asked: bool) -> QCheckBox:
    box = QCheckBox(f"{'Use' if is_new else 'Replace'} the {part}")
    box.setChecked(is_new or is_asked)
    return box


def _unless_faulty(read: Callable[[], T], faults: list[str]) -> T | None:
    try:
        return read()
    except InputError as error:
        faults.append(str(error))
        return None
