"""An audio output for the tests of the windows."""

from threading import Event

from tests.app.helpers import hear
from tuner.audio.playback.player import Playback
from tuner.audio.playback.route import Destination
from tuner.errors import AudioError


class HeldPlayer:
    """An output that plays at once, or for as long as a test holds it."""

    worn = False
    """Set it to be asked for the day's confirmation."""
    server_route = None
    """Set it to a ``Route`` to stand for a sound server."""

    def __init__(self):
        self.sounds = []
        self.held = False
        self.aborts = 0
        self.fault = ""
        self.name = "test output"
        self.playing = Event()

    def outputs(self):
        return ["test output", "other output"]

    def connect(self, wanted):
        self.name = wanted or "test output"
        return self.destination().output_name

    def route(self):
        return self.server_route

    def destination(self):
        if self.fault:
            raise AudioError(self.fault)
        return Destination(self.name, self.server_route)

    def play(self, mix, stop, progress):
        """A held sound stands still, except for the step in which it is switched."""
        self.destination()
        if stop.is_set():
            return Playback.STOPPED
        self.sounds.append(mix.options.sounds[mix.option])
        mix.step()
        self.playing.set()
        while self.held and not stop.wait(0.002):
            if mix._wanted != mix.option:
                mix.step()
            mix.heard_frames = mix.handed_frames
            progress()
        self.playing.clear()
        if stop.is_set():
            return Playback.STOPPED
        hear(mix)
        return Playback.COMPLETE

    def abort(self):
        self.aborts += 1

    def rest(self, seconds, stop):
        pass
