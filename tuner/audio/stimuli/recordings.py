"""This module renders the candidates of a recording set as sound."""

from functools import cached_property

import numpy as np

from tuner.arrays import Floats
from tuner.audio.stimuli.matching import MOST_DELAY_FRAMES, as_loud_as, delay_frames, level_dba
from tuner.audio.stimuli.sounds import ClipReader, cut_short
from tuner.blas import one_blas_thread
from tuner.devices.options import Option
from tuner.devices.recording_set import index_of, option_of
from tuner.errors import naming
from tuner.hearing.audiology.audiogram import CHANNELS
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.dsp import aid
from tuner.hearing.dsp.conditioning import has_dead_channel, live_channels
from tuner.hearing.dsp.level_forecast import LevelForecast
from tuner.hearing.levels import Samples, amplitude, loudest_db, rms_db
from tuner.learning.model import Model
from tuner.learning.recordings import RecordingsSearch
from tuner.learning.strategy import Strategy
from tuner.readers.sounds import decoded
from tuner.session.material import Material
from tuner.session.setup import Conditions, RecordingsSetup, Setup, Untuned

_PHASE_FRAMES = 12
"""A shift of up to this quarter of a millisecond is a filter's phase, and nobody hears it."""


class RecordingStimuli:
    """These are the ``Stimuli`` of a recording set.

    Each excerpt's files are brought into step. Unless their loudness is to be matched, one gain
    serves them all, since a difference in level may be what is being compared.
    """

    loudness = spectra = None

    def __init__(self, compared: RecordingsSetup, material: Material, read: ClipReader) -> None:
        self._compared, self._material, self._read = compared, material, read
        self._excerpts = range(len(material.excerpts))
        self.start = compared.start_option
        self._stretches = [self._in_step(each) for each in self._excerpts]
        present = np.concatenate([self._file(self.start, each).ravel() for each in self._excerpts])
        self._gain = np.float32(amplitude(material.input_db_spl - rms_db(present)))

    @cached_property
    @one_blas_thread()
    def forecast(self) -> LevelForecast:
        files = (self._file(self.start, each) * self._gain for each in self._excerpts)
        return LevelForecast.of(files, self._compared.start)

    @one_blas_thread()
    def pressure(self, option: Option, fit: Fit, excerpt: int, lowered_db: float = 0) -> Samples:
        heard = aid.process(self._file(option, excerpt) * self._gain, fit)
        return heard * np.float32(amplitude(-lowered_db))

    def untuned(self, lowered_db: float, matched: bool) -> dict[str, Untuned]:
        return {}

    def search(self, setup: Setup, conditions: Conditions, model: Model) -> RecordingsSearch:
        levels_db_spl = self._loudest_db_spl - conditions.headroom.lowered_db
        return RecordingsSearch(
            model,
            Strategy.named(setup.criterion).criterion,
            setup.seed,
            self._compared.present,
            {ear: levels_db_spl[CHANNELS.index(ear)] for ear in self._compared.start.listening},
        )

    @cached_property
    def _loudest_db_spl(self) -> Floats:
        """Give each candidate's highest level over all excerpts, as (channels, candidates)."""
        fit = self._compared.start
        levels = [
            [loudest_db(self.pressure(option_of(index), fit, each)) for each in self._excerpts]
            for index in range(len(self._compared.subject.candidates))
        ]
        return np.asarray(np.max(levels, axis=1).T)

    @cached_property
    def _from_one_microphone(self) -> bool:
        """Say whether every file has a dead channel. If only some do, that may be intended."""
        clips = (clip for each in self._compared.subject.candidates for clip in each.clips)
        return all(has_dead_channel(self._clip(clip)) for clip in clips)

    def _file(self, option: Option, excerpt: int) -> Samples:
        index = index_of(option)
        sound = self._clip(self._compared.subject.candidates[index].clips[excerpt])
        if self._from_one_microphone:
            sound = live_channels(sound)
        sound = cut_short(sound[self._stretches[excerpt][index]], self._material)
        if self._compared.match_loudness and option != self.start:
            return as_loud_as(sound, level_dba(self._file(self.start, excerpt)))
        return sound

    def _in_step(self, excerpt: int) -> list[slice]:
        """Give the stretch of each candidate's file that the others hold too.

        A file that is not like the present candidate's has no delay to measure, and stays whole.
        """
        clips = [each.clips[excerpt] for each in self._compared.subject.candidates]
        present = self._clip(clips[self._compared.present])
        spans = {}
        for index, sound in enumerate(map(self._clip, clips)):
            if (delay := delay_frames(sound, present)) is not None:
                delay *= abs(delay) > _PHASE_FRAMES
                spans[index] = (-delay, len(sound) - delay)
        stretches = [slice(None)] * len(clips)
        if spans:
            firsts, ends = zip(*spans.values(), strict=True)
            # One file that was cut short does not take the rest of the excerpt from the others.
            end = min(each for each in ends if each >= max(ends) - 2 * MOST_DELAY_FRAMES)
            for index, (first, _) in spans.items():
                stretches[index] = slice(max(firsts) - first, end - first)
        return stretches

    def _clip(self, name: str) -> Samples:
        with naming(f"A part of {self._material.label}"):
            return decoded(self._read(name))
