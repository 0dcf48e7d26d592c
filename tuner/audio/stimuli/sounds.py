"""This module makes a session's material from speech, music and noise."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from tuner.arrays import Floats
from tuner.bundled import resource
from tuner.errors import InputError, naming
from tuner.hearing.dsp.conditioning import live_channels, without_long_silences
from tuner.hearing.levels import RATE_HZ, Samples, amplitude, at_level, rms_db
from tuner.readers.sounds import clip_name, decoded, decoded_unfiltered
from tuner.reports.phrases import in_sentence
from tuner.session.material import Material

ClipReader = Callable[[str], bytes]

USUAL_SNR_DB = 5
SNR_RANGE_DB = (-10, 30)
_NOISE_STRIDE_FRAMES = RATE_HZ * 37 // 10
_SWING_S = 0.5
"""The rise from soft to loud takes this long. A quicker one would startle."""


class SoundKind(StrEnum):
    SPEECH = "speech"
    MUSIC = "music"
    NOISE = "noise"

    def sound_type(self, in_noise: bool) -> str:
        """Populations are stored under the type, so its words must never change."""
        quiet = " in quiet" * (self is SoundKind.SPEECH)
        return self.title() + (" in noise" if in_noise else quiet)


class Sound(BaseModel, frozen=True):
    label: str
    kind: SoundKind
    clips: tuple[str, ...]
    """These clips are the sound's excerpts. A noise has one long clip instead."""

    def material(self, noise: "Sound | None" = None, snr_db: float = USUAL_SNR_DB) -> Material:
        return Material(
            sound_type=self.kind.sound_type(in_noise=noise is not None),
            label=self._scene_label(noise),
            excerpts=self.clips,
            noise=noise.clips[0] if noise else None,
            snr_db=snr_db if noise else None,
        )

    def _scene_label(self, noise: "Sound | None") -> str:
        """A label that already names a place, such as "Talker in a restaurant", gets no second."""
        names_a_place = " in " in self.label
        if noise is None:
            return self.label + " in quiet" * (self.kind is SoundKind.SPEECH and not names_a_place)
        background = in_sentence(noise.label)
        if names_a_place:
            return f"{self.label}, with {background.removesuffix(' noise')} noise"
        return f"{self.label} in {background}"


@cache
def bundled_sounds() -> dict[str, Sound]:
    catalogue = tomllib.loads(resource("sounds", "sounds.toml").read_text("utf-8"))
    names = {path: name for name, path in bundled_clips().items()}
    return {
        each["label"]: Sound(
            label=each["label"],
            kind=each["kind"],
            clips=tuple(names[path] for path in sorted(resource("sounds").glob(each["files"]))),
        )
        for each in catalogue["sounds"]
    }


@cache
def bundled_clips() -> dict[str, Path]:
    return {clip_name(path.read_bytes()): path for path in resource("sounds").rglob("*.flac")}


def bundled_materials() -> list[Material]:
    speech, music, babble = (bundled_sounds()[each] for each in ("Speech", "Music", "Babble"))
    return [speech.material(), speech.material(babble), music.material()]


@dataclass(frozen=True)
class Scene:
    """This is one excerpt as sound pressure, with the wanted sound and its noise kept apart."""

    talker: Samples
    noise: Samples | None = None

    @property
    def mixture(self) -> Samples:
        return self.talker if self.noise is None else self.talker + self.noise


Processor = Callable[[Scene, Mapping[str, float | str]], Samples]
"""A processor turns a scene into the sound that is amplified, given its own controls' values."""


def unprocessed(scene: Scene, parameters: Mapping[str, float | str]) -> Samples:
    if parameters:
        raise InputError(
            f"No processor takes the control {next(iter(parameters))!r}: give it a shape"
        )
    return scene.mixture


class Excerpts:
    """This gives a material as sound pressure. An excerpt always has the same stretch of noise."""

    def __init__(self, material: Material, read: ClipReader) -> None:
        self._material, self._read = material, read
        self._noise = without_long_silences(self._clip(material.noise)) if material.noise else None

    def __getitem__(self, index: int) -> Samples:
        return self.scene(index).mixture

    def scene(self, index: int) -> Scene:
        """Give the excerpt and its noise, which together are at the material's input level."""
        material = self._material
        parts = [at_level(self._clip(material.excerpts[index]), 0)]
        if self._noise is not None and material.snr_db is not None:
            frames = len(parts[0])
            first = index * _NOISE_STRIDE_FRAMES % max(len(self._noise) - frames, 1)
            noise = self._noise.take(first + np.arange(frames), axis=0, mode="wrap")
            parts.append(at_level(noise, -material.snr_db))
        parts = [cut_short(part, material) for part in parts]
        gain_db = material.input_db_spl - rms_db(Scene(*parts).mixture)
        gain = amplitude(gain_db + _swing_db(len(parts[0]), material.swing_db)).astype(np.float32)
        return Scene(*(part * gain for part in parts))

    def _clip(self, name: str) -> Samples:
        """Decode a clip. Bundled ones are not filtered, so sessions on them stay comparable."""
        if name in bundled_clips():
            return decoded_unfiltered(self._read(name))
        with naming(f"A part of {self._material.label}"):
            return live_channels(decoded(self._read(name)))


def cut_short(sound: Samples, material: Material) -> Samples:
    return sound[: round(material.clip_s * RATE_HZ)] if material.clip_s else sound


def _swing_db(frames: int, swing_db: float) -> Floats:
    from_middle_s = (np.arange(frames if swing_db else 1)[:, None] - frames / 2) / RATE_HZ
    return np.asarray(swing_db * np.clip(2 * from_middle_s / _SWING_S, -1, 1))
