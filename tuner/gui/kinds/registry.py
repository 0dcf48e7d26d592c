"""The widgets of each kind of thing compared. No other widget knows one kind from another."""

from collections.abc import Callable
from dataclasses import dataclass

from tuner.devices.device import Device
from tuner.devices.recording_set import RecordingSet
from tuner.gui.kinds.aid import AidChoices, SettingEditor
from tuner.gui.kinds.editors import OptionEditor, SubjectChoices
from tuner.gui.kinds.recordings import CandidateEditor, RecordingChoices
from tuner.reports.charts.chances import chance_chart, chance_course_chart, wins_chart
from tuner.reports.charts.estimate import likeliest_chart, uncertainty_chart
from tuner.reports.charts.gain import gain_chart
from tuner.reports.charts.session import SessionChart
from tuner.session.state import Session


@dataclass(frozen=True)
class KindWidgets:
    choices: Callable[[], SubjectChoices]
    charts: tuple[SessionChart, SessionChart, SessionChart]
    """These charts show the result, how its uncertainty shrank, and what it rests on."""
    editor: Callable[[Session], OptionEditor]


WIDGETS: dict[type, KindWidgets] = {
    Device: KindWidgets(
        AidChoices, (gain_chart, uncertainty_chart, likeliest_chart), SettingEditor
    ),
    RecordingSet: KindWidgets(
        RecordingChoices, (chance_chart, chance_course_chart, wins_chart), CandidateEditor
    ),
}


def widgets_of(session: Session) -> KindWidgets:
    return WIDGETS[type(session.setup.compared.subject)]
