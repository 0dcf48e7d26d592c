"""Exports a row for each session, with what it found and what it took."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from tuner.devices.device import Device
from tuner.devices.recording_set import RecordingSet, index_of
from tuner.learning.estimate import Estimate
from tuner.readers.tables.writing import MARK_HEADINGS
from tuner.reports.exports.columns import Block, Cells, Column, Masked, cell, joined, meaning_of
from tuner.session import events as ev
from tuner.session.state import Session
from tuner.storage.store import StoredSession

_LABELS = (
    *MARK_HEADINGS,
    *("time", "device", "sound", "processor", "processor_hash", "state", "answers", "pairs"),
    *("seconds", "check_wins", "check_losses", "check_ties", "overridden", "outcome"),
)
_LONGEST_GAP_S = 120
"""A longer wait between two events is a break, and may last until another day."""


def setting_cells(device: Device, estimate: Estimate) -> Cells:
    cells: Cells = {}
    for control in device.controls:
        name, interval = control.name, estimate.interval[control.name]
        own = {"setting": estimate.setting[name]}
        if control.choices:
            own["likely"] = "|".join(map(str, interval))
        else:
            own["low"], own["high"] = interval
        cells |= {Column(f"{name}_{part}", meaning_of(control)): [own[part]] for part in own}
    return cells


def recording_cells(recordings: RecordingSet, estimate: Estimate) -> Cells:
    best = index_of(estimate.setting)
    return {
        Column("candidate", ""): [recordings.candidates[best].name],
        Column("chance", ""): [round(estimate.chances[best], 3)],
    }


def results_table(
    sessions: Iterable[Masked],
    cells_of: Callable[[StoredSession, Estimate], Cells],
    outcome_of: Callable[[StoredSession], str],
) -> bytes:
    """A session that has no result has no setting either."""

    def block(masked: Masked) -> Block:
        stored, _ = masked
        result = stored.session.result
        labels = _labels(stored) | {"outcome": outcome_of(stored)}
        return Block(masked, [labels], cells_of(stored, result.estimate) if result else {})

    return joined(_LABELS, map(block, sessions))


def _labels(stored: StoredSession) -> dict[str, object]:
    session = stored.session
    check = session.result.check if session.result else session.check_score
    subject = session.setup.compared.subject
    processor = subject.processor if isinstance(subject, Device) else None
    return {
        "processor": processor and cell(processor.name),
        "processor_hash": processor and processor.digest,
        "time": session.started.at.isoformat(timespec="seconds"),
        "state": session.state,
        "answers": len(session.learned),
        "pairs": len(session.answered_trials),
        "seconds": f"{_seconds(session):.1f}",
        **{f"check_{name}": count for name, count in check},
        "overridden": int(session.override is not None),
    }


def _seconds(session: Session) -> float:
    """Give the time that the session took, without its breaks or what followed its result."""
    after = len(session.since(ev.Finished)) if session.result else 0
    events = session.events[: len(session.events) - after]
    gaps_s = ((later.at - earlier.at).total_seconds() for earlier, later in pairwise(events))
    return sum(gap_s for gap_s in gaps_s if 0 < gap_s <= _LONGEST_GAP_S)
