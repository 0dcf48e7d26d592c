"""This module searches for one patient's best setting of a device, under their limit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuner.arrays import Floats
from tuner.blas import one_blas_thread
from tuner.devices.device import Device
from tuner.devices.memo import Memo
from tuner.devices.options import Option, Pair
from tuner.devices.space import ListedSpace, Playable, Space, landmarks
from tuner.errors import InputError
from tuner.hearing.dsp.output_stage import ROUNDING_DB, Limits
from tuner.learning.answers import AnsweredPair
from tuner.learning.model import Model
from tuner.learning.population.starter import starter_population
from tuner.learning.settings.state import Acoustics, SettingsState
from tuner.learning.strategy import Strategy

_RULED_OUT_DB = 1000
_CREST_DOUBT, _MOST_CREST_DOUBT_DB = 0.15, 1.5
"""Each decibel by which a change lifts some bands above others may put peaks this far higher."""


class SettingsSearch:
    """This ``Search`` remembers its last state, which a session asks for several times.

    Without a model it uses the usual one, on the starter. Without acoustics, no limit applies.
    With ``listed`` vectors, the pairs and the estimate come from those alone.
    """

    def __init__(
        self,
        device: Device,
        model: Model | None,
        strategy: Strategy | str,
        seed: int,
        acoustics: Acoustics | None = None,
        listed: Floats | None = None,
    ) -> None:
        with one_blas_thread():
            self._model = model or Model(starter_population(device))
        population = self._model.population
        known = population.subject
        assert isinstance(known, Device)
        if known.names != device.names:
            raise InputError(
                f"the population is for the controls {', '.join(known.names)}, "
                f"but {device.name} has {', '.join(device.names)}"
            )
        if _origins(known) != _origins(device):
            raise InputError("the population is for controls with other starts, scales or choices")
        self.device = device
        self._strategy = strategy if isinstance(strategy, Strategy) else Strategy.named(strategy)
        self._seed, self._listed = seed, listed
        if listed is not None:
            self._model = replace(self._model, population=population.among(listed))
        self._acoustics = acoustics or Acoustics()
        self._space: tuple[Limits | None, Space] | None = None
        self._latest: tuple[list[AnsweredPair], SettingsState] | None = None

    @one_blas_thread()
    def after(self, answers: Sequence[AnsweredPair], limits: Limits | None = None) -> SettingsState:
        if self._space is None or self._space[0] != limits:
            self._space, self._latest = (limits, self._space_under(limits)), None
        if self._latest is None or self._latest[0] != list(answers):
            fixed = (self._model, self._strategy, self._acoustics, self._seed)
            self._latest = (list(answers), SettingsState(self._space[1], *fixed, answers))
        return self._latest[1]

    def allows(self, option: Option, limits: Limits) -> bool:
        return bool(self._excess_db(self.device.vector(option)[None], limits) <= 0)

    def offers(self, pair: Pair, excerpt: int, limits: Limits) -> bool:
        return self._acoustics.offers(pair, excerpt, limits)

    def _space_under(self, limits: Limits | None) -> Space:
        features = self._model.population.unordered_features
        if self._listed is not None:
            return ListedSpace(self.device, features, self._listed)
        playable = self._playable(limits) if limits else None
        return Space(self.device, features, playable, self._acoustics.heard)

    def _playable(self, limits: Limits) -> Playable:
        """Build the test of which settings may be played under these limits.

        Settings that lean on the limiter all sound alike, so they are never offered. Their peaks
        may meet it only as far as the start's do.
        """
        start_db_spl = self._acoustics.loudest_db_spl(np.zeros((1, self.device.size)))
        crest_db = self._acoustics.crest_db
        borne_db_spl = {
            ear: level if level <= limits[ear].loudest_db_spl + ROUNDING_DB else -np.inf
            for ear, (level,) in start_db_spl.items()
        }

        def excess_db(vectors: Floats) -> Floats:
            over_db = []
            for ear, level_db_spl in self._acoustics.loudest_db_spl(vectors).items():
                rise_db = self.device.change_db(vectors, ear).clip(min=0)
                tilt_db = np.ptp(rise_db, axis=-1).max(axis=-1)
                doubt_db = np.minimum(_CREST_DOUBT * tilt_db, _MOST_CREST_DOUBT_DB)
                unlimited_db_spl = (
                    max(limits[ear].peak_db_spl - crest_db, borne_db_spl[ear]) - doubt_db
                )
                over_db += [level_db_spl - np.minimum(limits[ear].loudest_db_spl, unlimited_db_spl)]
            return self._unless_ruled_out(vectors, np.max(over_db, axis=0))

        # If even the softest setting is too loud it remains as the estimate, and is never played.
        known = Memo()
        allowed_db = max(known.of(landmarks(self.device), excess_db).min() + 1e-6, 0)
        return lambda vectors: known.of(vectors, excess_db) <= allowed_db

    def _excess_db(self, vectors: Floats, limits: Limits) -> Floats:
        levels = self._acoustics.loudest_db_spl(vectors)
        excess_db = np.max([levels[e] - limits[e].loudest_db_spl for e in levels], axis=0)
        return self._unless_ruled_out(vectors, excess_db)

    def _unless_ruled_out(self, vectors: Floats, excess_db: Floats) -> Floats:
        return np.where(self._acoustics.ruled_out(vectors), _RULED_OUT_DB, excess_db - ROUNDING_DB)


def _origins(device: Device) -> list[object]:
    return [(each.start, each.scale, each.choices) for each in device.controls]
