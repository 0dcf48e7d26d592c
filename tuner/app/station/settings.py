"""The station's settings are its output, calibrations and ceiling. A backup leaves them out."""

import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ModelWrapValidatorHandler, ValidationError, model_validator

from tuner.audio.playback.outputs import present_name
from tuner.audio.playback.route import Route
from tuner.audio.processors.code import Code
from tuner.errors import InputError, first_fault, naming
from tuner.hearing.safety.calibration import Calibration
from tuner.hearing.safety.discomfort import DEFAULT_CEILING_DB_SPL
from tuner.readers.files import read_bytes, write_bytes
from tuner.storage import strict

FILE_NAME = "station.json"
LOWEST_CEILING_DB_SPL = 70


class Confirmation(BaseModel, frozen=True, extra="forbid"):
    """The audiologist has confirmed that the earphones and volume are those of the calibration."""

    date: datetime.date
    route: Route | None
    """If the system reports the route, the confirmation holds only for this sink and volume."""
    patient: int | None = None
    """This is the row of the patient who was about to listen, if there was one."""


class Station(BaseModel, frozen=True, extra="forbid"):
    format: Literal[3] = 3
    output_name: str | None = None
    """This names the chosen output. With ``None``, Tuner follows the system's default."""
    ceiling_db_spl: Annotated[float, Field(ge=LOWEST_CEILING_DB_SPL, le=DEFAULT_CEILING_DB_SPL)] = (
        DEFAULT_CEILING_DB_SPL
    )
    calibrations: tuple[Calibration, ...] = ()
    calibrated_routes: dict[str, Route] = {}
    """This maps an output's name to its sink and volume at calibration, where those were known."""
    confirmations: dict[str, Confirmation] = {}
    """This maps an output's name to its latest confirmation."""
    clinician: str = ""
    """This is the name that the next report is offered."""
    research: bool = False
    """This says whether the screens offer devices, recording sets and custom sessions."""
    agreed_code: dict[str, Code] = {}
    """This is the devices' code that the station's user has agreed to run, by its hash."""

    @model_validator(mode="wrap")
    @classmethod
    def _upgraded(cls, read: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Each format adds fields that have defaults. Format 1 also has older names for outputs."""
        if not (isinstance(read, dict) and read.get("format") in (1, 2)):
            return validate(read)
        older = validate(read | {"format": 3})
        if read["format"] == 2:
            return older
        # Where one output was calibrated under several names, the latest calibration takes it.
        by_date = sorted(older.calibrations, key=lambda each: each.date)
        latest = {present_name(each.output_name): each for each in by_date}
        renamed = {each.output_name: name for name, each in latest.items()}
        return older.changed(
            output_name=older.output_name and present_name(older.output_name),
            calibrations=[
                each.model_copy(
                    update={"output_name": renamed.get(each.output_name, each.output_name)}
                )
                for each in older.calibrations
            ],
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        if not path.exists():
            return cls()
        with naming(path):
            try:
                return strict.read_model(cls, read_bytes(path, most_mb=1))
            except ValidationError as error:
                raise InputError(
                    f"is damaged, or from a newer Tuner ({first_fault(error)}): "
                    "update Tuner, or delete the file and calibrate again"
                ) from error

    def save(self, folder: Path) -> None:
        write_bytes(folder / FILE_NAME, self.model_dump_json(indent=1).encode())

    def calibration(self, output_name: str) -> Calibration | None:
        return next((each for each in self.calibrations if each.output_name == output_name), None)

    def changed(self, **settings: object) -> Self:
        """Give a copy with other settings, which are checked as those in the file are."""
        try:
            return self.model_validate(dict(self) | settings)
        except ValidationError as error:
            raise InputError(f"The station was not changed ({first_fault(error)})") from error

    def uncalibrated(self, output_name: str) -> Self:
        return self.changed(
            calibrations=[each for each in self.calibrations if each.output_name != output_name],
            calibrated_routes={n: r for n, r in self.calibrated_routes.items() if n != output_name},
            confirmations={n: c for n, c in self.confirmations.items() if n != output_name},
        )

    def calibrated(self, calibration: Calibration, route: Route | None) -> Self:
        """Give a copy with this calibration, which also counts as confirmed for its day."""
        name = calibration.output_name
        others = self.uncalibrated(name)
        return others.changed(
            calibrations=(*others.calibrations, calibration),
            calibrated_routes=others.calibrated_routes | ({name: route} if route else {}),
        ).confirmed(name, Confirmation(date=calibration.date, route=route))

    def with_sign_settled(self, output_name: str, turned: bool) -> Self:
        """Give a copy in which corrections that looked reversed are turned, or else confirmed."""
        return self.changed(
            calibrations=[
                each.with_sign_settled(turned) if each.output_name == output_name else each
                for each in self.calibrations
            ]
        )

    def confirmed(self, output_name: str, confirmation: Confirmation) -> Self:
        return self.changed(confirmations=self.confirmations | {output_name: confirmation})
