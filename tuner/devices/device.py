"""A device: the controls that a session tunes, read from a TOML file."""

from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, Field, model_validator

from tuner.arrays import Floats
from tuner.bundled import resource
from tuner.devices.control import Axis, Control, Name, Percept
from tuner.devices.definition import checked_definition, read_definition
from tuner.devices.options import Value
from tuner.devices.processor import ProcessorSpec
from tuner.errors import InputError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.features import FEATURE_CONTROLS, Features
from tuner.hearing.audiology.fit import Fit

Setting = dict[str, Value]
"""A value for each control, by name. A *vector* is the same setting on the device's axes."""

DEFAULT_DEVICE = "hearing-aid"
_MOST_CONTROLS = 6
_MOST_AXES = 10
_MOST_PERCEPTS = 12

# Stored populations are found by these fields, so their names and order must never change. A field
# that is added to a device leaves its identity alone, unless it is also added here.
_CONTROL_IDENTITY = dict.fromkeys(
    ("name", "unit", "minimum", "maximum", "step", "jnd", "ideal_mean", "ideal_sd", "ears"), True
) | {
    "shape": {"frequencies_hz", "gain_db"},
    "left_shape": True,
    "start": True,
    "scale": True,
    "choices": True,
}
_IDENTITY: dict[str, Any] = {
    "format": True,
    "name": True,
    "controls": {"__all__": _CONTROL_IDENTITY},
    "percepts": {"__all__": {"name", "weights", "jnd"}},
    "processor": {"amplifies", "match_loudness", "digest"},
}


