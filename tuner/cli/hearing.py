"""These commands show an audiogram or gains, prescribe, and play a file through the aid."""

import math
from pathlib import Path
from typing import Annotated

import typer

from tuner.cli.options import (
    CouplingName,
    Json,
    Rule,
    Trust,
    control_and_value,
    require_trust,
    role_and_heading,
)
from tuner.cli.printing import print_json, print_table, remark
from tuner.devices.device import DEFAULT_DEVICE, Device, Setting
from tuner.errors import InputError, naming
from tuner.hearing.audiology.audiogram import Audiogram, Ear, Measure
from tuner.hearing.audiology.fit import EarMode, Fit, default_mode
from tuner.hearing.audiology.gain_table import FREQUENCIES_HZ, INPUT_LEVELS_DB_SPL
from tuner.hearing.audiology.prescriptions import DEFAULT_RULE, Prescription
from tuner.hearing.audiology.present_gains import Cell
from tuner.hearing.dsp import aid
from tuner.hearing.dsp.output_stage import Limit, OutputStage
from tuner.hearing.levels import Samples, at_level
from tuner.readers.audiograms.file import read_audiogram
from tuner.readers.audiograms.listing import ImportedAudiogram
from tuner.readers.files import write_bytes
from tuner.readers.gains.file import read_gains
from tuner.readers.gains.labels import quantity_in
from tuner.readers.gains.readings import ImportedGains
from tuner.readers.tables.mapping import Corrections, Meaning, Role
from tuner.readers.tables.rows import tidy
from tuner.reports.aid.gain_tables import by_frequency
from tuner.reports.file_previews import AUDIOGRAM_KEY, audiogram_rows, gain_rows
from tuner.reports.phrases import plain
from tuner.validation import revised

Which = Annotated[
    str, typer.Option(metavar="TEXT", help="The code, the date or both, if the file holds several.")
]
MeasureName = Annotated[
    str,
    typer.Option(
        metavar="air|bone|discomfort", help="What was measured, if the file does not say."
    ),
]
_MEASURES = {measure.name.lower(): measure for measure in Measure}
_ROLES = {
    **{role.value: Meaning(role) for role in (Role.EAR, Role.MEASURE, Role.FREQUENCY)},
    "level": Meaning(),
    **{role.value: Meaning(role) for role in (Role.PERSON, Role.NAME, Role.DATE, Role.IGNORED)},
    **{name: Meaning(measure=measure) for name, measure in _MEASURES.items()},
    **{ear.value: Meaning(ear=ear) for ear in Ear},
}
_UNTESTED = "untested"
AudiogramColumns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ROLE=HEADING",
        help=f"As in person=pid. The roles are {', '.join(_ROLES)} and {_UNTESTED}.",
    ),
]


def corrections_from(measure: str, columns: list[str] | None) -> Corrections:
    """Read ``--measure`` and ``--column``. A role may be given for several headings."""
    if measure and measure.lower() not in _MEASURES:
        raise InputError(f"--measure {measure}: choose from {', '.join(_MEASURES)}")
    named: dict[str, Meaning] = {}
    untested = []
    for role, heading in map(role_and_heading, columns or ()):
        if role == _UNTESTED:
            untested.append(tidy(heading))
        elif role in _ROLES:
            named[tidy(heading)] = _ROLES[role].within(named.get(tidy(heading), Meaning()))
        else:
            raise InputError(f"--column has no role {role!r}: choose from {', '.join(_ROLES)}")
    said = _MEASURES.get(measure.lower(), "")
    return Corrections(measure=said, named=named, untested=tuple(untested))


def _a_number(value: float) -> float:
    if math.isnan(value):
        raise typer.BadParameter("it is not a number.")
    return value


