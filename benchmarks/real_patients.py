"""Replays real listeners with hearing loss, who compared 15 hearing-aid presets in a lab.

Run as ``uv run python -m benchmarks.real_patients FOLDER``. It prints a Markdown table. The data
are those of Vyas et al. (2022), Smart Health 23, which Tuner does not ship. The folder holds:

- ``iowa_pairs.csv``: ``listener``, ``first``, ``second``, and ``first_share`` of the answers;
- ``iowa_presets.csv``: ``preset``, and its real-ear ``response_250`` to ``response_8000``;
- ``iowa_listeners.csv``: ``listener``, with each ``threshold_`` and NAL-NL2 ``target_``.

A split turns each share into four answers. Two may be asked for, and two are held out. A method's
score is how often the preset that it ends on wins the held-out answers against the other presets.
"""

import argparse
import csv
import tomllib
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

import tuner
from tuner.devices.device import bundled_devices
from tuner.hearing.audiology.audibility import Speech
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Threshold
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL, MEDIUM_DB_SPL
from tuner.hearing.audiology.real_ear import unaided_speech_db_spl
from tuner.hearing.levels import on_log_frequency
from tuner.inference.hierarchy.choice_em import ChoiceEM
from tuner.inference.hierarchy.hyperpriors import PseudoPeople
from tuner.inference.likelihoods import PairModel
from tuner.inference.posteriors.approximations import PairwiseEP
from tuner.inference.trials import Trials
from tuner.research.studies.findings import mean_and_error
from tuner.simulation.parallel import in_parallel

HZ = (250, 500, 1000, 2000, 3000, 4000, 6000, 8000)
AFTER = (0, 5, 10, 14, 20)
LEAD_AFTER = (5, 10, 20)
WIDEST_DB = 20
SII_MARGINS = (0.05, 0.10, 0.15)


def widened_device():
    keys = tomllib.loads(bundled_devices()["hearing-aid"].read_text("utf-8"))
    for control in keys["controls"]:
        control.update(minimum=-WIDEST_DB, maximum=WIDEST_DB)
    return tuner.load_device(keys)


DEVICE = widened_device()


@dataclass(frozen=True)
class Listener:
    candidates: list[dict[str, float]]
    """Each preset less the listener's target, as volume, bass and treble."""
    traits: dict[str, float]
    nearest: int
    shares: np.ndarray
    sii_given_up: float
    """This is how far the SII of the preset that won most is under the target's."""


def sii(loss_db_hl, response_db_spl):
    points = [
        Threshold(ear=Ear.LEFT, frequency_hz=hz, level_db_hl=level)
        for hz, level in zip(HZ, loss_db_hl, strict=True)
    ]
    gain_db = response_db_spl - unaided_speech_db_spl(MEDIUM_DB_SPL, HZ)
    rows_db = np.tile(on_log_frequency(FREQUENCIES_HZ, HZ, gain_db), (len(INPUT_LEVELS_DB_SPL), 1))
    return Speech(Audiogram(thresholds=points), MEDIUM_DB_SPL).index(Ear.LEFT, rows_db)


