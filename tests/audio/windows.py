"""Stand-ins for PortAudio and for pycaw's interfaces, which refuse what Windows refuses."""

import sys
import threading
from types import SimpleNamespace

from tuner.audio.playback import route_watch

SPEAKERS = "Speakers (Realtek(R) Audio)"
BOOTH = "Headphones (Focusrite Scarlett 2i2)"
WINDOWS = {
    "MME": ["Microsoft Sound Mapper - Output", SPEAKERS, BOOTH[:31]],
    "Windows DirectSound": ["Primary Sound Driver", SPEAKERS, BOOTH],
    "Windows WASAPI": [BOOTH, SPEAKERS],
    "Windows WDM-KS": ["Speakers (Realtek HD Audio output)", BOOTH],
}


class Stream(SimpleNamespace):
    def start(self):
        self.active = True

    def abort(self, **_):
        self.active = False

    close = abort


class PortAudio:
    """Its mixer runs at 44.1 kHz, and each host API's default is the last output that it lists."""

    PortAudioError = type("PortAudioError", (Exception,), {})
    WasapiSettings = SimpleNamespace
    _initialized = False
    _exit_handler = _terminate = staticmethod(lambda: None)

    def __init__(self, listed):
        self.devices, self.host_apis, self.streams = [], [], []
        self.com = threading.local()
        for api, (api_name, names) in enumerate(listed.items()):
            own = range(len(self.devices), len(self.devices) + len(names))
            self.host_apis.append(
                {"name": api_name, "devices": own, "default_output_device": own[-1]}
            )
            self.devices += [
                {"index": index, "name": name, "hostapi": api, "max_output_channels": 2}
                for index, name in zip(own, names, strict=True)
            ]

    def _initialize(self):
        self.com.initialised = True

    def query_devices(self, index=None):
        return self.devices if index is None else self.devices[index]

    def query_hostapis(self, index=None):
        return self.host_apis if index is None else self.host_apis[index]

    def check_output_settings(self, *, samplerate, extra_settings, **_):
        converts = samplerate == 44_100 or (extra_settings and extra_settings.auto_convert)
        if not (converts and hasattr(self.com, "initialised")):
            raise self.PortAudioError

    def OutputStream(self, **settings):
        self.check_output_settings(**settings)
        name = self.devices[settings["device"]]["name"]
        self.streams.append(Stream(name=name, active=False, **settings | {"latency": 0.14}))
        return self.streams[-1]


class COMError(Exception):
    pass


class Endpoint:
    """An output's sliders, which a test moves. Reading those named in ``failing`` fails."""

    def __init__(self, windows, name):
        self._windows = windows
        self.FriendlyName, self.id = name, f"{{0.0.0.00000000}}.{{{len(name)}}}"
        self.main, self.balance, self.mute = 0.6, (1, 1), 0
        self.own_volume, self.own_mute = 1.0, 0
        self.failing, self.ignores_sessions = set(), False

    @property
    def EndpointVolume(self):
        return self._interface(
            GetMasterVolumeLevelScalar=lambda: self.main,
            GetChannelCount=lambda: len(self.balance),
            GetChannelVolumeLevelScalar=lambda channel: self.main * self.balance[channel],
            GetMute=lambda: self.mute,
        )

    @property
    def AudioSessionManager(self):
        def state():
            return int(not self.ignores_sessions and any(each.active for each in self._streams()))

        if not any(each.active for each in self._streams()):
            raise COMError("there is no session before a stream opens")
        return self._interface(
            GetAudioSessionControl=lambda guid, flags: self._interface(GetState=state),
            GetSimpleAudioVolume=lambda guid, flags: self._interface(
                GetMasterVolume=lambda: self.own_volume, GetMute=lambda: self.own_mute
            ),
        )

    def _streams(self):
        return [each for each in self._windows.streams if each.name == self.FriendlyName]

    def _interface(self, **methods):
        thread = threading.current_thread()

        def checked(name):
            def call(*arguments):
                self._windows.require_com()
                if name in self.failing or threading.current_thread() is not thread:
                    raise COMError(name)
                return methods[name](*arguments)

            return call

        return SimpleNamespace(**{name: checked(name) for name in methods})


class Windows(PortAudio):
    """It takes the place of sounddevice, comtypes and pycaw for the length of a test."""

    def __init__(self, monkeypatch):
        super().__init__(WINDOWS)
        self.speakers, self.booth = Endpoint(self, SPEAKERS), Endpoint(self, BOOTH)
        self.endpoints = [self.speakers, self.booth]
        self.com_threads = []
        comtypes = SimpleNamespace(
            COMError=COMError,
            CoInitialize=lambda: self.com_threads.append(threading.current_thread()),
            CoUninitialize=lambda: self.com_threads.remove(threading.current_thread()),
        )
        pycaw = SimpleNamespace(AudioUtilities=SimpleNamespace(GetAllDevices=self._endpoints))
        for name, module in {
            "sounddevice": self,
            "comtypes": comtypes,
            "pycaw.utils": pycaw,
        }.items():
            monkeypatch.setitem(sys.modules, name, module)
        monkeypatch.setattr(route_watch, "_ON_WINDOWS", True)

    def require_com(self):
        if threading.current_thread() not in self.com_threads:
            raise OSError("CoInitialize has not been called")

    def _endpoints(self, data_flow, device_state):
        """Unless only active outputs are asked for, an unplugged namesake is listed too."""
        self.require_com()
        others = [] if (data_flow, device_state) == (0, 1) else [Endpoint(self, BOOTH)]
        return self.endpoints + others
