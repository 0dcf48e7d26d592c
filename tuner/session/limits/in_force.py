"""A session's limits, and how they came to be."""

from dataclasses import dataclass, replace
from typing import Self

from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import ROUNDING_DB, Limits, strictest
from tuner.hearing.safety.headroom import Bound
from tuner.session import events as ev


@dataclass(frozen=True)
class SessionLimits:
    """They only fall, except when the audiologist reverses a press of "Too loud"."""

    standing: Limits
    """The strictest that the patient's record and the station have set during the session."""
    standing_bounds: dict[Ear, Bound]
    ceiling_db_spl: float
    """The station's ceiling, or the one that was raised for this patient."""
    presses: tuple[ev.TooLoud, ...] = ()
    """This session's presses of "Too loud" that have not been reversed."""

    @classmethod
    def at_start(cls, started: ev.Started) -> Self:
        headroom = started.conditions.headroom
        raised_db_spl = headroom.calibration and started.setup.precautions.raised_ceiling_db_spl
        ceiling_db_spl = raised_db_spl or started.conditions.station_ceiling_db_spl
        return cls(headroom.limits, headroom.bounds, ceiling_db_spl)

    @property
    def in_force(self) -> Limits:
        return strictest(self.standing, *(press.limits for press in self.presses))

    @property
    def bounds(self) -> dict[Ear, Bound]:
        """What sets the limit in force, for each ear that is not silent."""
        in_force = self.in_force
        return {
            ear: bound if in_force[ear] == self.standing[ear] else Bound.TOO_LOUD
            for ear, bound in self.standing_bounds.items()
        }

    def after_press(self, press: ev.TooLoud) -> Self:
        return replace(self, presses=(*self.presses, press))

    def after_reversal(self) -> Self:
        return replace(self, presses=self.presses[:-1])

    def lowered(self, limits: Limits, bounds: dict[Ear, Bound], ceiling_db_spl: float) -> Self:
        """An ear whose new limit is no stricter keeps its limit, and the reason for it."""
        falls = {
            ear: limit
            for ear, limit in limits.items()
            if limit.loudest_db_spl < self.standing[ear].loudest_db_spl - ROUNDING_DB
        }
        standing = strictest(self.standing, self.standing | falls)
        return replace(
            self,
            standing=standing,
            standing_bounds={
                ear: bounds[ear] if ear in falls else bound
                for ear, bound in self.standing_bounds.items()
            },
            ceiling_db_spl=min(self.ceiling_db_spl, ceiling_db_spl),
        )
