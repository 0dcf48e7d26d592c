"""Measures at the output how soon sound follows an answer or a press, and silence follows Stop.

Run as ``scripts/with-virtual-audio uv run python -m benchmarks.playback``. It prints a Markdown
table. The times include the monitor's own delay, so they are upper bounds. It also measures how
long a sound goes on after the system's volume has changed.
"""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Event, Thread, Timer
from traceback import print_exception
from typing import IO

import numpy as np

from tuner.app.running.runner import Runner
from tuner.app.running.view import Stage
from tuner.app.station.audio_output import AudioOutput
from tuner.app.worker import Worker
from tuner.audio.playback.mix import Mix
from tuner.audio.playback.player import Playback, SilentPlayer
from tuner.audio.playback.portaudio import DevicePlayer
from tuner.audio.stimuli.sounds import bundled_materials
from tuner.errors import AudioError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limit, OutputStage
from tuner.hearing.dsp.switching import LimitedOptions
from tuner.hearing.levels import RATE_HZ, at_level, tone
from tuner.session.material import Material
from tuner.simulation.patients import SimulatedPatient
from tuner.storage.store import Store

AUDIBLE = 1e-4
"""−80 dBFS, which is about 60 dB below the level at which the session plays."""
BLOCK_BYTES = 48 * 2 * 4
SETTLING_S = 0.3
GAP_S = 0.1
"""Two sounds are at least 125 ms apart, so a silence this long marks a new one."""
PRESSES = 30
MOST_PAIRS = 10
VOLUME_CHANGES = 30


