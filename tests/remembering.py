"""What the product works out from the same inputs is kept, from one test to the next.

The app keeps little of this, to spare memory. But most tests begin with the same patient, the same
sounds and the same first answers. Nothing that limits, plays or stores a sound is kept here.
"""

from collections import deque
from functools import cache, lru_cache, partial
from threading import Lock

from tuner.app import planning, stimuli
from tuner.audio.stimuli import sounds
from tuner.devices import delivery
from tuner.readers.sounds import decoded_unfiltered
from tuner.storage import strict

_scene, _search = sounds.Excerpts.scene, planning.search


def remember_sounds(patch):
    patch.setattr(sounds, "decoded_unfiltered", cache(lambda c: _read_only(decoded_unfiltered(c))))
    patch.setattr(sounds.Excerpts, "scene", _remembered_scene)
    patch.setattr(stimuli, "_stimuli", lru_cache(maxsize=64)(stimuli._stimuli.__wrapped__))
    patch.setattr(delivery, "_RECENT", deque(maxlen=32))


def remember_parsing(patch):
    for name in ("read", "read_model"):
        patch.setattr(strict, name, lru_cache(maxsize=1024)(getattr(strict, name)))


def remember_searches(patch):
    patch.setattr(planning, "search", _remembered_search)


def forget_searches(patch):
    patch.setattr(planning, "search", _search)


@lru_cache(maxsize=512)
def _place_for(*_inputs):
    """Give a list in which to keep the one result of these inputs."""
    return []


def _remembered(work_out, *inputs):
    if not (place := _place_for(*inputs)):
        place.append(work_out())
    return place[0]


def _read_only(samples):
    samples.flags.writeable = False
    return samples


def _remembered_scene(excerpts, index):
    material = excerpts._material
    if not (material.clip_s and {*material.excerpts, material.noise} <= _bundled()):
        return _scene(excerpts, index)
    return _remembered(lambda: _scene(excerpts, index), material, index)


def _bundled():
    return {None, *sounds.bundled_clips()}


def _remembered_search(stimuli, setup, planned, fitted=None):
    inputs = stimuli, setup.seed, setup.criterion, planned.model_dump_json(), repr(fitted)
    return _remembered(lambda: _Remembering(_search(stimuli, setup, planned, fitted)), *inputs)


class _Remembering:
    """This search keeps its state after every list of answers, and not only after the latest."""

    def __init__(self, search):
        self._search, self._lock = search, Lock()
        self.allows, self.offers = search.allows, search.offers

    def after(self, answers, limits):
        with self._lock:
            work_out = partial(self._search.after, answers, limits)
            return _remembered(work_out, self, repr((answers, limits)))
