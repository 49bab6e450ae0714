"""What the server asks of each provider's dialect, and the rules of history that they all share."""

import hashlib
import json
from collections.abc import Iterator
from typing import Protocol

from .replies import Failure, Hang, Json, Reply, Tokens


class Refused(Exception):
    """A request that the real provider would answer with a 400."""


class Dialect(Protocol):
    def system(self, body: Json) -> str: ...

    def tools(self, body: Json) -> list[str]: ...

    def results(self, body: Json) -> list[str]: ...

    def texts(self, body: Json) -> list[str]: ...

    def check(self, body: Json) -> None: ...

    def overflow(self, tokens: int, window: int) -> Failure: ...

    def stream(self, reply: Reply, tokens: Tokens, serial: int) -> Iterator[Json | str | Hang]:
        """The reply's events. `serial` numbers the request, so that ids are fresh."""


class Pairing:
    """Follows calls and results through a history: each call is answered once, before anything else."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._waiting: set[str] = set()

    def call(self, call_id: str | None) -> None:
        require(bool(call_id), "a tool call has an empty id")
        require(call_id not in self._seen, f"the tool call id {call_id} is repeated")
        self._seen.add(str(call_id))
        self._waiting.add(str(call_id))

    def result(self, call_id: str) -> None:
        require(call_id in self._waiting, f"the tool result {call_id} answers no call")
        self._waiting.remove(call_id)

    def settled(self) -> None:
        if self._waiting:
            raise Refused(f"these tool calls have no result: {', '.join(sorted(self._waiting))}")


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Refused(fault)


def require_object(arguments: str) -> None:
    try:
        require(isinstance(json.loads(arguments), dict), "a tool call's arguments are not an object")
    except ValueError:
        raise Refused("a tool call's arguments are not JSON") from None


def text_of(content: str | list[Json] | None) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return content or ""


def seal(text: str) -> str:
    """Stands for a provider's signature: it fits one text, and needs no memory to check."""
    return hashlib.sha256(ascii(text).encode()).hexdigest()
