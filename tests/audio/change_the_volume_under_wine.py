"""Changes Tuner's own volume during ten tones under Wine, and prints what Tuner says.

    scripts/with-virtual-audio --record heard.wav \\
        scripts/test-wine --python tests/audio/change_the_volume_under_wine.py

Wine 10 reports no channels for an endpoint, and its session manager never gives a stream's real
session. So Tuner first finds no route, as it should. This script then fills those two gaps: each
channel is at the main volume, and the session is that of PortAudio's own stream.
"""

import ctypes
from threading import Event, Timer

import comtypes
import sounddevice
from pycaw import pycaw

from tuner.audio.playback.mix import Mix
from tuner.audio.playback.portaudio import DevicePlayer
from tuner.errors import AudioError
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.dsp.output_stage import Limit, OutputStage
from tuner.hearing.dsp.switching import LimitedOptions
from tuner.hearing.levels import RATE_HZ, at_level, tone

OUTPUT = OutputStage(
    full_scale_db_spl=dict.fromkeys(Ear, 100), limits=dict.fromkeys(Ear, Limit.at(90))
)
TONE = LimitedOptions.of(OUTPUT, at_level(tone(1000, 4 * RATE_HZ), 70) * [1, 1])
streams = []


class NotedStream(sounddevice.OutputStream):
    def start(self):
        super().start()
        streams.append(self)


def service(interface):
    """Return an interface of the latest stream's real session."""
    stream = ctypes.c_void_p(int(sounddevice._ffi.cast("uintptr_t", streams[-1]._ptr)))
    client = ctypes.POINTER(pycaw.IAudioClient)()
    ctypes.CDLL(sounddevice._libname).PaWasapi_GetAudioClient(stream, ctypes.byref(client), 1)
    client.AddRef()
    return client.GetService(interface._iid_).QueryInterface(interface)


def fill_wines_gaps():
    sounddevice.OutputStream = NotedStream
    endpoint, sessions = pycaw.IAudioEndpointVolume, pycaw.IAudioSessionManager2
    endpoint.GetChannelCount = lambda _: 2
    endpoint.GetChannelVolumeLevelScalar = lambda self, _: self.GetMasterVolumeLevelScalar()
    sessions.GetAudioSessionControl = lambda *_: service(pycaw.IAudioSessionControl)
    sessions.GetSimpleAudioVolume = lambda *_: service(pycaw.ISimpleAudioVolume)


def play(change):
    def make_the_change():
        comtypes.CoInitialize()
        change(service(pycaw.ISimpleAudioVolume))

    def progress():
        if mix.heard_frames > RATE_HZ / 2 and timer.ident is None:
            timer.start()

    mix, timer = Mix(TONE), Timer(0, make_the_change)
    try:
        return player.play(mix, Event(), progress)
    except AudioError as error:
        return error
    finally:
        player.abort()


player = DevicePlayer()
print(player.connect(None), "in Wine as it is:", player.route())
fill_wines_gaps()
print(player.connect(None), "with the gaps filled:", player.route())
print("No change:", play(lambda volume: None))
print("Muted:", play(lambda volume: volume.SetMute(True, None)))
for _ in range(10):
    print("Halved:", play(lambda volume: volume.SetMasterVolume(0.5, None)))
