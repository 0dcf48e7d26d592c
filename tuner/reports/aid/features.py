"""Says how an aid's features change, in the words of a fitting program."""

from tuner.devices.options import Value
from tuner.hearing.audiology.features import Features

MAKERS_DIFFER = "Makers’ versions of these features differ, so choose the nearest and check it."
_MEDIUM_DB, _STRONG_DB = 5, 8
"""Makers' steps are about 3, 6, 8 and 10 dB."""
_LABELS = {
    "noise-reduction": "Noise reduction",
    "microphone": "Microphone",
    "speed": "Compression speed",
    "dome": "Dome",
}
_CHOICES = {"omni": "omnidirectional", "as worn": "open"}


def strength(noise_reduction_db: float) -> str:
    if not noise_reduction_db:
        return "off"
    if noise_reduction_db < _MEDIUM_DB:
        return "mild"
    return "medium" if noise_reduction_db < _STRONG_DB else "strong"


def value_text(value: Value) -> str:
    """Write a feature's value. Noise reduction alone is a number."""
    if isinstance(value, str):
        return _CHOICES.get(value, value)
    return f"{strength(value)} ({value:g} dB)"


def feature_instructions(worn: Features, features: Features) -> list[str]:
    return [f"{_LABELS[name]}: {value_text(v)}." for name, v in features.unlike(worn).items()]


def in_use(features: Features) -> str:
    """List the features that are not as a plain aid's. With none, the text is empty."""
    values = features.unlike(Features())
    return ", ".join(f"{_LABELS[name].lower()} {value_text(v)}" for name, v in values.items())


def not_exported(features: Features) -> list[str]:
    """Give the note for a file that holds gain alone."""
    listed = in_use(features)
    return [f"This file holds gain alone. It CANNOT HOLD, and leaves out: {listed}."] * bool(listed)
