"""The calibration that is in force: what was measured, and how to check it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from tuner.app.station.audio_output import VERIFYING_DB_SPL
from tuner.app.station.connection import Connection, today
from tuner.gui.common.widgets import Button, Card, Label, Notice, column, panel, row, table
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.safety.calibration import REFERENCE_HZ, Calibration
from tuner.reports import phrases

_NONE = "Not calibrated. Sessions find their level by ear, and show no dB SPL."
_WATCHED = "Tuner stops if the output or its volume changes."
_ASKED = "Tuner asks you to confirm the earphones and the volume before each patient."


class SavedCalibrationCard(Card):
    def __init__(
        self,
        verify: Callable[[Ear], None],
        settle_sign: Callable[[bool], None],
        remove: Callable[[], None],
    ) -> None:
        super().__init__()
        self.state = Label(wrap=True)
        self.fault = Notice()
        self.readings = QWidget()
        self.verify = {ear: Button(f"Verify {ear}", partial(verify, ear)) for ear in Ear}
        self.remove = Button("Remove…", remove)
        self.turn = Button("Turn their sign", partial(settle_sign, True), "primary")
        self.keep = Button("They are right", partial(settle_sign, False))
        self._sign = panel(row(self.turn, self.keep))
        self._expected, self._watch = Label(wrap=True), Label(role="caption", wrap=True)
        self._place = column(self.readings)
        buttons = row(*self.verify.values(), self.remove)
        self._details = panel(column(self._sign, self._place, self._expected, buttons, self._watch))
        self.add(Label("Saved calibration", "heading"), self.state, self.fault, self._details)
        self._details.hide()

    def show_connection(self, connection: Connection | None) -> None:
        made = connection.calibration if connection else None
        self.state.setText(f"{phrases.calibration(made, today())}." if made else _NONE)
        self.fault.say(f"{connection.fault}." if connection and connection.fault else "")
        self._details.setVisible(made is not None)
        if connection and made:
            self._sign.setVisible(made.looks_reversed)
            self._watch.setText(_WATCHED if connection.watched else _ASKED)
            expected_db_spl = VERIFYING_DB_SPL + made.free_field_db.get(REFERENCE_HZ, 0)
            self._expected.setText(f"On Verify, the meter should read {expected_db_spl:g} dB SPL.")
            self.readings.hide()
            self.readings.deleteLater()
            self.readings = panel(table(_rows(made)))
            self._place.addWidget(self.readings)


def _rows(made: Calibration) -> list[list[str]]:
    columns = {f"{ear.title()} (dB SPL)": made.readings_db_spl[ear] for ear in Ear}
    if made.free_field_db:
        columns["Corr. (dB)"] = {hz: 0 - db for hz, db in made.free_field_db.items()}
    lines = (
        [f"{hz} Hz", *(phrases.plain(each[hz], 1) for each in columns.values())]
        for hz in sorted(made.readings_db_spl[Ear.RIGHT])
    )
    return [["Tone", *columns], *lines]
