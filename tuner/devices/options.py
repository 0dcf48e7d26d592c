"""The things that a patient is asked to choose between."""

Value = float | str
"""A control's value is a number in its own unit, or the text of a choice."""
Option = dict[str, Value]
"""A setting of a device, or the number of a recording in its set."""
Pair = tuple[Option, Option]
"""Two options, with the one that is expected to be preferred first."""
