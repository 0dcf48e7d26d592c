"""A recording of a voice or of a place is checked, cut up, and put into a goal's scene."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tuner.app.library.catalogue import Library
from tuner.app.library.intake import (
    EXCERPT_S,
    FEWEST_TALKER_EXCERPTS,
    MOST_EXCERPTS,
    SHORTEST_NOISE_S,
    excerpts_of,
)
from tuner.audio.stimuli.sounds import USUAL_SNR_DB, Sound, SoundKind
from tuner.errors import InputError, naming
from tuner.hearing.dsp.conditioning import audible_part, without_long_silences
from tuner.hearing.levels import RATE_HZ, Samples, a_weighting, power_db, rms_db
from tuner.readers.sounds import clip_bytes, clip_name, read_stimulus
from tuner.session.material import Material
from tuner.session.visits.goal import Goal
from tuner.storage.patient import Patient
from tuner.storage.store import Store
from tuner.validation import revised

RECORDED_S = {SoundKind.SPEECH: 60, SoundKind.NOISE: 20}
_SHORT_EXCERPT_S = 3
_FAINT_DBFS = -60
_MOST_AT_PEAK = 0.001
_NEAR_PEAK = 0.98
_BLOCK_FRAMES = RATE_HZ // 20
_FLOOR_PERCENTILE = 5
_NO_VOICE_DB = 4
_LEAST_OVER_ROOM_DB = 18
_PAUSE_DB = -15
"""A stretch this far under the whole voice is a pause, though the room is heard in it."""


@dataclass(frozen=True)
class Take:
    """This is a recording that has passed its checks, as the clips that the store keeps."""

    kind: SoundKind
    clips: dict[str, bytes]
    seconds: float

    def named(self, name: str) -> Sound:
        return Sound(label=name, kind=self.kind, clips=tuple(self.clips))


def take_of(recording: Samples, kind: SoundKind) -> Take:
    """Check a recording and cut it up, or raise ``InputError`` with what to do differently.

    Only the louder channel is kept, so that the way a phone was held cannot favour one ear.
    """
    if len(recording) < RATE_HZ:
        raise InputError(_too_short(kind, 0))
    channel = max(recording.T, key=rms_db)[:, None]
    sound = audible_part(channel)
    if rms_db(sound) < _FAINT_DBFS:
        raise InputError(
            "Almost nothing was heard. Check that the microphone is not muted and that Tuner may "
            "use it, move closer, and try again"
        )
    # A sound that clipped before the system turned it down is flat under full scale.
    if np.mean(np.abs(channel) >= _NEAR_PEAK * min(np.abs(channel).max(), 1)) > _MOST_AT_PEAK:
        raise InputError(
            "It was too loud for the microphone, and is distorted. Move further away or turn the "
            "microphone down, and try again"
        )
    pieces = [_place(sound)] if kind is SoundKind.NOISE else _voice(sound)
    clips = {clip_name(content): content for content in map(clip_bytes, pieces)}
    return Take(kind, clips, sum(map(len, pieces)) / RATE_HZ)


def take_from(path: Path, kind: SoundKind) -> Take:
    recording = read_stimulus(path, shortest_s=1)
    with naming(path.name):
        return take_of(recording, kind)


def over_room_db(sound: Samples) -> float:
    """Estimate how far a voice is above the room, A-weighted, from its quietest moments."""
    blocks = sound[: len(sound) // _BLOCK_FRAMES * _BLOCK_FRAMES].reshape(-1, _BLOCK_FRAMES)
    spectra = np.square(np.abs(np.fft.rfft(blocks * np.hanning(_BLOCK_FRAMES))))
    powers = spectra @ a_weighting(np.asarray(np.fft.rfftfreq(_BLOCK_FRAMES, 1 / RATE_HZ), float))
    return float(power_db(powers.mean()) - power_db(np.percentile(powers, _FLOOR_PERCENTILE)))


def _voice(sound: Samples) -> list[Samples]:
    clear_db = over_room_db(sound)
    if clear_db < _NO_VOICE_DB:
        raise InputError(
            "No voice was heard, only the room. Talk closer to the microphone, and try again"
        )
    if clear_db < _LEAST_OVER_ROOM_DB:
        raise InputError(
            "The room is too noisy for this voice. Move closer to the microphone or somewhere "
            "quieter, and try again"
        )
    talk = without_long_silences(sound, _PAUSE_DB)
    if len(talk) >= FEWEST_TALKER_EXCERPTS * _SHORT_EXCERPT_S * RATE_HZ:
        for excerpt_s in (EXCERPT_S, _SHORT_EXCERPT_S):
            if len(pieces := excerpts_of(talk, excerpt_s)) >= FEWEST_TALKER_EXCERPTS:
                return pieces[:MOST_EXCERPTS]
        raise InputError(
            "Parts of it are far louder than the rest. Keep the same distance from the "
            "microphone, do not knock it, and try again"
        )
    raise InputError(_too_short(SoundKind.SPEECH, len(talk)))


def _place(sound: Samples) -> Samples:
    noise = without_long_silences(sound)
    if len(noise) < SHORTEST_NOISE_S * RATE_HZ:
        raise InputError(_too_short(SoundKind.NOISE, len(noise)))
    return noise


def _too_short(kind: SoundKind, frames: int) -> str:
    is_place = kind is SoundKind.NOISE
    needed_s = SHORTEST_NOISE_S if is_place else FEWEST_TALKER_EXCERPTS * _SHORT_EXCERPT_S
    return (
        f"It holds only {frames // RATE_HZ} s of {'sound' if is_place else 'talking'}, and "
        f"{needed_s} s are needed. Try again for longer"
    )


def sounds_of(store: Store, patient: Patient) -> dict[str, Sound]:
    return store.patient_sounds.of(patient.id, Sound)


def keep(store: Store, patient: Patient, name: str, take: Take) -> None:
    store.patient_sounds.put(patient.id, name, take.named(name).model_dump_json(), take.clips)


def keep_as_talker(library: Library, language: str, name: str, take: Take) -> None:
    library.keep_sound(take.named(name), take.clips)
    library.talkers.choose(language, name)


def usual_talker(library: Library, patient: Patient) -> Sound | None:
    return library.talkers.of(library.languages.resolve(patient.screen.language))


def has_talker(scene: Material) -> bool:
    return not scene.sound_type.startswith(SoundKind.MUSIC.title())


def with_sounds(goal: Goal, talker: Sound | None, noise: Sound | None) -> Goal:
    return revised(goal, material=scene_with(goal.material, talker, noise))


def scene_with(scene: Material, talker: Sound | None, noise: Sound | None = None) -> Material:
    """Give the scene with this talker or noise, at its own level and signal-to-noise ratio.

    The names go into the scene's label alone. Its type, which names a population, never has them.
    Music has no talker, and stays music.
    """
    kind, talker = (SoundKind.SPEECH, talker) if has_talker(scene) else (SoundKind.MUSIC, None)
    if not (talker or noise):
        return scene
    heard = revised(
        scene,
        excerpts=talker.clips if talker else scene.excerpts,
        noise=noise.clips[0] if noise else scene.noise,
        snr_db=USUAL_SNR_DB if noise and scene.snr_db is None else scene.snr_db,
    )
    sound_type, label = scene.sound_type, scene.label
    if noise and not scene.noise:
        sound_type = label = kind.sound_type(in_noise=heard.noise is not None)
    if noise:
        label = f"{kind.title()} in noise from {noise.label}"
    if talker:
        label += f", spoken by {talker.label}"
    return revised(heard, sound_type=sound_type, label=label)