class Monitor:
    """Notes when sound reaches the virtual device, and when its louder side changes."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.began = Event()
        self.began_at = self.last_sound_at = self.crossed_at = 0.0
        self.peaks: list[float] = []
        """This is the peak of each millisecond that held sound."""
        self._stream = stream

    def listen(self) -> None:
        side, quiet_blocks = 0, 0
        while block := self._stream.read(BLOCK_BYTES):
            peaks = np.abs(np.frombuffer(block, np.float32)).reshape(-1, 2).max(axis=0)
            if peaks.max() <= AUDIBLE:
                quiet_blocks += 1
                continue
            self.last_sound_at = time.monotonic()
            self.peaks.append(peaks.max())
            if quiet_blocks >= 1000 * GAP_S and not self.began.is_set():
                self.began_at = self.last_sound_at
                self.began.set()
            if peaks.argmax() != side:
                self.crossed_at = self.last_sound_at
            side, quiet_blocks = int(peaks.argmax()), 0


class SkippingPlayer(DevicePlayer):
    """Skips the sounds that are not being timed."""

    skipping = True

    def play(self, mix: Mix, stop: Event, progress: Callable[[], None]) -> Playback:
        return (SilentPlayer() if self.skipping else super()).play(mix, stop, progress)

    def rest(self, seconds: float, stop: Event) -> None:
        pass


@contextmanager
def monitoring() -> Iterator[Monitor]:
    command = "parec --device=virtual.monitor --format=float32le --rate=48000 --latency-msec=5"
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE) as recorder:
        assert recorder.stdout
        monitor = Monitor(recorder.stdout)
        listening = Thread(target=monitor.listen)
        listening.start()
        try:
            yield monitor
        finally:
            recorder.terminate()
            listening.join()


def delays_s(store: Store, monitor: Monitor, material: Material) -> Iterator[tuple[float, float]]:
    """Return each pair's delays from the answer to the next sound, and from Stop to silence.

    Each answer is given while its pair is still playing.
    """
    patient, player = SimulatedPatient.of("typical", seed=0), SkippingPlayer()
    setup = patient.setup.model_copy(update={"material": material})
    runner, rng = Runner.start(store, patient.enrol(store), setup, player), np.random.default_rng(0)
    runner.go_on(Event())
    runner.go_on(Event())
    runner.accept_level(Event())
    while (trial := runner.session.pending) and len(runner.session.answered_trials) < MOST_PAIRS:
        worker, player.skipping = Worker(print_exception), False
        answer = partial(runner.answer, runner.view.turn, patient.listener.choose(trial.options))
        monitor.began.clear()
        worker.submit(partial(runner.listen, 0))
        monitor.began.wait()
        time.sleep(rng.uniform(0.2, 0.4))
        monitor.began.clear()
        answered_at = time.monotonic()
        worker.submit(answer)
        while runner.view.stage is not Stage.DONE and not monitor.began.wait(1):
            pass
        time.sleep(rng.uniform(0.2, 0.4))
        stopped_at = time.monotonic()
        worker.silence()
        player.abort()
        worker.close()
        time.sleep(SETTLING_S)
        if monitor.began.is_set():
            yield monitor.began_at - answered_at, monitor.last_sound_at - stopped_at
        player.skipping = True
        runner.listen(0, Event())


def switches_s(store: Store, monitor: Monitor) -> Iterator[float]:
    """Return the delays from a press to the middle of its crossfade. Each option is in one ear."""
    player, stop, rng = DevicePlayer(), Event(), np.random.default_rng(0)
    AudioOutput(player, store.folder).connect()
    limits = dict.fromkeys(Ear, Limit.at(0))
    output = OutputStage(full_scale_db_spl=dict.fromkeys(Ear, 0), limits=limits)
    wave = at_level(tone(1000, PRESSES * RATE_HZ // 2), -30)
    mix = Mix(LimitedOptions.of(output, *(wave * side for side in np.eye(2, dtype=np.float32))))
    playing = Thread(target=player.play, args=(mix, stop, lambda: None))
    playing.start()
    time.sleep(1)
    for press in range(1, PRESSES + 1):
        pressed_at = time.monotonic()
        mix.switch(press % 2)
        time.sleep(rng.uniform(0.3, 0.4))
        yield monitor.crossed_at - pressed_at
    player.abort()
    playing.join()


def at_new_volume_s(store: Store, monitor: Monitor) -> Iterator[float]:
    """Return the lengths of sound that played after the system's volume fell by 18 dB."""
    output, rng = AudioOutput(DevicePlayer(), store.folder), np.random.default_rng(0)
    for _ in range(VOLUME_CHANGES):
        monitor.peaks.clear()
        Timer(rng.uniform(0.8, 1), set_volume, ["50%"]).start()
        with suppress(AudioError):
            output.play_tone(Ear.LEFT, 1000, Event())
        time.sleep(SETTLING_S)
        set_volume("100%")
        yield np.argmax(np.greater(monitor.peaks[::-1], max(monitor.peaks) / 2)) / 1000


def set_volume(percent: str) -> None:
    subprocess.run(["pactl", "set-sink-volume", "virtual", percent], check=True)


def summary_ms(delays_s: Iterable[float]) -> str:
    delays_ms = 1000 * np.array(list(delays_s))
    return f"{np.median(delays_ms):.0f}, {delays_ms.max():.0f}"


def main() -> None:
    print("| Sound | Pairs | Answer → sound (ms): median, worst | Stop → silence (ms) |")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as data, Store(Path(data)) as store, monitoring() as monitor:
        for material in bundled_materials():
            answers_s, stops_s = zip(*delays_s(store, monitor, material), strict=True)
            cells = f"{summary_ms(answers_s)} | {summary_ms(stops_s)}"
            print(f"| {material.label} | {len(stops_s)} | {cells} |", flush=True)
        switches = summary_ms(switches_s(store, monitor))
        print(f"\nPress → other option (ms), over {PRESSES} presses: {switches}")
        changes = summary_ms(at_new_volume_s(store, monitor))
        print(f"Sound at a new volume (ms), over {VOLUME_CHANGES} changes: {changes}")


if __name__ == "__main__":
    main()
