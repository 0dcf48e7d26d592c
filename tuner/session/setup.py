"""A setup holds everything that is decided before a session starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from tuner.devices.delivery import Delivery
from tuner.devices.device import Device, Setting
from tuner.devices.options import Option
from tuner.devices.recording_set import RecordingSet, option_of
from tuner.errors import InputError
from tuner.hearing.audiology.audibility import SceneSpectra
from tuner.hearing.audiology.audiogram import Audiogram, Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, MEDIUM_DB_SPL, GainTable
from tuner.hearing.safety.discomfort import DEFAULT_CEILING_DB_SPL
from tuner.hearing.safety.ear_range import Edge
from tuner.hearing.safety.fitting_range import SAME_DB, FittingRange
from tuner.hearing.safety.headroom import Headroom, Precautions
from tuner.learning.estimate import Estimate
from tuner.learning.population.topic import Topic
from tuner.learning.population.trends import Traits
from tuner.learning.strategy import DEFAULT_CRITERION
from tuner.session.material import Material
from tuner.session.visits.goal import PlaceInVisit
from tuner.validation import revised


class Trait(StrEnum):
    GAIN = "gain_db"
    SLOPE = "slope_db_per_octave"
    """These two describe the starting fit, for speech at 65 dB SPL."""
    LOSS = "loss_db_hl"


class _ComparedSetup(BaseModel, frozen=True):
    @classmethod
    def of(cls, setup: "Setup") -> Self:
        """Give what a setup compares, to code that serves only this kind."""
        if not isinstance(setup.compared, cls):
            raise InputError(f"This is not for a session of the kind “{setup.compared.kind}”")
        return setup.compared


class AidSetup(_ComparedSetup, frozen=True):
    """Settings of a simulated aid are compared, each a change to one starting fit."""

    kind: Literal["aid"] = "aid"
    device: Device
    audiogram: Audiogram
    start: Fit
    before_visit: Fit | None = None
    """This is the fit that the visit began with, if the start is no longer that fit."""
    moved_from: Fit | None = None
    """This is what the start would be, had it not been too loud or outside the fitting range."""
    findings_only: bool = False
    """Such a session ignores the fitting range, and so gives no advice."""
    other_ear: Fit | None = None
    """In a goal for one ear the other is silent, and this whole fit says what it keeps."""

    @property
    def worn(self) -> Fit:
        """Give the fit that the patient came with. What to change is reckoned from it."""
        return self.before_visit or self.start

    @property
    def traits(self) -> Traits:
        """Give what a population may go by, each as a mean over the aided ears."""
        if not self.start.tables:
            return {}
        gains_db = np.mean(
            [table.at(MEDIUM_DB_SPL) for table in self.start.tables.values()], axis=0
        )
        octaves = np.log2(np.array(FREQUENCIES_HZ) / 1000)
        losses_db_hl = [self.audiogram.pta_db_hl(ear) for ear in self.start.tables]
        return {
            Trait.GAIN: float(gains_db.mean()),
            Trait.SLOPE: float(np.polyfit(octaves, gains_db, 1)[0]),
            Trait.LOSS: float(np.mean(losses_db_hl)),
        }

    @property
    def subject(self) -> Device:
        return self.device

    @property
    def start_option(self) -> Setting:
        return self.device.start

    @property
    def clips(self) -> set[str]:
        return set()

    @property
    def sets_level_alone(self) -> bool:
        return bool(self.device.sets_volume.all())

    def whole(self, fit: Fit) -> Fit:
        """Give one of this session's fits with any ear that was left out of it."""
        if self.other_ear is None:
            return fit
        return revised(self.other_ear, tables=self.other_ear.tables | fit.tables)

    def starting_from(self, start: Fit, worn: Fit | None = None) -> Self:
        before_visit = None if worn == start else worn
        return revised(
            self, start=start, before_visit=before_visit, moved_from=None, other_ear=None
        )

    def with_both_ears(self) -> Self:
        moved_from = self.moved_from and self.whole(self.moved_from)
        return revised(self.starting_from(self.whole(self.start), self.worn), moved_from=moved_from)

    def for_ear(self, ear: Ear) -> Self:
        """Silence the other ear, so that neither its limit nor its range holds this one back."""
        return revised(
            self,
            start=self.start.of_ear(ear),
            moved_from=self.moved_from and self.moved_from.of_ear(ear),
            before_visit=self.worn,
            other_ear=self.start,
        )

    def on(self, device: Device) -> Self:
        """Give the comparison of another device's settings, from the same start.

        A lab's processor is not in the patient's aids, so nothing heard through it is advice.
        """
        findings_only = bool(device.processor or (self.findings_only and not self.device.processor))
        moved = revised(
            self, device=device.starting_from(self.start.features), findings_only=findings_only
        )
        if device.processor and device.processor.amplifies:
            return revised(moved, start=self.start.without_gain(), before_visit=self.worn)
        return moved

    def with_start(self, start: Fit) -> Self:
        """Give this comparison from a start that safety has moved. The worn fit stays as it is."""
        if start == self.start:
            return self
        moved_from = self.moved_from or self.start
        return revised(
            self,
            start=start,
            before_visit=None if start == self.worn else self.worn,
            moved_from=None if start == moved_from else moved_from,
        )

    def is_start(self, option: Option, fit: Fit) -> bool:
        return fit.apart_db(self.start) < SAME_DB

    def delivery(self, material: Material, conditions: "Conditions") -> Delivery:
        within, loudness = conditions.fitting_range, conditions.loudness
        return Delivery(self.device, self.start, material.row_shares, within, loudness).shared()


