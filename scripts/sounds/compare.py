"""Set the bundled scenes beside real recordings. resources/sounds/README.md gives the command.

It prints three Markdown tables: the spectra, the distributions of level, and the goals' levels.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import signal

from tuner.app.library.catalogue import bundled_goals
from tuner.arrays import Floats
from tuner.audio.stimuli.sounds import Excerpts, bundled_clips, bundled_sounds
from tuner.hearing.levels import LOUDNESS_FRAMES, RATE_HZ, loudest_db, peak_db, power_db, rms_db
from tuner.hearing.safety.dose import dose
from tuner.session.material import Material

OCTAVES_HZ = 62.5 * 2 ** np.arange(8)
SUFFIXES = {".wav", ".flac", ".aif", ".aiff", ".mp3", ".ogg"}
MOST_S = 120
PERCENTILES = (10, 50, 90, 99)


def read(path: Path) -> Floats:
    with soundfile.SoundFile(path) as file:
        samples = file.read(MOST_S * file.samplerate, always_2d=True)
        return soxr.resample(samples, file.samplerate, RATE_HZ)


def octaves_db(sound: Floats) -> Floats:
    """Return each octave's level relative to the whole, with the ears' powers averaged."""
    bins_hz, density = signal.welch(sound, RATE_HZ, nperseg=16_384, axis=0)
    in_band = np.abs(np.log2(np.maximum(bins_hz, 1) / OCTAVES_HZ[:, None])) < 1 / 2
    return power_db((in_band @ density).sum(axis=1) / density.sum())


def spread_db(sound: Floats) -> list[float]:
    """Return percentiles of the successive 125 ms levels, and the peak, relative to the RMS."""
    whole = sound[: len(sound) - len(sound) % LOUDNESS_FRAMES]
    levels_db = power_db(np.mean(whole.reshape(len(whole) // LOUDNESS_FRAMES, -1) ** 2, axis=1))
    return [*np.percentile(levels_db, PERCENTILES), peak_db(sound).max()] - np.array(rms_db(sound))


def a_weighted_db(sound: Floats) -> float:
    """Return the A-weighted level, by comparing the sound's dose with that of 1 kHz at 0 dB."""
    tone = np.sqrt(2) * np.sin(2 * np.pi * 1000 * np.arange(len(sound)) / RATE_HZ)
    return float(power_db(np.mean([dose(ear) for ear in sound.T]) / dose(tone)))


def played(material: Material) -> Floats:
    excerpts = Excerpts(material, lambda clip: bundled_clips()[clip].read_bytes())
    return np.concatenate([excerpts[index] for index in range(len(material.excerpts))])


def levels_db(sound: Floats) -> list[float]:
    return [rms_db(sound), a_weighted_db(sound), loudest_db(sound).max(), peak_db(sound).max()]


def print_table(columns: list[str], rows: dict[str, Iterable[float]]) -> None:
    print(f"| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, values in rows.items():
        cells = (f"{value:z.1f}".replace("-", "−") for value in values)
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of real recordings")
    paths = sorted(parser.parse_args().folder.iterdir())
    sounds = {
        name: np.concatenate([read(bundled_clips()[clip]) for clip in sound.clips])
        for name, sound in bundled_sounds().items()
    } | {path.name: read(path) for path in paths if path.suffix.lower() in SUFFIXES}
    print_table(
        [f"{centre_hz:.0f}" for centre_hz in OCTAVES_HZ],
        {name: octaves_db(sound) for name, sound in sounds.items()},
    )
    print_table(
        [*(f"{each}%" for each in PERCENTILES), "Peak"],
        {name: spread_db(sound) for name, sound in sounds.items()},
    )
    print_table(
        ["dB SPL", "dBA", "Loudest 125 ms", "Peak"],
        {name: levels_db(played(goal.material)) for name, goal in bundled_goals().items()},
    )


if __name__ == "__main__":
    main()
