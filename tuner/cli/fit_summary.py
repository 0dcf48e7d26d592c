"""Prints a fit's summary in words and tables."""

from collections.abc import Iterator, Mapping

import typer

from tuner.cli.printing import print_table
from tuner.reports.phrases import counted
from tuner.research.fitting.estimates import Weight
from tuner.research.fitting.fitted import Answers, Fitted, HeldOut, Summary


def print_summary(fitted: Fitted[Answers], held_out: HeldOut | None) -> None:
    summary = fitted.summary()
    opening = [fitted.table.layout, *_counts(summary, fitted), *_quality(summary, held_out)]
    typer.echo("\n".join(opening))
    _print_weights(summary, fitted.effect)
    if summary["notes"]:
        typer.echo("\n".join(["", *summary["notes"]]))


def _print_weights(summary: Summary, effect: str) -> None:
    typer.echo(f"\nThe {effect} that one unit of each feature adds:")
    print_table(
        ["Feature", "Mean", "Standard error", "95% interval of the mean", "SD between people"],
        [[name, *_cells(weight)] for name, weight in summary["weights"].items()],
    )
    if len(types := summary["types"]) > 1:
        typer.echo("\nEach listener type’s mean, with the SD between its people:")
        print_table(
            ["Feature", *(f"Type {n} ({each['share']:.0%})" for n, each in enumerate(types, 1))],
            [[name, *(_of_type(t["weights"][name]) for t in types)] for name in summary["weights"]],
        )


def _counts(summary: Summary, fitted: Fitted[Answers]) -> Iterator[str]:
    people = "1 person" if summary["people"] == 1 else f"{summary['people']} people"
    if fitted.table.account.is_simulated:
        people = counted(summary["people"], "simulated listener")
    ties = f", {counted(summary['ties'], 'tie')}" if summary.get("ties") else ""
    yield f"{people}, {counted(summary['trials'], fitted.answer)}{ties}."
    yield from left_out(summary["left_out"])
    if summary["unused"]:
        yield f"Not used as features: {', '.join(summary['unused'])}."


def left_out(counts: Mapping[str, int]) -> Iterator[str]:
    if reasons := [f"{why} ({count})" for why, count in counts.items() if count]:
        yield f"Left out: {', '.join(reasons)}."


def _quality(summary: Summary, score: HeldOut | None) -> Iterator[str]:
    ending = "converged" if summary["converged"] else "did not converge, so distrust its figures"
    yield f"Listener types: {len(summary['types'])}."
    yield f"Log-likelihood: {summary['log_likelihood']:.2f}. The fit {ending}."
    if "noise_sd" in summary:
        yield (
            f"The mean rating is {summary['mean_rating']:.4g}. "
            f"A person’s noise has an SD of {summary['noise_sd']:.3g}, at the median."
        )
    if score:
        yield f"Held out, on {score['trials']} answers: " + (
            f"log-loss {score['log_loss']:.4f}, accuracy {score['accuracy']:.1%}."
            if "log_loss" in score
            else f"mean squared error {score['mean_squared_error']:.4g}."
        )


def _cells(weight: Weight) -> list[str]:
    if weight["mean"] is None:
        return ["unknown", "", "", ""]
    interval = f"{weight['low']:.3g} to {weight['high']:.3g}"
    return [f"{weight['mean']:.3g}", f"{weight['se']:.2g}", interval, _spread(weight)]


def _of_type(weight: Weight) -> str:
    return "unknown" if weight["mean"] is None else f"{weight['mean']:.3g} (SD {_spread(weight)})"


def _spread(weight: Weight) -> str:
    return "unknown" if weight["sd"] is None else f"{weight['sd']:.2g}"