@dataclass(frozen=True)
class AsRecorded:
    """Recordings reach the patient as they are, through one fit."""

    start: Fit

    def fit(self, option: Option, by_ear: Mapping[Ear, Option] | None = None) -> Fit:
        return self.start

    def as_heard(self, options: Sequence[Option], earlier: object = None) -> list[Option]:
        return list(options)

    def with_volume(self, option: Option) -> Option:
        return option

    def edges(self, option: Option) -> list[Edge]:
        return []


class RecordingsSetup(_ComparedSetup, frozen=True):
    """Recordings are compared, all through one fit, which may add no gain."""

    kind: Literal["recordings"] = "recordings"
    subject: RecordingSet
    present: int
    """This is the index of the candidate that the result is checked against."""
    audiogram: Audiogram
    start: Fit
    match_loudness: bool = False
    """With this, each file is made as loud as the present candidate's."""
    findings_only: ClassVar[bool] = True
    """No gain is changed, so the fitting range has nothing to hold."""
    sets_level_alone: ClassVar[bool] = False
    traits: ClassVar[Traits] = {}

    @property
    def start_option(self) -> Option:
        return option_of(self.present)

    @property
    def clips(self) -> set[str]:
        return {clip for candidate in self.subject.candidates for clip in candidate.clips}

    @property
    def worn(self) -> Fit:
        return self.start

    def is_start(self, option: Option, fit: Fit) -> bool:
        return option == self.start_option

    def delivery(self, material: Material, conditions: "Conditions") -> AsRecorded:
        return AsRecorded(self.start)


Compared = Annotated[AidSetup | RecordingsSetup, Field(discriminator="kind")]


class Setup(BaseModel, frozen=True):
    compared: Compared
    material: Material
    question: str
    """This is the question as the report prints it. The patient reads it in their language."""
    language: str | None = None
    """This names the patient's language in the library. ``None`` is the clinic's default."""
    seed: int
    criterion: str = DEFAULT_CRITERION
    clinician: str = ""
    simulated: bool = False
    graded: bool = False
    """This says whether the patient is offered five answers, with a strength, instead of three."""
    precautions: Precautions = Precautions()
    visit: PlaceInVisit | None = None
    """A session with no goal has none, and is a visit by itself."""
    to_check: Estimate | None = None
    """With this, the session searches for nothing. It only checks this against the start."""

    @property
    def title(self) -> str:
        goal = self.visit.goal if self.visit else None
        title = goal.title + f", {goal.ear} ear" * bool(goal.ear) if goal else self.material.label
        return title + ", checked" * bool(self.to_check)

    @property
    def most_pairs(self) -> int | None:
        return self.visit.goal.most_pairs if self.visit else None

    @property
    def needs_real_level(self) -> bool:
        """Say whether what is compared is loudness itself, which matching would take away."""
        return bool(self.visit and self.visit.goal.own_level) or self.compared.sets_level_alone

    def for_goal(self, visit: PlaceInVisit) -> Self:
        """Give this setup with another goal's controls, scene and question."""
        goal, compared = visit.goal, AidSetup.of(self).with_both_ears()
        if goal.own_fit:
            compared = compared.starting_from(goal.own_fit)
        elif self.visit and self.visit.goal.own_fit and self.visit.everyday:
            compared = compared.starting_from(self.visit.everyday)
        compared = compared.on(goal.device)
        return revised(
            self,
            compared=compared.for_ear(goal.ear) if goal.ear else compared,
            material=goal.material,
            question=goal.question,
            visit=visit,
        )

    @property
    def topic(self) -> Topic:
        return Topic(
            subject=self.compared.subject,
            sound_type=self.material.sound_type,
            question=self.question,
            simulated=self.simulated,
        )

    @property
    def clips(self) -> set[str]:
        return self.material.clips | self.compared.clips


class PopulationOrigin(BaseModel, frozen=True):
    """This names the population that a session starts with. With no digest, it is the starter."""

    digest: str | None = None
    members: int = 0
    imported_people: int = 0


class Untuned(StrEnum):
    """These are the reasons why a control may be left out of the search."""

    INAUDIBLE = "inaudible"
    LOWERED = "lowered"
    TONE_ALONE = "tone-alone"
    COUPLING = "coupling"
    ONE_AID = "one-aid"
    NO_EFFECT = "no-effect"


class Conditions(BaseModel, frozen=True):
    """These conditions follow from a setup, for this patient on this output."""

    headroom: Headroom
    untuned: dict[str, Untuned] = {}
    earlier_dose: float = 0
    """This is the sound dose from the patient's sessions of the past week."""
    station_ceiling_db_spl: float = DEFAULT_CEILING_DB_SPL
    fitting_range: FittingRange | None = None
    loudness: dict[Ear, GainTable] | None = None
    """With this, options are made as loud as the start. It is the start's level in each cell."""
    spectra: SceneSpectra | None = None
    """With these, audibility can be given in the scene's own noise."""

    @property
    def at_real_level(self) -> bool:
        return self.headroom.calibration is not None and not self.headroom.lowered_db
