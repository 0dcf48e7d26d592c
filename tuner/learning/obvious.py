"""This module weighs answers against guessing, and finds the pairs that tell the two apart.

It follows a panel of simulated listeners of every taste, and not the learner's population. So an
answer counts against a patient when it contradicts their other answers, and hardly for being rare.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tuner.arrays import Floats, Integers
from tuner.blas import one_blas_thread
from tuner.devices.options import Pair
from tuner.devices.recording_set import index_of, option_of
from tuner.devices.space import Space
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import ROUNDING_DB
from tuner.inference.likelihoods import Outcome
from tuner.learning.answers import AnsweredPair
from tuner.learning.features import UtilitySurfaces
from tuner.learning.model import USUAL_LIKELIHOOD, outcomes, tells_strength
from tuner.learning.population import prior_listeners

_PANEL = 2048
_TASTE_SPREAD = 1.3
"""The panel's ideals are scattered this many times as widely as the device's file expects."""
_MOST_AXIS_SD = 0.4
_MOST_BLUR = 0.4
"""A panellist's noise grows by up to this share for each JND between the pair and their ideal."""
_RECORDINGS_SD = 2.5
_SLIPS = 0.02
"""This share of answers is taken to go to the wrong side, so that no one answer condemns."""
_MOST_EVIDENCE = 6
"""Evidence is held within this bound, so that a patient who tires or catches on is followed."""
_VOTERS, _BETTER_OPTIONS, _WORSE_OPTIONS = 96, 24, 128
_NEARLY_AS_SURE = 0.01
_APART_JND = 1.5
_ALIKE_DB = 1
"""A recording that is louder by no more than this is not heard as the louder."""


class ObviousPairs(Protocol):
    """The answers that these methods take are of every trial, with the options as heard."""

    def evidence(self, answers: Sequence[AnsweredPair]) -> float:
        """Give the log of how much likelier these answers are from listening than from guessing."""

    def pair(
        self, answers: Sequence[AnsweredPair], certainty: float, rng: np.random.Generator
    ) -> Pair | None:
        """Find a pair whose first option is this likely to be preferred, and is not the softer."""


@dataclass(frozen=True, eq=False)
class AmongSettings:
    space: Space
    loudest_db_spl: Callable[[Floats], dict[Ear, Floats]]
    audible: Callable[[Floats], NDArray[np.bool_]]
    start: Floats
    best: Floats
    weights: Floats
    """These are draws (draws, features) from the learner's posterior."""

    def evidence(self, answers: Sequence[AnsweredPair]) -> float:
        return self._weighed(answers)[0]

    @one_blas_thread()
    def pair(
        self, answers: Sequence[AnsweredPair], certainty: float, rng: np.random.Generator
    ) -> Pair | None:
        """The better option is one that the learner expects to please, and the worse may be any."""
        space, (panel, blur) = self.space, self._panel
        some = rng.permutation(space.landmarks)[:_WORSE_OPTIONS]
        vectors = np.vstack([self.best, self.start, space.plainest(some)]).astype(float)
        vectors = vectors[space.allows(vectors) & self.audible(vectors)]
        if not len(vectors):
            return None
        liking = space.features(vectors) @ self.weights.mean(axis=0)
        better = np.argsort(-liking)[:_BETTER_OPTIONS]
        heard, levels = space.heard(vectors), self._levels_db_spl(vectors)
        voters = rng.choice(_PANEL, _VOTERS, p=self._weighed(answers)[1])
        utilities = panel.utilities(heard)[:, voters]
        chances = _preferred(_gaps(utilities[better, None], utilities, blur[voters]))
        usable = (levels[:, None] <= levels[:, better, None] + ROUNDING_DB).all(axis=0) & (
            space.device.distance_jnd(heard[better, None], heard) >= _APART_JND
        )
        if (found := _surest(chances * usable, certainty, rng)) is None:
            return None
        first, second = vectors[[better[found[0]], found[1]]]
        return space.device.setting(first), space.device.setting(second)

    def _levels_db_spl(self, vectors: Floats) -> Floats:
        """Give the levels (ears, n) in which the worse option must not be the higher.

        A change of balance raises one ear as it lowers the other, so there their mean counts.
        """
        by_ear = np.reshape([*self.loudest_db_spl(vectors).values()], (-1, len(vectors)))
        controls = self.space.device.controls
        shifts = any(each.sets_balance and each.minimum < each.maximum for each in controls)
        return by_ear.mean(axis=0, keepdims=True) if shifts else by_ear

    @cached_property
    def _panel(self) -> tuple[UtilitySurfaces, Floats]:
        device, rng = self.space.device, np.random.default_rng(0)
        means = device.ideal_means
        ideals = rng.normal(means, _TASTE_SPREAD * device.ideal_sds, (_PANEL, len(means)))
        axis_sds = _MOST_AXIS_SD * rng.random(_PANEL) ** 2
        blur = (_MOST_BLUR * rng.random(_PANEL) ** 2).astype(np.float32)
        panel = prior_listeners.surfaces(device, ideals, axis_sds, rng)
        # A control that is not searched may still vary as it is heard, so tastes differ on it too.
        searched = device.minimum < device.maximum
        return replace(panel, ideals=np.where(searched, panel.ideals, ideals)), blur

    @one_blas_thread()
    def _weighed(self, answers: Sequence[AnsweredPair]) -> tuple[float, Floats]:
        """Give the evidence, and the chance that the patient is like each panellist."""
        (panel, blur), device = self._panel, self.space.device
        vectors = [device.vector(option) for each in answers for option in each.options]
        utilities = panel.utilities(np.reshape(vectors, (-1, device.size)))
        gaps = _gaps(utilities[::2], utilities[1::2], blur)
        evidence, shares = 0.0, np.full(_PANEL, 1 / _PANEL)
        for chances in USUAL_LIKELIHOOD.likelihood(
            gaps[:, None], outcomes(answers, tells_strength(answers))[..., None]
        ):
            evidence, shares = _after(chances, evidence, shares)
        return evidence, shares


