"""These sentences say how preference depends on a patient's hearing and starting fit."""

from collections.abc import Mapping

from tuner.devices.device import Device
from tuner.learning.population.trends import Trend
from tuner.reports import phrases
from tuner.session.setup import Trait

_TRAITS: dict[str, tuple[float, str]] = {
    Trait.GAIN: (10, "10 dB more gain in the starting fit"),
    Trait.SLOPE: (3, "a starting fit that rises 3 dB more in each octave"),
    Trait.LOSS: (20, "20 dB more hearing loss"),
}
_NO_TREND = "So far, what they prefer does not clearly depend on their loss or their starting fit."


def findings(device: Device, trends: Mapping[str, Trend]) -> list[str]:
    """Say how preference depends on the patient, where that is over two standard errors."""
    found = []
    for name in _TRAITS.keys() & trends.keys():
        (size, whose), trend = _TRAITS[name], trends[name]
        liked = [
            f"{phrases.in_sentence(each.label)} {abs(slope) * size / trend.sd:.2g} {each.unit} "
            + ("higher" if slope > 0 else "lower")
            for each, slope, error in zip(
                device.controls, trend.slopes, trend.standard_errors, strict=True
            )
            if abs(slope) > 2 * error
        ]
        found += [f"Those with {whose} prefer {' and '.join(liked)}."] * bool(liked)
    return sorted(found) or [_NO_TREND]
