"""Queries to PulseAudio, or to PipeWire's PulseAudio service, about where Tuner's sound goes.

A frozen server hangs every call here, so they belong on a thread that can be given up on.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from tuner.audio.playback.route import Route, percent
from tuner.errors import AudioError

LOST = "The audio output stopped responding. Check that it is connected, and try again"


class SoundServer:
    """An open connection to the sound server."""

    def __init__(self, pulse: Any) -> None:
        self._pulse = pulse

    def follows_default(self, route: Route) -> bool:
        """Say whether a stream on this route would move when another sink became the default."""
        return route.sink == self._default_sink()

    def route_of_stream(self) -> Route | None:
        """Return the route of this process's open stream, or ``None`` if the server has none."""
        sinks = {sink.index: sink for sink in self._pulse.sink_list()}
        # PipeWire names the process on a stream's client only, and not on the stream itself.
        ours = {
            client.index
            for client in self._pulse.client_list()
            if client.proplist.get("application.process.id") == str(os.getpid())
        }
        for stream in self._pulse.sink_input_list():
            if stream.client in ours and stream.sink in sinks:
                route = _route(sinks[stream.sink], percent(stream.volume.values))
                return replace(route, muted=route.muted or bool(stream.mute))
        return None

    def route_between_streams(self, last: Route, follows_default: bool) -> Route:
        """Return the route that the next stream is expected to take.

        A stream's own volume cannot be read until it is open, so the last one's is assumed.
        """
        sinks = {sink.name: sink for sink in self._pulse.sink_list()}
        name = self._default_sink() if follows_default or last.sink not in sinks else last.sink
        if name not in sinks:
            raise AudioError(LOST)
        return _route(sinks[name], last.stream_volume_percent)

    def _default_sink(self) -> str:
        return str(self._pulse.server_info().default_sink_name)


@contextmanager
def sound_server() -> Iterator[SoundServer | None]:
    """Connect to the server, or give ``None`` if this system has none running."""
    pulsectl = _import_pulsectl()
    if pulsectl is None:
        yield None
        return
    with pulsectl.Pulse("Tuner", connect=False) as pulse:
        try:
            pulse.connect(autospawn=False)
        except pulsectl.PulseError:
            server = None
        else:
            server = SoundServer(pulse)
        try:
            yield server
        # Once the server has gone, pulsectl lets the error of its C library through.
        except (pulsectl.PulseError, pulsectl._pulsectl.LibPulse.CallError) as error:
            raise AudioError(LOST) from error


def _import_pulsectl() -> Any:
    if sys.platform != "linux":
        return None
    try:
        import pulsectl
    except OSError:  # A system without libpulse has no server to ask.
        return None
    return pulsectl


def _route(sink: Any, stream_volume_percent: tuple[float, ...]) -> Route:
    port = sink.port_active
    return Route(
        sink=sink.name,
        port=port.name if port else None,
        label=f"{port.description} on {sink.description}" if port else sink.description,
        sink_volume_percent=percent(sink.volume.values),
        stream_volume_percent=stream_volume_percent,
        muted=bool(sink.mute),
    )