@dataclass(frozen=True, eq=False)
class AmongRecordings:
    playable: Integers
    loudest_db_spl: Floats
    """This is (ears, candidates)."""
    best: int
    utilities: Floats
    """These are draws (draws, candidates) from the learner's posterior."""

    def evidence(self, answers: Sequence[AnsweredPair]) -> float:
        return self._weighed(answers)[0]

    def pair(
        self, answers: Sequence[AnsweredPair], certainty: float, rng: np.random.Generator
    ) -> Pair | None:
        """Before any answer the panel has no favourite, so the first pair is the learner's."""
        playable, levels = self.playable, self.loudest_db_spl[:, self.playable]
        draws = self._weighed(answers)[1] if answers else self.utilities
        utilities = draws[: _PANEL // 4, playable].T
        chances = _preferred(utilities[:, None] - utilities)
        usable = (levels[:, None] <= levels[:, :, None] + _ALIKE_DB).all(axis=0)
        if (found := _surest(chances * usable * (playable != self.best), certainty, rng)) is None:
            return None
        return option_of(playable[found[0]]), option_of(playable[found[1]])

    @one_blas_thread()
    def _weighed(self, answers: Sequence[AnsweredPair]) -> tuple[float, Floats]:
        """Give the evidence, and the panel's utilities (panellists, candidates) after the answers.

        With many candidates no panellist would match the patient. So each answer moves the whole
        panel, until the pair's gap has the mean and the spread that the answer implies.
        """
        shape = (_PANEL, self.utilities.shape[1])
        utilities = np.random.default_rng(0).normal(0, _RECORDINGS_SD, shape)
        evidence, evenly = 0.0, np.full(_PANEL, 1 / _PANEL)
        for each, sides in zip(answers, outcomes(answers, tells_strength(answers)), strict=True):
            first, second = map(index_of, each.options)
            gaps = utilities[:, first] - utilities[:, second]
            chances = USUAL_LIKELIHOOD.likelihood(gaps, sides[:, None])
            evidence, shares = _after(chances, evidence, evenly)
            mean, centred = shares @ gaps, gaps - gaps.mean()
            moved = mean + centred * np.sqrt(shares @ (gaps - mean) ** 2) / centred.std()
            utilities += np.outer(moved - gaps, centred @ utilities / (centred @ centred))
        return evidence, utilities


def _after(chances: Floats, evidence: float, shares: Floats) -> tuple[float, Floats]:
    """Update the evidence and the shares by the chances (2, panellists) of an answer's outcomes.

    A guess falls on either side alike, whatever its strength. So only the side is evidence, by the
    chance that the panel gave it beforehand, and a tie is none.
    """
    chances = chances + _SLIPS * (chances[::-1] - chances)
    given, opposite = chances @ shares
    evidence += log(2 * given / (given + opposite))
    return min(max(evidence, -_MOST_EVIDENCE), _MOST_EVIDENCE), chances[0] * shares / given


def _gaps(first: Floats, second: Floats, blur: Floats) -> Floats:
    """Give the gaps between panellists' utilities. Two bad sounds are the harder to rank."""
    gaps = prior_listeners.UTILITY_PER_JND * (first - second)
    return np.asarray(gaps / (1 - blur * np.maximum(first, second)))


def _preferred(gaps: Floats) -> Floats:
    """Give the chance that a choice falls on the first option, from gaps (..., draws)."""
    first, second = (
        USUAL_LIKELIHOOD.likelihood(gaps, side).sum(axis=-1)
        for side in (Outcome.FIRST, Outcome.SECOND)
    )
    return np.asarray(first / (first + second))


def _surest(chances: Floats, certainty: float, rng: np.random.Generator) -> Integers | None:
    """Pick the row and column of one of the highest chances, if any reaches this certainty."""
    places = np.argwhere(chances >= max(certainty, chances.max() - _NEARLY_AS_SURE))
    return rng.choice(places) if len(places) else None
