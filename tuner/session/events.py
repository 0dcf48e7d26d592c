"""A session is a list of these events. They are stored as they are written here."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter

from tuner.devices.options import Option
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.dsp.output_stage import LevelReading, Limits, OutputStage
from tuner.hearing.safety.calibration import Calibration
from tuner.hearing.safety.fitting_range import Refusal
from tuner.hearing.safety.headroom import Bound
from tuner.learning.answers import Answer
from tuner.learning.estimate import Estimate
from tuner.session.setup import Conditions, PopulationOrigin, Setup
from tuner.session.trial import Trial
from tuner.session.verdict import Finding, Result

LONGEST_NOTE = 2000
LONGEST_FIELD = 80
_ReportField = Annotated[str, Field(max_length=LONGEST_FIELD)]


class _Event(BaseModel, frozen=True):
    at: AwareDatetime = Field(default_factory=lambda: datetime.now().astimezone())


class Started(_Event, frozen=True):
    event: Literal["started"] = "started"
    setup: Setup
    conditions: Conditions
    population: PopulationOrigin
    estimate: Estimate
    """This is the estimate before any answer."""
    model_version: int
    tuner_version: str


class LevelSet(_Event, frozen=True):
    """From now on sounds go to this output, at a level from a calibration or found by ear."""

    event: Literal["level-set"] = "level-set"
    output_name: str
    output: OutputStage
    calibration: Calibration | None = None
    level_dbfs: float | None = None
    model_version: int
    """From now on this version of the model learns. It may be newer than the first event's."""


class Unblinded(_Event, frozen=True):
    """The audiologist's plots were on the patient's screen."""

    event: Literal["unblinded"] = "unblinded"


class Presented(_Event, frozen=True):
    event: Literal["presented"] = "presented"
    trial: Trial


class Stretch(BaseModel, frozen=True):
    """This says where in its sound a play began, and how much of it was heard."""

    from_s: float
    heard_s: float
    """This much is known to have left the output. After a dropout or a failure it is 0."""
    to_end: bool
    """This says whether it was heard up to the end of the sound."""
    option_db_spl: dict[Ear, float]
    """This is the level of the whole option's loudest 125 ms."""


class Played(_Event, frozen=True):
    """A stretch of one option went to the device. The seconds and readings are of that stretch."""

    event: Literal["played"] = "played"
    option: int
    whole: bool
    """This says whether the option has just been heard from start to end, with no break."""
    seconds: float
    readings: dict[Ear, LevelReading]
    stretch: Stretch


class Answered(_Event, frozen=True):
    event: Literal["answered"] = "answered"
    answer: Answer
    estimate: Estimate
    response_s: float
    """This is the time from when answering became possible."""


class Undone(_Event, frozen=True):
    """The last surviving answer no longer counts."""

    event: Literal["undone"] = "undone"
    estimate: Estimate


class TooLoud(_Event, frozen=True):
    """The patient pressed "Too loud". The limits fall, and the trial is dropped with no answer."""

    event: Literal["too-loud"] = "too-loud"
    limits: Limits
    refusals: tuple[Refusal, ...] = ()
    """These are the fits that it was pressed on, which the fitting range then rules out."""
    estimate: Estimate


class TooLoudReversed(_Event, frozen=True):
    """The audiologist takes back the latest press of "Too loud" that still stands."""

    event: Literal["too-loud-reversed"] = "too-loud-reversed"
    estimate: Estimate


class LimitLowered(_Event, frozen=True):
    """The patient's record or the station now sets a stricter limit. The trial is dropped."""

    event: Literal["limit-lowered"] = "limit-lowered"
    limits: Limits
    bounds: dict[Ear, Bound]
    ceiling_db_spl: float
    estimate: Estimate
    ends_check: bool
    """This says whether the new limit rules out one of the two options in the blind check."""


class Revised(_Event, frozen=True):
    """The fitting range has changed, or the start has been moved. The trial is dropped."""

    event: Literal["revised"] = "revised"
    start: Fit
    conditions: Conditions
    estimate: Estimate
    restarts_check: bool
    """This says whether a fit in the blind check has changed, so that its answers do not count."""


class Rested(_Event, frozen=True):
    """A break was offered, or the dose paused the session."""

    event: Literal["rested"] = "rested"
    reason: Literal["time", "dose"]


class Extended(_Event, frozen=True):
    """The audiologist asks for more pairs. This calls off a check that has no answer yet."""

    event: Literal["extended"] = "extended"
    pairs: int


class CheckBegan(_Event, frozen=True):
    """The learning is over, and cannot be undone."""

    event: Literal["check-began"] = "check-began"
    finding: Finding


class Finished(_Event, frozen=True):
    event: Literal["finished"] = "finished"
    result: Result


class Abandoned(_Event, frozen=True):
    event: Literal["abandoned"] = "abandoned"


class VisitEnded(_Event, frozen=True):
    """The audiologist dropped the goals that were to follow this one."""

    event: Literal["visit-ended"] = "visit-ended"


class Variant(BaseModel, frozen=True):
    """This is an option as it is tried after a session, when the ears may differ."""

    option: Option
    by_ear: dict[Ear, Option] = {}

    def in_ear(self, ear: Ear) -> Option:
        return self.by_ear.get(ear, self.option)


class Offered(_Event, frozen=True):
    """The plays that follow are of these variants: the start alone, or those tried at the end."""

    event: Literal["offered"] = "offered"
    variants: tuple[Variant, ...]
    fits: tuple[Fit, ...]
    output_name: str
    output: OutputStage
    """This holds the level and the limits under which they were played."""


class Adjusted(_Event, frozen=True):
    """The audiologist chose an option to stand beside the result. ``None`` withdraws the choice."""

    event: Literal["adjusted"] = "adjusted"
    option: Option | None
    by_ear: dict[Ear, Option] = {}
    """An ear that is listed here has this setting in place of ``option``."""
    fit: Fit | None

    @property
    def variant(self) -> Variant | None:
        return Variant(option=self.option, by_ear=self.by_ear) if self.option else None


class Noted(_Event, frozen=True):
    """The audiologist wrote notes, which replace any earlier ones."""

    event: Literal["noted"] = "noted"
    text: Annotated[str, Field(max_length=LONGEST_NOTE)]
    aid: _ReportField = ""
    programme: _ReportField = ""
    reason: _ReportField = ""
    """This is the reason for the visit."""


Event = (
    Started
    | LevelSet
    | Unblinded
    | Presented
    | Played
    | Answered
    | Undone
    | TooLoud
    | TooLoudReversed
    | LimitLowered
    | Revised
    | Rested
    | Extended
    | CheckBegan
    | Finished
    | Abandoned
    | VisitEnded
    | Offered
    | Adjusted
    | Noted
)

EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
