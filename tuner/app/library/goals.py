"""A goal file names a scene, a question and the controls that bear on one purpose of a visit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StrictBool, model_validator

from tuner.audio.stimuli.sounds import SNR_RANGE_DB, USUAL_SNR_DB, Sound, SoundKind
from tuner.bundled import resource
from tuner.devices.control import Control, Name, Percept
from tuner.devices.definition import read_definition
from tuner.devices.device import Device
from tuner.errors import InputError, naming
from tuner.hearing.audiology.features import FEATURE_CONTROLS, Features
from tuner.session.material import INPUT_RANGE_DB_SPL, USUAL_INPUT_DB_SPL, Material
from tuner.session.visits.goal import Goal, GoalKind
from tuner.validation import revised, validated

_MOST_CONTROLS = 3
_Words = Annotated[str, Field(min_length=1, max_length=40)]


class _Scene(BaseModel, frozen=True, extra="forbid"):
    sound: str
    noise: str | None = None
    snr_db: Annotated[float, Field(ge=SNR_RANGE_DB[0], le=SNR_RANGE_DB[1])] | None = None
    input_db_spl: Annotated[float, Field(ge=INPUT_RANGE_DB_SPL[0], le=INPUT_RANGE_DB_SPL[1])] = (
        USUAL_INPUT_DB_SPL
    )
    label: _Words | None = None
    sound_type: _Words | None = None
    """This gives the scene a population of its own."""

    def material(self, sounds: Mapping[str, Sound]) -> Material:
        noises = {name: each for name, each in sounds.items() if each.kind is SoundKind.NOISE}
        others = {name: each for name, each in sounds.items() if name not in noises}
        for key, name, known in (("sound", self.sound, others), ("noise", self.noise, noises)):
            if name is not None and name not in known:
                raise InputError(f"scene.{key}: there is no {name!r}: use {', '.join(known)}")
        if self.noise is None and self.snr_db is not None:
            raise InputError("scene.snr_db: needs a noise")
        snr_db = USUAL_SNR_DB if self.snr_db is None else self.snr_db
        material = sounds[self.sound].material(noises.get(self.noise or ""), snr_db)
        given = self.model_dump(include={"input_db_spl", "label", "sound_type"}, exclude_none=True)
        return revised(material, **given)


class _GoalFile(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1, 2]
    """Format 2 adds controls of the aid's features, and a control's ``start``."""
    name: Annotated[Name, Field(max_length=40)]
    title: _Words
    kind: GoalKind
    question: Annotated[str, Field(min_length=1, max_length=80)]
    own_level: StrictBool = False
    remark: Annotated[str, Field(max_length=200)] = ""
    scene: _Scene
    device: str | None = None
    controls: Annotated[tuple[Control, ...], Field(max_length=_MOST_CONTROLS)] = ()
    percepts: tuple[Percept, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.device is None) != bool(self.controls) or (self.device and self.percepts):
            raise ValueError("device: give either a device’s name, or controls of the goal’s own")
        for index, control in enumerate(self.controls):
            if not control.shape and (self.format < 2 or control.name not in FEATURE_CONTROLS):
                raise ValueError(
                    f"controls.{index}.shape: is missing. Only {', '.join(FEATURE_CONTROLS)} "
                    "have none, and they need format = 2"
                )
            if control.start and self.format < 2:
                raise ValueError(f"controls.{index}.start: needs format = 2")
            for value in () if control.shape else control.values:
                try:
                    Features().with_controls({control.name: value})
                except (InputError, ValueError) as error:
                    fault = f"controls.{index}: the aid’s {control.name} cannot be {value!r}"
                    raise ValueError(fault) from error
        return self

    def chosen_device(self, devices: Mapping[str, Device]) -> Device:
        if self.device is None:
            own = self.model_dump(include={"name", "title", "controls", "percepts"})
            return validated(Device, format=self.format + 1, **own)
        if self.device not in devices:
            raise InputError(f"device: there is no {self.device!r}: use {', '.join(devices)}")
        if len(devices[self.device].controls) > _MOST_CONTROLS:
            raise InputError(f"device: {self.device!r} has over {_MOST_CONTROLS} controls")
        return devices[self.device]


def bundled_goal_files() -> dict[str, Path]:
    """Give the bundled goals' files by name. A number before each name sets their order."""
    paths = sorted(resource("goals").glob("*.toml"))
    return {path.stem.partition("-")[2]: path for path in paths}


def read_goal(path: Path, sounds: Mapping[str, Sound], devices: Mapping[str, Device]) -> Goal:
    file = read_definition(_GoalFile, path, "goal", bundled_goal_files())
    with naming(path):
        device, material = file.chosen_device(devices), file.scene.material(sounds)
    same = file.model_dump(include={"name", "title", "kind", "question", "own_level", "remark"})
    return Goal(device=device, material=material, **same)
