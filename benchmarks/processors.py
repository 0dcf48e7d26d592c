"""Measures how long a patient waits from an answer to the next sound, with a processor at work.

Run as ``uv run python -m benchmarks.processors``. It prints a Markdown table. The wait ends when
the limited pair is handed to the output, whose own delay ``benchmarks.playback`` measures.
"""

import runpy
import tempfile
import time
import timeit
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np

from tuner.app.library.catalogue import bundled_goals
from tuner.app.running.runner import Runner
from tuner.app.station.agreements import DeviceFile
from tuner.audio.playback.player import SilentPlayer
from tuner.audio.stimuli.sounds import bundled_materials
from tuner.bundled import resource
from tuner.hearing.levels import RATE_HZ, at_level, speech_shaped_noise
from tuner.simulation.patients import SimulatedPatient
from tuner.storage.store import Store
from tuner.validation import revised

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
        file = resource("processors", "wiener.toml")
        read, babble = DeviceFile.read(file), bundled_materials()[1]
        device = read.device

        def in_babble(seed):
            patient = SimulatedPatient.of("typical", seed, device=device)
            return replace(patient, setup=revised(patient.setup, material=babble))

        with read.trusted():
            report(store, "The example Python processor", in_babble)
        process = runpy.run_path(str(file.with_suffix(".py")))["process"]
        sound, setting = (
            at_level(speech_shaped_noise(4 * RATE_HZ), -55),
            device.setting(device.ideal_means),
        )
        own_s = min(timeit.repeat(lambda: process(sound.repeat(2, 1), RATE_HZ, setting), number=1))
        print(f"\nThat processor itself takes {own_s:.2f} s for each option.")


if __name__ == "__main__":
    main()
