"""What is due to the window that shows a terminal. docs/reference/terminal.md has the messages."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from workyard.computer.protocol import Size
from workyard.operations import Body
from workyard.values import Value

MAX_UNDRAWN_BYTES = 64_000
"""It bounds what a slow window costs in memory, and what is left to draw after Ctrl-C."""

Cells = Annotated[int, Field(ge=1, le=1_000)]


class Resized(Body):
    kind: Literal["resized"]
    columns: Cells
    rows: Cells


class Drawn(Body):
    kind: Literal["drawn"]
    bytes: int = Field(ge=0)


class Replay(Value):
    """The next output is the past, to be drawn at this size."""

    kind: Literal["replay"] = "replay"
    columns: int
    rows: int


class Taken(Value):
    kind: Literal["taken"] = "taken"
    bytes: int


class Warned(Value):
    kind: Literal["warned"] = "warned"
    reason: str


@dataclass(frozen=True)
class Parting:
    code: int
    """That with which the WebSocket closes."""
    reason: str = ""


ENDED, DISPLACED, SIGNED_OUT, BAD_MESSAGE = 4000, 4001, 4002, 4003


class Window:
    def __init__(self, size: Size, past: bytes) -> None:
        self.has_room = asyncio.Event()
        self.parting: Parting | None = None
        self.parted = asyncio.Event()
        self._first: list[bytes | Value] = [Replay(columns=size.columns, rows=size.rows), past]
        self._undrawn = len(past)
        self._unsent = bytearray()
        self._taken = 0
        self._warning: str | None = None
        self._news = asyncio.Event()
        self._changed()

    def show(self, output: bytes) -> None:
        self._unsent += output
        self._changed()

    def drawn(self, count: int) -> None:
        self._undrawn = max(0, self._undrawn - count)
        self._changed()

    def taken(self, count: int) -> None:
        self._taken += count
        self._changed()

    def warn(self, reason: str) -> None:
        self._warning = reason
        self._changed()

    def part(self, parting: Parting) -> None:
        self.parting = self.parting or parting
        self.parted.set()
        self._changed()

    async def messages(self) -> AsyncIterator[bytes | Value]:
        """Whatever piles up while one is being sent is merged, so there is never a queue."""
        while self._first:
            yield self._first.pop(0)
        while True:
            if self._unsent:
                output, self._unsent = bytes(self._unsent), bytearray()
                self._undrawn += len(output)
                yield output
            elif self.parting:
                return
            elif self._taken:
                count, self._taken = self._taken, 0
                yield Taken(bytes=count)
            elif self._warning:
                reason, self._warning = self._warning, None
                yield Warned(reason=reason)
            else:
                self._news.clear()
                await self._news.wait()

    def _changed(self) -> None:
        self._news.set()
        if self.parting or self._undrawn + len(self._unsent) < MAX_UNDRAWN_BYTES:
            self.has_room.set()
        else:
            self.has_room.clear()
