"""This module finds the stimuli of a setup, among the bundled sounds and the clinic's own."""

from functools import lru_cache, partial

from pydantic import TypeAdapter

from tuner.app.kinds import kind_of
from tuner.app.station.agreements import agreed_code, processor_of
from tuner.audio.stimuli.aid import AidStimuli
from tuner.audio.stimuli.protocol import Stimuli
from tuner.audio.stimuli.sounds import bundled_clips
from tuner.devices.processor import ProcessorSpec
from tuner.session.material import Material
from tuner.session.setup import AidSetup, Compared, Setup
from tuner.storage.library import LibraryStore

_COMPARED: TypeAdapter[Compared] = TypeAdapter(Compared)


def stimuli_of(setup: Setup, library_store: LibraryStore | None) -> Stimuli:
    """Give a setup's stimuli. The latest are cached, as measuring the excerpts takes a second."""
    is_bundled = setup.clips <= bundled_clips().keys() and not _processor(setup.compared)
    needed = None if is_bundled else library_store
    return _stimuli(setup.compared.model_dump_json(), setup.material, needed)


def require_agreed(setup: Setup, library_store: LibraryStore) -> None:
    """Refuse a setup whose processor may not be run, even if its sounds so far are cached."""
    if processor := _processor(setup.compared):
        agreed_code(processor, library_store.folder)


def read_clip(library_store: LibraryStore | None, clip: str) -> bytes:
    if library_store is None or clip in bundled_clips():
        return bundled_clips()[clip].read_bytes()
    return library_store.clip(clip)


@lru_cache(maxsize=3)
def _stimuli(compared_json: str, material: Material, library_store: LibraryStore | None) -> Stimuli:
    read = partial(read_clip, library_store)
    compared = _COMPARED.validate_json(compared_json)
    if isinstance(compared, AidSetup) and compared.device.processor:
        processor = processor_of(compared.device, library_store.folder if library_store else None)
        return AidStimuli(compared, material, read, processor)
    return kind_of(compared.subject).stimuli(compared, material, read)


def _processor(compared: Compared) -> ProcessorSpec | None:
    return compared.device.processor if isinstance(compared, AidSetup) else None
