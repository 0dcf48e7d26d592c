"""In this dialog the gains of the patient's own aids are typed, pasted or opened."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QWidget

from tuner.gui.common.fields import Choices
from tuner.gui.common.file_dialogs import Files
from tuner.gui.common.open_patient import OpenPatient
from tuner.gui.common.widgets import Button, Label, Notice, column, row
from tuner.gui.steps.fit.gain_cells import GainCells
from tuner.gui.steps.fit.gain_files import GainsOpener
from tuner.hearing.audiology.gain_table import MEDIUM_DB_SPL
from tuner.hearing.audiology.present_gains import (
    CELLS,
    Cell,
    by_cell,
    in_cells,
)
from tuner.hearing.audiology.quantities import Quantity
from tuner.readers.audiograms.listing import ImportedAudiogram
from tuner.readers.gains.pasted import pasted_gains
from tuner.readers.gains.readings import ImportedGains

_WANTED = (
    "Give real-ear values for speech at 50, 65 and 80 dB SPL, and not coupler gain. "
    "Type them, paste them from a spreadsheet, or open a file."
)
_VERY_HIGH = "These gains are very high. If the numbers are in dB SPL, choose aided response."
_BLANKS = (
    "Grey numbers fill your blanks: interpolated between your gains, and held past them. "
    "With only the 65 dB row, the chosen compression ({:g}:1) gives the others. "
    "An ear left empty keeps its prescription."
)


class PresentGainsDialog(QDialog):
    def __init__(
        self, parent: QWidget, current: OpenPatient, take: Callable[[dict[Cell, float]], object]
    ) -> None:
        super().__init__(parent)
        self._current, self._take, hearing = current, take, current.hearing
        labels = {each.value: f"{each[0].upper()}{each[1:]}, in {each.unit}" for each in Quantity}
        self.quantity = Choices(
            "The numbers are", labels, lambda name: self._table.read_as(Quantity(name))
        )
        self._table = GainCells(Quantity(self.quantity.key), hearing.present_ratio)
        self.assumption = Notice("")
        self.notice, self.doubt = Notice(), Notice()
        self._opener = GainsOpener(self, current, self.notice, self._fill, self._take_audiogram)
        self.cells = self._table.cells
        self.open_file = Button("Open a file…", self._ask_for_file)
        self.paste = Button("Paste", self._paste)
        self.clear = Button("Clear", lambda: self._table.fill(dict.fromkeys(CELLS)))
        self.use = Button("Use as the starting fit", self._use, "primary")
        # Clicking Paste leaves the focus on the cell where the numbers are to go.
        self.paste.setFocusPolicy(Qt.FocusPolicy.TabFocus)

        layout = column(
            Label("Present gains", "heading"),
            Label(_WANTED, "muted", wrap=True),
            row(Label("The numbers are"), self.quantity, None),
            self.assumption,
            self.notice,
            self.doubt,
            self._table,
            Label(_BLANKS.format(hearing.present_ratio), "caption", wrap=True),
            row(
                self.open_file,
                self.paste,
                self.clear,
                None,
                Button("Cancel", self.reject),
                self.use,
            ),
            margin=14,
        )
        # The dialog grows with its messages, which would otherwise squash the cells.
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.use.setDefault(True)
        self.setWindowTitle("Present gains")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        given_db = {
            cell: gain_db
            for cell, gain_db in by_cell(hearing.present_gains).items()
            if cell.input_db_spl == MEDIUM_DB_SPL or not hearing.takes_compression(cell.ear)
        }
        self._table.changed.connect(self._remark)
        self._table.paste_asked.connect(self._paste)
        self._table.fill(given_db, known=True)

    def _remark(self) -> None:
        self.doubt.say(_VERY_HIGH if self._table.look_like_levels else "")
        self.assumption.say(self._table.quantity.assumption)

    def _paste(self) -> None:
        with self.notice.catching():
            text = QGuiApplication.clipboard().text()
            paste = pasted_gains(text, self._table.selected, self._table.quantity)
            self._table.fill(paste.changes, paste.names_quantity)
            left_out = [f"Left out: {'; '.join(paste.skipped)}."] if paste.skipped else []
            if remarks := [*paste.cautions, *left_out]:
                self.notice.say(" ".join(remarks))

    def _ask_for_file(self) -> None:
        kinds = "Gain tables and Verifit sessions (*.csv *.tsv *.txt *.xlsx *.xml)"
        if path := Files(self).to_open("Open present gains", kinds):
            with self.notice.catching():
                self._opener.load(path, self._table.quantity, replaces=not self._table.is_empty)

    def _fill(self, read: ImportedGains) -> None:
        with self.notice.catching():
            self._table.fill(dict.fromkeys(CELLS) | in_cells(read.gains_db), read.names_quantity)

    def _take_audiogram(self, read: ImportedAudiogram) -> None:
        with self.notice.catching():
            self._current.change(
                audiogram=read.applied_to(self._current.hearing.audiogram), chosen_modes={}
            )

    def _use(self) -> None:
        with self.notice.catching():
            self._take(self._table.gains_db())
            self.accept()
