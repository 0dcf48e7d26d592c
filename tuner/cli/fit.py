"""Commands that fit the hierarchical model to anyone's choices or ratings."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tuner.cli.options import Columns, Features, Json, PosteriorName, Types, listed, named_columns
from tuner.cli.printing import print_json, showing_progress
from tuner.errors import InputError
from tuner.inference.posteriors.approximations import DEFAULT_APPROXIMATION
from tuner.readers.files import write_bytes
from tuner.readers.tables.writing import as_text, csv_bytes

if TYPE_CHECKING:
    from tuner.research.fitting.fitted import Answers, Fitted, Person

app = typer.Typer(help="Fit the hierarchical model to a CSV or XLSX file, and summarise it.")

New = Annotated[
    Path | None,
    typer.Option("--predict", metavar="NEW", help="Rows to predict. Their answers are scored."),
]
Output = Annotated[Path | None, typer.Option(metavar="CSV", help="NEW, plus a prediction column.")]
People = Annotated[Path | None, typer.Option(metavar="CSV", help="Each person’s weights and type.")]
Picture = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The weights, as PNG, SVG or PDF.")
]

_PICTURE_FORMATS = (".png", ".svg", ".pdf")


@app.command()
def choices(
    data: Path,
    features: Features = None,
    column: Columns = None,
    types: Types = "1",
    posterior: PosteriorName = DEFAULT_APPROXIMATION,
    new: New = None,
    output: Output = None,
    people: People = None,
    figure: Picture = None,
    as_json: Json = False,
) -> None:
    """Fit choices, from a row for each option, for each trial or for each pair, or a matrix."""
    from tuner.readers.observations.choices import ChoiceTable
    from tuner.research.fitting.choices import fit_table

    wanted = _Wanted(new, output, people, figure, as_json)
    table = ChoiceTable.read(data, listed(features), named_columns(column))
    asked = table.read_alike(new) if new else None
    with showing_progress():
        wanted.deliver(fit_table(table, str(data), types, posterior), asked)


@app.command()
def ratings(
    data: Path,
    features: Features = None,
    column: Columns = None,
    types: Types = "1",
    new: New = None,
    output: Output = None,
    people: People = None,
    figure: Picture = None,
    as_json: Json = False,
) -> None:
    """Fit ratings, from a row for each, or from a column for each condition."""
    from tuner.readers.observations.ratings import RatingTable
    from tuner.research.fitting.ratings import fit_table

    wanted = _Wanted(new, output, people, figure, as_json)
    table = RatingTable.read(data, listed(features), named_columns(column))
    asked = table.read_alike(new) if new else None
    with showing_progress():
        wanted.deliver(fit_table(table, types), asked)


@dataclass(frozen=True)
class _Wanted:
    """The outputs that were asked for. They are checked first, so that a slip loses no work."""

    new: Path | None
    output: Path | None
    people: Path | None
    figure: Path | None
    as_json: bool

    def __post_init__(self) -> None:
        if self.output and not self.new:
            raise InputError("--output holds the predictions, so it needs --predict")
        if self.figure and self.figure.suffix.lower() not in _PICTURE_FORMATS:
            raise InputError(f"--figure {self.figure}: end it in {', '.join(_PICTURE_FORMATS)}")
        for path in filter(None, (self.output, self.people, self.figure)):
            if not path.parent.is_dir():
                raise InputError(f"{path}: its folder does not exist: choose another place")

    def deliver(self, fitted: "Fitted[Answers]", asked: "Answers | None") -> None:
        from tuner.cli.fit_summary import left_out, print_summary
        from tuner.research.fitting.figure import weights_figure

        for note in [*left_out(asked.left_out), *asked.account.notes] if asked else ():
            typer.echo(f"{self.new}: {note}", err=True)
        held_out = fitted.held_out(asked) if asked else None
        if asked and not (held_out or self.output):
            raise InputError(f"{self.new}: has no answers to score: add --output for predictions")
        if asked and self.output:
            write_bytes(self.output, asked.with_predictions(fitted.predictions(asked)))
        if self.people:
            write_bytes(self.people, _people_csv(fitted.by_person()))
        if self.figure:
            file_format = self.figure.suffix[1:].lower()
            write_bytes(self.figure, weights_figure(fitted, file_format))
        if self.as_json:
            print_json({**fitted.summary(), **({"held_out": held_out} if held_out else {})})
        else:
            print_summary(fitted, held_out)


def _people_csv(people: "list[Person]") -> bytes:
    """Writes the result of ``by_person``. A weight that cannot be known is blank."""
    rows = [["subject", "type", "type_probability", *map(as_text, people[0]["weights"])]]
    for each in people:
        numbers = (each["type"], each["type_probability"], *each["weights"].values())
        cells = ["" if number is None else f"{number:.6g}" for number in numbers]
        rows.append([as_text(each["subject"]), *cells])
    return csv_bytes(rows)
