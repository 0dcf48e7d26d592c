"""This module renders settings of the simulated aid as sound."""

from functools import cached_property, lru_cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.audio.stimuli.sounds import ClipReader, Excerpts, Processor, unprocessed
from tuner.blas import one_blas_thread
from tuner.devices.control import Control
from tuner.devices.delivery import Delivery
from tuner.devices.options import Option
from tuner.errors import InputError
from tuner.hearing.audiology.audibility import SceneSpectra, Speech, spectrum_levels_db
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import GainTable
from tuner.hearing.dsp import aid
from tuner.hearing.dsp.bands import Bands
from tuner.hearing.dsp.level_forecast import LevelForecast
from tuner.hearing.levels import Samples, amplitude
from tuner.learning.model import Model
from tuner.learning.settings.search import SettingsSearch
from tuner.learning.settings.state import Acoustics
from tuner.session.material import Material
from tuner.session.setup import AidSetup, Conditions, Setup, Untuned

_AUDIBLE_SHARE = 0.25
"""A sound with less than this share of the start's audibility might be taken for silence."""
_SPECTRUM_EXCERPTS = 8
_Parameters = tuple[tuple[str, float], ...]
_ANALYSING = Lock()
"""A trial's options are rendered on threads of their own, and share one analysis."""


class AidStimuli:
    """These are the ``Stimuli`` of a session that compares settings of an aid.

    A scene goes through the processor, and then through the fit's gain and compression.
    """

    def __init__(
        self,
        compared: AidSetup,
        material: Material,
        read: ClipReader,
        processor: Processor = unprocessed,
    ) -> None:
        self._compared, self._material, self._processor = compared, material, processor
        self._excerpts, self._count = Excerpts(material, read), len(material.excerpts)
        self._speech = Speech(compared.audiogram, material.input_db_spl)
        self.start = compared.device.start

    @cached_property
    @one_blas_thread()
    def forecast(self) -> LevelForecast:
        return LevelForecast.of(
            (self.processed(index, self._parameters(self.start)) for index in range(self._count)),
            self._compared.start,
        )

    @property
    def loudness(self) -> dict[Ear, GainTable]:
        return self.forecast.loudness

    @cached_property
    def spectra(self) -> SceneSpectra | None:
        if self._material.noise is None:
            return None
        spread = np.unique(np.linspace(0, self._count - 1, _SPECTRUM_EXCERPTS).astype(int))
        scenes = [self._excerpts.scene(index) for index in spread.tolist()]
        return SceneSpectra(
            talker_db=spectrum_levels_db(each.talker for each in scenes),
            noise_db=spectrum_levels_db(each.noise for each in scenes if each.noise is not None),
        )

    @one_blas_thread()
    def pressure(self, option: Option, fit: Fit, excerpt: int, lowered_db: float = 0) -> Samples:
        with _ANALYSING:
            sound, analysed = _analysed(self, excerpt, self._parameters(option))
        heard = aid.process(sound, fit, analysed)
        return heard * np.float32(amplitude(-lowered_db))

    def processed(self, excerpt: int, parameters: _Parameters) -> Samples:
        return self._processor(self._excerpts.scene(excerpt), dict(parameters))

    def untuned(self, lowered_db: float, matched: bool) -> dict[str, Untuned]:
        device, untuned = self._compared.device, {}
        one_aid = len(self._compared.start.tables) < len(Ear)
        coupled = Delivery(device, self._compared.start, self._material.row_shares)
        for index, control in enumerate(device.controls):
            if device.sets_volume[index] and matched:
                untuned[control.name] = Untuned.TONE_ALONE
            elif control.sets_balance and one_aid:
                untuned[control.name] = Untuned.ONE_AID
            elif coupled.hides(index):
                untuned[control.name] = Untuned.COUPLING
            elif control.shape and not self._can_be_heard(control, lowered_db):
                only_lowered = self._can_be_heard(control, 0)
                untuned[control.name] = Untuned.LOWERED if only_lowered else Untuned.INAUDIBLE
        if list(untuned.values()) == [Untuned.ONE_AID] * len(device.controls):
            raise InputError("Balance needs an aid in each ear: check the starting fit")
        if len(untuned) == len(device.controls):
            raise InputError(
                "At this level the patient could not hear what any control does: check the "
                "starting fit and the coupling, or choose a louder sound or a higher ceiling"
            )
        return untuned

    def search(self, setup: Setup, conditions: Conditions, model: Model) -> SettingsSearch:
        device, lowered_db = self._compared.device, conditions.headroom.lowered_db
        crest_db = max(
            self.forecast.peak_db_spl[ear] - self.forecast.loudest_db_spl[ear]
            for ear in self._compared.start.listening
        )
        delivery = self._compared.delivery(self._material, conditions)
        matched = delivery.matched
        acoustics = Acoustics(
            lambda vectors: self._loudest(delivery.changes_db(matched(vectors)), lowered_db),
            lambda vectors: self._audible(delivery.changes_db(matched(vectors)), lowered_db),
            crest_db,
            lambda vectors: delivery.heard(matched(vectors)),
            matched,
            lambda vectors: delivery.ruled_out(matched(vectors)),
        )
        tuned = device.with_fixed_controls(conditions.untuned)
        return SettingsSearch(tuned, model, setup.criterion, setup.seed, acoustics)

    def _parameters(self, option: Option) -> _Parameters:
        return tuple((name, option[name]) for name in self._compared.device.parameters)

    def _loudest(self, changes_db: dict[Ear, Floats], lowered_db: float) -> dict[Ear, Floats]:
        """Predict each setting's highest level in each ear. An unaided ear's does not vary."""
        count = len(next(iter(changes_db.values())))
        unchanged = {
            ear: np.full(count, self.forecast.loudest_db_spl[ear])
            for ear in self._compared.start.listening
        }
        levels = unchanged | self.forecast.loudest_after(changes_db)
        return {ear: level_db_spl - lowered_db for ear, level_db_spl in levels.items()}

    def _audible(self, changes_db: dict[Ear, Floats], lowered_db: float) -> NDArray[np.bool_]:
        by_ear = [
            self._speech.index(ear, table.array - lowered_db + changes_db[ear])
            >= _AUDIBLE_SHARE * self._speech.index(ear, table.array - lowered_db)
            for ear, table in self._compared.start.tables.items()
        ]
        return np.asarray(np.any(by_ear, axis=0))

    def _can_be_heard(self, control: Control, lowered_db: float) -> bool:
        start = self._compared.start
        shapes_db = {ear: control.factor(ear) * control.shape_db for ear in start.tables}
        return any(
            self._speech.hears(ear, start.delivered_db(ear, end * shape_db) - lowered_db, shape_db)
            for ear, shape_db in shapes_db.items()
            if shape_db.any()
            for end in (control.minimum, control.maximum)
        )


@lru_cache(maxsize=1)
def _analysed(
    stimuli: AidStimuli, excerpt: int, parameters: _Parameters
) -> tuple[Samples, tuple[Bands, Bands]]:
    """Only the latest is kept, whichever goal it is of, since each takes tens of megabytes."""
    sound = stimuli.processed(excerpt, parameters)
    return sound, aid.analyse(sound)
