"""Make the bundled scenes, for two ears. resources/sounds/README.md gives the command."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy import fft

from scripts.sounds.mastering import save
from scripts.sounds.rooms import Room, heard
from scripts.sounds.tableware import clink
from tuner.arrays import Floats
from tuner.bundled import resource
from tuner.hearing.levels import RATE_HZ, amplitude, on_log_frequency, power_db

RESTAURANT = Room((13, 9, 3.6), listener_m=(5.9, 4.1, 1.2), absorption=0.24, response_s=1.0)
KITCHEN = Room((4.6, 3.7, 2.5), listener_m=(2.1, 1.7, 1.5), absorption=0.22, response_s=0.5)
NOISE_FRAMES = 20 * RATE_HZ
TAIL_FRAMES = RATE_HZ // 5
VOICE_RATE_HZ = 22_050
TABLES = 6
SWELLS_HZ = (0.25, 1.3)
TALKER_FACING_DB = 3

CAR_DB = {20: -20, 40: -4, 80: 0, 125: 0, 250: -3, 500: -7, 1000: -11, 2000: -20, 8000: -42}
TAP_AND_FAN_DB = {40: -20, 125: -3, 250: 0, 1000: -1, 4000: -2, 8000: -6, 16_000: -18}


def read(path: Path) -> Floats:
    sound, rate_hz = soundfile.read(path)
    return soxr.resample(sound, rate_hz, RATE_HZ)


def scaled(sound: Floats, level_db: float) -> Floats:
    return sound / sound.std() * amplitude(level_db)


def diffuse_noise(third_octaves_db: dict[int, int], rng: np.random.Generator) -> Floats:
    """Return noise from all around, which is alike at the two ears only in the bass."""
    bins_hz = fft.rfftfreq(NOISE_FRAMES, 1 / RATE_HZ)
    bands_db = on_log_frequency(bins_hz, list(third_octaves_db), list(third_octaves_db.values()))
    gains = amplitude(bands_db - power_db(np.maximum(bins_hz, 1))) * (bins_hz > 20)
    coherence = np.sinc(bins_hz / 700)
    common, opposed = fft.rfft(rng.standard_normal((2, NOISE_FRAMES))) * gains
    common, opposed = common * np.sqrt(1 + coherence), opposed * np.sqrt(1 - coherence)
    return fft.irfft([common + opposed, common - opposed]).T


def clatter(
    responses: list[Floats], gap_s: float, spread_db: float, rng: np.random.Generator
) -> Floats:
    """Return clinks about ``gap_s`` apart, from each of the places in turn."""
    sound = np.zeros((NOISE_FRAMES, 2))
    for count, slot_s in enumerate(np.arange(0, NOISE_FRAMES / RATE_HZ - gap_s, gap_s)):
        one = heard(clink(rng), responses[count % len(responses)])
        one *= amplitude(-rng.uniform(0, spread_db)) / np.abs(one).max()
        remaining = sound[round((slot_s + rng.uniform(0.1, 0.8) * gap_s) * RATE_HZ) :]
        remaining[: len(one)] += one[: len(remaining)]
    return sound


def diners(rng: np.random.Generator) -> tuple[list[Floats], Floats]:
    """Seat a different stretch of the babble at each table. Give their talk, and their dishes."""
    babble = read(resource("sounds", "babble.flac"))
    azimuths_deg = (np.arange(TABLES) + 0.5) * 360 / TABLES
    tables = [RESTAURANT.response(each, rng.uniform(2.5, 3.8), rng) for each in azimuths_deg]
    talk = [
        heard(np.roll(babble, place * len(babble) // TABLES), table)[RATE_HZ:][:NOISE_FRAMES]
        for place, table in enumerate(tables)
    ]
    return talk, scaled(clatter(tables, 0.6, 10, rng), -14)


def restaurant(rng: np.random.Generator) -> Floats:
    talk, dishes = diners(rng)
    return scaled(sum(talk), 0) + dishes


def swell(spread_db: float, rng: np.random.Generator) -> Floats:
    """Return a gain that rises and falls at random, about as quickly as phrases do."""
    bins_hz = fft.rfftfreq(NOISE_FRAMES, 1 / RATE_HZ)
    phases = np.exp(2j * np.pi * rng.random(len(bins_hz)))
    wander = fft.irfft(phases * ((bins_hz > SWELLS_HZ[0]) & (bins_hz < SWELLS_HZ[1])))
    return amplitude(spread_db * wander / wander.std())[:, None]


def lively(rng: np.random.Generator) -> Floats:
    """Let each table of the restaurant, and the whole room, have lulls and bursts."""
    talk, dishes = diners(rng)
    return scaled(sum(each * swell(3, rng) for each in talk) * swell(1.8, rng), 0) + dishes


def car(rng: np.random.Generator) -> Floats:
    """Add an engine's hum to road noise that swells and fades a little."""
    time_s = np.arange(NOISE_FRAMES) / RATE_HZ
    swell_db = 0.7 * np.sin(2 * np.pi * 0.23 * time_s) + 0.5 * np.sin(2 * np.pi * 0.9 * time_s)
    road = diffuse_noise(CAR_DB, rng) * amplitude(swell_db)[:, None]
    firing = 2 * np.pi * np.cumsum(82 + 2 * np.sin(2 * np.pi * 0.07 * time_s)) / RATE_HZ
    engine = sum(np.sin(order * firing + order**2) / order**1.3 for order in range(1, 6))
    return scaled(road, 0) + scaled(engine, -11)[:, None]


def kitchen(rng: np.random.Generator) -> Floats:
    """Put loud and soft clatter, to the left and right in turn, over a running tap and a fan."""
    places = [KITCHEN.response(each, 1.2, rng) for each in (20, -20, 55, -55)]
    loud, soft = clatter(places, 0.6, 2, rng), clatter(places[::-1], 0.35, 8, rng)
    return scaled(loud, 0) + scaled(soft, -10) + scaled(diffuse_noise(TAP_AND_FAN_DB, rng), -7)


def main() -> None:
    folder = resource("sounds", "scenes")
    ahead = RESTAURANT.response(0, 1, np.random.default_rng(0), TALKER_FACING_DB)
    for path in sorted(resource("sounds", "speech").glob("*.flac")):
        sentence = read(path)
        sound = heard(sentence, ahead)[: len(sentence) + TAIL_FRAMES]
        save(sound, folder / "talker" / path.name, VOICE_RATE_HZ)
    for seed, (scene, rate_hz) in enumerate(
        [
            (restaurant, VOICE_RATE_HZ),
            (car, VOICE_RATE_HZ),
            (kitchen, 24_000),
            (lively, VOICE_RATE_HZ),
        ],
        start=1,
    ):
        save(scene(np.random.default_rng(seed)), folder / f"{scene.__name__}.flac", rate_hz)


if __name__ == "__main__":
    main()
