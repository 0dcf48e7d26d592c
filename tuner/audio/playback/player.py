"""The interface of an audio output, and a silent output for simulated listeners."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from threading import Event
from typing import Protocol

from tuner.audio.playback.mix import Mix
from tuner.audio.playback.route import Destination, Route
from tuner.hearing.levels import RATE_HZ

_STEPS_AT_ONCE = 3


class Playback(Enum):
    """How a sound ended: it played whole, it was stopped, or it played with a gap."""

    COMPLETE = auto()
    STOPPED = auto()
    DROPOUT = auto()


class Player(Protocol):
    """An audio output that plays one mix at a time, and stays open between them."""

    @property
    def worn(self) -> bool:
        """Whether a person may be wearing the earphones, as opposed to a simulated listener."""

    def outputs(self) -> list[str]:
        """Return the names of the stereo outputs that are available now."""

    def connect(self, wanted: str | None) -> str:
        """Connect to the wanted output, or to the default if none is given, and return its name.

        Raises ``AudioError`` if the output cannot be used.
        """

    def route(self) -> Route | None:
        """Return the route that ``connect`` found, or ``None`` if the system reports none."""

    def destination(self) -> Destination:
        """Return where a sound would go now, without connecting again.

        Raises ``AudioError`` if the output cannot be found.
        """

    def play(self, mix: Mix, stop: Event, progress: Callable[[], None]) -> Playback:
        """Play to the end, or fade out when ``stop`` is set. Call ``progress`` often meanwhile.

        Raises ``AudioError`` if the output fails, or if its route is no longer the connected one.
        """

    def abort(self) -> None:
        """Fall silent at once and let go of the output. Any thread may ask, and none will wait."""

    def rest(self, seconds: float, stop: Event) -> None:
        """Leave a silence between two sounds."""


@dataclass(frozen=True)
class SilentPlayer:
    """A player that makes no sound. With ``real_time``, it takes as long as playing would."""

    real_time: bool = False
    worn = False

    def outputs(self) -> list[str]:
        return [self.connect(None)]

    def connect(self, wanted: str | None) -> str:
        return "no sound (simulated)"

    def route(self) -> None:
        return None

    def destination(self) -> Destination:
        return Destination(self.connect(None))

    def play(self, mix: Mix, stop: Event, progress: Callable[[], None]) -> Playback:
        while not (mix.over or stop.is_set()):
            frames = sum(len(mix.step()) for _ in range(_STEPS_AT_ONCE))
            if self.real_time:
                self.rest(frames / RATE_HZ, stop)
                progress()
            mix.heard_frames = mix.handed_frames
        return Playback.COMPLETE if mix.over else Playback.STOPPED

    def abort(self) -> None:
        pass

    def rest(self, seconds: float, stop: Event) -> None:
        stop.wait(seconds * self.real_time)