def audiogram(
    file: Path,
    which: Which = "",
    measure: MeasureName = "",
    column: AudiogramColumns = None,
    as_json: Json = False,
) -> None:
    """Show what is read from an audiogram file, and what is left out."""
    imported = read_audiogram(file, which, corrections_from(measure, column))
    if as_json:
        curves = {name: _by_ear(imported.audiogram, each) for name, each in _MEASURES.items()}
        print_json(curves | {"skipped": imported.skipped, "cautions": imported.cautions})
        return
    header, *rows = audiogram_rows(imported.audiogram)
    typer.echo(AUDIOGRAM_KEY)
    print_table(header, rows)
    for note in notes_on(imported):
        typer.echo(note)


def _by_ear(audiogram: Audiogram, measure: Measure) -> dict[Ear, object]:
    return {
        ear: {
            point.frequency_hz: {
                "level": int(level) if (level := point.level_db_hl).is_integer() else level,
                "masked": point.masked,
                "no_response": point.no_response,
            }
            for point in curve
        }
        for ear in Ear
        if (curve := audiogram.curve(ear, measure))
    }


def notes_on(imported: ImportedAudiogram | ImportedGains) -> list[str]:
    return [
        *(f"Left out: {skipped}" for skipped in imported.skipped),
        *(f"Caution: {caution}" for caution in imported.cautions),
    ]


def read_for_fitting(path: Path, which: str, corrections: Corrections) -> ImportedAudiogram:
    imported = read_audiogram(path, which, corrections)
    with naming(path):
        imported.require_air()
    return imported


def prescribe(
    audiogram: Path,
    which: Which = "",
    measure: MeasureName = "",
    column: AudiogramColumns = None,
    rule: Rule = DEFAULT_RULE,
    coupling: CouplingName = None,
    as_json: Json = False,
) -> None:
    """Print the insertion gain that a rule prescribes for each tested ear."""
    prescription = Prescription.named(rule)
    imported = read_for_fitting(audiogram, which, corrections_from(measure, column))
    loss = imported.audiogram
    with naming(audiogram):
        tested = {ear: EarMode.AIDED for ear in Ear if loss.curve(ear)}
        couplings = dict.fromkeys(Ear, coupling)
        tables = Fit.prescribed(loss, prescription, tested, couplings=couplings).tables
    remark(*notes_on(imported), *loss.assumptions())
    for ear in tables:
        if default_mode(loss, ear) is EarMode.SILENT:
            remark(f"The {ear} ear is too deaf for this gain to be safe: sessions leave it silent.")
    if as_json:
        print_json({ear: by_frequency(table.array) for ear, table in tables.items()})
        return
    typer.echo(f"Insertion gain in dB, by {prescription.label}")
    print_table(
        ["Ear", "Input", *(f"{frequency_hz} Hz" for frequency_hz in FREQUENCIES_HZ)],
        [
            (ear, f"{level} dB SPL", *(plain(gain_db, 1).rjust(5) for gain_db in table.at(level)))
            for ear, table in tables.items()
            for level in INPUT_LEVELS_DB_SPL
        ],
    )


