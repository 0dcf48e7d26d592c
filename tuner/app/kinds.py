"""A session can compare these kinds of thing. No other module tells one from another.

The windows add each kind's widgets, in ``tuner.gui.kinds``.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tuner.app.safeguards import Safeguards
from tuner.arrays import Floats
from tuner.audio.stimuli.aid import AidStimuli
from tuner.audio.stimuli.protocol import Stimuli
from tuner.audio.stimuli.recordings import RecordingStimuli
from tuner.audio.stimuli.sounds import ClipReader
from tuner.devices.device import Device
from tuner.devices.options import Option
from tuner.devices.recording_set import RecordingSet
from tuner.hearing.audiology.audiogram import Ear
from tuner.hearing.audiology.layout import Layout, bundled_layouts
from tuner.hearing.audiology.targets import Targets
from tuner.hearing.dsp.output_stage import Limit
from tuner.hearing.safety.fitting_range import FittingRange
from tuner.learning.estimate import Estimate
from tuner.learning.features import Basis, ListedBasis, SurfaceBasis
from tuner.learning.model import Model
from tuner.learning.population import pooling, profiles
from tuner.learning.population.prior import Population
from tuner.learning.population.savings import StateAfter
from tuner.learning.population.starter import recordings_starter, starter_population
from tuner.learning.population.trends import Person
from tuner.learning.recordings import RecordingsSearch
from tuner.learning.settings.search import SettingsSearch
from tuner.learning.strategy import DEFAULT_CRITERION, Strategy
from tuner.reports.aid.description import AidDescription
from tuner.reports.description import Description
from tuner.reports.exports import results_table, sessions_table
from tuner.reports.exports.columns import Cells
from tuner.reports.recordings import RecordingsDescription
from tuner.reports.visit import Described, VisitReport
from tuner.session.material import Material
from tuner.session.state import Session
from tuner.storage.store import StoredSession

Subject = Device | RecordingSet


@dataclass(frozen=True)
class Kind:
    """A kind holds the functions that differ between settings and recordings.

    Each ``Any`` is this kind's own subject, or the part of a setup that describes it.
    """

    starter: Callable[[Any], Population]
    stored_basis: Callable[[Any], Basis]
    fit_types: Callable[[Any], pooling.FitTypes]
    profiles: Callable[[Any, Population, Floats], profiles.Profiles]
    silent_search: Callable[[Any, Model, int], StateAfter]
    """This gives a seeded search that has no sound, and so no limit."""
    stimuli: Callable[[Any, Material, ClipReader], Stimuli]
    description: Callable[
        [Session, Any, Sequence[Session], FittingRange, Layout | None, Targets | None], Description
    ]
    """This describes a session, given what it compares, its visit and the patient's record."""
    answer_cells: Callable[[Any, Sequence[Option], Sequence[Option]], Cells]
    """This describes options in the table of answers, given how they were set and heard."""
    result_cells: Callable[[Any, Estimate], Cells]

    def pooled(self, subject: Subject, base: Model, people: Sequence[Person]) -> Population:
        return pooling.pooled(self.fit_types(subject), base, people)


def _silent_recordings_search(recordings: RecordingSet, model: Model, seed: int) -> StateAfter:
    silence_db_spl: dict[Ear, Floats] = {Ear.RIGHT: np.zeros(len(recordings.candidates))}
    criterion = Strategy.named(DEFAULT_CRITERION).criterion
    search = RecordingsSearch(model, criterion, seed, 0, silence_db_spl)
    return partial(search.after, limits=dict.fromkeys(Ear, Limit.at(0)))


_KINDS: dict[type, Kind] = {
    Device: Kind(
        starter=starter_population,
        stored_basis=SurfaceBasis.from_lists,
        fit_types=lambda device: partial(pooling.fit_from_ideals, device),
        profiles=profiles.best_settings,
        silent_search=lambda device, model, seed: (
            SettingsSearch(device, model, DEFAULT_CRITERION, seed).after
        ),
        stimuli=AidStimuli,
        description=AidDescription,
        answer_cells=sessions_table.setting_cells,
        result_cells=results_table.setting_cells,
    ),
    RecordingSet: Kind(
        starter=recordings_starter,
        stored_basis=ListedBasis.from_lists,
        fit_types=lambda _: pooling.fit_from_weights,
        profiles=profiles.likings,
        silent_search=_silent_recordings_search,
        stimuli=RecordingStimuli,
        description=lambda session, compared, _, today, *__: RecordingsDescription(
            session, compared, today
        ),
        answer_cells=lambda recordings, _, heard: sessions_table.recording_cells(recordings, heard),
        result_cells=results_table.recording_cells,
    ),
}


def kind_of(subject: Subject) -> Kind:
    return _KINDS[type(subject)]


def starter_of(subject: Subject) -> Population:
    return kind_of(subject).starter(subject)


def description_of(
    session: Session,
    visit: Sequence[Session] = (),
    safeguards: Safeguards | None = None,
    layout: Layout | None = None,
) -> Description:
    """Describe a session. One that is still running needs no visit, and no record to judge it."""
    compared = session.setup.compared
    safeguards = safeguards or Safeguards.assumed(session.setup)
    today, targets = safeguards.fitting_range(compared.worn), safeguards.hearing.present_targets
    return kind_of(compared.subject).description(
        session, compared, visit or [session], today, layout, targets
    )


def visit_report(
    stored_sessions: Sequence[StoredSession],
    safeguards: Safeguards,
    chosen: str | None = None,
    layouts: Mapping[str, Layout] | None = None,
) -> VisitReport:
    """Report on all of a visit's sessions. By default, the first is the chosen one."""
    sessions = [each.session for each in stored_sessions]
    layout = (layouts or bundled_layouts()).get(safeguards.hearing.layout or "")
    described = [
        Described(r, description_of(r.session, sessions, safeguards, layout))
        for r in stored_sessions
    ]
    return VisitReport(described, chosen or stored_sessions[0].id)
