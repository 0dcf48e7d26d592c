"""The words that the patient reads have a file for each language, bundled or the clinic's own."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tuner.bundled import resource
from tuner.devices.definition import parse_toml
from tuner.errors import naming
from tuner.readers.files import read_bytes
from tuner.reports.phrases import counted
from tuner.reports.printed.plain_words import HomeWords
from tuner.storage.library import LibraryStore
from tuner.validation import validated

ENGLISH = "English"
_KIND = "wording"
_CLINICS_DEFAULT = "wording"
"""A file that names no language is stored under this name, as every file of format 1 was."""
_OWN = " (own)"


def _holding(*blanks: str) -> AfterValidator:
    def check(text: str) -> str:
        if set(re.findall(r"\{[^{}]*\}|[{}]", text)) != set(blanks):
            raise ValueError(f"must hold {' and '.join(blanks)}, untranslated, and no other braces")
        return text

    return AfterValidator(check)


def _as_table(questions: object) -> object:
    """Read format 1's list of questions, in which each is reported in the words that ask it."""
    if isinstance(questions, list) and all(isinstance(each, str) for each in questions):
        return {each: each for each in questions}
    return questions


_WithOption = Annotated[str, _holding("{option}")]


class Wording(HomeWords, frozen=True, extra="forbid", str_min_length=1, str_max_length=120):
    format: Literal[1, 2]
    language: Annotated[str, Field(max_length=40)]
    questions: Annotated[
        dict[str, str], Field(min_length=1, max_length=12), BeforeValidator(_as_table)
    ]
    """Each key is a question as topics and reports name it. Its value is what the patient reads."""
    introduction: Annotated[str, Field(max_length=500)]
    listen: _WithOption
    playing: _WithOption
    prefer: _WithOption
    prefer_much: _WithOption
    prefer_a_little: _WithOption
    no_difference: str
    """This is the answer "No preference". The key keeps the name that clinics' files use."""
    undo: str
    stop: str
    too_loud: str
    progress: str
    level_question: str
    softer: str
    louder: str
    listen_again: str
    comfortable: str
    hint_listening: str
    hint_answer: str
    hint_lowered: str
    hint_stopped: str
    hint_level: str
    hint_level_stopped: str
    take_a_break: str
    hint_break: str
    next_part: Annotated[str, _holding("{part}", "{parts}")]
    next_question: str
    ready: str
    waiting: str
    problem: str
    way_out: Annotated[str, _holding("{keys}")]
    done: str

    @model_validator(mode="before")
    @classmethod
    def _without_retired(cls, words: dict[str, object]) -> dict[str, object]:
        """Pass over the one key that a clinic's file may hold, and that no screen shows."""
        return {key: text for key, text in words.items() if key != "hint_practice"}


def spoken(language: str) -> str:
    """A clinic's correction of a bundled language is the same language to the ear."""
    return language.removesuffix(_OWN)


def needs_talker(language: str) -> bool:
    """Say whether the bundled talker is known to speak another language than this."""
    return spoken(language) not in (ENGLISH, _CLINICS_DEFAULT)


def bundled_translations() -> dict[str, str]:
    """Give the text of each bundled language's file, by the language's name."""
    files = sorted(resource("wording").glob("*.toml"))
    return {file.stem: file.read_text("utf-8") for file in files}


def load_wording(translation: str = "") -> Wording:
    """Load the wording. What a translation lacks stays in English, so it survives new releases."""
    return Wording.model_validate(_english() | tomllib.loads(translation))


def left_in_english(translation: str) -> list[str]:
    """List the keys of the patient's words that a translation lacks."""
    given = {*tomllib.loads(translation), "format", "language"}
    return [key for key in Wording.model_fields if key not in given]


def _english() -> dict[str, object]:
    return tomllib.loads(resource("wording", f"{ENGLISH}.toml").read_text("utf-8"))


def read_translation(path: Path) -> str:
    with naming(path):
        content = read_bytes(path, most_mb=1)
        validated(Wording, **_english() | parse_toml(content))
    return content.decode("utf-8-sig")


@dataclass(frozen=True)
class Language:
    title: str
    translation: str
    """This is the text of the language's file."""
    caution: str = ""

    @property
    def wording(self) -> Wording:
        return load_wording(self.translation)


@dataclass(frozen=True)
class Languages:
    library_store: LibraryStore

    def by_name(self) -> dict[str, Language]:
        unreviewed = "translated by a language model, and not reviewed"
        bundled = {
            name: Language(name, text, "" if name == ENGLISH else unreviewed)
            for name, text in bundled_translations().items()
        }
        own = self.library_store.bodies(_KIND)
        return bundled | {name: _own_language(name, text) for name, text in own.items()}

    def resolve(self, name: str | None) -> str:
        """Give this name, or the clinic's default if none was chosen or it has been removed."""
        offered = self.by_name()
        return next(each for each in (name, _CLINICS_DEFAULT, ENGLISH) if each and each in offered)

    def add(self, path: Path) -> None:
        translation = read_translation(path)
        name = tomllib.loads(translation).get("language") or _CLINICS_DEFAULT
        name += _OWN * (name in bundled_translations())
        self.library_store.put(_KIND, name, translation, {})


def _own_language(name: str, translation: str) -> Language:
    title = "The clinic’s own wording" if name == _CLINICS_DEFAULT else name
    missing = len(left_in_english(translation))
    caution = f"{counted(missing, 'line')} left in English" if missing else ""
    return Language(title, translation, caution)
