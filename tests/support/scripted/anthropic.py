"""The Anthropic messages dialect."""

import re
from collections.abc import Iterator
from itertools import groupby

from .dialect import Pairing, require, seal, text_of
from .replies import Call, Failure, Hang, Json, Raw, Reply, Say, Think, Tokens

_FINISH = {"complete": "end_turn", "length": "max_tokens", "filtered": "refusal"}
_ID = re.compile(r"[a-zA-Z0-9_-]+")


def _blocks(*messages: Json) -> list[Json]:
    contents = (message["content"] for message in messages)
    return [b for c in contents for b in ([{"type": "text", "text": c}] if isinstance(c, str) else c)]


def system(body: Json) -> str:
    return text_of(body.get("system"))


def tools(body: Json) -> list[str]:
    return [tool["name"] for tool in body.get("tools") or []]


def results(body: Json) -> list[str]:
    return [text_of(b.get("content")) for b in _blocks(*body["messages"]) if b["type"] == "tool_result"]


def texts(body: Json) -> list[str]:
    return [block.get("text") or text_of(block.get("content")) for block in _blocks(*body["messages"])]


def check(body: Json) -> None:
    messages = body["messages"]
    require(messages and messages[-1]["role"] != "assistant", "the conversation must end with a user message")
    require(all(message["content"] for message in messages), "all messages must have non-empty content")
    thinking = body.get("thinking", {})
    require(
        body["max_tokens"] > thinking.get("budget_tokens", 0), "max_tokens must exceed the thinking budget"
    )
    pairing = Pairing()
    # The API reads neighbouring messages of one role as one turn.
    for role, turn in groupby(messages, key=lambda message: message["role"]):
        blocks = _blocks(*turn)
        for block in blocks:
            _check_block(block, role, pairing)
        if role == "assistant":
            require(blocks[-1]["type"] != "thinking", "an assistant message cannot end with `thinking`")
        else:
            pairing.settled()


def _check_block(block: Json, role: str, pairing: Pairing) -> None:
    match block["type"]:
        case "text":
            require(block["text"].strip(), "text content blocks must contain non-whitespace text")
        case "thinking":
            require(block.get("signature") == seal(block["thinking"]), "invalid signature in thinking block")
        case "tool_use":
            pairing.call(block["id"])
            require(_ID.fullmatch(block["id"]), f"tool_use.id should match pattern '^{_ID.pattern}$'")
            require(block["name"], "tool_use.name should have at least 1 character")
            require(isinstance(block["input"], dict), "tool_use.input should be a valid dictionary")
        case "tool_result":
            pairing.result(block["tool_use_id"])
            content = block.get("content")
            require(content or not block.get("is_error"), "content cannot be empty if is_error is true")
            for inner in content if isinstance(content, list) else []:
                require(inner["type"] != "text" or inner["text"], "text content blocks must be non-empty")
            return
    if role != "assistant":
        pairing.settled()


def overflow(tokens: int, window: int) -> Failure:
    message = f"prompt is too long: {tokens} tokens > {window} maximum"
    return Failure(400, {"type": "error", "error": {"type": "invalid_request_error", "message": message}})


def stream(reply: Reply, tokens: Tokens, serial: int) -> Iterator[Json | str | Hang]:
    usage = {
        "input_tokens": tokens.input - tokens.cached,
        "cache_read_input_tokens": tokens.cached,
        "cache_creation_input_tokens": 0,
        "output_tokens": 1,
        "speed": "fast" if tokens.fast else "standard",
    }
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None, "usage": usage}}
    index = 0
    for block in reply.blocks:
        match block:
            case Say(pieces):
                start: Json = {"type": "text", "text": ""}
                deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
            case Think(pieces):
                start = {"type": "thinking", "thinking": "", "signature": ""}
                deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces]
                deltas.append({"type": "signature_delta", "signature": seal("".join(pieces))})
            case Call(tool, arguments, call_id):
                start = {
                    "type": "tool_use",
                    "id": call_id or f"toolu_{serial}_{index}",
                    "name": tool,
                    "input": {},
                }
                deltas = [{"type": "input_json_delta", "partial_json": arguments}]
            case Raw(event):
                yield event
                continue
            case Hang():
                yield block
                continue
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
        index += 1
    if reply.cut:
        return
    reason = "tool_use" if reply.has_calls and reply.finish == "complete" else _FINISH[reply.finish]
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": reason},
        "usage": {"output_tokens": tokens.output},
    }
    yield {"type": "message_stop"}
