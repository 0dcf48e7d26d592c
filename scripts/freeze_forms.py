"""Writes the copy of each stored form that the tests hold the models to.

The copy of a released version is never written again. To change such a form, give it a new version
and an upgrade first. When a version is released, add it to RELEASED.

Run: uv run python scripts/freeze_forms.py
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from tuner.app.library.goals import _GoalFile
from tuner.app.library.talkers import Talker
from tuner.app.library.wording import Wording
from tuner.app.population.file import PopulationFile
from tuner.app.station.settings import Station
from tuner.audio.stimuli.sounds import Sound
from tuner.devices.device import Device
from tuner.devices.recording_set import RecordingSet
from tuner.hearing.audiology.layout import Layout
from tuner.learning.answers import AnsweredPair
from tuner.learning.population.topic import Topic
from tuner.readers.tables.mapping import Corrections
from tuner.session.events import EVENT
from tuner.session.visits.goal import Goal
from tuner.storage.fittings import Fitting
from tuner.storage.follow_ups import FollowUp
from tuner.storage.patient import Hearing, ScreenNeeds
from tuner.storage.upgrades import current_version

FOLDER = Path(__file__).parent.parent / "tests" / "storage" / "forms"
RELEASED = {
    *("store-1", "station-1", "population-1", "device-1"),
    *("store-2", "station-2", "population-2", "device-2", "goal-1"),
}

Schema = dict[str, Any]
_IGNORED = {"title", "description", "discriminator", "required", "$defs", "$ref"}


def forms() -> dict[str, str]:
    """Return each stored form as text, under its name and its present version."""
    in_store = {
        "event": EVENT,
        "hearing": TypeAdapter(Hearing),
        "screen": TypeAdapter(ScreenNeeds),
        "fitting": TypeAdapter(Fitting),
        "follow-up": TypeAdapter(FollowUp),
        "topic": TypeAdapter(Topic),
        "lesson": TypeAdapter(list[AnsweredPair]),
        "device": TypeAdapter(Device),
        "goal": TypeAdapter(Goal),
        "recordings": TypeAdapter(RecordingSet),
        "sound": TypeAdapter(Sound),
        "talker": TypeAdapter(Talker),
        "layout": TypeAdapter(Layout),
        "wording": TypeAdapter(Wording),
        "corrections": TypeAdapter(Corrections),
    }
    files = {"station": Station, "population": PopulationFile, "device": Device, "goal": _GoalFile}
    return {
        f"store-{current_version()}": "".join(map(described, in_store, in_store.values())),
        **{
            f"{name}-{_version(model)}": described(name, TypeAdapter(model))
            for name, model in files.items()
        },
    }


def described(name: str, form: TypeAdapter[Any]) -> str:
    """Return the JSON schema with a line for each field, and without prose or class names."""
    schema = form.json_schema()
    return "".join(sorted(_lines(name, schema, schema.get("$defs", {}))))


def _version(model: type[BaseModel]) -> int:
    field = model.model_json_schema()["properties"]["format"]
    return max(field.get("enum") or [field["const"]])


def _lines(path: str, schema: Schema, definitions: Schema) -> Iterator[str]:
    schema = _resolved(schema, definitions)
    facts = {key: value for key, value in schema.items() if key not in _IGNORED}
    parts = {
        f".{name}" + "?" * (name not in schema.get("required", ())): part
        for name, part in facts.pop("properties", {}).items()
    }
    for key, mark in (("items", "[]"), ("propertyNames", "{key}"), ("additionalProperties", "{}")):
        if isinstance(part := facts.pop(key, None), dict):
            parts[mark] = part
    parts |= {f"[{index}]": part for index, part in enumerate(facts.pop("prefixItems", ()))}
    tag = schema.get("discriminator", {}).get("propertyName")
    for index, part in enumerate([*facts.pop("anyOf", ()), *facts.pop("oneOf", ())]):
        label = _resolved(part, definitions)["properties"][tag]["const"] if tag else index
        parts[f"<{label}>"] = part
    yield f"{path} {json.dumps(facts, sort_keys=True)}\n"
    for step, part in parts.items():
        yield from _lines(path + step, part, definitions)


def _resolved(schema: Schema, definitions: Schema) -> Schema:
    return definitions.get(schema.get("$ref", "").removeprefix("#/$defs/"), {}) | schema


def main() -> None:
    for name, text in forms().items():
        path = FOLDER / f"{name}.txt"
        if name not in RELEASED:
            path.write_text(text, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != text:
            print(f"{name} is released and has changed: give it a new version and an upgrade")


if __name__ == "__main__":
    main()
