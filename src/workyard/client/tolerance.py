"""Reads what a later server sends. It may have fields, choices and kinds that this version does not know."""

from datetime import datetime
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import from_json

from workyard.values import Value


class Unknown(Value):
    """A value of a later kind. Its other fields are as they came."""

    model_config = ConfigDict(extra="allow")

    kind: str


class UnknownEvent(Value):
    """An event of a later type, or with a later `v`. Its other fields are as they came."""

    model_config = ConfigDict(extra="allow")

    type: str
    conversation: str
    seq: int
    at: datetime
    v: int


@cache
def adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def read(annotation: Any, json: str | bytes) -> Any:
    """It raises `ValueError` for what no later version would send."""
    try:
        return adapter(annotation).validate_json(json)
    except ValidationError:
        return _built(annotation, from_json(json))


def _built(annotation: Any, data: Any) -> Any:
    """Each part that is valid is read as usual."""
    try:
        return adapter(annotation).validate_python(data)
    except ValidationError:
        origin, inner = get_origin(annotation), get_args(annotation)
        if origin is Annotated:  # a limit may have been raised
            return _built(inner[0], data)
        if origin is Literal and isinstance(data, str):
            return data
        if origin in (Union, UnionType):
            return _one_of([each for each in inner if each is not type(None)], data)
        if origin in (list, tuple) and isinstance(data, list):
            return origin(_built(inner[0], each) for each in data)
        if origin is dict and isinstance(data, dict):
            return {key: _built(inner[1], each) for key, each in data.items()}
        if _is_model(annotation) and isinstance(data, dict):
            fields = annotation.model_fields
            if all(name in data for name, field in fields.items() if field.is_required()):
                known = fields.keys() & data.keys()
                return annotation.model_construct(
                    **{name: _built(fields[name].annotation, data[name]) for name in known}
                )
        raise


def _one_of(choices: list[Any], data: Any) -> Any:
    if len(choices) == 1 or not all(map(_is_model, choices)):
        return _built(choices[0], data)
    unknown = UnknownEvent if "type" in choices[0].model_fields else Unknown
    return _built(next((each for each in choices if _is_tagged(each, data)), unknown), data)


def _is_model(annotation: Any) -> bool:
    return (
        get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, BaseModel)
    )


def _is_tagged(model: type[BaseModel], data: Any) -> bool:
    """An event with a later `v` has another shape."""
    tags = [(name, field) for name, field in model.model_fields.items() if name in ("kind", "type", "v")]
    return isinstance(data, dict) and all(data.get(name) in get_args(tag.annotation) for name, tag in tags)
