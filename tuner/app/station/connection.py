"""A connection describes the output at one moment, and says whether its calibration holds."""

from dataclasses import dataclass
from datetime import date, datetime

from tuner.app.station.settings import Confirmation, Station
from tuner.audio.playback.route import Destination, Route
from tuner.errors import AudioError, InputError
from tuner.hearing.safety.calibration import Calibration


@dataclass(frozen=True)
class Connection:
    """Two connections are equal only if the output, its volume and the station's settings are."""

    output_name: str
    station: Station
    route: Route | None = None
    worn: bool = True
    """This says whether a person may be wearing the earphones. A simulated listener is not."""
    patient: int | None = None
    """This is the row of the patient who is to listen, if there is one."""

    @property
    def destination(self) -> Destination:
        return Destination(self.output_name, self.route)

    @property
    def calibration(self) -> Calibration | None:
        """Give this output's calibration. Call ``require_ready`` before playing through it."""
        return self.station.calibration(self.output_name)

    @property
    def watched(self) -> bool:
        """Say whether the system can show that the calibration's sink and volume hold."""
        return self.route is not None and self.output_name in self.station.calibrated_routes

    @property
    def fault(self) -> str:
        """Say why nothing may be played to a listener now, or give an empty string if it may."""
        if self.route and self.route.silent:
            return "The sound is muted, or turned right down. Turn it on in the system’s settings"
        calibrated = self.station.calibrated_routes.get(self.output_name)
        if self.route and calibrated and self.route != calibrated:
            return (
                f"{self.route.change_from(calibrated)} since the calibration, which no longer "
                "holds. Change it back, or calibrate again on the Station page"
            )
        if self.calibration and self.calibration.looks_reversed:
            return (
                "The calibration’s free-field corrections look reversed, which would make every "
                "sound too soft. Turn or confirm them on the Station page"
            )
        return ""

    @property
    def needs_confirmation(self) -> bool:
        if self.calibration is None or self.watched or not self.worn:
            return False
        latest = self.station.confirmations.get(self.output_name)
        if latest is None or (latest.date, latest.route) != (today(), self.route):
            return True
        return self.patient not in (None, latest.patient)

    def confirmation(self) -> Confirmation:
        """Give what the audiologist would vouch for by confirming now."""
        return Confirmation(date=today(), route=self.route, patient=self.patient)

    def require_ready(self) -> None:
        """Raise ``AudioError`` if the sound is off, or if its calibration may not hold."""
        if self.fault:
            raise AudioError(self.fault)
        if self.calibration and self.needs_confirmation:
            raise UnconfirmedError(self, self.calibration)

    def require_suitable(self, calibrated: bool) -> None:
        """Refuse an unsuitable output. A session stays calibrated, or uncalibrated, to its end."""
        if calibrated and not self.calibration:
            raise AudioError(
                f"This session needs a calibrated output, and {self.output_name} is not: "
                "choose another or calibrate it, on the Station page"
            )
        if self.calibration and not calibrated:
            raise InputError(
                f"This session’s level was set by ear, and {self.output_name} is now calibrated. "
                "Start a new session, so that the ceiling and the dose apply"
            )
        self.require_ready()


class UnconfirmedError(AudioError):
    """Only the audiologist can tell whether the calibration holds, and has yet to say so."""

    def __init__(self, connection: Connection, calibration: Calibration) -> None:
        super().__init__(
            f"Nothing is played until you confirm that the earphones are {calibration.earphone} "
            f"and the system volume is {calibration.system_volume}. If they are not, change them "
            "back, or calibrate again on the Station page"
        )
        self.connection = connection
        self.calibration = calibration


def today() -> date:
    return datetime.now().astimezone().date()
