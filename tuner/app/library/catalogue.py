"""The catalogue lists what a session can use, whether it is bundled or the clinic added it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from threading import Event

from tuner.app.library.goals import bundled_goal_files, read_goal
from tuner.app.library.intake import Intake
from tuner.app.library.talkers import Talkers
from tuner.app.library.wording import Languages, Wording
from tuner.app.station.agreements import DeviceFile
from tuner.audio.stimuli.sounds import Sound, SoundKind, bundled_clips, bundled_sounds
from tuner.bundled import resource
from tuner.devices.device import DEFAULT_DEVICE, Device, bundled_devices, load_device
from tuner.devices.recording_set import Candidate, RecordingSet
from tuner.errors import InputError, naming
from tuner.hearing.audiology.layout import Layout, bundled_layouts
from tuner.readers.recording_table import LONGEST_NAME, read_recording_table
from tuner.reports.phrases import counted
from tuner.session.visits.goal import Goal
from tuner.storage.library import LibraryStore
from tuner.validation import revised

_LAYOUT = "layout"
"""Layouts are chosen and described beside a patient's fit, so the Library page lists none."""


class EntryKind(StrEnum):
    GOAL = "goal"
    DEVICE = "device"
    RECORDINGS = "recordings"
    SOUND = "sound"
    WORDING = "wording"


def example_recordings() -> Path:
    return resource("recordings", "Noise reduction (example)", "table.csv")


def example_devices() -> dict[str, list[Path]]:
    """Give the files of each example, by what it shows. The device file comes first."""
    folder = resource("processors")
    return {
        "Gain alone": [bundled_devices()[DEFAULT_DEVICE]],
        "A Python function": [folder / "wiener.toml", folder / "wiener.py"],
        "A command": [folder / "shelf.toml", folder / "shelf.py"],
        "openMHA’s compressor": [folder / "openmha-compressor.toml"],
    }


@cache
def bundled_goals() -> dict[str, Goal]:
    sounds, devices = bundled_sounds(), {name: load_device(name) for name in bundled_devices()}
    return {name: read_goal(path, sounds, devices) for name, path in bundled_goal_files().items()}


