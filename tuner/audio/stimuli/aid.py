"""This module renders settings of the simulated aid as sound."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache, partial
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats
from tuner.audio.stimuli.features import aid_features
from tuner.audio.stimuli.sounds import ClipReader, Excerpts, Processor, unprocessed
from tuner.blas import one_blas_thread
from tuner.devices.control import Control
from tuner.devices.delivery import Delivery
from tuner.devices.options import Option, Pair, Value
from tuner.errors import InputError
from tuner.hearing.audiology.audibility import SceneSpectra, Speech, spectrum_levels_db
from tuner.hearing.audiology.audiogram import CHANNELS, Ear
from tuner.hearing.audiology.features import Features
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import GainTable
from tuner.hearing.dsp import aid
from tuner.hearing.dsp.bands import Bands
from tuner.hearing.dsp.level_forecast import LevelForecast
from tuner.hearing.dsp.likeness import sound_alike
from tuner.hearing.dsp.output_stage import Limits
from tuner.hearing.levels import Samples, amplitude, loudest_db, peak_db
from tuner.learning.model import Model
from tuner.learning.settings.search import SettingsSearch
from tuner.learning.settings.state import Acoustics
from tuner.session.excerpts import SAMPLE
from tuner.session.material import Material
from tuner.session.setup import AidSetup, Conditions, Setup, Untuned

_AUDIBLE_SHARE = 0.25
"""A sound with less than this share of the start's audibility might be taken for silence."""
_SPECTRUM_EXCERPTS = 8
_Parameters = tuple[tuple[str, Value], ...]
_LEANING_DB = 1
"""A sound that the limiter would lower by more than this is not offered."""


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
        device = compared.device
        self._is_aids_own = not device.processor and device.parameters == device.features
        self._processor = aid_features if self._is_aids_own else processor
        self._compared, self._material = compared, material
        self._excerpts, self._count = Excerpts(material, read), len(material.excerpts)
        self._speech = Speech(compared.audiogram, material.input_db_spl)
        self._effects: dict[str, bool] = {}
        self.start = compared.device.start

    @cached_property
    @one_blas_thread()
    def forecast(self) -> LevelForecast:
        start = self._compared.start
        parameters = self._parameters(self.start, start)
        return LevelForecast.of(
            (self.processed(i, parameters)[1] for i in range(self._count)), start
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

    def pressure(self, option: Option, fit: Fit, excerpt: int, lowered_db: float = 0) -> Samples:
        render = _remembered if self._is_measured else AidStimuli.rendered
        heard = render(self, self._parameters(option, fit), fit.model_dump_json(), excerpt)
        return heard * np.float32(amplitude(-lowered_db))

    @one_blas_thread()
    def rendered(self, parameters: _Parameters, fit_json: str, excerpt: int) -> Samples:
        fit = Fit.model_validate_json(fit_json)
        with _lock(self, excerpt, parameters):
            direct, sound, analysed = _analysed(self, excerpt, parameters, fit.features.speed)
        return aid.process(sound, fit, analysed, direct)

    def processed(self, excerpt: int, parameters: _Parameters) -> tuple[Samples, Samples]:
        """Give an excerpt as it reaches the aid, and as it leaves the processor."""
        scene = self._excerpts.scene(excerpt)
        return scene.mixture, self._processor(scene, dict(parameters))

    def untuned(self, lowered_db: float, matched: bool) -> dict[str, Untuned]:
        device, untuned = self._compared.device, {}
        one_aid = len(self._compared.start.tables) < len(Ear)
        coupled = Delivery(device, self._compared.start, self._material.row_shares)
        for control in device.controls:
            if control.sets_volume and matched:
                untuned[control.name] = Untuned.TONE_ALONE
            elif control.sets_balance and one_aid:
                untuned[control.name] = Untuned.ONE_AID
            elif coupled.hides(control.name):
                untuned[control.name] = Untuned.COUPLING
            elif not control.shape and self._does_nothing(control, coupled):
                untuned[control.name] = Untuned.NO_EFFECT
            elif control.shape and not self._can_be_heard(control, lowered_db):
                only_lowered = self._can_be_heard(control, 0)
                untuned[control.name] = Untuned.LOWERED if only_lowered else Untuned.INAUDIBLE
        if list(untuned.values()) == [Untuned.ONE_AID] * len(device.controls):
            raise InputError("Balance needs an aid in each ear: check the starting fit")
        if list(untuned.values()) == [Untuned.NO_EFFECT] * len(device.controls):
            raise InputError("Every setting of this device sounds alike on this sound")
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
            frozenset({"dome"}).intersection(device.features),
            partial(self._offers, delivery, lowered_db),
        )
        tuned = device.with_fixed_controls(conditions.untuned)
        return SettingsSearch(tuned, model, setup.criterion, setup.seed, acoustics)

    @property
    def _is_measured(self) -> bool:
        """Say whether a processor is at work, whose levels cannot be forecast."""
        device, features = self._compared.device, self._compared.start.features
        return bool(device.parameters or device.processor or features != Features())

    def _parameters(self, option: Option, fit: Fit) -> _Parameters:
        if self._is_aids_own:
            return tuple(fit.features.by_control.items())
        return tuple((name, option[name]) for name in self._compared.device.parameters)

    def _both(self, pair: Sequence[Option], delivery: Delivery, excerpt: int) -> list[Samples]:
        with ThreadPoolExecutor() as threads:
            return list(threads.map(lambda o: self.pressure(o, delivery.fit(o), excerpt), pair))

    def _offers(
        self, delivery: Delivery, lowered_db: float, pair: Pair, excerpt: int, limits: Limits
    ) -> bool:
        """Judge a pair by its sound. Its peaks may meet the limiter as far as the start's do."""
        if not self._is_measured:
            return True
        sounds = self._both(pair, delivery, excerpt)
        loudest_db_spl = [limits[ear].loudest_db_spl + lowered_db for ear in CHANNELS]
        peak_db_spl = [
            max(limits[ear].peak_db_spl + lowered_db, self.forecast.peak_db_spl[ear])
            for ear in CHANNELS
        ]
        over_db = [[loudest_db(e) - loudest_db_spl, peak_db(e) - peak_db_spl] for e in sounds]
        return bool(np.max(over_db) <= _LEANING_DB) and not sound_alike(*sounds)

    def _does_nothing(self, control: Control, delivery: Delivery) -> bool:
        """Try its ends at the start, and where the other controls may have switched it on."""
        if control.name not in self._effects:
            device, values = delivery.device, control.values
            others = values[1:] if control.choices else values[-1:]
            self._effects[control.name] = any(
                not sound_alike(
                    *self._both([at | {control.name: v} for v in ends], delivery, SAMPLE)
                )
                for at in (
                    device.setting(device.ideal_means),
                    device.start,
                    device.setting(device.maximum),
                )
                for ends in ((values[0], other) for other in others)
            )
        return not self._effects[control.name]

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
        shapes_db = {ear: control.unit_db(ear) for ear in start.tables}
        return any(
            self._speech.hears(ear, start.delivered_db(ear, end * shape_db) - lowered_db, shape_db)
            for ear, shape_db in shapes_db.items()
            if shape_db.any()
            for end in (control.minimum, control.maximum)
        )


_remembered = lru_cache(maxsize=12)(AidStimuli.rendered)
"""What is measured is soon played, and the first pairs of a blind check are measured together."""


@lru_cache(maxsize=8)
def _lock(*_analysis: object) -> Lock:
    """A trial's options are rendered on threads of their own, and may share one analysis."""
    return Lock()


@lru_cache(maxsize=2)
def _analysed(
    stimuli: AidStimuli, excerpt: int, parameters: _Parameters, speed: str
) -> tuple[Samples, Samples, tuple[Bands, Bands]]:
    """Only a pair's are kept, whichever goal they are of, since each takes tens of megabytes."""
    direct, sound = stimuli.processed(excerpt, parameters)
    return direct, sound, aid.analyse(sound, speed)
