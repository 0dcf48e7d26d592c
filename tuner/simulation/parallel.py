"""Runs a study's independent parts on all cores, with a progress bar."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")
Returned = TypeVar("Returned")


def in_parallel(
    function: Callable[[Item], Returned], items: Iterable[Item], description: str
) -> list[Returned]:
    """Apply the function to each item, and return the results in the items' order."""
    calls = [delayed(function)(item) for item in items]
    results = Parallel(n_jobs=-1, return_as="generator")(calls)
    return list(track(results, description, total=len(calls), console=Console(stderr=True)))
