"""This module finds the stimuli of a setup, among the bundled sounds and the clinic's own."""

from functools import lru_cache, partial

from pydantic import TypeAdapter

from tuner.app.kinds import kind_of
from tuner.audio.stimuli.protocol import Stimuli
from tuner.audio.stimuli.sounds import bundled_clips
from tuner.session.material import Material
from tuner.session.setup import Compared, Setup
from tuner.storage.library import LibraryStore

_COMPARED: TypeAdapter[Compared] = TypeAdapter(Compared)


def stimuli_of(setup: Setup, library_store: LibraryStore | None) -> Stimuli:
    """Give a setup's stimuli. The latest are cached, as measuring the excerpts takes a second."""
    needed = None if setup.clips <= bundled_clips().keys() else library_store
    return _stimuli(setup.compared.model_dump_json(), setup.material, needed)


def read_clip(library_store: LibraryStore | None, clip: str) -> bytes:
    if library_store is None or clip in bundled_clips():
        return bundled_clips()[clip].read_bytes()
    return library_store.clip(clip)


@lru_cache(maxsize=3)
def _stimuli(compared_json: str, material: Material, library_store: LibraryStore | None) -> Stimuli:
    read = partial(read_clip, library_store)
    compared = _COMPARED.validate_json(compared_json)
    return kind_of(compared.subject).stimuli(compared, material, read)
