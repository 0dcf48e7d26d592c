"""This workstation: its output, its ceiling and its calibration."""

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from tuner.app.station.audio_output import VERIFYING_DB_SPL, OutputList
from tuner.app.station.connection import Connection, today
from tuner.app.station.settings import LOWEST_CEILING_DB_SPL, Station
from tuner.audio.playback.route import Destination
from tuner.gui.common import dialogs
from tuner.gui.common.fields import Choices, Number
from tuner.gui.common.now_playing import NowPlaying
from tuner.gui.common.session_controller import SessionController
from tuner.gui.common.widgets import Button, Card, Label, Notice, Scroll, column, panel, row, table
from tuner.gui.pages.station.calibration_card import CalibrationCard
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.safety.calibration import REFERENCE_HZ, Calibration
from tuner.hearing.safety.discomfort import DEFAULT_CEILING_DB_SPL
from tuner.reports import phrases

_SIDE_WIDTH, _FORM_WIDTH = 410, 520
_CEILING = "The most that anyone hears in any 125 ms, on a calibrated output."
_REMOVING = (
    "{calibration}.\n\nIt cannot be brought back without measuring again. Until then, sessions on "
    "this output find their level by ear, and calibrated ones cannot be resumed."
)
_NONE = "Not calibrated. Sessions find their level by ear, and show no dB SPL."
_WATCHED = "Tuner stops if the output or its volume changes."
_ASKED = "Tuner asks you to confirm the earphones and the volume before each patient."


class StationPage(QWidget):
    def __init__(self, controller: SessionController, notice: Notice) -> None:
        super().__init__()
        self._controller, self._audio_output = controller, controller.audio_output
        self._notice = notice
        self._output_name: str | None = None
        self._made: Calibration | None = None
        self._measured_on: dict[tuple[Ear, int], Destination] = {}
        """This records the output on which each tone last played. Only the worker uses it."""

        self.output = Choices(
            "Output", {}, lambda name: self._set(output_name=name or None)
        ).shrinkable()
        self.in_use = Label(role="muted", wrap=True)
        self.playing = NowPlaying(controller)
        self.sides = {ear: Button(f"Check {ear}", partial(self._check_side, ear)) for ear in Ear}
        self.ceiling = Number("Ceiling", "dB SPL", LOWEST_CEILING_DB_SPL, DEFAULT_CEILING_DB_SPL)
        self.saved = SavedCalibrationCard(self._verify, self._settle_sign, self._remove)
        self.calibration = CalibrationCard(self._play_tone, self._calibrate)

        checks = row(*self.sides.values(), Button("Look again", self._survey))
        output = Card(Label("Output", "heading"), self.output, self.in_use, checks)
        meaning = Label(_CEILING, "caption", wrap=True)
        ceiling = Card(row(Label("Ceiling", "heading"), (meaning, 1), self.ceiling))
        side = panel(column(output, self.saved, None))
        side.setFixedWidth(_SIDE_WIDTH)
        body = Scroll()
        body.setWidget(panel(row(side, (column(self.calibration, ceiling, None), 1))))
        body.setMinimumWidth(_SIDE_WIDTH + _FORM_WIDTH)
        heading = row(Label("Station", "title"), None, self.playing)
        self.setLayout(column(heading, (body, 1)))
        self.calibration.setEnabled(False)

        self.ceiling.valueChanged.connect(lambda level: self._set(ceiling_db_spl=level))

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._survey()

    def _check_side(self, ear: Ear) -> None:
        play = partial(self._audio_output.check_side, ear)
        self.playing.play(play, f"Playing soft noise in the {ear} earphone")

    def _verify(self, ear: Ear) -> None:
        play = partial(self._audio_output.verify, ear, REFERENCE_HZ)
        self.playing.play(play, f"Playing the calibrated tone in the {ear} earphone")

    def _play_tone(self, ear: Ear, frequency_hz: int) -> None:
        def play(stop: Event) -> None:
            self._measured_on[ear, frequency_hz] = self._audio_output.connect().destination
            self._audio_output.play_tone(ear, frequency_hz, stop)

        self.playing.play(play, f"Playing {frequency_hz} Hz in the {ear} earphone")
        self.calibration.readings[ear][frequency_hz].setFocus()

    def _survey(self) -> None:
        self._notice.say("")
        self._controller.work(lambda _: self._audio_output.survey(), self._show)

    def _change(self, change: Callable[[Station], Station]) -> None:
        self._controller.work(lambda _: self._audio_output.change_station(change))
        self._survey()

    def _set(self, **settings: object) -> None:
        self._change(lambda station: station.changed(**settings))

    def _settle_sign(self, turned: bool) -> None:
        if made := self._made:
            self._change(lambda station: station.with_sign_settled(made.output_name, turned))

    def _remove(self) -> None:
        if made := self._made:
            heading = f"Remove the calibration of {made.output_name}?"
            text = _REMOVING.format(calibration=phrases.calibration(made, today()))
            if dialogs.confirm(self, heading, text, "Remove", role="stop"):
                self._change(lambda station: station.uncalibrated(made.output_name))

    def _calibrate(self) -> None:
        if name := self._output_name:
            with self._notice.catching():
                made = self.calibration.form().calibration(name, today())
                self._controller.work(lambda _: self._save(made), self.calibration.begin_from)
                self._survey()

    def _save(self, made: Calibration) -> Calibration:
        tones = self._measured_on.items()
        self._audio_output.calibrate(
            made, [to for (ear, hz), to in tones if hz in made.readings_db_spl[ear]]
        )
        self._measured_on.clear()
        return made

    def _show(self, survey: OutputList) -> None:
        station, connection = survey.station, survey.connection
        name = connection.output_name if connection else None
        made = connection.calibration if connection else None
        self.output.offer({"": "The system’s default"} | {each: each for each in survey.outputs})
        self.output.select(station.output_name or "")
        self.in_use.setText(_in_use(connection) if connection else f"{survey.fault}.")
        self.ceiling.show_value(station.ceiling_db_spl)
        self.saved.show_connection(connection)
        self.calibration.setEnabled(name is not None)
        if name != self._output_name:
            self.calibration.begin_from(made)
        self._output_name, self._made = name, made


def _in_use(connection: Connection) -> str:
    route = f"\n{connection.route}" if connection.route else ""
    return f"In use: {connection.output_name}{route}"


class SavedCalibrationCard(Card):
    """Shows the calibration that is in force: what was measured, and how to check it."""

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
