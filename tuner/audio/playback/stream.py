"""An open PortAudio stream, which plays mixes one after another with silence between them.

A dying audio server raises nothing, so frames count as heard only once enough later ones have been
taken to push them out of the buffer. Where the system reports the stream's route, that is checked
for as long as the stream is open.
"""

import atexit
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event
from typing import Any

from tuner.audio.playback import host, outputs
from tuner.audio.playback.mix import Mix
from tuner.audio.playback.player import Playback
from tuner.audio.playback.route import Destination
from tuner.audio.playback.route_watch import RouteWatch
from tuner.audio.playback.sound_server import LOST
from tuner.errors import AudioError
from tuner.hearing.dsp.switching import STEP_FRAMES
from tuner.hearing.levels import LOUDNESS_FRAMES, RATE_HZ, Samples

_LATENCY_S = 0.1
"""The length of the output buffer. A shorter one runs dry while the plots redraw."""
_WASAPI_LATENCY_S = 0.2
"""Under Wine on a busy computer, WASAPI kept running dry with the shorter buffer."""
_TAIL_S = 0.05
_STALL_TIMEOUT_S = 2.0
_CLOSE_TIMEOUT_S = 0.5
_POLL_S = 0.02
_SLOWEST_CLOCK = 0.99
"""A sound card may play a little slower than the computer counts. That must not add up to a gap."""


@dataclass
class _Feed:
    """A mix on its way through the stream."""

    mix: Mix
    stop: Event
    fed_frames: int = 0
    """This counts from the mix's first frame, and includes the silence after its last."""
    ran_dry: bool = False


class Stream:
    """The stream opens on PortAudio's thread. Its callback only copies, mixes and counts."""

    def __init__(self, destination: Destination) -> None:
        self._output_name = destination.output_name
        self._watch = RouteWatch(destination)
        self._feed: _Feed | None = None
        self._quiet_frames = 0
        self._buffer_frames = 0
        self._called_at = time.monotonic()
        self._clock: BufferClock | None = None
        self._aborted = Event()
        self._running = host.begin(self._run)
        # A callback that runs while Python shuts down would crash it.
        atexit.register(self.close)
        self._running.add_done_callback(lambda _: atexit.unregister(self.close))

    @property
    def open(self) -> bool:
        return not (self._aborted.is_set() or self._running.done())

    def play(self, mix: Mix, stop: Event, progress: Callable[[], None]) -> Playback:
        self._feed = feed = _Feed(mix, stop)
        try:
            while (playback := self._outcome(feed)) is None:
                progress()
                wait([self._running], _POLL_S / 4 if stop.is_set() else _POLL_S)
        except BaseException:
            # Whatever breaks the wait, Ctrl-C included, ends the sound before the caller goes on.
            self.close()
            raise
        finally:
            self._feed = None
        return playback

    def abort(self) -> None:
        self._aborted.set()

    def close(self) -> None:
        """Abort, and wait a moment for the stream to close. A frozen server would never let it."""
        self.abort()
        wait([self._running], _CLOSE_TIMEOUT_S)

    def _outcome(self, feed: _Feed) -> Playback | None:
        """Bring the count of heard frames up to date, and say how the mix ended if it has."""
        mix, left_frames = feed.mix, feed.fed_frames - self._buffer_frames
        if self._aborted.is_set():
            self.close()
            return Playback.DROPOUT if feed.ran_dry else Playback.STOPPED
        if self._running.done():
            self._running.result()
        if max(time.monotonic() - self._called_at, self._watch.unsure_s) > _STALL_TIMEOUT_S:
            raise AudioError(LOST)
        if feed.ran_dry:
            return Playback.DROPOUT if mix.over else None
        mix.heard_frames = min(max(left_frames, 0), mix.handed_frames)
        if mix.faded_out:
            return Playback.STOPPED
        return Playback.COMPLETE if mix.heard_frames == mix.options.frames else None

    def _run(self, sd: Any) -> None:
        if self._aborted.is_set():
            return
        with opened(sd, self._output_name, self._fill) as stream, self._watch:
            if outputs.uses_wasapi(sd):
                # The latency includes up to a step that waits in PortAudio, outside the buffer.
                self._clock = BufferClock(stream.latency - STEP_FRAMES / RATE_HZ)
            self._buffer_frames = round((stream.latency + _TAIL_S) * RATE_HZ)
            while not self._aborted.wait(_POLL_S):
                if self._watch.fault or not stream.active:
                    raise AudioError(self._watch.fault or LOST)

    def _fill(self, out: Samples, frames: int, _time: object, status: Any) -> None:
        self._called_at = time.monotonic()
        late = self._clock is not None and self._clock.ran_dry(time.perf_counter(), frames)
        out.fill(0)
        feed, sounded = self._feed, False
        if feed and self._buffer_frames and not self._aborted.is_set():
            mix, begun = feed.mix, feed.fed_frames > 0
            broken = status.output_underflow or late or not self._watch.holds
            feed.ran_dry |= broken and begun and not mix.over
            if feed.ran_dry or feed.stop.is_set():
                mix.end()
            # A mix waits for 125 ms of silence, so that no window of the limit holds two of them.
            # This also serves the systems that lose the start of a stream.
            if self._watch.holds and (begun or self._quiet_frames >= LOUDNESS_FRAMES):
                block = mix.step()
                out[: len(block)] = block
                feed.fed_frames += frames
                sounded = len(block) > 0
        self._quiet_frames = 0 if sounded else self._quiet_frames + frames


@contextmanager
def opened(sd: Any, output_name: str, fill: Callable[..., None]) -> Iterator[Any]:
    """Open and start a stream that asks ``fill`` for each step, and abort it afterwards."""
    stream = sd.OutputStream(
        **outputs.stream_settings(sd, output_name),
        blocksize=STEP_FRAMES,
        latency=_WASAPI_LATENCY_S if outputs.uses_wasapi(sd) else _LATENCY_S,
        callback=fill,
    )
    try:
        stream.start()
        yield stream
    finally:
        stream.abort(ignore_errors=True)
        stream.close(ignore_errors=True)


class BufferClock:
    """An estimate of when a stream's buffer has run dry, because WASAPI never says so.

    The buffer empties as time passes, and each callback puts its frames back.
    """

    def __init__(self, length_s: float) -> None:
        self._length_s = length_s
        self._empty_s = 0.0
        self._called_at_s: float | None = None

    def ran_dry(self, now_s: float, frames: int) -> bool:
        """Count a callback for these frames, and say whether it came too late."""
        if self._called_at_s is not None:
            self._empty_s += (now_s - self._called_at_s) * _SLOWEST_CLOCK
        self._called_at_s = now_s
        late = self._empty_s > self._length_s
        self._empty_s = max(min(self._empty_s, self._length_s) - frames / RATE_HZ, 0)
        return late