@dataclass(frozen=True)
class Library:
    """An addition takes the place of one with the same name. Sessions keep what they began with."""

    library_store: LibraryStore

    def goals(self) -> dict[str, Goal]:
        return bundled_goals() | self.library_store.entries(EntryKind.GOAL, Goal)

    def goal(self, name_or_path: str | Path) -> Goal:
        """Give the goal of this name, or else the one in the TOML file at this path."""
        named = self.goals().get(str(name_or_path))
        return named or read_goal(Path(name_or_path), self.sounds(), self.devices())

    def devices(self) -> dict[str, Device]:
        own = self.library_store.entries(EntryKind.DEVICE, Device)
        return {name: load_device(name) for name in bundled_devices()} | own

    def recording_sets(self) -> dict[str, RecordingSet]:
        return self.library_store.entries(EntryKind.RECORDINGS, RecordingSet)

    def subjects(self) -> list[Device | RecordingSet]:
        of_goals = [goal.device for goal in self.goals().values()]
        return [*self.devices().values(), *self.recording_sets().values(), *of_goals]

    def sounds(self) -> dict[str, Sound]:
        own = self.library_store.entries(EntryKind.SOUND, Sound)
        return bundled_sounds() | own

    def layouts(self) -> dict[str, Layout]:
        return self.library_store.entries(_LAYOUT, Layout) | bundled_layouts()

    def add_layout(self, layout: Layout) -> None:
        if layout.name in bundled_layouts():
            raise InputError(f"“{layout.name}” is a bundled layout’s name: choose another")
        self.library_store.put(_LAYOUT, layout.name, layout.model_dump_json(), {})

    def remove_layout(self, name: str) -> None:
        self.library_store.remove(_LAYOUT, name)

    @property
    def languages(self) -> Languages:
        return Languages(self.library_store)

    @property
    def talkers(self) -> Talkers:
        return Talkers(self.library_store, self.library_store.entries(EntryKind.SOUND, Sound))

    def wording(self, language: str | None = None) -> Wording:
        """Give the patient's words in this language, or else in the clinic's default."""
        return self.languages.by_name()[self.languages.resolve(language)].wording

    def listing(self, kind: EntryKind) -> dict[str, str]:
        """Give a line about each entry, keyed by its name."""
        match kind:
            case EntryKind.GOAL:
                return {name: f"{each.title}: {each.kind}" for name, each in self.goals().items()}
            case EntryKind.DEVICE:
                return {
                    name: each.title + (f": runs {each.processor.name}" if each.processor else "")
                    for name, each in self.devices().items()
                }
            case EntryKind.RECORDINGS:
                return {
                    name: f"{name}: {counted(len(each.candidates), 'candidate')}, "
                    + counted(len(each.candidates[0].clips), "excerpt")
                    for name, each in self.recording_sets().items()
                }
            case EntryKind.SOUND:
                return {
                    name: f"{name}: {each.kind}"
                    + f", {counted(len(each.clips), 'excerpt')}"
                    * (each.kind is not SoundKind.NOISE)
                    for name, each in self.sounds().items()
                }
            case EntryKind.WORDING:
                return {
                    name: each.title
                    + (f", spoken by {talker.label}" if (talker := self.talkers.of(name)) else "")
                    + (each.caution and f": {each.caution}")
                    for name, each in self.languages.by_name().items()
                }

    def is_own(self, kind: EntryKind, name: str) -> bool:
        return name in self.library_store.bodies(kind)

    def remove(self, kind: EntryKind, name: str) -> None:
        if kind is EntryKind.SOUND:
            self.talkers.forget(name)
        self.library_store.remove(kind, name)

    def add_goal(self, path: Path) -> None:
        """Add a goal. It keeps its device and its sounds, even if their own entries are removed."""
        goal = read_goal(path, self.sounds(), self.devices())
        if goal.name in bundled_goals():
            raise InputError(f"{path}: name: {goal.name!r} is a bundled goal’s: choose another")
        self._keep_goal(goal)

    def _keep_goal(self, goal: Goal) -> None:
        own = goal.material.clips - bundled_clips().keys()
        clips = {clip: self.library_store.clip(clip) for clip in own}
        self.library_store.put(EntryKind.GOAL, goal.name, goal.model_dump_json(), clips)

    def read_device(self, path: Path) -> DeviceFile:
        file = DeviceFile.read(path)
        if (name := file.device.name) in bundled_devices():
            raise InputError(f"{path}: name: {name!r} is a bundled device’s: choose another")
        return file

    def add_device(self, file: DeviceFile) -> None:
        """Add a device. If it has code, the user must have read that and agreed to run it."""
        device = file.device
        if file.code:
            file.agree(self.library_store.folder)
        self.library_store.put(EntryKind.DEVICE, device.name, device.model_dump_json(), {})
        # The code that such a goal was added with can no longer be run.
        for goal in self.library_store.entries(EntryKind.GOAL, Goal).values():
            if goal.device.processor and goal.device.name == device.name:
                self._keep_goal(revised(goal, device=device))

    def add_recordings(self, table: Path, stop: Event) -> list[str]:
        """Add a set, named after the table's folder, and return remarks on its files."""
        with naming(table):
            feature_names, listed = read_recording_table(table)
        intake = Intake(stop)
        candidates = [
            Candidate(name=each.name, features=each.features, clips=intake.recordings(each.files))
            for each in listed
        ]
        title = table.absolute().parent.name[:LONGEST_NAME] or table.stem
        added = RecordingSet(title=title, feature_names=feature_names, candidates=candidates)
        self.library_store.put(EntryKind.RECORDINGS, title, added.model_dump_json(), intake.clips)
        return intake.remarks()

    def add_sound(self, kind: SoundKind, paths: Sequence[Path], stop: Event) -> list[str]:
        """Add one sound, named after its file or its files' folder, and return remarks on them."""
        first = paths[0].absolute()
        label = (first.parent.name if paths[1:] else "") or first.stem
        taken = label.casefold() in map(str.casefold, bundled_sounds())
        label = label[:LONGEST_NAME] + " (own)" * taken
        if kind is SoundKind.NOISE and paths[1:]:
            raise InputError("A noise is one file: add them one at a time")
        intake = Intake(stop)
        clips = [intake.noise(first)] if kind is SoundKind.NOISE else intake.excerpts(paths)
        added = Sound(label=label, kind=kind, clips=tuple(clips))
        return self.keep_sound(added, intake.clips) + intake.remarks()

    def keep_sound(self, sound: Sound, clips: Mapping[str, bytes]) -> list[str]:
        """Keep a sound, and return a remark if it takes the place of a language's talker."""
        was_talker = self.talkers.forget(sound.label)
        self.library_store.put(EntryKind.SOUND, sound.label, sound.model_dump_json(), clips)
        remark = f"The earlier {sound.label} was a language’s talker: choose one again."
        return [remark] * was_talker
