"""This module connects to the station's output, and plays its test and calibration signals."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import numpy as np

from tuner.app.station.connection import Connection
from tuner.app.station.settings import Station
from tuner.audio.playback.mix import Mix
from tuner.audio.playback.player import Playback, Player
from tuner.audio.playback.route import Destination
from tuner.errors import AudioError, InputError
from tuner.hearing.audiology.audiogram import CHANNELS, Ear
from tuner.hearing.dsp.output_stage import Limit, OutputStage
from tuner.hearing.dsp.switching import LimitedOptions
from tuner.hearing.levels import RATE_HZ, Samples, at_level, ramped, speech_shaped_noise, tone
from tuner.hearing.safety.calibration import TONE_DBFS, Calibration
from tuner.storage.patient import Patient

SOFT_DBFS = -45
"""This level is used on an output whose level is not known, and which someone may be wearing."""
VERIFYING_DB_SPL = 70
_SOFT_DB_SPL = 60
_SIDE_CHECK_S = 1.5
_TONE_S = 10
_SLACK_DB = 2


@dataclass(frozen=True)
class OutputList:
    station: Station
    outputs: list[str]
    """These are the outputs that are present, and the chosen one even if it is missing."""
    connection: Connection | None = None
    fault: str = ""
    """If there is no connection, this says why."""


@dataclass(frozen=True)
class AudioOutput:
    player: Player
    folder: Path

    def connect(self, patient: Patient | None = None) -> Connection:
        """Connect, and give the output and the station's settings as they are at this moment.

        Name any patient who is to listen, since a confirmation holds for one patient.
        """
        station = Station.load(self.folder)
        name = self.player.connect(station.output_name)
        return Connection(
            name, station, self.player.route(), self.player.worn, patient.id if patient else None
        )

    def survey(self) -> OutputList:
        station = Station.load(self.folder)
        outputs = [station.output_name] if station.output_name else []
        try:
            outputs = list(dict.fromkeys([*self.player.outputs(), *outputs]))
            return OutputList(station, outputs, self.connect())
        except AudioError as error:
            return OutputList(station, outputs, fault=str(error))

    def require_still(self, connection: Connection) -> None:
        """Raise ``AudioError`` if the output, its sink or its volume is not the connection's."""
        now = self.player.destination()
        if now != connection.destination:
            raise AudioError(f"{now.change_from(connection.destination)}, so Tuner has stopped")

    def play(self, output: OutputStage, pressure: Samples, stop: Event) -> Playback:
        """Limit and play one sound outside a session, and then let go of the output."""
        try:
            return self.player.play(Mix(LimitedOptions.of(output, pressure)), stop, lambda: None)
        finally:
            self.player.abort()

    def change_station(self, change: Callable[[Station], Station]) -> None:
        change(Station.load(self.folder)).save(self.folder)

    def confirm(self, connection: Connection) -> None:
        """Record the audiologist's confirmation of the connection that they were asked about."""
        name, confirmation = connection.output_name, connection.confirmation()
        self.change_station(lambda station: station.confirmed(name, confirmation))

    def calibrate(self, calibration: Calibration, measured_on: Iterable[Destination]) -> None:
        """Save a calibration, unless the output or its volume has changed since a tone."""
        now = self.connect().destination
        for then in (Destination(calibration.output_name, now.route), *measured_on):
            if then != now:
                raise AudioError(
                    f"{now.change_from(then)} since a tone was measured, so nothing was saved. "
                    "Change it back, or measure every tone again"
                )
        self.change_station(lambda station: station.calibrated(calibration, now.route))

    def check_side(self, ear: Ear, stop: Event) -> None:
        """Play soft noise in one ear. A calibration that is in doubt can only make it softer."""
        connection = self.connect()
        level_dbfs: float = SOFT_DBFS
        noise = speech_shaped_noise(round(_SIDE_CHECK_S * RATE_HZ))
        if calibration := connection.calibration:
            if not (connection.fault or connection.needs_confirmation):
                self._play(noise, ear, _SOFT_DB_SPL, calibration, stop)
                return
            level_dbfs = min(level_dbfs, _SOFT_DB_SPL - calibration.full_scale_db_spl(ear))
        self._play(noise, ear, level_dbfs, None, stop)

    def play_tone(self, ear: Ear, frequency_hz: int, stop: Event, seconds: float = _TONE_S) -> None:
        """Play the tone that is to be measured. No earlier calibration alters it."""
        self.connect()
        self._play(tone(frequency_hz, round(seconds * RATE_HZ)), ear, TONE_DBFS, None, stop)

    def verify(self, ear: Ear, frequency_hz: int, stop: Event, seconds: float = _TONE_S) -> None:
        """Play a tone at a known level, through the calibration."""
        connection = self.connect()
        connection.require_ready()
        calibration = connection.calibration
        if calibration is None:
            raise InputError("This output is not calibrated: save a calibration first")
        signal = tone(frequency_hz, round(seconds * RATE_HZ))
        self._play(signal, ear, VERIFYING_DB_SPL, calibration, stop)

    def _play(
        self,
        signal: Samples,
        ear: Ear,
        level_db: float,
        calibration: Calibration | None,
        stop: Event,
    ) -> None:
        """Play a signal in one ear. The level is in dB SPL with a calibration, or else in dBFS."""
        limits = dict.fromkeys(Ear, Limit.at(level_db + _SLACK_DB))
        unscaled = OutputStage(full_scale_db_spl=dict.fromkeys(Ear, 0), limits=limits)
        output = calibration.output(limits) if calibration else unscaled
        one_side = np.array([each is ear for each in CHANNELS], dtype=np.float32)
        self.play(output, ramped(at_level(signal, level_db) * one_side), stop)
