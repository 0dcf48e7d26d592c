"""Commands that run the experiments in docs/results.md."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tuner.cli.options import Columns, Features, PosteriorName, Types, listed, named_columns
from tuner.cli.printing import print_table
from tuner.errors import InputError
from tuner.inference.criteria import CRITERIA
from tuner.inference.posteriors.approximations import DEFAULT_APPROXIMATION
from tuner.readers.files import write_bytes

if TYPE_CHECKING:
    from tuner.readers.observations.responses import Responses
    from tuner.research.studies.findings import Findings

app = typer.Typer(help="Run an experiment, and write its figures and its table.")

File = Annotated[Path | None, typer.Argument(help="CSV or XLSX. Without one, simulated data.")]
Folder = Annotated[Path, typer.Option("--output", metavar="DIR", help="For the figures and table.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1)]
Criteria = Annotated[str | None, typer.Option(metavar="A,B", help=f"Of {', '.join(CRITERIA)}.")]
Folds = Annotated[int, typer.Option(min=0, help="Of people. 0 leaves one person out at a time.")]

_FOLDER = Path("study")
_CHOICE_STUDIES = {
    "prior": "A prior learned from other people against a flat one (the paper’s figure 1).",
    "speedup": "The random answers needed to match chosen ones (the paper’s figure 2).",
    "criteria": "How alike the criteria rank trials (the paper’s figure 3).",
}


def choice_study(
    context: typer.Context,
    file: File = None,
    output: Folder = _FOLDER,
    features: Features = None,
    column: Columns = None,
    criteria: Criteria = None,
    types: Types = "1",
    posterior: PosteriorName = DEFAULT_APPROXIMATION,
    folds: Folds = 10,
    seed: Seed = 0,
) -> None:
    from tuner.readers.observations.choices import ChoiceTable
    from tuner.research.choices import simulated
    from tuner.research.choices.model import count_ties, without_ties
    from tuner.research.fitting.settings import approximation, type_count
    from tuner.research.studies import criteria as rankings
    from tuner.research.studies import prior, speedup
    from tuner.research.studies.replay import ReplayStudy

    names = _criteria(criteria)
    if folds == 1:
        raise InputError("--folds 1 leaves nobody to learn from: give 2 or more, or 0")
    if file:
        table = ChoiceTable.read(file, listed(features), named_columns(column))
        people, source = list(table.people.values()), _source(file, table)
        _say_how_read(table, ties=count_ties(people))
    else:
        people, source = simulated.simulated_people(seed), simulated.SOURCE
    count = type_count(types, len(people), people[0].options.shape[-1])
    people = list(map(without_ties, people))
    study = ReplayStudy(people, source, approximation(posterior, people), folds, count, seed)
    if context.info_name == "prior":
        _publish(lambda: prior.run(study), output)
    elif context.info_name == "speedup":
        _publish(lambda: speedup.run(study, names or speedup.USUAL_CRITERIA), output)
    else:
        _publish(lambda: rankings.run(study, names or list(CRITERIA)), output)


for name, summary in _CHOICE_STUDIES.items():
    app.command(name, help=summary)(choice_study)


@app.command()
def multitask(
    file: File = None,
    output: Folder = _FOLDER,
    features: Features = None,
    column: Columns = None,
    seed: Seed = 0,
) -> None:
    """Separate, pooled and mixture regression of ratings."""
    from tuner.inference.scaling import Scaling
    from tuner.readers.observations.ratings import RatingTable
    from tuner.research.ratings.model import Ratings
    from tuner.research.studies import multitask

    rated, source = None, ""
    if file:
        known = RatingTable.read(file, listed(features), named_columns(column))
        _say_how_read(known)
        values = Scaling.of(known.values).applied(known.values)
        rated = Ratings(values, known.ratings, known.places_among(known.people))
        source = _source(file, known)
    _publish(lambda: multitask.run(rated, source, seed), output)


@app.command()
def variational(output: Folder = _FOLDER, seed: Seed = 0) -> None:
    """Variational Bayes for a Gaussian’s mean and precision, beside the exact posterior."""
    from tuner.research.studies import variational

    _publish(lambda: variational.run(seed), output)


@app.command()
def divergence(output: Folder = _FOLDER) -> None:
    """Forward and reverse KL for a factored approximation."""
    from tuner.research.studies import divergence

    _publish(lambda: divergence.run(), output)


@app.command()
def tuning(
    output: Folder = _FOLDER,
    criteria: Criteria = None,
    listeners: Annotated[int, typer.Option(min=2, max=10_000)] = 40,
    answers: Annotated[int, typer.Option(min=1, max=200)] = 30,
    seed: Seed = 0,
) -> None:
    """The criteria, on simulated patients."""
    from tuner.research.studies import tuning

    names = _criteria(criteria) or list(CRITERIA)
    _publish(lambda: tuning.run(names, listeners=listeners, answers=answers, seed=seed), output)


def _source(file: Path, table: "Responses") -> str:
    return file.name + " (simulated listeners)" * table.account.is_simulated


def _say_how_read(table: "Responses", ties: int = 0) -> None:
    from tuner.cli.fit_summary import left_out

    for line in (table.layout, *left_out({**table.left_out, "ties": ties}), *table.account.notes):
        typer.echo(line)


def _criteria(text: str | None) -> list[str]:
    names = listed(text and text.lower())
    if unknown := [name for name in names if name not in CRITERIA]:
        raise InputError(f"--criteria: there is no {unknown[0]!r}: use {', '.join(CRITERIA)}")
    return names


def _publish(study: Callable[[], "Findings"], folder: Path) -> None:
    """Makes the output folder before the study runs, so that a mistyped path loses no work."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made ({error.strerror}): choose another") from error
    findings = study()
    typer.echo(f"{findings.source}\n")
    print_table(findings.header, findings.rows)
    typer.echo()
    for name, content in findings.files():
        write_bytes(folder / name, content)
        typer.echo(f"Wrote {folder / name}")
