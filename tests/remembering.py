"""What the product works out from the same inputs is kept, from one test to the next.

The app keeps little of this, to spare memory. But most tests begin with the same patient, the same
sounds and the same first answers. Nothing that limits, plays or writes is remembered.
"""

from collections import deque
from functools import lru_cache, wraps
from threading import Lock

import numpy as np

from tuner.app import planning, stimuli
from tuner.audio.stimuli import sounds
from tuner.audio.stimuli.aid import AidStimuli
from tuner.devices import delivery
from tuner.learning.population import starter
from tuner.storage import strict

fresh_search = planning.search


def remember_across_tests(patch):
    patch.setattr(planning, "search", lambda *given: _RememberingSearch(fresh_search(*given)))
    for owner, name, most, inputs in (
        (sounds, "decoded", 64, _all_arguments),
        (sounds, "decoded_unfiltered", 128, _all_arguments),
        (sounds.Excerpts, "scene", 512, _of_short_bundled_scene),
        (AidStimuli.forecast, "func", 256, _of_forecast_without_processor),
        (AidStimuli, "rendered", 512, _of_short_sound_without_processor),
        (strict, "read", 2048, _all_arguments),
        (strict, "read_model", 64, _all_arguments),
        (planning, "search", 64, _of_search),
    ):
        patch.setattr(owner, name, _remembering(getattr(owner, name), most, inputs))

    # The product's own caches are made larger.
    for owner, name in ((stimuli, "_stimuli"), (starter, "_starter_population")):
        patch.setattr(owner, name, lru_cache(maxsize=64)(getattr(owner, name).__wrapped__))
    patch.setattr(delivery, "_RECENT", deque(maxlen=32))


def _remembering(function, most, inputs):
    """``inputs`` gives all that a call's result depends on, or ``None`` to have it made anew."""
    places = lru_cache(maxsize=most)(lambda _key: [])

    @wraps(function)
    def remembered(*arguments):
        place = [] if (key := inputs(*arguments)) is None else places(key)
        if not place:
            place.append(result := function(*arguments))
            if isinstance(result, np.ndarray):
                result.flags.writeable = False
        return place[0]

    return remembered


def _all_arguments(*arguments):
    return arguments


def _is_bundled(material):
    return {*material.excerpts, material.noise} <= {None, *sounds.bundled_clips()}


def _of_short_bundled_scene(excerpts, index):
    material = excerpts._material
    return (material, index) if material.clip_s and _is_bundled(material) else None


def _of_forecast_without_processor(heard):
    inputs = heard._material, heard._compared.start.model_dump_json()
    return inputs if heard._is_aids_own and _is_bundled(heard._material) else None


def _of_short_sound_without_processor(heard, *rest):
    return (heard, *rest) if heard._material.clip_s and heard._is_aids_own else None


def _of_search(heard, setup, planned, fitted=None):
    return heard, setup.seed, setup.criterion, planned.model_dump_json(), repr(fitted)


class _RememberingSearch:
    """This keeps a search's state after each list of answers, and not only after the latest."""

    def __init__(self, search):
        self.allows, self.offers = search.allows, search.offers
        self._after, self._lock = _remembering(search.after, 64, lambda *both: repr(both)), Lock()

    def after(self, answers, limits):
        with self._lock:
            return self._after(answers, limits)
