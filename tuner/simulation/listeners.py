"""Simulated listeners, for the demo, the tests and the benchmarks.

They share no code with the learner's model, and behave in ways that it does not assume.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self

import numpy as np

from tuner.arrays import Floats
from tuner.devices.device import Device, Setting
from tuner.learning.answers import Answer, Strength

_ANSWERS_TO_TIRE = 30
"""After this many answers, a listener who tires is twice as noisy."""


class Listener(Protocol):
    def choose(self, options: tuple[Setting, ...]) -> Answer: ...

    def change_scene(self, ideal_sd: float, rng: np.random.Generator) -> None:
        """Move the ideal by this much on each control, and take later chances from ``rng``."""


@dataclass(frozen=True)
class Cohort:
    """A kind of simulated listener."""

    centres: tuple[Setting, ...]
    """These are the ideals of equally likely types. A control not named follows the device file."""
    ideal_sd: float = 3.0
    jnd_factor: float = 1.2
    """A typical listener's JNDs are this many times the device's."""
    own_axes: bool = False
    """If this is set, each listener hears along random axes instead of the device's percepts."""
    wavers: bool = False
    """This says whether each listener's ideal shifts from pair to pair, and bad pairs blur."""
    much_above: tuple[float, float] | None = (1.5, 3.5)
    """A listener says "much" past a felt gap from this range. With ``None`` answers are plain."""
    tires: bool = False
    """Such a listener grows noisier, and says "much" whenever two sounds are very different."""
    idle: str | None = None
    """This control does nothing that a listener can hear."""


BENCHMARK_COHORT = Cohort(
    centres=(
        {"volume": -1, "bass": 5, "treble": -4},
        {"volume": -5, "bass": -1, "treble": 0},
        {"volume": 2, "bass": 0, "treble": 2},
    )
)


WAVERING_COHORT = replace(BENCHMARK_COHORT, wavers=True)
TWO_TYPE_CLINIC = Cohort(
    centres=({"volume": -4, "bass": 5, "treble": -6}, {"volume": 5, "bass": -4, "treble": 4}),
    ideal_sd=1.8,
)


COHORTS = {
    "steady": BENCHMARK_COHORT,
    "wavering": WAVERING_COHORT,
    "own-axes": replace(BENCHMARK_COHORT, own_axes=True),
    "less-acute": replace(BENCHMARK_COHORT, jnd_factor=2),
    "scattered": Cohort(centres=({"volume": 0, "bass": 0, "treble": 0},), ideal_sd=7),
    "never-much": replace(BENCHMARK_COHORT, much_above=(100, 100)),
    "tiring": replace(BENCHMARK_COHORT, tires=True),
    "always-much": replace(BENCHMARK_COHORT, much_above=(0.001, 0.001)),
}
"""The benchmarks run these cohorts."""


class Habits(NamedTuple):
    """These are drawn once for a listener. A leading axis, if any, runs over listeners."""

    ideal: Floats
    jnds_per_unit: Floats
    excess_weight: Floats
    saturates: Floats
    second_bias: Floats
    tie_threshold: Floats
    lapse_rate: Floats

    @classmethod
    def draw(cls, device: Device, cohort: Cohort, rng: np.random.Generator) -> Self:
        ideal, hearing = _draw_ideal(device, cohort, rng), _draw_hearing(device, cohort, rng)
        excess, saturates = rng.uniform(1, 1.3), rng.random() < 0.5
        habits = rng.normal(0.2, 0.2), rng.uniform(0, 0.8), rng.uniform(0.01, 0.08)
        return cls(ideal, hearing, *np.array([excess, saturates, *habits]))

    def gap(self, first: Floats, second: Floats, shift_jnd: Floats | float = 0) -> Floats:
        """Return how much better the first vector seems than the second, before noise."""
        return np.asarray(self._utility(first, shift_jnd) - self._utility(second, shift_jnd))

    def heard_jnd(self, vector: Floats) -> Floats:
        """Say how far a vector lies from the ideal along each percept."""
        return np.asarray(np.einsum("...pc,...c->...p", self.jnds_per_unit, vector - self.ideal))

    def _utility(self, vector: Floats, shift_jnd: Floats | float) -> Floats:
        heard_jnd = self.heard_jnd(vector) - shift_jnd
        heard_jnd = np.where(heard_jnd > 0, self.excess_weight[..., None] * heard_jnd, heard_jnd)
        utility = -2.66 * (np.sqrt(1 + (heard_jnd**2).sum(axis=-1)) - 1)
        return np.asarray(np.where(self.saturates, 9 * np.expm1(utility / 8), utility))


