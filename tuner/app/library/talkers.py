"""One of the clinic's own speech sounds can be the usual talker for a language."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from tuner.app.library.intake import FEWEST_TALKER_EXCERPTS
from tuner.app.library.wording import spoken
from tuner.audio.stimuli.sounds import Sound, SoundKind
from tuner.errors import InputError
from tuner.storage.library import LibraryStore

_KIND = "talker"


class Talker(BaseModel, frozen=True):
    """This is stored under the name of its language."""

    format: Literal[1] = 1
    sound: str


@dataclass(frozen=True)
class Talkers:
    library_store: LibraryStore
    own_sounds: dict[str, Sound]

    def speech(self) -> dict[str, Sound]:
        return {n: each for n, each in self.own_sounds.items() if each.kind is SoundKind.SPEECH}

    def of(self, language: str) -> Sound | None:
        talker = self.library_store.entries(_KIND, Talker).get(spoken(language))
        return self.speech().get(talker.sound) if talker else None

    def choose(self, language: str, name: str | None) -> None:
        """Make this sound the language's talker. With no name, each goal has its own again."""
        if name is None:
            self.library_store.remove(_KIND, spoken(language))
            return
        if (count := len(self.speech()[name].clips)) < FEWEST_TALKER_EXCERPTS:
            raise InputError(
                f"A talker needs {FEWEST_TALKER_EXCERPTS} excerpts, so that the blind check has "
                f"fresh ones, and {name} has {count}. Add about a minute of speech"
            )
        self.library_store.put(_KIND, spoken(language), Talker(sound=name).model_dump_json(), {})

    def forget(self, name: str) -> bool:
        """Take a sound from its languages, and say whether it had any.

        A later sound of the same name may be in another language, so it does not inherit them.
        """
        talkers = self.library_store.entries(_KIND, Talker)
        languages = [language for language, each in talkers.items() if each.sound == name]
        for language in languages:
            self.library_store.remove(_KIND, language)
        return bool(languages)
