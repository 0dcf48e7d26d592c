"""The outputs that PortAudio lists, and the names by which Tuner remembers them.

On Windows, PortAudio lists each output up to four times, once for each host API. Tuner uses only
WASAPI there, which gives the whole name that Windows shows, plays through the system's volume, and
has no stand-in for "whichever output is the default".
"""

from typing import Any

from tuner.errors import AudioError
from tuner.hearing.levels import RATE_HZ

_WASAPI = "Windows WASAPI"
_MME_NAME_LENGTH = 31
"""MME cuts a name to this length, counted in UTF-16."""


def names(sd: Any) -> list[str]:
    """Return the distinct names of the stereo outputs."""
    return list(dict.fromkeys(_name(sd, device) for device in _stereo_outputs(sd)))


def default_name(sd: Any) -> str:
    if wasapi := _wasapi(sd):
        return _name(sd, sd.query_devices(wasapi["default_output_device"]))
    return _name(sd, sd.query_devices(kind="output"))


def stream_settings(sd: Any, name: str) -> dict[str, Any]:
    """Return the arguments with which sounddevice checks or opens the output of this name."""
    return _settings(sd, _index(sd, name), channels=2)


def microphone_settings(sd: Any) -> dict[str, Any]:
    """Return the arguments with which sounddevice opens the system's default microphone."""
    wasapi = _wasapi(sd)
    index = wasapi["default_input_device"] if wasapi else sd.query_devices(kind="input")["index"]
    return _settings(sd, index, channels=1)


def _settings(sd: Any, index: int, channels: int) -> dict[str, Any]:
    return {
        "device": index,
        "samplerate": RATE_HZ,
        "channels": channels,
        "dtype": "float32",
        # Otherwise WASAPI refuses any rate but that of the system's mixer.
        "extra_settings": sd.WasapiSettings(auto_convert=True) if uses_wasapi(sd) else None,
    }


def uses_wasapi(sd: Any) -> bool:
    return _wasapi(sd) is not None


def present_name(older_name: str) -> str:
    """Return today's name for an output that Tuner 0.1.0 named with its host API on Windows.

    Two kinds of name are left as they are, and so match no output. One that MME may have cut could
    belong to another device, and WDM-KS bypasses the system's mixer, so its levels may differ.
    """
    for host_api in (_WASAPI, "Windows DirectSound", "MME"):
        name = older_name.removesuffix(f" ({host_api})")
        is_cut = host_api == "MME" and len(name.encode("utf-16-le")) >= 2 * _MME_NAME_LENGTH
        if name != older_name and not is_cut:
            return name
    return older_name


def _index(sd: Any, name: str) -> int:
    """Return the present index of the one output that has this name.

    Indices shift as devices come and go, so Tuner remembers an output only by its name.
    """
    indices = [int(each["index"]) for each in _stereo_outputs(sd) if _name(sd, each) == name]
    if not indices:
        raise AudioError(
            f"No sound: the output {name} is not there. Connect it, or choose another on the "
            "Station page"
        )
    if len(indices) > 1:
        raise AudioError(
            f"No sound: {len(indices)} outputs are called {name}, and Tuner cannot tell them "
            "apart. Unplug or rename all but one, or choose another on the Station page"
        )
    return indices[0]


def _wasapi(sd: Any) -> dict[str, Any] | None:
    return next((each for each in sd.query_hostapis() if each["name"] == _WASAPI), None)


def _stereo_outputs(sd: Any) -> list[dict[str, Any]]:
    wasapi = _wasapi(sd)
    devices = map(sd.query_devices, wasapi["devices"]) if wasapi else sd.query_devices()
    return [device for device in devices if device["max_output_channels"] >= 2]


def _name(sd: Any, device: dict[str, Any]) -> str:
    host_api = sd.query_hostapis(device["hostapi"])["name"]
    return str(device["name"]) if host_api == _WASAPI else f"{device['name']} ({host_api})"