class Device(BaseModel, frozen=True, extra="forbid"):
    """What can be adjusted, what that does to the gain, and how finely it is heard."""

    format: Literal[1, 2, 3]
    """Format 2 adds the controls' ``ears``, and format 3 all that is not a change of gain."""
    name: Name
    title: Annotated[str, Field(min_length=1, max_length=60)]
    controls: Annotated[tuple[Control, ...], Field(min_length=1, max_length=_MOST_CONTROLS)]
    percepts: Annotated[tuple[Percept, ...], Field(max_length=_MOST_PERCEPTS)] = ()
    processor: ProcessorSpec | None = Field(default=None, exclude_if=lambda each: each is None)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for index, name in enumerate(self.names):
            if name in self.names[:index]:
                raise ValueError(f"controls.{index}.name: {name!r} is used twice")
            if self.controls[index].ears and self.format == 1:
                raise ValueError(f"controls.{index}.ears: needs format = 2")
            if name in self.parameters and self.format < 3:
                raise ValueError(f"controls.{index}.shape: is missing, which needs format = 3")
            if self.controls[index].start and self.format < 3:
                raise ValueError(f"controls.{index}.start: needs format = 3")
        if self.processor and self.format < 3:
            raise ValueError("processor: needs format = 3")
        if self.size > _MOST_AXES:
            raise ValueError(f"controls: have over {_MOST_AXES} numbers and further choices in all")
        for index, percept in enumerate(self.percepts):
            for name in percept.weights:
                if name not in self.names:
                    raise ValueError(f"percepts.{index}.weights: there is no control {name!r}")
        for axis, weights in zip(self.axes, self.jnds_per_unit.T, strict=True):
            if not weights.any():
                raise ValueError(f"percepts: none of them depends on the control {axis.control!r}")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(control.name for control in self.controls)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the controls that are a processor's, and not gain shapes."""
        return tuple(control.name for control in self.controls if control.shape is None)

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the controls that set the simulated aid's own features."""
        own = () if self.processor else FEATURE_CONTROLS
        return tuple(name for name in self.parameters if name in own)

    @property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(axis for control in self.controls for axis in control.axes)

    @property
    def size(self) -> int:
        """The length of a vector."""
        return sum(control.size for control in self.controls)

    def axes_of(self, name: str) -> NDArray[np.bool_]:
        return np.array([each.name == name for each in self.controls for _ in range(each.size)])

    @property
    def identity(self) -> str:
        """A text that is equal for two devices only if answers about them can be pooled."""
        return self.model_dump_json(include=_IDENTITY)

    @property
    def units(self) -> str:
        """The controls' distinct units, separated by commas."""
        return ", ".join(dict.fromkeys(control.unit for control in self.controls))

    @property
    def depends_on_level(self) -> bool:
        """Whether a control changes soft and loud sounds differently."""
        return any(np.ptp(control.shape_db, axis=0).any() for control in self.controls)

    @property
    def start(self) -> Setting:
        """The setting that leaves the starting fit as it is."""
        return {control.name: control.start for control in self.controls}

    @property
    def minimum(self) -> Floats:
        return np.array([axis.minimum for axis in self.axes])

    @property
    def maximum(self) -> Floats:
        return np.array([axis.maximum for axis in self.axes])

    @property
    def steps(self) -> Floats:
        return np.array([axis.step for axis in self.axes])

    @property
    def jnds(self) -> Floats:
        return np.array([axis.jnd for axis in self.axes])

    @property
    def ideal_means(self) -> Floats:
        return np.array([axis.ideal_mean for axis in self.axes])

    @property
    def ideal_sds(self) -> Floats:
        return np.array([axis.ideal_sd for axis in self.axes])

    @property
    def jnds_per_unit(self) -> Floats:
        """How many JNDs a unit of each axis moves each percept, shaped (percepts, axes)."""
        if not self.percepts:
            return np.diag(1 / self.jnds)
        return np.array(
            [
                [percept.weights.get(axis.control, 0.0) / percept.jnd for axis in self.axes]
                for percept in self.percepts
            ]
        )

    @property
    def sets_volume(self) -> NDArray[np.bool_]:
        """A mask of the axes that add the same gain at every frequency and level."""
        return np.array([each.sets_volume for each in self.controls for _ in range(each.size)])

    def with_fixed_controls(self, names: Collection[str]) -> Self:
        """Return a copy in which the named controls are held at their start."""
        controls = (each.fixed() if each.name in names else each for each in self.controls)
        return self.model_copy(update={"controls": tuple(controls)})

    def starting_from(self, features: Features) -> Self:
        """Return a copy in which the aid's own features start as they are worn."""
        worn = {name: features.by_control[name] for name in self.features}
        controls = (c.starting_at(worn[c.name]) if c.name in worn else c for c in self.controls)
        return self.model_copy(update={"controls": tuple(controls)})

    def vector(self, setting: Mapping[str, Value]) -> Floats:
        """Return a setting's place on the axes. It must name exactly these controls."""
        if setting.keys() != set(self.names):
            raise InputError(
                f"a setting of {self.name} needs {', '.join(self.names)}, "
                f"but this one has {', '.join(setting) or 'nothing'}"
            )
        places = [x for each in self.controls for x in each.coordinates(setting[each.name])]
        return np.array(places, dtype=float)

    def snapped(self, vectors: ArrayLike) -> Floats:
        """Return the nearest vectors (..., axes) on the step grid and within the range."""
        vectors, steps = np.asarray(vectors), self.steps
        on_grid = np.rint(vectors / steps) * steps
        for name in (each.name for each in self.controls if len(each.choices) > 2):
            own = self.axes_of(name)
            furthest = vectors[..., own].argmax(axis=-1)[..., None]
            on_grid[..., own] *= np.arange(own.sum()) == furthest
        # Three steps of 0.1 should read 0.3, and no zero should be negative.
        return np.asarray(np.clip(on_grid.round(9), self.minimum, self.maximum) + 0.0)

    def setting(self, vector: ArrayLike) -> Setting:
        """Return the nearest setting on the step grid and within the range."""
        return self.named(self.snapped(vector))

    def named(self, vector: Floats) -> Setting:
        """Return a vector's values by name, as they are. This undoes ``vector``."""
        places = iter(vector.tolist())
        return {each.name: each.at([*islice(places, each.size)]) for each in self.controls}

    def change_db(self, vectors: ArrayLike, ear: Ear) -> Floats:
        """Return the gain that vectors (..., axes) add, shaped (..., levels, frequencies)."""
        shapes_db = np.array([c.unit_db(ear) for c in self.controls for _ in range(c.size)])
        return np.tensordot(np.asarray(vectors, dtype=float), shapes_db, axes=1)

    def applied(self, start: Fit, settings: Mapping[Ear, Setting]) -> Fit:
        """Return the starting fit with each ear's setting applied."""
        changes_db = {ear: self.change_db(self.vector(own), ear) for ear, own in settings.items()}
        return start.changed(changes_db)

    def distance_jnd(self, a_vectors: ArrayLike, b_vectors: ArrayLike) -> Floats:
        """Return how different vectors sound, as their Euclidean distance over the percepts."""
        heard = np.subtract(a_vectors, b_vectors) @ self.jnds_per_unit.T
        return np.asarray(np.linalg.norm(heard, axis=-1))


def bundled_devices() -> dict[str, Path]:
    """Return the files of the bundled devices by name, with the default device first."""
    paths = resource("devices").glob("*.toml")
    return {path.stem: path for path in sorted(paths, key=lambda path: path.stem)}


def load_device(name_or_path: str | Path | Mapping[str, object]) -> Device:
    """Load a bundled device by name, the device in a TOML file, or one given by the file's keys."""
    if isinstance(name_or_path, Mapping):
        return checked_definition(Device, name_or_path)
    bundled = bundled_devices()
    path = bundled.get(str(name_or_path)) or Path(name_or_path)
    return read_definition(Device, path, "device", bundled)
