"""Make the bundled speech and babble. resources/sounds/README.md gives the command."""

from collections.abc import Sequence

import numpy as np

from scripts.sounds.mastering import excess_db, filtered, least_peaky, matching_gains_db, save
from scripts.sounds.sentences import BABBLE, EXCERPTS
from scripts.sounds.voices import VOICE_RATE_HZ, VOICES, Voice
from tuner.arrays import Floats
from tuner.bundled import resource
from tuner.hearing.levels import RATE_HZ, SPEECH_BANDS_DB

TOP_BAND_HZ = 10_100
EXCERPT_S = 4.0
EXCERPT_TOLERANCE_S = 0.4
MAX_TAKES = 30
BABBLE_FRAMES = 24 * RATE_HZ
TALKERS_PER_VOICE = 4


def speech_gains_db(sounds: Sequence[Floats], low_hz: float) -> Floats:
    return matching_gains_db(sounds, SPEECH_BANDS_DB, low_hz, TOP_BAND_HZ)


def best_take(voice: Voice, sentence: str, gains_db: Floats) -> Floats:
    """Return the first take of the right length with a low crest factor, or else the nearest."""
    takes = []
    stretch = 1.0
    for _ in range(MAX_TAKES):
        take = voice.say(sentence, stretch)
        duration_s = len(take) / RATE_HZ
        if abs(duration_s - EXCERPT_S) > EXCERPT_TOLERANCE_S:
            stretch *= EXCERPT_S / duration_s
            continue
        takes.append(take := least_peaky(filtered(take, gains_db)))
        if excess_db(take) < -0.3:
            break
    if not takes:
        raise RuntimeError(f"{voice.name} cannot say {sentence!r} in about {EXCERPT_S} s")
    return min(takes, key=excess_db)


def excerpts(voice: Voice, sentences: Sequence[str]) -> list[Floats]:
    """Return one voice's sentences, which together have the spectrum of speech."""
    rehearsal = [voice.say(sentence) for sentence in sentences]
    gains_db = speech_gains_db(rehearsal, voice.lowest_band_hz)
    return [best_take(voice, sentence, gains_db) for sentence in sentences]


def talkers(voice: Voice, rng: np.random.Generator) -> list[Floats]:
    """Return equally loud streams of speech in one voice, each with sentences of its own."""
    takes = [voice.say(sentence) for sentence in BABBLE]
    gains_db = speech_gains_db(takes, voice.lowest_band_hz)
    takes = [filtered(take, gains_db) for take in takes]
    speech = np.concatenate([takes[i] / takes[i].std() for i in rng.permutation(len(takes))])
    starts = np.arange(TALKERS_PER_VOICE) * len(speech) // TALKERS_PER_VOICE
    return [np.roll(speech, -start)[:BABBLE_FRAMES] for start in starts]


def babble() -> Floats:
    rng = np.random.default_rng(0)
    crowd = np.sum([talker for voice in VOICES for talker in talkers(voice, rng)], axis=0)
    low_hz = min(voice.lowest_band_hz for voice in VOICES)
    return filtered(crowd, speech_gains_db([crowd], low_hz))


def main() -> None:
    for first, voice in enumerate(VOICES):
        indices = range(first, len(EXCERPTS), len(VOICES))
        sounds = excerpts(voice, [EXCERPTS[index] for index in indices])
        for index, sound in zip(indices, sounds, strict=True):
            save(sound, resource("sounds", "speech", f"{index + 1:02}.flac"), VOICE_RATE_HZ)
    save(babble(), resource("sounds", "babble.flac"), VOICE_RATE_HZ)


if __name__ == "__main__":
    main()
