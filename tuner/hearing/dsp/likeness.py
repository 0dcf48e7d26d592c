"""This module says whether two sounds are so alike that nobody could prefer one."""

import numpy as np

from tuner.hearing.dsp.bands import stft
from tuner.hearing.levels import Samples

_LOUDNESS_EXPONENT = 0.6
_FLOOR = 1e-3
"""What lies this far under the strongest component, such as dither, is taken for silence."""
_LEAST_DIFFERENCE = 0.02
"""A change of 0.3 dB in the whole sound makes this much difference."""


def sound_alike(first: Samples, second: Samples) -> bool:
    """Compare short-time spectra on a scale like that of loudness. Phase is left out."""
    frames, apart, whole = min(len(first), len(second)), 0.0, 0.0
    for channels in zip(first[:frames].T, second[:frames].T, strict=True):
        spectra = np.abs([stft(each) for each in channels])
        one, other = np.maximum(spectra, _FLOOR * spectra.max()) ** _LOUDNESS_EXPONENT
        apart += float(np.square(one - other).sum())
        whole += float(np.square(one).sum())
    return apart <= _LEAST_DIFFERENCE**2 * whole
