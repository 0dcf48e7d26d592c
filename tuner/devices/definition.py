"""Reads the TOML file that defines a device or a goal. A mistake is reported with its key."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import ValidationError

from tuner.devices.control import FROM_FILE
from tuner.errors import InputError, first_fault, naming
from tuner.validation import Model

_MOST_BYTES = 100_000


def read_definition(model: type[Model], path: Path, what: str, known: Iterable[str]) -> Model:
    """If there is no such file, the refusal lists the ``known`` names that would have done."""
    with naming(path):
        try:
            if path.stat().st_size > _MOST_BYTES:
                raise InputError(f"is larger than {_MOST_BYTES // 1000} kB, so it is no {what}")
            return checked_definition(model, parse_toml(path.read_bytes()))
        except OSError as error:
            raise InputError(
                f"{error.strerror}. Give a {what} file, or one of: {', '.join(known)}"
            ) from error


def checked_definition(model: type[Model], keys: Mapping[str, object]) -> Model:
    try:
        return model.model_validate(dict(keys), context=FROM_FILE)
    except ValidationError as error:
        raise InputError(first_fault(error)) from error


def parse_toml(content: bytes) -> dict[str, object]:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a TOML file in UTF-8: {error}") from error
