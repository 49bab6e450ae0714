"""Puts a server's form to a person as questions, a field at a time."""

import json
import math
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from workyard.tools.tool import clip
from workyard.values.subjects import Question

MAX_FIELDS = 50
MAX_OPTIONS = 100
MAX_WORDS_CHARS = 2_000

ACCEPT, DECLINE, SKIP, SEND, FILL = "Accept", "Decline to answer", "Leave it out", "Send it", "Fill them in"
_CHECKED = ("type", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "format")

Ask = Callable[[Question], Awaitable[str | None]]


class Declined(Exception):
    """The person would rather not answer, or nobody is there."""


@dataclass(frozen=True)
class _Field:
    name: str
    schema: Mapping[str, Any]
    required: bool

    @property
    def title(self) -> str:
        return clip(str(self.schema.get("title") or self.name), 200)

    @property
    def choices(self) -> dict[str, Any]:
        """Each value, by the words that stand for it."""
        if self.schema.get("type") == "boolean":
            return {"Yes": True, "No": False}
        schema = self.schema.get("items", self.schema)
        if titled := [each for each in schema.get("oneOf") or schema.get("anyOf") or () if "const" in each]:
            return {str(each.get("title", each["const"])): each["const"] for each in titled}
        values = schema.get("enum", ())
        return dict(zip(map(str, schema.get("enumNames") or values), values, strict=False))

    def words_for(self, value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(map(self.words_for, value))
        return next((words for words, each in self.choices.items() if each == value), str(value))

    def question(self, heading: str) -> Question:
        several, choices = self.schema.get("type") == "array", [*self.choices][:MAX_OPTIONS]
        about = [clip(str(self.schema.get("description", "")), MAX_WORDS_CHARS)]
        about += [f"Name any of these, with commas between: {', '.join(choices)}."] * several
        default = self.words_for(self.schema["default"]) if "default" in self.schema else None
        options = [
            *([default] if default else []),
            *([] if several else choices),
            *[SKIP] * (not self.required),
        ]
        text = " ".join([f"{heading}\n\n{self.title}?", *about]).strip()
        return Question(question=text, options=tuple(dict.fromkeys(options)), recommended=default)

    def value_of(self, answer: str) -> Any:
        from jsonschema import Draft202012Validator, FormatChecker

        value: Any = answer
        if self.schema.get("type") == "array":
            value = [self._chosen(each.strip()) for each in answer.split(",") if each.strip()]
        elif self.choices:
            value = self._chosen(answer)
        elif self.schema.get("type") in ("number", "integer"):
            with suppress(ValueError, TypeError):
                value = json.loads(answer) if math.isfinite(float(answer)) else answer
        checks = {key: self.schema[key] for key in _CHECKED if key in self.schema}
        for error in Draft202012Validator(checks, format_checker=FormatChecker()).iter_errors(value):
            raise ValueError(error.message)
        return value

    def _chosen(self, answer: str) -> Any:
        for words, value in self.choices.items():
            if answer.casefold() in (words.casefold(), str(value).casefold()):
                return value
        raise ValueError(f"{answer!r} is not one of the choices")


async def confirm(ask: Ask, heading: str) -> None:
    answer = await _put(ask, Question(question=heading, options=(ACCEPT,)))
    if answer.casefold() not in (ACCEPT.casefold(), "yes", "y"):
        raise Declined


async def fill(ask: Ask, heading: str, schema: Mapping[str, Any]) -> dict[str, Any]:
    """The required fields first. Several optional ones can be left at their defaults in one answer."""
    required = schema.get("required") or ()
    given = schema.get("properties", {})
    fields = [_Field(name, _without_null(each), name in required) for name, each in given.items()]
    if len(fields) > MAX_FIELDS:
        raise Declined
    if not fields:
        await confirm(ask, heading)
    content = {each.name: await _answer(ask, heading, each) for each in fields if each.required}
    optional = [each for each in fields if not each.required]
    if len(optional) > 1 and not await _wants_to_fill(ask, heading, optional):
        content |= {each.name: each.schema.get("default") for each in optional}
    else:
        content |= {each.name: await _answer(ask, heading, each) for each in optional}
    return {name: value for name, value in content.items() if value is not None}


def _without_null(schema: Mapping[str, Any]) -> dict[str, Any]:
    """MCP has no null in a form, but a server that makes one from a Pydantic model sends it so."""
    own = {key: each for key, each in schema.items() if each is not None}
    match own.get("anyOf"):
        case [dict() as kind, {"type": "null"}] | [{"type": "null"}, dict() as kind]:
            del own["anyOf"]
            return kind | own
    return own


async def _wants_to_fill(ask: Ask, heading: str, optional: list[_Field]) -> bool:
    names = (
        f"{each.title} ({each.words_for(each.schema['default'])})" if "default" in each.schema else each.title
        for each in optional
    )
    text = f"{heading}\n\nThese are optional, and any default is sent as shown: {', '.join(names)}."
    answer = await _put(ask, Question(question=text, options=(SEND, FILL), recommended=SEND))
    return answer.casefold() != SEND.casefold()


async def _answer(ask: Ask, heading: str, field: _Field) -> Any:
    fault = ""
    while (answer := await _put(ask, field.question(heading + fault))) != SKIP or field.required:
        try:
            return field.value_of(answer)
        except ValueError as error:
            fault = f"\n\nThat answer does not fit: {clip(str(error), 200)}."
    return None


async def _put(ask: Ask, question: Question) -> str:
    answer = await ask(question.model_copy(update={"options": (*question.options, DECLINE)}))
    if answer is None or answer.strip() == DECLINE:
        raise Declined
    return answer.strip()
