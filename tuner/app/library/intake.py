"""This module turns a clinic's sound files into the clips that the store keeps."""

from collections.abc import Sequence
from pathlib import Path
from threading import Event

import numpy as np

from tuner.errors import InputError, unless_cancelled
from tuner.hearing.dsp.conditioning import has_dead_channel, live_channels, without_long_silences
from tuner.hearing.levels import RATE_HZ, Samples, rms_db
from tuner.readers.sounds import clip_bytes, clip_name, read_stimulus

MOST_EXCERPTS = 48
FEWEST_TALKER_EXCERPTS = 12
"""Five of these are then kept back, one for each pair of the shortest blind check."""
_SHORTEST_S, SHORTEST_NOISE_S = 2, 6
_RECORDING_S = (1, 15)
EXCERPT_S = 4
_BLOCK_FRAMES = RATE_HZ // 20
_LEEWAY_BLOCKS = 10
_PAUSE_DB = 15
"""A piece this far under the loudest is mostly a pause."""


class Intake:
    """An intake reads the files of one addition to the library, and names their clips."""

    def __init__(self, stop: Event) -> None:
        self.clips: dict[str, bytes] = {}
        self._stop = stop
        self._refusals: list[str] = []
        self._surplus: list[Path] = []
        self._one_sided: list[Path] = []
        self._recording_count = 0

    def excerpts(self, paths: Sequence[Path]) -> list[str]:
        """Cut speech or music into excerpts. Unusable files are left out, unless all are."""
        for path in unless_cancelled(paths, self._stop):
            if len(self.clips) == MOST_EXCERPTS:
                self._surplus.append(path)
                continue
            try:
                pieces = excerpts_of(self._sound(path, _SHORTEST_S))
            except InputError as error:
                if not paths[1:]:
                    raise
                cause = str(error).removeprefix(f"{path}: ")
                self._refusals.append(f"{path.name} was left out because it {cause}")
                continue
            for piece in pieces[: MOST_EXCERPTS - len(self.clips)]:
                self._keep(piece)
        if not self.clips:
            raise InputError(f"None of the {len(paths)} files can be used. {self._refusals[0]}")
        return list(self.clips)

    def noise(self, path: Path) -> str:
        return self._keep(self._sound(path, SHORTEST_NOISE_S))

    def recordings(self, paths: Sequence[Path]) -> list[str]:
        """Read all of one candidate's files, keeping their channels and their timing."""
        names = []
        for path in unless_cancelled(paths, self._stop):
            sound = read_stimulus(path, *_RECORDING_S)
            if has_dead_channel(sound):
                self._one_sided.append(path)
            names.append(self._keep(sound))
        self._recording_count += len(names)
        return names

    def remarks(self) -> list[str]:
        """Give a sentence on each thing that will not be played as the user may expect."""
        remarks = [f"{refusal}." for refusal in self._refusals]
        if self._surplus:
            remarks.append(
                f"A sound has {MOST_EXCERPTS} excerpts at most, "
                f"which leaves out {_names(self._surplus)}."
            )
        if self._one_sided:
            some_recordings = len(self._one_sided) < self._recording_count
            outcome = "only one ear will hear" if some_recordings else "both ears will hear"
            remarks.append(
                f"One channel is dead in {_names(self._one_sided)}, so {outcome} the other."
            )
        return remarks

    def _sound(self, path: Path, shortest_s: float) -> Samples:
        sound = without_long_silences(read_stimulus(path, shortest_s))
        if (length_s := len(sound) / RATE_HZ) < shortest_s / 2:
            raise InputError(f"{path}: is silent for all but {length_s:.2g} s")
        if has_dead_channel(sound):
            self._one_sided.append(path)
        return live_channels(sound)

    def _keep(self, sound: Samples) -> str:
        content = clip_bytes(sound)
        name = clip_name(content)
        self.clips[name] = content
        return name


def _names(paths: Sequence[Path]) -> str:
    return ", ".join(path.name for path in paths)


def excerpts_of(sound: Samples, excerpt_s: float = EXCERPT_S) -> list[Samples]:
    """Cut a sound into pieces about this long, at quiet moments so as to fall between words."""
    blocks = len(sound) // _BLOCK_FRAMES
    energy = np.square(sound[: blocks * _BLOCK_FRAMES]).reshape(blocks, -1).sum(axis=1)
    count = max(round(len(sound) / RATE_HZ / excerpt_s), 1)
    earliest = np.arange(1, count) * blocks // count - _LEEWAY_BLOCKS
    cuts = [first + energy[first:][: 2 * _LEEWAY_BLOCKS].argmin() + 0.5 for first in earliest]
    pieces = np.split(sound, [round(cut * _BLOCK_FRAMES) for cut in cuts])
    loudest_db = max(map(rms_db, pieces))
    return [piece for piece in pieces if rms_db(piece) > loudest_db - _PAUSE_DB]
