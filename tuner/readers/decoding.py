"""Decode a sound to its end, whatever its header says.

libsndfile has no M4A, and stops at the length that a header states or implies. So Qt decodes the
compressed files that it cannot open or leaves unfinished.
"""

import io
import re
import subprocess
import sys
from pathlib import Path
from typing import Literal

import soundfile

from tuner.errors import InputError
from tuner.hearing.levels import Samples

_RATES_HZ = range(8000, 384_001)
_FOR_QT = re.compile(rb"(?s)....ftyp|ID3|\xff[\xe0-\xff]|fLaC|\x1aE\xdf\xa3|#!AMR")
"""This is how M4A, MP3, AAC, FLAC, WebM and AMR begin."""
_CHAINED_OGG = re.compile(rb"(?s)OggS(?>.*?OggS\0[\x04\x05]).*OggS\0\x02")
_TAGS, _TAG_BYTES = (b"ID3", b"TAG", b"APETAGEX"), 128
_MOST_DECODING_S = 60
_UNREADABLE = "is not readable sound: use WAV, FLAC, MP3, M4A or Ogg"


def decode(content: bytes, longest_s: float) -> tuple[Samples, int]:
    """Give the samples and their rate in Hz. A longer sound is cut just past ``longest_s``."""
    if _CHAINED_OGG.match(content):
        raise InputError("holds several Ogg streams: export it again as one sound")
    source = io.BytesIO(_with_true_length(content))
    try:
        with soundfile.SoundFile(source) as file:
            samples, rate_hz = _read(file, longest_s)
            is_left = len(content) - source.tell() > _TAG_BYTES
            if not (is_left and _FOR_QT.match(content)) or len(samples) > longest_s * rate_hz:
                return samples, rate_hz
    except soundfile.SoundFileError as error:
        if not _FOR_QT.match(content):
            raise InputError(_UNREADABLE) from error
    with _decoded_by_qt(content, longest_s) as file:
        return _read(file, longest_s)


def _read(file: soundfile.SoundFile, longest_s: float) -> tuple[Samples, int]:
    if file.samplerate not in _RATES_HZ:
        raise InputError(f"is sampled at {file.samplerate} Hz: use 8 to 384 kHz")
    if file.channels > 2:
        raise InputError(f"has {file.channels} channels: use mono or stereo")
    frames = min(file.frames, int(longest_s * file.samplerate) + 1)
    if file.subtype == "GSM610" and frames == file.frames and "truncated" in file.extra_info:
        frames -= 320  # libsndfile makes a block of noise from the byte that pads an odd length.
    return file.read(frames, dtype="float32", always_2d=True), file.samplerate


def _decoded_by_qt(content: bytes, longest_s: float) -> soundfile.SoundFile:
    if content.startswith(b"fLaC"):  # Qt too would stop at its stated length, so that is erased.
        content = content[:22] + bytes(4) + content[26:]
    program = [sys.executable, "-P", str(Path(__file__).with_name("qt_decoder.py")), str(longest_s)]
    try:
        done = subprocess.run(program, input=content, capture_output=True, timeout=_MOST_DECODING_S)
    except subprocess.TimeoutExpired as error:
        raise InputError("takes too long to decode: export it as WAV") from error
    if done.returncode == 1:  # This is Python's status for an exception, as from a failed import.
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"needs Qt Multimedia, which did not load ({cause}): export it as WAV")
    if done.returncode:
        raise InputError("is damaged or has no sound: export it again, or as WAV")
    heading, _, raw = done.stdout.partition(b"\n")
    rate, count, subtype = heading.decode().split()
    return soundfile.SoundFile(io.BytesIO(raw), "r", int(rate), int(count), subtype, format="RAW")


def _with_true_length(content: bytes) -> bytes:
    """Mend a WAV or an AIFF whose recorder stopped before it wrote the final length.

    The stated length holds only if another chunk or a tag follows it.
    """
    if content[:4] not in (b"RIFF", b"RF64", b"FORM"):
        return content
    order: Literal["big", "little"] = "big" if content.startswith(b"FORM") else "little"

    def end_of(chunk: int) -> int:
        return chunk + 8 + int.from_bytes(content[chunk + 4 : chunk + 8], order)

    def is_chunk(at: int) -> bool:
        return bool(re.fullmatch(rb"\w[ -~]{3}", content[at : at + 4])) and end_of(at) <= len(
            content
        )

    start = 12
    while content[start : start + 4] not in (b"data", b"SSND"):
        if not is_chunk(start):
            return content
        start = end_of(start) + end_of(start) % 2
    if content.startswith(b"RF64"):
        content = b"RIFF" + content[4 : start + 4] + content[28:32] + content[start + 8 :]
    end = end_of(start)
    ends = (end, end + 1)  # A byte pads an odd length, unless the recorder forgot it.
    if any(at == len(content) or is_chunk(at) or content.startswith(_TAGS, at) for at in ends):
        return content
    sound = content[start + 8 :]
    return content[: start + 4] + len(sound).to_bytes(4, order) + sound
