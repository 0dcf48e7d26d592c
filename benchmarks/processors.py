"""Measures how long a patient waits from an answer to the next sound, with a processor at work.

Run as ``uv run python -m benchmarks.processors``. It prints a Markdown table. The wait ends when
the limited pair is handed to the output, whose own delay ``benchmarks.playback`` measures.
"""

import tempfile
import time
from pathlib import Path
from threading import Event

import numpy as np

from tuner.app.library.catalogue import bundled_goals
from tuner.app.running.runner import Runner
from tuner.audio.playback.player import SilentPlayer
from tuner.simulation.patients import SimulatedPatient
from tuner.storage.store import Store

SESSIONS = 3


class TimingPlayer(SilentPlayer):
    def __init__(self):
        super().__init__()
        self.began_at = []

    def play(self, mix, stop, progress):
        self.began_at.append(time.perf_counter())
        return super().play(mix, stop, progress)


def waits_s(store, patient):
    player = TimingPlayer()
    runner = Runner.start(
        store, patient.enrol(store, f"S-{len(store.codes())}"), patient.setup, player
    )
    for step in (runner.go_on, runner.go_on, runner.accept_level):
        step(Event())
    while runner.session.pending:
        answer = patient.choose(runner.session)
        player.began_at, answered_at = [], time.perf_counter()
        runner.answer(runner.view.turn, answer, Event())
        if player.began_at:
            yield player.began_at[0] - answered_at


def report(store, name, patient):
    waits = [s for seed in range(SESSIONS) for s in waits_s(store, patient(seed))]
    print(f"| {name} | {len(waits)} | {np.median(waits):.2f} | {max(waits):.2f} |", flush=True)


def main() -> None:
    print("| Session | Pairs | Median wait (s) | Longest |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as data, Store(Path(data)) as store:
        for name in ("quiet", "noise", "pumping"):
            goals = [bundled_goals()[name]]
            report(store, name, lambda seed, g=goals: SimulatedPatient.on_visit("typical", seed, g))


if __name__ == "__main__":
    main()
