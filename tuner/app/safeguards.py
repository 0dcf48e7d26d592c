"""The safeguards say what one patient may be played and advised, from the facts as they are now.

The facts are the patient's record, the station, "Too loud" and the week's dose. Planning a session,
every sound, every preview and every report ask here, and nowhere else.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import EarMode, Fit
from tuner.hearing.audiology.transducers import LOWEST_RETSPL_DB
from tuner.hearing.dsp.level_forecast import LevelForecast
from tuner.hearing.safety import discomfort, uncalibrated
from tuner.hearing.safety.calibration import Calibration
from tuner.hearing.safety.fitting_range import FittingRange
from tuner.hearing.safety.headroom import Headroom
from tuner.session.limits.binding import Press, UncalibratedPress
from tuner.session.setup import Setup
from tuner.storage.patient import Hearing
from tuner.storage.store import StoredSession
from tuner.validation import revised

_DOSE_SPENT = 0.95
"""With less than a twentieth of a week's dose left, no session starts or resumes."""
_SAME_START_DB = 1
_CALIBRATE = "calibrate the output on the Station page"


@dataclass(frozen=True)
class Safeguards:
    hearing: Hearing
    presses: tuple[Press, ...] = ()
    dose: Mapping[Ear, float] = field(default_factory=lambda: dict.fromkeys(Ear, 0.0))
    """This is what each ear has had in the last seven days, as a share of a week's allowance."""
    uncalibrated_presses: tuple[UncalibratedPress, ...] = ()
    running: str = ""
    """This session holds the limits of its own presses, so that it can reverse them."""

    @classmethod
    def of(
        cls, hearing: Hearing, stored_sessions: Sequence[StoredSession], running: str = ""
    ) -> Self:
        """Gather the facts from a patient's sessions, and from what a restore carried over."""
        sessions = {each.id: each.session for each in stored_sessions}
        binding = hearing.carried.now(sessions, hearing.cleared_presses)
        return cls(hearing, binding.presses, binding.dose, binding.uncalibrated_presses, running)

    @classmethod
    def assumed(cls, setup: Setup) -> Self:
        """Give the safeguards of a patient of whom nothing is known but this setup."""
        compared, worn = setup.compared, setup.compared.worn
        hearing = Hearing(
            audiogram=compared.audiogram, chosen_modes=worn.modes, chosen_couplings=worn.couplings
        )
        return cls(hearing.measured(worn.tables))

    @property
    def weekly_dose(self) -> float:
        return max(self.dose.values())

    def too_loud_db_spl(self, playing: Calibration | None = None) -> dict[Ear, float]:
        """Give the limits from "Too loud" that the running session does not hold itself."""
        presses = [p for p in self.presses if p.session != self.running or p.lower_by_db(playing)]
        return _strictest(presses, playing)

    def fitting_range(self, worn: Fit) -> FittingRange:
        """Give the range that the record now sets, for changes to this fit."""
        hearing = _coupled_like(worn, self.hearing)
        try:
            reference = hearing.reference()
        except InputError:
            reference = worn.unaided()
        return FittingRange(
            audiogram=hearing.audiogram,
            reference=reference,
            worn=worn.tables,
            too_loud_db_spl=_strictest(self.presses),
            refusals=[refusal for each in self.presses for refusal in each.refusals],
            most_sii_loss=hearing.most_sii_loss,
        )

    def is_still_worn(self, worn: Fit, visit: str | None) -> bool:
        """Say whether a programme has this fit, apart from what this visit has applied."""
        others = tuple(each for each in self.hearing.fittings if not visit or each.visit != visit)
        hearing = _coupled_like(worn, revised(self.hearing, fittings=others))
        try:
            fits = [hearing.starting_fit(each) for each in (None, *hearing.programmes)]
        except InputError:
            return not worn.tables
        same = (f.apart_db(worn) < _SAME_START_DB and f.couplings == worn.couplings for f in fits)
        return any(same) or not worn.tables

    def require_still_worn(self, worn: Fit, visit: str | None) -> None:
        if not self.is_still_worn(worn, visit):
            raise InputError(
                "The patient’s starting fit has changed since this visit began, so its sounds are "
                "out of date. Its answers are kept: start a new visit"
            )

    def too_loud_dbfs(self, output_name: str) -> dict[Ear, float]:
        """Give each ear's limit on an uncalibrated output. With no press it is infinite."""
        limits = [p.limits_dbfs for p in self.uncalibrated_presses if p.output_name == output_name]
        return {
            ear: min((each[ear] for each in limits if ear in each), default=math.inf) for ear in Ear
        }

    def require_dose_left(self) -> None:
        if self.weekly_dose >= _DOSE_SPENT:
            raise InputError("This patient has had a week’s dose of sound: book another day")

    def has_dose_for(self, dose: Mapping[Ear, float]) -> bool:
        return all(self.dose[ear] + more <= 1 for ear, more in dose.items())

    def headroom(
        self,
        setup: Setup,
        start: LevelForecast,
        calibration: Calibration | None,
        ceiling_db_spl: float,
    ) -> Headroom:
        """Give the limit in each ear, what sets it, and the start's headroom under it."""
        fit = setup.compared.start
        if calibration is None:
            return Headroom.without_calibration(fit, start)
        return Headroom.calibrated(
            self.hearing.audiogram,
            fit,
            start,
            setup.precautions,
            calibration,
            ceiling_db_spl,
            self.too_loud_db_spl(calibration),
        )

    def require_tolerant_of(self, level_db_spl: float, calibration: Calibration | None) -> None:
        """Raise ``InputError`` unless both ears may hear a sound not fitted to this patient."""
        hearing = self.hearing
        zero_db_spl = calibration.zero_hl_db_spl if calibration else LOWEST_RETSPL_DB
        lowest_db_spl = min(discomfort.limit_db_spl(hearing.audiogram, e, zero_db_spl) for e in Ear)
        silent = EarMode.SILENT in map(hearing.mode, Ear)
        if silent or hearing.intolerant or self.too_loud_db_spl() or lowest_db_spl < level_db_spl:
            raise InputError(
                "The open patient may be wearing the earphones, and has a silent or untested "
                "ear, or finds sounds too loud. Preview in their appointment keeps to their limits"
            )

    def require_limit_known(self, setup: Setup, calibrated: bool) -> None:
        """Raise ``InputError`` if no limit on this output could protect this patient."""
        fit, audiogram = setup.compared.start, self.hearing.audiogram
        intolerant = self.hearing.intolerant or setup.precautions.intolerant
        raised = setup.precautions.raised_ceiling_db_spl
        needs_discomfort = calibrated and (intolerant or raised)
        for ear in fit.listening:
            if self.hearing.mode(ear) is EarMode.SILENT:
                raise InputError(
                    f"The {ear} ear is now silent in this patient’s record: start a new session"
                )
            if needs_discomfort and not discomfort.measured_db_hl(audiogram, ear):
                need = "A raised ceiling" if raised else "A patient who finds sounds too loud"
                raise InputError(
                    f"{need} needs measured discomfort levels: "
                    f"enter the {ear} ear’s on the audiogram, between 500 and 4000 Hz"
                )
        if calibrated:
            return
        if intolerant:
            raise InputError(
                f"A patient who finds sounds too loud needs a limit in dB SPL: {_CALIBRATE}"
            )
        if self.too_loud_db_spl():
            raise InputError(
                f"“Too loud” has set this patient a limit in dB SPL: {_CALIBRATE}, or clear it"
            )
        uncalibrated.require_suitable(audiogram, fit)


def _strictest(presses: Sequence[Press], playing: Calibration | None = None) -> dict[Ear, float]:
    by_ear = {
        ear: [
            p.limits_db_spl[ear] - p.lower_by_db(playing) for p in presses if ear in p.limits_db_spl
        ]
        for ear in Ear
    }
    return {ear: min(levels) for ear, levels in by_ear.items() if levels}


def _coupled_like(fit: Fit, hearing: Hearing) -> Hearing:
    """A fit that was made without a coupling is judged without one."""
    free = {ear: None for ear in fit.tables if ear not in fit.couplings}
    return revised(hearing, chosen_couplings=hearing.chosen_couplings | free)
