"""Finds the changes that would break a program written against an earlier surface. Additions are none."""

from dataclasses import dataclass, field
from functools import reduce
from operator import getitem, gt, lt

_LIMITS = dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"), lt)
_LIMITS |= dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"), gt)
_TAGS = ("type", "kind")


def breaks(part, old, new):
    if part == "openapi":
        return [*_in_api(old, new)]
    found = [f"{name} is gone" for name in old.keys() - new.keys() if part != "limits"]
    sent = part not in ("outputs", "printed")
    for name in old.keys() & new.keys():
        found += Comparison(old[name], new[name], sent=sent).of(old[name], new[name], name)
    return sorted(found)


def _in_api(old, new):
    takes, gives = Comparison(old, new, sent=True), Comparison(old, new, sent=False)
    for path, methods in old["paths"].items():
        for method, was in methods.items():
            name = f"{method.upper()} {path}"
            if (now := new["paths"].get(path, {}).get(method)) is None:
                yield f"{name} is gone"
            else:
                yield from takes.of(_request(was), _request(now), name)
                yield from gives.of(_answers(was), _answers(now), f"{name} answer")


def _request(operation):
    parts = {f"{each['in']} {each['name']}": each for each in operation.get("parameters", ())}
    body = operation.get("requestBody", {})
    parts |= {kind: body | each for kind, each in body.get("content", {}).items()}
    return {
        "properties": {name: each["schema"] for name, each in parts.items()},
        "required": [name for name, each in parts.items() if each.get("required")]
        + ["a token"] * ("security" in operation),
        "maxLength": operation.get("x-max-body-bytes"),
        "enum": [operation["operationId"]],
    }


def _answers(operation):
    answers = {
        f"{status} {kind}": each.get("schema", {})
        for status, answer in operation["responses"].items()
        for kind, each in answer.get("content", {"": {}}).items()
    }
    return {"properties": answers}


@dataclass
class Comparison:
    """Of two JSON Schemas, each within its document."""

    old: dict
    new: dict
    sent: bool
    """The program sends such values. Otherwise it reads them, and expects more fields, choices and kinds."""
    _seen: set = field(default_factory=set)

    def of(self, was, now, where):
        """A break in a shared schema is told once."""
        if "$ref" in was and "$ref" in now:
            if (pair := (was["$ref"], now["$ref"])) in self._seen:
                return
            self._seen.add(pair)
        if self.sent and "default" in was and not _is_within(was["default"], now.get("default")):
            yield f"{where} no longer defaults to {was['default']!r}"
        olds, news = _choices(self.old, was), _choices(self.new, now)
        for choice in olds:
            alike = [each for each in news if self._is_alike(choice, each)]
            outcomes = [[*self._of_choice(choice, each, where)] for each in alike]
            yield from min(outcomes, key=len, default=[f"{where} can no longer be {_label(choice)}"])
        kinds = {each.get("type") for each in olds}
        if not self.sent and None not in kinds:
            yield from (
                f"{where} can now be {_label(each)}" for each in news if each.get("type") not in kinds
            )

    def _is_alike(self, was, now):
        widened = self.sent and ("type" not in now or (was.get("type"), now["type"]) == ("integer", "number"))
        return widened or _label(was) == _label(now)

    def _of_choice(self, was, now, where):
        if (values := _values(now)) is not None:
            if self.sent and _values(was) is None:
                yield f"{where} is now one of a list"
            yield from (
                f"{where} can no longer be {each!r}" for each in _values(was) or () if each not in values
            )
        for key in ("format", "pattern") if self.sent else ("format",):
            if key in (now if self.sent else was) and was.get(key) != now.get(key):
                yield f"{where} has another {key}"
        for key, is_tighter in _LIMITS.items() if self.sent else ():
            if now.get(key) is not None and (was.get(key) is None or is_tighter(now[key], was[key])):
                yield f"{where} has a tighter {key}"
        yield from self._of_fields(was, now, where)
        for key in ("items", "additionalProperties", "propertyNames", "contentSchema"):
            inner = was.get(key, {}), now.get(key, {})
            if self.sent and inner[1] is False is not inner[0]:
                yield f"{where} refuses other fields"
            elif all(isinstance(each, dict) for each in inner) and any(inner):
                yield from self.of(*inner, f"{where}[]")
        for pattern, schema in was.get("patternProperties", {}).items():
            if pattern in now.get("patternProperties", {}):
                yield from self.of(schema, now["patternProperties"][pattern], f"{where}[]")
            else:
                yield f"{where} has another pattern for its keys"

    def _of_fields(self, was, now, where):
        for name, schema in was.get("properties", {}).items():
            if name in now.get("properties", {}):
                yield from self.of(schema, now["properties"][name], f"{where}: {name}")
            else:
                yield f"{where}: {name} is gone"
        before, after = {*was.get("required", ())}, {*now.get("required", ())}
        if self.sent:
            yield from (f"{where}: {name} is now required" for name in sorted(after - before))
        else:
            optional = (before - after) & now.get("properties", {}).keys()
            yield from (f"{where}: {name} may now be missing" for name in sorted(optional))


def _is_within(was, now):
    """A default that is an object gains the fields that its model does."""
    if isinstance(was, dict) and isinstance(now, dict):
        return all(key in now and _is_within(each, now[key]) for key, each in was.items())
    return was == now


def _choices(document, schema):
    if "$ref" in schema:
        return _choices(document, reduce(getitem, schema["$ref"].split("/")[1:], document))
    if inner := schema.get("anyOf") or schema.get("oneOf"):
        return [choice for each in inner for choice in _choices(document, each)]
    if isinstance(schema.get("type"), list):
        return [schema | {"type": each} for each in schema["type"]]
    return [schema]


def _label(schema):
    tags = (schema.get("properties", {}).get(name, {}).get("const") for name in _TAGS)
    return next(filter(None, tags), schema.get("type", "anything"))


def _values(schema):
    return [schema["const"]] if "const" in schema else schema.get("enum")
