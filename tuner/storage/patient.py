"""What is kept about a patient between sessions."""

import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from pydantic import BaseModel, Field

from tuner.arrays import Floats
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.coupling import Coupling, suggested_coupling
from tuner.hearing.audiology.fit import EarMode, Fit, default_mode
from tuner.hearing.audiology.gain_table import GainTable
from tuner.hearing.audiology.prescriptions import DEFAULT_RULE, Prescription
from tuner.hearing.audiology.present_gains import compressed
from tuner.hearing.audiology.targets import Targets
from tuner.hearing.safety.fitting_range import USUAL_SII_LOSS, SiiLoss
from tuner.session.limits.binding import Binding
from tuner.storage.fittings import (
    Fitting,
    Origin,
    has_closed_dome,
    latest,
    latest_features,
    of_programme,
    standing,
)
from tuner.validation import revised

LONGEST_CODE = 40
POPULATION_ONLY = " for the population only"
"""This follows the stored time of a consent that was given before its wording covered sharing."""
_USUAL_RATIO = 2


class TextSize(StrEnum):
    NORMAL = "normal"
    LARGE = "large"
    LARGEST = "largest"


class ScreenNeeds(BaseModel, frozen=True):
    """These say how the patient's window is set up for one patient."""

    language: str | None = None
    """This names a language in the library. ``None`` is the clinic's default."""
    graded: bool = True
    """This says whether they are offered five answers, with a strength, instead of three."""
    text_size: TextSize = TextSize.NORMAL


