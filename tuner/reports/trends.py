"""These sentences say how preference depends on a patient's hearing and starting fit."""

from collections.abc import Iterator, Mapping

import numpy as np

from tuner.arrays import Floats
from tuner.devices.control import Control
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
        clear = np.abs(trend.slopes) > 2 * np.array(trend.standard_errors)
        moves = np.array(trend.slopes) * clear * size / trend.sd
        liked = [
            phrase
            for each in device.controls
            for phrase in _liked(each, moves[device.axes_of(each.name)])
        ]
        found += [f"Those with {whose} prefer {' and '.join(liked)}."] * bool(liked)
    return sorted(found) or [_NO_TREND]


def _liked(control: Control, moves: Floats) -> Iterator[str]:
    """Put a move of the ideal along a control's axes into words."""
    label = phrases.in_sentence(control.label)
    for move, direction in zip(moves, np.eye(len(moves)).tolist(), strict=True):
        if not move:
            continue
        if control.choices:
            yield f"{label} “{control.at(direction)}” {'more' if move > 0 else 'less'} often"
            continue
        rounded = float(f"{abs(move):.2g}")
        size = (
            f"{abs(2**move - 1):.0%}" if control.scale == "log" else f"{rounded:g} {control.unit}"
        )
        yield f"{label} {size.strip()} {'higher' if move > 0 else 'lower'}"
