"""The simulated aid's own processor: its microphone, and then its noise reduction."""

import math
from collections.abc import Mapping

from tuner.audio.stimuli.sounds import Scene
from tuner.hearing.dsp.noise_reduction import noise_reduced
from tuner.hearing.levels import Samples

_OMNI_SHARE = 0.25
"""A hypercardioid pattern is this, plus the rest times the cosine of the angle from ahead."""
_DIFFUSE_GAIN = math.sqrt(_OMNI_SHARE**2 + (1 - _OMNI_SHARE) ** 2 / 3)
"""This is the pattern's RMS over all directions, since a squared cosine averages a third."""


def aid_features(scene: Scene, parameters: Mapping[str, float | str]) -> Samples:
    """Give the sound that the aid amplifies. The talker is ahead, and the noise all around."""
    if parameters.get("microphone") == "directional" and scene.noise is not None:
        scene = Scene(scene.talker, scene.noise * _DIFFUSE_GAIN)
    depth_db = float(parameters.get("noise-reduction", 0))
    return noise_reduced(scene.mixture, depth_db) if depth_db else scene.mixture
