"""Queries to Windows' Core Audio, through pycaw, about the volumes that apply to Tuner's sound.

Windows calls an output an endpoint, and a program's slider in its mixer a session. A stream that
was opened on one endpoint stays there, whichever becomes the default.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

from tuner.audio.playback.route import Route, percent
from tuner.errors import AudioError

_ACTIVE = 1
"""Core Audio gives this state to an endpoint that is plugged in, and to a session that plays."""
_RENDER = 0
_OWN_SESSION = (None, 0)
"""These arguments name this process's default session, in which PortAudio opens its streams."""


class UnreadableError(AudioError):
    """Windows did not report a volume, so nothing shows that it is unchanged."""

    def __init__(self, output_name: str) -> None:
        super().__init__(
            f"The volume of {output_name} can no longer be read, so Tuner has stopped. Check that "
            "it is connected, and try again"
        )


class WindowsMixer:
    """The volumes of one endpoint. Only the thread that made it may use it."""

    def __init__(self, endpoint: Any) -> None:
        self._endpoint = endpoint
        self._session: tuple[Any, Any] | None = None

    def follows_default(self, route: Route) -> bool:
        return False

    def route_of_stream(self) -> Route | None:
        """Return the route of this process's open stream, or ``None`` if none plays here."""
        # The session does not exist until a stream has opened, so it is not looked for earlier.
        if self._session is None:
            sessions = self._endpoint.AudioSessionManager
            self._session = (
                sessions.GetAudioSessionControl(*_OWN_SESSION),
                sessions.GetSimpleAudioVolume(*_OWN_SESSION),
            )
        control, volume = self._session
        route = self._route(percent([volume.GetMasterVolume()]))
        if control.GetState() != _ACTIVE:
            return None
        return replace(route, muted=route.muted or bool(volume.GetMute()))

    def route_between_streams(self, last: Route, follows_default: bool) -> Route:
        """Return the route that the next stream is expected to take, at the last one's volume."""
        return self._route(last.stream_volume_percent)

    def close(self) -> None:
        """Release the interfaces, which must happen while this thread still has COM."""
        self._endpoint = self._session = None

    def _route(self, stream_volume_percent: tuple[float, ...]) -> Route:
        volume = self._endpoint.EndpointVolume
        # The balance can raise one ear without moving the main slider, which shows the louder one.
        channels = percent(map(volume.GetChannelVolumeLevelScalar, range(volume.GetChannelCount())))
        main = percent([volume.GetMasterVolumeLevelScalar()])
        return Route(
            sink=self._endpoint.id,
            port=None,
            label=self._endpoint.FriendlyName,
            sink_volume_percent=channels if main[0] in channels else main + channels,
            stream_volume_percent=stream_volume_percent,
            muted=bool(volume.GetMute()),
        )


@contextmanager
def windows_mixer(output_name: str) -> Iterator[WindowsMixer]:
    """Give the mixer of the output that has this name. Any failure is an ``UnreadableError``."""
    import comtypes

    try:
        comtypes.CoInitialize()
        try:
            with closing(WindowsMixer(_endpoint(output_name))) as mixer:
                yield mixer
        finally:
            comtypes.CoUninitialize()
    except (comtypes.COMError, OSError) as error:
        raise UnreadableError(output_name) from error


def _endpoint(output_name: str) -> Any:
    from pycaw.utils import AudioUtilities

    endpoints = AudioUtilities.GetAllDevices(_RENDER, _ACTIVE)
    named = [each for each in endpoints if each.FriendlyName == output_name]
    if len(named) != 1:
        raise UnreadableError(output_name)
    return named[0]
