"""The chat-completions dialect."""

import re
from collections.abc import Iterator

from .dialect import Pairing, require, require_object, text_of
from .replies import Call, Failure, Hang, Json, Raw, Reply, Say, Think, Tokens, chunk

_INSTRUCTING = ("system", "developer")
_FINISH = {"complete": "stop", "length": "length", "filtered": "content_filter"}
_NAME = re.compile(r"[a-zA-Z0-9_-]+")


def system(body: Json) -> str:
    return "\n".join(text_of(m["content"]) for m in body["messages"] if m["role"] in _INSTRUCTING)


def tools(body: Json) -> list[str]:
    return [tool["function"]["name"] for tool in body.get("tools") or []]


def results(body: Json) -> list[str]:
    return [text_of(m["content"]) for m in body["messages"] if m["role"] == "tool"]


def texts(body: Json) -> list[str]:
    return [text_of(m.get("content")) for m in body["messages"] if m["role"] not in _INSTRUCTING]


def check(body: Json) -> None:
    require(body["messages"], "messages is empty")
    require(body.get("tools") != [], "tools is empty")
    pairing = Pairing()
    for message in body["messages"]:
        if message["role"] == "tool":
            pairing.result(message["tool_call_id"])
            content = message["content"]
            require(
                isinstance(content, str) or all(part["type"] == "text" for part in content),
                "a tool message holds something other than text",
            )
            continue
        pairing.settled()
        require(message.get("content") is not None or message.get("tool_calls"), "a message has no content")
        for call in message.get("tool_calls") or []:
            pairing.call(call.get("id"))
            require(len(call["id"]) <= 40, "a tool call id is longer than 40 characters")
            require(_NAME.fullmatch(call["function"]["name"]), "a function name does not match the pattern")
            require_object(call["function"]["arguments"])
    pairing.settled()


def overflow(tokens: int, window: int) -> Failure:
    message = (
        f"This model's maximum context length is {window} tokens. However, your messages resulted in "
        f"{tokens} tokens. Please reduce the length of the messages."
    )
    error = {"type": "invalid_request_error", "param": "messages", "code": "context_length_exceeded"}
    return Failure(400, {"error": error | {"message": message}})


def stream(reply: Reply, tokens: Tokens, serial: int) -> Iterator[Json | str | Hang]:
    envelope = {
        "id": f"chatcmpl-{serial}",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "scripted",
    }
    yield envelope | chunk(role="assistant", content="")
    index = 0
    for block in reply.blocks:
        match block:
            case Say(pieces):
                yield from (envelope | chunk(content=piece) for piece in pieces)
            case Think(pieces):
                yield from (envelope | chunk(reasoning_content=piece) for piece in pieces)
            case Call(tool, arguments, call_id):
                head = {"index": index, "id": call_id or f"call_{serial}_{index}", "type": "function"}
                yield envelope | chunk(tool_calls=[head | {"function": {"name": tool, "arguments": ""}}])
                yield envelope | chunk(tool_calls=[{"index": index, "function": {"arguments": arguments}}])
                index += 1
            case Raw(event):
                yield envelope | event
            case Hang():
                yield block
    if reply.cut:
        return
    if not any(isinstance(block, Raw) for block in reply.blocks):
        calling = reply.has_calls and reply.finish == "complete"
        yield envelope | chunk("tool_calls" if calling else _FINISH[reply.finish])
    usage = {
        "prompt_tokens": tokens.input,
        "completion_tokens": tokens.output,
        "total_tokens": tokens.input + tokens.output,
        "prompt_tokens_details": {"cached_tokens": tokens.cached},
    }
    yield envelope | {"choices": [], "usage": usage}
    yield "[DONE]"
