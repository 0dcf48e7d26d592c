"""The command that takes a simulated patient through a visit."""

import tempfile
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tuner.cli.hearing import (
    AudiogramColumns,
    MeasureName,
    Which,
    corrections_from,
    notes_on,
    read_for_fitting,
)
from tuner.cli.options import CouplingName, Data, Json, Trust, control_and_value, require_trust
from tuner.cli.printing import print_json, print_table, remark
from tuner.cli.sessions import write_export
from tuner.devices.device import DEFAULT_DEVICE, Device, Setting
from tuner.errors import InputError, naming
from tuner.readers.tables.mapping import Corrections

if TYPE_CHECKING:
    from tuner.reports.report import Report
    from tuner.reports.visit import VisitReport
    from tuner.session.visits.goal import Goal
    from tuner.storage.patient import Hearing

_MOST_WANTED = 1000


class ListenerKind(StrEnum):
    TYPICAL = "typical"
    WAVERING = "wavering"
    GUESSING = "guessing"


def simulate(
    data: Data = None,
    seed: Annotated[int, typer.Option(min=0, max=2**63 - 1, metavar="N", show_default=True)] = 0,
    listener: ListenerKind = ListenerKind.TYPICAL,
    device: Annotated[str, typer.Option(metavar="NAME|FILE")] = DEFAULT_DEVICE,
    trust: Trust = False,
    goal: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="Repeat it to queue several.")
    ] = None,
    audiogram: Annotated[Path | None, typer.Option(metavar="FILE", help="Their hearing.")] = None,
    which: Which = "",
    measure: MeasureName = "",
    column: AudiogramColumns = None,
    gains: Annotated[Path | None, typer.Option(metavar="FILE", help="The gains worn.")] = None,
    coupling: CouplingName = None,
    calibrated: Annotated[
        bool, typer.Option("--calibrated", help="Use a nominal calibration.")
    ] = False,
    ideal: Annotated[
        list[str] | None, typer.Option(metavar="CONTROL=VALUE", help="What they want.")
    ] = None,
    code: Annotated[
        str, typer.Option("--patient", metavar="CODE", help="The same patient comes back.")
    ] = "",
    apply: Annotated[
        bool, typer.Option("--apply", help="Make the result their present fit.")
    ] = False,
    play: Annotated[bool, typer.Option("--play", help="Play every sound.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the PDF.")] = None,
    as_json: Json = False,
) -> None:
    """Run a whole visit with a simulated listener. It is stored only if --data is given."""
    from tuner.app.between import BETWEEN
    from tuner.app.history import visit_now
    from tuner.app.library.catalogue import Library
    from tuner.app.station.agreements import DeviceFile
    from tuner.audio.playback.player import SilentPlayer
    from tuner.audio.playback.portaudio import DevicePlayer
    from tuner.hearing.audiology.audiogram import Ear
    from tuner.simulation.patients import (
        HEARING,
        SimulatedPatient,
        apply_all,
        simulated_patient,
        usual_code,
    )
    from tuner.storage.store import Store
    from tuner.validation import revised

    if goal and device != DEFAULT_DEVICE:
        raise InputError("A goal chooses its own controls: give --goal or --device, not both")
    if (code or apply) and not data:
        raise InputError("--patient and --apply keep a record between visits: give --data too")
    if which and not (audiogram or gains):
        raise InputError("--which chooses within a file: give --audiogram too, or --gains")
    if (measure or column) and not audiogram:
        raise InputError("--measure and --column describe an audiogram: give --audiogram too")
    file = DeviceFile.read(device)
    require_trust(file.device, trust)
    player = DevicePlayer(worn=False) if play else SilentPlayer()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Store(data or Path(scratch)) as store,
        file.trusted(),
    ):
        hearing = HEARING
        if known := simulated_patient(store, code or usual_code(seed)):
            afresh = revised(HEARING, fittings=known.hearing.fittings).measured({})
            hearing = known.hearing if code else afresh
        hearing = _with_files(hearing, audiogram, which, corrections_from(measure, column), gains)
        if coupling:
            hearing = revised(hearing, chosen_couplings=dict.fromkeys(Ear, coupling))
        library = Library(store.library_store)
        goals = [
            _between(hearing) if name == BETWEEN else library.goal(name) for name in goal or ()
        ]
        for each in goals:
            require_trust(each.device, trust)
        wanted = _wanted(ideal or [], [each.device for each in goals] or [file.device])
        if goals:
            patient = SimulatedPatient.on_visit(listener, seed, goals, hearing=hearing)
        else:
            patient = SimulatedPatient.of(listener, seed, device=file.device, hearing=hearing)
        patient = patient.wanting(wanted) if wanted else patient
        visit = visit_now(store, patient.visit(store, player, code, calibrated))
        if apply:
            apply_all(store, visit)
        if report:
            write_export(store, visit.stored.id, report, None if report.suffix else "pdf")
    _print_visit(visit, as_json)