def read(folder):
    def rows(name):
        with (folder / f"iowa_{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def curve(row, name):
        return np.array([float(row[f"{name}_{hz}"]) for hz in HZ])

    presets = {row["preset"]: curve(row, "response") for row in rows("presets")}
    places, pairs = {name: place for place, name in enumerate(presets)}, rows("pairs")
    shapes = [
        on_log_frequency(HZ, c.shape.frequencies_hz, c.shape.gain_db[0]) for c in DEVICE.controls
    ]
    for row in rows("listeners"):
        target = curve(row, "target")
        apart = np.array(list(presets.values())) - target
        vectors = np.clip(apart @ np.linalg.pinv(shapes), -WIDEST_DB, WIDEST_DB)
        shares = np.zeros((len(presets), len(presets)))
        for pair in (each for each in pairs if each["listener"] == row["listener"]):
            first, second = places[pair["first"]], places[pair["second"]]
            shares[first, second] = float(pair["first_share"])
            shares[second, first] = 1 - shares[first, second]
        traits = {
            "level": target.mean(),
            "slope": np.polyfit(np.log2(HZ), target, 1)[0],
            "loss": curve(row, "threshold")[1:6].mean(),
        }
        nearest = (apart**2).sum(axis=1).argmin()
        loss, favourite = curve(row, "threshold"), target + apart[shares.sum(axis=1).argmax()]
        given_up = sii(loss, target) - sii(loss, favourite)
        yield Listener([DEVICE.named(each) for each in vectors], traits, nearest, shares, given_up)


class Split:
    """One listener's answers, dealt into those that may be asked for and those held out."""

    def __init__(self, listener, seed):
        rng, self.size = np.random.default_rng(seed), len(listener.shares)
        self.listener, self.seed = listener, int(rng.integers(2**31))
        self._askable, held_out = {}, np.zeros_like(listener.shares)
        for pair in combinations(range(self.size), 2):
            wins = np.floor(4 * listener.shares[pair] + rng.uniform(0.001, 0.999))
            won = rng.permutation(np.arange(4) < wins)
            self._askable[pair] = won[:2]
            held_out[pair], held_out[pair[::-1]] = won[2:].mean(), 1 - won[2:].mean()
        self.scores = held_out.sum(axis=1) / (self.size - 1)

    def choice(self, first, second, asked):
        """Give the place of the preferred preset, and add the pair to those ``asked``."""
        pair = min(first, second), max(first, second)
        won = self._askable[pair][asked.count(pair) % 2]
        asked.append(pair)
        return int(won != (first < second))


def with_tuner(split, population=None):
    """Give the presets that Tuner would end on after each count of answers, and the answers."""
    candidates, traits = split.listener.candidates, split.listener.traits
    learner = tuner.Learner(
        DEVICE, population, seed=split.seed, candidates=candidates, traits=traits
    )
    ended_on, asked = [], []
    for count in range(max(AFTER) + 1):
        if count in AFTER:
            ended_on.append(candidates.index(learner.estimate().setting))
        if count < max(AFTER):
            trial = learner.ask()
            learner.tell(trial, split.choice(*map(candidates.index, trial.options), asked))
    return ended_on, learner.answers


def preset_trials(split, answers):
    places = [list(map(split.listener.candidates.index, each["options"])) for each in answers]
    options = np.eye(split.size)[np.array(places)]
    return Trials.of_pairs(options[:, 0] - options[:, 1], np.array([a["choice"] for a in answers]))


def with_em(split, clinic):
    """Birlutiu and Heskes's EM, with a weight for each preset. It asks the likeliest best pair."""
    size, ep = split.size, PairwiseEP(PairModel())
    prior = ChoiceEM(PseudoPeople(np.zeros(size), np.eye(size), 5), ep).fit(clinic, 1).fit.prior
    rng, pairs = np.random.default_rng(split.seed), list(combinations(range(size), 2))
    weights, ended_on, asked, outcomes = prior, [], [], []
    for count in range(max(AFTER) + 1):
        ended_on += [weights.mean.argmax()] * (count in AFTER)
        best = weights.draw(600, rng)[:, pairs].max(axis=-1).mean(axis=0)
        pair = pairs[np.where([asked.count(each) < 2 for each in pairs], best, -np.inf).argmax()]
        outcomes.append(split.choice(*pair, asked))
        options = np.eye(size)[np.array(asked)]
        trials = Trials.of_pairs(options[:, 0] - options[:, 1], np.array(outcomes))
        weights = ep(prior, trials, None).weights
    return ended_on


def knock_out(split):
    left = np.random.default_rng(split.seed).permutation(split.size).tolist()
    while len(left) > 1:
        pair = left.pop(0), left.pop(0)
        left.append(pair[split.choice(*pair, [])])
    return left[0]


def own_best(split):
    wins, asked = np.zeros(split.size), []
    for pair in 2 * list(combinations(range(split.size), 2)):
        wins[pair[split.choice(*pair, asked)]] += 1
    return wins.argmax()


def replay(listeners, folds, seed):
    """Give each method's scores on one split, as (listeners, counts of answers)."""
    splits = [Split(each, [seed, place]) for place, each in enumerate(listeners)]
    starter, answers = zip(*map(with_tuner, splits), strict=True)
    clinic, em = {}, {}
    for fold in np.array_split(np.random.default_rng(seed).permutation(len(splits)), folds):
        others = [place for place in range(len(splits)) if place not in fold]
        traits = [listeners[place].traits for place in others]
        population = tuner.fit_population(DEVICE, [answers[each] for each in others], traits=traits)
        trials = [preset_trials(splits[each], answers[each]) for each in others]
        for place in fold:
            clinic[place] = with_tuner(splits[place], population)[0]
            em[place] = with_em(splits[place], trials)
    ended_on = {
        "Tuner, from the starter": starter,
        "Tuner, in a clinic of the others": clinic,
        "Birlutiu and Heskes’s EM over the presets, in the same clinic": em,
        "The preset nearest to NAL-NL2, with no answers": [[each.nearest] for each in listeners],
        "A knock-out, in 14 answers": [[knock_out(each)] for each in splits],
        "The listener’s own best, by 210 answers": [[own_best(each)] for each in splits],
    }
    return {
        name: [split.scores[list(presets[place])] for place, split in enumerate(splits)]
        for name, presets in ended_on.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--splits", type=int, default=8)
    parser.add_argument("--folds", type=int, help="by default, one listener is left out at a time")
    arguments = parser.parse_args()
    listeners = list(read(arguments.folder))
    one_split = partial(replay, listeners, arguments.folds or len(listeners))
    replays = in_parallel(one_split, range(arguments.splits), "Splits")
    scores = {name: np.mean([each[name] for each in replays], axis=0) for name in replays[0]}

    # Standard errors are over the listeners, and a lead is paired with the starter's own score.
    starter, led = next(iter(scores.values())), [AFTER.index(each) for each in LEAD_AFTER]
    print(f"| {len(listeners)} listeners | {' | '.join(map(str, AFTER))} | Lead over the starter |")
    print("|---" * (len(AFTER) + 2) + "|")
    for name, own in scores.items():
        if own.shape == starter.shape:
            cells, lead = [f"{x:.3f}" for x in own.mean(axis=0)], (own - starter)[:, led].mean(1)
        else:
            cells, lead = (
                [f"{own.mean():.3f}"] * len(AFTER),
                own[:, 0] - starter[:, AFTER.index(14)],
            )
        print(f"| {name} | {' | '.join(cells)} | {mean_and_error(lead, 3)} |")
    print()
    for margin in SII_MARGINS:
        within = sum(each.sii_given_up <= margin for each in listeners)
        print(f"Favourites at most {margin:.2f} under the target's SII: {within}")


if __name__ == "__main__":
    main()
