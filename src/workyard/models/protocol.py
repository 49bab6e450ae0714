"""What the loop knows of a model: our own messages in, our own parts out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import JsonValue

from workyard.errors import WorkyardError
from workyard.values.content import Attached, Image, Part, Usage, UsageWindow


# Messages compare by identity. The loop passes the same objects step after step, so a model can
# keep each one's wire form and serialise a history once.
@dataclass(frozen=True, eq=False)
class UserMessage:
    text: str
    attachments: tuple[Attached, ...] = ()


@dataclass(frozen=True, eq=False)
class AssistantMessage:
    parts: tuple[Part, ...]
    model: str
    """The `Model.name` that wrote it. Opaque fields mean nothing to any other."""


@dataclass(frozen=True, eq=False)
class ResultMessage:
    call: str
    tool: str
    text: str
    images: tuple[Image, ...] = ()
    failed: bool = False


Message = UserMessage | AssistantMessage | ResultMessage


@dataclass(frozen=True)
class Function:
    name: str
    description: str
    parameters: dict[str, JsonValue]


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Message]
    functions: Sequence[Function] = ()
    max_output_tokens: int | None = None


@dataclass(frozen=True)
class Delta:
    kind: Literal["text", "thinking"]
    text: str


@dataclass(frozen=True)
class Reply:
    parts: tuple[Part, ...]
    """Each call has an id, though a provider may have repeated it."""
    usage: Usage
    finish: Literal["complete", "length", "filtered"]
    windows: tuple[UsageWindow, ...] = ()


Failure = Literal["rate_limit", "unavailable", "connection", "overflow", "auth", "rejected"]


class ModelError(WorkyardError):
    def __init__(
        self, kind: Failure, message: str, *, retry_after: float | None = None, window: int | None = None
    ) -> None:
        super().__init__(message)
        self.kind: Failure = kind
        self.retry_after = retry_after
        self.window = window
        """With `overflow`: the context size in tokens, if the server named it."""
        self.windows: tuple[UsageWindow, ...] = ()


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def context_window(self) -> int | None:
        """As configured or catalogued; `None` if neither says."""

    @property
    def priced(self) -> bool:
        """Whether the catalog knows its price."""

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        """One streamed attempt. It raises `ModelError`, never retries, and may be cancelled."""

    async def close(self) -> None: ...