class Hearing(BaseModel, frozen=True):
    """The audiogram, and the audiologist's choices that turn it into a starting fit."""

    audiogram: Audiogram = Audiogram()
    chosen_modes: dict[Ear, EarMode] = {}
    rule: str = DEFAULT_RULE
    ratio: float | None = None
    intolerant: bool = False
    """Whether the patient finds everyday sounds too loud, so discomfort must be measured."""
    cleared_presses: tuple[str, ...] = ()
    """The presses of "Too loud" that no longer limit new sessions, by name."""
    carried: Binding = Binding()
    """This is what a restore carried over from sessions that the backup did not hold."""
    chosen_couplings: dict[Ear, Coupling | None] = {}
    """An ear that is not listed takes the suggested coupling. With ``None`` its gain is free."""
    most_sii_loss: SiiLoss = USUAL_SII_LOSS
    """This is how much of the reference's Speech Intelligibility Index a fit may give up."""
    targets: Targets | None = None
    aid: str = ""
    """This is the aid's make and model, in the audiologist's words."""
    layout: str | None = None
    """This names the bands of the aid's fitting program, in the library."""
    notes: str = ""
    simulated: bool = False
    """This says that no person has this hearing, so simulated visits may change it."""
    fittings: tuple[Fitting, ...] = Field(default=(), exclude=True)
    """These are stored as rows of their own, the oldest first."""

    @property
    def present_gains(self) -> dict[Ear, GainTable]:
        """Give the gain of the everyday programme. It takes the place of an ear's prescription."""
        return {ear: each.gains[ear] for ear, each in latest(self.fittings).items()}

    @property
    def present_targets(self) -> Targets | None:
        """Give the targets of the ears whose thresholds are still those that they were for."""
        return self.targets and self.targets.holding_for(self.audiogram)

    @property
    def programmes(self) -> list[str]:
        """Name the programmes that have a fit of their own."""
        names = dict.fromkeys(each.programme for each in self.fittings)
        return [name for name in names if name and latest(self.fittings, name)]

    @property
    def in_doubt(self) -> Fitting | None:
        """Give the everyday fitting, if it is only an earlier release that took it for one."""
        return next((each for each in latest(self.fittings).values() if each.made_for), None)

    def fitted(self, fitting: Fitting) -> Self:
        return revised(self, fittings=(*self.fittings, fitting))

    def measured(self, gains: Mapping[Ear, GainTable], medium_only: tuple[Ear, ...] = ()) -> Self:
        """Record the gains of the patient's aids. An ear with none goes back to the prescription.

        An ear whose gains are as they were gets no new fitting, so a result that was applied does
        not become the reference by being looked at. With no gains, the other programmes go too.
        """
        hearing, present = self, self.present_gains
        for name in () if gains else self.programmes:
            hearing = hearing.without_programme(name)
        if dropped := [ear for ear in present if ear not in gains]:
            prescribed = revised(self, fittings=())._fit({}).tables
            tables = {ear: prescribed.get(ear, present[ear]) for ear in dropped}
            hearing = hearing.fitted(Fitting(origin=Origin.PRESCRIPTION, gains=tables))
        if changed := {
            ear: table
            for ear, table in gains.items()
            if table != present.get(ear) or (ear in medium_only) != self.takes_compression(ear)
        }:
            fitting = Fitting(origin=Origin.MEASURED, gains=changed, medium_only=medium_only)
            hearing = hearing.fitted(fitting)
        return hearing

    def with_features(self, **values: object) -> Self:
        """Record some of the everyday programme's features, by their fields' names."""
        dome = "closed" if has_closed_dome(self.fittings) else "as worn"
        now = revised(latest_features(self.fittings), dome=dome)
        said = revised(now, **values)
        return self if said == now else self.fitted(Fitting(origin=Origin.FEATURES, features=said))

    def in_programme(self, programme: str | None) -> Self:
        """Give the hearing as if this programme were the everyday one, to show it or edit it."""
        if programme not in self.programmes:
            return self
        own = (revised(each, programme=None) for each in of_programme(self.fittings, programme))
        return revised(self, fittings=(*self.fittings, *own))

    def with_programme(self, programme: str, fit: Fit) -> Self:
        """Record the fit that the audiologist entered for one programme."""
        gains = Fitting(origin=Origin.MEASURED, gains=fit.tables, programme=programme)
        features = Fitting(origin=Origin.FEATURES, features=fit.features, programme=programme)
        return self.fitted(gains).fitted(features)

    def without_programme(self, programme: str) -> Self:
        own = {ear: each.gains[ear] for ear, each in latest(self.fittings, programme).items()}
        return self.fitted(Fitting(origin=Origin.PRESCRIPTION, gains=own, programme=programme))

    def coupling(self, ear: Ear) -> Coupling | None:
        """A closed dome that was programmed takes an open one's place."""
        is_chosen = ear in self.chosen_couplings
        chosen = self.chosen_couplings[ear] if is_chosen else self.suggested_coupling(ear)
        return (
            Coupling.DOME if chosen is Coupling.OPEN and has_closed_dome(self.fittings) else chosen
        )

    def suggested_coupling(self, ear: Ear) -> Coupling:
        return suggested_coupling(self.audiogram, ear, self.present_gains.get(ear))

    def takes_compression(self, ear: Ear) -> bool:
        """Say whether the chosen compression is added to this ear's present gains.

        It never is to a table that has its own, such as a session's result.
        """
        fitting = latest(self.fittings).get(ear)
        return fitting is not None and ear in fitting.medium_only

    @property
    def present_ratio(self) -> float:
        """This is the chosen compression, which a rule that has its own does not supply."""
        return self.prescription.ratio or self.ratio or _USUAL_RATIO

    def mode(self, ear: Ear) -> EarMode:
        """Return the mode that the audiologist chose for this ear, or else its default."""
        return self.chosen_modes.get(ear) or default_mode(self.audiogram, ear)

    @property
    def prescription(self) -> Prescription:
        return Prescription.named(self.rule, self.ratio)

    @property
    def is_prescribed(self) -> bool:
        """Whether any aided ear has no present gains, and so starts from the prescription."""
        return any(self.mode(ear) is EarMode.AIDED for ear in set(Ear) - self.present_gains.keys())

    def starting_fit(self, programme: str | None = None) -> Fit:
        """Return a programme's own fit if it has one, or else the everyday fit.

        Raises ``InputError`` if no ear is aided.
        """
        if not self.audiogram.thresholds:
            raise InputError("The audiogram is empty: enter it, or open a file")
        fit = self._fit({ear: self.coupling(ear) for ear in Ear}, programme)
        if not fit.tables:
            raise InputError("Neither ear is aided, so there is nothing to tune: aid one")
        return fit

    def fits(self, programme: str | None = None) -> list[tuple[Fitting | None, Fit]]:
        """List each whole fit that a programme has had, the oldest first, with what made it so.

        The list begins with the prescription, which has no fitting, unless gains were entered
        first. Each fit is as today's audiogram and couplings would have it.
        """
        kept = standing(self.fittings)
        couplings = {ear: self.coupling(ear) for ear in Ear}
        fits: list[tuple[Fitting | None, Fit]] = []
        was_entered = any(
            each.origin is Origin.MEASURED and not each.programme for each in kept[:1]
        )
        for count in range(was_entered, len(kept) + 1):
            with suppress(InputError):  # An ear with no thresholds has no prescription.
                fit = revised(self, fittings=kept[:count])._fit(couplings, programme)
                if not fits or fit.apart_db(fits[-1][1]):
                    fits.append((kept[count - 1] if count else None, fit))
        return fits

    def reference(self) -> Fit:
        """Give the latest fit that Tuner did not produce, with today's couplings."""
        others = tuple(each for each in self.fittings if not each.is_from_tuner)
        fit = revised(self, fittings=others)._fit({ear: self.coupling(ear) for ear in Ear})
        tested = {ear: table for ear, table in fit.tables.items() if self.audiogram.curve(ear)}
        return revised(fit, tables=tested)

    def held_db(self, ear: Ear) -> Floats:
        """Give how far the coupling moves each of an aided ear's starting gains."""
        return self.starting_fit().tables[ear].array - self._fit({}).tables[ear].array

    def _fit(self, couplings: dict[Ear, Coupling | None], programme: str | None = None) -> Fit:
        present = {
            ear: compressed(table, self.present_ratio) if self.takes_compression(ear) else table
            for ear, table in self.present_gains.items()
        }
        own = latest(self.fittings, programme) if programme else {}
        present |= {ear: each.gains[ear] for ear, each in own.items()}
        fit = Fit.prescribed(
            self.audiogram, self.prescription, self.chosen_modes, present, couplings
        )
        # Closing the dome does not reprogramme an aid that was prescribed for an open one.
        still_open = {
            ear: GainTable.of(Coupling.OPEN.delivered_db(fit.tables[ear].array))
            for ear in fit.couplings.keys() - present.keys()
            if self.chosen_couplings.get(ear) is Coupling.OPEN
        }
        features = latest_features(self.fittings, programme if own else None)
        if Coupling.OPEN not in fit.couplings.values():
            features = revised(features, dome="as worn")
        return revised(fit, tables=fit.tables | still_open, features=features)


@dataclass(frozen=True)
class Patient:
    id: int
    code: str
    hearing: Hearing
    consents: bool = False
    """Whether their answers may join the clinic's population, and be shared under a pseudonym."""
    screen: ScreenNeeds = field(default_factory=ScreenNeeds)
    population_only: bool = False
    """Whether they gave an earlier release's consent instead, which did not cover sharing."""


def checked_code(typed: str) -> str:
    """Return a patient's code without surrounding spaces, or refuse one that is not valid."""
    code = typed.strip()
    if not 0 < len(code) <= LONGEST_CODE or not code.isprintable():
        raise InputError(f"A patient's code is 1 to {LONGEST_CODE} characters on one line")
    return code


def folded(code: str) -> str:
    """Give a code one spelling for every letter case, and for every way to type an accent."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", code.strip()).casefold())
