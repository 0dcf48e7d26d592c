"""A watch on a stream's route, which lasts for as long as the stream is open."""

import sys
import time
from contextlib import AbstractContextManager
from threading import Event, Thread
from typing import Self

from tuner.audio.playback.route import Destination, Route
from tuner.audio.playback.sound_server import LOST, SoundServer, sound_server
from tuner.audio.playback.windows_mixer import WindowsMixer, windows_mixer
from tuner.errors import AudioError

_ON_WINDOWS = sys.platform == "win32"
_POLL_S = 0.02

RouteReader = SoundServer | WindowsMixer


def route_reader(output_name: str) -> AbstractContextManager[RouteReader | None]:
    """Connect to what reports this output's route, or give ``None`` if this system has nothing."""
    return windows_mixer(output_name) if _ON_WINDOWS else sound_server()


class RouteWatch:
    """A context manager that keeps checking that the stream takes the expected route.

    It has its own thread, so that a frozen server cannot keep the stream from being aborted. If no
    route is expected, there is nothing to ask, and ``holds`` is always true.
    """

    def __init__(self, destination: Destination) -> None:
        self._output_name = destination.output_name
        self._expected = destination.route
        self._ended = Event()
        self._held_at = time.monotonic()
        self.holds = self._expected is None
        """Whether the route is as expected. It stays false until the system has confirmed it."""
        self.fault = ""

    @property
    def unsure_s(self) -> float:
        """How long it is since the system last showed the expected route."""
        return time.monotonic() - self._held_at if self._expected else 0

    def __enter__(self) -> Self:
        if self._expected:
            Thread(target=self._run, args=[self._expected], name="route", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def _run(self, expected: Route) -> None:
        try:
            self._watch(expected)
        except AudioError as error:
            self.fault = str(error)
        finally:
            self.holds = False

    def _watch(self, expected: Route) -> None:
        with route_reader(self._output_name) as reader:
            if reader is None:
                raise AudioError(LOST)
            while not self._ended.is_set():
                route = reader.route_of_stream()
                self.holds = route == expected
                if self.holds:
                    self._held_at = time.monotonic()
                elif route:
                    raise AudioError(f"{route.change_from(expected)}, so Tuner has stopped")
                self._ended.wait(_POLL_S)
