"""Playback through PortAudio, on one stream that stays open from one sound to the next."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event
from typing import Any

from tuner.audio.playback import host, outputs
from tuner.audio.playback.mix import Mix
from tuner.audio.playback.player import Playback
from tuner.audio.playback.route import Destination, Route
from tuner.audio.playback.route_watch import RouteReader, route_reader
from tuner.audio.playback.sound_server import LOST
from tuner.audio.playback.stream import Stream, opened
from tuner.audio.playback.windows_mixer import UnreadableError
from tuner.errors import AudioError

_ROUTE_TIMEOUT_S = 0.5
"""How long a sound server may take to connect a new stream to a sink."""
_POLL_S = 0.02


class DevicePlayer:
    """A player that uses the output it last connected to, and only the route it found then."""

    def __init__(self, worn: bool = True) -> None:
        self.worn = worn
        self._wanted: str | None = None
        self._connected = Destination("")
        self._follows_default = False
        self._stream: Stream | None = None

    def outputs(self) -> list[str]:
        def listed(sd: Any) -> list[str]:
            host.restart(sd)
            return outputs.names(sd)

        self.abort()
        return host.call(listed)

    def connect(self, wanted: str | None) -> str:
        def find(sd: Any) -> tuple[Destination, bool]:
            name = _find_output(sd, wanted)
            with suppress(UnreadableError), route_reader(name) as reader:
                if reader and (route := _route_of_new_stream(sd, name, reader)):
                    return Destination(name, route), reader.follows_default(route)
            return Destination(name), False

        self.abort()
        self._connected, self._follows_default = host.call(find)
        self._wanted = wanted
        return self._connected.output_name

    def route(self) -> Route | None:
        return self._connected.route

    def destination(self) -> Destination:
        def look(sd: Any) -> Destination:
            name, last = self._connected.output_name, self._connected.route
            if last is None:
                return Destination(_find_output(sd, self._wanted))
            with route_reader(name) as reader:
                if reader is None:
                    raise AudioError(LOST)
                return Destination(name, reader.route_between_streams(last, self._follows_default))

        # An open stream stays on its output, and closes itself if its route changes.
        return self._connected if self._stream and self._stream.open else host.call(look)

    def play(self, mix: Mix, stop: Event, progress: Callable[[], None]) -> Playback:
        if stop.is_set():
            return Playback.STOPPED
        if not (self._stream and self._stream.open):
            self._stream = Stream(self._connected)
        return self._stream.play(mix, stop, progress)

    def abort(self) -> None:
        if self._stream:
            self._stream.abort()

    def rest(self, seconds: float, stop: Event) -> None:
        stop.wait(seconds)


def _find_output(sd: Any, wanted: str | None) -> str:
    host.restart(sd)
    name = wanted or outputs.default_name(sd)
    sd.check_output_settings(**outputs.stream_settings(sd, name))
    return name


def _route_of_new_stream(sd: Any, name: str, reader: RouteReader) -> Route | None:
    """Open a silent stream, which alone shows whether the system reports this output's route."""
    with opened(sd, name, lambda out, *_: out.fill(0)):
        deadline = time.monotonic() + _ROUTE_TIMEOUT_S
        while (route := reader.route_of_stream()) is None and time.monotonic() < deadline:
            time.sleep(_POLL_S)
    return route
