"""A digest of all the names that can cross a connection, so that two ends know at once if theirs differ."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any, Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from workyard.computer.remote.shapes import shape_of


def fingerprint(*annotations: Any) -> str:
    """It does not depend on the version of Python or of any library."""
    seen: set[type] = set()
    names = {name for annotation in annotations for name in _names(annotation, seen)}
    return sha256(" ".join(sorted(names)).encode()).hexdigest()[:16]


def _names(annotation: Any, seen: set[type]) -> Iterator[str]:
    if get_origin(annotation) is Literal:
        yield "|".join(sorted(map(repr, get_args(annotation))))
    elif within := annotation if isinstance(annotation, list) else get_args(annotation):
        for each in within:
            yield from _names(each, seen)
    elif _is_ours(annotation) and annotation not in seen:
        seen.add(annotation)
        for name, kind in _members(annotation).items():
            yield f"{annotation.__name__}.{name}"
            yield from _names(kind, seen)


def _is_ours(annotation: Any) -> bool:
    return isinstance(annotation, type) and annotation.__module__.startswith("workyard.")


def _members(owner: Any) -> dict[str, Any]:
    if issubclass(owner, BaseModel):
        return {name: field.annotation for name, field in owner.model_fields.items()}
    members = get_type_hints(owner)
    if shape := shape_of(owner):
        for name in {*shape.parts, *shape.values} - members.keys():
            members[name] = get_type_hints(getattr(owner, name).fget)["return"]
        for name, method in shape.methods.items():
            members[name] = method.returns
            members |= {
                f"{name}.{each.name}": each.annotation for each in method.signature.parameters.values()
            }
    return members
