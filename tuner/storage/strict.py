"""The one place that reads stored JSON."""

from typing import TypeVar

from pydantic import BaseModel, TypeAdapter

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)


def read(form: TypeAdapter[T], text: str | bytes) -> T:
    """Parse stored JSON, and refuse an unknown field at any depth.

    A field that was renamed by mistake therefore fails, and never loads as its default.
    """
    return form.validate_json(text, extra="forbid")


def read_model(model: type[Model], text: str | bytes) -> Model:
    """Parse stored JSON into a model, as strictly as ``read`` does."""
    return read(TypeAdapter(model), text)
