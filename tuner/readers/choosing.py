"""Choose one of the audiograms or the sets of gains that a file holds."""

from collections.abc import Mapping

from tuner.errors import InputError
from tuner.readers.left_out import MOST_LISTED

Names = Mapping[str, str]
"""This gives each label's name, which can be searched for but is never shown. It may be empty."""


def chosen_label(names: Names, which: str, what: str, hint: str) -> str:
    """Return the one label that matches whole words, so that 7 never matches 17."""
    wanted, words = _words(which), {label: _words(f"{label} {names[label]}") for label in names}
    exact = [label for label in names if _words(label) == wanted]
    phrase = f" {' '.join(wanted)} "
    exact = exact or [e for e in names if wanted[1:] and phrase in f" {' '.join(words[e])} "]
    matches = exact or [label for label in names if set(wanted) <= set(words[label])]
    if len(matches) == 1:
        return matches[0]
    problem = f"holds {len(matches) or 'no'} {what}" + f" that match {which!r}" * bool(wanted)
    if not any(names):
        raise InputError(f"{problem}: it names nobody, so give no --which")
    examples = ", ".join(repr(label[:60]) for label in (matches or list(names))[:MOST_LISTED])
    advice = f". If rows belong together, {hint}" if hint and matches else ""
    raise InputError(f"{problem}: choose one with --which, such as {examples}{advice}")


def resembling(names: Names, typed: str) -> list[str]:
    """Return the labels that hold, with their names, each piece of a half-typed search."""
    pieces = _words(typed)
    return [e for e in names if all(piece in f"{e} {names[e]}".casefold() for piece in pieces)]


def _words(text: str) -> list[str]:
    return text.casefold().replace(",", " ").split()
