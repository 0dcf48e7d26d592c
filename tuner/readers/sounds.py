"""Read and write sound files."""

import hashlib
import io
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tuner.errors import InputError, naming
from tuner.hearing.dsp.conditioning import audible_part
from tuner.hearing.levels import RATE_HZ, Samples, rms_db
from tuner.readers.decoding import decode
from tuner.readers.files import read_bytes

MOST_MB = 200
SHORTEST_S, LONGEST_S = 0.125, 180
_SILENT_DBFS = -100
_FAINT_DBFS = -65
_FILTER_RINGING_DB = -40
"""What is left of a sound that was all DC, infrasound or ultrasound lies under this."""
_MOST_AT_FULL_SCALE = 0.001
_CLIP_SCALE = 0.5
"""Resampling can overshoot, and FLAC holds nothing past full scale."""


def read_sound(path: Path) -> Samples:
    """Read a mono or stereo file, and decode it as ``decoded`` does."""
    with naming(path):
        return decoded(read_bytes(path, MOST_MB))


def read_stimulus(path: Path, shortest_s: float, longest_s: float = LONGEST_S) -> Samples:
    """Read a sound, and refuse it if it is too clipped or too faint for patients to judge."""
    with naming(path):
        samples, rate_hz = _opened(read_bytes(path, MOST_MB), shortest_s, longest_s)
        if np.mean(np.abs(samples) >= 0.999) > _MOST_AT_FULL_SCALE:
            raise InputError("is clipped: record or export it at a lower level")
        sound = _audible(samples, rate_hz)
        if rms_db(sound) < _FAINT_DBFS:
            raise InputError(f"is nearly silent (under {_FAINT_DBFS} dBFS): record it louder")
        return sound


def decoded(content: bytes) -> Samples:
    """Return the audible part of a sound, at Tuner's sample rate."""
    return _audible(*_opened(content, SHORTEST_S, LONGEST_S))


def decoded_unfiltered(content: bytes) -> Samples:
    return _resampled(*_opened(content, SHORTEST_S, LONGEST_S))


def clip_bytes(samples: Samples) -> bytes:
    """Encode a sound for the store. All are scaled alike, so their relative levels are kept."""
    buffer = io.BytesIO()
    soundfile.write(buffer, np.clip(samples * _CLIP_SCALE, -1, 1), RATE_HZ, "PCM_24", format="FLAC")
    return buffer.getvalue()


def clip_name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def wav_bytes(samples: Samples, comment: str = "") -> bytes:
    """Encode the samples as a 32-bit float WAV."""
    buffer = io.BytesIO()
    with soundfile.SoundFile(buffer, "w", RATE_HZ, samples.shape[1], "FLOAT", format="WAV") as file:
        if comment:
            file.comment = comment
        file.write(samples)
    return buffer.getvalue()


def _opened(content: bytes, shortest_s: float, longest_s: float) -> tuple[Samples, int]:
    samples, rate_hz = decode(content, longest_s)
    if not shortest_s <= (length_s := len(samples) / rate_hz) <= longest_s:
        fault = f"short: it lasts {length_s:.3g} s, and" if length_s < shortest_s else "long: it"
        raise InputError(f"is too {fault} may last {shortest_s:g} to {longest_s:g} s")
    if not np.isfinite(samples).all():
        raise InputError("has samples that are not numbers: export it again")
    if rms_db(samples) < _SILENT_DBFS:
        raise InputError("is silent, so it cannot be brought to a level")
    return samples, rate_hz


def _resampled(samples: Samples, rate_hz: int) -> Samples:
    return np.asarray(soxr.resample(samples, rate_hz, RATE_HZ), dtype=np.float32)


def _audible(samples: Samples, rate_hz: int) -> Samples:
    sound = audible_part(_resampled(samples, rate_hz))
    if rms_db(sound) < rms_db(samples) + _FILTER_RINGING_DB:
        raise InputError("is nearly silent from 20 Hz to 20 kHz, which is all that can be heard")
    return sound
