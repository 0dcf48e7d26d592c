import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tuner.bundled import resource
from tuner.errors import InputError
from tuner.readers.decoding import decode
from tuner.readers.sounds import read_sound

FILES = Path(__file__).parent / "sounds"
RATE_HZ = 16_000
NOISE = np.random.default_rng(0).integers(-3000, 3000, (3 * RATE_HZ, 1)) / 2**15


def saved(kind, subtype=None):
    soundfile.write(buffer := io.BytesIO(), NOISE, RATE_HZ, subtype, format=kind)
    return buffer.getvalue()


def with_number(content, marker, offset, value, order="little"):
    at = content.index(marker) + offset
    return content[:at] + value.to_bytes(4, order) + content[at + 4 :]


HEADERS = {
    "a WAV of length 0": with_number(with_number(saved("WAV"), b"RIFF", 4, 0), b"data", 4, 0),
    "a WAV last updated at 1 s": with_number(saved("WAV"), b"data", 4, 2 * RATE_HZ),
    "a streamed WAV": with_number(saved("WAV"), b"data", 4, 2**32 - 1),
    "an RF64 of length 0": with_number(saved("RF64"), b"ds64", 16, 0),
    "an AIFF last updated at 1 s": with_number(saved("AIFF"), b"SSND", 4, 2 * RATE_HZ, "big"),
    "a FLAC that states 1 s": with_number(saved("FLAC"), b"fLaC", 22, RATE_HZ, "big"),
    "a streamed FLAC": with_number(saved("FLAC"), b"fLaC", 22, 0),
    "a WAV with a last chunk": saved("WAV") + b"LIST\x90\x01\0\0" + b"x" * 400,
    "a WAV with a tag": saved("WAV") + b"TAG" + b"x" * 125,
}


@pytest.mark.parametrize("case", HEADERS)
def test_every_sample_is_read_and_no_more_whatever_the_header_says(case):
    samples, rate_hz = decode(HEADERS[case], 180)
    assert rate_hz == RATE_HZ
    assert np.array_equal(samples, NOISE)


@pytest.mark.parametrize(("name", "length_s"), [("vbr-no-header.mp3", 9.04), ("gsm.wav", 3)])
def test_a_compressed_sound_is_read_to_its_end(name, length_s):
    assert len(read_sound(FILES / name)) / 48_000 == pytest.approx(length_s, abs=0.01)


def test_an_m4a_keeps_each_ears_tone_and_its_tags_are_not_printed(capfd):
    sound = read_sound(FILES / "tones.m4a")
    assert len(sound) / 48_000 == pytest.approx(2, abs=0.03)
    amplitudes = np.abs(np.fft.rfft(sound[24_000:72_000], axis=0)) / 24_000
    # The ffmpeg command decodes the file to these amplitudes.
    assert amplitudes[[500, 2000]] == pytest.approx(np.diag([0.213, 0.1]), abs=0.001)
    assert capfd.readouterr() == ("", "")


def test_decoding_stops_soon_after_the_longest_that_is_wanted():
    samples, rate_hz = decode((FILES / "tones.m4a").read_bytes(), 0.5)
    assert len(samples) == rate_hz / 2 + 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ((FILES / "tones.m4a").read_bytes()[:5000], "is damaged"),
        (saved("OGG") + saved("OGG"), "several Ogg streams"),
        (b"#EXTM3U\nsong.mp3\n", "not readable sound"),
    ],
    ids=["cut", "chained", "playlist"],
)
def test_a_sound_that_cannot_be_read_whole_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        decode(content, 180)


def test_bundled_sounds_are_decoded_by_libsndfile_alone(monkeypatch):
    monkeypatch.delattr(subprocess, "run")
    for path in sorted(resource("sounds").rglob("*.flac"))[::9]:
        expected, _ = soundfile.read(path, dtype="float32", always_2d=True)
        assert np.array_equal(decode(path.read_bytes(), 180)[0], expected)
