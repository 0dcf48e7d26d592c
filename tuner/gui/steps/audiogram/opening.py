"""Takes an audiogram from a file, after asking which one and showing what it would replace."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from tuner.errors import InputError, naming
from tuner.gui.common.dialogs import Files
from tuner.gui.common.file_preview import (
    FilePreview,
    Offer,
    Preview,
    TablePreview,
    WhichOne,
    wait_for_file,
)
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Notice
from tuner.gui.steps.fit.gain_files import GainsOpener
from tuner.hearing.audiology.audiogram import Audiogram, Measure
from tuner.hearing.audiology.present_gains import completed, ears_with_medium_only
from tuner.hearing.audiology.targets import Targets
from tuner.readers.audiograms.file import open_audiograms
from tuner.readers.audiograms.listing import ImportedAudiogram, ListedAudiogram, with_unique_labels
from tuner.readers.audiograms.tables.people import audiograms_in
from tuner.readers.audiograms.tables.proposal import propose
from tuner.readers.gains.readings import ImportedGains
from tuner.readers.tables.mapped_file import MappedFile
from tuner.readers.tables.mapping import MappedSection, Role
from tuner.readers.verifit import VerifitSession
from tuner.reports.file_previews import AUDIOGRAM_KEY, audiogram_rows

_KINDS = "Audiograms (*.csv *.tsv *.txt *.xlsx *.xml *.json)"
_MEASURES = {measure.value: measure.name.title() for measure in Measure}
_ROLES = (Role.EAR, Role.MEASURE, Role.FREQUENCY, Role.PERSON, Role.NAME, Role.DATE)


class AudiogramOpener:
    def __init__(
        self,
        parent: QWidget,
        current: OpenPatient,
        notice: Notice,
        take: Callable[[ImportedAudiogram], None],
        show_fit: Callable[[], object],
    ) -> None:
        self._show_fit = show_fit
        self._parent, self._current, self._notice, self._take = parent, current, notice, take
        self._files = Files(parent)

    def ask(self) -> None:
        if path := self._files.to_open("Open an audiogram", _KINDS):
            self.load(path)

    def load(self, path: Path) -> None:
        with self._notice.catching():
            file, audiograms = wait_for_file(self._parent, partial(self._open, path))
            if len(audiograms) > 1:
                self._choose(path.name, file, audiograms)
            else:
                self._offer(path.name, file, next(iter(audiograms), None))

    def _open(self, path: Path) -> tuple[MappedFile | None, list[ListedAudiogram]]:
        with naming(path):
            content = open_audiograms(path)
            if isinstance(content, list):
                return None, with_unique_labels(content)
            library = self._current.library_store
            file = MappedFile.recalled(partial(propose, content), library, "audiogram")
        try:
            return file, with_unique_labels(audiograms_in(file.mapping))
        except InputError:
            return file, []  # The preview gives the cause, beside the cells that can put it right.

    def _choose(self, name: str, file: MappedFile | None, among: list[ListedAudiogram]) -> None:
        def take(label: str) -> None:
            self._offer(name, file, next(listed for listed in among if listed.label == label))

        names = {listed.label: listed.name for listed in among}
        WhichOne(self._parent, "audiograms", names, take).open()

    def _offer(self, name: str, file: MappedFile | None, listed: ListedAudiogram | None) -> None:
        replaces = not _is_empty(self._current.hearing.audiogram)
        with self._notice.catching():
            if file:
                read = partial(self._read_table, name, listed.label if listed else "")
                TablePreview(self._parent, name, file, read, _MEASURES, _ROLES).offer(replaces)
            elif isinstance(listed, VerifitSession):
                takes = self._take_gains, self._take
                opener = GainsOpener(self._parent, self._current, self._notice, *takes)
                opener.offer_session(name, listed, for_gains=False)
            elif listed:
                offer = wait_for_file(self._parent, partial(self._read, name, listed))
                FilePreview(self._parent, *offer).offer(replaces)

    def _take_gains(self, read: ImportedGains) -> None:
        with self._notice.catching():
            tables, medium_only = completed(read.gains_db), ears_with_medium_only(read.gains_db)
            hearing = self._current.hearing.measured(tables, medium_only)
            targets = hearing.targets
            if read.targets_db:
                targets = Targets.of(read.targets_db).given_for(hearing.audiogram)
            self._current.change(fittings=hearing.fittings, targets=targets)
            self._show_fit()

    def _read_table(self, name: str, label: str, mapping: list[MappedSection]) -> Offer:
        """A correction may divide the rows anew, and then the user has to choose again."""
        audiograms = with_unique_labels(audiograms_in(mapping))
        chosen = [listed for listed in audiograms if listed.label == label] or audiograms
        if len(chosen) == 1:
            return self._read(name, chosen[0])
        effect = f"The file holds {len(chosen)} audiograms. You choose one of them next."
        return Preview(name, [], "", effect), partial(self._choose, name, None, chosen)

    def _read(self, name: str, listed: ListedAudiogram) -> Offer:
        imported, present = listed.read(), self._current.hearing.audiogram
        source = f"{name}: {listed.label}".removesuffix(": no.1")
        rows, effect = audiogram_rows(imported.audiogram), _effect(imported.audiogram, present)
        notes = imported.skipped, imported.cautions
        preview = Preview(source, rows, AUDIOGRAM_KEY, effect, *notes, listed.lines)
        return preview, partial(self._take, imported)


def _is_empty(audiogram: Audiogram) -> bool:
    return not any(audiogram.points(measure) for measure in Measure)


def _effect(read: Audiogram, present: Audiogram) -> str:
    if _is_empty(present):
        return "This becomes the patient’s audiogram."
    if not read.thresholds:
        return "The file has no air thresholds, so these points join the present audiogram."
    lost = [m.label.lower() for m in Measure if present.points(m) and not read.points(m)]
    removed = f" Its {' and '.join(lost)} will be removed: the file has none." if lost else ""
    return f"This replaces the present audiogram.{removed}"
