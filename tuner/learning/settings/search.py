"""This module searches for one patient's best setting of a device, under their limit."""

from collections.abc import Sequence

import numpy as np

from tuner.arrays import Floats
from tuner.blas import one_blas_thread
from tuner.devices.device import Device
from tuner.devices.options import Option
from tuner.devices.space import Playable, Space, landmarks
from tuner.errors import InputError
from tuner.hearing.dsp.output_stage import ROUNDING_DB, Limits
from tuner.learning.answers import AnsweredPair
from tuner.learning.model import Model
from tuner.learning.population.starter import starter_population
from tuner.learning.settings.state import Acoustics, SettingsState
from tuner.learning.strategy import Strategy

_RULED_OUT_DB = 1000


class SettingsSearch:
    """This ``Search`` remembers its last state, which a session asks for several times.

    Without a model it uses the usual one, on the starter. Without acoustics, no limit applies.
    """

    def __init__(
        self,
        device: Device,
        model: Model | None,
        strategy: Strategy | str,
        seed: int,
        acoustics: Acoustics | None = None,
    ) -> None:
        with one_blas_thread():
            self._model = model or Model(starter_population(device))
        if (population := self._model.population).controls != device.names:
            raise InputError(
                f"the population is for the controls {', '.join(population.controls)}, "
                f"but {device.name} has {', '.join(device.names)}"
            )
        self.device = device
        self._strategy = strategy if isinstance(strategy, Strategy) else Strategy.named(strategy)
        self._seed = seed
        self._acoustics = acoustics or Acoustics()
        self._space: tuple[Limits | None, Space] | None = None
        self._latest: tuple[list[AnsweredPair], SettingsState] | None = None

    @one_blas_thread()
    def after(self, answers: Sequence[AnsweredPair], limits: Limits | None = None) -> SettingsState:
        if self._space is None or self._space[0] != limits:
            playable = self._playable(limits) if limits else None
            space = Space(
                self.device,
                self._model.population.unordered_features,
                playable,
                self._acoustics.heard,
            )
            self._space, self._latest = (limits, space), None
        if self._latest is None or self._latest[0] != list(answers):
            fixed = (self._model, self._strategy, self._acoustics, self._seed)
            self._latest = (list(answers), SettingsState(self._space[1], *fixed, answers))
        return self._latest[1]

    def allows(self, option: Option, limits: Limits) -> bool:
        return bool(self._excess_db(self.device.vector(option)[None], limits) <= 0)

    def _playable(self, limits: Limits) -> Playable:
        """Build the test of which settings may be played under these limits.

        Settings that lean on the limiter all sound alike, so they are never offered. Their peaks
        may meet it only as far as the start's do.
        """
        start_db_spl = self._acoustics.loudest_db_spl(np.zeros((1, len(self.device.controls))))
        limits = dict(limits)
        for ear, (level_db_spl,) in start_db_spl.items():
            unlimited_db_spl = limits[ear].peak_db_spl - self._acoustics.crest_db
            if level_db_spl <= limits[ear].loudest_db_spl + ROUNDING_DB:
                unlimited_db_spl = max(unlimited_db_spl, level_db_spl)
            limits[ear] = limits[ear].at_most(unlimited_db_spl)
        # If even the softest setting is too loud it remains as the estimate, and is never played.
        everywhere = landmarks(self.device).astype(float)
        allowed_db = max(self._excess_db(everywhere, limits).min() + 1e-6, 0)
        return lambda vectors: self._excess_db(vectors, limits) <= allowed_db

    def _excess_db(self, vectors: Floats, limits: Limits) -> Floats:
        levels = self._acoustics.loudest_db_spl(vectors)
        excess_db = np.max([levels[e] - limits[e].loudest_db_spl for e in levels], axis=0)
        return np.where(self._acoustics.ruled_out(vectors), _RULED_OUT_DB, excess_db - ROUNDING_DB)
