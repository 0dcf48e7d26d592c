"""Runs a search on a cohort of simulated listeners, and measures how well it does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Protocol

import numpy as np

from tuner.arrays import Floats
from tuner.devices.device import Device, Setting
from tuner.learning.answers import AnsweredPair
from tuner.learning.estimate import Estimate
from tuner.learning.settings.search import SettingsSearch
from tuner.learning.strategy import DEFAULT_CRITERION, Strategy
from tuner.simulation.listeners import BENCHMARK_COHORT, Cohort, cohort_listener
from tuner.simulation.parallel import in_parallel


class Suggestion(Protocol):
    @property
    def estimate(self) -> Estimate: ...

    @property
    def settled(self) -> bool: ...

    @property
    def next_options(self) -> tuple[Setting, Setting]: ...


class Searcher(Protocol):
    """Tuner's search, or a rival. It is shown one more answer at each call."""

    def after(self, answers: Sequence[AnsweredPair]) -> Suggestion: ...


Method = Callable[[Device, int], Searcher]
"""A method begins one listener's search from a seed."""


def tuner_method(strategy: Strategy | str = DEFAULT_CRITERION) -> Method:
    """Return Tuner's own search, which begins from the starter and has no limit on level."""
    return lambda device, seed: SettingsSearch(device, None, strategy, seed)


@dataclass(frozen=True, eq=False)
class LearningCurves:
    """Measures of simulated sessions.

    Each array has a row for each listener, and a column for each number of answers from 0 up.
    """

    error: Floats
    """The error is the RMS over the controls of the estimate minus the ideal, in their units."""
    coverage: Floats
    """The coverage is the share of controls whose interval holds the ideal."""
    wait_ms: Floats
    """The wait is the time from the answer until the estimate and the next pair are ready."""
    settled: Floats
    """This is 1 where the stopping rule holds, and 0 elsewhere."""

    @property
    def median_answers_until_settled(self) -> float:
        """Return the median, which is infinite unless most listeners settled."""
        first = np.where(self.settled.any(axis=1), self.settled.argmax(axis=1), np.inf)
        return float(np.median(first))


@dataclass(frozen=True)
class CohortRun:
    """Runs every method on the same simulated listeners, so that differences are paired."""

    device: Device
    seeds: Sequence[int]
    answers: int
    """Each listener gives this many answers, whether or not the search settles."""
    cohort: Cohort = BENCHMARK_COHORT

    def run(self, method: Method, description: str) -> LearningCurves:
        sessions = in_parallel(partial(self._session, method), self.seeds, description)
        return LearningCurves(*np.moveaxis(np.array(sessions), -1, 0))

    def _session(self, method: Method, seed: int) -> Floats:
        """Return one listener's learning curves, as an array (answers + 1, measures)."""
        device, searcher = self.device, method(self.device, seed)
        listener = cohort_listener(device, seed, self.cohort)
        ideal = device.vector(listener.ideal)
        answers: list[AnsweredPair] = []
        measures = []
        for _ in range(self.answers + 1):
            began_s = perf_counter()
            advice = searcher.after(answers)
            estimate, options = advice.estimate, advice.next_options
            wait_ms = 1000 * (perf_counter() - began_s)
            error = rms_error(device.vector(estimate.setting), ideal)
            low, high = np.array([estimate.interval[name] for name in device.names]).T
            coverage = np.mean((low <= ideal) & (ideal <= high))
            measures.append([error, coverage, wait_ms, advice.settled])
            answers.append(AnsweredPair(options, listener.choose(options)))
        return np.array(measures)


def rms_error(estimate: Floats, ideal: Floats) -> float:
    return float(np.sqrt(np.mean((estimate - ideal) ** 2)))
