"""Pydantic AI's events and responses as our own values, safe to store whatever the model wrote."""

import json
from collections.abc import Iterator
from typing import Literal

from pydantic import JsonValue
from pydantic_ai import messages as ai
from pydantic_ai.exceptions import ModelConnectionError, ModelServerError
from pydantic_core import from_json, to_jsonable_python

from workyard.models.protocol import Delta
from workyard.values.content import Call, Part, Text, Thinking

# Stored in events under these names, and handed back to the same kind of part.
_OPAQUE = ("id", "signature", "provider_name", "provider_details")


def wellformed(text: str) -> str:
    """Joins the halves of a surrogate pair, and replaces a lone one, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def delta(event: ai.ModelResponseStreamEvent) -> Delta | None:
    match event:
        case ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text)) if text:
            return Delta("text", wellformed(text))
        case ai.PartDeltaEvent(delta=ai.ThinkingPartDelta(content_delta=thought)) if thought:
            return Delta("thinking", wellformed(thought))
        case ai.PartStartEvent(part=ai.TextPart() | ai.ThinkingPart() as part) if part.content:
            return Delta(part.part_kind, wellformed(part.content))
    return None


def size(event: ai.ModelResponseStreamEvent) -> int:
    """How many characters it adds to the reply."""
    match event:
        case ai.PartDeltaEvent(delta=ai.ToolCallPartDelta(args_delta=str(more))):
            return len(more)
        case ai.PartStartEvent(part=ai.ToolCallPart() as call):
            return len(call.tool_name) + len(call.args_as_json_str())
    return len(said.text) if (said := delta(event)) else 0


def check_whole(response: ai.ModelResponse) -> None:
    """A stream can end in good order without its reply having done so, and half a call must never run."""
    model, stated = response.model_name or "", (response.provider_details or {}).get("finish_reason")
    if "error" in (response.finish_reason, stated):
        raise ModelServerError(model, f"The reply ended with the reason {stated!r}")
    if not (response.finish_reason or stated):
        raise ModelConnectionError(model, "The stream ended with no finish reason")


def finish(response: ai.ModelResponse) -> Literal["complete", "length", "filtered"]:
    match response.finish_reason:
        case "length":
            return "length"
        case "content_filter":
            return "filtered"
    return "complete"


def parts(response: ai.ModelResponse) -> tuple[Part, ...]:
    return tuple(_parts(response))


def _parts(response: ai.ModelResponse) -> Iterator[Part]:
    for part in response.parts:
        match part:
            case ai.TextPart() if part.content:
                yield Text(text=wellformed(part.content), opaque=_opaque(part))
            case ai.ThinkingPart():
                yield Thinking(text=wellformed(part.content), opaque=_opaque(part))
            case ai.ToolCallPart():
                yield _call(part)


def _call(part: ai.ToolCallPart) -> Call:
    written = wellformed(part.args if isinstance(part.args, str) else json.dumps(part.args))
    arguments = _object(written)
    return Call(
        id=wellformed(part.tool_call_id),
        tool=wellformed(part.tool_name),
        arguments=arguments or {},
        malformed=written if arguments is None else None,
        opaque=_opaque(part),
    )


def _object(text: str) -> dict[str, JsonValue] | None:
    """Having no arguments counts as an empty object."""
    try:
        value = from_json(text.strip() or "null")
        json.dumps(value, allow_nan=False)  # NaN and 1e999 can be read, but never sent back
    except ValueError:
        return None
    if value is None:
        return {}
    return value if isinstance(value, dict) else None


def _opaque(part: ai.ModelResponsePart) -> dict[str, JsonValue]:
    return {name: to_jsonable_python(value) for name in _OPAQUE if (value := getattr(part, name, None))}
