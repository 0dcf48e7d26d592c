"""Make the bundled music. resources/sounds/README.md gives the command."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from scripts.sounds.instruments import bass, cymbal, in_a_room
from scripts.sounds.mastering import filtered, least_peaky, matching_gains_db, save
from scripts.sounds.tunes import TUNES, Tune
from tuner.arrays import Floats
from tuner.bundled import resource
from tuner.hearing.levels import (
    RATE_HZ,
    THIRD_OCTAVES_HZ,
    amplitude,
    on_log_frequency,
    power,
    power_db,
)

FILE_RATE_HZ = 32_000
EXCERPT_FRAMES = 4 * RATE_HZ
MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)

Part = Iterable[tuple[int, Floats]]
"""A part is a series of notes, each with the half beat on which it starts."""


def pitch(step: int, key_pitch: int) -> int:
    octave, degree = divmod(step - 1, len(MAJOR_SCALE))
    return key_pitch + 12 * octave + MAJOR_SCALE[degree]


def in_octave_from(lowest_pitch: int, any_pitch: int) -> int:
    return lowest_pitch + (any_pitch - lowest_pitch) % 12


def half_beat_s(tune: Tune) -> float:
    return 30 / tune.beats_per_minute


def notes(line: str, tune: Tune) -> Iterator[tuple[int, str, float]]:
    """Give each note of a line as its half beat, its character and its duration in seconds."""
    for note in re.finditer(r"\w-*", line.replace(" ", "")):
        yield note.start(), note[0][0], len(note[0]) * half_beat_s(tune)


def triad(tune: Tune, half_beat: int) -> list[int]:
    """Return the root, third and fifth of the chord that is sounding."""
    root = int(tune.chords[half_beat // len(tune.figure)])
    return [pitch(root + interval, tune.key_pitch) for interval in (0, 2, 4)]


def melody(tune: Tune) -> Part:
    for start, step, duration_s in notes(tune.melody, tune):
        yield start, tune.lead(pitch(int(step), tune.key_pitch), duration_s)


def backing(tune: Tune) -> Part:
    for start, which, duration_s in notes(tune.figure * len(tune.chords), tune):
        chord = sorted(in_octave_from(55, note) for note in triad(tune, start))
        for note in chord if which == "x" else [chord["abc".index(which)]]:
            yield start, tune.backing(note, duration_s)


def bass_line(tune: Tune) -> Part:
    """Play the root and then the fifth of each chord, between 62 and 117 Hz."""
    hold = "-" * (len(tune.figure) // 2 - 1)
    for start, which, duration_s in notes(f"0{hold}2{hold}" * len(tune.chords), tune):
        yield start, bass(in_octave_from(35, triad(tune, start)[int(which)]), duration_s)


def brushes(tune: Tune, rng: np.random.Generator) -> Part:
    """Play a long or short stroke on each half beat, in a pattern that repeats each chord."""
    decays_s = rng.choice([0.07, 0.12, 0.25], len(tune.figure))
    for start, decay_s in enumerate(np.tile(decays_s, len(tune.chords))):
        yield start, cymbal(decay_s, rng) * rng.uniform(0.7, 1)


def track(tune: Tune, part: Part, level_db: float) -> Floats:
    sound = np.zeros(EXCERPT_FRAMES)
    for half_beat, note in part:
        remaining = sound[round(half_beat * half_beat_s(tune) * RATE_HZ) :]
        remaining[: len(note)] += note[: len(remaining)]
    return sound / sound.std() * amplitude(level_db)


def spectrum_db() -> Floats:
    """Return the target third-octave spectrum, which is level to 500 Hz and then falls gently."""
    shape_db = on_log_frequency(THIRD_OCTAVES_HZ, [63, 100, 500, 2000, 10_000], [-3, 0, 0, -7, -16])
    return shape_db - power_db(power(shape_db).sum())


def perform(tune: Tune, rng: np.random.Generator) -> Floats:
    band = (
        track(tune, melody(tune), 0)
        + track(tune, backing(tune), -3)
        + track(tune, brushes(tune, rng), -13)
    )
    mix = in_a_room(band, rng) + track(tune, bass_line(tune), -1)
    return least_peaky(filtered(mix, matching_gains_db([mix], spectrum_db(), 75, 10_100)))


def main() -> None:
    for number, tune in enumerate(TUNES, start=1):
        sound = perform(tune, np.random.default_rng(number))
        save(sound, resource("sounds", "music", f"{number:02}.flac"), FILE_RATE_HZ)


if __name__ == "__main__":
    main()
