"""What a patient's sessions leave behind that binds later ones: presses of "Too loud", and dose."""

from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Self

from pydantic import AwareDatetime, BaseModel

from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.safety.calibration import Calibration
from tuner.hearing.safety.fitting_range import Refusal
from tuner.session import events as ev
from tuner.session.limits import exposure
from tuner.session.state import Session

DOSE_PERIOD = timedelta(days=7)
_UNCALIBRATED_PERIOD = timedelta(days=1)
"""A limit in dBFS means something only while the system volume is likely to be the same."""


class Press(BaseModel, frozen=True):
    """A press of "Too loud" binds later sessions, and all advice, until it is cleared."""

    name: str
    session: str | None
    """This session can reverse the press. None can once a restore has carried it over."""
    at: AwareDatetime
    limits_db_spl: dict[Ear, float]
    """On an uncalibrated output there are none."""
    refusals: tuple[Refusal, ...]
    calibration: Calibration | None
    """The limits are in this calibration's decibels."""

    def lower_by_db(self, playing: Calibration | None) -> float:
        """Say how far the limits must fall to be no louder on other earphones."""
        return playing.lower_by_db(self.calibration) if playing and self.calibration else 0


class UncalibratedPress(BaseModel, frozen=True):
    """A press of "Too loud" on an uncalibrated output binds that output for a day."""

    at: AwareDatetime
    output_name: str
    limits_dbfs: dict[Ear, float]


class Dose(BaseModel, frozen=True):
    """Each ear had this share of a week's allowance, the last of it at this time."""

    at: AwareDatetime
    shares: dict[Ear, float]


class Binding(BaseModel, frozen=True):
    presses: tuple[Press, ...] = ()
    uncalibrated_presses: tuple[UncalibratedPress, ...] = ()
    doses: tuple[Dose, ...] = ()

    @property
    def dose(self) -> dict[Ear, float]:
        return {ear: sum(each.shares[ear] for each in self.doses) for ear in Ear}

    def now(self, sessions: Mapping[str, Session], cleared: Collection[str]) -> Self:
        """Add what these sessions left, which are keyed by id, and keep what still binds."""
        now = datetime.now(UTC)
        presses, uncalibrated = [*self.presses], [*self.uncalibrated_presses]
        doses = [each for each in self.doses if each.at > now - DOSE_PERIOD]
        for session_id, session in sessions.items():
            presses += _presses(session_id, session)
            uncalibrated += _uncalibrated_presses(session)
            doses += _dose_since(session, now - DOSE_PERIOD)
        return type(self)(
            presses=[each for each in presses if each.name not in cleared],
            uncalibrated_presses=[p for p in uncalibrated if p.at > now - _UNCALIBRATED_PERIOD],
            doses=doses,
        )


def _presses(session_id: str, session: Session) -> list[Press]:
    ears = session.limit_history.bounds if session.calibrated else {}
    return [
        Press(
            name=f"{session_id}:{session.events.index(press)}",
            session=session_id,
            at=press.at,
            limits_db_spl={ear: press.limits[ear].loudest_db_spl for ear in ears},
            refusals=press.refusals,
            calibration=session.calibration_at(press),
        )
        for press in session.limit_history.presses
        if ears or press.refusals
    ]


def _uncalibrated_presses(session: Session) -> Iterator[UncalibratedPress]:
    for press in () if session.calibrated else session.limit_history.presses:
        if press.at > datetime.now(UTC) - _UNCALIBRATED_PERIOD:
            level = exposure.level_pressed_at(session, press)
            limits_dbfs = {
                ear: press.limits[ear].loudest_db_spl - level.output.full_scale_db_spl[ear]
                for ear in session.limit_history.bounds
            }
            yield UncalibratedPress(
                at=press.at, output_name=level.output_name, limits_dbfs=limits_dbfs
            )


def _dose_since(session: Session, since: datetime) -> Iterator[Dose]:
    if session.calibrated and (plays := [p for p in session.logged(ev.Played) if p.at > since]):
        shares = {ear: sum(play.readings[ear].dose for play in plays) for ear in Ear}
        yield Dose(at=plays[-1].at, shares=shares)