def render(
    source: Annotated[Path, typer.Argument(metavar="IN")],
    target: Annotated[Path, typer.Argument(metavar="OUT")],
    audiogram: Annotated[Path, typer.Option(metavar="FILE")],
    which: Which = "",
    measure: MeasureName = "",
    column: AudiogramColumns = None,
    rule: Rule = DEFAULT_RULE,
    coupling: CouplingName = None,
    device_name: Annotated[str, typer.Option("--device", metavar="NAME|FILE")] = DEFAULT_DEVICE,
    trust: Trust = False,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="CONTROL=VALUE", help="Such as bass=3.")
    ] = None,
    input_db_spl: Annotated[float, typer.Option(min=0, max=140, callback=_a_number)] = 65,
    full_scale_db_spl: Annotated[float, typer.Option(min=0, max=200, callback=_a_number)] = 120,
    limit_db_spl: Annotated[float, typer.Option(min=0, max=200, callback=_a_number)] = 100,
) -> None:
    """Write what the patient would hear of IN, limited, as a stereo float WAV."""
    from tuner.app.station.agreements import DeviceFile
    from tuner.readers.sounds import read_sound, wav_bytes

    file = DeviceFile.read(device_name)
    require_trust(device := file.device, trust)
    setting = _setting(device, changes or [])
    prescription = Prescription.named(rule)
    imported = read_for_fitting(audiogram, which, corrections_from(measure, column))
    loss = imported.audiogram
    with naming(audiogram):
        start = Fit.prescribed(loss, prescription, couplings=dict.fromkeys(Ear, coupling))
        if not start.tables:
            raise InputError("both ears are too deaf or untested to be aided safely")
    if device.processor and device.processor.amplifies:
        start = start.without_gain()
    features = start.features.with_controls({name: setting[name] for name in device.features})
    fit = revised(device.applied(start, dict.fromkeys(Ear, setting)), features=features)
    output = OutputStage(
        full_scale_db_spl=dict.fromkeys(Ear, full_scale_db_spl),
        limits=dict.fromkeys(Ear, Limit.at(limit_db_spl)),
    )
    direct = at_level(read_sound(source), input_db_spl)
    with file.trusted():
        processed = _processed(direct, device, setting, fit)
    sound = output.deliver(aid.process(processed, fit, direct=direct))
    write_bytes(target, wav_bytes(sound.samples))
    remark(*notes_on(imported))
    for ear, meter in sound.readings.items():
        if ear not in fit.tables:
            remark(f"The {ear} ear is silent: it is untested, or too deaf to be aided safely.")
        if meter.limited_db:
            remark(f"The limiter took up to {meter.limited_db:.1f} dB off the {ear} ear.")


def _processed(sound: Samples, device: Device, setting: Setting, fit: Fit) -> Samples:
    from tuner.app.station.agreements import processor_of
    from tuner.audio.stimuli.features import aid_features
    from tuner.audio.stimuli.sounds import Scene, unprocessed

    if not device.processor and device.parameters == device.features:
        return aid_features(Scene(sound), fit.features.by_control)
    processor = processor_of(device, None) if device.processor else unprocessed
    return processor(Scene(sound), {name: setting[name] for name in device.parameters})


def _setting(device: Device, changes: list[str]) -> Setting:
    setting = device.start
    for change in changes:
        with naming(f"--set {change}"):
            control, value = control_and_value(change, device.controls)
            setting[control.name] = control.value(value)
    return setting


def gains(
    file: Path,
    which: Which = "",
    quantity: Annotated[
        str, typer.Option(metavar="Q", help="reig, reag or rear, where the file does not say.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Show what is read from a file of present gains, as insertion gain, and what is left out."""
    if not (chosen := quantity_in(quantity)) and quantity:
        raise InputError(f"--quantity {quantity}: give reig, reag or rear")
    read = read_gains(file, which, chosen)
    if chosen and read.names_quantity:
        remark("The file says what its numbers are, so --quantity is not used.")
    if as_json:
        tables = {
            "gain_db": _gains_by_ear(read.gains_db),
            "target_db": _gains_by_ear(read.targets_db),
        }
        print_json(tables | {"skipped": read.skipped, "cautions": read.cautions})
        return
    for title, gains_db in (("Insertion gain", read.gains_db), ("Its target", read.targets_db)):
        if gains_db:
            header, *rows = gain_rows(gains_db)
            typer.echo(f"{title}, in dB")
            print_table(header, rows)
    for note in notes_on(read):
        typer.echo(note)


def _gains_by_ear(gains_db: dict[Cell, float]) -> dict[str, dict[int, dict[int, float]]]:
    nested: dict[str, dict[int, dict[int, float]]] = {}
    for (ear, level, frequency_hz), gain_db in sorted(gains_db.items()):
        nested.setdefault(ear, {}).setdefault(frequency_hz, {})[level] = gain_db
    return nested
