"""The command that shows what is read from a file of present gains."""

from pathlib import Path
from typing import Annotated

import typer

from tuner.cli.hearing import Which, notes_on
from tuner.cli.options import Json
from tuner.cli.printing import print_json, print_table, remark
from tuner.errors import InputError
from tuner.hearing.audiology.present_gains import Cell
from tuner.readers.gains.file import read_gains
from tuner.readers.gains.labels import quantity_in
from tuner.reports.file_previews import gain_rows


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
        tables = {"gain_db": _by_ear(read.gains_db), "target_db": _by_ear(read.targets_db)}
        print_json(tables | {"skipped": read.skipped, "cautions": read.cautions})
        return
    for title, gains_db in (("Insertion gain", read.gains_db), ("Its target", read.targets_db)):
        if gains_db:
            header, *rows = gain_rows(gains_db)
            typer.echo(f"{title}, in dB")
            print_table(header, rows)
    for note in notes_on(read):
        typer.echo(note)


def _by_ear(gains_db: dict[Cell, float]) -> dict[str, dict[int, dict[int, float]]]:
    nested: dict[str, dict[int, dict[int, float]]] = {}
    for (ear, level, frequency_hz), gain_db in sorted(gains_db.items()):
        nested.setdefault(ear, {}).setdefault(frequency_hz, {})[level] = gain_db
    return nested
