"""Options that several commands share, and how they are read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from tuner.devices.control import Control
from tuner.devices.device import Device
from tuner.devices.options import Value
from tuner.errors import InputError
from tuner.hearing.audiology.coupling import Coupling
from tuner.readers.tables.rows import number, tidy

Data = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder of the records.", readable=False)
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Trust = Annotated[bool, typer.Option("--trust", help="Run the code that the device file names.")]
Rule = Annotated[str, typer.Option(help="nal-rp, nal-r, camfit-linear or fig6.")]
CouplingName = Annotated[
    Coupling | None,
    typer.Option(case_sensitive=False, help="Keep the gain to what this coupling can deliver."),
]
Features = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="Columns of numbers, or of conditions."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ROLE=HEADING",
        help="As in subject=observer. The roles are subject, trial, option, chosen, rating, "
        "condition, first, second, count, ignored, codes, scale and goal.",
    ),
]
Types = Annotated[str, typer.Option(metavar="N|auto", help="The number of listener types.")]
PosteriorName = Annotated[
    str, typer.Option(metavar="NAME", help="importance or laplace, or for pairs adf or ep.")
]


def require_trust(device: Device, trust: bool) -> None:
    if device.processor and not trust:
        raise InputError(
            f"The device {device.name} runs the code of {device.processor.name}, which can do "
            "anything that you can: read it, and give --trust if you trust it"
        )


def control_and_value(option: str, controls: Sequence[Control]) -> tuple[Control, Value]:
    """Reads ``bass=3`` or ``rule=wiener``, in any letter case. A number may be out of range."""
    name, _, text = map(str.strip, option.partition("="))
    named = {each.name.lower(): each for each in controls} | {each.name: each for each in controls}
    if (control := named.get(name) or named.get(name.lower())) is None:
        names = ", ".join(dict.fromkeys(each.name for each in controls))
        raise InputError(f"there is no control {name!r}: the controls are {names}")
    value = None if control.choices else number(tidy(text))
    return control, control.value(text) if value is None else value


def listed(text: str | None) -> list[str]:
    """Splits a comma-separated option into names, without blanks or repeats."""
    return list(dict.fromkeys(filter(None, map(str.strip, (text or "").split(",")))))


def named_columns(options: Sequence[str] | None) -> dict[str, str]:
    """Reads each ``--column`` as a role and its heading."""
    columns: dict[str, str] = {}
    for role, heading in map(role_and_heading, options or ()):
        if columns.setdefault(role, heading) != heading:
            raise InputError(f"--column {role} is given twice: give one heading for it")
    return columns


def role_and_heading(option: str) -> tuple[str, str]:
    role, _, heading = map(str.strip, option.partition("="))
    if not (role and heading):
        raise InputError(f"--column {option}: give ROLE=HEADING")
    return role.lower(), heading
