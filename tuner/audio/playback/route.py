"""Where the sound goes and at what volume, as far as the system reports it."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Route:
    """A sound's path through a sound server, with the volumes that are applied after Tuner."""

    sink: str
    """The sound server's name for the output device."""
    port: str | None
    """The socket of a sound card that has several, such as earphones and loudspeakers."""
    label: str = field(compare=False)
    """The sink and port in the system's words, which change with its language."""
    sink_volume_percent: tuple[float, ...]
    stream_volume_percent: tuple[float, ...]
    """Tuner's own volume in the system's mixer. Both volumes have a value for each channel."""
    muted: bool = False

    @property
    def silent(self) -> bool:
        return self.muted or not (any(self.sink_volume_percent) and any(self.stream_volume_percent))

    def __str__(self) -> str:
        volume = "muted" if self.muted else f"system volume {_shown(self.sink_volume_percent)}"
        return f"{self.label}, {volume}"

    def change_from(self, earlier: "Route") -> str:
        """Name the first difference from an earlier route, as the start of a message."""
        if (self.sink, self.port) != (earlier.sink, earlier.port):
            if self.label == earlier.label:
                return f"The sound has moved to another output that is also called {self.label}"
            return f"The sound has moved from {earlier.label} to {self.label}"
        if self.muted != earlier.muted:
            return f"The sound has been {'muted' if self.muted else 'unmuted'}"
        if self.sink_volume_percent != earlier.sink_volume_percent:
            volume = "The system volume"
            before, after = earlier.sink_volume_percent, self.sink_volume_percent
        else:
            volume = "Tuner’s volume in the system’s mixer"
            before, after = earlier.stream_volume_percent, self.stream_volume_percent
        return f"{volume} has changed from {_shown(before)} to {_shown(after)}"


@dataclass(frozen=True)
class Destination:
    """An output, and the route that sound takes from it."""

    output_name: str
    route: Route | None = None
    """The route, or ``None`` if the system reports none."""

    def change_from(self, earlier: "Destination") -> str:
        """Name the first difference from an earlier destination, as the start of a message."""
        if self.output_name == earlier.output_name and self.route and earlier.route:
            return self.route.change_from(earlier.route)
        return f"The sound has moved from {earlier.output_name}"


def percent(fractions: Iterable[float]) -> tuple[float, ...]:
    """Return volumes as a route holds them, from the fractions that a system reports."""
    return tuple(round(100 * each, 1) for each in fractions)


def _shown(channels: tuple[float, ...]) -> str:
    shown = channels if len(set(channels)) > 1 else channels[:1]
    return " / ".join(f"{each:g}%" for each in shown)
