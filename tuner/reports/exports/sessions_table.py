"""Exports many sessions as one table of choices, which ``tuner fit`` reads as it is."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from tuner.devices.control import Control
from tuner.devices.device import Device
from tuner.devices.options import Option, Value
from tuner.devices.recording_set import RecordingSet, index_of
from tuner.readers.observations.headings import AS_HEARD, AS_SET, LAB_LABELS, is_lab_value
from tuner.reports.exports.columns import Block, Cells, Column, Masked, joined, meaning_of
from tuner.session.state import AnsweredTrial
from tuner.session.trial import OPTION_NAMES
from tuner.storage.store import StoredSession


def setting_cells(device: Device, as_set: Sequence[Option], as_heard: Sequence[Option]) -> Cells:
    """Give the features of what was heard, and then each control as it was set and heard."""
    cells: Cells = {}
    for control in device.controls:
        cells |= _features(control, [option[control.name] for option in as_heard])
    for prefix, options in ((AS_SET, as_set), (AS_HEARD, as_heard)):
        for control in device.controls:
            column = Column(prefix + control.name, meaning_of(control))
            cells[column] = [option[control.name] for option in options]
    return cells


def recording_cells(recordings: RecordingSet, options: Sequence[Option]) -> Cells:
    """Give the set's features and their squares, or else an indicator for each candidate."""
    played = [recordings.candidates[index_of(option)] for option in options]
    cells: Cells = {}
    for place, name in enumerate(recordings.feature_names):
        values = [each.features[place] for each in played]
        if len({each.features[place] for each in recordings.candidates}) > 2:
            cells |= _with_squares(name, recordings.identity, values)
        else:
            cells[_feature(name, recordings.identity)] = values
    return cells or {
        _feature(f"is_{candidate.name}", recordings.identity): [e is candidate for e in played]
        for candidate in recordings.candidates
    }


def sessions_table(
    sessions: Iterable[Masked],
    cells_of: Callable[[StoredSession, Sequence[Option], Sequence[Option]], Cells],
) -> bytes:
    """Export a row for each option of each answer that counts. Trials are numbered by patient."""

    def blocks() -> Iterator[Block]:
        asked: Counter[str] = Counter()
        for stored, masks in sessions:
            trials = stored.session.answered_trials
            as_set = [option for each in trials for option in each.trial.options]
            as_heard = [e for pair in stored.session.as_heard(trials) for e in pair.options]
            labels = list(_labels(trials, asked[stored.patient]))
            asked[stored.patient] += len(trials)
            yield Block((stored, masks), labels, cells_of(stored, as_set, as_heard))

    return joined(LAB_LABELS, blocks())


def _features(control: Control, values: Sequence[Value]) -> Cells:
    name, meaning = control.name, meaning_of(control)
    if control.choices:
        return {
            _feature(f"{name}_is_{choice}", meaning): [value == choice for value in values]
            for choice in control.choices
        }
    if control.scale == "log":
        octaves = [control.coordinates(value)[0] for value in values]
        return _with_squares(f"{name}_octaves", f"{meaning} from {control.start}", octaves)
    return _with_squares(name, meaning, list(map(float, values)))


def _feature(name: str, meaning: str) -> Column:
    """A feature that a session does not have is 0 in both options, so it bears on no choice."""
    return Column(f"feature_{name}" if is_lab_value(name) else name, meaning, absent="0")


def _with_squares(name: str, meaning: str, values: Sequence[float]) -> Cells:
    """With the squares, a linear utility can peak inside the range."""
    squares = [value**2 for value in values]
    return {_feature(name, meaning): values, _feature(f"{name}_squared", meaning): squares}


def _labels(trials: Sequence[AnsweredTrial], asked_before: int) -> Iterator[dict[str, object]]:
    for number, each in enumerate(trials, start=asked_before + 1):
        for place, option in enumerate(OPTION_NAMES):
            yield {
                "trial": number,
                "option": option,
                "chosen": int(each.choice == place),
                "strength": each.answer.strength,
                "role": each.trial.role,
                "time": each.answered.at.isoformat(timespec="seconds"),
                "response_s": f"{each.response_s:.2f}",
                "excerpt": each.trial.excerpt + 1,
            }
