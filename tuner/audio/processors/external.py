"""Anyone's function or command, as a ``Processor`` whose output is checked and in time."""

import hashlib
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import soundfile

from tuner.audio.processors.code import Code
from tuner.audio.processors.pool import POOL
from tuner.audio.stimuli.matching import (
    MOST_DELAY_FRAMES,
    as_loud_as,
    delay_frames,
    level_dba,
    stretch,
)
from tuner.audio.stimuli.sounds import Scene
from tuner.devices.device import Device
from tuner.errors import ProcessorError
from tuner.hearing.levels import RATE_HZ, Samples, amplitude, rms_db
from tuner.readers.sounds import wav_bytes

FULL_SCALE_DB_SPL = 120
"""A processor's samples have this level when their RMS is 1."""
_FULL_SCALE = np.float32(amplitude(FULL_SCALE_DB_SPL))
_HIGHEST_PEAK_DB_SPL = 160
_SILENCING_DB = 100
_LIMITED_FRAMES = 6 * RATE_HZ
"""The time limit is for a sound of up to this length. A longer one gets more, in proportion."""
_UNMISSED_FRAMES = RATE_HZ * 15 // 1000
"""So much may be missing from a sound's end, where it is faded out anyway."""

Parameters = Mapping[str, float | str]


class ExternalProcessor:
    """``agreed`` is asked for the code before every call, and raises if it may not be run."""

    def __init__(self, device: Device, agreed: Callable[[], Code]) -> None:
        assert device.processor
        self._spec, self._agreed = device.processor, agreed
        self._start = {name: device.start[name] for name in device.parameters}
        self._start_dba: dict[bytes, float] = {}
        self._run_on_frames = 0
        """The input runs on for this long, so that a delayed output reaches the sound's end."""

    def __call__(self, scene: Scene, parameters: Parameters) -> Samples:
        mixture = scene.mixture
        sound = self._in_time(mixture, parameters)
        if not self._spec.match_loudness:
            return sound
        key, is_start = hashlib.sha256(mixture.tobytes()).digest(), parameters == self._start
        if key not in self._start_dba:
            start = sound if is_start else self._in_time(mixture, self._start)
            self._start_dba[key] = level_dba(start)
        return sound if is_start else as_loud_as(sound, self._start_dba[key])

    def _in_time(self, mixture: Samples, parameters: Parameters) -> Samples:
        frames, run_on = len(mixture), self._run_on_frames
        sound = self._processed(mixture, run_on, parameters)
        delay = delay_frames(sound, mixture) or 0
        if (missing := delay + frames - len(sound)) > _UNMISSED_FRAMES:
            self._run_on_frames = max(self._run_on_frames, run_on + missing)
            sound = self._processed(mixture, run_on + missing, parameters)
        return stretch(sound, delay, frames)

    def _processed(self, mixture: Samples, run_on: int, parameters: Parameters) -> Samples:
        code = self._agreed()
        both_ears = np.broadcast_to(mixture / _FULL_SCALE, (len(mixture), 2))
        samples = np.pad(both_ears, ((0, run_on), (0, 0)), "reflect").astype(np.float32, order="C")
        limit_s = code.time_limit_s * max(len(samples) / _LIMITED_FRAMES, 1)
        try:
            for name, value in parameters.items():
                if isinstance(value, str) and value not in code.choices.get(name, ()):
                    raise ProcessorError(f"was not agreed to with the choice {value!r}")
            run = self._by_function if code.python else self._by_command
            return _checked(run(code, limit_s, samples, parameters), samples) * _FULL_SCALE
        except ProcessorError as error:
            setting = ", ".join(f"{name} = {_text(value)}" for name, value in parameters.items())
            where = f", at {setting}" * bool(setting)
            raise ProcessorError(f"The processor {self._spec.name} {error}{where}") from error

    def _by_function(
        self, code: Code, limit_s: float, samples: Samples, parameters: Parameters
    ) -> Samples:
        request = code.modules(), code.function, (samples, RATE_HZ, dict(parameters))
        return np.asarray(POOL.run(self._spec.digest, code.folder, limit_s, *request))

    def _by_command(
        self, code: Code, limit_s: float, samples: Samples, parameters: Parameters
    ) -> Samples:
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                source, target = Path(scratch, "in.wav"), Path(scratch, "out.wav")
                source.write_bytes(wav_bytes(samples))
                values = {name: _text(value) for name, value in parameters.items()}
                arguments = code.arguments(values | {"in": str(source), "out": str(target)})
                POOL.run(self._spec.digest, code.folder, limit_s, {}, "", arguments)
                return _written(target, len(samples) + MOST_DELAY_FRAMES + 1)
        except OSError as error:
            raise ProcessorError(f"could not be given its sound ({error.strerror})") from error


def _text(value: float | str) -> str:
    return value if isinstance(value, str) else np.format_float_positional(value, trim="-")


def _written(path: Path, most_frames: int) -> Samples:
    try:
        sound, rate_hz = soundfile.read(path, most_frames, dtype="float32", always_2d=True)
    except soundfile.SoundFileError as error:
        raise ProcessorError("wrote no WAV file that can be read") from error
    if rate_hz != RATE_HZ:
        raise ProcessorError(f"wrote a sound at {rate_hz} Hz instead of {RATE_HZ} Hz")
    return np.asarray(sound)


def _checked(sound: Samples, given: Samples) -> Samples:
    if sound.shape[1:] != (2,) or not 0 <= len(sound) - len(given) <= MOST_DELAY_FRAMES:
        raise ProcessorError(f"returned the shape {sound.shape} instead of {given.shape}")
    if not np.isfinite(sound).all():
        raise ProcessorError("returned samples that are not numbers (NaN or infinity)")
    if (peak := float(np.abs(sound).max())) > amplitude(_HIGHEST_PEAK_DB_SPL - FULL_SCALE_DB_SPL):
        peak_db_spl = 20 * np.log10(peak) + FULL_SCALE_DB_SPL
        raise ProcessorError(
            f"returned a sound that is far too loud, with peaks of {peak_db_spl:.0f} dB SPL "
            f"(an RMS of 1 is {FULL_SCALE_DB_SPL} dB SPL)"
        )
    if rms_db(sound) < rms_db(given) - _SILENCING_DB:
        raise ProcessorError("returned silence")
    return sound.astype(np.float32)