def _between(hearing: "Hearing") -> "Goal":
    from tuner.app.between import between_goal

    if goal := between_goal(hearing):
        return goal
    raise InputError("--goal between needs a --patient whose everyday fit has been changed")


def _wanted(options: list[str], devices: list[Device]) -> Setting:
    """A listener may want a number that lies some way outside its control's range."""
    wanted: Setting = {}
    for option in options:
        with naming(f"--ideal {option}"):
            control, value = control_and_value(option, [c for d in devices for c in d.controls])
            if not isinstance(value, str) and not abs(value) <= _MOST_WANTED:
                control.value(value)
            wanted[control.name] = value
    return wanted


def _with_files(
    hearing: "Hearing", audiogram: Path | None, which: str, said: Corrections, gains: Path | None
) -> "Hearing":
    """Gains that are on record already are not entered again, over what has been applied since."""
    from tuner.hearing.audiology.present_gains import completed, ears_with_medium_only
    from tuner.readers.gains.file import list_gains, one_of
    from tuner.storage.fittings import latest
    from tuner.validation import revised

    with naming(gains):
        sets = list_gains(gains) if gains else {}
        read = one_of(sets, which if len(sets) > 1 else "") if sets else None
    if audiogram:  # An analyser's session holds one audiogram, however many sets of gains.
        imported = read_for_fitting(audiogram, "" if audiogram == gains else which, said)
        hearing = revised(hearing, audiogram=imported.audiogram)
        remark(*notes_on(imported))
    if read:
        remark(*notes_on(read))
        tables = completed(read.gains_db)
        entered = latest(each for each in hearing.fittings if not each.is_from_tuner)
        if tables != {ear: each.gains[ear] for ear, each in entered.items()}:
            hearing = hearing.measured(tables, ears_with_medium_only(read.gains_db))
    return hearing


def _print_visit(visit: "VisitReport", as_json: bool) -> None:
    from tuner.reports.exports.visit_json import programmes_json

    if as_json:
        objects = list(map(_as_object, visit.reports))
        print_json(objects[0] | {"sessions": objects, "programmes": programmes_json(visit)})
        return
    for outcome in visit.reports:
        _print_outcome(outcome)
    for each in visit.programmes:
        lines = [f"\nWhat to change: {each.name}", *each.what_to_change, *each.terms]
        typer.echo("\n  ".join(lines))


def _as_object(outcome: "Report") -> dict[str, object]:
    from tuner.session.events import Played
    from tuner.session.setup import AidSetup

    session, visit = outcome.session, outcome.setup.visit
    processor = AidSetup.of(outcome.setup).device.processor
    return {
        "session": outcome.stored.id,
        "goal": visit and visit.goal.name,
        "simulated": True,
        "processor": processor and processor.model_dump(include={"name", "digest"}),
        "verdict": outcome.result.verdict,
        **outcome.result.estimate.model_dump(include={"setting", "interval"}),
        "answers": len(session.learned),
        "pairs": len(session.answered_trials),
        "sound_s": round(sum(play.seconds for play in session.logged(Played)), 1),
    }


def _print_outcome(outcome: "Report") -> None:
    answers = len(outcome.session.learned)
    if outcome.setup.visit:
        typer.echo(f"\n{outcome.setup.title}")
    typer.echo(f"Simulated session {outcome.stored.id}. {outcome.ending} after {answers} answers.")
    typer.echo(f"Verdict: {outcome.result.verdict}. {outcome.verdict}")
    print_table(
        ["Control", "Result", "90% interval"],
        [(line.label, line.value, line.detail) for line in outcome.description.lines],
    )
