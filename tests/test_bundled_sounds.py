"""The lengths, levels and spectra of the bundled sounds."""

from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from scipy.fft import next_fast_len

from tuner.arrays import Floats
from tuner.bundled import resource
from tuner.hearing.levels import (
    RATE_HZ,
    SPEECH_BANDS_DB,
    THIRD_OCTAVES_HZ,
    Samples,
    loudest_db,
    peak_db,
    power_db,
    rms_db,
)

SPEECH = sorted(resource("sounds", "speech").glob("*.flac"))
MUSIC = sorted(resource("sounds", "music").glob("*.flac"))
BABBLE = resource("sounds", "babble.flac")
VOICES = 3
OCTAVES_HZ = 125 * 2.0 ** np.arange(7)


def name(path: Path) -> str:
    return f"{path.parent.name}/{path.stem}"


def read(path: Path) -> Samples:
    samples, rate_hz = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples, rate_hz, RATE_HZ)


def bands_db(samples: Samples, centres_hz: Floats, width_octaves: float) -> Floats:
    """Each band's level, relative to the whole."""
    size = next_fast_len(len(samples), real=True)
    bins_hz = np.fft.rfftfreq(size, 1 / RATE_HZ)[1:]
    powers = np.abs(np.fft.rfft(samples[:, 0], size))[1:] ** 2
    octaves = np.log2(bins_hz)
    bands = [powers[np.abs(octaves - np.log2(hz)) < width_octaves / 2].sum() for hz in centres_hz]
    return power_db(np.array(bands) / powers.sum())


def stretches_db(samples: Samples, duration_s: float) -> Floats:
    """The level of each successive stretch, relative to the whole."""
    stretches = np.array_split(samples, round(len(samples) / RATE_HZ / duration_s))
    return np.array([rms_db(stretch) for stretch in stretches]) - rms_db(samples)


@pytest.mark.parametrize("paths", [SPEECH, MUSIC], ids=["speech", "music"])
def test_there_are_24_different_excerpts(paths: list[Path]) -> None:
    assert [path.stem for path in paths] == [f"{number:02}" for number in range(1, 25)]
    correlations = np.corrcoef([read(path)[: 3 * RATE_HZ, 0] for path in paths])
    assert np.abs(np.triu(correlations, 1)).max() < 0.5


@pytest.mark.parametrize("path", [*SPEECH, *MUSIC, BABBLE], ids=name)
def test_every_sound_is_mono_at_one_level_and_far_from_clipping(path: Path) -> None:
    info, samples = soundfile.info(path), read(path)
    assert (info.channels, info.subtype) == (1, "PCM_16")
    assert rms_db(samples) == pytest.approx(-26, abs=0.1)
    assert peak_db(samples)[0] < -26 + 17
    assert loudest_db(samples)[0] < -26 + 8


@pytest.mark.parametrize("path", [*SPEECH, *MUSIC], ids=name)
def test_an_excerpt_sounds_throughout_about_four_seconds(path: Path) -> None:
    samples = read(path)
    assert 3.6 <= len(samples) / RATE_HZ <= 4.4
    assert stretches_db(samples, 0.5).min() > -15


def test_the_babble_is_long_and_steady() -> None:
    samples = read(BABBLE)
    assert len(samples) / RATE_HZ == pytest.approx(24)
    assert np.abs(stretches_db(samples, 1)).max() < 1.5


@pytest.mark.parametrize(
    ("paths", "low_hz", "tolerance_db"),
    [
        pytest.param(SPEECH, 190, 2.5, id="all speech"),
        *(pytest.param(SPEECH[n::VOICES], 190, 3.5, id=f"voice {n + 1}") for n in range(VOICES)),
        pytest.param([BABBLE], 90, 1.5, id="babble"),
    ],
)
def test_speech_has_the_published_spectrum(
    paths: list[Path], low_hz: float, tolerance_db: float
) -> None:
    covered = (low_hz < THIRD_OCTAVES_HZ) & (THIRD_OCTAVES_HZ < 10_100)
    joined = np.concatenate([read(path) for path in paths])
    measured_db = bands_db(joined, THIRD_OCTAVES_HZ[covered], 1 / 3)
    assert measured_db == pytest.approx(SPEECH_BANDS_DB[covered], abs=tolerance_db)


def test_the_music_excerpts_share_a_spectrum() -> None:
    spectra_db = np.array([bands_db(read(path), OCTAVES_HZ, 1) for path in MUSIC])
    assert np.abs(spectra_db - spectra_db.mean(axis=0)).max() < 1.5


@pytest.mark.parametrize("path", MUSIC, ids=name)
def test_music_has_bass_and_treble_in_every_second(path: Path) -> None:
    for second in np.split(read(path), 4):
        bass_db, treble_db = bands_db(second, np.array([88, 10_000]), 1)
        assert bass_db > -15
        assert treble_db > -30
