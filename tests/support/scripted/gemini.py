"""Just enough of Gemini to carry `chunks` of its own events. It does not check a history."""

from collections.abc import Iterator

from .replies import Json, Raw, Reply, Tokens


def system(body: Json) -> str:
    return "\n".join(part["text"] for part in body.get("systemInstruction", {}).get("parts", []))


def check(body: Json) -> None:
    pass


def stream(reply: Reply, tokens: Tokens, serial: int) -> Iterator[Json]:
    return (block.event for block in reply.blocks if isinstance(block, Raw))
