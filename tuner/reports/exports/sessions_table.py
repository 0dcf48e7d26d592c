"""Exports many sessions as one table of choices, which ``tuner fit`` reads as it is."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from tuner.devices.device import Device
from tuner.devices.options import Option
from tuner.devices.recording_set import RecordingSet, index_of
from tuner.readers.observations.headings import LAB_LABELS
from tuner.readers.observations.table import NOT_FEATURES
from tuner.readers.tables.headers import key
from tuner.readers.tables.writing import as_text, csv_bytes
from tuner.reports.exports.marking import MARKS
from tuner.session.trial import OPTION_NAMES
from tuner.storage.store import StoredSession


class Feature(NamedTuple):
    """Sessions share a column where their features have the same name and meaning."""

    name: str
    meaning: str


Described = dict[Feature, list[float]]
"""This gives each feature's value for each of some options."""


def setting_features(device: Device, options: Sequence[Option]) -> Described:
    """Give each control and its square, so that a linear utility can peak inside the range."""
    described = {}
    for control in device.controls:
        meaning = control.model_dump_json(include={"unit", "shape", "ears"})
        values = [control.coordinates(option[control.name])[0] for option in options]
        described[Feature(control.name, meaning)] = values
        described[Feature(f"{control.name}_squared", meaning)] = [value**2 for value in values]
    return described


def recording_features(recordings: RecordingSet, options: Sequence[Option]) -> Described:
    """Give the set's features and their squares, or else an indicator for each candidate."""
    played = [recordings.candidates[index_of(option)] for option in options]
    described, meaning = {}, recordings.identity
    for place, name in enumerate(recordings.feature_names):
        described[Feature(name, meaning)] = values = [each.features[place] for each in played]
        if len({each.features[place] for each in recordings.candidates}) > 2:
            described[Feature(f"{name}_squared", meaning)] = [value**2 for value in values]
    return described or {
        Feature(f"is_{candidate.name}", meaning): [float(each is candidate) for each in played]
        for candidate in recordings.candidates
    }


def sessions_table(
    stored_sessions: Iterable[tuple[StoredSession, Mapping[str, str]]],
    features_of: Callable[[StoredSession, Sequence[Option]], Described],
) -> bytes:
    """Export a row for each option of each answer that counts.

    Each record comes with any cells that are to stand in place of its own, by heading.
    A feature that a session does not have is 0 in both options, so it bears on no choice there.
    Each session becomes text as soon as it is read, and is padded once all the columns are known.
    """
    devices: dict[Feature, str] = {}
    asked: Counter[str] = Counter()
    blocks = []
    for stored, masks in stored_sessions:
        trials, compared = stored.session.answered_trials, stored.session.setup.compared
        options = [option for each in stored.session.as_heard(trials) for option in each.options]
        described = features_of(stored, options)
        for feature in described:
            devices.setdefault(feature, compared.subject.title)
        absent = [0.0] * len(options)
        values = zip(*(described.get(feature, absent) for feature in devices), strict=True)
        rows = zip(_labels(stored, masks, asked[stored.patient]), values, strict=True)
        asked[stored.patient] += len(trials)
        text = csv_bytes(([*labels, *(f"{x:.10g}" for x in row)] for labels, row in rows), "utf-8")
        blocks.append((text, len(devices)))
    header = csv_bytes([[*LAB_LABELS, *_headings(devices)]])
    padded = (text.replace(b"\r\n", b",0" * (len(devices) - n) + b"\r\n") for text, n in blocks)
    return b"".join([header, *padded])


def _labels(
    stored: StoredSession, masks: Mapping[str, str], asked_before: int
) -> Iterable[list[object]]:
    """Give the cells under ``LAB_LABELS`` for each option. A patient's trials are numbered on."""
    setup = stored.session.setup
    common = {name: mark(stored) for name, mark in MARKS.items()} | {
        "subject": as_text(stored.patient),
        "device": _one_line(setup.compared.subject.title),
        "sound": _one_line(setup.material.label),
    }
    for number, each in enumerate(stored.session.answered_trials, start=asked_before + 1):
        cells = common | {
            "trial": number,
            "strength": each.answer.strength,
            "role": each.trial.role,
            "time": each.answered.at.isoformat(timespec="seconds"),
            "response_s": f"{each.response_s:.2f}",
            "excerpt": each.trial.excerpt + 1,
        }
        for place, option in enumerate(OPTION_NAMES):
            cells |= {"option": option, "chosen": int(each.choice == place)}
            yield [masks.get(name, cells[name]) for name in LAB_LABELS]


def _headings(devices: dict[Feature, str]) -> list[str]:
    """Head each column with its feature's name, and its device's where that is not enough."""
    uses = Counter(map(key, [*LAB_LABELS, *NOT_FEATURES, *(each.name for each in devices)]))
    headings, seen = [], Counter[str]()
    for feature, device in devices.items():
        heading = feature.name if uses[key(feature.name)] == 1 else f"{feature.name} ({device})"
        heading = heading.replace(",", " ")  # A comma would split it in --features.
        seen[key(heading)] += 1
        repeat = seen[key(heading)]
        headings.append(_one_line(heading if repeat == 1 else f"{heading} {repeat}"))
    return headings


def _one_line(text: str) -> str:
    return " ".join(text.split())
