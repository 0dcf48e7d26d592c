"""Recording from the system's default microphone.

A recording holds PortAudio's one thread, as an output stream does, so nothing can play meanwhile.
"""

import time
from collections.abc import Callable
from concurrent.futures import wait
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from tuner.audio.playback import host, outputs
from tuner.errors import AudioError
from tuner.hearing.levels import RATE_HZ, Samples, peak_db

_BLOCK_FRAMES = RATE_HZ // 20
_LATENCY_S = 0.4
"""A long buffer outlasts a busy moment. The blocks still arrive one at a time."""
_POLL_S = 0.05
_STALL_TIMEOUT_S = 4.0
_NO_MICROPHONE = (
    "There is no working microphone. Connect one, let Tuner use it in the system’s privacy "
    "settings, and try again"
)
_LOST = "The microphone stopped. Check that it is connected, and try again"
_GAP = "The computer was too busy, and missed a part. Close other programs, and try again"


class Reading(NamedTuple):
    """This is how a recording stands after its latest block."""

    microphone: str
    seconds: float
    peak_dbfs: float


def record(seconds: float, stop: Event, progress: Callable[[Reading], object]) -> Samples:
    """Record one channel for this long, or until ``stop`` is set. Any open output must be closed.

    Raises ``AudioError`` if there is no microphone, if it fails, or if a part was missed.
    """
    capture, blocks = _Capture(), [np.zeros((0, 1), np.float32)]
    running = host.begin(capture.run)
    frames, heard_at = 0, time.monotonic()
    try:
        while frames < seconds * RATE_HZ and not stop.is_set():
            try:
                block, follows_gap = capture.blocks.get(timeout=_POLL_S)
            except Empty:
                if running.done():
                    running.result()
                if time.monotonic() - heard_at > _STALL_TIMEOUT_S:
                    raise AudioError(_LOST) from None
                continue
            if follows_gap and frames:
                raise AudioError(_GAP)
            blocks.append(block)
            frames, heard_at = frames + len(block), time.monotonic()
            progress(Reading(capture.name, frames / RATE_HZ, float(peak_db(block)[0])))
    finally:
        capture.over.set()
        wait([running], 10 * _POLL_S)
    return np.concatenate(blocks)


class _Capture:
    """The stream opens on PortAudio's thread. Its callback only copies."""

    def __init__(self) -> None:
        self.name = ""
        self.blocks: SimpleQueue[tuple[Samples, bool]] = SimpleQueue()
        self.over = Event()

    def run(self, sd: Any) -> None:
        if self.over.is_set():
            return
        try:
            host.restart(sd)
            settings = outputs.microphone_settings(sd)
            self.name = sd.query_devices(settings["device"])["name"]
            with sd.InputStream(
                **settings, blocksize=_BLOCK_FRAMES, latency=_LATENCY_S, callback=self._take
            ) as stream:
                while not self.over.wait(_POLL_S):
                    if not stream.active:
                        raise AudioError(_LOST)
        except sd.PortAudioError as error:
            raise AudioError(_NO_MICROPHONE) from error

    def _take(self, block: Samples, _frames: int, _time: object, status: Any) -> None:
        self.blocks.put((block.copy(), bool(status.input_overflow)))
