"""Our messages as Pydantic AI's, in a form that any provider accepts, whichever one they came from."""

import re
from base64 import b64decode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from workyard.models.incoming import wellformed
from workyard.models.protocol import AssistantMessage, Function, Message, ResultMessage, UserMessage
from workyard.values.content import Attached, Call, Image, Part, Text, Thinking

Group = tuple[Message, ...]
"""One message, or all the results of a step: their images may only follow the last of them."""

# Anthropic has the fewest characters, and OpenAI the shortest lengths.
_PORTABLE_ID = re.compile(r"[a-zA-Z0-9_-]{1,40}")
_UNPORTABLE = re.compile(r"[^a-zA-Z0-9_-]")
_LONGEST_NAME = 64
# For the others, Pydantic AI would show a failure by quoting its whole text in a JSON object.
_FLAG_FAILURES = ("anthropic", "google")


def parameters(system: str, tools: list[ToolDefinition]) -> ModelRequestParameters:
    instructions = [ai.InstructionPart(content=wellformed(system))] if system else []
    return ModelRequestParameters(instruction_parts=instructions, function_tools=tools)


def tools(functions: Sequence[Function]) -> list[ToolDefinition]:
    return [
        ToolDefinition(
            name=f.name, description=f.description, parameters_json_schema=f.parameters, strict=False
        )
        for f in functions
    ]


def groups(messages: Sequence[Message]) -> Iterator[Group]:
    results: Group = ()
    for item in messages:
        if isinstance(item, ResultMessage):
            results += (item,)
            continue
        if results:
            yield results
            results = ()
        yield (item,)
    if results:
        yield results


def message(group: Group, *, reader: str, provider: str) -> ai.ModelMessage:
    """The group as the model named `reader` should get it. It has no parts if nothing can be sent."""
    match group[0]:
        case UserMessage(text, attachments):
            return ai.ModelRequest([ai.UserPromptPart(_content(text, (), attachments))])
        case AssistantMessage(parts, model):
            return ai.ModelResponse(_answer(parts, own=model == reader), provider_name=provider)
        case ResultMessage():
            return ai.ModelRequest([_result(r, provider) for r in group if isinstance(r, ResultMessage)])


def _answer(parts: Sequence[Part], *, own: bool) -> list[ai.ModelResponsePart]:
    sent: list[ai.ModelResponsePart] = []
    for part in parts:
        opaque: dict[str, Any] = part.opaque if own else {}
        match part:
            case Text() if part.text.strip():
                sent.append(ai.TextPart(wellformed(part.text), **opaque))
            case Thinking() if opaque:
                sent.append(ai.ThinkingPart(part.text, **opaque))
            case Call():
                sent.append(ai.ToolCallPart(_name(part.tool), part.arguments, _id(part.id), **opaque))
    # Providers refuse thinking that led to nothing, as in a reply that was stopped or ran out of room.
    while sent and isinstance(sent[-1], ai.ThinkingPart):
        sent.pop()
    return sent


def _result(result: ResultMessage, provider: str) -> ai.ToolReturnPart:
    return ai.ToolReturnPart(
        _name(result.tool),
        _content(result.text, result.images),
        _id(result.call),
        outcome="failed" if result.failed and provider in _FLAG_FAILURES else "success",
    )


def _content(
    text: str, images: Sequence[Image], attachments: Sequence[Attached] = ()
) -> str | list[ai.UserContent]:
    """Providers refuse blank text."""
    words = [wellformed(text)] if text.strip() else []
    if not (images or attachments):
        return words[0] if words else "(empty)"
    content: list[ai.UserContent] = [*words, *map(_file, images)]
    for attached in attachments:
        content += [f"The attachment {attached.name}:", _file(attached)]  # no dialect names a picture
    return content


def _file(file: Image | Attached) -> ai.BinaryContent:
    return ai.BinaryContent(b64decode(file.base64), media_type=file.media_type)


def _id(call_id: str) -> str:
    return call_id if _PORTABLE_ID.fullmatch(call_id) else sha256(call_id.encode()).hexdigest()[:24]


def _name(tool: str) -> str:
    """A model can call a name that its own provider will not take back."""
    return _UNPORTABLE.sub("_", tool)[:_LONGEST_NAME] or "unnamed"