class CohortListener:
    """Prefers settings near an ideal, with noise, ties, lapses and a bias to the second option."""

    def __init__(self, device: Device, cohort: Cohort, rng: np.random.Generator) -> None:
        self._device = device
        self._rng = rng
        self._habits = Habits.draw(device, cohort, rng)
        self._wavering_jnd, self._blur = rng.uniform(0, (0.7, 0.5)) * cohort.wavers
        self._much_above = cohort.much_above and rng.uniform(*cohort.much_above)
        self._tires, self._answered = cohort.tires, 0

    @property
    def ideal(self) -> Setting:
        """Return the setting that this listener likes most. It need not lie on the step grid."""
        return self._device.named(self._habits.ideal)

    def want(self, ideal: Setting) -> None:
        """Take this ideal, which may lie out of range. Any other control is best at its start."""
        start = self._device.start
        wanted = self._device.vector({name: ideal.get(name, start[name]) for name in start})
        self._habits = self._habits._replace(ideal=wanted)

    def change_scene(self, ideal_sd: float, rng: np.random.Generator) -> None:
        shaped = np.array(
            [axis.control not in self._device.parameters for axis in self._device.axes]
        )
        ideal = _within_range(self._device, rng.normal(self._habits.ideal, ideal_sd * shaped))
        self._habits, self._rng = self._habits._replace(ideal=ideal), rng

    def choose(self, options: tuple[Setting, ...]) -> Answer:
        habits, rng, vectors = self._habits, self._rng, list(map(self._device.vector, options))
        shift_jnd = rng.normal(0, self._wavering_jnd, len(habits.jnds_per_unit))
        nearer_jnd = min(np.linalg.norm(habits.heard_jnd(each)) for each in vectors)
        gap = habits.gap(vectors[0], vectors[1], shift_jnd) / (1 + self._blur * nearer_jnd)
        self._answered += 1
        noise = rng.logistic() * (1 + self._tires * self._answered / _ANSWERS_TO_TIRE)
        felt_gap = gap - habits.second_bias + noise
        apart_jnd = np.linalg.norm(habits.jnds_per_unit @ (vectors[0] - vectors[1]))
        strength = None
        if self._much_above is not None:
            much = (apart_jnd if self._tires else abs(felt_gap)) > self._much_above
            strength = Strength.STRONG if much else Strength.SLIGHT
        if rng.random() < habits.lapse_rate:
            return Answer(preferred=int(rng.integers(len(options))), strength=strength)
        if abs(felt_gap) < habits.tie_threshold:
            return Answer(preferred=None)
        return Answer(preferred=0 if felt_gap > 0 else 1, strength=strength)


@dataclass
class _Guesser:
    rng: np.random.Generator

    def change_scene(self, ideal_sd: float, rng: np.random.Generator) -> None:
        self.rng = rng

    def choose(self, options: tuple[Setting, ...]) -> Answer:
        side, strength = self.rng.integers(2, size=2).tolist()
        return Answer(preferred=side, strength=list(Strength)[strength])


def cohort_listener(device: Device, seed: int, cohort: Cohort = BENCHMARK_COHORT) -> CohortListener:
    """Make one simulated listener of a cohort. The seed fixes who they are and how they answer."""
    return CohortListener(device, cohort, np.random.default_rng(seed))


def guessing_listener(seed: int) -> Listener:
    """Make a simulated listener who answers by tossing a coin."""
    return _Guesser(np.random.default_rng(seed))


def _draw_ideal(device: Device, cohort: Cohort, rng: np.random.Generator) -> Floats:
    centre = cohort.centres[rng.integers(len(cohort.centres))]
    ideal = [
        rng.normal(float(centre[axis.control]), cohort.ideal_sd)
        if axis.control in centre
        else rng.normal(axis.ideal_mean, axis.ideal_sd)
        for axis in device.axes
    ]
    return _within_range(device, np.array(ideal))


def _within_range(device: Device, ideal: Floats) -> Floats:
    margins = device.steps * (device.maximum - device.minimum > 2 * device.steps)
    lowest, highest = (
        np.minimum(device.minimum + margins, 0),
        np.maximum(device.maximum - margins, 0),
    )
    return np.asarray(np.clip(ideal, lowest, highest))


def _draw_hearing(device: Device, cohort: Cohort, rng: np.random.Generator) -> Floats:
    """Draw how far a unit of each control moves each of the listener's percepts, in their JNDs."""
    percepts, controls = device.jnds_per_unit.shape
    scatter = np.exp(rng.normal(0, 0.25) + rng.normal(0, 0.15, (percepts, 1)))
    hearing = device.jnds_per_unit / (cohort.jnd_factor * scatter)
    if cohort.own_axes:
        hearing = hearing @ np.linalg.qr(rng.standard_normal((controls, controls))).Q
    return np.asarray(hearing * [axis.control != cohort.idle for axis in device.axes])
