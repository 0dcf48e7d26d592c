"""A session needs these things to turn its options into sound, whatever kind it compares."""

from typing import Protocol

from tuner.devices.options import Option
from tuner.hearing.audiology.audibility import SceneSpectra
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.fit import Fit
from tuner.hearing.audiology.gain_table import GainTable
from tuner.hearing.dsp.level_forecast import LevelForecast
from tuner.hearing.levels import Samples
from tuner.learning.model import Model
from tuner.learning.search import Search
from tuner.session.setup import Conditions, Setup, Untuned


class Stimuli(Protocol):
    @property
    def start(self) -> Option: ...

    @property
    def forecast(self) -> LevelForecast:
        """Give the levels that the start reaches, over every excerpt."""

    @property
    def loudness(self) -> dict[Ear, GainTable] | None:
        """Give what it takes to make an option as loud as the start, if that can be done."""

    @property
    def spectra(self) -> SceneSpectra | None:
        """Give the spectra of the talker and the noise, if the sound has both."""

    def pressure(self, option: Option, fit: Fit, excerpt: int, lowered_db: float = 0) -> Samples:
        """Give the sound pressure of an option and its fit, before the output stage."""

    def untuned(self, lowered_db: float, matched: bool) -> dict[str, Untuned]:
        """Say which controls cannot be tuned at this level. Raise ``InputError`` if none can be."""

    def search(self, setup: Setup, conditions: Conditions, model: Model) -> Search: ...
